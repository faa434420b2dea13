package integration

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/admin"
	"wicket/station/report"
	"wicket/station/ticketing"
	"wicket/store/sqldb"
	"wicket/sync/archive"
)

func newTypedSaleRequest(ride station.Ride, fareTypes ...station.FareType) ticketing.SaleRequest {
	request := wickettest.NewSaleRequest(ride, len(fareTypes))
	for i, fareType := range fareTypes {
		request.Passengers[i].FareType = fareType
	}
	return request
}

func newLuggageRequest(ride station.Ride, passengerCount int) ticketing.SaleRequest {
	request := wickettest.NewSaleRequest(ride, passengerCount)
	request.Extras = []ticketing.ExtraRequest{{ID: "luggage", Count: 1}, {ID: "insurance", Count: 1}}
	if passengerCount == 0 {
		request.From = ""
		request.To = ""
	}
	return request
}

func TestSell_FareTypeLimit(t *testing.T) {
	wickettest.RunOnEachBackend(t, wickettest.Backends, func(t *testing.T, backend wickettest.Backend) {
		const limit, requestCount = 5, 16
		cluster := newCluster(t, backend)
		cluster.SetFareType(admin.FareTypeChange{ID: "promotion", Price: new("9.90"), Limit: new("5")})
		nodes := addNodes(cluster, 2, station.TerminalKiosk)
		ride := cluster.FindRide("A", "C", 24*time.Hour)
		errs := runConcurrently(requestCount, func(index int) error {
			return getError(nodes[index%len(nodes)].Sell(t.Context(), newTypedSaleRequest(ride, "promotion")))
		})
		expected := map[station.ErrorCode]int{"": limit, station.CodeSoldOut: requestCount - limit}
		require.Equal(t, expected, countErrorCodes(errs))

		node := nodes[0]
		other := requireSale(t, node, newTypedSaleRequest(cluster.FindRide("A", "C", 26*time.Hour), "promotion"))
		err := getError(node.Exchange(t.Context(), newExchangeRequest(ride, other.Tickets...)))
		wickettest.RequireErrorCode(t, err, station.CodeSoldOut)
		tickets, err := cluster.AdminApp.Ledger.ListDepartureTickets(t.Context(), ride.ID)
		require.NoError(t, err)
		requireRefund(t, node, tickets[0])
		require.NoError(t, getError(node.Exchange(t.Context(), newExchangeRequest(ride, other.Tickets...))))
		if backend != wickettest.BackendSQLite {
			node.DisconnectLedger()
			requireSaleError(t, node, newTypedSaleRequest(ride, "promotion"), station.CodeNeedsLedger)
			node.Reconnect()
		}
		requireAuditPasses(t, cluster)
	})
}

func TestSell_SeatlessFareType(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t, wickettest.BackendSQLite)
	cluster.SetFareType(admin.FareTypeChange{ID: "infant", Price: new("5"), TakesSeat: new(false)})
	kiosk := cluster.AddNode("K1", station.TerminalKiosk)
	ride := cluster.FindRide("A", "C", time.Hour)
	order := requireSale(t, kiosk, newTypedSaleRequest(ride, "Infant", station.FareHalf))
	require.Equal(t, []station.Seat{station.MaxSeats + 1, 1}, listTicketSeats(order.Tickets))
	require.Equal(t, station.Money(50_00), order.Total)
	requireSaleError(t, kiosk, newTypedSaleRequest(ride, "infant"), station.CodeInvalid)
}

// Each order's first attempt commits without a response, and is undone. A restored ledger then gets all of it again.
func TestSell_ExtrasSurviveDoubtAndRecovery(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t, wickettest.BackendMySQL)
	cluster.DefinePrices()
	kiosk := cluster.AddNode("K1", station.TerminalKiosk)
	ride := cluster.FindRide("A", "C", time.Hour)
	restoreLedger := cluster.DumpLedger()
	var expectedNet station.Money
	for passengerCount := range 2 {
		kiosk.WaitForSeats(ride, 1)
		waitForAllotments(t, kiosk)
		order, err := sellWithLostResponse(t, cluster, kiosk, newLuggageRequest(ride, passengerCount))
		require.NoError(t, err)
		kiosk.Reconnect()
		refund := ticketing.RefundRequest{Key: station.NewIdempotencyKey(), Order: order.ID, ExtraLines: []int{1}}
		receipt, err := kiosk.Refund(t.Context(), refund)
		require.NoError(t, err)
		expectedNet += station.SumPayments(order.Payments) + station.SumPayments(receipt.Payments)
	}
	period := report.NewDayPeriod(cluster.AdminApp.Client.Today())
	requireBooked := func() {
		requireNetWithoutConflicts(t, cluster, expectedNet)
		daily, err := cluster.AdminApp.Reports.BuildDaily(t.Context(), period)
		require.NoError(t, err)
		require.Equal(t, expectedNet, daily.Total.Net())
		expected := report.Totals{Sold: station.TicketTotal{Tickets: 2, Amount: 6_00}}
		require.Equal(t, expected, daily.Breakdowns[report.DimensionExtra]["insurance"])
		payments, err := sqldb.CollectRows(cluster.AdminApp.Reports.ScanPayments(t.Context(), period, ""))
		require.NoError(t, err)
		require.Len(t, payments, 4, "two sales and two refunds")
	}
	requireBooked()

	kiosk.DisconnectLedger()
	restoreLedger()
	kiosk.Reconnect()
	waitForRecoveryEnd(t, kiosk)
	requireBooked()
}

func TestExtras_CancellationArchiveAndAudit(t *testing.T) {
	t.Parallel()
	cluster := newCluster(t, wickettest.BackendSQLite)
	cluster.DefinePrices()
	kiosk := cluster.AddNode("K1", station.TerminalKiosk)
	ride := cluster.FindRide("A", "C", time.Hour)
	withTicket := requireSale(t, kiosk, newLuggageRequest(ride, 1))
	alone := requireSale(t, kiosk, newLuggageRequest(ride, 0))
	kept := requireSale(t, kiosk, newLuggageRequest(ride, 1))

	// A cancellation pays everything back, even what is not refundable and has been archived since.
	putCancelledDeparture(t, cluster, ride)
	require.Equal(t, withTicket.Total, requireRefund(t, kiosk, withTicket.Tickets...).Refunded)
	cluster.AdvanceClock(2 * 366 * 24 * time.Hour)
	archiver := archive.Archiver{Client: cluster.AdminApp.Client, Ledger: cluster.AdminApp.Ledger}
	require.NoError(t, getError(archiver.Run(t.Context(), archiver.LastClosedYear())))
	receipt, err := kiosk.Refund(t.Context(), ticketing.RefundRequest{Key: "alone", Order: alone.ID})
	require.NoError(t, err)
	require.Equal(t, alone.Total, receipt.Refunded)
	require.Equal(t, station.SumPayments(kept.Payments), requireAuditPasses(t, cluster).Net)
}
