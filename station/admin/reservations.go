package admin

import (
	"slices"

	"wicket/station"
	"wicket/station/seating"
)

// reseatReservations gives other seats to the reservations whose seats the resized bus lacks.
// It runs after the passengers with tickets have been reseated.
func (u *departureUpdate) reseatReservations() error {
	if len(u.reservations) == 0 {
		return nil
	}
	u.seats.Remove(u.auditEntry.RemovedClaims...) // the previous seats of u.moved
	u.seats.Add(station.ListTicketClaims(u.moved...)...)
	isDisplaced := func(ticket station.Ticket) bool { return ticket.Departure == u.ID && !u.HasSeat(ticket.Seat) }
	for _, reservation := range u.reservations {
		if !slices.ContainsFunc(reservation.Tickets, isDisplaced) {
			continue
		}
		isSeated, err := u.seatReservation(reservation, u.Departure, u.seats)
		if err != nil {
			return err
		}
		if !isSeated {
			return station.Errorf(station.CodeSoldOut,
				"%s would have no room for reservation %s; use a larger bus, or release a reservation first",
				u.Trip, reservation.ID.String())
		}
	}
	return nil
}

// moveReservations puts the departure's reservations on target, whose claims are in seats.
// Those for which target has no room or no ride stay in u.reservations.
func (u *departureUpdate) moveReservations(target *station.Departure, seats *seating.SeatMap) error {
	if err := target.CheckNotCancelled(); err != nil {
		return err
	}
	var remaining []*station.Reservation
	for _, reservation := range u.reservations {
		isSeated := false
		if !slices.Contains(station.ListDepartureIDs(reservation.Tickets), target.ID) {
			var err error
			isSeated, err = u.seatReservation(reservation, target, seats)
			if err != nil {
				return err
			}
		}
		if !isSeated {
			remaining = append(remaining, reservation)
		}
	}
	u.reservations = remaining
	return nil
}

// seatReservation adds the entry that gives current's journey on this departure seats on target, whose claims are in
// seats. It reports false if target has no room, or does not serve the journey. The prices and the expiry time stay.
func (u *departureUpdate) seatReservation(
	current *station.Reservation, target *station.Departure, seats *seating.SeatMap,
) (isSeated bool, err error) {
	updated := current.Clone()
	journeys := station.GroupByJourney(updated.Tickets)
	index := slices.IndexFunc(journeys, func(tickets []station.Ticket) bool { return tickets[0].Departure == u.ID })
	if index < 0 {
		return false, nil
	}
	tickets := journeys[index]
	ride, isServed := u.catalog.FindRideOn(target, tickets[0].From, tickets[0].To)
	if !isServed || target.ID != u.ID && !ride.Departs().After(u.now) {
		return false, nil
	}
	request := u.catalog.NewSeatRequest(ride, station.ListFareTypes(tickets)...)
	request.ConfirmedHold = int64(current.ID)
	request.ReplacesReservation = true
	if target.ID == u.ID {
		request.Preferred = station.ListSeats(station.ListTicketClaims(tickets...))
	}
	bestSeats := request.FindBestSeats(seats, u.now)
	switch {
	case bestSeats != nil || request.IsEmpty():
	case request.FindCandidates(seats, u.now, station.ClaimAllotted) != nil:
		return false, SeatsAllottedError(target.ID)
	default:
		return false, nil
	}
	for i := range tickets {
		tickets[i].AssignRide(ride, 0)
	}
	request.AssignSeats(tickets, bestSeats)

	entry := u.tx.NewEntry(station.KindReserve)
	entry.ReplaceReservation(current, updated)
	// The other journeys' claims stay as they are, because one of them may have been lost to a sale.
	entry.RemovedClaims = filterClaims(entry.RemovedClaims, u.ID)
	entry.AddedClaims = filterClaims(entry.AddedClaims, target.ID)
	if target.ID == u.ID {
		seats.Remove(entry.RemovedClaims...)
	}
	for _, seat := range bestSeats {
		removeExpiredHolds(entry, seats, seat, u.now)
	}
	seats.Add(entry.AddedClaims...)
	u.movedReservations = append(u.movedReservations, updated)
	return true, nil
}

// filterClaims removes from claims those that are not on departure.
func filterClaims(claims []station.Claim, departure station.DepartureID) []station.Claim {
	return slices.DeleteFunc(claims, func(claim station.Claim) bool { return claim.Departure != departure })
}

// checkNotReserved returns an error if an open reservation has seat.
func (u *departureUpdate) checkNotReserved(seat station.Seat) error {
	for _, claim := range u.seats.ClaimsOn(seat) {
		if claim.Kind == station.ClaimReserved && !claim.IsExpired(u.now) {
			return station.Errorf(station.CodeSeatTaken,
				"seat %s is kept for reservation %s; block another, or release that reservation first",
				seat.String(), station.ReservationID(claim.Owner).String())
		}
	}
	return nil
}
