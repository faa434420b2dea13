package integration

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/admin"
	"wicket/station/report"
)

func TestCarrierTerms_RefundsAndExchanges(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	cluster := newCluster(t, wickettest.BackendSQLite)
	service := cluster.AdminApp.Admin
	kiosk := cluster.AddNode("K1", station.TerminalKiosk)
	ride := cluster.FindRide("A", "B", 3*time.Hour)
	laterRide := cluster.FindRide("A", "B", 8*time.Hour)
	tickets := kiosk.MustSell(ride, 4).Tickets // 45.00 each
	setRule := func(name, value string) {
		require.NoError(t, service.SetCarrierRule(ctx, dispatcher, "blue  coach", name, value))
		require.NoError(t, kiosk.App.Client.RefreshCatalog(ctx))
	}
	requireRefundFee := func(expected station.Money) {
		t.Helper()
		require.NoError(t, kiosk.App.Client.RefreshCatalog(ctx))
		quote, err := kiosk.QuoteRefund(ctx, newRefundRequest(tickets[3]))
		require.NoError(t, err)
		require.Equal(t, expected, quote.Fee)
	}

	err := service.SetCarrierRule(ctx, dispatcher, "Blue Couch", "exchange_fee", "1")
	wickettest.RequireErrorCode(t, err, station.CodeNeedsApproval)
	require.ErrorContains(t, service.SetCarrierRule(ctx, dispatcher, defaultCarrier, "void_minutes", "1"), "use one of")
	err = service.SetCarrierRule(ctx, dispatcher, defaultCarrier, "commission_percent", "75")
	wickettest.RequireErrorCode(t, err, station.CodeNeedsApproval)

	setRule("refund_late_percent", "30")
	cluster.SetRule("refund_early_percent", 5)
	requireRefundFee(2_25)
	setRule("refund_early_minutes", "240")
	requireRefundFee(13_50)

	cluster.SetRule("exchange_fee", "2")
	setRule("exchange_fee_percent", "5")
	request := newExchangeRequest(laterRide, tickets[0])
	request.MaxFee = new(station.Money(4_24))
	require.ErrorContains(t, getError(kiosk.Exchange(ctx, request)), "the fee has risen to 4.25")
	receipt, err := kiosk.Exchange(ctx, newExchangeRequest(laterRide, tickets[0]))
	require.NoError(t, err)
	require.EqualValues(t, 4_25, receipt.Fee)
	require.EqualValues(t, 4_25, station.SumPayments(receipt.Payments))

	setRule("refund_delay_minutes", "30")
	require.NoError(t, getError(service.SetDelay(ctx, dispatcher, ride.ID, 29*time.Minute)))
	requireRefundFee(13_50)
	require.NoError(t, getError(service.SetDelay(ctx, dispatcher, ride.ID, 30*time.Minute)))
	requireRefundFee(0)
	receipt, err = kiosk.Exchange(ctx, newExchangeRequest(laterRide, tickets[1]))
	require.NoError(t, err)
	require.Empty(t, receipt.Payments)

	// A bus that leaves late waives the fees too, without a recorded delay, until refunds end.
	require.NoError(t, getError(service.SetDelay(ctx, dispatcher, ride.ID, 0)))
	setClock(cluster, ride.Departs().Add(40*time.Minute))
	requireRefundFee(22_50)
	require.NoError(t, getError(service.RecordStage(ctx, dispatcher, ride.ID, checkOutAtOrigin)))
	cluster.AdvanceClock(50 * time.Minute)
	requireRefundFee(0)
	cluster.AdvanceClock(20 * time.Minute)
	wickettest.RequireErrorCode(t, getError(kiosk.Refund(ctx, newRefundRequest(tickets[3]))), station.CodeTooLate)

	settlement, err := cluster.AdminApp.Reports.BuildSettlement(ctx, report.NewDayPeriod(ride.ID.Date()), "")
	require.NoError(t, err)
	_, total := settlement.GroupByCarrier()
	require.EqualValues(t, 4_25, total.Fees)
	require.Equal(t, requireAuditPasses(t, cluster).Net, total.Net())
}

func TestSwapBus_ReliefCarrierIsPaid(t *testing.T) {
	wickettest.RunOnEachBackend(t, wickettest.Backends, func(t *testing.T, backend wickettest.Backend) {
		ctx := t.Context()
		cluster := newCluster(t, backend)
		service := cluster.AdminApp.Admin
		cluster.SetRule("allot_percent", 0)
		cluster.SetRule("real_name_routes", "*")
		kiosk := cluster.AddNode("K1", station.TerminalKiosk)
		ride := cluster.FindRide("A", "B", 30*time.Minute)
		var tickets []station.Ticket
		for _, seat := range []station.Seat{1, 2, 3, 40} {
			request := newRealNameSaleRequest(ride, "ID0000"+seat.String())
			request.Seats = []station.Seat{seat}
			tickets = append(tickets, requireSale(t, kiosk, request).Tickets...)
		}
		requireRefund(t, kiosk, tickets[0])
		require.NoError(t, scanTicket(t, kiosk, tickets[1]))

		relief := admin.Bus{Carrier: "Red Lines", Vehicle: "R-7", Seats: 20}
		_, err := service.SwapBus(ctx, dispatcher, ride.ID, relief)
		require.ErrorContains(t, err, "The carriers are: Blue Coach")
		result, err := service.SwapBus(ctx, dispatcher.Confirm(), ride.ID, relief)
		require.NoError(t, err)
		require.Equal(t, listTicketNumbers(tickets[3:]), listTicketNumbers(result.Moved))
		require.NoError(t, service.SetCarrierRule(ctx, dispatcher, "red lines", "commission_percent", "10"))
		requireSaleError(t, kiosk, newRealNameSaleRequest(ride, "ID00003"), station.CodeDuplicatePassenger)
		extra, err := service.AddExtraBus(ctx, dispatcher, admin.ExtraBus{
			Template: cluster.FindRide("A", "B", 2*time.Hour).ID, DepartureTime: "11:05", Carrier: "RED LINES",
		})
		require.NoError(t, err)
		ride.Departure = extra.Departure
		requireSale(t, kiosk, newRealNameSaleRequest(ride, "ID00009"))

		period := report.NewDayPeriod(ride.ID.Date())
		settlement, err := cluster.AdminApp.Reports.BuildSettlement(ctx, period, "")
		require.NoError(t, err)
		actual, _ := settlement.GroupByCarrier()
		reliefEarnings := report.Earnings{DepartureCount: 2, PassengerCount: 4, Gross: 180_00, Commission: 18_00}
		expected := []report.CarrierEarnings{
			{Name: defaultCarrier, Earnings: report.Earnings{Fees: 9_00}},
			{Name: "Red Lines", Earnings: reliefEarnings},
		}
		require.Equal(t, expected, actual)
		daily, err := cluster.AdminApp.Reports.BuildDaily(ctx, period)
		require.NoError(t, err)
		for _, carrier := range expected {
			require.Equal(t, carrier.Net(), daily.Breakdowns[report.DimensionCarrier][carrier.Name].Net())
		}
		require.Equal(t, station.TicketBoarded, cluster.ListTickets()[1].State)
		requireAuditPasses(t, cluster)
	})
}
