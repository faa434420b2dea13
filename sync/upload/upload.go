// Package upload sends a terminal's backlog of queued entries to the ledger.
// What the ledger rejects becomes a conflict, and blocks no other entry.
package upload

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"

	"wicket/station"
	"wicket/station/client"
	"wicket/station/commit"
	"wicket/station/storage"
)

// Uploader uploads the backlog of one terminal. It is safe for concurrent use.
type Uploader struct {
	client   *client.Client
	pipeline *commit.Pipeline
	repairer *Repairer
	terminal station.Terminal

	// isComplete is true if the last Upload ran to its end and left no entry for later.
	isComplete atomic.Bool

	// mu serializes Upload, which keeps the entries in order, and guards outage. It is held during I/O.
	mu     sync.Mutex
	outage station.Outage // the one that has not been logged yet
}

// New returns the uploader of terminal.
func New(storeClient *client.Client, pipeline *commit.Pipeline, terminal station.Terminal) *Uploader {
	return &Uploader{client: storeClient, pipeline: pipeline, repairer: NewRepairer(storeClient), terminal: terminal}
}

// ResumeUpload calls Upload if the last one was incomplete, an entry is in doubt, or the terminal is offline.
func (u *Uploader) ResumeUpload(ctx context.Context) error {
	if u.isComplete.Load() && len(u.pipeline.ListInDoubt()) == 0 && u.pipeline.Session.IsTrusted() {
		return nil
	}
	return u.Upload(ctx)
}

// Upload resolves the entries that are in doubt, and then sends the backlog in order.
// An entry that the ledger rejects is repaired and sent again after the rest of its batch.
// Its batches alternate with those of live sales.
func (u *Uploader) Upload(ctx context.Context) error {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.isComplete.Store(false)
	if !u.pipeline.Session.IsTrusted() {
		u.outage.ExtendTo(u.client.Now())
		return station.ErrUnreachable
	}
	if err := u.pipeline.ResolveInDoubt(); err != nil {
		return err
	}
	hasDeferred := false
	var after station.Seq
	for ctx.Err() == nil {
		entries, err := u.pipeline.NextBacklogBatch(after)
		if err != nil {
			return err
		}
		if len(entries) == 0 {
			u.isComplete.Store(!hasDeferred)
			return u.logOutage()
		}
		after = entries[len(entries)-1].Seq
		deferredCount, err := u.uploadBatch(ctx, entries)
		if err != nil {
			return err
		}
		hasDeferred = hasDeferred || deferredCount > 0
	}
	return ctx.Err()
}

// uploadBatch sends entries, and returns how many of them it left for a later Upload.
func (u *Uploader) uploadBatch(ctx context.Context, entries []*station.Entry) (deferredCount int, err error) {
	session := u.pipeline.Session
	var attempts []*storage.Attempt
	for _, attempt := range storage.NewAttempts(entries...) {
		if attempt.Kind == station.KindStock && session.IsCopy() {
			u.pipeline.MarkUploaded(attempt) // Only the original may release the reserved resources.
			continue
		}
		if err := u.checkLoss(ctx, attempt); err != nil {
			return 0, err
		}
		CheckAgainstCatalog(attempt, u.client.Catalog())
		attempts = append(attempts, attempt)
	}

	var removed, added []station.Claim
	defer func() { u.client.MirrorClaims(removed, added) }()
	for i, result := range u.pipeline.Sender.Send(attempts) {
		attempt := attempts[i]
		if storage.IsPermanentRejection(result) {
			result = u.repairer.CommitOrConflict(ctx, attempt, u.sendOne)
		}
		switch {
		case errors.Is(result, errDependencyMissing):
			deferredCount++
		case result == nil, errors.Is(result, storage.ErrAlreadyCommitted), errors.Is(result, ErrRedundant):
			attempt.CommitSeq = max(attempt.CommitSeq, session.ConfirmedCommitSeq())
			u.pipeline.MarkUploaded(attempt)
			u.outage.AddEntry(attempt.Entry)
			removed = append(removed, attempt.RemovedClaims...)
			added = append(added, attempt.AddedClaims...)
		default:
			return deferredCount, result
		}
	}
	return deferredCount, nil
}

func (u *Uploader) sendOne(_ context.Context, attempt *storage.Attempt) error {
	return u.pipeline.Sender.Send([]*storage.Attempt{attempt})[0]
}

// logOutage writes an outage that has ended to the audit log, under the business day of its end. It follows
// the backlog, because only then is the count complete and a copied journal detected. The caller holds u.mu.
func (u *Uploader) logOutage() error {
	outage := u.outage
	u.outage = station.Outage{}
	if !outage.IsSignificant() || !u.pipeline.Session.IsActive() {
		return nil
	}
	entry := u.pipeline.NewEntry(station.KindAuditEvent)
	entry.Day = u.client.Catalog().BusinessDay(outage.Until)
	entry.AuditEvent = outage.NewAuditEvent(u.terminal.Name)
	err := u.pipeline.Commit(entry, station.AnyRevision)
	if errors.Is(err, station.ErrUnreachable) {
		u.outage = outage // The outage continues.
	}
	return station.WrapError("log the outage", err)
}
