package app

import (
	"context"

	"wicket/station"
	"wicket/store/ledger"
)

// UpgradeLedger migrates the ledger of dataDir to this program's format, and returns its previous format.
// If privileged.MySQL is set, it is the same database under an account that may alter tables. It is not stored.
func UpgradeLedger(ctx context.Context, dataDir string, privileged Servers) (previousFormat int, err error) {
	settings, err := ReadSettings(dataDir)
	if err != nil {
		return 0, err
	}
	if err := settings.CheckLedgerFile(dataDir); err != nil {
		return 0, err
	}
	if privileged.MySQL != "" {
		settings.MySQL = privileged.MySQL
		settings.MySQLPasswordFile = privileged.MySQLPasswordFile
	}
	if err := settings.checkLedgerGroup(ctx, dataDir, settings.Group); err != nil {
		return 0, err
	}
	err = settings.withLedger(ctx, dataDir, func(store *ledger.Ledger, _ bool) (err error) {
		previousFormat, err = store.Upgrade(ctx)
		if station.GetErrorCode(err) == station.CodeInternal {
			return station.Errorf(station.CodeNeedsLedger, "the upgrade stopped (%v); "+
				"run it again, with --mysql for an account that may change tables", err.Error())
		}
		return err
	})
	return previousFormat, err
}
