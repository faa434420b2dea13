package allocator

import (
	"slices"
	"sync"
	"time"

	"wicket/station"
	"wicket/station/internal/sliceutil"
	"wicket/station/seating"
)

// maxCachedSeatMaps bounds the memory of a terminal that sells many departures.
const maxCachedSeatMaps = 1024

// seatCache has the seat maps that this terminal last read. It serves to choose good seats and to keep the
// terminal's concurrent requests apart. It may be wrong, because the ledger decides.
type seatCache struct {
	mu       sync.Mutex // never held together with a cachedSeatMap's
	seatMaps map[station.DepartureID]*cachedSeatMap
}

// cachedSeatMap is the last read of one departure, plus the claims that this terminal has made since.
type cachedSeatMap struct {
	mu         sync.Mutex
	seatMap    *seating.SeatMap
	isAllotted bool      // seatMap had an allotment when it was read
	loadedAt   time.Time // when the read began, by the monotonic clock
	// localClaims are keyed by the token of their request. All of them are also in seatMap.
	localClaims map[int64]localClaims
}

type localClaims struct {
	claims      []station.Claim
	committedAt time.Time // zero while the request is in flight
}

// loadSeatMaps reloads the seat cache, and the shared cache's copy, from the ledger.
func (a *Allocator) loadSeatMaps(departures []station.DepartureID) ([]struct{}, error) {
	departures = sliceutil.SortUnique(departures)
	start := time.Now()
	claims, err := a.seatStore.ListClaims(a.ctx, departures)
	if err != nil {
		return nil, err
	}
	cacheOnlyClaims, _ := a.cache.ReloadClaims(a.ctx, a.client.Now(), departures, claims) // None if it is down.
	for departure, seatMap := range seating.GroupByDeparture(departures, claims, cacheOnlyClaims) {
		a.seatCache.getOrCreate(departure).replaceSeatMap(seatMap, start)
	}
	return nil, nil
}

// getOrCreate returns the entry of departure. A full cache is cleared.
func (c *seatCache) getOrCreate(departure station.DepartureID) *cachedSeatMap {
	c.mu.Lock()
	defer c.mu.Unlock()
	if cached := c.seatMaps[departure]; cached != nil {
		return cached
	}
	if c.seatMaps == nil || len(c.seatMaps) >= maxCachedSeatMaps {
		c.seatMaps = map[station.DepartureID]*cachedSeatMap{}
	}
	created := &cachedSeatMap{seatMap: &seating.SeatMap{}, localClaims: map[int64]localClaims{}}
	c.seatMaps[departure] = created
	return created
}

// removeClaims removes claims that this terminal has ended.
func (c *seatCache) removeClaims(claims []station.Claim) {
	for _, claim := range claims {
		c.getOrCreate(claim.Departure).removeClaim(claim)
	}
}

func (m *cachedSeatMap) removeClaim(claim station.Claim) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.seatMap.Remove(claim)
	if claim.Kind == station.ClaimHeld {
		delete(m.localClaims, claim.Owner)
	}
}

func (m *cachedSeatMap) isLoadedAfter(threshold time.Time) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.loadedAt.After(threshold)
}

// replaceSeatMap installs a read that began at loadedAt, and keeps the local claims that it may have missed.
func (m *cachedSeatMap) replaceSeatMap(seatMap *seating.SeatMap, loadedAt time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for token, local := range m.localClaims {
		if !local.committedAt.IsZero() && local.committedAt.Before(loadedAt) {
			delete(m.localClaims, token)
			continue
		}
		seatMap.Remove(local.claims...)
		seatMap.Add(local.claims...)
	}
	m.seatMap = seatMap
	m.isAllotted = seatMap.HasAllotments()
	m.loadedAt = loadedAt
}

// claimBestSeats ranks the seats for request, and claims the best with template. It returns nil if there are too few.
func (m *cachedSeatMap) claimBestSeats(
	request *seating.Request, template station.Claim, now time.Time,
) []seating.Candidates {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.setLocalClaimsLocked(template.Owner, nil, time.Time{})
	candidates := request.FindCandidates(m.seatMap, now)
	if candidates != nil {
		claims := request.BuildClaims(template, seating.FirstSeats(candidates))
		m.setLocalClaimsLocked(template.Owner, claims, time.Time{})
	}
	return candidates
}

