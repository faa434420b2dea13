// Package archive moves the orders of closed years out of the tables that sales write to, while sales continue.
package archive

import (
	"context"
	"errors"
	"slices"
	"time"

	"wicket/station"
	"wicket/station/client"
	"wicket/station/storage"
)

const (
	// closingDelayDays is the time from the end of a year until it is closed. Its last trips have arrived by then.
	closingDelayDays = 31
	minYear          = 1970
	// batchSize, in orders, keeps each transaction to tens of milliseconds, because sales wait for it.
	batchSize = 100
	// maxRetries limits the consecutive retries of a batch after a lock timeout or a concurrent change.
	maxRetries = 20
)

// Ledger is the part of the ledger that an Archiver uses.
type Ledger interface {
	// ListUnarchivedOrders returns, by ascending ID, up to limit orders of business days
	// through lastDay whose IDs are above afterID and below beforeID.
	ListUnarchivedOrders(
		ctx context.Context, lastDay station.Date, afterID, beforeID station.OrderID, limit int,
	) ([]station.Order, error)
	// FilterConflicted returns those of numbers that a conflict names, whether it is open or resolved.
	FilterConflicted(ctx context.Context, numbers []station.TicketNumber) ([]station.TicketNumber, error)
	// ArchiveOrders moves all of orders or none.
	// It returns storage.ErrVersionMismatch if one has changed since it was read.
	ArchiveOrders(ctx context.Context, orders []station.Order) error
}

// Archiver archives one group's ledger.
type Archiver struct {
	Client *client.Client
	Ledger Ledger
	// OnProgress, if not nil, is called with the counts so far after each batch.
	OnProgress func(Result)
}

// Result counts the orders of a run.
type Result struct {
	ThroughYear   int `json:"through"`
	ArchivedCount int `json:"moved"`
	// RetainedCount counts the orders that have a ticket for a later year, or one that a conflict names.
	RetainedCount int `json:"kept"`
}

// LastClosedYear returns the latest year that can be archived.
func (a Archiver) LastClosedYear() int {
	return a.Client.Today().Add(-closingDelayDays).At(0, time.UTC).Year() - 1
}

// Run archives all years up to and including year. It keeps no state, so an interrupted run can be repeated.
func (a Archiver) Run(ctx context.Context, year int) (Result, error) {
	result := Result{ThroughYear: year}
	lastClosedYear := a.LastClosedYear()
	if year < minYear || year > lastClosedYear {
		return result, station.Errorf(station.CodeInvalid,
			"%d is not a closed year; a year closes on 1 February, so give one up to %d", year, lastClosedYear)
	}
	lastDay := station.NewDate(time.Date(year, time.December, 31, 0, 0, 0, 0, time.UTC))
	var afterID station.OrderID
	retryCount := 0
	for {
		batchStart := time.Now()
		batch, err := a.archiveBatch(ctx, lastDay, afterID)
		switch {
		case err == nil && batch.lastID == 0:
			return result, nil
		case err == nil:
			result.ArchivedCount += batch.archivedCount
			result.RetainedCount += batch.retainedCount
			afterID = batch.lastID
			retryCount = 0
		case errors.Is(err, storage.ErrStaleFence):
			return result, station.Errorf(station.CodeNeedsLedger,
				"the ledger is being restored; archive again when `wicket status` shows it whole")
		case isRetryable(err) && retryCount < maxRetries:
			retryCount++
		default:
			return result, station.Errorf(station.CodeNeedsLedger,
				"archiving stopped after %d orders (%v); nothing is lost. Run it again to go on",
				result.ArchivedCount, err.Error())
		}
		if a.OnProgress != nil {
			a.OnProgress(result)
		}
		time.Sleep(time.Since(batchStart)) // Use the ledger at most half of the time, to leave it to sales.
	}
}

func isRetryable(err error) bool {
	return errors.Is(err, storage.ErrLockTimeout) || errors.Is(err, storage.ErrVersionMismatch)
}

// batchResult is the result of archiveBatch.
type batchResult struct {
	lastID        station.OrderID // of the last order that was examined, or zero if none was left
	archivedCount int
	retainedCount int
}

// archiveBatch examines the next batchSize orders after afterID, and archives those that are complete by lastDay.
func (a Archiver) archiveBatch(
	ctx context.Context, lastDay station.Date, afterID station.OrderID,
) (batchResult, error) {
	// An order ID begins with its time, so this bound avoids a scan of the later years.
	beforeID := station.NewOrderID(lastDay.Add(closingDelayDays).At(0, time.UTC), 0)
	orders, err := a.Ledger.ListUnarchivedOrders(ctx, lastDay, afterID, beforeID, batchSize)
	if err != nil || len(orders) == 0 {
		return batchResult{}, err
	}
	archivable, err := a.filterArchivable(ctx, orders, lastDay)
	if err != nil {
		return batchResult{}, err
	}
	if len(archivable) > 0 {
		err := a.Client.LedgerBreaker.Do(ctx, func(ctx context.Context) error {
			return a.Ledger.ArchiveOrders(ctx, archivable)
		})
		if err != nil {
			return batchResult{}, err
		}
	}
	return batchResult{
		lastID:        orders[len(orders)-1].ID,
		archivedCount: len(archivable),
		retainedCount: len(orders) - len(archivable),
	}, nil
}

// filterArchivable returns those of orders that have no ticket for a date after lastDay, and none in a conflict.
func (a Archiver) filterArchivable(
	ctx context.Context, orders []station.Order, lastDay station.Date,
) ([]station.Order, error) {
	var numbers []station.TicketNumber
	for _, order := range orders {
		for _, ticket := range order.Tickets {
			numbers = append(numbers, ticket.Number)
		}
	}
	conflictedNumbers, err := a.Ledger.FilterConflicted(ctx, numbers)
	if err != nil {
		return nil, err
	}
	mustRetain := func(ticket station.Ticket) bool {
		return ticket.Departure.Date() > lastDay || slices.Contains(conflictedNumbers, ticket.Number)
	}
	var archivable []station.Order
	for _, order := range orders {
		if !slices.ContainsFunc(order.Tickets, mustRetain) {
			archivable = append(archivable, order)
		}
	}
	return archivable, nil
}
