package admin

import (
	"context"
	"slices"

	"wicket/station"
	"wicket/station/seating"
)

// BlockSeats takes the seats in block off sale, and puts those in unblock back. Terminals first release any they hold.
func (s *Service) BlockSeats(
	ctx context.Context,
	actor station.Actor,
	id station.DepartureID,
	block, unblock []station.Seat,
) (DispatchResult, error) {
	return s.updateDeparture(ctx, actor, id, "seats_block", func(u *departureUpdate) (string, error) {
		for _, seat := range block {
			if err := u.checkBlockable(seat); err != nil {
				return "", err
			}
		}
		if err := u.CheckNotCancelled(); err != nil {
			return "", err
		}
		if err := u.checkNotAllotted(func(seat station.Seat) bool { return slices.Contains(block, seat) }); err != nil {
			return "", err
		}
		kept := slices.DeleteFunc(u.Blocked, func(seat station.Seat) bool { return slices.Contains(unblock, seat) })
		u.Blocked = slices.Compact(slices.Sorted(slices.Values(append(kept, block...))))
		return seating.FormatSeats(u.Blocked), nil
	})
}

func (u *departureUpdate) checkBlockable(seat station.Seat) error {
	if err := u.checkReserved(); err != nil {
		return err
	}
	if seat < 1 || int(seat) > u.Seats {
		return station.Errorf(
			station.CodeInvalid,
			"there is no seat %s; %s has seats 1 to %d",
			seat.String(),
			u.Trip,
			u.Seats,
		)
	}
	for _, ticket := range u.tickets {
		if ticket.Seat == seat {
			return station.Errorf(
				station.CodeSeatTaken,
				"seat %s is sold to ticket %s; block another, or exchange that ticket first",
				seat.String(),
				ticket.Number.String(),
			)
		}
	}
	return u.checkNotReserved(seat)
}

func (u *departureUpdate) checkReserved() error {
	if u.IsUnreserved() {
		return station.Errorf(station.CodeInvalid, "%s has no seat numbers; leave the seats out", u.Trip)
	}
	return nil
}

// checkNotAllotted returns SeatsAllottedError if a terminal holds a seat for which isNeeded is true.
func (u *departureUpdate) checkNotAllotted(isNeeded func(station.Seat) bool) error {
	for _, claim := range station.FilterAllotted(u.seats.AllClaims()) {
		if isNeeded(claim.Seat) {
			return SeatsAllottedError(u.ID)
		}
	}
	return nil
}