func (m *cachedSeatMap) hasAllotments() bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.isAllotted
}

// claimAllottedSeats chooses seats as if the allotments of one of tiers were free, and claims them with token.
// It uses the first tier that gives suitable seats, or else the first that gives any.
func (m *cachedSeatMap) claimAllottedSeats(
	request *seating.Request, token int64, now time.Time, tiers []func(station.TerminalID) bool,
) allottedChoice {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.setLocalClaimsLocked(token, nil, time.Time{})
	var choice allottedChoice
	for _, isInTier := range tiers {
		seats := request.ChooseOnMap(m.seatMap, now, func(claim *station.Claim) bool {
			return claim.Kind == station.ClaimAllotted && isInTier(claim.Holder())
		})
		if seats != nil && request.IsSuitable(seats) {
			choice.seats = seats
			break
		}
		if choice.seats == nil {
			choice.seats = seats
		}
	}
	choice.blocking = m.seatMap.ListAllotmentsOn(choice.seats, request.Ride.Legs)
	template := station.Claim{Kind: station.ClaimSelling, Owner: token}
	m.setLocalClaimsLocked(token, request.BuildClaims(template, choice.seats), time.Time{})
	return choice
}

// findStrandedHolder returns a terminal that has seats for request and cannot release them.
// It reports false if the others have enough, counting the seats of sales in flight.
func (m *cachedSeatMap) findStrandedHolder(
	request *seating.Request, now time.Time, canRelease func(station.TerminalID) bool,
) (holder station.TerminalID, isStranded bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	mayEnd := func(claim *station.Claim) bool {
		return claim.Kind == station.ClaimSelling || claim.Kind == station.ClaimAllotted && canRelease(claim.Holder())
	}
	if request.ChooseOnMap(m.seatMap, now, mayEnd) != nil {
		return 0, false
	}
	seats := seating.FirstSeats(request.FindCandidates(m.seatMap, now, station.ClaimSelling, station.ClaimAllotted))
	for _, claim := range m.seatMap.ListAllotmentsOn(seats, request.Ride.Legs) {
		if !canRelease(claim.Holder()) {
			return claim.Holder(), true
		}
	}
	return 0, false
}

// setLocalClaims replaces the claims of the request with token.
func (m *cachedSeatMap) setLocalClaims(token int64, claims []station.Claim, committedAt time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.setLocalClaimsLocked(token, claims, committedAt)
}

func (m *cachedSeatMap) clearLocalClaims(token int64) { m.setLocalClaims(token, nil, time.Time{}) }

func (m *cachedSeatMap) setLocalClaimsLocked(token int64, claims []station.Claim, committedAt time.Time) {
	m.seatMap.Remove(m.localClaims[token].claims...)
	delete(m.localClaims, token)
	if len(claims) > 0 {
		m.localClaims[token] = localClaims{claims: claims, committedAt: committedAt}
		m.seatMap.Add(claims...)
	}
}

// listDisplacedHolds returns the ledger's holds that request ends by taking seats: its own, and expired ones.
func (m *cachedSeatMap) listDisplacedHolds(
	request *seating.Request, seats []station.Seat, now time.Time,
) []station.Claim {
	m.mu.Lock()
	defer m.mu.Unlock()
	var holds []station.Claim
	for _, seat := range slices.Concat(seats, request.Preferred) {
		for _, claim := range m.seatMap.ClaimsOn(seat) {
			if !claim.InRedis && request.CanDisplace(&claim, now) {
				holds = append(holds, claim)
			}
		}
	}
	return holds
}

// findBlockingKind returns the kind of temporary claim that keeps request from its seats: sales in
// flight, or else allotments. If neither explains it, it returns the shortage error.
func (m *cachedSeatMap) findBlockingKind(request *seating.Request, now time.Time) (station.ClaimKind, error) {
	m.mu.Lock()
	defer m.mu.Unlock()
	switch {
	case request.FindCandidates(m.seatMap, now, station.ClaimSelling) != nil:
		return station.ClaimSelling, nil
	case request.FindCandidates(m.seatMap, now, station.ClaimSelling, station.ClaimAllotted) != nil:
		return station.ClaimAllotted, nil
	}
	return 0, request.NewShortageError(m.seatMap, now)
}
