package integration

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
)

// newClusterWithChannels returns a cluster on MySQL, its channel nodes, and a ride a day from now.
func newClusterWithChannels(t *testing.T, nodeCount int) (*wickettest.Cluster, []*wickettest.Node, station.Ride) {
	t.Helper()
	cluster := newCluster(t, wickettest.BackendMySQL)
	nodes := addNodes(cluster, nodeCount, station.TerminalChannel)
	for _, node := range nodes { // A recovery does not await a terminal that the others still see as stopped.
		waitForWitness(t, node)
	}
	return cluster, nodes, cluster.FindRide("A", "C", oneDay)
}

func TestRecovery_CompletesLedgerFromJournals(t *testing.T) {
	wickettest.RunOnEachBackend(t, wickettest.ServerBackends, func(t *testing.T, backend wickettest.Backend) {
		cluster, kiosk, ride := newClusterWithKiosk(t, backend)
		beforeBackup := kiosk.MustSell(ride, 1)
		restoreLedger := cluster.DumpLedger()

		// One seat is sold, refunded and resold by two terminals, one of which joined after the backup.
		channel := cluster.AddNode("C1", station.TerminalChannel)
		refunded := channel.MustSell(ride, 1).Tickets[0]
		requireRefund(t, kiosk, refunded)
		resold := requireSale(t, channel, newSeatSaleRequest(ride, refunded.Seat))
		cluster.SetRule("void_minutes", 3)
		beforeRestore := kiosk.MustSell(cluster.FindRide("A", "C", oneDay), 3)
		netBeforeRestore := requireAuditPasses(t, cluster).Net

		channel.DisconnectLedger()
		restoreLedger()
		require.NoError(t, cluster.Redis.Flush())
		waitForRecoveryStart(t, kiosk)
		duringRecovery := kiosk.MustSell(ride, 1)
		waitUntilOnlyAwaited(t, cluster, channel)
		channel.MySQLProxy.Restore()
		waitForRecoveryEnd(t, kiosk, channel)

		afterRecovery := channel.MustSell(ride, 1)
		requireNumberRange(t, 7, 7, afterRecovery)
		requireLedgerMatches(t, cluster, beforeBackup, resold, beforeRestore, duringRecovery, afterRecovery)
		auditReport := requireAuditPasses(t, cluster)
		require.Equal(t, netBeforeRestore+duringRecovery.Total+afterRecovery.Total, auditReport.Net)
		require.Zero(t, auditReport.OpenConflictCount)
		require.Equal(t, 3, channel.Catalog().Rules.VoidMinutes)
	})
}

func TestRecovery_EndsWhenAwaitedTerminalIsRetired(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t, wickettest.BackendMySQL)
	nodes := addNodes(cluster, 2, station.TerminalChannel)
	connected, retired := nodes[0], nodes[1]
	ride := cluster.FindRide("A", "C", time.Hour)
	restoreLedger := cluster.DumpLedger()
	connectedOrder := connected.MustSell(ride, 1)
	retiredOrder := retired.MustSell(ride, 1)
	retired.DisconnectLedger()
	restoreLedger()
	waitForRecoveryStart(t, connected)
	err := cluster.AdminApp.Admin.SetRule(t.Context(), station.Actor{}, "void_minutes", "1")
	wickettest.RequireErrorCode(t, err, station.CodeNeedsLedger)
	markAsStopped(t, cluster, retired)
	require.NoError(t, cluster.AdminApp.Admin.RetireTerminal(t.Context(), station.Actor{}, retired.Terminal.Name))
	waitForRecoveryEnd(t, connected)
	requireLedgerMatches(t, cluster, connectedOrder)

	retired.MySQLProxy.Restore()
	wickettest.WaitUntil(t, "the retired terminal's sale to be recovered", func() bool {
		return len(cluster.ListTickets()) == 2
	})
	waitForRecoveryEnd(t, nodes...)
	requireLedgerMatches(t, cluster, connectedOrder, retiredOrder)
	requireAuditPasses(t, cluster)
}

// At this latency, one round trip for each statement would take several times the timeout of a store call.
func TestRecovery_HighLatency(t *testing.T) {
	t.Parallel()
	const refundCount = 60
	cluster, nodes, ride := newClusterWithChannels(t, 1)
	channel := nodes[0]
	restoreLedger := cluster.DumpLedger()
	for range refundCount {
		requireRefund(t, channel, channel.MustSell(ride, 1).Tickets...)
	}
	channel.DisconnectLedger()
	restoreLedger()
	channel.MySQLProxy.DelayResponses(30 * time.Millisecond)
	waitForRecoveryEnd(t, channel)
	require.Len(t, cluster.ListTickets(), refundCount)
	requireAuditPasses(t, cluster)
}

func TestRecovery_DoesNotReplayRejectedSale(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t, wickettest.BackendMySQL)
	kiosk := cluster.AddNode("K1", station.TerminalKiosk)
	ride := cluster.FindRide("A", "C", oneDay)
	restoreLedger := cluster.DumpLedger()
	order := kiosk.MustSell(ride, 1)
	kiosk.MySQLProxy.Disconnect() // The kiosk detects it at the commit, when the journal already has the sale.
	requireSaleError(t, kiosk, wickettest.NewSaleRequest(ride, 1), station.CodeSeatsUnreachable)
	restartKiosk := crashNode(t, kiosk)

	restoreLedger()
	restartKiosk()
	waitForRecoveryEnd(t, kiosk)
	require.Len(t, cluster.ListTickets(), 1)
	requireLedgerMatches(t, cluster, order)
}

