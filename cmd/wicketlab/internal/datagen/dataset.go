package datagen

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"wicket/cmd/internal/app"
	"wicket/cmd/wicketlab/internal/harness"
	"wicket/store/testserver"
)

const (
	databaseName      = "history"
	emptyDatabaseName = "blank"
	// completionMarkerFile exists in a dataset's directory once Generate has succeeded.
	completionMarkerFile = "complete"
)

// Dataset is a generated ledger with its servers running.
type Dataset struct {
	harness.ServerPair
	Servers app.Servers
}

// Open starts servers on the ledger that Generate created in dir. mysqlOptions go to the MySQL server.
func Open(dir string, mysqlOptions ...string) (Dataset, error) {
	if _, err := os.Stat(filepath.Join(dir, completionMarkerFile)); err != nil {
		return Dataset{}, fmt.Errorf("%s has no complete ledger; make one with `wicketlab generate`", dir)
	}
	return startServers(dir, mysqlOptions...)
}

func startServers(dir string, mysqlOptions ...string) (Dataset, error) {
	pair, err := harness.StartServerPair(dir, testserver.EngineMySQL84, mysqlOptions...)
	if err != nil {
		return Dataset{}, err
	}
	servers := app.Servers{MySQL: pair.MySQL.DSN(databaseName), Redis: pair.Redis.URL()}
	return Dataset{ServerPair: pair, Servers: servers}, nil
}

// Close shuts MySQL down cleanly, so that its next start needs no crash recovery, and stops Redis.
func (d Dataset) Close() error {
	defer d.ServerPair.Close()
	return d.MySQL.Stop()
}

// CreateEmptyGroup creates a group without sales on the same servers, replacing any from an earlier call.
// dir is the path of its first data directory.
func (d Dataset) CreateEmptyGroup(ctx context.Context, dir string) (app.Servers, error) {
	script := fmt.Sprintf("DROP DATABASE IF EXISTS %s; CREATE DATABASE %[1]s", emptyDatabaseName)
	if err := execScript(ctx, d.Servers.MySQL, script); err != nil {
		return app.Servers{}, err
	}
	servers := app.Servers{MySQL: d.MySQL.DSN(emptyDatabaseName), Redis: d.Servers.Redis}
	adminApp, err := createGroup(ctx, dir, servers)
	if err != nil {
		return app.Servers{}, err
	}
	return servers, adminApp.Close()
}
