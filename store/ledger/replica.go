package ledger

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"sync/atomic"
	"time"

	"wicket/store/sqldb"
)

const (
	// catchUpTimeout is how long a read waits for the replica to have what the primary had.
	catchUpTimeout     = 500 * time.Millisecond
	minCatchUpInterval = 2 * time.Millisecond
	maxCatchUpInterval = catchUpTimeout / 10
	// replicaBackoff is how long the replica is not used after it failed or lagged.
	replicaBackoff = 5 * time.Second
	// replicaPingInterval is the time between pings during a long read, and the timeout of each.
	replicaPingInterval = time.Second
)

var errReplicaLagging = errors.New("it lags behind the primary, or does not replicate it")

// replica is a read-only copy of the ledger. It serves a read only once it has every commit from before that read.
type replica struct {
	ledger      *Ledger
	log         *slog.Logger
	lastFailure atomic.Pointer[time.Time]
}

// UseReplica sends reports, exports and searches to replicaLedger. Closing l closes it too.
func (l *Ledger) UseReplica(replicaLedger *Ledger, log *slog.Logger) {
	l.replica = &replica{ledger: replicaLedger, log: log}
}

// close accepts a nil r.
func (r *replica) close() error {
	if r == nil {
		return nil
	}
	return r.ledger.Close()
}

func (r *replica) isBackingOff() bool {
	lastFailure := r.lastFailure.Load()
	return lastFailure != nil && time.Since(*lastFailure) < replicaBackoff
}

// cancelWhenUnreachable pings the replica until ctx ends, and calls cancel if a ping fails.
func (r *replica) cancelWhenUnreachable(ctx context.Context, cancel context.CancelFunc) {
	defer cancel()
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(replicaPingInterval):
		}
		pingCtx, cancelPing := context.WithTimeout(context.Background(), replicaPingInterval)
		err := r.ledger.Ping(pingCtx)
		cancelPing()
		if err != nil {
			return
		}
	}
}

// replicationPosition identifies a state of a ledger. Within an epoch, revision and commitSeqSum never decrease.
type replicationPosition struct {
	group        string
	epoch        int64
	revision     int64
	commitSeqSum int64
}

func (p replicationPosition) hasReached(target replicationPosition) bool {
	return p.group == target.group && p.epoch == target.epoch &&
		p.revision >= target.revision && p.commitSeqSum >= target.commitSeqSum
}

func (l *Ledger) readReplicationPosition(ctx context.Context) (replicationPosition, error) {
	const query = "SELECT group_id, epoch, revision, (SELECT SUM(mark) FROM fences) FROM meta WHERE " + isNotLoadingDump
	var position replicationPosition
	err := l.reader.QueryRowContext(ctx, query).
		Scan(&position.group, &position.epoch, &position.revision, &position.commitSeqSum)
	return position, wrapError("read replication position", err)
}

// CheckReplica waits until replicaLedger has every commit that l has now. It returns an error if ctx ends first.
func (l *Ledger) CheckReplica(ctx context.Context, replicaLedger *Ledger) error {
	target, err := l.readReplicationPosition(ctx)
	if err != nil {
		return err
	}
	for interval := minCatchUpInterval; ; interval = min(2*interval, maxCatchUpInterval) {
		position, err := replicaLedger.readReplicationPosition(ctx)
		if err != nil {
			return err
		}
		if position.hasReached(target) {
			return nil
		}
		select {
		case <-ctx.Done():
			return errReplicaLagging
		case <-time.After(interval):
		}
	}
}

// tryReplica runs read on the replica, if there is one and it has caught up, and reports whether read succeeded.
// The context that read gets is cancelled if the replica becomes unreachable.
func (l *Ledger) tryReplica(ctx context.Context, read func(context.Context, *sql.DB) error) bool {
	if l.replica == nil || l.replica.isBackingOff() {
		return false
	}
	err := l.readFromReplica(ctx, read)
	if err != nil && ctx.Err() == nil {
		l.replica.lastFailure.Store(new(time.Now()))
		l.replica.log.Warn("reading from the primary, not the replica", "cause", err)
	}
	return err == nil
}

func (l *Ledger) readFromReplica(ctx context.Context, read func(context.Context, *sql.DB) error) error {
	catchUpCtx, cancelCatchUp := context.WithTimeout(ctx, catchUpTimeout)
	defer cancelCatchUp()
	if err := l.CheckReplica(catchUpCtx, l.replica.ledger); err != nil {
		return err
	}
	readCtx, cancelRead := context.WithCancel(ctx)
	defer cancelRead()
	go l.replica.cancelWhenUnreachable(readCtx, cancelRead)
	return read(readCtx, l.replica.ledger.reader)
}

// queryPreferringReplica runs query on the replica, or on the primary if that fails. query must be repeatable.
func (l *Ledger) queryPreferringReplica[T any](ctx context.Context, query func(sqldb.Querier) (T, error)) (T, error) {
	var result T
	isServedByReplica := l.tryReplica(ctx, func(ctx context.Context, db *sql.DB) (err error) {
		result, err = query(contextQuerier{db: db, ctx: ctx})
		return err
	})
	if isServedByReplica {
		return result, nil
	}
	return query(l.reader)
}

// contextQuerier runs every query under ctx instead of the caller's context. ctx must end no later than that one.
type contextQuerier struct {
	db  sqldb.Querier
	ctx context.Context
}

func (q contextQuerier) QueryContext(_ context.Context, query string, args ...any) (*sql.Rows, error) {
	return q.db.QueryContext(q.ctx, query, args...)
}

func (q contextQuerier) QueryRowContext(_ context.Context, query string, args ...any) *sql.Row {
	return q.db.QueryRowContext(q.ctx, query, args...)
}
