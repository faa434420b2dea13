package app

import (
	"context"
	"errors"

	"wicket/station"
	"wicket/store/ledger"
)

// MoveToServers copies a standalone station's ledger to servers, and switches dataDir to them. The copy is
// activated only after the settings point at it, so the two ledgers never accept sales at the same time.
// After an interruption, a second call restarts or completes the move.
func MoveToServers(ctx context.Context, dataDir string, servers Servers, options Options) error {
	settings, err := ReadSettings(dataDir)
	if err != nil {
		return err
	}
	if servers.MySQL == "" || servers.Redis == "" {
		return station.Errorf(station.CodeInvalid, "give both --mysql and --redis")
	}
	if !settings.IsStandalone() && parseAddress(settings.MySQL).endpoint != parseAddress(servers.MySQL).endpoint {
		return station.Errorf(station.CodeInvalid, "this data directory is on servers already; "+
			"`wicket servers` shows them, and `wicket servers set` changes them")
	}
	if settings.IsStandalone() {
		// This upgrades the ledger file, and commits the whole journal to it.
		if err := syncDataDir(dataDir, Options{}); err != nil {
			return err
		}
	}
	if settings.IsStandalone() || IsMoveIncomplete(dataDir, settings) {
		if err := moveLedger(ctx, dataDir, settings, servers); err != nil {
			return err
		}
	}
	return syncDataDir(dataDir, options) // This reserves the terminal's block.
}

// IsMoveIncomplete reports whether MoveToServers was interrupted after it had switched settings to the servers.
func IsMoveIncomplete(dataDir string, settings Settings) bool {
	return !settings.IsStandalone() && hasLedgerFile(dataDir)
}

// syncDataDir opens dataDir, syncs its terminal once, and closes it.
func syncDataDir(dataDir string, options Options) error {
	application, err := Open(dataDir, options)
	if err != nil {
		return err
	}
	return errors.Join(application.syncIfSeller(), application.Close())
}

// moveLedger copies the ledger file to servers, unless an interrupted move has done so. It then activates the copy
// and renames the file.
func moveLedger(ctx context.Context, dataDir string, settings Settings, servers Servers) (err error) {
	unlock, err := LockDataDir(dataDir)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, unlock()) }()
	source, err := Servers{}.OpenLedger(dataDir)
	if err != nil {
		return err
	}
	err = servers.withLedger(ctx, dataDir, func(target *ledger.Ledger, hasGroup bool) error {
		if settings.IsStandalone() {
			if err := checkMoveTarget(ctx, servers, settings.Group, target, hasGroup); err != nil {
				return err
			}
			settings.Servers = servers
			if err := source.CopyTo(ctx, target, func() error { return settings.Write(dataDir) }); err != nil {
				return err
			}
		}
		return source.ActivateCopy(ctx, target)
	})
	if err := errors.Join(err, source.Close()); err != nil {
		return err
	}
	return renameDatabase(dataDir, LedgerFile, "-moved")
}

// checkMoveTarget checks that Redis is usable, and that a copy would overwrite nothing in target.
func checkMoveTarget(ctx context.Context, servers Servers, groupID string, target *ledger.Ledger, hasGroup bool) error {
	if hasGroup {
		return station.Errorf(station.CodeInvalid,
			"this database has a ledger already; nothing changed. Move to an empty database")
	}
	if err := servers.checkRedis(ctx, groupID); err != nil {
		return err
	}
	return target.CheckNoTableConflicts(ctx)
}
