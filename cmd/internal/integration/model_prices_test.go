package integration

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/report"
	"wicket/station/sample"
	"wicket/station/ticketing"
	"wicket/store/sqldb"
	"wicket/sync/archive"
)

// modelItem is a ticket or a line of extras, as priceModel expects it.
type modelItem struct {
	extra       station.ExtraID // empty for a ticket
	count       int
	amount      station.Money
	ticket      station.TicketNumber
	line        int
	percent     station.Money // of the full fare, for a ticket
	isExchanged bool          // it came from an exchange
	hasEnded    bool
}

type modelOrder struct {
	id     station.OrderID
	method station.PaymentMethod
	items  []*modelItem
	lines  int
}

// priceModel is the expected money of a group with the price list of wickettest.Cluster.DefinePrices.
// It computes each amount itself, and takes only numbers and IDs from the responses.
type priceModel struct {
	t       *testing.T
	rng     *rand.Rand
	cluster *wickettest.Cluster
	window  *wickettest.Node
	actor   station.Actor
	rides   []station.Ride
	orders  []*modelOrder

	paid       map[station.PaymentMethod]station.Money
	rounding   station.Money
	extras     map[string]station.Money
	taxes      station.TaxTotals
	stepCounts map[string]int
}

func TestPrices_AgreeWithModel(t *testing.T) {
	wickettest.RunOnEachBackend(t, wickettest.Backends, func(t *testing.T, backend wickettest.Backend) {
		const stepCount, offlineStepCount = 90, 12
		m := newPriceModel(t, backend)
		if backend != wickettest.BackendSQLite {
			m.window.WaitForSeats(m.rides[0], 2*offlineStepCount)
			m.window.WaitForSeats(m.rides[1], 2*offlineStepCount)
			m.window.DisconnectLedger()
			m.runSteps(offlineStepCount, m.sellTickets, m.sellExtras, m.voidTicket, m.voidExtra)
			m.window.Reconnect()
		}
		m.runSteps(stepCount, m.sellTickets, m.sellTickets, m.sellExtras, m.voidTicket, m.voidExtra,
			m.refundTicket, m.refundExtra, m.exchangeTicket)
		require.Len(t, m.stepCounts, 7, "each kind of step has run")
		sheet, err := m.window.Shifts.Close(t.Context(), m.actor, 0)
		require.NoError(t, err)
		wickettest.WaitUntil(t, "the shift to sync", func() bool { return m.window.Status().Unsynced == 0 })
		day := m.cluster.AdminApp.Client.Today()
		m.checkLedger(day, sheet)

		m.cluster.AdvanceClock(2 * 366 * 24 * time.Hour)
		archiver := archive.Archiver{Client: m.cluster.AdminApp.Client, Ledger: m.cluster.AdminApp.Ledger}
		result, err := archiver.Run(t.Context(), archiver.LastClosedYear())
		require.NoError(t, err)
		require.Equal(t, len(m.orders), result.ArchivedCount)
		_, err = m.cluster.AdminApp.NewRetentionJob().EraseBefore(t.Context(), day.Add(366))
		require.NoError(t, err)
		m.checkLedger(day, sheet)
		for _, order := range m.orders {
			require.Zero(t, m.loadOrder(order).Buyer)
		}
	})
}

func newPriceModel(t *testing.T, backend wickettest.Backend) *priceModel {
	const seatCount = 200
	cluster := wickettest.NewCluster(t, wickettest.Options{
		Backend: backend, Timetable: sample.NewLineTimetable(wickettest.Stops, 24, seatCount, modelLegFare+2),
	})
	cluster.DefinePrices()
	m := &priceModel{
		t:          t,
		rng:        rand.New(rand.NewPCG(1, uint64(slices.Index(wickettest.Backends, backend)))),
		cluster:    cluster,
		window:     cluster.AddNode("W1", station.TerminalWindow),
		actor:      station.Actor{Operator: "07"},
		rides:      []station.Ride{cluster.FindRide("A", "C", 3*time.Hour), cluster.FindRide("A", "B", 4*time.Hour)},
		paid:       map[station.PaymentMethod]station.Money{},
		extras:     map[string]station.Money{},
		taxes:      station.TaxTotals{},
		stepCounts: map[string]int{},
	}
	_, err := m.window.Shifts.Open(m.actor, 0)
	require.NoError(t, err)
	return m
}

