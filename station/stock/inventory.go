// Package stock keeps in memory the ticket numbers and seats that a terminal can sell offline.
package stock

import (
	"slices"
	"sync"

	"wicket/station"
)

// Inventory is a terminal's block of numbers and its allotted seats. It is safe for concurrent use.
//
// Invariant: a resource is removed before the journal records its use or release, and is added only after the
// ledger has granted it. The inventory is therefore always a subset of what the ledger reserves for the terminal.
type Inventory struct {
	owner station.TerminalID

	// mu guards the fields below, and is never held during I/O.
	mu         sync.Mutex
	numbers    []station.TicketNumber // ascending
	seats      map[station.DepartureID]SeatSet
	seatCounts map[station.Date]int // of the seats in seats, except children's places
	// seenLeases has every lease that this process has accepted from a peer, or has released without getting it.
	seenLeases map[station.DepartureID]map[legLease]bool
	holds      map[int64][]station.Claim // by token; held seats stay in seats
	// A checkout lasts from a change to seats in memory until it is journaled or has failed. Both counts only grow.
	startedCheckouts  int
	finishedCheckouts int
}

// New returns the inventory of owner, with resources in it.
func New(owner station.TerminalID, resources station.ReservedResources) *Inventory {
	inventory := &Inventory{
		owner:      owner,
		seats:      map[station.DepartureID]SeatSet{},
		seatCounts: map[station.Date]int{},
		seenLeases: map[station.DepartureID]map[legLease]bool{},
		holds:      map[int64][]station.Claim{},
	}
	inventory.Add(resources)
	return inventory
}

// Add puts resources into the inventory. Adding one twice has no further effect.
func (i *Inventory) Add(resources station.ReservedResources) {
	if len(resources.Numbers)+len(resources.Seats) == 0 {
		return
	}
	i.mu.Lock()
	defer i.mu.Unlock()
	if len(resources.Numbers) > 0 {
		i.numbers = append(i.numbers, resources.Numbers...)
		slices.Sort(i.numbers)
		i.numbers = slices.Compact(i.numbers)
	}
	for _, claim := range resources.Seats {
		claim.Kind = station.ClaimAllotted
		claim.Owner = int64(i.owner)
		i.updateSeats(claim, SeatSet.Add)
	}
}

// Count returns how many numbers and seats the inventory has. Children's places are not counted.
func (i *Inventory) Count() (numberCount, seatCount int) {
	i.mu.Lock()
	defer i.mu.Unlock()
	for _, count := range i.seatCounts {
		seatCount += count
	}
	return len(i.numbers), seatCount
}

// Numbers returns the block, ascending.
func (i *Inventory) Numbers() []station.TicketNumber {
	i.mu.Lock()
	defer i.mu.Unlock()
	return slices.Clone(i.numbers)
}

// TakeNumbers removes and returns the lowest count numbers. If there are fewer, it removes none and reports false.
func (i *Inventory) TakeNumbers(count int) ([]station.TicketNumber, bool) {
	i.mu.Lock()
	defer i.mu.Unlock()
	if len(i.numbers) < count {
		return nil, false
	}
	taken := slices.Clone(i.numbers[:count])
	i.numbers = i.numbers[count:]
	return taken, true
}

// RemoveNumbers removes and returns the numbers that match.
func (i *Inventory) RemoveNumbers(match func(station.TicketNumber) bool) []station.TicketNumber {
	i.mu.Lock()
	defer i.mu.Unlock()
	var removed, retained []station.TicketNumber
	for _, number := range i.numbers {
		if match(number) {
			removed = append(removed, number)
		} else {
			retained = append(retained, number)
		}
	}
	i.numbers = retained
	return removed
}
