package upload

import (
	"context"
	"slices"

	"wicket/station"
	"wicket/station/seating"
	"wicket/station/storage"
)

// repairReservationVersion handles a replayed change to a reservation whose previous version the ledger has lost,
// or which another change has ended. A payment is booked as a plain sale. Any other change moves no money.
func repairReservationVersion(attempt *storage.Attempt) error {
	if attempt.Kind != station.KindSale {
		return ErrRedundant
	}
	attempt.Reservation = nil
	return nil
}

// repairReservedSeats ends the holds on a reservation's seats, and removes the seats that something else has taken.
// That is no conflict, because nothing is paid yet. The payment takes other seats if the bus has any.
func (r *Repairer) repairReservedSeats(ctx context.Context, attempt *storage.Attempt) error {
	tickets := attempt.Reservation.Tickets
	seatMaps, err := r.client.LoadSeatMaps(ctx, station.ListDepartureIDs(tickets))
	if err != nil {
		return err
	}
	now := r.client.Now()
	canEnd := func(claim station.Claim) bool { return claim.Kind == station.ClaimHeld || claim.IsExpired(now) }
	attempt.AddedClaims = slices.DeleteFunc(attempt.AddedClaims, func(claim station.Claim) bool {
		if freeSeat(attempt, seatMaps[claim.Departure], claim, canEnd) {
			return false
		}
		for i := range tickets {
			if tickets[i].Departure == claim.Departure && tickets[i].Seat == claim.Seat {
				tickets[i].Seat = 0
			}
		}
		return true
	})
	return nil
}

// freeSeat makes attempt remove the claims that overlap needed and for which canEnd is true.
// It reports whether the seat is then free on those legs.
func freeSeat(
	attempt *storage.Attempt, seatMap *seating.SeatMap, needed station.Claim, canEnd func(station.Claim) bool,
) bool {
	for _, claim := range seatMap.ClaimsOn(needed.Seat) {
		if canEnd(claim) && claim.Legs.Overlaps(needed.Legs) {
			attempt.RemovedClaims = append(attempt.RemovedClaims, claim)
		}
	}
	return seatMap.IsFree(needed.Seat, needed.Legs, func(claim *station.Claim) bool {
		return slices.ContainsFunc(attempt.RemovedClaims, func(removed station.Claim) bool {
			return removed.Departure == claim.Departure && removed.Seat == claim.Seat && removed.Matches(*claim)
		})
	})
}
