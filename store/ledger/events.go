package ledger

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"wicket/station"
	"wicket/station/storage"
	"wicket/store/sqldb"
)

// GetCommitSeqs returns each writer's latest commit sequence number.
func (l *Ledger) GetCommitSeqs(ctx context.Context) (station.Cursor, error) {
	fields := func(fence *storage.Fence) []any { return []any{&fence.Writer, &fence.CommitSeq} }
	fences, err := sqldb.QueryAll(ctx, l.reader, fields, "SELECT terminal, mark FROM fences")
	if err != nil {
		return nil, fmt.Errorf("read commit sequence numbers: %w", err)
	}
	cursor := station.Cursor{}
	for _, fence := range fences {
		cursor[fence.Writer] = fence.CommitSeq
	}
	return cursor, nil
}

// ListCommittedEntries returns, in commit order, up to limit entries that writer
// committed with a sequence number above after. Each says whether it matches filter.
func (l *Ledger) ListCommittedEntries(
	ctx context.Context, filter storage.EventFilter, writer station.TerminalID, after station.CommitSeq, limit int,
) ([]storage.CommittedEntry, error) {
	filterCondition, args := buildEventFilter(filter)
	query := "SELECT e.writer, e.mark, e.terminal, e.seq, e.kind, e.order_id, " + filterCondition + "," +
		" CASE WHEN e.kind = '" + string(station.KindDepartureChange) + "' THEN e.body END" +
		" FROM entries e WHERE e.writer = ? AND e.mark > ? ORDER BY e.mark LIMIT ?"
	fields := func(entry *storage.CommittedEntry) []any {
		return []any{
			&entry.Writer, &entry.CommitSeq, &entry.Terminal, &entry.Seq,
			&entry.Kind, &entry.Order, &entry.MatchesFilter, entryScanner{&entry.Body},
		}
	}
	hasArchivedOrder := archiveGuard{
		condition: "EXISTS (SELECT 1 FROM entries e WHERE e.writer = ? AND e.mark > ? AND e.order_id <> 0" +
			" AND NOT " + isEntryOrderLive + ")",
		args: []any{writer, after},
	}
	db := guardedQuerier{l.reader, hasArchivedOrder}
	entries, err := sqldb.QueryAll(ctx, db, fields, query, append(args, writer, after, limit)...)
	return entries, wrapError("list committed entries", err)
}

// buildEventFilter returns the condition that the order of entry e matches filter.
// It reads the archive only for an order that is not live.
func buildEventFilter(filter storage.EventFilter) (condition string, args []any) {
	value := filter.Seller
	selectMatch := func(tables tableSet) string {
		return "SELECT 1 FROM " + tables.orders + " o WHERE o.id = e.order_id AND o.seller = ?"
	}
	if filter.Carrier != "" {
		value = filter.Carrier
		selectMatch = func(tables tableSet) string {
			return "SELECT 1 FROM " + tables.tickets + " t LEFT JOIN " + tables.changes + " c ON c.number = t.number" +
				" WHERE t.order_id = e.order_id AND ? IN (t.carrier, c.moved_from)"
		}
	}
	return "CASE WHEN e.order_id = 0 OR " + isEntryOrderLive + " THEN EXISTS (" + selectMatch(liveTables) + ")" +
		" ELSE EXISTS (" + selectMatch(archiveTables) + ") END", []any{value, value}
}

// ListOrderHistories returns the orders with ids, and every change to their tickets.
func (l *Ledger) ListOrderHistories(
	ctx context.Context, ids []station.OrderID,
) ([]station.Order, []storage.TicketChangeRecord, error) {
	orders, err := listOrders(ctx, l.reader, ids)
	if err != nil {
		return nil, nil, err
	}
	inList, args := sqldb.BuildInList(ids)
	buildQuery := func(tables tableSet) string {
		return "SELECT c.terminal, c.seq, c.at_us, c.number, c.moved_from FROM " + tables.tickets + " t" +
			" JOIN " + tables.changes + " c ON c.number = t.number WHERE t.order_id IN " + inList
	}
	fields := func(change *storage.TicketChangeRecord) []any {
		return []any{&change.Terminal, &change.Seq, timeScanner{&change.At}, &change.Number, &change.MovedFrom}
	}
	changes, err := guardByOrders(ids...).queryAll(ctx, l.reader, fields, buildQuery, args...)
	return orders, changes, wrapError("list ticket changes", err)
}

// ListChangePayments returns the payments of the entries that changed the tickets or extras of the orders with ids.
func (l *Ledger) ListChangePayments(
	ctx context.Context, ids []station.OrderID,
) (map[storage.EntryRef]storage.EntryPayments, error) {
	inList, args := sqldb.BuildInList(ids)
	selectPayments := func(tables tableSet, changes, orderColumn string) string {
		return "SELECT DISTINCT p.terminal, p.seq, p.seller, p.method, p.amount, p.reference, p.rounding, p.line" +
			" FROM " + changes + " JOIN " + tables.payments + " p" + primaryKeyHint +
			"ON p.day = c.day AND p.terminal = c.terminal AND p.seq = c.seq WHERE " + orderColumn + " IN " + inList
	}
	selectTicketPayments := func(tables tableSet) string {
		changes := tables.tickets + " t JOIN " + tables.changes + " c ON c.number = t.number"
		return selectPayments(tables, changes, "t.order_id")
	}
	selectExtraPayments := func(tables tableSet) string {
		return selectPayments(tables, tables.extraChanges+" c", "c.order_id")
	}
	type paymentRow struct {
		entry   storage.EntryRef
		seller  string
		payment station.Payment
		line    int
	}
	fields := func(row *paymentRow) []any {
		return []any{
			&row.entry.Terminal, &row.entry.Seq, &row.seller,
			&row.payment.Method, &row.payment.Amount, &row.payment.Reference, &row.payment.Rounding, &row.line,
		}
	}
	uniqueRows := map[paymentRow]bool{} // One entry can end both tickets and extras.
	for _, buildQuery := range []queryBuilder{selectTicketPayments, selectExtraPayments} {
		rows, err := guardByOrders(ids...).queryAll(ctx, l.reader, fields, buildQuery, args...)
		if err != nil {
			return nil, fmt.Errorf("list the payments of changes: %w", err)
		}
		for _, row := range rows {
			uniqueRows[row] = true
		}
	}
	rows := slices.SortedFunc(maps.Keys(uniqueRows), func(a, b paymentRow) int { return cmp.Compare(a.line, b.line) })
	paymentsByEntry := map[storage.EntryRef]storage.EntryPayments{}
	for _, row := range rows {
		payments := append(paymentsByEntry[row.entry].Payments, row.payment)
		paymentsByEntry[row.entry] = storage.EntryPayments{Seller: row.seller, Payments: payments}
	}
	return paymentsByEntry, nil
}
