package ledger

import (
	"context"
	"database/sql"
	"fmt"
	"slices"
	"strings"

	"wicket/station"
	"wicket/station/report"
	"wicket/store/sqldb"
)

// A sharded archive is on other servers, which may be down. So a query reads the archive only if its result can be
// there. The conditions in this file are constant for a statement, and the server evaluates them before it contacts
// a shard. The table archive_bounds has one row if the archive is sharded, and none otherwise.

var (
	// lockArchiveBounds waits for ShardArchive, and for the snapshots that read a sharded archive.
	lockArchiveBounds = newStatement("UPDATE archive_bounds SET move_count = move_count WHERE id = 1")
	// countArchiveMove is lockArchiveBounds for a transaction that moves orders into or out of the archive.
	countArchiveMove = newStatement("UPDATE archive_bounds SET move_count = move_count + 1 WHERE id = 1")
)

// buildBoundsExtension returns the statement that raises the archive's last day to every date of orders.
func buildBoundsExtension(orders []station.Order) statement {
	var lastDay station.Date
	for _, order := range orders {
		lastDay = max(lastDay, order.Sold.Day)
		for _, ticket := range order.Tickets {
			lastDay = max(lastDay, ticket.Sold.Day, ticket.Changed.Day, ticket.Departure.Date())
		}
		for _, extra := range order.Extras {
			lastDay = max(lastDay, extra.Sold.Day, extra.Ended.Day, extra.Departure.Date())
		}
	}
	return newStatement("UPDATE archive_bounds SET last_day = ? WHERE id = 1 AND last_day < ?", lastDay, lastDay)
}

// archiveGuard is an SQL condition that is false if the archive has no row for a query.
type archiveGuard struct {
	condition string
	args      []any
}

// guardByDate is false if every business day and service date of a sharded archive is before date.
func guardByDate(date station.Date) archiveGuard {
	return archiveGuard{"NOT EXISTS (SELECT 1 FROM archive_bounds WHERE last_day < ?)", []any{date}}
}

// guardByKeys is false if liveTable has a row for each nonzero one of keys in keyColumn, its primary key.
func guardByKeys[Key ~int32 | ~int64](liveTable, keyColumn string, keys ...Key) archiveGuard {
	keys = slices.Compact(slices.Sorted(slices.Values(keys)))
	keyCount := len(keys)
	if slices.Contains(keys, 0) {
		keyCount--
	}
	inList, args := sqldb.BuildInList(keys)
	condition := "(SELECT COUNT(*) FROM " + liveTable + " WHERE " + keyColumn + " IN " + inList + ") < ?"
	return archiveGuard{condition, append(args, keyCount)}
}

// guardByOrders is false if all the orders with ids are live. ids must not be empty.
func guardByOrders(ids ...station.OrderID) archiveGuard {
	return guardByKeys(liveTables.orders, "id", ids...)
}

// guardByTickets is false if all the tickets with numbers are live. numbers must not be empty.
func guardByTickets(numbers ...station.TicketNumber) archiveGuard {
	return guardByKeys(liveTables.tickets, "number", numbers...)
}

// queryAll is sqldb.QueryAll for unionWithArchive(build, args), and reads the archive only if g is true.
// The query of build must end in a WHERE clause without a top-level OR.
func (g archiveGuard) queryAll[T any](
	ctx context.Context, db sqldb.Querier, fields func(*T) []any, build queryBuilder, args ...any,
) ([]T, error) {
	query, args := unionWithArchive(build, args...)
	return sqldb.QueryAll(ctx, guardedQuerier{db, g}, fields, query+" AND "+g.condition, append(args, g.args...)...)
}

// guardedQuerier runs queries whose result does not depend on the archive's rows while guard is false.
//
// Spider contacts every shard when it opens a table, as it does after a restart, whatever the query's conditions.
// If that fails while guard is false, the query runs again with the live tables in place of the archive's.
type guardedQuerier struct {
	sqldb.Querier
	guard archiveGuard
}

