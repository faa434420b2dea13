package replenish

import (
	"context"
	"time"

	"wicket/station"
	"wicket/station/seating"
)

// RefillPools asks for the front seats of the allotments on the departures whose open pool this terminal has drained
// to less than half, so that later sales find open seats and the bus still fills from the front.
func (r *Replenisher) RefillPools(ctx context.Context) error {
	rides := r.allocator.TakeDrainedRides()
	if len(rides) == 0 || !r.pipeline.Session.IsActive() {
		return nil
	}
	departures := make([]station.DepartureID, len(rides))
	for i, ride := range rides {
		departures[i] = ride.ID
	}
	seatMaps, err := r.client.LoadSeatMaps(ctx, departures)
	if err != nil {
		return err
	}
	rules := r.client.Catalog().Rules
	nearUntil := r.client.Now().Add(time.Duration(rules.AllotHours) * time.Hour)
	isAlive := r.client.ListAliveTerminals(ctx)
	var requests []station.Claim
	for _, ride := range rides {
		allotPercent := rules.AllotPercent
		if ride.Departs().After(nearUntil) {
			allotPercent = min(allotPercent, rules.AdvanceAllotPercent)
		}
		requests = append(requests, planRefill(ride, seatMaps[ride.ID], allotPercent, isAlive, r.client.Now())...)
	}
	return station.WrapError("request seats for the open pool", r.seatStore.RequestRelease(ctx, requests))
}

// planRefill returns the allotments whose release restores the open pool of ride, or nil if it has half its size.
func planRefill(
	ride station.Ride, seatMap *seating.SeatMap, allotPercent int, isAlive map[station.TerminalID]bool, now time.Time,
) []station.Claim {
	isExpired := func(claim *station.Claim) bool { return claim.IsExpired(now) }
	canRelease := func(claim *station.Claim) bool {
		return claim.Kind == station.ClaimAllotted && isAlive[claim.Holder()]
	}
	openCount := 0
	var allotted []station.Seat
	for seat := station.Seat(1); int(seat) <= ride.Seats; seat++ {
		switch {
		case !ride.HasSeat(seat):
		case seatMap.IsFree(seat, ride.Legs, isExpired):
			openCount++
		case seatMap.IsFree(seat, ride.Legs, canRelease):
			allotted = append(allotted, seat)
		}
	}
	poolSize := computePercent(openCount+len(allotted), 100-allotPercent)
	if 2*openCount >= poolSize {
		return nil
	}
	return seatMap.ListAllotmentsOn(allotted[:poolSize-openCount], ride.Legs)
}
