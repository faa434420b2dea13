package allocator

import (
	"time"

	"wicket/station"
	"wicket/station/internal/ctxutil"
	"wicket/station/seating"
	"wicket/station/stock"
	"wicket/station/storage"
)

// The ages at which a cached seat map is reloaded before use.
const (
	seatMapMaxAge      = 10 * time.Second
	partySeatMapMaxAge = time.Second            // adjacent seats need an accurate map
	fullSeatMapMaxAge  = 100 * time.Millisecond // for answering "sold out" without a new read
)

// maxOptionalRecalls limits the attempts of a request that could make do with open seats.
const maxOptionalRecalls = 40

// allocateSeats fills a.seats. Online, it allocates what else entry needs in the same round trip.
// A hold has no entry.
func (a *rideAllocation) allocateSeats(entry *station.Entry, mode station.Mode) error {
	if a.seats != nil || a.request.IsEmpty() {
		return nil
	}
	switch {
	case mode == station.ModeOffline:
		return a.allocatePooledSeats()
	case a.allocator.inventory.HasHold(a.request.ConfirmedHold) && a.takeLocalSeats(a.request.Preferred):
		return nil
	}
	return a.allocateSharedSeats(entry, mode)
}

// takeLocalSeats sets a.seats to seats, and reports whether the inventory had them all.
// Children's places are interchangeable, so it takes any.
func (a *rideAllocation) takeLocalSeats(seats []station.Seat) bool {
	request := *a.request
	request.Preferred = seats
	request.PreferredOnly = true
	a.seats = a.allocator.inventory.TakeSeats(&request, a.template, a.allocator.client.Now())
	a.areSeatsLocal = a.seats != nil
	if a.areSeatsLocal && a.template.Kind != station.ClaimHeld {
		a.checkoutCount++
	}
	return a.areSeatsLocal
}

// allocateSharedSeats chooses from the cached seat map, and reloads that until it gets seats or proves that there
// are none. Only a ledger read proves it: one that began after the request,
// or one within fullSeatMapMaxAge that the shared cache confirms.
func (a *rideAllocation) allocateSharedSeats(entry *station.Entry, mode station.Mode) error {
	needsReload := a.isSeatMapStale(mode)
	if needsReload && a.prefersStaleSeatMap(mode) {
		if err := a.tryStaleSeatMap(entry); err != nil {
			return err
		}
	}
	for a.seats == nil {
		if a.allocator.pipeline.Session.Mode() != mode {
			return ErrModeChanged
		}
		if a.isPastDeadline() {
			return station.NewBusyError()
		}
		if needsReload {
			if err := a.reloadSeatMap(); err != nil {
				return err
			}
		}
		needsReload = true
		if err := a.trySharedSeats(entry, mode); err != nil {
			return err
		}
	}
	return nil
}

// trySharedSeats makes one attempt on the cached seat map. It takes open seats if they suit, and otherwise recalls
// allotted ones. If it returns nil and a.seats is nil, the seat map must be reloaded.
func (a *rideAllocation) trySharedSeats(entry *station.Entry, mode station.Mode) error {
	cached := a.cachedSeats() // Look it up each time, because the seat cache may have been cleared.
	defer func() {
		if a.seats == nil {
			cached.clearLocalClaims(a.template.Owner)
		}
	}()
	if cached.hasAllotments() {
		a.allocator.drainedRides.Store(a.request.Ride.ID, a.request.Ride)
	}
	now := a.allocator.client.Now()
	candidates := cached.claimBestSeats(a.request, a.template, now)
	if candidates != nil && a.shouldRecallBetterSeats(cached, seating.FirstSeats(candidates)) {
		if !cached.isLoadedAfter(a.startedAt) {
			return nil
		}
		if choice := a.chooseAllottedSeats(cached); len(choice.blocking) > 0 && a.request.IsSuitable(choice.seats) {
			a.recall.optionalCount++
			return a.recallSeats(choice)
		}
		candidates = cached.claimBestSeats(a.request, a.template, now)
	}
	switch {
	case candidates != nil:
		return a.claimCandidates(candidates, entry, mode)
	case a.takeOwnSeats(cached):
		return nil
	case cached.isLoadedAfter(a.startedAt):
		return a.waitForSeats(cached)
	}
	return a.checkStillFull(entry, mode)
}

// takeOwnSeats gives a sale suitable seats from the inventory, without any I/O, if the open pool was empty just now.
func (a *rideAllocation) takeOwnSeats(cached *cachedSeatMap) bool {
	if a.template.Kind == station.ClaimHeld || !cached.isLoadedAfter(time.Now().Add(-partySeatMapMaxAge)) {
		return false
	}
	ride := a.request.Ride
	own := stock.NewSeatSet(a.allocator.inventory.ListUnheld(ride.ID, a.allocator.client.Now(), 0))
	seats := a.request.ChooseSeats(func(seat station.Seat) bool { return own.Covers(seat, ride.Legs) })
	return seats != nil && a.request.IsSuitable(seats) && a.takeLocalSeats(seats)
}

// shouldRecallBetterSeats reports whether the open seats would split a party or are not the held ones.
func (a *rideAllocation) shouldRecallBetterSeats(cached *cachedSeatMap, openSeats []station.Seat) bool {
	return !a.request.IsSuitable(openSeats) && a.recall.optionalCount < maxOptionalRecalls && cached.hasAllotments()
}

