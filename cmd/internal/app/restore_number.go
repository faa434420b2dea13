package app

import (
	"context"
	"errors"
	"fmt"

	"wicket/station"
)

// LastNumber is the last ticket printed before a standalone ledger and its journal were lost.
type LastNumber struct {
	Number station.TicketNumber // zero if not given
	// ConfirmSkip is called before an unusually long range is skipped. An error cancels the restore.
	ConfirmSkip func(station.NumberRange) error
}

// RestoreBackup is RestoreThrough for a caller that cannot ask for confirmation. It never skips a long range.
func RestoreBackup(
	ctx context.Context, dataDir, backupPath string, lastPrinted station.TicketNumber, options Options,
) (RestoreScope, error) {
	return RestoreThrough(ctx, dataDir, backupPath, LastNumber{Number: lastPrinted, ConfirmSkip: rejectSkip}, options)
}

func rejectSkip(skipped station.NumberRange) error {
	return station.Errorf(station.CodeInvalid,
		"this would permanently skip %d ticket numbers (%s); check --last-number", skipped.Len(), skipped.String())
}

// checkAgainstBackup validates n against the extracted ledger in backupDir, which may have any format.
func (n LastNumber) checkAgainstBackup(ctx context.Context, backupDir string, settings Settings) error {
	if n.Number == 0 || !settings.IsStandalone() {
		return nil
	}
	backupLedger, err := settings.OpenLedger(backupDir)
	if err != nil {
		return fmt.Errorf("open the backup's ledger: %w", err)
	}
	lastIssued, err := backupLedger.ReadLastIssued(ctx)
	if err := errors.Join(err, backupLedger.Close()); err != nil {
		return fmt.Errorf("read the backup's last ticket number: %w", err)
	}
	return station.CheckLastPrinted(n.Number, lastIssued, n.ConfirmSkip)
}
