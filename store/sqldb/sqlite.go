package sqldb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"sync"

	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"

	"wicket/station"
)

const (
	readerCount     = 8
	privateFileMode = 0o600

	// commonParameters apply to every connection. On macOS, fsync leaves data in the drive's cache and
	// only F_FULLFSYNC flushes it. Other systems ignore the two fullfsync pragmas.
	commonParameters = "?_pragma=busy_timeout(10000)&_pragma=journal_mode(WAL)&_pragma=synchronous(FULL)" +
		"&_pragma=journal_size_limit(33554432)&_pragma=fullfsync(ON)&_pragma=checkpoint_fullfsync(ON)"
	writerParameters = "&_txlock=immediate&_pragma=secure_delete(ON)"
	readerParameters = "&_pragma=query_only(1)"
)

// SQLite is one database file, with a single writer and a pool of readers that never wait for it.
type SQLite struct {
	Writer *sql.DB
	Reader *sql.DB

	statements sync.Map // query text to the Writer's *sql.Stmt
}

// OpenSQLite opens the file at path, or creates it with access for its owner only. Every commit is synced to disk.
// Each of pragmas has the form "name(value)", and applies to every connection.
func OpenSQLite(path string, pragmas ...string) (*SQLite, error) {
	if err := createPrivateFile(path); err != nil {
		return nil, fmt.Errorf("create database file: %w", err)
	}
	dsn := "file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath() + commonParameters
	for _, pragma := range pragmas {
		dsn += "&_pragma=" + pragma
	}
	writer, err := sql.Open("sqlite", dsn+writerParameters)
	if err != nil {
		return nil, fmt.Errorf("open %s for writing: %w", path, err)
	}
	writer.SetMaxOpenConns(1)
	reader, err := sql.Open("sqlite", dsn+readerParameters)
	if err != nil {
		return nil, fmt.Errorf("open %s for reading: %w", path, err)
	}
	reader.SetMaxOpenConns(readerCount)
	reader.SetMaxIdleConns(readerCount)
	return &SQLite{Writer: writer, Reader: reader}, nil
}

// createPrivateFile creates path unless it exists. SQLite gives its -wal and -shm files the same permissions.
func createPrivateFile(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL, privateFileMode)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return file.Close()
}

// Close closes all connections.
func (db *SQLite) Close() error {
	return station.WrapError("close database", errors.Join(db.Reader.Close(), db.Writer.Close()))
}

// PrepareCached returns the Writer's prepared statement for query, which it compiles only once.
// Call it before a transaction begins, because a transaction holds the only connection.
func (db *SQLite) PrepareCached(ctx context.Context, query string) (*sql.Stmt, error) {
	if cached, ok := db.statements.Load(query); ok {
		return cached.(*sql.Stmt), nil
	}
	statement, err := db.Writer.PrepareContext(ctx, query)
	if err != nil {
		return nil, fmt.Errorf("prepare statement: %w", err)
	}
	db.statements.Store(query, statement)
	return statement, nil
}

// Backup writes a consistent copy of the database to a new file at path. Other processes may write meanwhile.
func (db *SQLite) Backup(ctx context.Context, path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, privateFileMode)
	if err != nil {
		return fmt.Errorf("create backup file: %w", err)
	}
	_, err = db.Writer.ExecContext(ctx, "VACUUM INTO ?", path)
	return station.WrapError("write backup file", errors.Join(err, file.Sync(), file.Close()))
}

// getExtendedCode returns the extended result code of the SQLite error in err, or zero if there is none.
func getExtendedCode(err error) int {
	if sqliteError, ok := errors.AsType[*sqlite.Error](err); ok {
		return sqliteError.Code()
	}
	return 0
}

// getPrimaryCode returns the primary result code, which is the low byte of the extended one.
func getPrimaryCode(err error) int { return getExtendedCode(err) & 0xff }

// IsConstraintViolation reports whether err is the violation of a unique key or a NOT NULL constraint.
func IsConstraintViolation(err error) bool { return getPrimaryCode(err) == sqlite3.SQLITE_CONSTRAINT }

// IsLocked reports whether err means that another process held the file's lock beyond the busy timeout.
func IsLocked(err error) bool { return getPrimaryCode(err) == sqlite3.SQLITE_BUSY }

// IsDiskFull reports whether err is a failed write that certainly rolled its transaction back.
func IsDiskFull(err error) bool {
	return getPrimaryCode(err) == sqlite3.SQLITE_FULL || getExtendedCode(err) == sqlite3.SQLITE_IOERR_WRITE
}
