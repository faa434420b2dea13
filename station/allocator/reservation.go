package allocator

import (
	"wicket/station"
	"wicket/station/seating"
)

// CheckSellerQuota returns an error if the holds and reservations of seller, with those seats of requests
// that its holds do not cover, exceed the rule seller_hold_seats. It needs the ledger.
func (a *Allocator) CheckSellerQuota(seller string, requests []*seating.Request) error {
	counted, err := a.holdCounter.Do(holdCountRequest{tag: station.NewSellerTag(seller), hasLedger: true})
	if err != nil {
		return err
	}
	total := counted.sum()
	for _, request := range requests {
		total += request.SeatCount + request.ChildCount - counted[request.ConfirmedHold]
	}
	if limit := a.client.Catalog().Rules.SellerHoldSeats; total > limit {
		return NewReservationLimitError(limit)
	}
	return nil
}

// NewReservationLimitError returns the error of a reservation that would take its seller above limit seats.
func NewReservationLimitError(limit int) error {
	return station.Errorf(station.CodeRateLimited, "a seller can hold and reserve at most %d seats at once "+
		"(rule seller_hold_seats); pay or release some, then reserve with a new key", limit)
}

// writeReservation copies the seats into the reservation that entry makes.
func (a *Allocation) writeReservation(entry *station.Entry) {
	a.writeSeats(entry, entry.Reservation.Tickets)
	entry.AddedClaims = entry.Reservation.ListClaims()
}

// mirrorReservation replaces the shared cache's claims of the request in flight with those of the reservation
// that entry made. Unlike a sale's, they must expire.
func (a *Allocation) mirrorReservation(entry *station.Entry) {
	var inFlight []station.Claim
	for _, ride := range a.rides {
		if len(ride.seats) > 0 && ride.seats[0].InRedis {
			inFlight = append(inFlight, ride.seats...)
		}
	}
	a.allocator.client.MirrorClaims(inFlight, entry.AddedClaims)
}