func (m *priceModel) runSteps(stepCount int, steps ...func()) {
	for range stepCount {
		steps[m.rng.IntN(len(steps))]()
	}
}

func divideRounded(dividend, divisor station.Money) station.Money {
	if dividend < 0 {
		return -divideRounded(-dividend, divisor)
	}
	return (2*dividend + divisor) / (2 * divisor)
}

// book counts amount, which is negative if it is paid back, for item. It returns amount.
func (m *priceModel) book(item *modelItem, amount station.Money) station.Money {
	taxPercent := station.Money(9)
	if item.extra == "insurance" {
		taxPercent = 6
	}
	if item.extra != "" {
		m.extras[string(item.extra)] += amount
	}
	rate := station.Rate(taxPercent) * station.RatePerPercent
	tax := divideRounded(amount*taxPercent, 100+taxPercent)
	m.taxes[rate] = station.TaxTotal{Gross: m.taxes[rate].Gross + amount, Tax: m.taxes[rate].Tax + tax}
	return amount
}

// settle requires that actual pays due for order, rounded to 0.10 if it is cash.
func (m *priceModel) settle(step string, order *modelOrder, due station.Money, actual []station.Payment, err error) {
	require.NoError(m.t, err, step)
	expected := due
	if order.method == station.MethodCash {
		expected = divideRounded(due, 10) * 10
	}
	require.Equal(m.t, expected, station.SumPayments(actual), step)
	m.paid[order.method] += expected
	m.rounding += expected - due
	m.stepCounts[step]++
}

func (o *modelOrder) addExtra(id station.ExtraID, count int, ticket station.TicketNumber) *modelItem {
	price := map[station.ExtraID]station.Money{"luggage": 10_03, "insurance": 3_00, "station_fee": 1_01}[id]
	o.lines++
	item := &modelItem{extra: id, count: count, amount: price * station.Money(count), ticket: ticket, line: o.lines}
	o.items = append(o.items, item)
	return item
}

// sell sends request twice, with a random payment method.
func (m *priceModel) sell(request ticketing.SaleRequest) (*modelOrder, station.Order) {
	method := []station.PaymentMethod{station.MethodCash, station.MethodCash, "alipay"}[m.rng.IntN(3)]
	request.Actor = m.actor
	request.Key = station.NewIdempotencyKey()
	request.Buyer = station.Buyer{Name: "Buyer A"}
	request.Payments = []station.Payment{{Method: method, Reference: string(request.Key)}}
	sold := requireSale(m.t, m.window, request)
	require.Equal(m.t, sold.Extras, requireSale(m.t, m.window, request).Extras)
	order := &modelOrder{id: sold.ID, method: method}
	m.orders = append(m.orders, order)
	return order, sold
}

func (m *priceModel) settleSale(step string, order *modelOrder, sold station.Order) {
	var due station.Money
	for _, item := range order.items {
		due += m.book(item, item.amount)
	}
	require.Equal(m.t, due, sold.Total)
	m.settle(step, order, due, sold.Payments, nil)
}

func (m *priceModel) sellTickets() {
	ride := m.rides[m.rng.IntN(len(m.rides))]
	request := wickettest.NewSaleRequest(ride, 2)
	request.Passengers[1].FareType = "student"
	luggageCount := 1 + m.rng.IntN(3)
	request.Extras = []ticketing.ExtraRequest{{ID: "luggage", Count: luggageCount}, {ID: "insurance", Count: 1}}
	order, sold := m.sell(request)
	first, second := sold.Tickets[0].Number, sold.Tickets[1].Number
	order.items = []*modelItem{
		{ticket: first, percent: 100, amount: ride.Fare},
		{ticket: second, percent: 75, amount: divideRounded(ride.Fare*75, 100)},
	}
	order.addExtra("luggage", (luggageCount+1)/2, first)
	if luggageCount > 1 {
		order.addExtra("luggage", luggageCount/2, second)
	}
	order.addExtra("insurance", 1, first)
	order.addExtra("station_fee", 1, first)
	order.addExtra("station_fee", 1, second)
	m.settleSale("sell tickets", order, sold)
}

func (m *priceModel) sellExtras() {
	count := 1 + m.rng.IntN(3)
	order, sold := m.sell(ticketing.SaleRequest{
		Departure: m.rides[0].ID, Extras: []ticketing.ExtraRequest{{ID: "luggage", Count: count}},
	})
	order.addExtra("luggage", count, 0)
	m.settleSale("sell extras", order, sold)
}

