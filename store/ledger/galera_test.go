package ledger

import (
	"errors"
	"path"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"wicket/station/storage"
	"wicket/store/testserver"
)

// Two nodes update one row first, so each often aborts the other's transaction in the middle of its packet.
func TestCommit_AtomicDespiteGaleraConflicts(t *testing.T) {
	testserver.SkipUnlessEngine(t, testserver.EngineGalera)
	const transactionsPerNode, rowsPerTransaction = 200, 50
	cluster := testserver.NewTestMySQLCluster(t)
	dsn, err := cluster.NewDatabase()
	require.NoError(t, err)
	l := openTestLedger(t, dsn)
	l.createTestGroup()

	var commitCount, lastID atomic.Int64
	var writers errgroup.Group
	for _, node := range cluster.Nodes[:2] {
		writer := openTestLedger(t, node.DSN(path.Base(dsn)))
		writers.Go(func() error {
			for range transactionsPerNode {
				statements := []statement{newStatement("UPDATE aa_bookend SET beat = beat + 1")}
				for range rowsPerTransaction {
					statements = append(statements, newStatement("INSERT INTO wants VALUES (?, 0)", lastID.Add(1)))
				}
				err := writer.commit(t.Context(), statements...)
				if err == nil {
					commitCount.Add(1)
				} else if !errors.Is(err, storage.ErrLockTimeout) {
					return err
				}
			}
			return nil
		})
	}
	require.NoError(t, writers.Wait())
	require.Less(t, int(commitCount.Load()), 2*transactionsPerNode, "the test needs conflicts")
	require.Equal(t, int(commitCount.Load())*rowsPerTransaction, l.countRows("wants"))
}
