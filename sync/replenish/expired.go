package replenish

import (
	"context"

	"wicket/station"
	"wicket/station/seating"
)

// deleteExpiredClaims deletes the ledger's expired reservations and holds on seatMaps, and removes them from those
// maps. A sale displaces such a claim by itself, but a grant does not, so its seat could not be sold offline.
func (r *Replenisher) deleteExpiredClaims(ctx context.Context, seatMaps map[station.DepartureID]*seating.SeatMap) {
	now := r.client.Now()
	var expired []station.Claim
	for _, seatMap := range seatMaps {
		for _, claim := range seatMap.AllClaims() {
			if !claim.InRedis && claim.IsExpired(now) {
				expired = append(expired, claim)
			}
		}
	}
	if len(expired) == 0 || r.client.Ledger.UpdateHolds(ctx, expired, nil) != nil {
		return // After a failure the seats stay out of this plan, and the next plan tries again.
	}
	for _, claim := range expired {
		seatMaps[claim.Departure].Remove(claim)
	}
}
