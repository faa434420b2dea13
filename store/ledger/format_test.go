package ledger

import (
	"database/sql"
	"fmt"
	"io/fs"
	"testing"
	"testing/fstest"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/storage"
)

// buildNextSchema returns the schema files with migration as one more format.
func buildNextSchema(t *testing.T, migration string) fs.FS {
	paths, err := fs.Glob(schema, "schema/*/*.sql")
	require.NoError(t, err)
	files := fstest.MapFS{}
	for _, path := range paths {
		data, err := schema.ReadFile(path)
		require.NoError(t, err)
		files[path] = &fstest.MapFile{Data: data}
	}
	for _, engine := range []string{"mysql", "sqlite"} {
		path := fmt.Sprintf("schema/%s/%03d_next.sql", engine, CurrentFormat+1)
		files[path] = &fstest.MapFile{Data: []byte("-- +goose Up\n" + migration + ";\n")}
	}
	return files
}

func TestUpgrade_WaitsForCommitsThenRejectsOlderWriters(t *testing.T) {
	runOnEachEngine(t, func(t *testing.T, l *testLedger) {
		ctx := t.Context()
		failingSchema := buildNextSchema(t, "DROP TABLE missing")
		upgradeResult := make(chan error, 1)
		err := l.runTransaction(ctx, func(tx *sql.Tx) error {
			require.NoError(t, l.execute(ctx, tx, buildApply(l.newFence(), storage.NewAttempts(l.newSale(1)))...))
			go func() {
				_, err := l.upgradeTo(ctx, failingSchema, CurrentFormat+1)
				upgradeResult <- err
			}()
			hasUpgradeReturned := func() bool { return len(upgradeResult) > 0 }
			require.Never(t, hasUpgradeReturned, 200*time.Millisecond, 10*time.Millisecond)
			return nil
		})
		require.NoError(t, err)
		require.Error(t, <-upgradeResult)

		status, err := l.GetStatus(ctx, testTerminal)
		require.NoError(t, err)
		require.True(t, status.IsNewerFormat)
		require.ErrorIs(t, l.applyEntries(l.newSale(2)), storage.ErrStaleFence)

		validSchema := buildNextSchema(t, "ALTER TABLE wants ADD COLUMN extra INT")
		previousFormat, err := l.upgradeTo(ctx, validSchema, CurrentFormat+1)
		require.NoError(t, err)
		require.Equal(t, CurrentFormat, previousFormat)
		require.Equal(t, 1, l.countTickets())

		_, err = l.Upgrade(ctx)
		require.Equal(t, station.CodeHalted, station.GetErrorCode(err), "an older program's upgrade: %v", err)
	})
}
