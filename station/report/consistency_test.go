package report_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/report"
	"wicket/station/sample"
	"wicket/station/ticketing"
	"wicket/station/timetable"
	"wicket/sync/audit"
)

type stepKind string

const (
	stepSell           stepKind = "sell"
	stepSellUnattended stepKind = "sell unattended"
	stepSellOffline    stepKind = "sell offline"
	stepAdvanceClock   stepKind = "advance clock"
	stepRefund         stepKind = "refund"
	stepExchange       stepKind = "exchange"
	stepVoid           stepKind = "void"
	stepMove           stepKind = "move"
	stepChangeShift    stepKind = "change shift"
	stepVerify         stepKind = "verify"

	maxOfflineSales = 2
	// verifyInterval is the number of stepVerify steps for each verification.
	verifyInterval = 3
	openingFloat   = 200_00
)

// step is one step of a generated history. Its numbers are reduced modulo the number of options when it runs.
type step struct {
	kind        stepKind
	windowIndex int
	choice      int // selects the ticket, ride, payment method or duration
}

// historyGenerator permutes a fixed list of steps, so that every history has every kind.
var historyGenerator = rapid.Custom(func(t *rapid.T) []step {
	kinds := slices.Repeat([]stepKind{
		stepSell, stepSell, stepSell, stepSell, stepSellUnattended, stepAdvanceClock, stepRefund, stepExchange,
		stepVoid, stepMove, stepAdvanceClock, stepRefund, stepChangeShift, stepSellOffline, stepVerify,
	}, 6)
	var history []step
	for i, kind := range rapid.Permutation(kinds).Draw(t, "kinds") {
		history = append(history, step{
			kind:        kind,
			windowIndex: i + rapid.IntRange(0, 1).Draw(t, "windowIndex"),
			choice:      7*i + rapid.IntRange(0, 1000).Draw(t, "choice"),
		})
	}
	return history
})

// simulation runs a history on a cluster, and computes the expected totals from the receipts.
type simulation struct {
	t       *testing.T
	cluster *wickettest.Cluster
	windows []*wickettest.Node
	tickets []station.Ticket

	expectedNetByDay  map[station.Date]station.Money
	expectedSoldCount int
	expectedSheets    []station.ShiftSheet // built by the windows from their journals, and not yet verified

	stepCounts          map[stepKind]int
	lateRefundCount     int // refunds on a later day than the sale
	overnightShiftCount int

	// These reports are only ever refreshed, for comparison with newly built ones.
	periodReport report.Daily
	todayReport  report.Daily
}

func TestReports_AgreeWithShiftsSettlementsAndAudit(t *testing.T) {
	if testing.Short() {
		t.Skip("runs a long history")
	}
	wickettest.RunOnEachBackend(t, wickettest.Backends, func(t *testing.T, backend wickettest.Backend) {
		sim := newSimulation(t, backend)
		seed := slices.Index(wickettest.Backends, backend)
		for _, step := range historyGenerator.Example(seed) {
			sim.runStep(step)
		}
		for _, window := range sim.windows {
			sim.changeShift(window, 0)
		}
		sim.verifyReports()

		for _, kind := range []stepKind{stepSell, stepRefund, stepExchange, stepVoid, stepMove} {
			require.Positive(t, sim.stepCounts[kind], "the history has no successful %s", kind)
		}
		require.Positive(t, sim.lateRefundCount)
		require.Positive(t, sim.overnightShiftCount)
	})
}

