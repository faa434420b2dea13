package upload

import (
	"context"

	"wicket/station"
	"wicket/station/storage"
)

// ReviewLoss reports corrupt entries, and closes a journal loss that needs no decision or has had one.
func (u *Uploader) ReviewLoss(ctx context.Context) error {
	if err := u.pipeline.QuarantineCorruptEntries(ctx); err != nil || !u.pipeline.Session.HasOpenLoss() {
		return err
	}
	if err := u.Upload(ctx); err != nil {
		return err
	}
	return u.pipeline.CloseResolvedLoss(ctx)
}

// checkLoss adds a conflict to an attempt that reports a loss, unless the ledger has every lost entry.
func (u *Uploader) checkLoss(ctx context.Context, attempt *storage.Attempt) error {
	loss := attempt.Loss
	if loss == nil {
		return nil
	}
	if err := u.restoreKeys(ctx, attempt.Entry); err != nil {
		return err
	}
	entryCount, err := u.client.Ledger.CountEntries(ctx, attempt.Terminal, loss.FirstSeq, loss.LastSeq)
	if err != nil {
		return station.WrapError("count the lost entries that the ledger has", err)
	}
	if !loss.OpenEnded && entryCount == int64(loss.LastSeq-loss.FirstSeq)+1 {
		return nil
	}
	attempt.AddLossConflict()
	if !u.client.IsStandalone() {
		return nil
	}
	// The ledger is on the same disk, and may have lost the same sales.
	return u.client.Ledger.SkipThrough(ctx, loss.MaxCounterNumber)
}

// restoreKeys copies the idempotency keys of the entries that report lists as lost from the ledger to the journal.
func (u *Uploader) restoreKeys(ctx context.Context, report *station.Entry) error {
	lastSeq := report.Loss.LastSeq
	if report.Loss.OpenEnded {
		lastSeq = report.Seq - 1
	}
	keys, err := u.client.Ledger.ListRequestKeys(ctx, report.Terminal, report.Loss.FirstSeq, lastSeq)
	if err != nil {
		return station.WrapError("list the keys of the lost entries", err)
	}
	return u.pipeline.RestoreKeys(keys, lastSeq)
}
