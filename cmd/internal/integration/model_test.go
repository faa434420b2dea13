package integration

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/sample"
	"wicket/station/ticketing"
)

const (
	// modelTick is how far each jump moves the clock. Holds expire half way between two jumps,
	// so the real time that the test takes does not affect them.
	modelTick = 100 * time.Second
	// modelSeatCount is how many seats the terminal can sell on each departure.
	modelSeatCount = 5
	// modelLegFare makes the refund fee of 10% need rounding.
	modelLegFare = 45_05
)

type modelHold struct {
	ticketing.Hold
	ride      station.Ride
	ticksLeft int // until it expires; zero once it has ended
}

// orderModel is the expected state of two small departures: their tickets, their holds and the money paid.
type orderModel struct {
	cluster       *wickettest.Cluster
	kiosk         *wickettest.Node
	mode          station.Mode
	rides         []station.Ride
	sellableSeats map[station.DepartureID][]station.Seat

	validTickets  []station.Ticket
	holds         []*modelHold
	reservations  []*modelReservation
	carriers      carrierModel
	issuedNumbers map[station.TicketNumber]bool
	paymentTotal  station.Money
	feeTotal      station.Money
}

func TestOrders_AgreeWithModel(t *testing.T) {
	t.Parallel()
	skipSlowTest(t)
	for mode, backend := range map[station.Mode]wickettest.Backend{
		station.ModeStandalone: wickettest.BackendSQLite,
		station.ModeOnline:     wickettest.BackendMySQL,
		station.ModeNoRedis:    wickettest.BackendMariaDB,
		station.ModeOffline:    wickettest.BackendMySQL,
	} {
		t.Run(string(mode), func(t *testing.T) {
			t.Parallel()
			model := newOrderModel(t, backend, mode)
			rapid.Check(t, func(t *rapid.T) {
				defer model.freeAllSeats(t)
				t.Repeat(map[string]func(*rapid.T){
					"":          model.checkInvariants,
					"hold":      model.holdSeats,
					"release":   model.releaseHold,
					"sell":      model.sellWithoutHold,
					"confirm":   model.confirmHold,
					"refund":    model.refundAnyTicket,
					"void":      model.voidAnyTicket,
					"exchange":  model.exchangeAnyTicket,
					"journeys":  model.sellJourneys,
					"reserve":   model.reserveSeats,
					"pay":       model.payAnyReservation,
					"unreserve": model.releaseAnyReservation,
					"carrier":   model.runCarrierAction,
					"wait":      model.advanceClock,
				})
			})
			if mode != station.ModeStandalone {
				model.kiosk.Reconnect()
			}
			requireLedgerMatches(t, model.cluster)
			requireAuditPasses(t, model.cluster)
			require.NotEmpty(t, model.issuedNumbers)
			require.Len(t, model.cluster.ListTickets(), len(model.issuedNumbers))
		})
	}
}

func newOrderModel(t *testing.T, backend wickettest.Backend, mode station.Mode) *orderModel {
	busSeatCount := modelSeatCount
	allotPercent := 0
	sellableSeats := []station.Seat{1, 2, 3, 4, 5}
	if mode == station.ModeOffline { // The kiosk sells its allotment, which is the back half of the bus.
		busSeatCount = 2 * modelSeatCount
		allotPercent = 50
		sellableSeats = []station.Seat{6, 7, 8, 9, 10}
	}
	cluster := wickettest.NewCluster(t, wickettest.Options{
		Backend: backend, Timetable: sample.NewLineTimetable(wickettest.Stops, 6, busSeatCount, modelLegFare),
	})
	cluster.SetRule("allot_hours", 48)
	cluster.SetRule("allot_percent", allotPercent)
	model := &orderModel{
		cluster:       cluster,
		kiosk:         cluster.AddNode("K1", station.TerminalKiosk),
		mode:          mode,
		sellableSeats: map[station.DepartureID][]station.Seat{},
		issuedNumbers: map[station.TicketNumber]bool{},
	}
	for _, leadTime := range []time.Duration{36 * time.Hour, 40 * time.Hour} {
		fullRoute := cluster.FindRide("A", "C", leadTime)
		firstLeg := findRideOnDeparture(t, cluster, fullRoute, "A", "B")
		secondLeg := findRideOnDeparture(t, cluster, fullRoute, "B", "C")
		model.rides = append(model.rides, fullRoute, firstLeg, secondLeg)
		model.sellableSeats[fullRoute.ID] = sellableSeats
		if mode == station.ModeOffline {
			model.kiosk.WaitForSeats(fullRoute, modelSeatCount)
		}
	}
	switch mode {
	case station.ModeNoRedis:
		model.kiosk.RedisProxy.Disconnect()
	case station.ModeOffline:
		model.kiosk.MySQLProxy.Disconnect()
	}
	model.kiosk.WaitForMode(mode)
	return model
}

