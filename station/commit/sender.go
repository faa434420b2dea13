package commit

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"wicket/station"
	"wicket/station/batch"
	"wicket/station/client"
	"wicket/station/internal/ctxutil"
	"wicket/station/storage"
)

const (
	// commitTimeout is how long Send retries a batch that the ledger cannot take, before it trips the breaker.
	commitTimeout = 8 * time.Second
	maxRetryDelay = 10 * time.Millisecond
)

// Sender applies a terminal's entries to the ledger, in fenced transactions that commit in the order of
// their commit sequence numbers. It is safe for concurrent use.
type Sender struct {
	ctx     context.Context
	client  *client.Client
	ledger  storage.EntryWriter
	session *Session

	// mu makes taking a slot and taking a commit sequence number one step, so that the two orders agree.
	mu       sync.Mutex
	lastSlot commitSlot
}

// commitSlot is a transaction's position in the commit order.
type commitSlot struct {
	done         chan struct{} // closed when this transaction and all earlier ones have ended
	hasOnlySales bool
}

func newSender(ctx context.Context, storeClient *client.Client, session *Session) *Sender {
	initialSlot := commitSlot{done: make(chan struct{})}
	close(initialSlot.done)
	return &Sender{ctx: ctx, client: storeClient, ledger: storeClient.Ledger, session: session, lastSlot: initialSlot}
}

// Send applies attempts in order, and returns the result of each: nil, a storage.Rejection,
// storage.ErrInDoubt or station.ErrUnreachable. One rejected entry does not fail the others.
func (s *Sender) Send(attempts []*storage.Attempt) []error {
	if len(attempts) == 0 {
		return nil
	}
	results := make(sendResults, len(attempts))
	s.sendBatch(slices.Clone(attempts), results, time.Now().Add(commitTimeout))
	return batch.MapResults(attempts, results)
}

// sendResults has the error of each attempt that did not commit.
type sendResults map[*storage.Attempt]error

func (r sendResults) setAll(attempts []*storage.Attempt, err error) {
	for _, attempt := range attempts {
		r[attempt] = err
	}
}

// sendBatch sends attempts until each has a result. It reports whether later entries may follow them,
// which they may not if these are in doubt or must be sent again.
func (s *Sender) sendBatch(attempts []*storage.Attempt, results sendResults, deadline time.Time) (mayContinue bool) {
	for len(attempts) > 0 {
		err := s.applyOnce(attempts)
		batchError, isBatchError := errors.AsType[storage.BatchError](err)
		rejection, isRejection := errors.AsType[storage.Rejection](err)
		switch {
		case err == nil:
			return true
		case isBatchError:
			attempts = s.removeRejected(attempts, batchError, results)
		case isRejection && rejection != storage.ErrStaleFence && rejection != storage.ErrLockTimeout:
			return s.bisectBatch(attempts, rejection, results, deadline)
		case !isRejection && !errors.Is(err, storage.ErrUnsent):
			results.setAll(attempts, fmt.Errorf("%w: %s", storage.ErrInDoubt, err.Error()))
			return false
		case !s.prepareRetry(err, deadline):
			results.setAll(attempts, station.ErrUnreachable)
			return false
		case rejection == storage.ErrStaleFence && slices.ContainsFunc(attempts, s.isStale):
			results.setAll(attempts, storage.ErrStaleFence) // All of them, to keep their order.
			return false
		}
	}
	return true
}

// bisectBatch finds the entries that caused rejection, by sending each half of attempts separately.
func (s *Sender) bisectBatch(
	attempts []*storage.Attempt, rejection storage.Rejection, results sendResults, deadline time.Time,
) (mayContinue bool) {
	if len(attempts) == 1 || rejection == storage.ErrDiskFailure {
		results.setAll(attempts, rejection)
		return true
	}
	middle := len(attempts) / 2
	if !s.sendBatch(attempts[:middle], results, deadline) {
		results.setAll(attempts[middle:], station.ErrUnreachable)
		return false
	}
	return s.sendBatch(attempts[middle:], results, deadline)
}

