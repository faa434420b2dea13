package integration

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/admin"
	"wicket/station/storage"
)

// newOfflineStation returns two kiosks of one station that reach each other and not the ledger,
// and a ride that can be boarded now, on which the first has seats.
func newOfflineStation(t *testing.T) (*wickettest.Cluster, []*wickettest.Node, station.Ride) {
	t.Helper()
	cluster := newCluster(t, wickettest.BackendMySQL)
	nodes := addNodes(cluster, 2, station.TerminalKiosk)
	ride := cluster.FindRide("A", "C", 15*time.Minute)
	for _, node := range nodes {
		node.WaitForSeats(ride, 1)
		waitForNumberBlock(t, node)
		waitForPeer(t, node)
	}
	for _, node := range nodes {
		node.DisconnectLedger()
	}
	return cluster, nodes, ride
}

func waitForPeer(t *testing.T, node *wickettest.Node) {
	t.Helper()
	network := node.App.Peers
	wickettest.WaitUntil(t, node.Terminal.Name+" to reach its peer", func() bool {
		return len(network.Probe(t.Context(), node.App.Client.ListNearbyPeers())) == 1
	})
}

func waitForDispatchState(t *testing.T, node *wickettest.Node, id station.DepartureID, expected station.DispatchState) {
	t.Helper()
	wickettest.WaitUntil(t, node.Terminal.Name+" to have the departure as "+expected.String(), func() bool {
		departure, err := node.Catalog().FindDeparture(id)
		return err == nil && departure.GetDispatchState() == expected
	})
}

// sellWhenReachable retries a sale that needs a peer, because a call to it may time out on a loaded machine.
func sellWhenReachable(t *testing.T, node *wickettest.Node, ride station.Ride) (order station.Order) {
	t.Helper()
	wickettest.WaitUntil(t, "a sale at "+node.Terminal.Name, func() bool {
		var err error
		order, err = node.Sell(t.Context(), wickettest.NewSaleRequest(ride, 1))
		return err == nil
	})
	return order
}

func TestOfflineDispatch_ReachesPeersAndLedger(t *testing.T) {
	t.Parallel()
	cluster, nodes, ride := newOfflineStation(t)
	origin, other := nodes[0], nodes[1]
	restoreLedger := cluster.DumpLedger()
	board := cluster.OpenApp(origin.App.Dir) // as another process would
	stopped := cluster.FindRide("A", "C", 2*time.Hour)
	clashing := cluster.FindRide("A", "C", 3*time.Hour)

	added, err := board.Admin.AddExtraBus(t.Context(), dispatcher,
		admin.ExtraBus{Template: ride.ID, DepartureTime: "14:05"})
	require.NoError(t, err)
	require.True(t, added.IsOffline)
	require.NoError(t, getError(board.Admin.StopSales(t.Context(), dispatcher, stopped.ID)))
	reportIn := admin.StageChange{Stage: station.StageReportedIn, Driver: "Driver A"}
	require.NoError(t, getError(board.Admin.RecordStage(t.Context(), dispatcher, added.ID, reportIn)))
	require.NoError(t, getError(board.Admin.SetDelay(t.Context(), dispatcher, clashing.ID, time.Minute)))
	require.NoError(t, getError(cluster.AdminApp.Admin.SetDelay(t.Context(), dispatcher, clashing.ID, time.Hour)))
	require.NoError(t, board.Close())
	for _, node := range nodes {
		waitForDispatchState(t, node, clashing.ID, station.DispatchState{Delay: time.Minute})
		requireSaleError(t, node, wickettest.NewSaleRequest(stopped, 1), station.CodeSalesClosed)
	}

	// A restart must not give the seats of the extra bus to their holder a second time.
	extra, err := other.Catalog().FindRide(added.ID, "A", "C")
	require.NoError(t, err)
	orders := []station.Order{sellWhenReachable(t, other, extra), sellWhenReachable(t, origin, extra)}
	origin.Restart()
	orders = append(orders, sellWhenReachable(t, origin, extra))

	other.Reconnect() // It uploads the changes of origin, which is still offline.
	wickettest.WaitUntil(t, "the ledger to show the bus with one sale", func() bool {
		availabilities, err := other.Queries.LoadLedgerAvailability(t.Context(), []station.Ride{extra})
		return err == nil && availabilities[0].SeatsLeft == extra.Seats-1
	})
	origin.Reconnect()
	requireOutcome := func() {
		requireLedgerMatches(t, cluster, orders...)
		requireAuditPasses(t, cluster)
		require.Equal(t, "Driver A", cluster.AdminApp.Client.Catalog().FindStoredDeparture(added.ID).Driver)
		require.Equal(t, station.ConflictDispatchClash, requireOpenConflicts(t, cluster, 1)[0].Kind)
		waitForDispatchState(t, origin, stopped.ID, station.DispatchState{Status: station.DepartureStopped})
		waitForDispatchState(t, origin, clashing.ID, station.DispatchState{Delay: time.Hour})
	}
	requireOutcome()

	restoreLedger()
	waitForRecoveryEnd(t, nodes...)
	requireOutcome()
}

