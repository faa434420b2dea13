package report_test

import (
	"database/sql"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/report"
	"wicket/station/storage"
	"wicket/station/ticketing"
)

func TestBuildDaily_IgnoresProcessAndServerTimeZones(t *testing.T) {
	wickettest.RunOnEachBackend(t, wickettest.Backends, func(t *testing.T, backend wickettest.Backend) {
		startTime := time.Date(2027, 3, 1, 15, 50, 0, 0, time.UTC) // 23:50 in Shanghai
		cluster := wickettest.NewCluster(t, wickettest.Options{Backend: backend, StartTime: startTime})
		if cluster.DSN != "" {
			db, err := sql.Open("mysql", cluster.DSN)
			require.NoError(t, err)
			_, err = db.ExecContext(t.Context(), "SET GLOBAL time_zone = '-05:00'")
			require.NoError(t, err)
			require.NoError(t, db.Close())
		}
		cluster.SetRule("day_cut_hour", 3)
		kiosk := cluster.AddNode("K1", station.TerminalKiosk)
		for _, delay := range []time.Duration{0, 3 * time.Hour, 280 * time.Minute} {
			cluster.AdvanceClock(delay)
			kiosk.MustSell(cluster.FindRide("A", "B", 24*time.Hour), 1)
		}

		firstDay := buildDaily(t, cluster, report.NewDayPeriod(20270301))
		require.Equal(t, 2, firstDay.Total.Sold.Tickets)
		require.Equal(t, 1, firstDay.CountSoldInHour(23))
		require.Equal(t, 1, firstDay.CountSoldInHour(2))
		secondDay := buildDaily(t, cluster, report.NewDayPeriod(20270302))
		require.Equal(t, 1, secondDay.Total.Sold.Tickets)
		require.Equal(t, 1, secondDay.CountSoldInHour(7))
	})
}

func TestCloseDay_LateSalesAdjustTheirOwnDayAndShift(t *testing.T) {
	t.Parallel()
	ctx := t.Context()
	cluster := wickettest.NewCluster(t, wickettest.Options{Backend: wickettest.BackendMySQL})
	reports := cluster.AdminApp.Reports
	day := cluster.AdminApp.Client.Today()
	window := cluster.AddNode("W1", station.TerminalWindow)
	clerk := newClerk(window)
	ride := cluster.FindRide("A", "B", time.Hour)
	sellTicket := func() {
		request := wickettest.NewSaleRequest(ride, 1)
		request.Actor = clerk
		_, err := window.Sell(ctx, request)
		require.NoError(t, err)
	}
	openShift(t, window, clerk, 200_00)
	sellTicket()
	window.WaitForSeats(ride, 3)
	window.DisconnectLedger()
	for range 3 {
		sellTicket()
	}
	_, err := window.Shifts.Close(ctx, clerk, 375_00)
	require.NoError(t, err)
	cluster.AdvanceClock(24 * time.Hour)
	openShift(t, window, clerk, 200_00)

	heartbeat := station.Heartbeat{Terminal: window.Terminal.ID, Running: true, Unsynced: 3}
	require.NoError(t, cluster.AdminApp.Ledger.SaveHeartbeat(ctx, heartbeat))
	require.Equal(t, []string{"W1"}, buildDaily(t, cluster, report.NewDayPeriod(day)).UnreportedTerminals)
	require.NoError(t, reports.CloseDay(ctx, supervisor, day))
	wickettest.RequireErrorCode(t, reports.CloseDay(ctx, supervisor, day), station.CodeWrongState)
	wickettest.RequireErrorCode(t, reports.CloseDay(ctx, supervisor, day.Add(2)), station.CodeInvalid)
	window.Reconnect()

	for _, period := range []report.Period{report.NewDayPeriod(day), {From: day.Add(-1), Through: day.Add(1)}} {
		daily := buildDaily(t, cluster, period)
		require.Equal(t, station.Money(45_00), daily.DayCloses[0].ClosedTotals.Net())
		require.Equal(t, station.Money(135_00), daily.DayCloses[0].Adjustment.Net())
		require.Equal(t, station.Money(180_00), daily.Total.Net())
	}
	openWindows, err := reports.ListOpenShiftWindows(ctx, day)
	require.NoError(t, err)
	require.Empty(t, openWindows)
	openWindows, err = reports.ListOpenShiftWindows(ctx, day.Add(1))
	require.NoError(t, err)
	require.Equal(t, []string{"W1"}, openWindows)

	shifts := listShifts(t, cluster, report.Period{From: day, Through: day.Add(1)})
	require.Equal(t, station.Money(380_00), shifts[0].ExpectedCash())
	require.Equal(t, station.Money(375_00), shifts[0].Counted)
	require.Equal(t, station.Money(-5_00), shifts[0].CashVariance())
	require.Equal(t, station.Money(200_00), shifts[1].ExpectedCash())
}

