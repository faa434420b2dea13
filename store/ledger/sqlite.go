package ledger

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/pressly/goose/v3"

	"wicket/station/storage"
	"wicket/store/sqldb"
)

const sqliteSchemaDirectory = "schema/sqlite"

// OpenSQLite opens the standalone ledger at path, or creates an empty file.
func OpenSQLite(path string) (*Ledger, error) {
	db, err := sqldb.OpenSQLite(path)
	if err != nil {
		return nil, fmt.Errorf("open ledger: %w", err)
	}
	return newLedger(db.Reader, db.Writer, dialect{
		name:                goose.DialectSQLite3,
		schemaDirectory:     sqliteSchemaDirectory,
		nowMillis:           "CAST(unixepoch('subsec') * 1000 AS INTEGER)",
		selectTableNames:    "SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT LIKE 'sqlite%'",
		orderedJoin:         " CROSS JOIN ",
		unionMemberPrefix:   "SELECT * FROM ",
		maxRowsPerStatement: 10, // One statement of many rows is slower here than many of a few.
		commit:              sqliteCommitter{db}.commit,
		classifyError:       classifySQLiteError,
		close:               db.Close,
		backup:              db.Backup,
	}), nil
}

// Backup copies a standalone ledger to a new file at path. Sales may continue meanwhile.
func (l *Ledger) Backup(ctx context.Context, path string) error {
	return wrapError("back up ledger", l.dialect.backup(ctx, path))
}

// sqliteCommitter runs transactions on prepared statements.
type sqliteCommitter struct{ db *sqldb.SQLite }

// commit executes statements one row at a time, so that each is compiled only once. It ignores
// the cancellation of ctx, because a local write is short and an interrupted one would be in doubt.
func (c sqliteCommitter) commit(ctx context.Context, statements []statement) error {
	ctx = context.WithoutCancel(ctx)
	prepared := make([]*sql.Stmt, len(statements))
	for i, current := range statements {
		var err error
		prepared[i], err = c.db.PrepareCached(ctx, current.buildSQL(1))
		if err != nil {
			return err
		}
	}
	return sqldb.RunInTransaction(ctx, c.db.Writer, nil, func(tx *sql.Tx) error {
		for i, current := range statements {
			bound := tx.StmtContext(ctx, prepared[i])
			for args := range current.chunkArgs(1) {
				if _, err := bound.ExecContext(ctx, args...); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func classifySQLiteError(err error, onViolation storage.Rejection) storage.Rejection {
	switch {
	case sqldb.IsConstraintViolation(err):
		return onViolation
	case sqldb.IsLocked(err):
		return storage.ErrLockTimeout
	case sqldb.IsDiskFull(err):
		return storage.ErrDiskFailure
	}
	return ""
}
