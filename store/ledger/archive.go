package ledger

import (
	"context"
	"fmt"
	"slices"

	"wicket/station"
	"wicket/station/storage"
	"wicket/store/sqldb"
)

// errUnarchiveDenied is a final rejection, so the entry that gets it becomes a conflict and blocks no other.
const errUnarchiveDenied storage.Rejection = "the ticket is archived, " +
	"and this terminal's database account may not bring it back"

// errShardUnreachable is final too. Retrying would hold up the terminal's backlog for as long as the shard is down.
const errShardUnreachable storage.Rejection = "the ticket may be archived, and a shard of the archive is unreachable"

// ListUnarchivedOrders returns, in order of ID, up to limit orders in the live tables whose
// business day is at most through, and whose ID is strictly between after and before.
func (l *Ledger) ListUnarchivedOrders(
	ctx context.Context, through station.Date, after, before station.OrderID, limit int,
) ([]station.Order, error) {
	const query = "SELECT id FROM orders WHERE id > ? AND id < ? AND day <= ? ORDER BY id LIMIT ?"
	ids, err := sqldb.QueryColumn[station.OrderID](ctx, l.reader, query, after, before, through, limit)
	if err != nil {
		return nil, fmt.Errorf("list unarchived orders: %w", err)
	}
	return listOrders(ctx, l.reader, ids)
}

// ArchiveOrders moves orders to the archive in one transaction. It locks all fences, so that no change to a ticket
// is in flight. It returns storage.ErrVersionMismatch if a ticket has changed or been archived since it was read.
func (l *Ledger) ArchiveOrders(ctx context.Context, orders []station.Order) error {
	ids := make([]station.OrderID, len(orders))
	versionSum := 0
	for i, order := range orders {
		ids[i] = order.ID
		for _, ticket := range order.Tickets {
			versionSum += ticket.Version
		}
		for _, extra := range order.Extras {
			if extra.State != station.TicketIssued {
				versionSum++
			}
		}
	}
	const guard = "UPDATE fences SET mark = CASE WHEN "
	lockFences := newStatement(guard + "(SELECT recovering FROM meta) = 0 AND " + isNotLoadingDump + " THEN mark END")
	inList, args := sqldb.BuildInList(ids)
	checkVersions := newStatement(
		guard+"(SELECT COALESCE(SUM(version), 0) FROM tickets WHERE order_id IN "+inList+") +"+
			" (SELECT COUNT(*) FROM extra_changes WHERE order_id IN "+inList+") = ? THEN mark END WHERE terminal = ?",
		slices.Concat(args, args, []any{versionSum, station.SystemTerminalID})...)
	copies, deletions := buildOrderMove(orders, liveTables, archiveTables, storage.ErrOrderIDTaken)
	// The copies come before the lock on the fences, so that no sale waits for a slow shard.
	statements := slices.Concat(
		[]statement{lockArchive, countArchiveMove, buildBoundsExtension(orders)},
		copies,
		[]statement{lockFences.rejectWith(storage.ErrStaleFence), checkVersions.rejectWith(storage.ErrVersionMismatch)},
		deletions)
	return wrapError("archive orders", l.commit(ctx, statements...))
}

// buildOrderMove returns the statements that copy orders from source to target, and those that delete them.
// onViolation is their result if target already has one of the rows.
func buildOrderMove(
	orders []station.Order, source, target tableSet, onViolation storage.Rejection,
) (copies, deletions []statement) {
	orderFilter := newInListStatement("id")
	ticketFilter := newInListStatement("number")
	extraFilter := newInListStatement("order_id")
	paymentFilter := statement{
		rowTemplate: "(day = ? AND terminal = ? AND seq = ? AND order_id = ?)",
		separator:   " OR ",
	}
	for _, order := range orders {
		orderFilter.addArgs(order.ID)
		if len(order.Extras) > 0 {
			extraFilter.addArgs(order.ID)
		}
		for _, ticket := range order.Tickets {
			ticketFilter.addArgs(ticket.Number)
		}
		for _, entry := range listPayingEntries(order) {
			paymentFilter.addArgs(entry.Day, entry.Terminal, entry.Seq, order.ID)
		}
	}
	addMove := func(sourceTable, targetTable string, filter statement) {
		insertRows, deleteRows := buildRowMove(sourceTable, targetTable, filter)
		copies = append(copies, insertRows.rejectWith(onViolation))
		deletions = append(deletions, deleteRows)
	}
	addMove(source.orders, target.orders, orderFilter)
	addMove(source.tickets, target.tickets, ticketFilter)
	addMove(source.changes, target.changes, ticketFilter)
	addMove(source.payments, target.payments, paymentFilter)
	addMove(source.extras, target.extras, extraFilter)
	addMove(source.extraChanges, target.extraChanges, extraFilter)
	return removeEmpty(copies...), removeEmpty(deletions...)
}

