package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"wicket/station"
	"wicket/station/storage"
)

// maxSkippedRows is the longest gap that gets a row in numbers for each number. Such a gap is usually a failed or
// slow sale, and the primary key decides between its commit and the sweep. A longer gap gets one row in skipped_ranges.
//
// A row in numbers overrides a range, so no number is both issued and skipped. The fence rejects swept numbers that
// come from the counter. Only a ticket that is already printed, from a block or a replay, is inserted inside a range.
const maxSkippedRows = 32

// Sweep registers as skipped the numbers that were allocated at least gracePeriod ago and are still
// unused. It then records counter as the target of the next sweep. Any terminal may call it at any time.
func (l *Ledger) Sweep(ctx context.Context, counter station.TicketNumber, gracePeriod time.Duration) error {
	var swept, target station.TicketNumber
	var targetMillis, nowMillis int64
	var isRecovering bool
	query := "SELECT swept, target, target_ms, " + l.dialect.nowMillis + ", recovering FROM sweep, meta"
	err := l.reader.QueryRowContext(ctx, query).Scan(&swept, &target, &targetMillis, &nowMillis, &isRecovering)
	if err != nil {
		return fmt.Errorf("read the sweep state: %w", err)
	}
	targetAgeMillis := nowMillis - targetMillis // negative if the server's clock was set back
	isInGracePeriod := swept < target && targetAgeMillis >= 0 && targetAgeMillis < gracePeriod.Milliseconds()
	nextTarget := max(counter, target)
	if isRecovering || isInGracePeriod || swept >= nextTarget {
		return nil
	}

	err = l.skipUnregistered(ctx, swept, target, station.SkippedUnused)
	if errors.Is(err, storage.ErrLockTimeout) {
		return nil // The next sweep continues from the new state.
	}
	if err != nil {
		return err
	}
	setTarget := newStatement(
		"UPDATE sweep SET target = ?, target_ms = "+l.dialect.nowMillis+" WHERE target = ? AND swept = target",
		min(nextTarget, station.LastTicketNumber), target)
	return wrapError("set the sweep target", l.commit(ctx, setTarget))
}

// SkipThrough advances the sequence past last immediately. It is for numbers that were printed and then lost.
func (l *Ledger) SkipThrough(ctx context.Context, last station.TicketNumber) error {
	status, err := l.GetSequenceStatus(ctx)
	if err != nil {
		return err
	}
	if err := l.commit(ctx, newStatement("UPDATE sweep SET target = ? WHERE target < ?", last, last)); err != nil {
		return wrapError("set the sweep target", err)
	}
	return l.skipUnregistered(ctx, status.Swept, last, station.SkippedLost)
}

// skipUnregistered records the unregistered numbers in (after, through] as skipped.
// It returns storage.ErrLockTimeout if a commit or another sweep changed the register meanwhile.
func (l *Ledger) skipUnregistered(
	ctx context.Context, after, through station.TicketNumber, reason station.SkipReason,
) error {
	for after < through {
		page, err := findPage(ctx, l.reader, station.NumberRange{First: after + 1, Last: through})
		if err != nil {
			return err
		}
		if err := l.skipPage(ctx, page, reason); err != nil {
			return wrapError("skip unused numbers", err)
		}
		after = page.Last
	}
	return nil
}

func (l *Ledger) skipPage(ctx context.Context, page station.NumberRange, reason station.SkipReason) error {
	return l.runTransaction(ctx, func(tx *sql.Tx) error {
		gaps, err := findPageGaps(ctx, tx, page)
		if err != nil {
			return err
		}
		insertNumbers := newInsert("numbers", "number, state, terminal, reason", storage.ErrLockTimeout)
		insertRanges := newInsert("skipped_ranges", "first_number, last_number, reason", storage.ErrLockTimeout)
		for _, gap := range gaps {
			if gap.Len() > maxSkippedRows {
				insertRanges.addArgs(gap.First, gap.Last, reason)
				continue
			}
			for _, number := range station.ExpandRanges(gap) {
				insertNumbers.addArgs(number, station.NumberSkipped, 0, reason)
			}
		}
		advance := newStatement("UPDATE sweep SET swept = CASE WHEN swept = ? THEN ? END", page.First-1, page.Last)
		return l.execute(ctx, tx, insertNumbers, insertRanges, advance.rejectWith(storage.ErrLockTimeout))
	})
}
