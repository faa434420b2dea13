package ledger

import (
	"context"

	"wicket/station"
	"wicket/station/report"
	"wicket/station/storage"
	"wicket/store/sqldb"
)

const conflictColumns = "id, kind, number, amount, detail, body, " + metadataColumns

// conflictResolution is the SQL expression for station.Conflict.Resolution, which is empty while
// the conflict is open. It reads the conflict c, its settlement s and its ticket t. In order:
//
//  1. A supervisor's resolution always counts.
//  2. Nothing else resolves a station.ConflictNotBooked, because its effects are not in the ledger.
//  3. A refund, void or exchange of the ticket resolves the conflict, with the ticket's state as the resolution.
//  4. A change that leaves the ticket issued, such as a move, counts as a reseat.
//     That does not resolve a station.ConflictDuplicateID, which is not about the seat.
const conflictResolution = `COALESCE(s.how, CASE
	WHEN c.kind = 'not_booked' THEN ''
	WHEN t.state NOT IN ` + travelStates + ` THEN t.state
	WHEN c.kind <> 'duplicate_id' AND t.state = 'issued' AND t.version > 1 THEN 'reseat'
	ELSE '' END)`

// addConflicts inserts attempt's conflicts, and the resolution that its entry records.
func (b *batchBuilder) addConflicts(attempt *storage.Attempt) {
	for _, conflict := range append(attempt.ListOwnConflicts(), attempt.Conflicts...) {
		insert := newInsert("conflicts", conflictColumns, storage.ErrAlreadyCommitted)
		insert.addArgs(conflict.ID, conflict.Kind, conflict.Ticket, conflict.Amount, conflict.Detail,
			encodeEntry(conflict.Entry))
		insert.addMetadata(&conflict.Metadata)
		b.trailing = append(b.trailing, insert)
	}
	if attempt.ResolvedConflict != 0 && !attempt.ConflictOnly {
		insert := newStatement("INSERT INTO settlements (conflict_id, how) VALUES (?, ?)",
			attempt.ResolvedConflict, attempt.AuditEvent.Detail)
		b.trailing = append(b.trailing, insert.rejectWith(storage.ErrVersionMismatch))
	}
}

// ListConflicts returns the open conflicts, or all if includeResolved is set, oldest first. A conflict
// about a booked ticket is also resolved when that ticket is refunded, voided, exchanged or moved.
func (l *Ledger) ListConflicts(ctx context.Context, includeResolved bool) ([]station.Conflict, error) {
	query := "SELECT " + conflictResolution + ", " + qualifyColumns("c", conflictColumns) +
		" FROM conflicts c LEFT JOIN settlements s ON s.conflict_id = c.id LEFT JOIN tickets t ON t.number = c.number" +
		" WHERE ? OR " + conflictResolution + " = '' ORDER BY c.at_us, c.id"
	fields := func(conflict *station.Conflict) []any {
		return append([]any{
			&conflict.Resolution, &conflict.ID, &conflict.Kind, &conflict.Ticket,
			&conflict.Amount, &conflict.Detail, entryScanner{&conflict.Entry},
		}, metadataFields(&conflict.Metadata)...)
	}
	conflicts, err := sqldb.QueryAll(ctx, l.reader, fields, query, includeResolved)
	return conflicts, wrapError("list conflicts", err)
}

// FilterConflicted returns those of numbers that a conflict names, open or resolved.
func (l *Ledger) FilterConflicted(ctx context.Context, numbers []station.TicketNumber) ([]station.TicketNumber, error) {
	inList, args := sqldb.BuildInList(numbers)
	conflicted, err := sqldb.QueryColumn[station.TicketNumber](ctx, l.reader,
		"SELECT number FROM conflicts WHERE number IN "+inList, args...)
	return conflicted, wrapError("find numbers with a conflict", err)
}

// ListUnbookedConflicts returns the conflicts of kind station.ConflictNotBooked in period.
func (s snapshot) ListUnbookedConflicts(ctx context.Context, period report.Period) ([]station.Conflict, error) {
	query := "SELECT COALESCE(s.how, ''), c.amount, c.body, " + qualifyColumns("c", metadataColumns) +
		" FROM conflicts c LEFT JOIN settlements s ON s.conflict_id = c.id" +
		" WHERE c.kind = 'not_booked' AND c.day BETWEEN ? AND ?"
	fields := func(conflict *station.Conflict) []any {
		conflictFields := []any{&conflict.Resolution, &conflict.Amount, entryScanner{&conflict.Entry}}
		return append(conflictFields, metadataFields(&conflict.Metadata)...)
	}
	conflicts, err := sqldb.QueryAll(ctx, s.db, fields, query, listPeriodArgs(period)...)
	return conflicts, wrapError("list unbooked conflicts", err)
}
