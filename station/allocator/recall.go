package allocator

import (
	"errors"
	"slices"
	"time"

	"wicket/station"
	"wicket/station/internal/ctxutil"
	"wicket/station/storage"
)

const (
	// releasePollInterval is the time between reloads while other terminals release their seats.
	releasePollInterval = 25 * time.Millisecond
	// maxUnresponsiveHolders is how many holders a request waits for in vain before it fails.
	maxUnresponsiveHolders = 2
)

// recallState is one request's progress in getting allotted seats while the ledger is reachable.
type recallState struct {
	fetched       map[station.Claim]bool      // the ledger's claims that their holders were asked for directly
	requestedAt   map[station.Claim]time.Time // those whose release was requested through the ledger
	optionalCount int                         // of the recalls that open seats could have replaced
	unresponsive  []station.TerminalID        // holders that did not release within AllotmentReleaseTimeout
}

// allottedChoice is seats for a request, and the allotments that are in the way.
type allottedChoice struct {
	seats    []station.Seat
	blocking []station.Claim
}

// chooseAllottedSeats returns the best seats if allotments were free, or no seats. It prefers holders in the order
// of their cost: this terminal, peers, and running terminals that only the ledger reaches.
// Concurrent requests on this terminal avoid the chosen seats until the request's local claims are cleared.
func (a *rideAllocation) chooseAllottedSeats(cached *cachedSeatMap) allottedChoice {
	allocator := a.allocator
	isAlive := allocator.client.ListAliveTerminals(allocator.ctx)
	isOwn := func(holder station.TerminalID) bool { return holder == allocator.terminal }
	isPeer := func(holder station.TerminalID) bool { return isOwn(holder) || allocator.transfers.IsReachable(holder) }
	isRunning := func(holder station.TerminalID) bool { return isPeer(holder) || isAlive[holder] }
	var tiers []func(station.TerminalID) bool
	for _, isInTier := range []func(station.TerminalID) bool{isOwn, isPeer, isRunning} {
		tiers = append(tiers, func(holder station.TerminalID) bool {
			return isInTier(holder) && !slices.Contains(a.recall.unresponsive, holder)
		})
	}
	return cached.claimAllottedSeats(a.request, a.template.Owner, allocator.client.Now(), tiers)
}

// recallSeats frees the seats of choice, or waits a little for that. If all of them
// are in the inventory after a transfer, it takes them for a sale and sets a.seats.
func (a *rideAllocation) recallSeats(choice allottedChoice) error {
	allocator := a.allocator
	if a.recall.fetched == nil {
		a.recall.fetched = map[station.Claim]bool{}
		a.recall.requestedAt = map[station.Claim]time.Time{}
	}
	var unasked []station.Claim
	for _, claim := range choice.blocking {
		if !a.recall.fetched[claim] && allocator.transfers.IsReachable(claim.Holder()) {
			a.recall.fetched[claim] = true
			claim.Legs.From = max(claim.Legs.From, a.request.Ride.Legs.From)
			unasked = append(unasked, claim)
		}
	}
	if err := allocator.transfers.Fetch(allocator.ctx, unasked, a.request.ConfirmedHold); err != nil {
		return err
	}
	// Other terminals could not see a hold on the allotment, so its seats go through the open pool.
	if a.template.Kind != station.ClaimHeld && a.takeLocalSeats(choice.seats) {
		return nil
	}
	released, err := allocator.releaseOwnSeats(a.request.Ride.ID, choice.blocking)
	if err != nil || len(released) > 0 {
		return err
	}
	if err := a.requestRelease(choice.blocking); err != nil {
		return err
	}
	return ctxutil.Sleep(allocator.ctx, releasePollInterval)
}

// releaseOwnSeats commits the release of the inventory's claims that overlap needed, and returns them.
func (a *Allocator) releaseOwnSeats(departure station.DepartureID, needed []station.Claim) ([]station.Claim, error) {
	a.inventory.BeginCheckout()
	defer a.inventory.FinishCheckout()
	isNeeded := func(claim station.Claim) bool { return slices.ContainsFunc(needed, claim.Overlaps) }
	entry := a.pipeline.NewEntry(station.KindStock)
	entry.RemovedClaims = a.inventory.RemoveSeats(departure, a.client.Now(), isNeeded)
	if len(entry.RemovedClaims) == 0 {
		return nil, nil
	}
	err := a.pipeline.Commit(entry, station.AnyRevision)
	if errors.Is(err, storage.ErrInDoubt) {
		return nil, station.ErrUnreachable // The release is in doubt, but the request that needs it is not.
	}
	if err != nil {
		a.inventory.Add(entry.SpentResources())
		return nil, err
	}
	a.client.MirrorClaims(entry.RemovedClaims, nil)
	return entry.RemovedClaims, nil
}

// requestRelease asks through the ledger, once, for each of claims. It notes the holders that take too long.
func (a *rideAllocation) requestRelease(claims []station.Claim) error {
	var unrequested []station.Claim
	for _, claim := range claims {
		requestedAt, isRequested := a.recall.requestedAt[claim]
		switch {
		case !isRequested:
			a.recall.requestedAt[claim] = time.Now()
			unrequested = append(unrequested, claim)
		case time.Since(requestedAt) <= station.AllotmentReleaseTimeout:
		case !slices.Contains(a.recall.unresponsive, claim.Holder()):
			a.recall.unresponsive = append(a.recall.unresponsive, claim.Holder())
		}
	}
	if len(unrequested) == 0 {
		return nil
	}
	_, err := a.allocator.releaseRequester.Do(unrequested)
	return err
}

func (a *Allocator) requestReleaseBatch(calls [][]station.Claim) ([]struct{}, error) {
	defer a.releaseSignal.Notify()
	return nil, a.seatStore.RequestRelease(a.ctx, slices.Concat(calls...))
}

// checkStranded returns an error that names the holder of the seats that the request lacks. If running terminals have
// enough once the sales in flight have ended, it sleeps briefly and returns nil instead.
func (a *rideAllocation) checkStranded(cached *cachedSeatMap) error {
	allocator := a.allocator
	isAlive := allocator.client.ListAliveTerminals(allocator.ctx)
	canRelease := func(holder station.TerminalID) bool {
		return (isAlive[holder] || holder == allocator.terminal) && !slices.Contains(a.recall.unresponsive, holder)
	}
	holder, isStranded := cached.findStrandedHolder(a.request, allocator.client.Now(), canRelease)
	if len(a.recall.unresponsive) >= maxUnresponsiveHolders {
		holder = a.recall.unresponsive[0]
	} else if !isStranded {
		return ctxutil.Sleep(allocator.ctx, releasePollInterval)
	}
	return station.NewStrandedError(a.request.Ride.Trip, allocator.client.Catalog().Terminal(holder).Name)
}

// TakeDrainedRides returns a ride on each departure with allotments that this terminal
// has taken seats on since the last call. Their open pools may need a refill.
func (a *Allocator) TakeDrainedRides() []station.Ride {
	var rides []station.Ride
	for departure, ride := range a.drainedRides.Range {
		a.drainedRides.Delete(departure)
		rides = append(rides, ride.(station.Ride))
	}
	return rides
}
