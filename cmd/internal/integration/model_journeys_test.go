package integration

import (
	"slices"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wicket/station"
	"wicket/station/ticketing"
)

// modelReservation occupies its seats through one modelHold for each journey.
type modelReservation struct {
	*station.Reservation
	holds []*modelHold
	state station.ReservationState // never station.ReservationExpired, which the holds show
}

// drawJourneys draws a ride on the first departure and, if minCount is 2 or by chance, one on the second.
func (m *orderModel) drawJourneys(t *rapid.T, minCount int) []station.Ride {
	half := len(m.rides) / 2
	rides := []station.Ride{drawElement(t, m.rides[:half], "firstRide"), drawElement(t, m.rides[half:], "secondRide")}
	return rides[:rapid.IntRange(minCount, 2).Draw(t, "journeyCount")]
}

// checkJourneys is checkAllocation for tickets on each of rides, which are granted together or not at all.
func (m *orderModel) checkJourneys(
	t *rapid.T, rides []station.Ride, seatCount int, tickets []station.Ticket, err error,
) (isGranted bool) {
	for _, ride := range rides {
		if freeSeats := m.listFreeSeats(ride, nil); len(freeSeats) < seatCount {
			return m.checkAllocation(t, freeSeats, seatCount, nil, err)
		}
	}
	require.NoError(t, err)
	journeys := station.GroupByJourney(tickets)
	require.Len(t, journeys, len(rides))
	for i, ride := range rides {
		require.Equal(t, ride.ID, journeys[i][0].Departure)
		m.checkAllocation(t, m.listFreeSeats(ride, nil), seatCount, listTicketSeats(journeys[i]), nil)
	}
	return true
}

func (m *orderModel) sellJourneys(t *rapid.T) {
	rides := m.drawJourneys(t, 2)
	seatCount := rapid.IntRange(1, 3).Draw(t, "seatCount")
	order, err := m.kiosk.Sell(t.Context(), newJourneysRequest(seatCount, rides...))
	if m.checkJourneys(t, rides, seatCount, order.Tickets, err) {
		m.applyOrder(t, order)
	}
}

func (m *orderModel) applyOrder(t *rapid.T, order station.Order) {
	m.applyReceipt(t, station.Receipt{Issued: order.Tickets, Payments: order.Payments})
}

func (m *orderModel) reserveSeats(t *rapid.T) {
	if m.mode == station.ModeOffline {
		t.Skip() // The reservation would take its seats from the allotment for the rest of the test.
	}
	rides := m.drawJourneys(t, 1)
	seatCount := rapid.IntRange(1, 3).Draw(t, "seatCount")
	tickCount := rapid.IntRange(1, 3).Draw(t, "tickCount")
	request := newReservationRequest(seatCount, rides...)
	request.Expires = m.cluster.Now().Add(time.Duration(tickCount)*modelTick - modelTick/2)
	reservation, err := m.kiosk.Reserve(t.Context(), request)
	var tickets []station.Ticket
	if err == nil {
		tickets = reservation.Tickets
	}
	if !m.checkJourneys(t, rides, seatCount, tickets, err) {
		return
	}
	added := &modelReservation{Reservation: reservation, state: station.ReservationOpen}
	for i, journey := range station.GroupByJourney(tickets) {
		hold := &modelHold{Hold: ticketing.Hold{Seats: listTicketSeats(journey)}, ride: rides[i], ticksLeft: tickCount}
		added.holds = append(added.holds, hold)
	}
	m.reservations = append(m.reservations, added)
}

// listSeatHolders returns the holds, and the journeys of the reservations.
func (m *orderModel) listSeatHolders() []*modelHold {
	holds := slices.Clone(m.holds)
	for _, reservation := range m.reservations {
		holds = append(holds, reservation.holds...)
	}
	return holds
}

func (r *modelReservation) end(state station.ReservationState) {
	r.state = state
	r.holds = nil
}

func (m *orderModel) payAnyReservation(t *rapid.T) {
	reservation := drawElement(t, m.reservations, "reservation")
	order, err := m.kiosk.PayReservation(t.Context(), newPaymentRequest(reservation.Reservation))
	switch {
	case reservation.state != station.ReservationOpen:
		requireModelCode(t, err, station.CodeWrongState)
	case reservation.holds[0].ticksLeft == 0:
		requireModelCode(t, err, station.CodeTooLate)
	default:
		require.NoError(t, err)
		require.Equal(t, listTicketSeats(reservation.Tickets), listTicketSeats(order.Tickets))
		require.Equal(t, reservation.Total, order.Total)
		reservation.end(station.ReservationPaid)
		m.applyOrder(t, order)
	}
}

func (m *orderModel) releaseAnyReservation(t *rapid.T) {
	m.releaseReservation(t, drawElement(t, m.reservations, "reservation"))
}

func (m *orderModel) releaseReservation(t *rapid.T, reservation *modelReservation) {
	err := m.kiosk.ReleaseReservation(t.Context(), station.Actor{}, reservation.ID)
	if reservation.state == station.ReservationPaid {
		requireModelCode(t, err, station.CodeWrongState)
		return
	}
	require.NoError(t, err)
	reservation.end(station.ReservationReleased)
}

func (m *orderModel) releaseAllReservations(t *rapid.T) {
	for _, reservation := range m.reservations {
		m.releaseReservation(t, reservation)
	}
	m.reservations = nil
}