// listPayingEntries identifies the entries that may have payments for order:
// its sale, and each change that ended an extra or a ticket, which is that ticket's last change.
func listPayingEntries(order station.Order) []station.Metadata {
	entries := []station.Metadata{order.Sold}
	for _, ticket := range order.Tickets {
		if !ticket.State.IsValidForTravel() && !slices.Contains(entries, ticket.Changed.Metadata) {
			entries = append(entries, ticket.Changed.Metadata)
		}
	}
	for _, extra := range order.Extras {
		if extra.State != station.TicketIssued && !slices.Contains(entries, extra.Ended) {
			entries = append(entries, extra.Ended)
		}
	}
	return entries
}

// buildRowMove returns the INSERT and DELETE that move the rows that match filter, a WHERE condition.
func buildRowMove(sourceTable, targetTable string, filter statement) (insertRows, deleteRows statement) {
	fromWhere := " FROM " + sourceTable + " WHERE " + filter.prefix
	insertRows = filter
	insertRows.prefix = "INSERT INTO " + targetTable + " SELECT *" + fromWhere
	deleteRows = filter
	deleteRows.prefix = "DELETE" + fromWhere
	return insertRows, deleteRows
}

// buildUnarchive returns the statements that move the archived orders whose tickets
// or extras attempts change back to the live tables. There are none if no such order is archived.
func buildUnarchive(ctx context.Context, db sqldb.Querier, attempts []*storage.Attempt) ([]statement, error) {
	ids, err := findArchivedOrders(ctx, db, attempts)
	if err != nil {
		return nil, fmt.Errorf("find archived orders: %w", err)
	}
	if len(ids) == 0 {
		return nil, nil
	}
	slices.Sort(ids)
	orders, err := listOrders(ctx, db, slices.Compact(ids))
	if err != nil {
		return nil, err
	}
	copies, deletions := buildOrderMove(orders, archiveTables, liveTables, storage.ErrLockTimeout)
	return slices.Concat([]statement{lockArchive, countArchiveMove}, copies, deletions), nil
}

// findArchivedOrders returns the IDs of the archived orders whose tickets or extras attempts change. An ID may repeat.
func findArchivedOrders(ctx context.Context, db sqldb.Querier, attempts []*storage.Attempt) ([]station.OrderID, error) {
	var numbers []station.TicketNumber
	var extraOrderIDs []station.OrderID
	for _, attempt := range attempts {
		for i := range attempt.Changes {
			numbers = append(numbers, attempt.Changes[i].Ticket.Number)
		}
		if len(attempt.EndedExtras) > 0 {
			extraOrderIDs = append(extraOrderIDs, attempt.OrderID)
		}
	}
	byTicket, err := findArchivedByKey(ctx, db, "order_id", liveTables.tickets, "number", numbers)
	if err != nil {
		return nil, err
	}
	byExtra, err := findArchivedByKey(ctx, db, "id", liveTables.orders, "id", extraOrderIDs)
	return append(byTicket, byExtra...), err
}

// findArchivedByKey returns idColumn of the rows in the archive of liveTable that have one of keys in keyColumn.
func findArchivedByKey[Key ~int32 | ~int64](
	ctx context.Context, db sqldb.Querier, idColumn, liveTable, keyColumn string, keys []Key,
) ([]station.OrderID, error) {
	if len(keys) == 0 {
		return nil, nil
	}
	guard := guardByKeys(liveTable, keyColumn, keys...)
	inList, args := sqldb.BuildInList(keys)
	query := "SELECT " + idColumn + " FROM " + archiveTablePrefix + liveTable +
		" WHERE " + keyColumn + " IN " + inList + " AND " + guard.condition
	return sqldb.QueryColumn[station.OrderID](ctx, guardedQuerier{db, guard}, query, append(args, guard.args...)...)
}

// unarchiveChangedOrders ensures that the tickets which attempts change are in the live tables.
// Any error is a rejection of attempts.
func (l *Ledger) unarchiveChangedOrders(ctx context.Context, attempts []*storage.Attempt) error {
	statements, err := buildUnarchive(ctx, l.reader, attempts)
	if err == nil && len(statements) > 0 {
		err = l.commit(ctx, statements...)
	}
	switch {
	case err == nil:
		return nil
	case getMySQLErrorNumber(err) == mysqlTableAccessDenied:
		return errUnarchiveDenied
	case isShardError(err):
		return errShardUnreachable
	}
	return storage.ErrLockTimeout // None of attempts was committed, so the caller may retry.
}
