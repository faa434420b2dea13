package stock

import (
	"maps"
	"time"

	"wicket/station"
)

// legLease is a lease on one leg of a seat. The legs of one lease can be transferred separately.
type legLease struct {
	seat  station.Seat
	leg   int
	lease station.Lease
}

// RemoveTransferable removes and returns the legs of requested that the inventory has under a
// transferable lease, except those that are held at the time now. The caller has begun a checkout.
func (i *Inventory) RemoveTransferable(requested []station.Claim, now time.Time) []station.Claim {
	i.mu.Lock()
	defer i.mu.Unlock()
	var removed []station.Claim
	for _, request := range requested {
		owned := i.seats[request.Departure].ListOverlaps(request.Seat, request.Legs)
		for _, claim := range filterUnheld(owned, i.buildHoldMap(request.Departure, now), 0) {
			if claim.Lease.IsTransferable() {
				i.updateSeats(claim, SeatSet.Remove)
				removed = append(removed, claim)
			}
		}
	}
	return removed
}

// MarkSeen records the leases of claims as seen, and returns the legs whose lease was not seen before.
// The record need not be durable, because a transfer is addressed to one run of the process.
func (i *Inventory) MarkSeen(claims []station.Claim) (unseen []station.Claim) {
	i.mu.Lock()
	defer i.mu.Unlock()
	for _, claim := range claims {
		seen := i.seenLeases[claim.Departure]
		if seen == nil {
			seen = map[legLease]bool{}
			i.seenLeases[claim.Departure] = seen
		}
		unseen = append(unseen, FilterLegs(claim, func(leg int) bool {
			key := legLease{seat: claim.Seat, leg: leg, lease: claim.Lease}
			wasSeen := seen[key]
			seen[key] = true
			return !wasSeen
		})...)
	}
	return unseen
}

// ForgetSeenBefore frees the memory of the seen leases on service dates before date, which nobody can sell any more.
func (i *Inventory) ForgetSeenBefore(date station.Date) {
	i.mu.Lock()
	defer i.mu.Unlock()
	maps.DeleteFunc(i.seenLeases, func(id station.DepartureID, _ map[legLease]bool) bool { return id.Date() < date })
}
