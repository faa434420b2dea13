package ledger

import (
	"context"
	"database/sql"
	"iter"
	"strconv"
	"strings"

	"wicket/station/report"
	"wicket/store/sqldb"
)

// affectsTotals is the SQL condition that an entry e may have changed the totals of a report.
const affectsTotals = "e.kind IN ('sale', 'refund', 'void', 'exchange', 'cancel', 'undo')"

// The columns for commonFactFields, except the amount.
const (
	factMetadataColumns = "terminal, at_us, day, shift, operator, seller"
	factTicketColumns   = "t.number, t.route, t.carrier, t.fare_type"
)

// factSources has the FROM and WHERE clauses for the facts of one report.FactScope. Each takes args.
type factSources struct {
	tickets      string // tickets t
	changes      string // changes c, with their tickets t
	payments     string // payments p
	extras       string // extras x, with their tickets t
	extraChanges string // extra changes c, with their extras x and those' tickets t
	args         []any
}

func (s snapshot) buildFactSources(scope report.FactScope) factSources {
	join := s.dialect.orderedJoin
	extraTickets := joinExtraTicket(s.tables)
	changedExtras := join + s.tables.extras + joinChangedExtra + extraTickets
	if scope.Day != 0 {
		return factSources{
			tickets: s.tables.tickets + " t WHERE t.day = ?",
			changes: s.tables.changes + " c" + join + s.tables.tickets + " t ON t.number = c.number" +
				" WHERE c.day = ?",
			payments:     s.tables.payments + " p WHERE p.day = ?",
			extras:       s.tables.extras + " x" + extraTickets + " WHERE x.day = ?",
			extraChanges: s.tables.extraChanges + " c" + changedExtras + " WHERE c.day = ?",
			args:         []any{scope.Day},
		}
	}
	entryCondition, args := buildScopeCondition(scope)
	paymentDay := "e.day"
	if period := scope.WithinPeriod; period.From != 0 && period.From == period.Through {
		paymentDay = strconv.Itoa(int(period.From)) // With a constant day, an index of entries covers the query.
	}
	orderTickets := "entries e" + join + s.tables.tickets + " t ON t.order_id = e.order_id"
	whereAffectsTotals := " WHERE " + entryCondition + " AND " + affectsTotals
	return factSources{
		tickets: orderTickets + " AND t.terminal = e.terminal AND t.seq = e.seq" + whereAffectsTotals,
		changes: orderTickets + join + s.tables.changes + " c ON c.number = t.number" +
			" AND c.terminal = e.terminal AND c.seq = e.seq" + whereAffectsTotals + " AND e.kind <> 'sale'",
		payments: "entries e" + join + s.tables.payments + " p ON p.day = " + paymentDay +
			" AND p.terminal = e.terminal AND p.seq = e.seq WHERE " + entryCondition,
		extras: "entries e" + join + s.tables.extras + " x ON x.order_id = e.order_id" +
			" AND x.terminal = e.terminal AND x.seq = e.seq" + extraTickets + whereAffectsTotals,
		extraChanges: "entries e" + join + s.tables.extraChanges + " c ON c.order_id = e.order_id" +
			" AND c.terminal = e.terminal AND c.seq = e.seq" + changedExtras +
			whereAffectsTotals + " AND e.kind <> 'sale'",
		args: args,
	}
}

// buildScopeCondition returns the condition that an entry e is in scope, which must not select by day.
func buildScopeCondition(scope report.FactScope) (condition string, args []any) {
	if scope.After != nil {
		return buildCommittedAfter(scope.After)
	}
	return "e.terminal = ? AND e.seq BETWEEN ? AND ?", []any{scope.Terminal, scope.FirstSeq, scope.LastSeq}
}

// buildCommittedAfter returns the condition that one of the writers in commitSeqs
// committed an entry e after its commit sequence number there. commitSeqs must not be empty.
func buildCommittedAfter(commitSeqs report.CommitSeqs) (condition string, args []any) {
	var alternatives []string
	for writer, commitSeq := range commitSeqs {
		alternatives = append(alternatives, "e.writer = ? AND e.mark > ?")
		args = append(args, writer, commitSeq)
	}
	return "(" + strings.Join(alternatives, " OR ") + ")", args
}

// int32Scanner scans a 32-bit integer, which database/sql would convert through a string.
type int32Scanner[T ~int32] struct{ destination *T }

func newInt32Scanner[T ~int32](destination *T) sql.Scanner { return int32Scanner[T]{destination} }

func (s int32Scanner[T]) Scan(value any) error {
	var number sql.NullInt64
	if err := number.Scan(value); err != nil {
		return err
	}
	*s.destination = T(number.Int64)
	return nil
}