// removeRejected records the results that batchError has, and returns the other attempts.
func (s *Sender) removeRejected(
	attempts []*storage.Attempt, batchError storage.BatchError, results sendResults,
) []*storage.Attempt {
	var remaining []*storage.Attempt
	for _, attempt := range attempts {
		entryError, isRejected := batchError[attempt.ID]
		if !isRejected {
			remaining = append(remaining, attempt)
			continue
		}
		results[attempt] = entryError.Rejection
		attempt.CommitSeq = entryError.CommitSeq
		s.session.confirmCommitSeq(entryError.CommitSeq)
		if entryError.Rejection == storage.ErrSeqConflict {
			s.session.markAsCopy()
		}
	}
	return remaining
}

func (s *Sender) isStale(attempt *storage.Attempt) bool {
	return attempt.Revision < s.client.Catalog().Revision
}

// prepareRetry reports whether a transaction that certainly did not commit, because of cause, may be sent again.
func (s *Sender) prepareRetry(cause error, deadline time.Time) bool {
	if time.Now().After(deadline) {
		s.client.LedgerBreaker.Trip(cause)
		return false
	}
	if errors.Is(cause, storage.ErrStaleFence) {
		_, err := s.session.CheckIn(s.ctx)
		return err == nil && s.session.IsTrusted()
	}
	if !s.session.IsTrusted() {
		return false
	}
	return ctxutil.Sleep(s.ctx, rand.N(maxRetryDelay)) == nil
}

// applyOnce runs one transaction.
func (s *Sender) applyOnce(attempts []*storage.Attempt) error {
	fence, releaseSlot := s.acquireSlot(attempts)
	defer releaseSlot()
	if !s.session.IsTrusted() {
		return storage.ErrUnsent
	}
	if err := s.ledger.Apply(s.ctx, fence, attempts); err != nil {
		return err
	}
	s.session.confirmCommitSeq(fence.CommitSeq)
	for _, attempt := range attempts {
		attempt.CommitSeq = fence.CommitSeq
	}
	return nil
}

// acquireSlot returns the fence of a transaction of attempts. It waits for the previous transaction to
// end, unless both have only sales. Those seldom lock the same row, so the ledger can work on both at once.
func (s *Sender) acquireSlot(attempts []*storage.Attempt) (fence storage.Fence, release func()) {
	fence = storage.Fence{Writer: s.session.terminal, Revision: station.AnyRevision}
	slot := commitSlot{done: make(chan struct{}), hasOnlySales: true}
	for _, attempt := range attempts {
		fence.Revision = min(fence.Revision, attempt.Revision)
		slot.hasOnlySales = slot.hasOnlySales && attempt.Kind == station.KindSale
	}

	s.mu.Lock()
	previous := s.lastSlot
	s.lastSlot = slot
	fence.CommitSeq = s.session.NextCommitSeq()
	s.mu.Unlock()

	select {
	case <-previous.done:
	default:
		if previous.hasOnlySales && slot.hasOnlySales {
			fence.After = previous.done
		} else {
			<-previous.done
		}
	}
	fence.Confirmed = s.session.ConfirmedCommitSeq()
	return fence, func() {
		<-previous.done
		close(slot.done)
	}
}

// sendTombstones resolves attempts that are in doubt. A result is nil if the entry had committed,
// storage.ErrTombstoned if it now never can, and storage.ErrInDoubt if that is still unknown.
func (s *Sender) sendTombstones(attempts []*storage.Attempt) []error {
	tombstones := make([]*storage.Attempt, len(attempts))
	for i, attempt := range attempts {
		entry := &station.Entry{Metadata: attempt.Metadata, ID: attempt.ID, Kind: station.KindTombstone}
		tombstones[i] = &storage.Attempt{Entry: entry, Revision: station.AnyRevision}
	}
	isInDoubt := func(result error) bool { return errors.Is(result, storage.ErrInDoubt) }
	results := s.Send(tombstones)
	if slices.ContainsFunc(results, isInDoubt) {
		results = s.Send(tombstones) // A tombstone is idempotent, and one broken connection is no outage.
	}
	for i, result := range results {
		switch {
		case errors.Is(result, storage.ErrAlreadyCommitted):
			results[i] = nil
			attempts[i].CommitSeq = tombstones[i].CommitSeq
		case result == nil, errors.Is(result, storage.ErrTombstoned), errors.Is(result, storage.ErrSeqConflict):
			results[i] = storage.ErrTombstoned
		case isInDoubt(result):
			s.client.LedgerBreaker.Trip(result)
		default:
			results[i] = storage.ErrInDoubt
		}
	}
	return results
}