func (q guardedQuerier) QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error) {
	rows, err := q.Querier.QueryContext(ctx, query, args...)
	if !isShardError(err) {
		return rows, err
	}
	needsArchive, guardErr := sqldb.QueryValue[bool](ctx, q.Querier, "SELECT "+q.guard.condition, q.guard.args...)
	if guardErr != nil || needsArchive {
		return nil, err
	}
	return q.Querier.QueryContext(ctx, strings.ReplaceAll(query, " "+archiveTablePrefix, " "), args...)
}

// archiveBounds is the row of a sharded archive.
type archiveBounds struct {
	lastDay   station.Date // the latest business day or service date of any archived row
	moveCount int64
}

// archiveAccess decides whether the queries of one snapshot read the archive. It is not safe for concurrent use.
type archiveAccess struct {
	db       sqldb.Querier
	isLoaded bool
	bounds   *archiveBounds // nil unless the archive is sharded
	isLocked bool
}

func (a *archiveAccess) queryBounds(ctx context.Context, suffix string) ([]archiveBounds, error) {
	fields := func(bounds *archiveBounds) []any { return []any{&bounds.lastDay, &bounds.moveCount} }
	rows, err := sqldb.QueryAll(ctx, a.db, fields, "SELECT last_day, move_count FROM archive_bounds"+suffix)
	return rows, wrapError("read archive bounds", err)
}

// isSharded reads the bounds at its first call.
func (a *archiveAccess) isSharded(ctx context.Context) (bool, error) {
	if !a.isLoaded {
		rows, err := a.queryBounds(ctx, "")
		if err != nil {
			return false, err
		}
		if len(rows) > 0 {
			a.bounds = &rows[0]
		}
		a.isLoaded = true
	}
	return a.bounds != nil, nil
}

// prepareRead reports whether a query of rows from firstDay on must read the archive.
//
// A shard's snapshot begins later than the head's, so an order that moved in between would be counted twice or not
// at all. prepareRead therefore blocks moves until the transaction ends, and fails if one has already happened.
func (a *archiveAccess) prepareRead(ctx context.Context, firstDay station.Date) (bool, error) {
	isSharded, err := a.isSharded(ctx)
	switch {
	case err != nil:
		return false, err
	case !isSharded:
		return true, nil
	case firstDay > a.bounds.lastDay:
		return false, nil
	case a.isLocked:
		return true, nil
	}
	current, err := a.queryBounds(ctx, " /*! LOCK IN SHARE MODE */")
	if err != nil && getMySQLErrorNumber(err) != mysqlLockWaitTimeout {
		return false, err
	}
	if len(current) == 0 || current[0].moveCount != a.bounds.moveCount {
		return false, station.Errorf(station.CodeBusy,
			"this report needs the archive, which is being changed; ask again when `wicket archive` has finished")
	}
	a.isLocked = true
	return true, nil
}

// findFirstDay returns the earliest business day that a fact of scope can have, or zero if that is unknown.
func (s snapshot) findFirstDay(ctx context.Context, scope report.FactScope) (station.Date, error) {
	if scope.Day != 0 {
		return scope.Day, nil
	}
	condition, args := buildScopeCondition(scope)
	day, err := sqldb.QueryValue[station.Date](ctx, s.db,
		"SELECT COALESCE(MIN(e.day), ?) FROM entries e WHERE "+condition, append([]any{maxDate}, args...)...)
	return max(day, scope.WithinPeriod.From), wrapError("find the first day of entries", err)
}

// maxDate is later than any date.
const maxDate station.Date = 99991231

// hasMovedArchivedOrder reports whether a move after the commits in after changed an order that is now archived.
func (s snapshot) hasMovedArchivedOrder(ctx context.Context, after report.CommitSeqs) (bool, error) {
	if len(after) == 0 {
		return false, nil
	}
	condition, args := buildCommittedAfter(after)
	hasOrder, err := sqldb.QueryValue[bool](ctx, s.db, "SELECT EXISTS (SELECT 1 FROM entries e WHERE "+condition+
		" AND e.kind = 'move' AND NOT "+isEntryOrderLive+")", args...)
	if err != nil {
		return false, fmt.Errorf("find moves of archived orders: %w", err)
	}
	return hasOrder, nil
}

// isEntryOrderLive is the SQL condition that the order of an entry e is in the live tables.
const isEntryOrderLive = "EXISTS (SELECT 1 FROM orders live WHERE live.id = e.order_id)"
