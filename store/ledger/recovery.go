package ledger

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"time"

	"wicket/station"
	"wicket/station/storage"
	"wicket/store/sqldb"
)

// closedFenceRevision is above every revision that a terminal can have read, so a fence with it rejects them all.
const closedFenceRevision station.Revision = math.MaxInt64

// BeginRecovery starts a new epoch, and closes every fence until the journals have been replayed.
// It does nothing if the epoch is no longer observed, because another terminal has begun a recovery.
func (l *Ledger) BeginRecovery(ctx context.Context, observed station.Epoch) error {
	epoch := max(int64(observed)+1, time.Now().UnixMicro())
	err := l.commit(ctx,
		newStatement("UPDATE meta SET recovering = 1, merger_seen_ms = 0, epoch = ? WHERE epoch = ?", epoch, observed),
		newStatement("UPDATE fences SET revision = ? WHERE (SELECT recovering FROM meta) = 1", closedFenceRevision))
	return wrapError("begin recovery", err)
}

// buildRecoveryGuard returns the statement that locks meta, and fails if the recovery with epoch has ended.
func buildRecoveryGuard(epoch station.Epoch) statement {
	const query = "UPDATE meta SET epoch = CASE WHEN recovering = 1 AND epoch = ? THEN epoch END"
	return newStatement(query, epoch).rejectWith(storage.ErrStaleFence)
}

// runInRecovery runs body in a transaction that begins with buildRecoveryGuard.
func (l *Ledger) runInRecovery(ctx context.Context, epoch station.Epoch, body func(*sql.Tx) error) error {
	return l.runTransaction(ctx, func(tx *sql.Tx) error {
		if err := l.execute(ctx, tx, buildRecoveryGuard(epoch)); err != nil {
			return err
		}
		return body(tx)
	})
}

// newUnstage returns the statement that deletes staged entries. Its rows are their IDs.
func newUnstage() statement { return newInListStatement("DELETE FROM replays WHERE id") }

// Stage stores replays until every terminal has staged its own. Staging an entry twice has no further effect.
func (l *Ledger) Stage(ctx context.Context, epoch station.Epoch, replays []storage.Replay) error {
	unstage := newUnstage()
	insert := newInsert("replays", "id, doubted, body", "")
	isAdded := map[station.EntryID]bool{}
	for _, replay := range replays {
		if isAdded[replay.ID] {
			continue
		}
		isAdded[replay.ID] = true
		unstage.addArgs(replay.ID)
		insert.addArgs(replay.ID, replay.InDoubt, encodeEntry(replay.Entry))
	}
	return wrapError("stage entries", l.commitStepwise(ctx, buildRecoveryGuard(epoch), unstage, insert))
}

// RestoreRecords writes those of records that are newer than the ledger's.
func (l *Ledger) RestoreRecords(ctx context.Context, epoch station.Epoch, records []station.Record) error {
	const selectRevision = "SELECT COALESCE(MAX(revision), 0) FROM records WHERE kind = ? AND id = ?"
	err := l.runInRecovery(ctx, epoch, func(tx *sql.Tx) error {
		for _, record := range records {
			storedRevision, err := sqldb.QueryValue[station.Revision](ctx, tx, selectRevision, record.Kind, record.ID)
			if err != nil {
				return err
			}
			if storedRevision >= record.Revision {
				continue
			}
			if err := l.execute(ctx, tx, buildRecordUpsert(record)...); err != nil {
				return err
			}
		}
		return nil
	})
	return wrapError("restore catalog records", err)
}

// MarkReplayed records that terminal has staged all its entries, and sets its fence to commitSeq.
func (l *Ledger) MarkReplayed(
	ctx context.Context, epoch station.Epoch, terminal station.TerminalID, commitSeq station.CommitSeq,
) error {
	update := newStatement("UPDATE fences SET replayed = ?, mark = ? WHERE terminal = ?", epoch, commitSeq, terminal)
	err := l.runInRecovery(ctx, epoch, func(tx *sql.Tx) error {
		return l.execute(ctx, tx, append(buildTerminalRows(terminal), update)...)
	})
	return wrapError("mark terminal as replayed", err)
}