func TestRecovery_KeepsTicketWhoseSeatWasResold(t *testing.T) {
	t.Parallel()
	for name, doesSellerCrash := range map[string]bool{"clock set back": false, "seller crashed": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			cluster, nodes, ride := newClusterWithChannels(t, 3)
			seller := nodes[0]
			refunder := nodes[1]
			reseller := nodes[2]
			restoreLedger := cluster.DumpLedger()
			retained := seller.MustSell(ride, 1)
			refunded := seller.MustSell(ride, 1).Tickets[0]
			restartSeller := func() {}
			if doesSellerCrash {
				restartSeller = crashNode(t, seller)
			}
			requireRefund(t, refunder, refunded)
			if !doesSellerCrash {
				cluster.AdvanceClock(-time.Minute)
			}
			resold := requireSale(t, reseller, newSeatSaleRequest(ride, refunded.Seat))
			expectedNet := requireAuditPasses(t, cluster).Net

			restoreLedger()
			restartSeller()
			waitForRecoveryEnd(t, nodes...)
			requireLedgerMatches(t, cluster, retained, resold)
			recovered := cluster.ListTickets()[1]
			require.Equal(t, refunded.Number, recovered.Number)
			require.Equal(t, refunded.Seat, recovered.Seat)
			require.Equal(t, station.TicketRefunded, recovered.State)
			requireNetWithoutConflicts(t, cluster, expectedNet)
		})
	}
}

// The last entry of a crashed terminal is in doubt, though it may have been acknowledged and others may depend on it.
func TestRecovery_AppliesDependentInDoubtEntries(t *testing.T) {
	t.Parallel()
	cluster, nodes, ride := newClusterWithChannels(t, 3)
	seller := nodes[0]
	refunder := nodes[1]
	survivor := nodes[2]
	restoreLedger := cluster.DumpLedger()
	acknowledged := sellOrders(survivor, ride, 1)
	// These give the refunded sale a higher sequence number than its refund has in the refunder's journal.
	acknowledged = append(acknowledged, sellOrders(seller, ride, 3)...)
	refunded := seller.MustSell(ride, 1)
	restartSeller := crashNode(t, seller)
	requireRefund(t, refunder, refunded.Tickets...)
	restartRefunder := crashNode(t, refunder)
	expectedNet := requireAuditPasses(t, cluster).Net

	restoreLedger()
	restartSeller()
	restartRefunder()
	waitForRecoveryEnd(t, nodes...)
	requireLedgerMatches(t, cluster, acknowledged...)
	requireNetWithoutConflicts(t, cluster, expectedNet)
}

func TestRecovery_BackupMadeDuringRecoveryAwaitsEveryTerminal(t *testing.T) {
	t.Parallel()
	cluster, nodes, ride := newClusterWithChannels(t, 3)
	seller := nodes[0]
	refunder := nodes[1]
	lagging := nodes[2]
	lagging.DisconnectLedger()
	require.NoError(t, cluster.AdminApp.Admin.BeginRecovery(t.Context()))
	waitUntilOnlyAwaited(t, cluster, lagging)
	restoreLedger := cluster.DumpLedger()
	lagging.MySQLProxy.Restore()
	waitForRecoveryEnd(t, nodes...)
	requireRefund(t, refunder, seller.MustSell(ride, 1).Tickets...)
	expectedNet := requireAuditPasses(t, cluster).Net

	seller.DisconnectLedger()
	restoreLedger()
	waitUntilOnlyAwaited(t, cluster, seller)
	seller.MySQLProxy.Restore()
	waitForRecoveryEnd(t, nodes...)
	requireNetWithoutConflicts(t, cluster, expectedNet)
}

func TestCheckIn_TerminalWithoutLossWaitsForPeers(t *testing.T) {
	t.Parallel()
	cluster, nodes, ride := newClusterWithChannels(t, 2)
	seller, unaffected := nodes[0], nodes[1]
	unaffected.DisconnectLedger()
	restoreLedger := cluster.DumpLedger()
	lostOrder := seller.MustSell(ride, 1)
	seller.DisconnectLedger()
	restoreLedger()
	require.NoError(t, cluster.Redis.Flush()) // Only the seller's journal has lostOrder now.
	backdateHeartbeats(t, cluster)

	unaffected.MySQLProxy.Restore()
	wickettest.WaitUntil(t, "a check-in", func() bool {
		return unaffected.Session.IsWaitingForPeers() || unaffected.Session.IsTrusted()
	})
	requireSaleError(t, unaffected, wickettest.NewSaleRequest(ride, 1), station.CodeNeedsLedger)
	seller.MySQLProxy.Restore()
	waitForRecoveryEnd(t, nodes...)
	requireLedgerMatches(t, cluster, lostOrder, unaffected.MustSell(ride, 1))
}

func TestCheckIn_WaitForUnreachablePeerTimesOut(t *testing.T) {
	t.Parallel()
	cluster, nodes, ride := newClusterWithChannels(t, 2)
	restarted, unreachable := nodes[0], nodes[1]
	unreachable.DisconnectLedger()
	require.NoError(t, restarted.App.Close())
	backdateHeartbeats(t, cluster)
	restarted.Start(restarted.App.Dir)
	requireNumberRange(t, 1, 1, restarted.MustSell(ride, 1))
}