func TestSummarizeNextDay_OneDayPerCall(t *testing.T) {
	t.Parallel()
	cluster := wickettest.NewCluster(t, wickettest.Options{})
	firstDay := cluster.AdminApp.Client.Today()
	kiosk := cluster.AddNode("K1", station.TerminalKiosk)
	for range 3 {
		kiosk.MustSell(cluster.FindRide("A", "B", time.Hour), 1)
		cluster.AdvanceClock(24 * time.Hour)
	}

	for i, expected := range []bool{true, true, true, false} {
		actual, err := cluster.AdminApp.Reports.SummarizeNextDay(t.Context())
		require.NoError(t, err)
		require.Equal(t, expected, actual, "call %d", i)
	}
	daily := buildDaily(t, cluster, report.Period{From: firstDay, Through: firstDay.Add(3)})
	require.Equal(t, station.Money(135_00), daily.Total.Net())
}

// applyAttempts commits attempts to the ledger in one transaction, as their terminal would.
func applyAttempts(t *testing.T, cluster *wickettest.Cluster, attempts []*storage.Attempt) {
	t.Helper()
	writer := attempts[0].Terminal
	status, err := cluster.AdminApp.Ledger.GetStatus(t.Context(), writer)
	require.NoError(t, err)
	fence := storage.Fence{Writer: writer, CommitSeq: status.CommitSeq + 1, Revision: station.AnyRevision}
	require.NoError(t, cluster.AdminApp.Ledger.Apply(t.Context(), fence, attempts))
}

// newSaleEntry returns a cash sale of one ticket for 45.00, whose journal sequence number is number too.
func newSaleEntry(
	cluster *wickettest.Cluster, terminalID station.TerminalID, number station.TicketNumber,
) *station.Entry {
	entry := station.NewEntry(station.KindSale, station.Metadata{
		Terminal: terminalID,
		Seq:      station.Seq(number),
		At:       cluster.Now(),
		Day:      cluster.AdminApp.Client.Today(),
	})
	entry.OrderID = station.NewOrderID(cluster.Now(), uint32(number))
	entry.Order = &station.Order{ID: entry.OrderID, Total: 45_00}
	entry.Payments = []station.Payment{{Method: station.MethodCash, Amount: 45_00}}
	entry.Tickets = []station.Ticket{{
		Number:   number,
		Order:    entry.OrderID,
		Fare:     45_00,
		FareType: station.FareFull,
		State:    station.TicketIssued,
		Version:  1,
	}}
	return entry
}

