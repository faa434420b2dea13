package ledger

import (
	"cmp"
	"context"
	"slices"

	"wicket/station"
	"wicket/station/storage"
	"wicket/store/sqldb"
)

const extraColumns = "order_id, line, extra, quantity, amount, tax_rate, non_refundable, for_carrier, number," +
	" departure, carrier, replaces, " + metadataColumns

var (
	insertExtras = newInsert("extras", extraColumns, storage.ErrVersionMismatch)
	// insertExtraChanges is a compare-and-set: line is NULL unless the extra exists, and a duplicate if it has ended.
	insertExtraChanges = statement{
		prefix:      "INSERT INTO extra_changes (order_id, line, kind, state, " + metadataColumns + ") VALUES ",
		rowTemplate: "(?, (SELECT line FROM extras WHERE order_id = ? AND line = ?), ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		onViolation: storage.ErrVersionMismatch,
	}
)

func encodeBool(value bool) int64 {
	if value {
		return 1
	}
	return 0
}

func (b *batchBuilder) addExtras(entry *station.Entry) {
	for _, extra := range entry.ListSoldExtras() {
		b.extras.addArgs(int64(entry.OrderID), int64(extra.Line), string(extra.ID), int64(extra.Count),
			int64(extra.Amount), int64(extra.TaxRate), encodeBool(extra.NonRefundable), encodeBool(extra.ForCarrier),
			int64(extra.Ticket), int64(extra.Departure), extra.Carrier, int64(extra.Replaces))
		b.extras.addMetadata(&entry.Metadata)
	}
	for _, extra := range entry.EndedExtras {
		b.extraChanges.addArgs(entry.OrderID, entry.OrderID, extra.Line, entry.Kind, extra.State)
		b.extraChanges.addMetadata(&entry.Metadata)
	}
}

// addFareLimits adds the guards of entry's limits, which run after its tickets are inserted. The first statement takes
// the next version of the departure and fare type, so of two concurrent sales one fails and is sent again. The second
// therefore counts every other sale's tickets, and inserts a NULL if there are too many.
func (b *batchBuilder) addFareLimits(entry *station.Entry) {
	const (
		insert      = "INSERT INTO fare_limits (departure, fare_type, version) "
		takeVersion = insert + "SELECT ?, ?, COALESCE(MAX(version), 0) + 1 FROM fare_limits" +
			" WHERE departure = ? AND fare_type = ?"
		checkCount = insert + "SELECT ?, ?, NULL FROM meta WHERE ? <" +
			" (SELECT COUNT(*) FROM tickets WHERE departure = ? AND fare_type = ? AND state IN " + travelStates + ")"
	)
	for _, limit := range entry.FareLimits {
		departure, fareType := limit.Departure, limit.FareType
		b.trailing = append(b.trailing,
			newStatement(takeVersion, departure, fareType, departure, fareType).rejectWith(storage.ErrVersionMismatch),
			newStatement(checkCount, departure, fareType, limit.Limit, departure, fareType).
				rejectWith(storage.ErrFareLimit))
	}
}

// joinExtraChange returns the join of an extra x with the change c that ended it, if it has one.
func joinExtraChange(tables tableSet) string {
	return " LEFT JOIN " + tables.extraChanges + " c ON c.order_id = x.order_id AND c.line = x.line"
}

// hasExtras reports whether order, whose tickets are loaded, has extras. No extra is free, so its total shows that.
func hasExtras(order *station.Order) bool {
	var fares station.Money
	for i := range order.Tickets {
		if order.Tickets[i].Replaces == 0 {
			fares += order.Tickets[i].Fare
		}
	}
	return order.Total != fares
}

// loadExtras adds their extras to the orders that have any. It runs no query for orders of tickets alone.
func (s orderSet) loadExtras(ctx context.Context, db sqldb.Querier) error {
	type extraRow struct {
		order station.OrderID
		station.Extra
	}
	fields := func(row *extraRow) []any {
		return slices.Concat([]any{
			&row.order, &row.Line, &row.ID, &row.Count, &row.Amount, &row.TaxRate, &row.NonRefundable, &row.ForCarrier,
			&row.Ticket, &row.Departure, &row.Carrier, &row.Replaces,
		}, metadataFields(&row.Sold), metadataFields(&row.Ended), []any{&row.State})
	}
	var ids []station.OrderID
	for id, order := range s {
		if hasExtras(order) {
			ids = append(ids, id)
		}
	}
	for chunk := range slices.Chunk(ids, maxInListLength) {
		inList, args := sqldb.BuildInList(chunk)
		buildQuery := func(tables tableSet) string {
			return "SELECT " + qualifyColumns("x", extraColumns) + ", " + qualifyNullableMetadata("c") +
				", COALESCE(c.state, 'issued') FROM " + tables.extras + " x" + joinExtraChange(tables) +
				" WHERE x.order_id IN " + inList
		}
		rows, err := guardByOrders(chunk...).queryAll(ctx, db, fields, buildQuery, args...)
		if err != nil {
			return err
		}
		slices.SortFunc(rows, func(a, b extraRow) int { return cmp.Compare(a.Line, b.Line) })
		for _, row := range rows {
			s[row.order].Extras = append(s[row.order].Extras, row.Extra)
		}
	}
	return nil
}

// loadTicketless adds those of the orders with ids that have no tickets, which selectOrders cannot find.
func (s orderSet) loadTicketless(ctx context.Context, db sqldb.Querier, ids []station.OrderID) error {
	ids = slices.DeleteFunc(slices.Clone(ids), func(id station.OrderID) bool { return !id.IsTicketless() })
	fields := func(row *orderRow) []any { return append([]any{&row.ticket.Order}, row.orderFields()...) }
	for chunk := range slices.Chunk(ids, maxInListLength) {
		inList, args := sqldb.BuildInList(chunk)
		buildQuery := func(tables tableSet) string {
			return "SELECT o.id, " + orderSelectList + " FROM " + tables.orders + " o" + joinSalePayments(tables) +
				" WHERE o.id IN " + inList
		}
		rows, err := guardByOrders(chunk...).queryAll(ctx, db, fields, buildQuery, args...)
		if err != nil {
			return err
		}
		for _, row := range rows {
			s.addRow(&row)
		}
	}
	return nil
}
