package integration

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/storage"
)

// waitForWitness waits until node has compared its view with a ledger that has all the commits made so far.
func waitForWitness(t *testing.T, node *wickettest.Node) {
	t.Helper()
	for range 2 { // The view is loaded after the status, and before the next poll.
		require.NoError(t, node.App.Ledger.SaveHeartbeat(t.Context(), station.Heartbeat{}))
		current, err := node.App.Ledger.GetStatus(t.Context(), node.Terminal.ID)
		require.NoError(t, err)
		wickettest.WaitUntil(t, "a poll", func() bool {
			return node.Session.LedgerStatus().HeartbeatCount >= current.HeartbeatCount
		})
	}
}

func TestRecovery_AwaitsStoppedTerminalOnlyIfItRanAfterBackup(t *testing.T) {
	t.Parallel()
	cluster, nodes, ride := newClusterWithChannels(t, 2)
	witness, stopped := nodes[0], nodes[1]
	orders := []station.Order{stopped.MustSell(ride, 1)}
	require.NoError(t, stopped.App.Close())

	// The witness restarts during the outage, so its view comes from its journal.
	restoreLedger := cluster.DumpLedger()
	orders = append(orders, witness.MustSell(ride, 1))
	waitForWitness(t, witness)
	witness.DisconnectLedger()
	wickettest.WaitUntil(t, "the view to be stored", func() bool {
		stored, err := witness.App.Journal.ListLocalRecords(
			t.Context(),
			station.RecordRange{Kind: storage.LocalWitness},
		)
		return err == nil && len(stored) > 0
	})
	witness.Restart()
	restoreLedger()
	witness.MySQLProxy.Restore()
	waitForRecoveryEnd(t, witness)
	requireLedgerMatches(t, cluster, orders...)

	// This backup has the same clean stop, but the terminal runs again afterwards.
	restoreLedger = cluster.DumpLedger()
	stopped.Start(stopped.App.Dir)
	orders = append(orders, stopped.MustSell(ride, 1))
	require.NoError(t, stopped.App.Close())
	waitForWitness(t, witness)
	witness.DisconnectLedger()
	restoreLedger()
	witness.MySQLProxy.Restore()
	waitUntilOnlyAwaited(t, cluster, stopped)
	wickettest.WaitUntil(t, "a warning that names the terminal", func() bool {
		warning := witness.Status().Warning
		return warning != nil && warning.Error() == station.NewRecoveringError(stopped.Terminal).Error()
	})
	stopped.Start(stopped.App.Dir)
	waitForRecoveryEnd(t, nodes...)
	requireLedgerMatches(t, cluster, orders...)
	requireAuditPasses(t, cluster)
}

func TestRecovery_NoSingleEntryBlocksMerge(t *testing.T) {
	t.Parallel()
	cluster, nodes, ride := newClusterWithChannels(t, 1)
	channel := nodes[0]
	order := channel.MustSell(ride, 1)
	channel.DisconnectLedger()
	require.NoError(t, cluster.AdminApp.Admin.BeginRecovery(t.Context()))
	status, err := cluster.AdminApp.Client.RefreshStatus(t.Context())
	require.NoError(t, err)

	// The operator fits neither the entry's row nor that of its conflict.
	malformed := channel.Pipeline.NewEntry(station.KindAuditEvent)
	malformed.Seq = -1
	malformed.Operator = strings.Repeat("x", 200)
	malformed.AuditEvent.Action = station.ActionReprint
	twice := []storage.Replay{{Entry: malformed}, {Entry: malformed}}
	require.NoError(t, cluster.AdminApp.Ledger.Stage(t.Context(), status.Epoch, twice))
	executeSQL(t, cluster, "INSERT INTO replays (id, doubted, body) VALUES (1, 0, '{')")

	channel.MySQLProxy.Restore()
	waitForRecoveryEnd(t, channel)
	requireLedgerMatches(t, cluster, order)
	var actual []station.ConflictKind
	for _, conflict := range requireOpenConflicts(t, cluster, 2) {
		actual = append(actual, conflict.Kind)
	}
	require.ElementsMatch(t, []station.ConflictKind{station.ConflictNotBooked, station.ConflictEntriesLost}, actual)
}
