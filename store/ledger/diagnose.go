package ledger

import (
	"context"
	"fmt"
	"slices"

	"wicket/station"
	"wicket/station/seating"
	"wicket/station/storage"
	"wicket/store/sqldb"
)

// findRejectedEntries checks attempts for the usual causes of a rejection, which is faster than bisecting
// the batch. It returns a storage.BatchError for those that it finds, and nil if it finds none.
// If a query fails it returns storage.ErrLockTimeout: nothing was committed, so the caller may retry.
func (l *Ledger) findRejectedEntries(
	ctx context.Context, writer station.TerminalID, attempts []*storage.Attempt,
) error {
	isConflictOnly := func(attempt *storage.Attempt) bool { return attempt.ConflictOnly }
	attempts = slices.DeleteFunc(slices.Clone(attempts), isConflictOnly)
	rejected := storage.BatchError{}
	if err := l.findStoredEntries(ctx, writer, attempts, rejected); err != nil {
		return storage.ErrLockTimeout
	}
	if len(rejected) > 0 {
		return rejected
	}
	if err := l.findTakenSeats(ctx, attempts, rejected); err != nil {
		return storage.ErrLockTimeout
	}
	if err := l.findTakenNumbers(ctx, attempts, rejected); err != nil {
		return storage.ErrLockTimeout
	}
	if len(rejected) > 0 {
		return rejected
	}
	return nil
}

// storedEntry identifies an entry or a tombstone that the ledger has.
type storedEntry struct {
	seq             station.Seq
	id              station.EntryID
	kind            station.EntryKind
	writerCommitSeq station.CommitSeq // the current one of the writer that is asking
}

func (e *storedEntry) fields() []any { return []any{&e.seq, &e.id, &e.kind, &e.writerCommitSeq} }

// reject returns the error of attempt, which has the same terminal and Seq as e.
func (e *storedEntry) reject(attempt *storage.Attempt) storage.EntryError {
	switch {
	case e.id != attempt.ID:
		return storage.EntryError{Rejection: storage.ErrSeqConflict}
	case e.kind == station.KindTombstone:
		return storage.EntryError{Rejection: storage.ErrTombstoned, CommitSeq: e.writerCommitSeq}
	}
	return storage.EntryError{Rejection: storage.ErrAlreadyCommitted, CommitSeq: e.writerCommitSeq}
}

// findStoredEntries adds to rejected those of attempts whose terminal and Seq already have a row.
func (l *Ledger) findStoredEntries(
	ctx context.Context, writer station.TerminalID, attempts []*storage.Attempt, rejected storage.BatchError,
) error {
	const selectEntries = "SELECT seq, id, kind, (SELECT COALESCE(MAX(mark), 0) FROM fences WHERE terminal = ?)" +
		" FROM entries WHERE terminal = ? AND seq IN "
	seqsByTerminal := map[station.TerminalID][]station.Seq{}
	for _, attempt := range attempts {
		seqsByTerminal[attempt.Terminal] = append(seqsByTerminal[attempt.Terminal], attempt.Seq)
	}
	for terminal, seqs := range seqsByTerminal {
		inList, seqArgs := sqldb.BuildInList(seqs)
		args := append([]any{writer, terminal}, seqArgs...)
		rows, err := sqldb.QueryAll(ctx, l.reader, (*storedEntry).fields, selectEntries+inList, args...)
		if err != nil {
			return fmt.Errorf("find stored entries: %w", err)
		}
		for _, attempt := range attempts {
			if attempt.Terminal != terminal || attempt.ConflictOnly {
				continue
			}
			index := slices.IndexFunc(rows, func(row storedEntry) bool { return row.seq == attempt.Seq })
			if index >= 0 {
				rejected[attempt.ID] = rows[index].reject(attempt)
			}
		}
	}
	return nil
}

// findTakenSeats adds to rejected those of attempts that claim a seat which is not free.
func (l *Ledger) findTakenSeats(ctx context.Context, attempts []*storage.Attempt, rejected storage.BatchError) error {
	var departures []station.DepartureID
	for _, attempt := range attempts {
		for _, claim := range slices.Concat(attempt.AddedClaims, attempt.RemovedClaims) {
			departures = append(departures, claim.Departure)
		}
	}
	slices.Sort(departures)
	departures = slices.Compact(departures)
	claims, err := l.ListClaims(ctx, departures)
	if err != nil {
		return err
	}
	seatMaps := seating.GroupByDeparture(departures, claims)
	ignoreNone := func(*station.Claim) bool { return false }
	for _, attempt := range attempts {
		for _, claim := range attempt.RemovedClaims {
			seatMaps[claim.Departure].Remove(claim)
		}
		for _, claim := range attempt.AddedClaims {
			if !seatMaps[claim.Departure].IsFree(claim.Seat, claim.Legs, ignoreNone) {
				rejected[attempt.ID] = storage.EntryError{Rejection: storage.ErrSeatTaken}
			}
		}
	}
	return nil
}

// findTakenNumbers adds to rejected those of attempts that have a registered number from the counter.
// It skips numbers from a block, which are expected to be in the register, as reserved.
func (l *Ledger) findTakenNumbers(ctx context.Context, attempts []*storage.Attempt, rejected storage.BatchError) error {
	entryByNumber := map[station.TicketNumber]station.EntryID{}
	var numbers []station.TicketNumber
	for _, attempt := range attempts {
		if attempt.FromBlock {
			continue
		}
		for _, number := range attempt.Numbers() {
			entryByNumber[number] = attempt.ID
			numbers = append(numbers, number)
		}
	}
	if len(numbers) == 0 {
		return nil
	}
	takenNumbers, err := l.FilterRegistered(ctx, numbers)
	if err != nil {
		return err
	}
	for _, number := range takenNumbers {
		rejected[entryByNumber[number]] = storage.EntryError{Rejection: storage.ErrNumberTaken}
	}
	return nil
}
