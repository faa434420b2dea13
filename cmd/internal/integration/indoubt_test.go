package integration

import (
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/allocator"
	"wicket/station/ticketing"
)

func TestSell_SupersededAttemptThatCommittedIsVoided(t *testing.T) {
	t.Parallel()
	cluster, kiosk, ride := newClusterWithKiosk(t, wickettest.BackendMySQL)
	waitForAllotments(t, kiosk)
	request := wickettest.NewSaleRequest(ride, 1)
	order, err := sellWithLostResponse(t, cluster, kiosk, request)
	require.NoError(t, err)
	requireNumberRange(t, allocator.BlockLead+1, allocator.BlockLead+1, order)
	kiosk.Reconnect()

	require.Equal(t, order.ID, requireSale(t, kiosk, request).ID)
	tickets := cluster.ListTickets()
	require.Len(t, tickets, 2)
	require.Equal(t, station.TicketVoid, tickets[0].State)
	requireLedgerMatches(t, cluster, order)
	require.Equal(t, order.Total, requireAuditPasses(t, cluster).Net)
}

func TestSell_SupersededAttemptIsNoDuplicatePassenger(t *testing.T) {
	t.Parallel()
	const passengerID = "X1234567"
	cluster, kiosk, ride := newClusterWithKiosk(t, wickettest.BackendMySQL)
	cluster.SetRule("real_name_routes", "*")
	require.NoError(t, kiosk.App.Client.RefreshCatalog(t.Context()))
	waitForAllotments(t, kiosk)
	order, err := sellWithLostResponse(t, cluster, kiosk, newRealNameSaleRequest(ride, passengerID))
	require.NoError(t, err)
	// Empty entries put the void of the first attempt in a later batch than the offline sale.
	for range station.MaxBatchSize {
		require.NoError(t, kiosk.Pipeline.Enqueue(kiosk.Pipeline.NewEntry(station.KindStock)))
	}
	kiosk.Reconnect()

	require.Len(t, cluster.ListTickets(), 2, "the first attempt committed")
	requireNetWithoutConflicts(t, cluster, order.Total)
	requireSaleError(t, kiosk, newRealNameSaleRequest(ride, passengerID), station.CodeDuplicatePassenger)
}

func TestSell_ChannelReturnsInDoubtThenSameOrder(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t, wickettest.BackendMariaDB)
	channel := cluster.AddNode("C1", station.TerminalChannel)
	ride := cluster.FindRide("A", "C", oneDay)
	waitForNumberBlock(t, channel)
	request := wickettest.NewSaleRequest(ride, 1)
	_, err := sellWithLostResponse(t, cluster, channel, request)
	wickettest.RequireErrorCode(t, err, station.CodeInDoubt)
	channel.Restart()
	requireSaleError(t, channel, request, station.CodeInDoubt)
	requireSaleError(t, channel, wickettest.NewSaleRequest(ride, 1), station.CodeNeedsLedger)

	channel.Reconnect()
	unacknowledged, err := channel.ListUnacknowledged(t.Context())
	require.NoError(t, err)
	require.Len(t, unacknowledged, 1)
	orders := requireConcurrentSales(t, []*wickettest.Node{channel}, []ticketing.SaleRequest{request, request})
	require.Equal(t, orders[0].ID, orders[1].ID)
	request.Seats = []station.Seat{9}
	requireSaleError(t, channel, request, station.CodeKeyReused)
	requireLedgerMatches(t, cluster, orders[0])
}

func TestRefund_InDoubtIsPaidOnce(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t, wickettest.BackendMySQL)
	channel := cluster.AddNode("C1", station.TerminalChannel)
	waitForNumberBlock(t, channel)
	order := channel.MustSell(cluster.FindRide("A", "C", oneDay), 1)
	request := newRefundRequest(order.Tickets...)
	var err error
	runWithLostResponse(t, cluster, channel, func() { _, err = channel.Refund(t.Context(), request) })
	wickettest.RequireErrorCode(t, err, station.CodeInDoubt)

	channel.Reconnect()
	receipt, err := channel.Refund(t.Context(), request)
	require.NoError(t, err)
	require.Equal(t, station.Money(81_00), receipt.Refunded)
	require.Equal(t, station.Money(9_00), requireAuditPasses(t, cluster).Net)
}