// ListStaged returns the staged entries that have not been merged.
func (l *Ledger) ListStaged(ctx context.Context) ([]storage.Replay, error) {
	type stagedRow struct {
		id      station.EntryID
		body    []byte
		inDoubt bool
	}
	fields := func(row *stagedRow) []any { return []any{&row.id, &row.body, &row.inDoubt} }
	var replays []storage.Replay
	for row, err := range sqldb.ScanRows(ctx, l.reader, fields, "SELECT id, body, doubted FROM replays") {
		if err != nil {
			return nil, wrapError("list staged entries", err)
		}
		replay := storage.Replay{Entry: &station.Entry{}, InDoubt: row.inDoubt}
		if err := json.Unmarshal(row.body, replay.Entry); err != nil || replay.ID != row.id {
			replay = storage.Replay{Entry: &station.Entry{ID: row.id}, IsCorrupt: true}
		}
		replays = append(replays, replay)
	}
	return replays, nil
}

// checkMergeLease returns storage.ErrStaleFence if a terminal other than merger has the lease.
// It takes no lock, so the terminals that wait for a merge do not slow it down.
func (l *Ledger) checkMergeLease(ctx context.Context, merger station.TerminalID) error {
	query := "SELECT merger <> ? AND ABS(merger_seen_ms - " + l.dialect.nowMillis + ") <= ? FROM meta"
	isTaken, err := sqldb.QueryValue[bool](ctx, l.reader, query, merger, storage.MergeLeaseDuration.Milliseconds())
	if err == nil && isTaken {
		return storage.ErrStaleFence
	}
	return wrapError("read the merge's lease", err)
}

// Merge takes or renews merger's lease, commits apply, and removes apply and drop from the stage,
// in one transaction. It returns storage.ErrStaleFence while another terminal has the lease.
func (l *Ledger) Merge(
	ctx context.Context, epoch station.Epoch, merger station.TerminalID, apply, drop []*storage.Attempt,
) error {
	if len(apply)+len(drop) == 0 {
		if err := l.checkMergeLease(ctx, merger); err != nil {
			return err
		}
	}
	// This reads outside the transaction. If the system terminal commits meanwhile, its fence rejects the merge.
	applyStatements, err := buildSystemApply(ctx, l.reader, apply)
	if err != nil {
		return err
	}
	now := l.dialect.nowMillis
	takeLease := newStatement(
		"UPDATE meta SET merger = CASE WHEN merger = ? OR ABS(merger_seen_ms - "+now+") > ? THEN ? END",
		merger, storage.MergeLeaseDuration.Milliseconds(), merger).rejectWith(storage.ErrStaleFence)
	unstage := newUnstage()
	for _, attempt := range slices.Concat(apply, drop) {
		unstage.addArgs(attempt.ID)
	}
	statements := removeEmpty(buildRecoveryGuard(epoch), takeLease, unstage)
	statements = append(statements, applyStatements...)
	statements = append(statements, newStatement("UPDATE meta SET merger_seen_ms = "+now)) // It is last, to be recent.

	err = l.tryCommit(ctx, statements)
	if errors.Is(err, errUnidentifiedViolation) {
		err = l.retryStepwise(ctx, statements, station.SystemTerminalID, apply)
	}
	return wrapError("merge staged entries", err)
}

// EndRecovery opens the fences at a new revision. It does nothing while entries are still staged.
func (l *Ledger) EndRecovery(ctx context.Context, epoch station.Epoch) error {
	const raiseToRestoredRevision = "UPDATE meta SET revision = (SELECT MAX(revision) FROM records)" +
		" WHERE revision < (SELECT MAX(revision) FROM records)"
	err := l.runInRecovery(ctx, epoch, func(tx *sql.Tx) error {
		stagedCount, err := sqldb.QueryValue[int](ctx, tx, "SELECT COUNT(*) FROM replays")
		if err != nil {
			return err
		}
		if stagedCount > 0 {
			return nil
		}
		if err := l.execute(ctx, tx, newStatement(raiseToRestoredRevision)); err != nil {
			return err
		}
		revision, err := l.advanceRevision(ctx, tx)
		if err != nil {
			return err
		}
		return l.execute(ctx, tx,
			newStatement("UPDATE meta SET recovering = 0"),
			newStatement("UPDATE fences SET revision = ?", revision))
	})
	return wrapError("end recovery", err)
}
