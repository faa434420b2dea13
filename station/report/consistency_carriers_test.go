package report_test

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/admin"
	"wicket/station/report"
	"wicket/station/sample"
	"wicket/station/ticketing"
	"wicket/sync/audit"
)

// historyTerms are the commission and the departure charge of each carrier in a carrierHistory.
var historyTerms = map[string]struct {
	commission station.Rate
	charge     station.Money
}{"Blue Coach": {7_25, 3_33}, "Red Lines": {11_50, 0}}

// carrierHistory sells and changes tickets with extras and tax on a few departures of one day, which change carriers.
type carrierHistory struct {
	t       *testing.T
	rng     *rand.Rand
	cluster *wickettest.Cluster
	window  *wickettest.Node
	rides   []station.Ride

	orderIDs []station.OrderID
	tickets  []station.Ticket // that are still issued
	paid     station.Money
}

func TestStatements_AgreeWithReportsShiftsAndAudit(t *testing.T) {
	wickettest.RunOnEachBackend(t, wickettest.Backends, func(t *testing.T, backend wickettest.Backend) {
		history := newCarrierHistory(t, backend)
		for range 3 {
			for range 5 {
				history.sellTickets()
			}
			history.sellLuggageAlone()
			history.refundTicket()
			history.exchangeTicket()
			history.swapCarrier()
			history.refundTicket()
			history.verifyTotals()
		}
		_, err := history.cluster.AdminApp.Admin.CancelDeparture(t.Context(), supervisor, history.tickets[0].Departure)
		require.NoError(t, err)
		total := history.verifyTotals()
		for _, amount := range []station.Money{total.Extras, total.Tax, total.Charges, total.Fees, total.RefundsOwed} {
			require.Positive(t, amount, "total: %+v", total)
		}
	})
}

func newCarrierHistory(t *testing.T, backend wickettest.Backend) *carrierHistory {
	cluster := wickettest.NewCluster(t, wickettest.Options{
		Backend: backend, Timetable: sample.NewLineTimetable(wickettest.Stops, 24, 45, 45_33),
	})
	cluster.SetRule("tax_percent", "9")
	cluster.SetRule("exchange_fee", "1.99")
	cluster.SetRule("allot_percent", 0)
	for carrier, terms := range historyTerms {
		setCarrierRule(t, cluster, carrier, station.CommissionRule, terms.commission.String())
		setCarrierRule(
			t,
			cluster,
			carrier,
			station.DepartureChargeRule,
			station.Currency{Digits: 2}.Format(terms.charge),
		)
	}
	for id, extra := range map[string]admin.ExtraChange{
		"luggage":     {Price: new("10.07"), Revenue: new("carrier"), TaxPercent: new("6")},
		"meal":        {Price: new("3.01"), Revenue: new("carrier"), IsRefundable: new(false)},
		"station_fee": {Price: new("1"), IsAutomatic: new(true)},
	} {
		extra.ID = id
		require.NoError(t, cluster.AdminApp.Admin.SetExtra(t.Context(), supervisor, extra))
	}
	history := &carrierHistory{
		t: t, rng: rand.New(rand.NewPCG(1, 2)), cluster: cluster, window: cluster.AddNode("W1", station.TerminalWindow),
	}
	openShift(t, history.window, newClerk(history.window), openingFloat)
	for i := range 4 {
		history.rides = append(
			history.rides,
			cluster.FindRide("A", wickettest.Stops[1+i%2], time.Duration(3+i)*time.Hour),
		)
	}
	return history
}

func (h *carrierHistory) selectRide() station.Ride { return h.rides[h.rng.IntN(len(h.rides))] }

// takeTicket removes one of h.tickets and returns it.
func (h *carrierHistory) takeTicket() station.Ticket {
	index := h.rng.IntN(len(h.tickets))
	ticket := h.tickets[index]
	h.tickets = slices.Delete(h.tickets, index, index+1)
	return ticket
}

func (h *carrierHistory) sell(request ticketing.SaleRequest) {
	request.Actor = newClerk(h.window)
	order, err := h.window.Sell(h.t.Context(), request)
	require.NoError(h.t, err)
	h.orderIDs = append(h.orderIDs, order.ID)
	h.applyReceipt(station.Receipt{Issued: order.Tickets, Payments: order.Payments}, nil)
}

func (h *carrierHistory) applyReceipt(receipt station.Receipt, err error) {
	require.NoError(h.t, err)
	h.tickets = append(h.tickets, receipt.Issued...)
	h.paid += station.SumPayments(receipt.Payments)
}

func (h *carrierHistory) sellTickets() {
	request := wickettest.NewSaleRequest(h.selectRide(), 1+h.rng.IntN(2))
	request.Passengers[0].FareType = builtInFareTypes[h.rng.IntN(2)]
	request.Extras = []ticketing.ExtraRequest{{ID: "meal", Count: 1}, {ID: "luggage", Count: 3}}[:h.rng.IntN(3)]
	h.sell(request)
}

func (h *carrierHistory) sellLuggageAlone() {
	request := wickettest.NewSaleRequest(h.selectRide(), 0)
	request.From = ""
	request.To = ""
	request.Extras = []ticketing.ExtraRequest{{ID: "luggage", Count: 2}}
	h.sell(request)
}

func (h *carrierHistory) refundTicket() {
	h.applyReceipt(h.window.Refund(h.t.Context(), ticketing.RefundRequest{
		Actor: newClerk(
			h.window,
		),
		Key:     station.NewIdempotencyKey(),
		Tickets: []station.TicketNumber{h.takeTicket().Number},
	}))
}

