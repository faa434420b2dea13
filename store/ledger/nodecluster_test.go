package ledger

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/store/testserver"
)

const (
	failoverTimeout = 2 * time.Minute
	// staleReadTimeout is how long a test waits for a read that must not succeed.
	staleReadTimeout = 2 * time.Second
)

func openTestLedger(t *testing.T, dsn string) *testLedger {
	t.Helper()
	ledger, err := OpenMySQL(dsn)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, ledger.Close()) })
	return &testLedger{Ledger: ledger, t: t}
}

func (l *testLedger) createTestGroup() {
	l.t.Helper()
	require.NoError(l.t, l.CreateGroup(l.t.Context(), station.Group{ID: "g"}, 1))
	l.saveRecords(station.Terminal{ID: testTerminal}.Record())
}

// readCommitSeq returns the test terminal's commit sequence number, unless that takes staleReadTimeout.
func (l *testLedger) readCommitSeq() (station.CommitSeq, error) {
	ctx, cancel := context.WithTimeout(l.t.Context(), staleReadTimeout)
	defer cancel()
	status, err := l.GetStatus(ctx, testTerminal)
	return status.CommitSeq, err
}

// waitForNode reads from the ledger until it does so from a node for which isExpected returns true.
func (l *testLedger) waitForNode(isExpected func(index int) bool) {
	l.t.Helper()
	require.NoError(l.t, testserver.WaitUntil(failoverTimeout, func() error {
		if _, err := l.readCommitSeq(); err != nil {
			return err
		}
		if index := l.nodes.selection.Load().node.index; !isExpected(index) {
			return fmt.Errorf("node %d is in use", index)
		}
		return nil
	}))
}

func isFirstNode(index int) bool { return index == 0 }

func isOtherNode(index int) bool { return index != 0 }

func TestNodeConnector_ClusterFailover(t *testing.T) {
	cluster := testserver.NewTestMySQLCluster(t)
	dsn, err := cluster.NewDatabase()
	require.NoError(t, err)
	l := openTestLedger(t, dsn)
	l.createTestGroup()
	// The checks of a node must need no global privilege.
	database := path.Base(dsn)
	for _, statement := range []string{"CREATE USER till", "GRANT ALL ON " + database + ".* TO till"} {
		_, err := l.writer.ExecContext(t.Context(), statement)
		require.NoError(t, err)
	}
	l = openTestLedger(t, strings.Replace(dsn, "root@", "till@", 1))
	l.waitForNode(isFirstNode)
	statuses, err := l.InspectNodes(t.Context())
	require.NoError(t, err)
	for i, status := range statuses {
		require.NoError(t, status.Err)
		require.Equal(t, i == 0, status.IsInUse)
		require.Equal(t, i == 0 || cluster.Engine == testserver.EngineGalera, status.IsWritable, status.Role)
	}

	firstNode := openTestLedger(t, cluster.Nodes[0].DSN(database))
	for i, injectFault := range []func() error{
		func() error { return cluster.IsolateNode(0) },
		func() error {
			cluster.Nodes[0].Kill()
			return nil
		},
	} {
		_, err = firstNode.readCommitSeq()
		require.NoError(t, err)
		require.NoError(t, injectFault())
		l.waitForNode(isOtherNode)
		require.NoError(t, l.applyEntries(l.newSale(i+1)))

		_, err = firstNode.readCommitSeq()
		require.Error(t, err, "node 0 lacks the last sale, and must not serve a read")
		repairResult := make(chan error, 1)
		go func() { repairResult <- cluster.Repair() }()
		// Whenever node 0 serves a read during its return, the read has the last sale.
		require.NoError(t, testserver.WaitUntil(2*failoverTimeout, func() error {
			actual, err := firstNode.readCommitSeq()
			if err == nil {
				require.Equal(t, l.lastCommitSeq, actual)
			}
			if len(repairResult) == 0 {
				return errors.New("the repair is not complete")
			}
			return err
		}))
		require.NoError(t, <-repairResult)
		if cluster.Engine == testserver.EngineGroupReplication {
			l = l.reopen(dsn)
		}
		l.waitForNode(isFirstNode)
	}
	require.Equal(t, 2, l.countTickets())
}

// reopen returns l with new connections. The former primary of a group still serves reads on the old ones,
// and a terminal leaves it only when a write or a probe fails.
func (l *testLedger) reopen(dsn string) *testLedger {
	reopened := *l
	reopened.Ledger = openTestLedger(l.t, dsn).Ledger
	return &reopened
}
