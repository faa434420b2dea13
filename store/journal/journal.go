// Package journal stores a terminal's entries, its reserved resources and its copy of the catalog in a SQLite file.
package journal

import (
	"context"
	"embed"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/pressly/goose/v3"

	"wicket/station"
	"wicket/station/storage"
	"wicket/store/sqldb"
)

//go:embed schema
var schema embed.FS

// cacheSizePragma gives each connection a 512 KB page cache. That is ample, because most
// access is to the end of a table, and every commit invalidates the readers' caches.
const cacheSizePragma = "cache_size(-512)"

// Journal implements [storage.Journal].
type Journal struct {
	db   *sqldb.SQLite
	path string
	keys keyIndex

	watermark   atomic.Pointer[watermarkFile] // nil until DetectLoss, which only the selling process calls
	corruptSeqs sync.Map                      // the station.Seq of each corrupt entry that a read has skipped
}

// Open opens the journal at path, or creates an empty one.
func Open(ctx context.Context, path string) (*Journal, error) {
	db, err := sqldb.OpenSQLite(path, cacheSizePragma)
	if err != nil {
		return nil, fmt.Errorf("open journal: %w", err)
	}
	if err := sqldb.Migrate(ctx, db.Writer, goose.DialectSQLite3, schema, "schema"); err != nil {
		return nil, errors.Join(station.WrapError("open journal", err), db.Close())
	}
	return &Journal{db: db, path: path}, nil
}

// Close closes the database and the watermark file.
func (j *Journal) Close() error {
	err := j.db.Close()
	if file := j.watermark.Swap(nil); file != nil {
		return errors.Join(err, file.close())
	}
	return err
}

// Backup copies the journal to a new file at path. Sales may continue meanwhile.
func (j *Journal) Backup(ctx context.Context, path string) error {
	return station.WrapError("back up journal", j.db.Backup(ctx, path))
}

// GetStatus returns the journal's last position.
func (j *Journal) GetStatus(ctx context.Context) (storage.JournalStatus, error) {
	const query = `SELECT COALESCE(MAX(seq), 0), COALESCE(MAX(mark) FILTER (WHERE typeof(mark) = 'integer'), 0),
		(SELECT is_copy FROM head) FROM states`
	var status storage.JournalStatus
	err := j.db.Reader.QueryRowContext(ctx, query).Scan(&status.LastSeq, &status.Confirmed, &status.IsCopy)
	return status, station.WrapError("read journal status", err)
}

// MarkAsCopy permanently records that another journal writes under this terminal's ID.
func (j *Journal) MarkAsCopy(ctx context.Context) error {
	_, err := j.db.Writer.ExecContext(ctx, "UPDATE head SET is_copy = 1")
	return station.WrapError("mark journal as a copy", err)
}

// GetReservedResources returns the terminal's block and allotment, without their corrupt rows.
func (j *Journal) GetReservedResources(ctx context.Context) (station.ReservedResources, error) {
	numbers, err := sqldb.QueryColumn[station.TicketNumber](ctx, j.db.Reader,
		"SELECT number FROM block WHERE "+isValidNumber+" ORDER BY number")
	if err != nil {
		return station.ReservedResources{}, fmt.Errorf("read number block: %w", err)
	}
	seats, err := sqldb.QueryClaims(ctx, j.db.Reader,
		"SELECT departure, seat, leg, ?, 0, lease FROM allotment WHERE "+isValidLeg+" ORDER BY departure, seat, leg",
		station.ClaimAllotted)
	if err != nil {
		return station.ReservedResources{}, fmt.Errorf("read allotment: %w", err)
	}
	return station.ReservedResources{Numbers: numbers, Seats: seats}, nil
}
