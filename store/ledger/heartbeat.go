package ledger

import (
	"context"
	"strconv"

	"wicket/station"
	"wicket/station/storage"
	"wicket/store/sqldb"
)

// SaveHeartbeat replaces a terminal's heartbeat, and timestamps it by the server's clock.
// It also increments the counters of isNotLoadingDump, and returns storage.ErrStaleFence during a load.
func (l *Ledger) SaveHeartbeat(ctx context.Context, heartbeat station.Heartbeat) error {
	const copyCounter = "UPDATE zz_bookend SET beat = (SELECT a.beat FROM aa_bookend a WHERE a.beat > zz_bookend.beat)"
	updateHeartbeat := "UPDATE presences SET seen_ms = " + l.dialect.nowMillis +
		", running = ?, mode = ?, unsynced = ? WHERE terminal = ?"
	err := l.commit(ctx,
		newStatement("UPDATE aa_bookend SET beat = beat + 1"),
		newStatement(copyCounter).rejectWith(storage.ErrStaleFence),
		newStatement(updateHeartbeat, heartbeat.Running, heartbeat.Mode, heartbeat.Unsynced, heartbeat.Terminal))
	return wrapError("save heartbeat", err)
}

// ListHeartbeats returns the last heartbeat of each terminal.
func (l *Ledger) ListHeartbeats(ctx context.Context) ([]station.Heartbeat, error) {
	query := "SELECT p.terminal, p.running, p.mode, p.unsynced, f.replayed, f.mark," +
		" NULLIF(p.seen_ms, 0) * 1000, ABS(" + l.dialect.nowMillis + " - p.seen_ms)" +
		" FROM presences p JOIN fences f ON f.terminal = p.terminal WHERE p.terminal <> 0"
	fields := func(heartbeat *station.Heartbeat) []any {
		return []any{
			&heartbeat.Terminal, &heartbeat.Running, &heartbeat.Mode, &heartbeat.Unsynced, &heartbeat.ReplayedEpoch,
			&heartbeat.CommitSeq, timeScanner{&heartbeat.ReceivedAt}, durationScanner{&heartbeat.Age},
		}
	}
	heartbeats, err := sqldb.QueryAll(ctx, l.reader, fields, query)
	return heartbeats, wrapError("list heartbeats", err)
}

// buildIdleChecksumQuery returns the query for storage.LedgerStatus.IdleChecksum.
func (l *Ledger) buildIdleChecksumQuery() string {
	return "SELECT COALESCE(SUM(p.seen_ms + i.mark), 0) FROM presences p JOIN fences i ON i.terminal = p.terminal" +
		" WHERE p.terminal <> 0 AND (p.running = 0 OR ABS(" + l.dialect.nowMillis + " - p.seen_ms) >= " +
		strconv.FormatInt(station.HeartbeatTimeout.Milliseconds(), 10) + ")"
}
