package ledger

import (
	"context"
	"database/sql"
	"errors"
	"strings"

	"wicket/station"
	"wicket/station/storage"
)

// saleTables are the tables that every sale writes, besides fences.
var saleTables = []string{"entries", "numbers", "seats", "orders", "order_terms", "tickets", "payments"}

// Ping checks in one round trip that the server is reachable. Once this process has begun to
// write, it also checks that the server can commit. A process that only reads can use one that cannot.
func (l *Ledger) Ping(ctx context.Context) error {
	if l.server == nil {
		return wrapError("ping", l.reader.PingContext(ctx))
	}
	ctx = withCallPriority(ctx, priorityProbe)
	err := l.server.probe(ctx)
	if isConnectionError(err) && !errors.Is(err, storage.ErrUnsent) {
		err = l.server.probe(ctx) // One broken connection is no outage.
	}
	return wrapError("ping", err)
}

// GetLinkActivity implements storage.HealthChecker.
func (l *Ledger) GetLinkActivity() storage.LinkActivity {
	if l.server == nil {
		return storage.LinkActivity{}
	}
	return l.nodes.monitor.GetActivity()
}

// SetProbeTerminal makes Ping write the heartbeat row of terminal, instead of the one that all commands share.
func (l *Ledger) SetProbeTerminal(terminal station.TerminalID) {
	if l.server != nil {
		l.server.probeTerminal.Store(int64(terminal))
	}
}

func (s *mysqlServer) probe(ctx context.Context) error {
	if !s.pool.hasWritten.Load() {
		return s.db.PingContext(ctx)
	}
	err := s.runOnConnection(ctx, func(conn *sql.Conn) error {
		_, err := conn.ExecContext(ctx, buildWriteProbe(), s.probeTerminal.Load())
		return err
	})
	switch getMySQLErrorNumber(err) {
	case mysqlNoSuchTable, mysqlTableAccessDenied, mysqlColumnAccessDenied, mysqlDeadlock:
		return nil // The server works, and the calls report these errors themselves.
	}
	return err
}

// buildWriteProbe returns a transaction that needs what a sale needs: the locks of its tables, and a commit that
// reaches the disk. It waits for no row that another terminal or a supervisor locks. Its only change is to move
// a heartbeat's time by a millisecond, back and forth. The argument is the heartbeat's terminal.
func buildWriteProbe() string {
	var query strings.Builder
	query.WriteString("BEGIN;UPDATE fences SET mark = mark WHERE 0;")
	for _, table := range saleTables {
		query.WriteString("INSERT INTO " + table + " SELECT * FROM " + table + " WHERE 0;")
	}
	query.WriteString("UPDATE presences SET seen_ms = seen_ms ^ 1" +
		" WHERE terminal = ? AND (seen_ms > 0 OR terminal = 0);COMMIT")
	return query.String()
}
