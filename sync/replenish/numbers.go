package replenish

import (
	"context"
	"errors"
	"slices"
	"time"

	"wicket/station"
	"wicket/station/allocator"
)

const (
	// advanceBatchSize limits the numbers that one transaction moves, because the terminal's sales wait for it.
	advanceBatchSize = 1000
	// advanceLead is added to allocator.BlockLead for numbers that are moved, so that a block seldom moves.
	advanceLead = 4 * allocator.BlockLead
	// reserveTimeout limits the retries of one reservation that races with other terminals'.
	reserveTimeout = 8 * time.Second
)

// MaintainNumbers repairs the ticket counter, registers unused numbers as skipped,
// and keeps the block full and ahead of the counter.
func (r *Replenisher) MaintainNumbers(ctx context.Context) error {
	counter, err := r.allocator.RepairCounter(ctx, 0)
	isOnlyCacheDown := errors.Is(err, station.ErrUnreachable) && r.pipeline.Session.IsTrusted()
	if err != nil && !isOnlyCacheDown {
		return station.WrapError("repair the counter", err)
	}
	gracePeriod := time.Duration(r.client.Catalog().Rules.SkipGraceSeconds) * time.Second
	sweepErr := r.numberStore.Sweep(ctx, counter, gracePeriod)
	if r.client.IsStandalone() {
		return sweepErr
	}
	return errors.Join(sweepErr, r.maintainBlock(ctx, counter))
}

func (r *Replenisher) maintainBlock(ctx context.Context, counter station.TicketNumber) error {
	if err := r.verifyBlock(ctx); err != nil {
		return station.WrapError("verify the block", err)
	}
	if err := r.advanceBlock(ctx, counter); err != nil {
		return station.WrapError("advance the block", err)
	}
	minCount := r.client.Catalog().Rules.BlockRefillCount()
	err := r.allocator.FillBlock(ctx, minCount, counter, time.Now().Add(reserveTimeout))
	if station.GetErrorCode(err) == station.CodeNoNumbers {
		return nil // The terminal's status already warns of the sequence's end.
	}
	return station.WrapError("fill the block", err)
}

// verifyBlock discards the numbers that the ledger does not reserve for this terminal, as after a restore.
func (r *Replenisher) verifyBlock(ctx context.Context) error {
	inputs := r.CurrentInputs()
	if inputs == r.verifiedInputs {
		return nil
	}
	local := r.inventory.Numbers() // Read before the ledger, so that a concurrent reservation is not discarded.
	reserved, err := r.numberStore.ListReservedNumbers(ctx, r.terminal.ID)
	if err != nil {
		return err
	}
	r.verifiedInputs = inputs
	lost := r.inventory.RemoveNumbers(func(number station.TicketNumber) bool {
		_, wasLocal := slices.BinarySearch(local, number)
		_, isReserved := slices.BinarySearch(reserved, number)
		return wasLocal && !isReserved
	})
	return r.pipeline.DiscardResources(station.ReservedResources{Numbers: lost})
}

// advanceBlock swaps the numbers that counter is approaching for numbers further ahead.
// It reserves before it returns any, so that an outage in between finds a full block.
func (r *Replenisher) advanceBlock(ctx context.Context, counter station.TicketNumber) error {
	remainingCount := station.LastTicketNumber - counter
	if remainingCount < 2*allocator.BlockLead {
		return nil
	}
	nearNumbers := slices.DeleteFunc(r.inventory.Numbers(), func(number station.TicketNumber) bool {
		return number <= counter || number >= counter+allocator.BlockLead/2
	})
	base := counter + min(advanceLead, remainingCount/8)
	for batch := range slices.Chunk(nearNumbers, advanceBatchSize) {
		if err := r.allocator.ReserveNumbers(ctx, len(batch), base, time.Now().Add(reserveTimeout)); err != nil {
			return err
		}
		returned := r.inventory.RemoveNumbers(func(number station.TicketNumber) bool {
			_, isInBatch := slices.BinarySearch(batch, number)
			return isInBatch
		})
		entry := r.pipeline.NewEntry(station.KindStock)
		entry.ReturnedNumbers = station.MergeRanges(returned)
		if err := r.pipeline.Enqueue(entry); err != nil {
			return err
		}
	}
	return nil
}