func TestReports_ExcludeAbandonedSalesAndSeparateUnbookedAmounts(t *testing.T) {
	t.Parallel()
	cluster := wickettest.NewCluster(t, wickettest.Options{})
	today := report.NewDayPeriod(cluster.AdminApp.Client.Today())
	terminal, err := cluster.AdminApp.Admin.AddTerminal(t.Context(), supervisor, "K1", station.TerminalKiosk, "A")
	require.NoError(t, err)
	completed := newSaleEntry(cluster, terminal.ID, 1)
	abandoned := newSaleEntry(cluster, terminal.ID, 2)
	conflicting := newSaleEntry(cluster, terminal.ID, 3)
	attempts := storage.NewAttempts(completed, abandoned, conflicting)
	attempts[2].ConvertToConflict(storage.ErrNumberTaken)
	applyAttempts(t, cluster, attempts)
	beforeUndo := buildDaily(t, cluster, today)

	undo := station.NewEntry(station.KindUndo, abandoned.Metadata)
	undo.Seq = 4
	undo.Payments = []station.Payment{{Method: station.MethodCash, Amount: -45_00}}
	undo.EndTicket(abandoned.Tickets[0], station.TicketVoid, 45_00, 0)
	applyAttempts(t, cluster, storage.NewAttempts(undo))

	expectedSold := station.TicketTotal{Tickets: 1, Amount: 45_00}
	for _, daily := range []report.Daily{refreshDaily(t, cluster, beforeUndo), buildDaily(t, cluster, today)} {
		require.Equal(t, report.Totals{Sold: expectedSold}, daily.Total)
		require.Equal(t, station.Money(45_00), daily.Paid[station.MethodCash])
		require.Equal(t, station.Money(45_00), daily.UnbookedAmount)
	}
	shift := listShifts(t, cluster, today)[0]
	require.Equal(t, expectedSold, shift.Sold)
	require.Zero(t, shift.Voided)
	require.Equal(t, []station.NumberRange{{First: 1, Last: 1}}, shift.Numbers)
	require.Equal(t, station.Money(90_00), shift.ExpectedCash())
	require.Empty(t, listTickets(t, cluster, report.TicketFilter{Period: today, EndState: station.TicketVoid}))
}

func TestDaily_BalancesDuringSalesAndMatchesItsTickets(t *testing.T) {
	const (
		saleCount = 60
		// saleInterval spreads the sales over many snapshots. The test does not depend on their order.
		saleInterval = 2 * time.Millisecond
	)
	wickettest.RunOnEachBackend(t, wickettest.Backends, func(t *testing.T, backend wickettest.Backend) {
		ctx := t.Context()
		cluster := wickettest.NewCluster(t, wickettest.Options{Backend: backend, SeatCount: 200})
		today := report.NewDayPeriod(cluster.AdminApp.Client.Today())
		kiosk := cluster.AddNode("K1", station.TerminalKiosk)
		ride := cluster.FindRide("A", "B", 24*time.Hour)
		var sales sync.WaitGroup
		for i := range saleCount {
			request := wickettest.NewSaleRequest(ride, 1)
			request.Payments[0].Method = station.PaymentMethods[i%3]
			request.Passengers[0].FareType = builtInFareTypes[i%2]
			sales.Go(func() {
				time.Sleep(time.Duration(i) * saleInterval)
				_, err := kiosk.Sell(ctx, request)
				assert.NoError(t, err)
			})
		}
		daily := report.Daily{Period: today}
		for daily.Total.Sold.Tickets < saleCount && !t.Failed() {
			daily = refreshDaily(t, cluster, daily)
			requirePaymentsEqualNet(t, daily)
			requirePaymentsEqualNet(t, buildDaily(t, cluster, today))
		}
		sales.Wait()
		refund := ticketing.RefundRequest{Key: station.NewIdempotencyKey(), Tickets: []station.TicketNumber{7}}
		_, err := kiosk.Refund(ctx, refund)
		require.NoError(t, err)

		daily = refreshDaily(t, cluster, daily)
		for _, dimension := range report.Dimensions {
			for _, row := range daily.BuildBreakdown(dimension, cluster.AdminApp.Client.Catalog()) {
				filter := report.TicketFilter{Period: today, Dimension: dimension, Keys: row.Keys}
				sold := listTickets(t, cluster, filter)
				filter.EndState = station.TicketRefunded
				refunded := listTickets(t, cluster, filter)
				if dimension == report.DimensionMethod {
					require.Len(t, sold, saleCount/3, "paid by %s", row.Name)
					continue
				}
				require.Len(t, sold, row.Sold.Tickets, "%s %s", dimension, row.Name)
				require.Len(t, refunded, row.Refunded.Tickets, "%s %s", dimension, row.Name)
			}
		}
	})
}

func requirePaymentsEqualNet(t *testing.T, daily report.Daily) {
	t.Helper()
	paid := daily.Paid[station.MethodCash] + daily.Paid[station.MethodCard] + daily.Paid[station.MethodWallet]
	require.Equal(t, daily.Total.Net(), paid)
}
