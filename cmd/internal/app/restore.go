package app

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"wicket/station"
	"wicket/station/storage"
	"wicket/store/journal"
)

// RestoreScope says which databases a restore has replaced.
type RestoreScope int

// The scopes of a restore.
const (
	RestoreScopeLedger RestoreScope = iota + 1
	RestoreScopeJournal
	RestoreScopeBoth
)

// replacedSuffixLayout is the time layout of the suffix that a replaced database gets in its name.
const replacedSuffixLayout = "-before-20060102-150405.000"

// RestoreThrough restores from the backup at backupPath the databases that dataDir has lost. It never replaces a
// journal that has entries, because replaying it brings the restored ledger up to date. If both the journal and
// the standalone ledger are lost, lastNumber is required.
func RestoreThrough(
	ctx context.Context, dataDir, backupPath string, lastNumber LastNumber, options Options,
) (RestoreScope, error) {
	if err := makePrivateDir(dataDir); err != nil {
		return 0, err
	}
	unlock, err := LockDataDir(dataDir)
	if err != nil {
		return 0, err
	}
	scope, err := restoreFiles(ctx, dataDir, backupPath, lastNumber)
	if err := errors.Join(err, unlock()); err != nil {
		return 0, err
	}
	application, err := Open(dataDir, options)
	if err != nil {
		return 0, err
	}
	return scope, errors.Join(application.completeRestore(ctx, lastNumber.Number), application.Close())
}

// restoreFiles replaces the lost files of dataDir with those of the backup. The caller holds the lock of dataDir.
func restoreFiles(ctx context.Context, dataDir, backupPath string, lastNumber LastNumber) (RestoreScope, error) {
	backupDir, err := os.MkdirTemp(dataDir, ".restore-")
	if err != nil {
		return 0, fmt.Errorf("create a temporary directory for the restore: %w", err)
	}
	defer os.RemoveAll(backupDir)
	backupSettings, err := extractBackup(backupPath, backupDir)
	if err != nil {
		return 0, station.Errorf(station.CodeInvalid,
			"%s is not a backup that can be read (%v); use a file that `wicket backup` wrote", backupPath, err.Error())
	}
	scope, err := detectRestoreScope(ctx, dataDir, backupSettings)
	if err != nil {
		return 0, err
	}
	if scope == RestoreScopeBoth && lastNumber.Number == 0 {
		return 0, station.Errorf(station.CodeInvalid, "the journal is lost too, so numbers printed since this backup "+
			"are unknown and could be repeated; give the last one with --last-number")
	}
	if err := lastNumber.checkAgainstBackup(ctx, backupDir, backupSettings); err != nil {
		return 0, err
	}
	if scope == RestoreScopeJournal {
		// The ledger may have entries that this journal lacks, so the terminal must never sell from it again.
		err := withJournal(ctx, backupDir, func(store *journal.Journal) error { return store.MarkAsCopy(ctx) })
		if err != nil {
			return 0, err
		}
	}
	if err := replaceDatabases(dataDir, backupDir, scope); err != nil {
		return 0, err
	}
	return scope, restoreSettings(dataDir, backupSettings, scope)
}

// detectRestoreScope returns which databases dataDir has lost.
func detectRestoreScope(ctx context.Context, dataDir string, backupSettings Settings) (RestoreScope, error) {
	isStandalone := backupSettings.IsStandalone()
	current, err := ReadSettings(dataDir)
	if err == nil && (current.Group != backupSettings.Group || current.IsStandalone() != isStandalone) {
		return 0, station.Errorf(station.CodeInvalid, "this backup is of another group or ledger than %s; "+
			"restore it into a new data directory with --dir", dataDir)
	}
	var status storage.JournalStatus
	err = withJournal(ctx, dataDir, func(store *journal.Journal) (err error) {
		status, err = store.GetStatus(ctx)
		return err
	})
	if station.GetErrorCode(err) == station.CodeHalted { // A journal of a newer format is not lost.
		return 0, err
	}
	isJournalIntact := err == nil && !status.IsCopy && (status.LastSeq > 0 || !backupSettings.hasJoined())
	switch {
	case isJournalIntact && isStandalone:
		return RestoreScopeLedger, nil
	case isJournalIntact:
		return 0, station.Errorf(station.CodeInvalid,
			"the journal in %s is whole and no older than the backup; nothing was changed", dataDir)
	case isStandalone && !hasLedgerFile(dataDir):
		return RestoreScopeBoth, nil
	default:
		return RestoreScopeJournal, nil
	}
}

// replaceDatabases moves the databases of scope from backupDir to dataDir. It keeps the old ones under new names.
func replaceDatabases(dataDir, backupDir string, scope RestoreScope) error {
	var fileNames []string
	if scope != RestoreScopeJournal {
		fileNames = append(fileNames, LedgerFile)
	}
	if scope != RestoreScopeLedger {
		fileNames = append(fileNames, JournalFile)
	}
	suffix := time.Now().Format(replacedSuffixLayout)
	for _, fileName := range fileNames {
		if err := renameDatabase(dataDir, fileName, suffix); err != nil {
			return err
		}
		if err := os.Rename(filepath.Join(backupDir, fileName), filepath.Join(dataDir, fileName)); err != nil {
			return fmt.Errorf("restore %s: %w", fileName, err)
		}
	}
	return nil
}

// restoreSettings writes backupSettings to dataDir, unless dataDir has kept both its settings and its journal.
func restoreSettings(dataDir string, backupSettings Settings, scope RestoreScope) error {
	if current, err := ReadSettings(dataDir); err == nil {
		if scope == RestoreScopeLedger {
			return nil
		}
		backupSettings.Servers = current.Servers // A backup has no passwords, and its addresses may be outdated.
	}
	return backupSettings.Write(dataDir)
}

// withJournal opens the journal in dir, calls fn, and closes the journal.
func withJournal(ctx context.Context, dir string, fn func(*journal.Journal) error) error {
	store, err := journal.Open(ctx, filepath.Join(dir, JournalFile))
	if err != nil {
		return err
	}
	return errors.Join(fn(store), store.Close())
}

// completeRestore replays the journal into the ledger. It then advances a standalone ledger's sequence past
// lastPrinted, unless that is zero.
func (a *App) completeRestore(ctx context.Context, lastPrinted station.TicketNumber) error {
	if err := a.syncIfSeller(); err != nil {
		return err
	}
	if lastPrinted == 0 || !a.Client.IsStandalone() {
		return nil
	}
	return a.Ledger.SkipThrough(ctx, lastPrinted)
}
