package app

import (
	"context"
	"sync"

	"wicket/station/storage"
	"wicket/sync/retention"
)

// NewRetentionJob returns the job that erases personal data from the ledger and from this terminal's journal.
func (a *App) NewRetentionJob() retention.Job {
	return retention.Job{Client: a.Client, Ledger: a.Ledger, Journal: a.Journal}
}

// startRetentionJob applies the personal_days rule in the background until Close.
func (a *App) startRetentionJob() { a.runUntilClose(a.NewRetentionJob().Run) }

// runUntilClose runs job in the background. Close cancels it, and waits for it.
func (a *App) runUntilClose(job func(context.Context)) {
	ctx, cancel := context.WithCancel(storage.WithBackgroundPriority(a.ctx))
	var goroutines sync.WaitGroup
	goroutines.Go(func() { job(ctx) })
	a.addCloser(func() error {
		cancel()
		goroutines.Wait()
		return nil
	})
}
