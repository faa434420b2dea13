package allocator

import (
	"slices"

	"wicket/station"
	"wicket/station/storage"
)

// buildMissingRequest asks for the numbers, order sequence and pickup index that entry still needs.
func (a *Allocation) buildMissingRequest(entry *station.Entry) storage.AllocateRequest {
	if entry == nil {
		return storage.AllocateRequest{}
	}
	request := storage.AllocateRequest{NumberCount: len(entry.Tickets) - len(a.numbers)}
	if entry.Order == nil {
		return request
	}
	if a.orderSequence == 0 && !a.skipOrderSequence {
		request.OrderDay = entry.Day
	}
	if entry.Order.Pickup.Pool != a.pool {
		request.Pool = entry.Order.Pickup.Pool
	}
	return request
}

// allocateNumbers allocates whatever entry still needs besides seats.
func (a *Allocation) allocateNumbers(entry *station.Entry, mode station.Mode) (err error) {
	request := a.buildMissingRequest(entry)
	if request.NumberCount == 0 && request.Pool == 0 {
		return nil
	}
	if mode == station.ModeOnline {
		_, err = a.allocateFromCache(request)
		return err
	}
	var result storage.AllocateResult
	if request.Pool != 0 {
		result.PoolIndex, err = a.allocator.nextLocalPoolIndex(request.Pool)
		if err != nil {
			return err
		}
	}
	if a.areFromBlock {
		result.Numbers, err = a.takeFromBlock(request.NumberCount, mode)
	} else {
		result.Numbers, err = a.allocator.nextLocalNumbers(request.NumberCount)
	}
	if err != nil {
		return err
	}
	return a.addResult(request, result)
}

// allocateFromCache has the shared cache serve request, and repairs any counter that it has lost.
// It returns the allocated seats, which are nil if too few of the candidates were free.
func (a *Allocation) allocateFromCache(request storage.AllocateRequest) ([]station.Seat, error) {
	for !a.isPastDeadline() {
		a.allocator.setPlausibleLimits(&request)
		result, err := a.allocator.cacheAllocator.Do(request)
		switch {
		case err != nil || result.Failure == storage.FailureNoSeats:
			return nil, err
		case result.Failure == storage.FailureNoCounter:
			_, err = a.allocator.RepairCounter(a.allocator.ctx, 0)
		case result.Failure == storage.FailureNoCursor:
			err = a.allocator.repairCursor(request.Pool)
		default:
			return result.Seats, a.addResult(request, result)
		}
		if err != nil {
			return nil, err
		}
	}
	return nil, station.NewBusyError()
}

func (a *Allocation) addResult(request storage.AllocateRequest, result storage.AllocateResult) error {
	if request.OrderDay != 0 {
		a.orderSequence = result.Sequence
	}
	if request.Pool != 0 {
		a.pool = request.Pool
		a.poolIndex = result.PoolIndex
	}
	if len(result.Numbers) < request.NumberCount {
		return station.NewSequenceEndedError()
	}
	a.numbers = append(a.numbers, result.Numbers...)
	return nil
}

// takeFromBlock takes count numbers from the inventory. If the ledger is reachable, it first refills a
// block that would fall below its minimum, so that an outage at any moment finds that many numbers.
func (a *Allocation) takeFromBlock(count int, mode station.Mode) ([]station.TicketNumber, error) {
	allocator := a.allocator
	for {
		var fillErr error
		minCount := allocator.client.Catalog().Rules.MinBlockCount() + count
		currentCount, _ := allocator.inventory.Count()
		if currentCount < minCount && mode != station.ModeOffline && !a.isPastDeadline() {
			counter := allocator.pipeline.Session.LedgerStatus().HighestAllocated
			fillErr = allocator.FillBlock(allocator.ctx, minCount, counter, a.deadline)
		}
		numbers, ok := allocator.inventory.TakeNumbers(count)
		switch {
		case ok:
			return numbers, nil // A block that could not be refilled is still used up.
		case fillErr != nil:
			return nil, fillErr
		case mode == station.ModeOffline:
			return nil, allocator.NewBlockEmptyError()
		case a.isPastDeadline():
			return nil, station.NewBusyError()
		}
	}
}

// repairNumbers drops the numbers that the ledger has registered, and advances the counter past them.
func (a *Allocation) repairNumbers() error {
	allocator := a.allocator
	taken, err := allocator.numberStore.FilterRegistered(allocator.ctx, a.numbers)
	if err != nil || len(taken) == 0 {
		return err
	}
	a.numbers = slices.DeleteFunc(a.numbers, func(number station.TicketNumber) bool {
		return slices.Contains(taken, number)
	})
	if a.areFromBlock {
		return nil
	}
	_, err = allocator.RepairCounter(allocator.ctx, slices.Max(taken))
	return err
}

// releaseNumbers returns the numbers to their source, so that the next sale uses them and no gap is left.
func (a *Allocation) releaseNumbers() {
	allocator := a.allocator
	switch {
	case len(a.numbers) == 0:
	case a.areFromBlock:
		allocator.inventory.Add(station.ReservedResources{Numbers: a.numbers})
	case allocator.client.IsStandalone():
		allocator.localCounters.returnNumbers(a.numbers)
	default:
		_ = allocator.cache.ReturnNumbers(allocator.ctx, a.numbers) // On failure the sweep records them as skipped.
	}
	a.numbers = nil
}