func newSimulation(t *testing.T, backend wickettest.Backend) *simulation {
	schedule := sample.NewLineTimetable(wickettest.Stops, 8, 45, 4533)
	schedule.Routes = append(schedule.Routes, timetable.Route{ID: "river", Name: "River", Carrier: "River Lines"})
	for i := range schedule.Trips {
		schedule.Trips[i].Route = i % 2
	}
	cluster := wickettest.NewCluster(t, wickettest.Options{Backend: backend, Timetable: schedule})
	cluster.DefinePrices()
	require.NoError(t, cluster.AdminApp.Admin.RemoveExtra(t.Context(), supervisor, "station_fee")) // No carrier has it.
	today := cluster.AdminApp.Client.Today()
	sim := &simulation{
		t:                t,
		cluster:          cluster,
		expectedNetByDay: map[station.Date]station.Money{},
		stepCounts:       map[stepKind]int{},
		periodReport:     report.Daily{Period: report.Period{From: today, Through: today.Add(20)}},
	}
	windowNames := []string{"W1", "W2"}
	if cluster.DSN == "" {
		windowNames = windowNames[:1] // A standalone group has one terminal.
	}
	for _, name := range windowNames {
		window := cluster.AddNode(name, station.TerminalWindow)
		openShift(t, window, newClerk(window), openingFloat)
		sim.windows = append(sim.windows, window)
	}
	return sim
}

func (s *simulation) runStep(step step) {
	window := s.windows[step.windowIndex%len(s.windows)]
	switch step.kind {
	case stepSell:
		s.sellTickets(window, newClerk(window), s.selectRide(step.choice, 60), step.choice)
	case stepSellUnattended:
		s.sellTickets(window, station.Actor{Seller: "kiosk"}, s.cluster.FindRide("A", "C", 30*time.Hour), step.choice)
	case stepAdvanceClock:
		s.cluster.AdvanceClock(time.Duration(1+step.choice%9) * time.Hour)
	case stepChangeShift:
		s.changeShift(window, station.Money(step.choice%3-1)*5_00)
	case stepSellOffline:
		s.sellOffline(window, step.choice)
	case stepVerify:
		s.stepCounts[stepVerify]++
		if s.stepCounts[stepVerify]%verifyInterval == 0 {
			s.verifyReports()
		}
	default:
		if len(s.tickets) > 0 {
			s.changeTicket(window, step.kind, s.tickets[step.choice%len(s.tickets)], step.choice)
		}
	}
	s.periodReport = refreshDaily(s.t, s.cluster, s.periodReport)
}

// selectRide returns a ride from A that leaves at least 3 + choice%hourRange hours from now.
func (s *simulation) selectRide(choice, hourRange int) station.Ride {
	return s.cluster.FindRide("A", wickettest.Stops[1+choice%2], time.Duration(3+choice%hourRange)*time.Hour)
}

func (s *simulation) sellTickets(window *wickettest.Node, actor station.Actor, ride station.Ride, choice int) {
	request := wickettest.NewSaleRequest(ride, 1+choice%2)
	request.Actor = actor
	request.Passengers[0].FareType = builtInFareTypes[choice/2%2]
	if choice%3 == 0 {
		request.Extras = []ticketing.ExtraRequest{{ID: "luggage", Count: 1 + choice%2}}
	}
	request.Payments = []station.Payment{
		{Method: station.MethodCash, Amount: 10_01},
		{Method: station.PaymentMethods[choice%3]},
	}
	order, err := s.sellWithVariation(window, request, ride, choice)
	require.NoError(s.t, err)
	s.tickets = append(s.tickets, order.Tickets...)
	s.expectedSoldCount += len(order.Tickets)
	s.expectedNetByDay[order.Sold.Day] += station.SumPayments(order.Payments)
	s.stepCounts[stepSell]++
}

func (s *simulation) sellOffline(window *wickettest.Node, choice int) {
	if window.MySQLProxy == nil || s.stepCounts[stepSellOffline] == maxOfflineSales {
		return
	}
	ride := s.cluster.FindRide("A", "C", time.Hour)
	window.WaitForSeats(ride, 2)
	window.DisconnectLedger()
	s.sellTickets(window, newClerk(window), ride, choice)
	s.cluster.AdvanceClock(24 * time.Hour)
	s.changeShift(window, 0)
	buildDaily(s.t, s.cluster, s.periodReport.Period) // This stores a summary that lacks the sale.
	window.Reconnect()
	s.stepCounts[stepSellOffline]++
}

