package replenish

import (
	"context"
	"slices"
	"time"

	"wicket/station"
)

const (
	// releaseRequestTTL is how long terminals take no seats on a departure after a release was requested.
	releaseRequestTTL = 10 * time.Second
	// releaseResponseTime is how long a holder acts on a request. The buyer has stopped waiting by then.
	releaseResponseTime = 2 * station.AllotmentReleaseTimeout
	// maxReleaseClaims is the most claims in one entry that releases seats.
	maxReleaseClaims = 1000
)

// ReleaseRequestedSeats releases the seats for which other terminals or a supervisor are waiting.
func (r *Replenisher) ReleaseRequestedSeats(ctx context.Context) error {
	requests, err := r.listReleaseRequests(ctx, releaseResponseTime)
	if err != nil {
		return err
	}
	var requested []station.Claim
	var unmatched []station.DepartureID
	for _, request := range requests {
		if request.Seat != 0 && request.Holder() != r.terminal.ID {
			continue
		}
		r.schedule.advance(request.Departure, releaseRequestTTL)
		claims := slices.DeleteFunc(r.inventory.Seats(request.Departure), func(claim station.Claim) bool {
			return request.Seat != 0 && !claim.Overlaps(request)
		})
		requested = append(requested, claims...)
		if !r.checkedRequests[request] && (len(claims) == 0 || request.Seat == 0) {
			unmatched = append(unmatched, request.Departure)
		}
	}
	if err := r.releaseClaims(requested); err != nil {
		return err
	}
	isChecked, err := r.releaseOrphansOn(ctx, slices.Compact(slices.Sorted(slices.Values(unmatched))))
	r.checkedRequests = map[station.Claim]bool{}
	if isChecked {
		for _, request := range requests {
			r.checkedRequests[request] = true
		}
	}
	return err
}

func (r *Replenisher) listReleaseRequests(ctx context.Context, maxAge time.Duration) ([]station.Claim, error) {
	if r.pipeline.Session.LedgerStatus().ReleaseRequestAge > maxAge {
		return nil, nil
	}
	return r.seatStore.ListReleaseRequests(ctx, maxAge)
}

// releaseDepartures releases the terminal's seats on departures, except those that are held.
func (r *Replenisher) releaseDepartures(departures []station.DepartureID) error {
	var claims []station.Claim
	for _, departure := range departures {
		claims = append(claims, r.inventory.Seats(departure)...)
	}
	return r.releaseClaims(claims)
}

// releaseClaims releases those of claims that the inventory still has, and that are not held.
func (r *Replenisher) releaseClaims(claims []station.Claim) error {
	if len(claims) == 0 || r.pipeline.Session.IsCopy() {
		return nil // The seats of a copy belong to the original.
	}
	r.inventory.BeginCheckout()
	defer r.inventory.FinishCheckout()
	isReleased := map[station.Claim]bool{}
	departures := make([]station.DepartureID, len(claims))
	for i, claim := range claims {
		isReleased[claim] = true
		departures[i] = claim.Departure
	}
	now := r.client.Now()
	var removed []station.Claim
	for _, departure := range slices.Compact(slices.Sorted(slices.Values(departures))) {
		isMatch := func(claim station.Claim) bool { return isReleased[claim] }
		removed = append(removed, r.inventory.RemoveSeats(departure, now, isMatch)...)
	}
	unjournaled, err := r.enqueueRelease(removed)
	r.inventory.Add(station.ReservedResources{Seats: unjournaled})
	return err
}

// enqueueRelease journals the release of claims, which are not in the inventory. After an error, it
// returns those that it could not journal.
func (r *Replenisher) enqueueRelease(claims []station.Claim) (unjournaled []station.Claim, err error) {
	for len(claims) > 0 {
		entry := r.pipeline.NewEntry(station.KindStock)
		entry.RemovedClaims = claims[:min(len(claims), maxReleaseClaims)]
		if err := r.pipeline.Enqueue(entry); err != nil {
			return claims, station.WrapError("journal a release of seats", err)
		}
		claims = claims[len(entry.RemovedClaims):]
	}
	return nil, nil
}
