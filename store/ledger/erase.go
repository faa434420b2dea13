package ledger

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"

	"wicket/station"
	"wicket/store/sqldb"
)

// noTerminal is the terminal of a retentionRow that stands for an order alone, and for no entry.
const noTerminal = -1

// retentionRow is a row of the table personal, the queue of entries whose personal data is not erased yet.
type retentionRow struct {
	day      station.Date // the entry's RetentionStart
	id       int64        // random
	terminal station.TerminalID
	seq      station.Seq
	order    station.OrderID // zero for a complaint or a reservation
}

func (r *retentionRow) fields() []any { return []any{&r.day, &r.id, &r.terminal, &r.seq, &r.order} }

// addRetentionRow queues entry for erasure. Unlike a cursor, a queue also covers late uploads and replays.
func (b *batchBuilder) addRetentionRow(entry *station.Entry) {
	if entry.HasPersonalData() {
		b.retention.addArgs(int64(entry.RetentionStart()), rand.Int64(),
			int64(entry.Terminal), int64(entry.Seq), int64(entry.OrderID))
	}
}

// ErasePersonalData removes the personal data of up to limit entries whose rides were earlier
// than before, and returns how many entries it processed. Several terminals may call it at once.
func (l *Ledger) ErasePersonalData(ctx context.Context, before station.Date, limit int) (int, error) {
	const query = "SELECT day, id, terminal, seq, order_id FROM personal" +
		" WHERE day = (SELECT MIN(day) FROM personal) AND day < ? ORDER BY id LIMIT ?"
	expired, err := sqldb.QueryAll(ctx, l.reader, (*retentionRow).fields, query, before, limit)
	if err != nil {
		return 0, fmt.Errorf("list expired personal data: %w", err)
	}
	if len(expired) == 0 {
		return 0, nil
	}
	isAdminEntry := func(row retentionRow) bool { return row.terminal == station.SystemTerminalID }
	if slices.ContainsFunc(expired, isAdminEntry) {
		if err := l.anonymiseAdminEntries(ctx, before); err != nil {
			return 0, err
		}
	}
	err = l.runTransaction(ctx, func(tx *sql.Tx) error { return l.eraseRows(ctx, tx, expired, before) })
	return len(expired), wrapError("erase personal data", err)
}

// eraseRows erases the personal data of expired, which all have the same day, and removes them from the queue.
func (l *Ledger) eraseRows(ctx context.Context, tx *sql.Tx, expired []retentionRow, before station.Date) error {
	if err := l.execute(ctx, tx, lockArchive, lockArchiveBounds); err != nil {
		return err
	}
	orders, err := readPersonalOrderData(ctx, tx, expired)
	if err != nil {
		return err
	}
	statements := append(buildOrderErasure(orders, before), buildReservationErasure(expired[0].day))

	const eraseComplaint = "UPDATE notes SET detail = '' WHERE day = ? AND terminal = ? AND seq = ?"
	ids := make([]int64, len(expired))
	for i, row := range expired {
		ids[i] = row.id
		if row.order == 0 {
			statements = append(statements, newStatement(eraseComplaint, row.day, row.terminal, row.seq))
		}
	}
	inList, args := sqldb.BuildInList(ids)
	args = append(args, expired[0].day)
	for _, table := range bodyTables {
		updates, err := buildBodyErasure(ctx, tx, table, "p.id IN "+inList+" AND p.day = ?", args)
		if err != nil {
			return err
		}
		statements = append(statements, updates...)
	}
	dequeue := newStatement("DELETE FROM personal WHERE id IN "+inList+" AND day = ?", args...)
	return l.execute(ctx, tx, append(statements, dequeue)...)
}

// readPersonalOrderData returns the orders of expired, with only the fields that buildOrderErasure reads.
func readPersonalOrderData(ctx context.Context, tx *sql.Tx, expired []retentionRow) ([]station.Order, error) {
	ids := make([]station.OrderID, len(expired))
	for i, row := range expired {
		ids[i] = row.order
	}
	inList, args := sqldb.BuildInList(ids)
	buildQuery := func(tables tableSet) string {
		return "SELECT o.id, COALESCE(t.number, 0), COALESCE(t.departure, 0), COALESCE(t.name, '')," +
			" o.buyer_name, o.buyer_phone FROM " + tables.orders + " o" +
			" LEFT JOIN " + tables.tickets + " t ON t.order_id = o.id WHERE o.id IN " + inList
	}
	type ticketRow struct {
		ticket station.Ticket
		buyer  station.Buyer
	}
	fields := func(row *ticketRow) []any {
		ticket := &row.ticket
		return []any{&ticket.Order, &ticket.Number, &ticket.Departure, &ticket.Name, &row.buyer.Name, &row.buyer.Phone}
	}
	var orders []station.Order
	indexByID := map[station.OrderID]int{}
	rows, err := guardByOrders(ids...).queryAll(ctx, tx, fields, buildQuery, args...)
	if err != nil {
		return nil, fmt.Errorf("read orders: %w", err)
	}
	for _, row := range rows {
		index, ok := indexByID[row.ticket.Order]
		if !ok {
			index = len(orders)
			indexByID[row.ticket.Order] = index
			orders = append(orders, station.Order{ID: row.ticket.Order, Buyer: row.buyer})
		}
		orders[index].Tickets = append(orders[index].Tickets, row.ticket)
	}
	return orders, nil
}

