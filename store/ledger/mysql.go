package ledger

import (
	"context"
	"crypto/tls"
	"database/sql"
	"database/sql/driver"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/pressly/goose/v3"

	"wicket/station"
	"wicket/station/storage"
	"wicket/store/internal/tlsca"
)

const (
	dialTimeout  = 3 * time.Second
	writeTimeout = 30 * time.Second
	readTimeout  = 10 * time.Minute

	// overlapTimeout limits the wait for a previous transaction, which may itself be waiting for this
	// one's rows. The server cannot detect that deadlock, because one of its waits is in this process.
	overlapTimeout = 150 * time.Millisecond
)

// OpenMySQL returns the ledger in the MySQL or MariaDB database at dsn. It does not connect yet.
func OpenMySQL(dsn string) (*Ledger, error) {
	connector, err := newNodeConnector(dsn)
	if err != nil {
		return nil, err
	}
	server := &mysqlServer{pool: &connectionPool{connector: connector}}
	server.db = sql.OpenDB(server.pool)
	server.db.SetMaxIdleConns(0)
	ledger := newLedger(server.db, server.db, dialect{
		name:                goose.DialectMySQL,
		schemaDirectory:     "schema/mysql",
		nowMillis:           "FLOOR(UNIX_TIMESTAMP(NOW(3)) * 1000)",
		selectTableNames:    "SELECT table_name FROM information_schema.tables WHERE table_schema = DATABASE()",
		orderedJoin:         " STRAIGHT_JOIN ",
		maxRowsPerStatement: 2000,
		commit:              server.commit,
		commitOverlapped:    server.commitOverlapped,
		classifyError:       classifyMySQLError,
		close:               server.db.Close,
	})
	ledger.nodes = connector
	ledger.server = server
	return ledger, nil
}

func parseMySQLConfig(dsn string) (*mysql.Config, error) {
	dsn, roots, err := tlsca.ExtractRoots(dsn)
	if err != nil {
		return nil, err
	}
	config, err := mysql.ParseDSN(dsn)
	// If the "@" is missing, the driver parses the password as the network's name, and would show it in errors.
	if err != nil || config.DBName == "" || !slices.Contains([]string{"tcp", "tcp4", "tcp6", "unix"}, config.Net) {
		return nil, station.Errorf(station.CodeInvalid,
			"the MySQL address is not valid; write it like user:password@tcp(host:3306)/wicket")
	}
	if roots != nil {
		config.TLS = &tls.Config{RootCAs: roots, MinVersion: tls.VersionTLS12} // The driver sets ServerName.
		config.AllowFallbackToPlaintext = false
	}
	config.InterpolateParams = true
	config.MultiStatements = true
	config.RejectReadOnly = false // It would hide the server's error. connectionLease closes such a connection.
	config.ClientFoundRows = true
	config.Timeout = dialTimeout
	config.WriteTimeout = writeTimeout
	config.ReadTimeout = readTimeout
	config.Logger = &mysql.NopLogger{}
	if err := config.Apply(mysql.Charset("utf8mb4", "utf8mb4_bin")); err != nil {
		return nil, fmt.Errorf("set MySQL character set: %w", err)
	}
	return config, nil
}

// mysqlServer is the connections to a MySQL ledger. It runs transactions as multi-statement packets.
type mysqlServer struct {
	db            *sql.DB // on top of pool
	pool          *connectionPool
	probeTerminal atomic.Int64
}

// commit sends the whole transaction in one round trip. Every guard is
// a constraint, so the server stops before COMMIT at the first that fails.
func (s *mysqlServer) commit(ctx context.Context, statements []statement) error {
	return s.runOnConnection(ctx, func(conn *sql.Conn) error {
		return sendStatements(ctx, conn, "BEGIN;", statements, ";COMMIT")
	})
}

// commitOverlapped sends early at once, and late with the COMMIT when ready is closed.
func (s *mysqlServer) commitOverlapped(
	ctx context.Context, early []statement, ready <-chan struct{}, late []statement,
) error {
	return s.runOnConnection(withCallPriority(ctx, priorityOverlap), func(conn *sql.Conn) error {
		if err := sendStatements(ctx, conn, "BEGIN;", early, ""); err != nil {
			return err
		}
		select {
		case <-ready:
			return sendStatements(ctx, conn, "", late, ";COMMIT")
		case <-time.After(overlapTimeout):
			return errOverlapTimeout
		}
	})
}

// runOnConnection runs transaction on a dedicated connection, and rolls back if it fails.
// The error wraps storage.ErrUnsent if the server certainly never received or accepted the request.
func (s *mysqlServer) runOnConnection(ctx context.Context, transaction func(*sql.Conn) error) error {
	s.pool.hasWritten.Store(true)
	conn, err := s.db.Conn(ctx)
	if err != nil {
		return fmt.Errorf("%w: %w", storage.ErrUnsent, err)
	}
	defer conn.Close()
	err = transaction(conn)
	if err == nil {
		return nil
	}
	if _, rollbackErr := conn.ExecContext(ctx, "ROLLBACK"); rollbackErr != nil {
		// Discard the connection, so that no open transaction returns to the pool.
		_ = conn.Raw(func(lease any) error {
			lease.(*connectionLease).isBroken = true
			return nil
		})
	}
	if errors.Is(err, driver.ErrBadConn) || isDefiniteOutageError(err) {
		return fmt.Errorf("%w: %w", storage.ErrUnsent, err)
	}
	return err
}

// sendStatements executes statements, between the SQL in prefix and suffix, in one round trip.
func sendStatements(ctx context.Context, conn *sql.Conn, prefix string, statements []statement, suffix string) error {
	const bytesPerPlaceholder, estimatedBytesPerStatement = len("?,"), 200
	argCount := 0
	for _, current := range statements {
		argCount += len(current.args)
	}
	args := make([]any, 0, argCount)
	var query strings.Builder
	query.Grow(bytesPerPlaceholder*argCount + estimatedBytesPerStatement*len(statements))
	query.WriteString(prefix)
	for i, current := range statements {
		if i > 0 {
			query.WriteByte(';')
		}
		current.writeSQL(&query, current.countRows())
		args = append(args, current.args...)
	}
	query.WriteString(suffix)
	_, err := conn.ExecContext(ctx, query.String(), args...)
	return err
}
