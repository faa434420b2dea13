package ledger

import (
	"context"
	"errors"

	"wicket/station"
	"wicket/station/storage"
)

// maxStepwiseStatements limits the round trips that identify the rejection of a batch. On a slow link,
// many more would always exceed the caller's timeout, so the caller has to bisect a longer batch instead.
const maxStepwiseStatements = 32

var errOverlapTimeout = errors.New("the transaction rolled back to release its locks for the previous one")

// Apply commits all of attempts, in order, or none. See [storage.EntryWriter] for its errors.
func (l *Ledger) Apply(ctx context.Context, fence storage.Fence, attempts []*storage.Attempt) error {
	statements := buildApply(fence, attempts)
	err := l.tryCommitAfter(ctx, statements, fence.After)
	if errors.Is(err, errUnidentifiedViolation) {
		err = l.diagnoseViolation(ctx, statements, fence.Writer, attempts)
	}
	return wrapError("apply entries", err)
}

// tryCommitAfter is tryCommit, but does not commit or return until previousDone, which may be nil, is closed.
// If the engine has concurrent writers, all statements but the first, which updates the fence, run before that.
func (l *Ledger) tryCommitAfter(ctx context.Context, statements []statement, previousDone <-chan struct{}) error {
	if previousDone == nil {
		return l.tryCommit(ctx, statements)
	}
	if l.dialect.commitOverlapped == nil {
		<-previousDone
		return l.tryCommit(ctx, statements)
	}
	err := l.dialect.commitOverlapped(ctx, statements[1:], previousDone, statements[:1])
	<-previousDone
	if errors.Is(err, errOverlapTimeout) {
		return l.tryCommit(ctx, statements)
	}
	return l.classifyError(err, errUnidentifiedViolation)
}

// diagnoseViolation finds out why statements, which apply attempts, violated a constraint.
// If the cause has gone or could be removed, it commits them and returns nil.
func (l *Ledger) diagnoseViolation(
	ctx context.Context, statements []statement, writer station.TerminalID, attempts []*storage.Attempt,
) error {
	if err := l.findRejectedEntries(ctx, writer, attempts); err != nil {
		return err
	}
	if err := l.unarchiveChangedOrders(ctx, attempts); err != nil {
		return err
	}
	return l.retryStepwise(ctx, statements, writer, attempts)
}

// retryStepwise runs statements again one at a time, so that a violated constraint gets its own rejection.
func (l *Ledger) retryStepwise(
	ctx context.Context, statements []statement, writer station.TerminalID, attempts []*storage.Attempt,
) error {
	if len(attempts) > 1 && len(statements) > maxStepwiseStatements {
		return errUnidentifiedViolation
	}
	if err := l.unarchiveChangedOrders(ctx, attempts); err != nil {
		return storage.ErrLockTimeout // None of attempts was committed, so the caller may retry.
	}
	err := l.commitStepwise(ctx, statements...)
	if !errors.Is(err, storage.ErrKeyTaken) {
		return err
	}
	// An entry that the ledger already has violates a key of the same table as a taken idempotency key does.
	rejected := storage.BatchError{}
	if err := l.findStoredEntries(ctx, writer, attempts, rejected); err != nil {
		return storage.ErrLockTimeout
	}
	if len(rejected) > 0 {
		return rejected
	}
	return err
}

// buildApply returns the statements that update fence and apply attempts. The first one is the fence's.
func buildApply(fence storage.Fence, attempts []*storage.Attempt) []statement {
	statements := []statement{buildFenceUpdate(fence, attempts)}
	for len(attempts) > 0 {
		groupSize := countMergeable(attempts)
		builder := newBatchBuilder(fence)
		for _, attempt := range attempts[:groupSize] {
			builder.addAttempt(attempt)
		}
		statements = append(statements, builder.buildStatements()...)
		attempts = attempts[groupSize:]
	}
	return statements
}

// countMergeable returns how many of the first attempts can share statements. Consecutive sales can,
// and so can refunds and notices. Any other entry may depend on those before it, so it has its own.
func countMergeable(attempts []*storage.Attempt) int {
	kind := attempts[0].Kind
	if kind != station.KindSale && kind != station.KindRefund && kind != station.KindDepartureChange {
		return 1
	}
	count := 1
	for count < len(attempts) && attempts[count].Kind == kind {
		count++
	}
	return count
}

// buildFenceUpdate returns the statement that checks fence, and records its commit sequence number and the highest
// number that attempts took from the counter. It also fails if one of those numbers has been swept.
func buildFenceUpdate(fence storage.Fence, attempts []*storage.Attempt) statement {
	var highestAllocated station.TicketNumber
	lowestUnprinted := station.LastTicketNumber + 1
	for _, attempt := range attempts {
		if attempt.FromBlock || attempt.ConflictOnly {
			continue
		}
		for i := range attempt.Tickets {
			number := attempt.Tickets[i].Number
			highestAllocated = max(highestAllocated, number)
			if !attempt.Replayed {
				lowestUnprinted = min(lowestUnprinted, number)
			}
		}
	}
	// If the condition fails, the CASE gives NULL, which the column mark rejects.
	const query = "UPDATE fences SET drawn = CASE WHEN drawn < ? THEN ? ELSE drawn END," +
		" mark = CASE WHEN mark >= ? AND mark < ? AND revision <= ? AND format <= ? AND " + isNotLoadingDump +
		" AND (SELECT swept FROM sweep) < ? THEN ? END WHERE terminal = ?"
	update := newStatement(query, highestAllocated, highestAllocated,
		fence.Confirmed, fence.CommitSeq, fence.Revision, CurrentFormat,
		lowestUnprinted, fence.CommitSeq, fence.Writer)
	return update.rejectWith(storage.ErrStaleFence)
}