// hasFacts reports whether any ticket, change or payment has a business day in period.
func (s snapshot) hasFacts(ctx context.Context, period report.Period) (bool, error) {
	var conditions []string
	var args []any
	for _, table := range []string{s.tables.tickets, s.tables.changes, s.tables.payments} {
		conditions = append(conditions, "EXISTS (SELECT 1 FROM "+table+" WHERE day BETWEEN ? AND ?)")
		args = append(args, listPeriodArgs(period)...)
	}
	hasFacts, err := sqldb.QueryValue[bool](ctx, s.db, "SELECT "+strings.Join(conditions, " OR "), args...)
	return hasFacts, wrapError("check for report facts", err)
}

// ScanFacts yields the tickets of scope, then the changes that ended tickets, the extras, and the payments.
func (s snapshot) ScanFacts(ctx context.Context, scope report.FactScope) iter.Seq2[report.FactRow, error] {
	if scope.After != nil && len(scope.After) == 0 { // No writer has committed anything new.
		return func(func(report.FactRow, error) bool) {}
	}
	sources := s.buildFactSources(scope)
	queries := []iter.Seq2[report.FactRow, error]{
		s.scanSaleFacts(ctx, sources),
		s.scanEndingFacts(ctx, sources),
		s.scanExtraFacts(ctx, sources),
		s.scanPaymentFacts(ctx, sources),
	}
	return func(yield func(report.FactRow, error) bool) {
		for _, facts := range queries {
			for fact, err := range facts {
				if !yield(fact, wrapError("read report facts", err)) || err != nil {
					return
				}
			}
		}
	}
}

// commonFactFields returns the scan destinations for factMetadataColumns, factTicketColumns, an amount,
// a state and a tax rate.
func commonFactFields(fact *report.FactRow) []any {
	return []any{
		newInt32Scanner(&fact.Terminal), timeScanner{&fact.At}, newInt32Scanner(&fact.Day),
		&fact.Shift, &fact.Operator, &fact.Seller,
		newInt32Scanner(&fact.Number), &fact.Route, &fact.Carrier, &fact.FareType,
		&fact.Amount, &fact.State, &fact.TaxRate,
	}
}

func (s snapshot) scanSaleFacts(ctx context.Context, sources factSources) iter.Seq2[report.FactRow, error] {
	query := "SELECT " + qualifyColumns("t", factMetadataColumns) + ", " + factTicketColumns +
		", t.fare, 'issued', t.tax_rate FROM " + sources.tickets
	return sqldb.ScanRows(ctx, s.db, commonFactFields, query, sources.args...)
}

func (s snapshot) scanEndingFacts(ctx context.Context, sources factSources) iter.Seq2[report.FactRow, error] {
	query := "SELECT " + qualifyColumns("c", factMetadataColumns) + ", " + factTicketColumns +
		", c.refunded, c.state, t.tax_rate, c.fee, c.kind = 'undo', t.at_us FROM " + sources.changes +
		" AND c.state NOT IN " + travelStates
	fields := func(fact *report.FactRow) []any {
		return append(commonFactFields(fact), &fact.Fee, &fact.Reverted, timeScanner{&fact.SoldAt})
	}
	return sqldb.ScanRows(ctx, s.db, fields, query, sources.args...)
}

func (s snapshot) scanPaymentFacts(ctx context.Context, sources factSources) iter.Seq2[report.FactRow, error] {
	const groupColumns = "p.day, p.terminal, p.shift, p.method"
	// An entry with rounding is a group of its own, because the breakdowns need its time and its actor.
	query := "SELECT " + groupColumns + ", SUM(p.amount), SUM(p.rounding)," +
		" MAX(p.at_us), MAX(p.operator), MAX(p.seller)" +
		" FROM " + sources.payments + " GROUP BY " + groupColumns + ", CASE WHEN p.rounding = 0 THEN 0 ELSE p.seq END"
	fields := func(fact *report.FactRow) []any {
		return []any{
			&fact.Day, &fact.Terminal, &fact.Shift, &fact.Method, &fact.Amount,
			&fact.Rounding, timeScanner{&fact.At}, &fact.Operator, &fact.Seller,
		}
	}
	return sqldb.ScanRows(ctx, s.db, fields, query, sources.args...)
}

// ListChangedDays returns the days whose totals have changed since the commits in after.
// A move changes the days on which its order's tickets were sold.
func (s snapshot) ListChangedDays(ctx context.Context, after report.CommitSeqs) ([]report.ChangedDay, error) {
	if len(after) == 0 {
		return nil, nil
	}
	condition, args := buildCommittedAfter(after)
	query := "SELECT DISTINCT COALESCE(t.day, e.day), t.day IS NOT NULL FROM entries e" +
		" LEFT JOIN " + s.tables.tickets + " t ON e.kind = 'move' AND t.order_id = e.order_id" +
		" WHERE " + condition + " AND (e.kind = 'move' OR " + affectsTotals + ")"
	fields := func(day *report.ChangedDay) []any { return []any{&day.Day, &day.HasMovedTickets} }
	days, err := sqldb.QueryAll(ctx, s.db, fields, query, args...)
	return days, wrapError("list changed days", err)
}