// withItem calls change with a random item that has not ended and matches isMatch, if there is one.
func (m *priceModel) withItem(isMatch func(*modelItem) bool, change func(*modelOrder, *modelItem)) {
	for _, orderIndex := range m.rng.Perm(len(m.orders)) {
		order := m.orders[orderIndex]
		for _, itemIndex := range m.rng.Perm(len(order.items)) {
			if item := order.items[itemIndex]; !item.hasEnded && isMatch(item) {
				change(order, item)
				return
			}
		}
	}
}

// endItem ends item less fee, and returns the negative amount that is due.
func (m *priceModel) endItem(item *modelItem, fee station.Money) station.Money {
	item.hasEnded = true
	return m.book(item, fee-item.amount)
}

func (o *modelOrder) listExtras(ticket *modelItem) []*modelItem {
	return slices.DeleteFunc(slices.Clone(o.items), func(item *modelItem) bool {
		return item.hasEnded || item.extra == "" || item.ticket != ticket.ticket
	})
}

func isTicketItem(item *modelItem) bool { return item.extra == "" }

func isOriginalTicketItem(item *modelItem) bool { return item.extra == "" && !item.isExchanged }

func (m *priceModel) voidTicket() {
	m.withItem(isOriginalTicketItem, func(order *modelOrder, ticket *modelItem) {
		due := m.endItem(ticket, 0)
		for _, extra := range order.listExtras(ticket) {
			due += m.endItem(extra, 0)
		}
		request := newVoidRequest(station.Ticket{Number: ticket.ticket})
		request.Actor = m.actor
		receipt, err := m.window.Void(m.t.Context(), request)
		m.settle("void ticket", order, due, receipt.Payments, err)
	})
}

func (m *priceModel) refundTicket() {
	m.withItem(isTicketItem, func(order *modelOrder, ticket *modelItem) {
		due := m.endItem(ticket, divideRounded(ticket.amount, 10))
		for _, extra := range order.listExtras(ticket) {
			if extra.extra != "insurance" {
				due += m.endItem(extra, 0)
			}
		}
		request := newRefundRequest(station.Ticket{Number: ticket.ticket})
		request.Actor = m.actor
		receipt, err := m.window.Refund(m.t.Context(), request)
		m.settle("refund ticket", order, due, receipt.Payments, err)
	})
}

func (m *priceModel) voidExtra() {
	isMatch := func(item *modelItem) bool { return item.extra == "luggage" && !item.isExchanged }
	m.withItem(isMatch, func(order *modelOrder, extra *modelItem) {
		receipt, err := m.window.Void(m.t.Context(), ticketing.VoidRequest{
			Actor: m.actor, Key: station.NewIdempotencyKey(), Order: order.id, ExtraLines: []int{extra.line},
		})
		m.settle("void extra", order, m.endItem(extra, 0), receipt.Payments, err)
	})
}

func (m *priceModel) refundExtra() {
	m.withItem(func(item *modelItem) bool { return item.extra != "" }, func(order *modelOrder, extra *modelItem) {
		refund := func(approver string) (station.Receipt, error) {
			return m.window.Refund(m.t.Context(), ticketing.RefundRequest{
				Operator: m.actor.Operator, Approver: approver,
				Key: station.NewIdempotencyKey(), Order: order.id, ExtraLines: []int{extra.line},
			})
		}
		receipt, err := refund("")
		if extra.extra != "luggage" {
			wickettest.RequireErrorCode(m.t, err, station.CodeNeedsApproval)
			receipt, err = refund("01")
		}
		m.settle("refund extra", order, m.endItem(extra, 0), receipt.Payments, err)
		wickettest.RequireErrorCode(m.t, getError(refund("01")), station.CodeAlreadyRefunded)
	})
}

func (m *priceModel) exchangeTicket() {
	m.withItem(isOriginalTicketItem, func(order *modelOrder, ticket *modelItem) {
		ride := m.cluster.FindRide("A", wickettest.Stops[1+m.rng.IntN(2)], 5*time.Hour)
		request := newExchangeRequest(ride, station.Ticket{Number: ticket.ticket})
		request.Actor = m.actor
		request.Payment.Reference = "difference"
		receipt, err := m.window.Exchange(m.t.Context(), request)
		require.NoError(m.t, err)
		replacement := &modelItem{
			ticket: receipt.Issued[0].Number, amount: divideRounded(ride.Fare*ticket.percent, 100), isExchanged: true,
		}
		due := m.endItem(ticket, 0) + m.book(replacement, replacement.amount)
		for _, extra := range order.listExtras(ticket) {
			moved := order.addExtra(extra.extra, extra.count, replacement.ticket)
			moved.isExchanged = true
			due += m.endItem(extra, 0) + m.book(moved, moved.amount)
		}
		order.items = append(order.items, replacement)
		m.settle("exchange ticket", order, due, receipt.Payments, nil)
	})
}