// drawElement draws one of elements. It skips the action if there is none.
func drawElement[T any](t *rapid.T, elements []T, label string) T {
	if len(elements) == 0 {
		t.Skip()
	}
	return elements[rapid.IntRange(0, len(elements)-1).Draw(t, label)]
}

// requireModelCode is wickettest.RequireErrorCode for a *rapid.T, which is not a testing.TB.
func requireModelCode(t *rapid.T, err error, expected station.ErrorCode) {
	require.Equal(t, expected, station.GetErrorCode(err), "error: %v", err)
}

// listFreeSeats returns the seats that no ticket and no hold, other than ignoredHold, occupies on ride.
func (m *orderModel) listFreeSeats(ride station.Ride, ignoredHold *modelHold) []station.Seat {
	var occupied []station.Seat
	for _, ticket := range m.validTickets {
		if ticket.Departure == ride.ID && ticket.Legs.Overlaps(ride.Legs) {
			occupied = append(occupied, ticket.Seat)
		}
	}
	for _, hold := range m.listSeatHolders() {
		isActive := hold != ignoredHold && hold.ticksLeft > 0
		if isActive && hold.ride.ID == ride.ID && hold.ride.Legs.Overlaps(ride.Legs) {
			occupied = append(occupied, hold.Seats...)
		}
	}
	return slices.DeleteFunc(slices.Clone(m.sellableSeats[ride.ID]), func(seat station.Seat) bool {
		return slices.Contains(occupied, seat)
	})
}

// checkAllocation requires that a request for seatCount seats received that many of freeSeats as actualSeats,
// or was rejected with err if there were too few. It reports whether the request was granted.
func (m *orderModel) checkAllocation(
	t *rapid.T, freeSeats []station.Seat, seatCount int, actualSeats []station.Seat, err error,
) (isGranted bool) {
	if len(freeSeats) < seatCount {
		expected := station.CodeSoldOut
		if m.mode == station.ModeOffline {
			expected = station.CodeSeatsUnreachable
		}
		requireModelCode(t, err, expected)
		return false
	}
	require.NoError(t, err)
	distinctSeats := slices.Compact(slices.Sorted(slices.Values(actualSeats)))
	require.Len(t, distinctSeats, seatCount)
	require.Subset(t, freeSeats, actualSeats)
	return true
}

func (m *orderModel) holdSeats(t *rapid.T) {
	ride := drawElement(t, m.rides, "ride")
	seatCount := rapid.IntRange(1, 3).Draw(t, "seatCount")
	tickCount := rapid.IntRange(1, 3).Draw(t, "tickCount")
	request := newHoldRequest(ride, seatCount)
	request.For = time.Duration(tickCount)*modelTick - modelTick/2
	hold, err := m.kiosk.HoldSeats(t.Context(), request)
	if m.checkAllocation(t, m.listFreeSeats(ride, nil), seatCount, hold.Seats, err) {
		m.holds = append(m.holds, &modelHold{Hold: hold, ride: ride, ticksLeft: tickCount})
	}
}

func (m *orderModel) releaseHold(t *rapid.T) {
	hold := drawElement(t, m.holds, "hold")
	require.NoError(t, m.kiosk.ReleaseHold(t.Context(), station.Actor{}, hold.ID))
	hold.ticksLeft = 0
}

func (m *orderModel) advanceClock(*rapid.T) {
	m.cluster.AdvanceClock(modelTick)
	for _, hold := range m.listSeatHolders() {
		hold.ticksLeft = max(hold.ticksLeft-1, 0)
	}
}

func (m *orderModel) sellWithoutHold(t *rapid.T) {
	m.sellTickets(t, drawElement(t, m.rides, "ride"), &modelHold{})
}

// confirmHold may sell more or fewer seats than were held, and the hold may have ended.
func (m *orderModel) confirmHold(t *rapid.T) {
	hold := drawElement(t, m.holds, "hold")
	m.sellTickets(t, hold.ride, hold)
}

func (m *orderModel) sellTickets(t *rapid.T, ride station.Ride, hold *modelHold) {
	seatCount := rapid.IntRange(1, 3).Draw(t, "seatCount")
	freeSeats := m.listFreeSeats(ride, hold)
	request := wickettest.NewSaleRequest(ride, seatCount)
	request.Hold = hold.ID
	order, err := m.kiosk.Sell(t.Context(), request)
	actualSeats := listTicketSeats(order.Tickets)
	if !m.checkAllocation(t, freeSeats, seatCount, actualSeats, err) {
		return
	}
	// The hold's seats that are still free are assigned first.
	freeHeldSeats := slices.DeleteFunc(slices.Clone(hold.Seats), func(seat station.Seat) bool {
		return !slices.Contains(freeSeats, seat)
	})
	for i := range min(len(freeHeldSeats), len(actualSeats)) {
		require.Equal(t, freeHeldSeats[i], actualSeats[i], "sold %v with %v held", actualSeats, freeHeldSeats)
	}
	hold.ticksLeft = 0
	m.applyReceipt(t, station.Receipt{Issued: order.Tickets, Payments: order.Payments})
}

