package stock

import (
	"time"

	"wicket/station"
	"wicket/station/seating"
)

// HasHold reports whether the hold with token is on the allotment.
func (i *Inventory) HasHold(token int64) bool {
	i.mu.Lock()
	defer i.mu.Unlock()
	return i.holds[token] != nil
}

// ReleaseHold ends the hold with token, if it is on the allotment.
func (i *Inventory) ReleaseHold(token int64) {
	i.mu.Lock()
	defer i.mu.Unlock()
	delete(i.holds, token)
}

// ReleaseAllHolds ends every hold on the allotment.
func (i *Inventory) ReleaseAllHolds() {
	i.mu.Lock()
	defer i.mu.Unlock()
	clear(i.holds)
}

// ListSellerHolds returns a claim for each seat of the allotment that the seller with tag holds at now.
func (i *Inventory) ListSellerHolds(tag station.SellerTag, now time.Time) []station.Claim {
	i.mu.Lock()
	defer i.mu.Unlock()
	var held []station.Claim
	for _, claims := range i.holds {
		if claims[0].SellerTag() == tag && !claims[0].IsExpired(now) {
			held = append(held, claims...)
		}
	}
	return held
}

// buildHoldMap returns the holds on departure that have not expired at now. The caller holds i.mu.
func (i *Inventory) buildHoldMap(departure station.DepartureID, now time.Time) *seating.SeatMap {
	holds := &seating.SeatMap{}
	for _, claims := range i.holds {
		if claims[0].Departure == departure && !claims[0].IsExpired(now) {
			holds.Add(claims...)
		}
	}
	return holds
}

// filterUnheld returns the legs of claims that none of holds takes, except the one with the token confirmedHold.
func filterUnheld(claims []station.Claim, holds *seating.SeatMap, confirmedHold int64) []station.Claim {
	isConfirmed := func(hold *station.Claim) bool { return hold.Owner == confirmedHold }
	var unheld []station.Claim
	for _, claim := range claims {
		unheld = append(unheld, FilterLegs(claim, func(leg int) bool {
			return holds.IsFree(claim.Seat, station.Legs{From: leg, To: leg + 1}, isConfirmed)
		})...)
	}
	return unheld
}
