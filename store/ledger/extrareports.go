package ledger

import (
	"context"
	"iter"

	"wicket/station"
	"wicket/station/report"
	"wicket/store/sqldb"
)

const (
	// joinChangedExtra is the condition that joins a change c with its extra x.
	joinChangedExtra = " x ON x.order_id = c.order_id AND x.line = c.line"
	// extraFactColumns are factTicketColumns and the amount for an extra x, whose ticket t may be missing.
	extraFactColumns = "x.number, COALESCE(t.route, ''), COALESCE(t.carrier, x.carrier)," +
		" COALESCE(t.fare_type, ''), x.amount"
)

// joinExtraTicket returns the join of an extra x with its ticket t, if it has one.
func joinExtraTicket(tables tableSet) string {
	return " LEFT JOIN " + tables.tickets + " t" + primaryKeyHint + "ON t.number = x.number"
}

// scanExtraFacts yields the extras of sources that were sold, and those that ended.
func (s snapshot) scanExtraFacts(ctx context.Context, sources factSources) iter.Seq2[report.FactRow, error] {
	const terms = "x.tax_rate, x.extra, x.quantity, x.at_us"
	query := "SELECT " + qualifyColumns("x", factMetadataColumns) + ", " + extraFactColumns +
		", 'issued', " + terms + ", 0 FROM " + sources.extras +
		" UNION ALL SELECT " + qualifyColumns("c", factMetadataColumns) + ", " + extraFactColumns +
		", c.state, " + terms + ", c.kind = 'undo' FROM " + sources.extraChanges
	fields := func(fact *report.FactRow) []any {
		return append(commonFactFields(fact), &fact.Extra, &fact.ExtraCount, timeScanner{&fact.SoldAt}, &fact.Reverted)
	}
	return sqldb.ScanRows(ctx, s.db, fields, query, append(sources.args, sources.args...)...)
}

// listExtraEndings returns the refunds and voids of the extras of a business day, in any order.
func (s snapshot) listExtraEndings(ctx context.Context, day station.Date) ([]report.Ending, error) {
	fields := func(ending *report.Ending) []any {
		changeFields := []any{&ending.Number, &ending.Order, &ending.State, &ending.Refunded, &ending.Extra}
		return append(changeFields, metadataFields(&ending.Metadata)...)
	}
	query := "SELECT x.number, x.order_id, c.state, x.amount, x.extra, " + qualifyColumns("c", metadataColumns) +
		" FROM " + s.tables.extraChanges + " c" + s.dialect.orderedJoin + s.tables.extras + joinChangedExtra +
		" WHERE c.day = ? AND c.kind NOT IN ('undo', 'exchange')"
	return sqldb.QueryAll(ctx, s.db, fields, query, day)
}

// ListPayments returns the live and the archived payments of a business day, in any order.
func (u unionSnapshot) ListPayments(ctx context.Context, day station.Date) ([]report.PaymentRecord, error) {
	fields := func(record *report.PaymentRecord) []any {
		return append([]any{
			&record.Kind,
			&record.Order,
			&record.Line,
			&record.Method,
			&record.Amount,
			&record.Reference,
			&record.Rounding,
		}, metadataFields(&record.Metadata)...)
	}
	records, err := u.queryBoth(ctx, day, func(s snapshot) ([]report.PaymentRecord, error) {
		query := "SELECT COALESCE(e.kind, ''), p.order_id, p.line, p.method, p.amount, p.reference, p.rounding, " +
			qualifyColumns("p", metadataColumns) + " FROM " + s.tables.payments + " p" +
			" LEFT JOIN entries e ON e.terminal = p.terminal AND e.seq = p.seq WHERE p.day = ?"
		return sqldb.QueryAll(ctx, s.db, fields, query, day)
	})
	return records, wrapError("list payments", err)
}
