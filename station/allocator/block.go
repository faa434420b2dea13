package allocator

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"wicket/station"
	"wicket/station/internal/ctxutil"
	"wicket/station/storage"
)

// BlockLead is how far ahead of the counter a block is reserved: five days at 20,000 tickets a day.
// A block therefore leaves no gap in the daily sequence.
const BlockLead = 100_000

const maxReserveRetryDelay = 20 * time.Millisecond

// FillBlock refills the block to its configured size if it has fewer than minCount numbers.
// counter is the ticket counter's current value.
func (a *Allocator) FillBlock(
	ctx context.Context, minCount int, counter station.TicketNumber, deadline time.Time,
) error {
	a.fillBlockMu.Lock()
	defer a.fillBlockMu.Unlock()
	currentCount, _ := a.inventory.Count()
	if currentCount >= minCount {
		return nil
	}
	targetCount := max(a.client.Catalog().Rules.BlockSize, minCount)
	return a.ReserveNumbers(ctx, targetCount-currentCount, counter, deadline)
}

// ReserveNumbers adds count numbers ahead of counter to the block, or as many as the sequence has left.
// It retries until deadline while other terminals take the same range first.
func (a *Allocator) ReserveNumbers(
	ctx context.Context, count int, counter station.TicketNumber, deadline time.Time,
) error {
	lead := min(BlockLead, (station.LastTicketNumber-counter)/2)
	for {
		first, err := a.numberStore.FindBlockStart(ctx, counter+lead+1)
		if err != nil {
			return err
		}
		if first > station.LastTicketNumber {
			return station.NewSequenceEndedError()
		}
		last := min(first+station.TicketNumber(count)-1, station.LastTicketNumber)
		entry := a.pipeline.NewEntry(station.KindStock)
		entry.ReservedNumbers = []station.NumberRange{{First: first, Last: last}}
		err = a.pipeline.Commit(entry, station.AnyRevision)
		if errors.Is(err, storage.ErrInDoubt) {
			return station.ErrUnreachable // The reservation is in doubt, but the sale that needs it is not.
		}
		if !errors.Is(err, storage.ErrNumberTaken) || time.Now().After(deadline) {
			return err
		}
		_ = ctxutil.Sleep(ctx, rand.N(maxReserveRetryDelay)) // If ctx has ended, the next query fails.
	}
}

// NewBlockEmptyError returns the error of an offline terminal that has no numbers left.
// It names a terminal of the station that has, if one is in reach.
func (a *Allocator) NewBlockEmptyError() error {
	for _, info := range a.transfers.ListPeers(a.transfers.IsLocal) {
		if info.IsReachable && info.Status.NumberCount > 0 {
			return station.Errorf(station.CodeNoNumbers,
				"this terminal has used all its offline ticket numbers; sell at %s until the ledger is back", info.Name)
		}
	}
	return station.Errorf(station.CodeNoNumbers,
		"this terminal has used all its offline ticket numbers, and sells again when the ledger is back")
}
