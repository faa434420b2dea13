package admin

import (
	"context"
	"fmt"
	"slices"
	"time"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/seating"
	"wicket/station/ticketing"
)

// MovePassengers puts tickets on another departure, all or none. They keep their numbers and fares, and
// parties sit together. With no numbers it moves everyone who has not boarded, then the
// reservations that fit, and stops the sales of from.
func (s *Service) MovePassengers(
	ctx context.Context,
	actor station.Actor,
	from, targetID station.DepartureID,
	numbers []station.TicketNumber,
) (DispatchResult, error) {
	if from == targetID {
		return DispatchResult{}, station.Errorf(
			station.CodeInvalid,
			"the passengers are on that departure already; choose another",
		)
	}
	return s.updateDeparture(ctx, actor, from, "passengers_move", func(u *departureUpdate) (string, error) {
		target, err := u.catalog.FindDeparture(targetID)
		if err != nil {
			return "", err
		}
		parties, err := u.takeParties(numbers)
		if err != nil {
			return "", err
		}
		seatMaps, err := s.client.LoadSeatMaps(ctx, []station.DepartureID{targetID})
		if err != nil {
			return "", err
		}
		for _, party := range parties {
			if err := u.moveParty(party, target, seatMaps[targetID]); err != nil {
				return "", err
			}
		}
		detail := fmt.Sprintf("%d → %s", len(u.moved), u.catalog.FormatDeparture(target))
		if len(numbers) > 0 {
			return detail, nil
		}
		if u.Status == station.DepartureRunning {
			u.Status = station.DepartureStopped
		}
		return detail, u.moveReservations(target, seatMaps[targetID])
	})
}

// takeParties removes the tickets with those numbers, or all issued ones, from u.tickets.
// It returns them grouped by order and journey, in boarding order.
func (u *departureUpdate) takeParties(numbers []station.TicketNumber) (parties [][]station.Ticket, err error) {
	for _, number := range numbers {
		isWaiting := func(t station.Ticket) bool { return t.Number == number && t.State == station.TicketIssued }
		if !slices.ContainsFunc(u.tickets, isWaiting) {
			return nil, station.Errorf(
				station.CodeNotFound,
				"ticket %s is not waiting for %s; check its number on the departure sheet",
				number.String(),
				u.Trip,
			)
		}
	}
	var remaining []station.Ticket
	for _, ticket := range u.tickets {
		isSameParty := func(party []station.Ticket) bool {
			return party[0].Order == ticket.Order && party[0].Legs == ticket.Legs
		}
		i := slices.IndexFunc(parties, isSameParty)
		switch {
		case ticket.State != station.TicketIssued || len(numbers) > 0 && !slices.Contains(numbers, ticket.Number):
			remaining = append(remaining, ticket)
		case i < 0:
			parties = append(parties, []station.Ticket{ticket})
		default:
			parties[i] = append(parties[i], ticket)
		}
	}
	u.tickets = remaining
	if len(parties) == 0 && len(u.reservations) == 0 {
		return nil, station.Errorf(station.CodeNotFound, "no passenger is waiting for %s; nothing was moved", u.Trip)
	}
	for _, party := range parties {
		remainingInOrder := slices.DeleteFunc(
			slices.Clone(remaining),
			func(t station.Ticket) bool { return t.Order != party[0].Order },
		)
		if ticketing.CheckChildren(party) != nil || ticketing.CheckChildren(remainingInOrder) != nil {
			return nil, station.Errorf(
				station.CodeWrongState,
				"that would part a free child of order %s from its adult; move them together",
				party[0].Order.String(),
			)
		}
	}
	slices.SortStableFunc(parties, func(a, b []station.Ticket) int { return a[0].Legs.From - b[0].Legs.From })
	return parties, nil
}

func (u *departureUpdate) moveParty(party []station.Ticket, target *station.Departure, seats *seating.SeatMap) error {
	ride, err := u.catalog.FindRide(target.ID, party[0].From, party[0].To)
	switch {
	case err != nil:
		return err
	case target.IsCancelled():
		return target.CheckNotCancelled()
	case u.now.Sub(ride.Departs()) > catalog.LateSaleLimit || target.HasLeft(ride.Legs.From):
		return station.Errorf(
			station.CodeSalesClosed,
			"%s has left; choose a later departure",
			u.catalog.FormatDeparture(target),
		)
	}
	request := u.catalog.NewSeatRequest(ride, station.ListFareTypes(party)...)
	bestSeats := request.FindBestSeats(seats, u.now)
	switch {
	case bestSeats != nil || request.IsEmpty():
	case request.FindCandidates(seats, u.now, station.ClaimAllotted) != nil:
		return SeatsAllottedError(target.ID)
	default:
		return station.Errorf(
			station.CodeSoldOut,
			"%s has room for only the first %d; nothing was moved. Name the tickets to move, or add an extra bus",
			target.Trip,
			len(u.moved),
		)
	}
	seated := slices.Clone(party)
	for i := range seated {
		seated[i].Seat = 0
	}
	request.AssignSeats(seated, bestSeats)
	entry := u.tx.NewEntry(station.KindMove)
	for i, ticket := range party {
		u.moveTicket(entry, ticket, ride, seated[i].Seat, seats)
	}
	seats.Add(entry.AddedClaims...)
	return nil
}

// moveTicket adds to entry the move of ticket to seat on ride. seatMap is that of the ride's departure.
func (u *departureUpdate) moveTicket(
	entry *station.Entry,
	ticket station.Ticket,
	ride station.Ride,
	seat station.Seat,
	seatMap *seating.SeatMap,
) {
	removeExpiredHolds(entry, seatMap, seat, u.now)
	entry.MoveTicket(ticket, ride, seat)
	u.moved = append(u.moved, entry.Changes[len(entry.Changes)-1].Ticket)
}

// removeExpiredHolds makes entry remove the expired claims on seat, which would block it in the ledger.
func removeExpiredHolds(entry *station.Entry, seatMap *seating.SeatMap, seat station.Seat, now time.Time) {
	for _, claim := range seatMap.ClaimsOn(seat) {
		if claim.IsExpired(now) {
			entry.RemovedClaims = append(entry.RemovedClaims, claim)
		}
	}
}