// changeTicket refunds, voids, exchanges or moves ticket, according to kind.
func (s *simulation) changeTicket(window *wickettest.Node, kind stepKind, ticket station.Ticket, choice int) {
	ctx := s.t.Context()
	actor := newClerk(window)
	actor.Approver = supervisor.Operator
	key := station.NewIdempotencyKey()
	numbers := []station.TicketNumber{ticket.Number}
	ride := s.selectRide(choice, 40)
	var receipt station.Receipt
	var err error
	switch kind {
	case stepRefund:
		receipt, err = window.Refund(ctx, ticketing.RefundRequest{Actor: actor, Key: key, Tickets: numbers})
	case stepVoid:
		receipt, err = window.Void(ctx, ticketing.VoidRequest{Actor: actor, Key: key, Tickets: numbers})
	case stepExchange:
		receipt, err = window.Exchange(ctx, ticketing.ExchangeRequest{
			Actor: actor, Key: key, Tickets: numbers, Departure: ride.ID, To: ride.To(),
		})
	case stepMove:
		_, err = s.cluster.AdminApp.Admin.MovePassengers(ctx, supervisor, ticket.Departure, ride.ID, numbers)
	}
	if err != nil { // A rejection is expected if the ticket has already ended.
		require.NotEqual(s.t, station.CodeInternal, station.GetErrorCode(err), "%s: %v", kind, err)
		return
	}

	s.tickets = append(s.tickets, receipt.Issued...)
	s.expectedSoldCount += len(receipt.Issued)
	s.expectedNetByDay[receipt.Day] += station.SumPayments(receipt.Payments)
	s.stepCounts[kind]++
	if kind == stepVoid {
		s.expectedSoldCount--
	}
	if kind == stepRefund && receipt.Day > ticket.Sold.Day {
		s.lateRefundCount++
	}
}

// changeShift closes the shift of window with a cash count that is off by variance, and opens the next shift.
func (s *simulation) changeShift(window *wickettest.Node, variance station.Money) {
	shift, _ := window.Shifts.Current()
	openSheet, err := window.Shifts.BuildSheet(s.t.Context(), shift.ID)
	require.NoError(s.t, err)
	sheet, err := window.Shifts.Close(s.t.Context(), newClerk(window), max(openSheet.Expected()+variance, 0))
	require.NoError(s.t, err)
	catalog := s.cluster.AdminApp.Client.Catalog()
	if catalog.BusinessDay(sheet.Opened) != catalog.BusinessDay(sheet.Closed) {
		s.overnightShiftCount++
	}
	s.expectedSheets = append(s.expectedSheets, sheet)
	openShift(s.t, window, newClerk(window), openingFloat)
}

func (s *simulation) verifyReports() {
	rebuilt := buildDaily(s.t, s.cluster, s.periodReport.Period)
	s.periodReport = refreshDaily(s.t, s.cluster, s.periodReport)
	s.verifyTodayReport()

	var expectedNet station.Money
	for day := rebuilt.From; day <= s.cluster.AdminApp.Client.Today(); day = day.Add(1) {
		s.verifyDay(day, rebuilt)
		expectedNet += s.expectedNetByDay[day]
	}
	require.Equal(s.t, s.expectedSoldCount, rebuilt.Total.Sold.Tickets)
	require.Equal(s.t, rebuilt.Taxes, s.periodReport.Taxes)
	s.verifyBreakdowns(rebuilt, expectedNet)
	s.verifySettlement(rebuilt)
	s.verifyShiftSheets()
}

func (s *simulation) verifyTodayReport() {
	today := report.NewDayPeriod(s.cluster.AdminApp.Client.Today())
	if s.todayReport.Period != today {
		s.todayReport = report.Daily{Period: today}
	}
	s.todayReport = refreshDaily(s.t, s.cluster, s.todayReport)
	require.Equal(s.t, buildDaily(s.t, s.cluster, today).Paid, s.todayReport.Paid)
}

