package allocator

import (
	"slices"
	"sync"

	"wicket/station"
	"wicket/station/storage"
)

// localCounters replace the shared cache's: the ticket counter of a standalone ledger, and
// the cursor of a pickup pool while the cache is unreachable. Each starts from the ledger's value.
type localCounters struct {
	mu              sync.Mutex
	isCounterLoaded bool
	counter         station.TicketNumber   // the last number allocated; it only grows
	returnedNumbers []station.TicketNumber // ascending; used before the counter
	pool            station.CodePool
	poolIndex       int // the last index allocated from pool
}

func (c *localCounters) returnNumbers(numbers []station.TicketNumber) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.returnedNumbers = append(c.returnedNumbers, numbers...)
	slices.Sort(c.returnedNumbers)
}

func (c *localCounters) raiseCounter(floor station.TicketNumber) station.TicketNumber {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.isCounterLoaded = true
	c.counter = max(c.counter, floor)
	return c.counter
}

// nextNumbers returns count numbers, or none at the end of the sequence. It reports false before raiseCounter.
func (c *localCounters) nextNumbers(count int) (numbers []station.TicketNumber, isLoaded bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.isCounterLoaded {
		return nil, false
	}
	for len(c.returnedNumbers) < count {
		if c.counter == station.LastTicketNumber {
			return nil, true
		}
		c.counter++
		c.returnedNumbers = append(c.returnedNumbers, c.counter)
	}
	numbers = slices.Clone(c.returnedNumbers[:count])
	c.returnedNumbers = c.returnedNumbers[count:]
	return numbers, true
}

// raiseCursor makes pool the current pool, with a cursor of at least floor.
func (c *localCounters) raiseCursor(pool station.CodePool, floor int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pool != pool {
		c.pool = pool
		c.poolIndex = 0
	}
	c.poolIndex = max(c.poolIndex, floor)
}

// getPoolIndex returns the last index that is known to be allocated from pool, or zero.
func (c *localCounters) getPoolIndex(pool station.CodePool) int {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pool != pool {
		return 0
	}
	return c.poolIndex
}

// nextPoolIndex reports false if pool is not the current pool.
func (c *localCounters) nextPoolIndex(pool station.CodePool) (index int, isLoaded bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.pool != pool {
		return 0, false
	}
	c.poolIndex++
	return c.poolIndex, true
}

// repairCursor raises the local and the shared cursor of pool to the ledger's.
func (a *Allocator) repairCursor(pool station.CodePool) error {
	floor, err := a.numberStore.GetLastPoolIndex(a.ctx, pool)
	if err != nil {
		return err
	}
	a.localCounters.raiseCursor(pool, floor)
	_ = a.cache.RepairCursor(a.ctx, pool, floor, floor+storage.MaxCounterLead) // On failure the mode changes.
	return nil
}

func (a *Allocator) nextLocalNumbers(count int) ([]station.TicketNumber, error) {
	for {
		numbers, isLoaded := a.localCounters.nextNumbers(count)
		if isLoaded {
			return numbers, nil
		}
		if _, err := a.RepairCounter(a.ctx, 0); err != nil {
			return nil, err
		}
	}
}

func (a *Allocator) nextLocalPoolIndex(pool station.CodePool) (int, error) {
	for {
		index, isLoaded := a.localCounters.nextPoolIndex(pool)
		if isLoaded {
			return index, nil
		}
		if err := a.repairCursor(pool); err != nil {
			return 0, err
		}
	}
}