func TestOfflineGates_ShareBoardingsAndOrders(t *testing.T) {
	t.Parallel()
	cluster, nodes, ride := newOfflineStation(t)
	seller, other := nodes[0], nodes[1]
	request := newRealNameSaleRequest(ride, "")
	order := requireSale(t, seller, request)
	ticket := order.Tickets[0]

	for _, text := range []string{ticket.Number.String(), order.ID.String(), "passenger a"} {
		var found []station.Order
		wickettest.WaitUntil(t, "the peer's order by "+text, func() bool {
			found, _ = other.Queries.Search(t.Context(), text)
			return len(found) == 1
		})
		require.Equal(t, order.ID, found[0].ID)
		require.Equal(t, ticket.Seat, found[0].Tickets[0].Seat)
	}
	wickettest.WaitUntil(t, "a copy of the peer's ticket", func() bool {
		prints, err := other.LogPrints(t.Context(), station.Actor{}, order.ID, nil)
		return err == nil && prints[0].Copy
	})

	// The boarding counts at the other gate, also while its own is off.
	require.NoError(t, scanTicket(t, seller, ticket))
	wickettest.WaitUntil(t, "the boarding to be shared", func() bool {
		records, err := other.App.Journal.ListLocalRecords(
			t.Context(),
			station.RecordRange{Kind: storage.LocalBoarding},
		)
		return err == nil && len(records) == 1
	})
	require.NoError(t, seller.App.Close())
	wickettest.RequireErrorCode(t, scanTicket(t, other, ticket), station.CodeAlreadyBoarded)
	other.Reconnect()
	wickettest.RequireErrorCode(t, scanTicket(t, other, ticket), station.CodeAlreadyBoarded)

	seller.Start(seller.App.Dir)
	seller.Reconnect()
	requireNetWithoutConflicts(t, cluster, order.Total)
	require.NoError(t, getError(other.UndoBoarding(t.Context(), station.Actor{Approver: "01"}, ticket.Number.String())))
	require.NoError(t, scanTicket(t, other, ticket))
}

func TestRefreshCatalog_KeepsOfflineChangesThatTheLedgerLacks(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t, wickettest.BackendMySQL)
	ride := cluster.FindRide("A", "C", time.Hour)
	storeClient := cluster.AdminApp.Client
	change := &station.OfflineChange{
		ID:        1,
		Action:    station.ActionDepartureDelay,
		Departure: ride.ID,
		After:     station.DispatchState{Delay: time.Minute},
	}
	require.NoError(t, storeClient.AddOfflineChanges(t.Context(), change))

	// The administration service would upload the change first, so this goes straight to the ledger.
	rules := storeClient.Catalog().Rules
	rules.VoidMinutes = 11
	require.NoError(
		t,
		cluster.AdminApp.Ledger.UpdateCatalog(t.Context(), func() ([]station.Record, []*station.Entry, error) {
			return []station.Record{station.NewRecord(station.RecordRules, "", rules)}, nil, nil
		}),
	)
	require.NoError(t, storeClient.RefreshCatalog(t.Context()))

	require.Equal(t, 11, storeClient.Catalog().Rules.VoidMinutes)
	require.Len(t, storeClient.Catalog().ListOfflineChanges(), 1, "a terminal would upload sales ahead of it")
}
