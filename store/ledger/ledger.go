// Package ledger is the system of record, in MySQL, MariaDB or, for a standalone station, SQLite.
// Its SQL is written once for all engines, and the type dialect has the differences.
//
// Most guards are constraints: a statement whose condition fails writes NULL to a NOT NULL column, or duplicates
// a key. A whole transaction can therefore be sent at once, and the server stops at the first guard that fails.
//
// Some stored names differ from the model's:
//
//	mark                    station.CommitSeq
//	drawn                   the highest allocated ticket number
//	presences               heartbeats
//	notes                   audit events
//	riders                  the hashes of passengers' IDs
//	release_requests        the allotted seats that buyers wait for; wants has those of format 1
//	settlements             the resolutions of conflicts
//	personal                the retention queue
//	cold_*                  the archive
//	aa_bookend, zz_bookend  the first and last tables of a dump; see isNotLoadingDump
package ledger

import (
	"context"
	"database/sql"
	"embed"
	"errors"

	"github.com/pressly/goose/v3"

	"wicket/station"
	"wicket/station/batch"
	"wicket/station/storage"
)

//go:embed schema
var schema embed.FS

// CurrentFormat is the newest schema version that this program knows.
const CurrentFormat = 2

// Ledger implements [storage.Ledger] and [report.Store]. It is safe for concurrent use.
type Ledger struct {
	dialect dialect
	reader  *sql.DB
	writer  *sql.DB
	server  *mysqlServer   // nil for SQLite
	replica *replica       // nil unless UseReplica was called
	nodes   *nodeConnector // nil for SQLite

	lookups  batch.Batcher[orderRequest, []station.Order] // queries that identify one order
	searches batch.Batcher[orderRequest, []station.Order] // other indexed queries
}

// dialect has what differs between the engines, besides the schema files.
type dialect struct {
	name            goose.Dialect
	schemaDirectory string

	// nowMillis is an expression for the server's clock, which all terminals share, in Unix milliseconds.
	nowMillis string
	// selectTableNames is a query for the names of all tables.
	selectTableNames string
	// orderedJoin is the join operator that makes the planner read tables in the order written.
	// Otherwise it may scan a whole day to find a few entries.
	orderedJoin string
	// unionMemberPrefix precedes a parenthesised query with a LIMIT in a union.
	// SQLite needs a derived table there, which MySQL would materialise in full.
	unionMemberPrefix string
	// maxRowsPerStatement is where Ledger.execute splits a statement of many rows.
	maxRowsPerStatement int

	// commit runs statements in one transaction, in the engine's fastest way.
	commit func(ctx context.Context, statements []statement) error
	// commitOverlapped is commit of early and then late, which waits in between for ready to be closed.
	// It returns errOverlapTimeout if that takes too long. It is nil for an engine with a single writer.
	commitOverlapped func(ctx context.Context, early []statement, ready <-chan struct{}, late []statement) error
	// classifyError returns the rejection that err stands for, which is onViolation
	// for a violated constraint. It returns "" if err leaves the outcome unknown.
	classifyError func(err error, onViolation storage.Rejection) storage.Rejection

	close  func() error
	backup func(ctx context.Context, path string) error // nil for a server
}

func newLedger(reader, writer *sql.DB, dialect dialect) *Ledger {
	l := &Ledger{dialect: dialect, reader: reader, writer: writer}
	l.lookups.Run = newBatchRunner(l.lookUpOrders)
	l.searches.Run = newBatchRunner(l.searchOrders)
	// The server runs each statement on one core, so two batches at once finish sooner.
	l.searches.ShouldOverlap = func(int) bool { return true }
	return l
}

// Close closes all connections, including those of the replica.
func (l *Ledger) Close() error {
	return wrapError("close ledger", errors.Join(l.dialect.close(), l.replica.close()))
}

// wrapError is [station.WrapError], but also returns a rejection unchanged.
// A rejection is a result and not a driver's error, and its text is stored in the details of conflicts.
func wrapError(operation string, err error) error {
	if err == nil {
		return nil
	}
	_, isRejection := errors.AsType[storage.Rejection](err)
	_, isBatchError := errors.AsType[storage.BatchError](err)
	if isRejection || isBatchError {
		return err
	}
	return station.WrapError(operation, err)
}