func (m *orderModel) applyReceipt(t *rapid.T, receipt station.Receipt) {
	for _, ticket := range receipt.Issued {
		require.False(t, m.issuedNumbers[ticket.Number], "number %s was issued twice", ticket.Number)
		m.issuedNumbers[ticket.Number] = true
		m.validTickets = append(m.validTickets, ticket)
	}
	for _, ended := range receipt.Changed {
		m.validTickets = slices.DeleteFunc(m.validTickets, func(ticket station.Ticket) bool {
			return ticket.Number == ended.Number
		})
	}
	m.paymentTotal += station.SumPayments(receipt.Payments)
}

func (m *orderModel) refundAnyTicket(t *rapid.T) {
	m.refundTicket(t, drawElement(t, m.validTickets, "ticket"))
}

func (m *orderModel) refundTicket(t *rapid.T, ticket station.Ticket) {
	receipt, err := m.kiosk.Refund(t.Context(), newRefundRequest(ticket))
	if m.mode == station.ModeOffline {
		requireModelCode(t, err, station.CodeNeedsLedger)
		return
	}
	require.NoError(t, err)
	m.feeTotal += m.carriers.getRefundFee(ticket)
	m.applyReceipt(t, receipt)
	_, err = m.kiosk.Refund(t.Context(), newRefundRequest(ticket))
	requireModelCode(t, err, station.CodeAlreadyRefunded)
}

func (m *orderModel) voidAnyTicket(t *rapid.T) {
	m.voidOrRefundTicket(t, drawElement(t, m.validTickets, "ticket"))
}

// voidOrRefundTicket voids ticket. A ticket from an exchange cannot be voided, so it refunds that.
func (m *orderModel) voidOrRefundTicket(t *rapid.T, ticket station.Ticket) {
	request := newVoidRequest(ticket)
	request.Approver = "Supervisor"
	receipt, err := m.kiosk.Void(t.Context(), request)
	if ticket.Replaces != 0 {
		requireModelCode(t, err, station.CodeWrongState)
		m.refundTicket(t, ticket)
		return
	}
	require.NoError(t, err)
	m.applyReceipt(t, receipt)
}

func (m *orderModel) exchangeAnyTicket(t *rapid.T) {
	ticket := drawElement(t, m.validTickets, "ticket")
	ride := drawElement(t, m.rides, "ride")
	receipt, err := m.kiosk.Exchange(t.Context(), newExchangeRequest(ride, ticket))
	switch {
	case m.mode == station.ModeOffline:
		requireModelCode(t, err, station.CodeNeedsLedger)
	case ride.ID == ticket.Departure && ride.Legs == ticket.Legs:
		requireModelCode(t, err, station.CodeInvalid)
	case ticket.Replaces != 0 && !m.carriers.isFeeWaived(ticket.Departure):
		requireModelCode(t, err, station.CodeWrongState)
	default:
		if m.checkAllocation(t, m.listFreeSeats(ride, nil), 1, listTicketSeats(receipt.Issued), err) {
			m.feeTotal += m.carriers.getExchangeFee(ticket)
			m.applyReceipt(t, receipt)
		}
	}
}

func (m *orderModel) checkInvariants(t *rapid.T) {
	availabilities, err := m.kiosk.LoadAvailability(t.Context(), m.rides)
	require.NoError(t, err)
	for i, availability := range availabilities {
		freeSeats := m.listFreeSeats(m.rides[i], nil)
		require.Len(t, freeSeats, availability.SeatsLeft, "ride %d has seat states %v", i, availability.SeatStates)
		counts := availability.Counts
		countTotal := counts.Sellable + counts.Allotted + counts.Stranded + counts.Held + counts.Sold + counts.Blocked
		require.Equal(t, availability.Seats, countTotal, "ride %d has counts %+v", i, counts)
	}
	expectedPayments := m.feeTotal
	for _, ticket := range m.validTickets {
		expectedPayments += modelLegFare * station.Money(ticket.Legs.To-ticket.Legs.From)
	}
	require.Equal(t, expectedPayments, m.paymentTotal, "payments equal the valid tickets' fares plus the fees")
}

// freeAllSeats ends every hold and ticket, so that the next run starts with empty departures.
func (m *orderModel) freeAllSeats(t *rapid.T) {
	for _, hold := range m.holds {
		require.NoError(t, m.kiosk.ReleaseHold(t.Context(), station.Actor{}, hold.ID))
	}
	m.holds = nil
	m.releaseAllReservations(t)
	for _, ticket := range slices.Clone(m.validTickets) {
		m.voidOrRefundTicket(t, ticket)
	}
}