func (m *priceModel) loadOrder(order *modelOrder) station.Order {
	loaded, err := m.cluster.AdminApp.Queries.GetOrder(m.t.Context(), station.Actor{}, order.id)
	require.NoError(m.t, err)
	return loaded
}

// checkLedger compares the orders, reports, settlement and audit of day with the model, and with the window's sheet.
func (m *priceModel) checkLedger(day station.Date, sheet station.ShiftSheet) {
	t := m.t
	reports := m.cluster.AdminApp.Reports
	net := m.paid[station.MethodCash] + m.paid["alipay"]
	m.checkOrders(net)
	require.Equal(t, net, requireAuditPasses(t, m.cluster).Net)
	// A period of several days is read from summaries the second time.
	for _, period := range []report.Period{{From: day, Through: day}, {From: day, Through: day.Add(1)}} {
		for range 2 {
			daily, err := reports.BuildDaily(t.Context(), period)
			require.NoError(t, err)
			m.checkDaily(daily, net)
		}
	}
	period := report.NewDayPeriod(day)
	shifts, err := reports.ListShifts(t.Context(), period)
	require.NoError(t, err)
	sheet.Unsynced = 0
	require.Equal(t, sheet, shifts[0].ShiftSheet)
	require.Equal(t, m.paid, sheet.ByMethod)
	require.Equal(t, net, sheet.Sold.Amount-sheet.Voided.Amount-sheet.Refunded.Amount-sheet.Exchanged.Amount+
		sheet.Extras+sheet.Rounding)

	payments, err := sqldb.CollectRows(reports.ScanPayments(t.Context(), period, ""))
	require.NoError(t, err)
	exported := map[station.PaymentMethod]station.Money{}
	for _, payment := range payments {
		exported[payment.Method] += payment.Amount
	}
	require.Equal(t, m.paid, exported)

	settlement, err := reports.BuildSettlement(t.Context(), period, "")
	require.NoError(t, err)
	_, earnings := settlement.GroupByCarrier()
	require.Equal(t, m.extras["luggage"], earnings.Extras)
	require.Equal(t, net, earnings.Net()+m.extras["insurance"]+m.extras["station_fee"]+m.rounding)
}

func (m *priceModel) checkOrders(net station.Money) {
	receiptTaxes := station.TaxTotals{}
	for _, order := range m.orders {
		loaded := m.loadOrder(order)
		var expected, actual []string
		for _, item := range order.items {
			if item.extra != "" {
				expected = append(
					expected,
					fmt.Sprintln(item.line, item.extra, item.count, item.amount, item.ticket, item.hasEnded),
				)
			}
		}
		for _, extra := range loaded.Extras {
			hasEnded := extra.State != station.TicketIssued
			actual = append(
				actual,
				fmt.Sprintln(extra.Line, extra.ID, extra.Count, extra.Amount, extra.Ticket, hasEnded),
			)
		}
		require.Equal(m.t, expected, actual)
		orderNet, taxes := loaded.SumNet()
		net -= orderNet
		receiptTaxes.Merge(taxes)
	}
	require.Equal(m.t, m.rounding, net, "the receipts' totals are the payments less the rounding")
	require.Equal(m.t, m.taxes, receiptTaxes)
}

func (m *priceModel) checkDaily(daily report.Daily, net station.Money) {
	require.Equal(m.t, m.paid, daily.Paid)
	require.Equal(m.t, m.rounding, daily.Total.Rounding)
	require.Equal(m.t, m.taxes, daily.Taxes)
	for id, expected := range m.extras {
		require.Equal(m.t, expected, daily.Breakdowns[report.DimensionExtra][id].Net(), id)
	}
	for _, dimension := range report.Dimensions {
		var actual station.Money
		for _, row := range daily.BuildBreakdown(dimension, m.window.Catalog()) {
			actual += row.Net()
		}
		require.Equal(m.t, net, actual, dimension)
	}
}