func (a *rideAllocation) isSeatMapStale(mode station.Mode) bool {
	maxAge := seatMapMaxAge
	switch {
	case a.request.SeatCount > 1:
		maxAge = partySeatMapMaxAge
	case mode == station.ModeOnline && a.request.AcceptsAnySeat():
		return false // The shared cache skips the candidates that are taken.
	}
	return !a.cachedSeats().isLoadedAfter(time.Now().Add(-maxAge))
}

// claimCandidates sets a.seats to the best of candidates. Online, the shared cache
// picks them, and a.seats stays nil if it has too few of them free.
func (a *rideAllocation) claimCandidates(
	candidates []seating.Candidates,
	entry *station.Entry,
	mode station.Mode,
) error {
	if mode != station.ModeOnline {
		a.seats = a.request.BuildClaims(a.template, seating.FirstSeats(candidates))
		return nil
	}
	claim := a.template
	claim.Departure = a.request.Ride.ID
	claim.Legs = a.request.Ride.Legs
	claim.InRedis = true
	if claim.Kind == station.ClaimSelling {
		claim.ExpiresAtMillis = a.allocator.client.Now().Add(storage.SellingClaimTTL).UnixMilli()
	}
	request := a.buildMissingRequest(entry)
	request.Claim = claim
	request.Candidates = candidates
	request.ConfirmedHold = a.request.ConfirmedHold

	seats, err := a.allocateFromCache(request)
	if seats != nil {
		a.seats = a.request.BuildClaims(claim, seats)
	}
	a.cachedSeats().setLocalClaims(a.template.Owner, a.seats, time.Time{})
	return err
}

// checkStillFull returns the shortage error for a bus that the ledger showed as full within fullSeatMapMaxAge, if
// the shared cache has no seat either. The cache learns of each refund and release before their callers do.
// It returns nil if the cache had seats after all, or if a reload must decide.
func (a *rideAllocation) checkStillFull(entry *station.Entry, mode station.Mode) error {
	cached := a.cachedSeats()
	canOfferAllSeats := mode == station.ModeOnline && a.request.Ride.Seats <= seating.SpareCandidateCount
	if !canOfferAllSeats || !cached.isLoadedAfter(time.Now().Add(-fullSeatMapMaxAge)) {
		return nil
	}
	now := a.allocator.client.Now()
	_, shortage := cached.findBlockingKind(a.request, now)
	allSeats := a.request.FindCandidates(&seating.SeatMap{}, now)
	if shortage == nil || allSeats == nil {
		return shortage
	}
	err := a.claimCandidates(allSeats, entry, mode)
	if err != nil || a.seats != nil {
		return err
	}
	return shortage
}

// waitForSeats recalls allotted seats, or sleeps briefly if sales in flight may yet free some.
// Otherwise it returns the reason that the request cannot be met.
func (a *rideAllocation) waitForSeats(cached *cachedSeatMap) error {
	if cached.hasAllotments() && len(a.recall.unresponsive) < maxUnresponsiveHolders {
		if choice := a.chooseAllottedSeats(cached); len(choice.blocking) > 0 {
			return a.recallSeats(choice)
		}
		cached.clearLocalClaims(a.template.Owner)
	}
	blockingKind, err := cached.findBlockingKind(a.request, a.allocator.client.Now())
	elapsed := time.Since(a.startedAt)
	switch {
	case err != nil:
		return err
	case blockingKind == station.ClaimAllotted:
		return a.checkStranded(cached)
	case elapsed > storage.SellingClaimTTL+time.Second:
		return station.NewBusyError()
	}
	return ctxutil.Sleep(a.allocator.ctx, 2*time.Millisecond+elapsed/8)
}

// listDisplacedClaims returns the ledger's rows that a.seats replace.
func (a *rideAllocation) listDisplacedClaims() []station.Claim {
	if a.areSeatsLocal || a.request.IsEmpty() {
		return a.seats
	}
	return a.cachedSeats().listDisplacedHolds(a.request, station.ListSeats(a.seats), a.allocator.client.Now())
}

// repairSeats drops seats that the ledger has rejected, and reloads the seat map.
func (a *rideAllocation) repairSeats() error {
	if a.areSeatsLocal {
		a.seats = nil // The ledger does not have them as this terminal's, so they must not return to the inventory.
	}
	a.collisionCount++
	a.releaseSeats()
	return a.reloadSeatMap()
}

func (a *rideAllocation) releaseSeats() {
	switch {
	case a.seats == nil:
	case a.areSeatsLocal:
		a.allocator.inventory.Add(station.ReservedResources{Seats: a.seats})
	default:
		a.cachedSeats().clearLocalClaims(a.template.Owner)
		if a.seats[0].InRedis {
			a.allocator.client.MirrorClaims(a.seats, nil)
		}
	}
	a.seats = nil
	a.areSeatsLocal = false
}

func (a *rideAllocation) cachedSeats() *cachedSeatMap {
	return a.allocator.seatCache.getOrCreate(a.request.Ride.ID)
}

func (a *rideAllocation) reloadSeatMap() error {
	_, err := a.allocator.seatMapLoader.Do(a.request.Ride.ID)
	return err
}
