package app

import (
	"context"
	"log/slog"

	"wicket/station"
	"wicket/store/ledger"
)

// NoReplica is the replica address with which SetServers removes the replica.
const NoReplica = "none"

// openReplica uses the primary's password file, unless the replica's address has a password.
func (s Servers) openReplica() (*ledger.Ledger, error) {
	replica := Servers{MySQL: s.Replica}
	if !parseAddress(s.Replica).hasPassword {
		replica.MySQLPasswordFile = s.MySQLPasswordFile
	}
	return replica.OpenLedger("")
}

// attachReplica gives a.Ledger its replica, if one is configured. It only logs an error, because the primary can
// serve every query.
func (a *App) attachReplica(log *slog.Logger) {
	if a.Settings.Replica == "" {
		return
	}
	replica, err := a.Settings.openReplica()
	if err != nil {
		log.Warn("the replica is not used", "cause", err)
		return
	}
	a.Ledger.UseReplica(replica, log)
}

// checkReplica checks that s.Replica is reachable and replicates the primary.
func (s Servers) checkReplica(ctx context.Context, dataDir string) error {
	replica, err := s.openReplica()
	if err != nil {
		return err
	}
	defer replica.Close()
	return s.withLedger(ctx, dataDir, func(primary *ledger.Ledger, _ bool) error {
		ctx, cancel := context.WithTimeout(ctx, connectTimeout)
		defer cancel()
		if err := primary.CheckReplica(ctx, replica); err != nil {
			return station.Errorf(station.CodeInvalid, "cannot use the replica (%v); nothing changed. "+
				"Check its address and password, and that it replicates this ledger", err.Error())
		}
		return nil
	})
}
