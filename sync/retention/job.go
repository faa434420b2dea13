// Package retention erases passengers' personal data once it is older than the personal_days rule.
package retention

import (
	"context"
	"errors"
	"time"

	"wicket/station"
	"wicket/station/client"
	"wicket/station/storage"
)

const (
	batchSize = 100 // entries in one transaction
	// backgroundBatchDelay separates the batches of RunOnce, so that sales can use the ledger.
	backgroundBatchDelay = 200 * time.Millisecond
	runInterval          = time.Hour
)

// Ledger is the part of the ledger that a Job uses.
type Ledger interface {
	// ErasePersonalData processes up to limit entries whose rides were before cutoff, and returns their count.
	ErasePersonalData(ctx context.Context, cutoff station.Date, limit int) (int, error)
	// FindSalesDayBefore returns the latest business day before date on which a ticket was sold, or zero.
	FindSalesDayBefore(ctx context.Context, date station.Date) (station.Date, error)
	// GetServerTime returns the time on the ledger's server.
	GetServerTime(ctx context.Context) (time.Time, error)
}

// Journal is the part of a terminal's journal that a Job uses.
type Journal interface {
	// ErasePersonalData erases the personal data of rides before cutoff.
	ErasePersonalData(ctx context.Context, cutoff station.Date) error
}

// Job erases personal data from the ledger and from the journal of one data directory.
type Job struct {
	Client  *client.Client
	Ledger  Ledger
	Journal Journal
}

// Run calls RunOnce immediately and then every runInterval, until ctx ends.
func (j Job) Run(ctx context.Context) {
	for ctx.Err() == nil {
		err := j.RunOnce(ctx)
		if err != nil && ctx.Err() == nil && !errors.Is(err, station.ErrUnreachable) {
			j.Client.Log.Warn("erasing personal data", "cause", err)
		}
		sleepContext(ctx, runInterval)
	}
}

// RunOnce erases the data that has expired, with a delay between batches.
//
// A standalone station has only one clock, which may be wrong, and erasure cannot be undone. So the
// data's age is counted only up to the day after the last day with a sale, not including today.
func (j Job) RunOnce(ctx context.Context) error {
	cutoffByClock, err := j.GetCutoff(ctx)
	if err != nil {
		return err
	}
	lastSalesDay, err := j.Client.LedgerBreaker.Query(ctx, func(ctx context.Context) (station.Date, error) {
		return j.Ledger.FindSalesDayBefore(ctx, j.Client.Today())
	})
	if err != nil || lastSalesDay == 0 {
		return err
	}
	cutoffBySales := lastSalesDay.Add(1 - j.Client.Catalog().Rules.PersonalDays)
	entryCount, err := j.eraseInBatches(ctx, min(cutoffByClock, cutoffBySales), backgroundBatchDelay)
	if entryCount > 0 {
		j.Client.Log.Info("erased personal data", "entries", entryCount)
	}
	return err
}

// GetCutoff returns the first date whose rides keep their personal data.
// It uses the ledger's clock or the local one, whichever is earlier.
func (j Job) GetCutoff(ctx context.Context) (station.Date, error) {
	serverTime, err := j.Client.LedgerBreaker.Query(ctx, j.Ledger.GetServerTime)
	if err != nil {
		return 0, err
	}
	catalog := j.Client.Catalog()
	today := min(catalog.BusinessDay(serverTime), catalog.BusinessDay(j.Client.Clock.Local()))
	return today.Add(-catalog.Rules.PersonalDays), nil
}

// EraseBefore erases the personal data of rides before cutoff, with no delay between batches.
// It returns the number of ledger entries that it processed.
func (j Job) EraseBefore(ctx context.Context, cutoff station.Date) (int, error) {
	return j.eraseInBatches(ctx, cutoff, 0)
}

// eraseInBatches erases from the ledger until nothing before cutoff is left, and then from the journal.
func (j Job) eraseInBatches(ctx context.Context, cutoff station.Date, batchDelay time.Duration) (int, error) {
	totalCount := 0
	for ctx.Err() == nil {
		// This call also rejects a ledger of another format, and refreshes the catalog's erased records.
		isRecovering, _, err := j.Client.GetRecoveryStatus(ctx)
		if err != nil {
			return totalCount, err
		}
		if isRecovering {
			return totalCount, station.NewRecoveringError()
		}
		entryCount, err := j.Client.LedgerBreaker.Query(ctx, func(ctx context.Context) (int, error) {
			return j.Ledger.ErasePersonalData(ctx, cutoff, batchSize)
		})
		switch {
		case errors.Is(err, storage.ErrLockTimeout):
			// Another terminal is erasing the same rows, so retry.
		case err != nil:
			return totalCount, err
		case entryCount == 0:
			return totalCount, j.Journal.ErasePersonalData(ctx, cutoff)
		default:
			totalCount += entryCount
		}
		sleepContext(ctx, batchDelay)
	}
	return totalCount, ctx.Err()
}

// sleepContext waits for duration, or until ctx ends.
func sleepContext(ctx context.Context, duration time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
}
