package ledger

import (
	"cmp"
	"context"
	"database/sql"
	"iter"
	"slices"

	"wicket/station"
	"wicket/station/report"
	"wicket/store/sqldb"
)

// ReadSnapshot calls read with a consistent view of the ledger that has every commit from before the call.
// It takes no lock that a sale waits for.
func (l *Ledger) ReadSnapshot(ctx context.Context, read func(report.Snapshot) error) error {
	hasStartedRead := false
	readFrom := func(ctx context.Context, db *sql.DB) error {
		options := &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true}
		return sqldb.RunInTransaction(ctx, db, options, func(tx *sql.Tx) error {
			hasStartedRead = true
			return read(l.newUnionSnapshot(contextQuerier{db: tx, ctx: ctx}))
		})
	}

	var err error
	isServedByReplica := l.tryReplica(ctx, func(ctx context.Context, db *sql.DB) error {
		err = readFrom(ctx, db)
		if station.GetErrorCode(err) != station.CodeInternal {
			return nil // A user error from read is no failure of the replica.
		}
		return err
	})
	switch {
	case isServedByReplica || hasStartedRead && ctx.Err() != nil:
		return err
	case hasStartedRead: // read may have output rows already, so it cannot run again.
		return station.Errorf(station.CodeBusy,
			"the replica stopped answering (%v); ask again, and the primary will answer", err.Error())
	}
	return readFrom(ctx, l.reader)
}

// unionSnapshot implements report.Snapshot on the live tables and the archive, within one transaction.
// It embeds the live snapshot for the queries that read no archived table, and overrides the others.
type unionSnapshot struct {
	snapshot
	archive snapshot
	access  *archiveAccess
}

func (l *Ledger) newUnionSnapshot(db sqldb.Querier) unionSnapshot {
	return unionSnapshot{
		snapshot: l.newSnapshot(db, liveTables),
		archive:  l.newSnapshot(db, archiveTables),
		access:   &archiveAccess{db: db},
	}
}

// queryBoth returns the rows of query on the live tables, followed by its rows on the archive.
// query reads no business day or service date before firstDay, which may be zero.
func (u unionSnapshot) queryBoth[T any](
	ctx context.Context, firstDay station.Date, query func(snapshot) ([]T, error),
) ([]T, error) {
	liveRows, err := query(u.snapshot)
	if err != nil {
		return nil, err
	}
	needsArchive, err := u.access.prepareRead(ctx, firstDay)
	if err != nil || !needsArchive {
		return liveRows, err
	}
	archivedRows, err := query(u.archive)
	if err != nil {
		return nil, err
	}
	return append(liveRows, archivedRows...), nil
}

// ScanFacts yields the live facts of scope, then the archived ones.
func (u unionSnapshot) ScanFacts(ctx context.Context, scope report.FactScope) iter.Seq2[report.FactRow, error] {
	return func(yield func(report.FactRow, error) bool) {
		sources := []snapshot{u.snapshot}
		needsArchive, err := u.needsArchive(ctx, scope)
		if err != nil {
			yield(report.FactRow{}, err)
			return
		}
		if needsArchive {
			sources = append(sources, u.archive)
		}
		for _, source := range sources {
			for fact, err := range source.ScanFacts(ctx, scope) {
				if !yield(fact, err) || err != nil {
					return
				}
			}
		}
	}
}

// needsArchive reports whether the archive may have facts of scope. Unless the archive is sharded, it
// checks only for an incremental scope, whose cost a second scan of the new entries would double.
func (u unionSnapshot) needsArchive(ctx context.Context, scope report.FactScope) (bool, error) {
	if scope.After != nil && len(scope.After) == 0 {
		return false, nil
	}
	isSharded, err := u.access.isSharded(ctx)
	switch {
	case err != nil:
		return false, err
	case isSharded:
		firstDay, err := u.findFirstDay(ctx, scope)
		if err != nil {
			return false, err
		}
		return u.access.prepareRead(ctx, firstDay)
	case scope.After == nil:
		return true, nil
	}
	return u.archive.hasFacts(ctx, scope.WithinPeriod)
}

// ListChangedDays returns the days whose totals have changed since the commits in after. A day may occur twice.
func (u unionSnapshot) ListChangedDays(ctx context.Context, after report.CommitSeqs) ([]report.ChangedDay, error) {
	hasArchivedMove, err := u.hasMovedArchivedOrder(ctx, after)
	if err != nil {
		return nil, err
	}
	if !hasArchivedMove { // The other days come from the entries alone.
		return u.snapshot.ListChangedDays(ctx, after)
	}
	return u.queryBoth(ctx, 0, func(s snapshot) ([]report.ChangedDay, error) { return s.ListChangedDays(ctx, after) })
}

// ListEndings returns the live endings of day, then the archived ones.
func (u unionSnapshot) ListEndings(ctx context.Context, day station.Date) ([]report.Ending, error) {
	return u.queryBoth(ctx, day, func(s snapshot) ([]report.Ending, error) { return s.ListEndings(ctx, day) })
}

// ListTickets returns up to limit of day's tickets that match filter and have a number less than below, highest first.
func (u unionSnapshot) ListTickets(
	ctx context.Context, filter report.TicketFilter, day station.Date, below station.TicketNumber, limit int,
) ([]station.Ticket, error) {
	tickets, err := u.queryBoth(ctx, day, func(s snapshot) ([]station.Ticket, error) {
		return s.ListTickets(ctx, filter, day, below, limit)
	})
	if err != nil {
		return nil, err
	}
	slices.SortFunc(tickets, func(a, b station.Ticket) int { return cmp.Compare(b.Number, a.Number) })
	return tickets[:min(len(tickets), limit)], nil
}
