package ledger

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"strconv"
	"time"
)

const (
	lockWaitTimeoutSeconds = "2"
	// The idle timeout limits how long a terminal that fails inside a transaction keeps its locks. On a slow
	// link it grows by the duration of a handshake, because a transaction may have to wait for a second connection.
	minIdleTimeout = 5 * time.Second
	maxIdleTimeout = 8 * time.Second
)

// sessionSetup gives each connection the same settings on MySQL and MariaDB, whatever the server's defaults.
// eq_range_index_dive_limit plans a list of keys from statistics, because an index dive costs as much as the read.
const sessionSetup = "SET SESSION TRANSACTION ISOLATION LEVEL READ COMMITTED;" +
	"SET sql_mode = 'STRICT_ALL_TABLES', autocommit = 1, time_zone = '+00:00', completion_type = 'NO_CHAIN'" +
	", sql_safe_updates = 0, sql_big_selects = 1, sql_select_limit = 18446744073709551615, unique_checks = 1" +
	", innodb_lock_wait_timeout = " + lockWaitTimeoutSeconds +
	", lock_wait_timeout = " + lockWaitTimeoutSeconds +
	", eq_range_index_dive_limit = 10"

// openSession opens a connection and runs sessionSetup on it. serverLimit is the server's max_connections.
func openSession(ctx context.Context, connector driver.Connector) (conn driverConn, serverLimit int, err error) {
	start := time.Now()
	rawConn, err := connector.Connect(ctx)
	if err != nil {
		return nil, 0, err // The caller of the pool adds its operation.
	}
	conn = rawConn.(driverConn)
	serverLimit, err = setUpSession(ctx, conn, min(minIdleTimeout+time.Since(start), maxIdleTimeout))
	if err != nil {
		return nil, 0, fmt.Errorf("set up session: %w", errors.Join(err, conn.Close()))
	}
	return conn, serverLimit, nil
}

func setUpSession(ctx context.Context, conn driverConn, idleTimeout time.Duration) (serverLimit int, err error) {
	query := fmt.Sprintf("%s, wait_timeout = %d, net_read_timeout = %[2]d;SELECT @@max_connections",
		sessionSetup, int(idleTimeout.Seconds()))
	rows, err := conn.QueryContext(ctx, query, nil)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, rows.Close()) }()
	row := make([]driver.Value, 1)
	if err := rows.Next(row); err != nil {
		return 0, err
	}
	return strconv.Atoi(formatValue(row[0]))
}