func (h *carrierHistory) exchangeTicket() {
	ticket := h.takeTicket()
	ride := h.rides[slices.IndexFunc(h.rides, func(ride station.Ride) bool { return ride.ID != ticket.Departure })]
	actor := newClerk(h.window)
	actor.Approver = supervisor.Operator // The ticket may have been exchanged before.
	h.applyReceipt(h.window.Exchange(h.t.Context(), ticketing.ExchangeRequest{
		Actor: actor, Key: station.NewIdempotencyKey(), Tickets: []station.TicketNumber{ticket.Number},
		Departure: ride.ID, To: ride.To(),
	}))
}

func (h *carrierHistory) getDeparture(id station.DepartureID) *station.Departure {
	departure, err := h.cluster.AdminApp.Client.Catalog().FindDeparture(id)
	require.NoError(h.t, err)
	return departure
}

func (h *carrierHistory) swapCarrier() {
	departure := h.getDeparture(h.selectRide().ID)
	bus := admin.Bus{Carrier: "Red Lines"}
	if departure.Carrier == bus.Carrier {
		bus.Carrier = "Blue Coach"
	}
	_, err := h.cluster.AdminApp.Admin.SwapBus(h.t.Context(), supervisor, departure.ID, bus)
	require.NoError(h.t, err)
}

// computeShares returns each carrier's share, and the extras that are the station's, from the orders.
func (h *carrierHistory) computeShares() (shares map[string]station.CarrierShare, stationExtras station.Money) {
	byDeparture := map[station.DepartureID]station.CarrierShare{}
	for _, id := range h.orderIDs {
		order, err := h.cluster.AdminApp.Queries.GetOrder(h.t.Context(), station.Actor{}, id)
		require.NoError(h.t, err)
		for _, ticket := range order.Tickets {
			if ticket.State == station.TicketIssued {
				byDeparture[ticket.Departure] = byDeparture[ticket.Departure].Add(station.CarrierShare{
					PassengerCount: 1, Gross: ticket.Fare, Tax: ticket.TaxRate.ExtractTax(ticket.Fare),
				})
			}
		}
		for _, extra := range order.Extras {
			ticket, _ := order.Ticket(extra.Ticket)
			departureID := cmp.Or(ticket.Departure, extra.Departure)
			switch {
			case extra.State != station.TicketIssued:
			case extra.ForCarrier:
				byDeparture[departureID] = byDeparture[departureID].Add(station.CarrierShare{
					Extras: extra.Amount, Tax: extra.TaxRate.ExtractTax(extra.Amount),
				})
			default:
				stationExtras += extra.Amount
			}
		}
	}
	shares = map[string]station.CarrierShare{}
	for id, share := range byDeparture {
		departure := h.getDeparture(id)
		terms := historyTerms[departure.Carrier]
		share.Commission = (share.Gross + share.Extras).ShareAt(terms.commission)
		if share.PassengerCount > 0 {
			share.Charges = terms.charge
		}
		if !departure.IsCancelled() {
			shares[departure.Carrier] = shares[departure.Carrier].Add(share)
		}
	}
	return shares, stationExtras
}

// verifyTotals issues each carrier's next statement, compares every report with the orders and the payments,
// and returns the total of the settlement.
func (h *carrierHistory) verifyTotals() report.Earnings {
	t, ctx := h.t, h.t.Context()
	reports := h.cluster.AdminApp.Reports
	day := report.NewDayPeriod(serviceDate)
	expectedShares, stationExtras := h.computeShares()
	for carrier := range historyTerms {
		if _, err := issueStatement(t, h.cluster, carrier, day); err != nil {
			require.ErrorContains(t, err, "has nothing through")
		}
		statements, err := reports.ListStatements(ctx, carrier)
		require.NoError(t, err)
		var stated station.CarrierShare
		for _, statement := range statements {
			stated = stated.Add(statement.Total)
		}
		require.Equal(t, expectedShares[carrier], stated, "the statements of %s", carrier)
	}

	settlement, err := reports.BuildSettlement(ctx, day, "")
	require.NoError(t, err)
	carriers, total := settlement.GroupByCarrier()
	for _, carrier := range carriers {
		require.Equal(t, expectedShares[carrier.Name], carrier.GetCarrierShare(), "the settlement of %s", carrier.Name)
	}
	var sheetNet, sheetPayable station.Money
	for _, ride := range h.rides {
		manifest, err := reports.BuildManifest(ctx, ride.ID)
		require.NoError(t, err)
		sheetNet += manifest.Net()
		sheetPayable += manifest.Payable()
	}
	require.Equal(t, total.Payable(), sheetPayable)
	require.Equal(t, h.paid, sheetNet+stationExtras, "the departure sheets")
	require.Equal(t, h.paid, total.Net()+stationExtras, "the settlement")
	require.Equal(t, h.paid, buildDaily(t, h.cluster, day).Total.Net(), "the daily report")
	require.Equal(t, h.paid, listShifts(t, h.cluster, day)[0].Net, "the shift sheet")
	auditResult, err := audit.Auditor{Client: h.cluster.AdminApp.Client, Ledger: h.cluster.AdminApp.Ledger}.Run(ctx)
	require.NoError(t, err)
	require.Empty(t, auditResult.Violations)
	require.Equal(t, h.paid, auditResult.Net, "the audit")
	return total
}
