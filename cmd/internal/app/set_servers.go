package app

import (
	"context"

	"wicket/station"
)

// SetServers checks the addresses in changes, and then stores them in the settings of dataDir. A server whose
// fields in changes are empty keeps its address and is not checked, because it may be down.
func SetServers(ctx context.Context, dataDir string, changes Servers) error {
	settings, err := ReadSettings(dataDir)
	if err != nil {
		return err
	}
	if settings.IsStandalone() {
		return station.Errorf(station.CodeInvalid,
			"this station is standalone; take it to servers with `wicket servers move`")
	}
	if changes.MySQL != "" || changes.MySQLPasswordFile != "" {
		settings.MySQL, settings.MySQLPasswordFile = mergeAddress(
			settings.MySQL, settings.MySQLPasswordFile, changes.MySQL, changes.MySQLPasswordFile)
		if err := settings.checkLedgerGroup(ctx, dataDir, settings.Group); err != nil {
			return err
		}
		if err := settings.checkLedgerWritable(ctx, dataDir); err != nil {
			return err
		}
	}
	if changes.Redis != "" || changes.RedisPasswordFile != "" {
		settings.Redis, settings.RedisPasswordFile = mergeAddress(
			settings.Redis, settings.RedisPasswordFile, changes.Redis, changes.RedisPasswordFile)
		if err := settings.checkRedis(ctx, settings.Group); err != nil {
			return err
		}
	}
	if changes.Replica == NoReplica {
		settings.Replica = ""
	} else if changes.Replica != "" {
		settings.Replica = changes.Replica
		if err := settings.checkReplica(ctx, dataDir); err != nil {
			return err
		}
	}
	return settings.Write(dataDir)
}
