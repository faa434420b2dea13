package ledger

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strconv"

	"wicket/station"
	"wicket/station/report"
	"wicket/station/storage"
	"wicket/store/sqldb"
)

// snapshot runs the queries of report.Snapshot on one tableSet.
// A method that uses s.tables needs an override in unionSnapshot, which adds the archive.
type snapshot struct {
	dialect *dialect
	db      sqldb.Querier
	tables  tableSet
}

func (l *Ledger) newSnapshot(db sqldb.Querier, tables tableSet) snapshot {
	return snapshot{dialect: &l.dialect, db: db, tables: tables}
}

// listPeriodArgs returns the first and last day of period, for BETWEEN. The zero period is all time.
func listPeriodArgs(period report.Period) []any {
	return []any{period.From, cmp.Or(period.Through, math.MaxInt32)}
}

// GetPosition returns the epoch and each writer's commit sequence number.
func (s snapshot) GetPosition(ctx context.Context) (report.Position, error) {
	const query = "SELECT f.terminal, f.mark, m.epoch FROM fences f CROSS JOIN meta m"
	position := report.Position{CommitSeqs: report.CommitSeqs{}}
	fields := func(fence *storage.Fence) []any { return []any{&fence.Writer, &fence.CommitSeq, &position.Epoch} }
	for fence, err := range sqldb.ScanRows(ctx, s.db, fields, query) {
		if err != nil {
			return position, fmt.Errorf("read ledger position: %w", err)
		}
		position.CommitSeqs[fence.Writer] = fence.CommitSeq
	}
	return position, nil
}

// ListEndings returns the refunds, exchanges and voids of business day day, for each ticket or extra.
func (s snapshot) ListEndings(ctx context.Context, day station.Date) ([]report.Ending, error) {
	fields := func(ending *report.Ending) []any {
		changeFields := []any{&ending.Number, &ending.Order, &ending.State, &ending.Refunded}
		return append(changeFields, metadataFields(&ending.Metadata)...)
	}
	query := "SELECT c.number, t.order_id, c.state, c.refunded, " + qualifyColumns("c", metadataColumns) +
		" FROM " + s.tables.changes + " c" + s.dialect.orderedJoin + s.tables.tickets + " t ON t.number = c.number" +
		" WHERE c.day = ? AND c.kind <> 'undo' AND c.state NOT IN " + travelStates
	endings, err := sqldb.QueryAll(ctx, s.db, fields, query, day)
	if err != nil {
		return nil, wrapError("list ticket endings", err)
	}
	extraEndings, err := s.listExtraEndings(ctx, day)
	return append(endings, extraEndings...), wrapError("list the endings of extras", err)
}

// ListTickets returns up to limit of day's tickets that match filter and have a number less than below, highest first.
func (s snapshot) ListTickets(
	ctx context.Context, filter report.TicketFilter, day station.Date, below station.TicketNumber, limit int,
) ([]station.Ticket, error) {
	// eventAlias is the row whose metadata counts: the ticket t for a sale, or its last change c for an ending.
	eventAlias := "t"
	condition := "t.state <> ?"
	args := []any{station.TicketVoid}
	if filter.EndState != "" {
		eventAlias = "c"
		condition = "c.kind <> 'undo' AND c.state = ?"
		args = []any{filter.EndState}
	}
	condition += " AND " + eventAlias + ".day = ? AND " + eventAlias + ".number < ?"
	args = append(args, day, below)
	if dimensionCondition, keyArgs := s.buildDimensionCondition(filter, eventAlias); dimensionCondition != "" {
		condition += " AND " + dimensionCondition
		args = append(args, keyArgs...)
	}
	query := selectTickets(s.tables, condition) + " ORDER BY " + eventAlias + ".number DESC LIMIT ?"
	tickets, err := sqldb.QueryAll(ctx, s.db, ticketFields, query, append(args, limit)...)
	return tickets, wrapError("list a day's tickets", err)
}

// buildDimensionCondition returns the condition that a ticket has one of filter.Keys in filter.Dimension.
// It is empty for a dimension that does not restrict tickets.
func (s snapshot) buildDimensionCondition(filter report.TicketFilter, eventAlias string) (string, []any) {
	matchKeys := func(column string) (string, []any) {
		inList, args := sqldb.BuildInList(filter.Keys)
		return column + " IN " + inList, args
	}
	switch filter.Dimension {
	case report.DimensionStation, report.DimensionWindow, report.DimensionChannel:
		condition, args := matchKeys(eventAlias + ".terminal")
		for i, key := range filter.Keys {
			// A key that is not a number becomes station.SystemTerminalID, which sells nothing.
			args[i], _ = strconv.Atoi(key)
		}
		return condition, args
	case report.DimensionClerk:
		return matchKeys(eventAlias + ".operator")
	case report.DimensionSeller:
		return matchKeys(eventAlias + ".seller")
	case report.DimensionRoute:
		return matchKeys("t.route")
	case report.DimensionCarrier:
		return matchKeys("t.carrier")
	case report.DimensionFareType:
		return matchKeys("t.fare_type")
	case report.DimensionMethod:
		condition, args := matchKeys("p.method")
		return "EXISTS (SELECT 1 FROM " + s.tables.payments + " p WHERE p.day = " + eventAlias + ".day" +
			" AND p.terminal = " + eventAlias + ".terminal AND p.seq = " + eventAlias + ".seq" +
			" AND " + condition + ")", args
	}
	return "", nil
}
