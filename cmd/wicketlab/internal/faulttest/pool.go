package faulttest

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"

	"wicket/cmd/wicketlab/internal/harness"
)

const (
	// activeDepartureCount is the number of departures that clients choose from, so that they compete for last seats.
	activeDepartureCount = 8
	// soldOutThreshold is the number of sold_out responses after which clients skip a departure.
	// It is high because a departure is full on one leg long before it is full on all.
	soldOutThreshold = 12
)

// departurePools has today's departures, whose seats are allotted to kiosks, and those of future days.
type departurePools struct {
	today  *departurePool
	future *departurePool
}

// departurePool offers departures in order, advancing as they sell out. It is safe for concurrent use.
type departurePool struct {
	ids []string

	mu            sync.Mutex
	openIndexes   []int // ascending indexes in ids of the departures below soldOutThreshold
	soldOutCounts map[string]int
}

func loadDeparturePools(ctx context.Context, group *harness.Group) (departurePools, error) {
	today, future, err := group.ListDepartures(ctx)
	if err != nil {
		return departurePools{}, err
	}
	return departurePools{today: newDeparturePool(today), future: newDeparturePool(future)}, nil
}

func newDeparturePool(ids []string) *departurePool {
	pool := &departurePool{ids: ids, soldOutCounts: map[string]int{}}
	for index := range ids {
		pool.openIndexes = append(pool.openIndexes, index)
	}
	return pool
}

// sampleDeparture returns one of the first open departures. It considers only the first availableFraction of
// the pool, plus activeDepartureCount, which lets a caller make today's seats last until the end of the run.
func (p *departurePool) sampleDeparture(rng *rand.Rand, availableFraction float64) string {
	p.mu.Lock()
	defer p.mu.Unlock()
	availableCount := min(len(p.ids), int(availableFraction*float64(len(p.ids)))+activeDepartureCount)
	openCount, _ := slices.BinarySearch(p.openIndexes, availableCount)
	randomValue := rng.Int()
	if openCount == 0 {
		return p.ids[randomValue%availableCount] // A refund may have freed a seat.
	}
	return p.ids[p.openIndexes[randomValue%min(openCount, activeDepartureCount)]]
}

func (p *departurePool) recordSoldOut(departure string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.soldOutCounts[departure]++
	if p.soldOutCounts[departure] == soldOutThreshold {
		p.openIndexes = slices.DeleteFunc(p.openIndexes, func(index int) bool { return p.ids[index] == departure })
	}
}
