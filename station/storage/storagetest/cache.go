package storagetest

import (
	"context"
	"slices"
	"strconv"
	"sync"
	"time"

	"wicket/station"
	"wicket/station/storage"
)

// Cache is an in-memory client.CacheServer. Like a new Redis, it has no counter, cursor or departure
// until one is repaired or reloaded. It is safe for concurrent use.
type Cache struct {
	storage.SharedCache // nil; it supplies the methods that are not implemented

	script *Script

	mu              sync.Mutex
	hasCounter      bool
	counter         station.TicketNumber
	returnedNumbers []station.TicketNumber // ascending
	orderSequence   uint32
	cursors         map[station.CodePool]int
	claims          map[station.DepartureID][]station.Claim // has a key for each loaded departure
}

func newCache(script *Script) *Cache {
	return &Cache{
		script:  script,
		cursors: map[station.CodePool]int{},
		claims:  map[station.DepartureID][]station.Claim{},
	}
}

// SetCounter overwrites the ticket counter, without a recorded call.
func (c *Cache) SetCounter(counter station.TicketNumber) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.hasCounter = true
	c.counter = counter
}

// Ping implements storage.HealthChecker.
func (c *Cache) Ping(ctx context.Context) error {
	return c.script.update(ctx, CachePing, &c.mu, func() {})
}

// Allocate implements storage.SharedCache.
func (c *Cache) Allocate(
	ctx context.Context, _ time.Time, requests []storage.AllocateRequest,
) ([]storage.AllocateResult, error) {
	return c.script.query(ctx, CacheAllocate, &c.mu, func() []storage.AllocateResult {
		results := make([]storage.AllocateResult, len(requests))
		for i, request := range requests {
			results[i] = c.serveRequest(request)
		}
		return results
	})
}

func (c *Cache) serveRequest(request storage.AllocateRequest) storage.AllocateResult {
	if request.NumberCount > 0 && (!c.hasCounter || c.counter > request.MaxCounter) {
		return storage.AllocateResult{Failure: storage.FailureNoCounter}
	}
	cursor, hasCursor := c.cursors[request.Pool]
	if request.Pool != 0 && (!hasCursor || cursor > request.MaxCursor) {
		return storage.AllocateResult{Failure: storage.FailureNoCursor}
	}
	seats, ok := c.takeSeats(request)
	if !ok {
		return storage.AllocateResult{Failure: storage.FailureNoSeats}
	}
	result := storage.AllocateResult{Seats: seats, Numbers: c.takeNumbers(request.NumberCount)}
	if request.OrderDay != 0 {
		c.orderSequence++
		result.Sequence = c.orderSequence
	}
	if request.Pool != 0 {
		c.cursors[request.Pool]++
		result.PoolIndex = c.cursors[request.Pool]
	}
	return result
}

// takeSeats claims the first free seats of each list of candidates. If a list has too few, it claims none.
func (c *Cache) takeSeats(request storage.AllocateRequest) (seats []station.Seat, ok bool) {
	if request.Candidates == nil {
		return nil, true
	}
	claim := request.Claim
	existing, isLoaded := c.claims[claim.Departure]
	isFree := func(seat station.Seat) bool {
		return !slices.ContainsFunc(existing, func(other station.Claim) bool {
			isOwnClaim := other.Owner == claim.Owner || other.Owner == request.ConfirmedHold
			return other.Seat == seat && other.Legs.Overlaps(claim.Legs) && !isOwnClaim
		})
	}
	for _, candidates := range request.Candidates {
		free := filterValues(candidates.Seats, isFree)
		if !isLoaded || len(free) < candidates.Count {
			return nil, false
		}
		seats = append(seats, free[:candidates.Count]...)
	}
	for _, seat := range seats {
		claim.Seat = seat
		c.claims[claim.Departure] = append(c.claims[claim.Departure], claim)
	}
	return seats, true
}

func (c *Cache) takeNumbers(count int) []station.TicketNumber {
	for len(c.returnedNumbers) < count && c.counter < station.LastTicketNumber {
		c.counter++
		c.returnedNumbers = append(c.returnedNumbers, c.counter)
	}
	numbers := slices.Clone(c.returnedNumbers[:min(count, len(c.returnedNumbers))])
	c.returnedNumbers = c.returnedNumbers[len(numbers):]
	return numbers
}

// ReloadClaims implements storage.SharedCache.
func (c *Cache) ReloadClaims(
	ctx context.Context, now time.Time, departures []station.DepartureID, claims []station.Claim,
) ([]station.Claim, error) {
	return c.script.query(ctx, CacheReloadClaims, &c.mu, func() []station.Claim {
		var cacheOnly []station.Claim
		for _, departure := range departures {
			c.claims[departure] = filterValues(c.claims[departure], func(claim station.Claim) bool {
				return claim.InRedis && claim.ExpiresAtMillis > now.UnixMilli()
			})
			cacheOnly = append(cacheOnly, c.claims[departure]...)
		}
		c.addClaims(claims)
		return cacheOnly
	})
}

// MirrorClaims implements storage.SharedCache.
func (c *Cache) MirrorClaims(ctx context.Context, removed, added []station.Claim) error {
	return c.script.update(ctx, CacheMirrorClaims, &c.mu, func() {
		for _, claim := range removed {
			if existing, isLoaded := c.claims[claim.Departure]; isLoaded {
				c.claims[claim.Departure] = filterValues(existing, func(other station.Claim) bool {
					return !areOverlapping(claim, other)
				})
			}
		}
		c.addClaims(added)
	})
}

func (c *Cache) addClaims(claims []station.Claim) {
	for _, claim := range claims {
		if existing, isLoaded := c.claims[claim.Departure]; isLoaded {
			c.claims[claim.Departure] = append(existing, claim)
		}
	}
}

// ReturnNumbers implements storage.SharedCache.
func (c *Cache) ReturnNumbers(ctx context.Context, numbers []station.TicketNumber) error {
	return c.script.update(ctx, CacheReturnNumbers, &c.mu, func() {
		c.returnedNumbers = append(c.returnedNumbers, numbers...)
		slices.Sort(c.returnedNumbers)
	})
}

// RepairCounter implements storage.SharedCache.
func (c *Cache) RepairCounter(ctx context.Context, floor, ceiling station.TicketNumber) (storage.CounterRepair, error) {
	return c.script.query(ctx, CacheRepairCounter, &c.mu, func() storage.CounterRepair {
		var repair storage.CounterRepair
		if c.counter > ceiling {
			repair.Discarded = strconv.Quote(c.counter.String())
		}
		if c.counter < floor || c.counter > ceiling {
			c.counter = floor
		}
		c.hasCounter = true
		repair.Counter = c.counter
		return repair
	})
}

// RepairCursor implements storage.SharedCache.
func (c *Cache) RepairCursor(ctx context.Context, pool station.CodePool, floor, ceiling int) error {
	return c.script.update(ctx, CacheRepairCursor, &c.mu, func() {
		cursor, hasCursor := c.cursors[pool]
		if !hasCursor || cursor < floor || cursor > ceiling {
			c.cursors[pool] = floor
		}
	})
}