// verifyDay checks the daily report, the shifts and the audit of day, and its row in periodReport.
func (s *simulation) verifyDay(day station.Date, periodReport report.Daily) {
	expectedNet := s.expectedNetByDay[day]
	daily := buildDaily(s.t, s.cluster, report.NewDayPeriod(day))
	require.Equal(s.t, expectedNet, daily.Total.Net(), "daily report of %s", day)
	require.Equal(s.t, daily.Total, periodReport.Breakdowns[report.DimensionDay][day.String()], "summary of %s", day)

	var shiftNet station.Money
	for _, shift := range listShifts(s.t, s.cluster, report.NewDayPeriod(day)) {
		shiftNet += shift.Net
	}
	require.Equal(s.t, expectedNet, shiftNet, "shifts of %s", day)

	auditor := audit.Auditor{Client: s.cluster.AdminApp.Client, Ledger: s.cluster.AdminApp.Ledger}
	auditResult, err := auditor.Run(s.t.Context(), day)
	require.NoError(s.t, err)
	require.Equal(s.t, expectedNet, auditResult.Net, "audit of %s", day)
}

// verifyBreakdowns checks that each breakdown of rebuilt sums to expectedNet, and equals that of s.periodReport.
func (s *simulation) verifyBreakdowns(rebuilt report.Daily, expectedNet station.Money) {
	catalog := s.cluster.AdminApp.Client.Catalog()
	for _, dimension := range report.Dimensions {
		refreshedRows := s.periodReport.BuildBreakdown(dimension, catalog)
		var actualNet station.Money
		for i, row := range rebuilt.BuildBreakdown(dimension, catalog) {
			require.Equal(s.t, row.Totals, refreshedRows[i].Totals, "refreshed totals by %s", dimension)
			actualNet += row.Net()
		}
		require.Equal(s.t, expectedNet, actualNet, "net by %s", dimension)
	}
}

// verifySettlement checks the settlement against the carrier breakdown of daily, and against the manifests.
func (s *simulation) verifySettlement(daily report.Daily) {
	reports := s.cluster.AdminApp.Reports
	expected := map[string]station.Money{}
	for _, row := range daily.BuildBreakdown(report.DimensionCarrier, s.cluster.AdminApp.Client.Catalog()) {
		if net := row.Net() - row.Rounding; net != 0 {
			expected[row.Name] = net
		}
	}

	settlement, err := reports.BuildSettlement(s.t.Context(), daily.Period, "")
	require.NoError(s.t, err)
	carriers, _ := settlement.GroupByCarrier()
	actual := map[string]station.Money{}
	for _, carrier := range carriers {
		if net := carrier.Net(); net != 0 {
			actual[carrier.Name] = net
		}
	}
	require.Equal(s.t, expected, actual)

	for _, departure := range settlement.Departures {
		manifest, err := reports.BuildManifest(s.t.Context(), departure.Departure)
		require.NoError(s.t, err)
		require.Equal(s.t, departure.Earnings, manifest.Earnings)
	}
}

// verifyShiftSheets compares each of s.expectedSheets with the ledger's sheet, listed for the day of its close.
func (s *simulation) verifyShiftSheets() {
	for _, window := range s.windows {
		wickettest.WaitUntil(s.t, "the closed shifts to sync", func() bool { return window.Status().Unsynced == 0 })
	}
	for _, expected := range s.expectedSheets {
		closeDay := s.cluster.AdminApp.Client.Catalog().BusinessDay(expected.Closed)
		var actual station.ShiftSheet
		for _, shift := range listShifts(s.t, s.cluster, report.NewDayPeriod(closeDay)) {
			if shift.Terminal == expected.Terminal && shift.ID == expected.ID {
				actual = shift.ShiftSheet
			}
		}
		expected.Unsynced = 0
		require.Equal(s.t, expected, actual)
	}
	s.expectedSheets = nil
}