// buildOrderErasure returns the statements that anonymise orders, in the live tables or the archive.
// An order with a ride that is not earlier than before is queued again for that ride's date instead.
func buildOrderErasure(orders []station.Order, before station.Date) []statement {
	var orderIDs, numbers []any
	requeue := emptyBatch.retention
	deleteTerms := statement{
		prefix:      "DELETE FROM order_terms WHERE ",
		rowTemplate: "(term = ? AND order_id = ?)",
		separator:   " OR ",
	}
	for _, order := range orders {
		if date, found := order.FindUnexpiredRide(before); found {
			requeue.addArgs(date, rand.Int64(), noTerminal, 0, order.ID)
			continue
		}
		orderIDs = append(orderIDs, order.ID)
		for _, ticket := range order.Tickets {
			numbers = append(numbers, ticket.Number)
		}
		for _, term := range listSearchTerms(order.Buyer, order.Tickets) {
			deleteTerms.addArgs(term, order.ID)
		}
	}
	const (
		clearBuyer     = " SET buyer_name = '', buyer_phone = '' WHERE id"
		clearPassenger = " SET name = '', masked_id = '', rider = NULL WHERE number"
	)
	return removeEmpty(
		newInListStatement("UPDATE "+liveTables.orders+clearBuyer, orderIDs...),
		newInListStatement("UPDATE "+archiveTables.orders+clearBuyer, orderIDs...),
		newInListStatement("UPDATE "+liveTables.tickets+clearPassenger, numbers...),
		newInListStatement("UPDATE "+archiveTables.tickets+clearPassenger, numbers...),
		newInListStatement("DELETE FROM riders WHERE number", numbers...),
		deleteTerms,
		requeue,
	)
}

// bodyTable is a table whose column body holds whole entries. The columns terminal and keyColumn identify a row.
type bodyTable struct{ name, keyColumn string }

var bodyTables = []bodyTable{{name: "entries", keyColumn: "seq"}, {name: "conflicts", keyColumn: "id"}}

// buildBodyErasure returns the statements that anonymise the bodies in table whose queue row p meets condition.
func buildBodyErasure(
	ctx context.Context, tx *sql.Tx, table bodyTable, condition string, args []any,
) ([]statement, error) {
	type bodyRow struct {
		terminal, key int64
		entry         *station.Entry
	}
	fields := func(row *bodyRow) []any { return []any{&row.terminal, &row.key, entryScanner{&row.entry}} }
	query := "SELECT e.terminal, e." + table.keyColumn + ", e.body FROM personal p JOIN " + table.name + " e" +
		" ON e.terminal = p.terminal AND e.seq = p.seq WHERE e.body IS NOT NULL AND " + condition
	rows, err := sqldb.QueryAll(ctx, tx, fields, query, args...)
	if err != nil {
		return nil, fmt.Errorf("read the bodies in %s: %w", table.name, err)
	}
	update := "UPDATE " + table.name + " SET body = ? WHERE terminal = ? AND " + table.keyColumn + " = ?"
	var statements []statement
	for _, row := range rows {
		row.entry.Anonymise()
		statements = append(statements, newStatement(update, encodeEntry(row.entry), row.terminal, row.key))
	}
	return statements, nil
}

// anonymiseAdminEntries rewrites the catalog's records of supervisors' entries under a new revision, so that every
// terminal replaces its copy. Nothing else changes those records, so it reads them before UpdateCatalog blocks sales.
func (l *Ledger) anonymiseAdminEntries(ctx context.Context, before station.Date) error {
	records, err := l.queryRecords(ctx, "kind = ?", station.RecordAdminEntries)
	if err != nil {
		return err
	}
	var updated []station.Record
	for _, record := range records {
		var entries []*station.Entry
		if err := json.Unmarshal(record.Body, &entries); err != nil {
			return fmt.Errorf("decode admin entries %s: %w", record.ID, err)
		}
		isChanged := false
		for _, entry := range entries {
			if entry.AnonymiseIfExpired(before) {
				isChanged = true
			}
		}
		if isChanged {
			updated = append(updated, station.NewRecord(record.Kind, record.ID, entries))
		}
	}
	if len(updated) == 0 {
		return nil
	}
	return l.UpdateCatalog(ctx, func() ([]station.Record, []*station.Entry, error) { return updated, nil, nil })
}
