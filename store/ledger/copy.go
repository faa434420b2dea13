package ledger

import (
	"context"
	"database/sql"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"wicket/station"
	"wicket/store/sqldb"
)

const (
	// copyBatchBytes is the size at which a copy sends its buffered rows. The last row may exceed it.
	copyBatchBytes = 512 << 10
	// valueOverheadBytes is the estimated size of a value, besides the contents of a string or a blob.
	valueOverheadBytes = 8
)

// CheckNoTableConflicts returns an error if another application's table has the name of one of the ledger's.
func (l *Ledger) CheckNoTableConflicts(ctx context.Context) error {
	tables, err := l.listTables(ctx)
	if err != nil {
		return err
	}
	if slices.Contains(tables, "schema_versions") {
		return nil
	}
	paths, err := fs.Glob(schema, sqliteSchemaDirectory+"/*.sql")
	if err != nil {
		return fmt.Errorf("list migrations: %w", err)
	}
	for _, path := range paths {
		migration, err := schema.ReadFile(path)
		if err != nil {
			return fmt.Errorf("read migration: %w", err)
		}
		for _, table := range tables {
			if strings.Contains(string(migration), "CREATE TABLE "+table+" (") {
				return newTableInUseError(table)
			}
		}
	}
	return nil
}

func newTableInUseError(table string) error {
	return station.Errorf(station.CodeInvalid,
		"this database has other data in a table named %s; nothing changed. Use an empty database", table)
}

// CopyTo copies a standalone ledger to target in one transaction, and blocks other writers meanwhile. The copy has
// no row in meta, so no terminal can use it before ActivateCopy. Once switchOver succeeds, l accepts no more commits.
func (l *Ledger) CopyTo(ctx context.Context, target *Ledger, switchOver func() error) error {
	if err := target.migrate(ctx, schema); err != nil {
		return err
	}
	tables, err := l.listTables(ctx)
	if err != nil {
		return err
	}
	tables = slices.DeleteFunc(tables, func(table string) bool { return table == "meta" || table == "schema_versions" })
	return l.runTransaction(ctx, func(sourceTx *sql.Tx) error {
		err := target.runTransaction(ctx, func(targetTx *sql.Tx) error {
			return copyTables(ctx, sourceTx, targetTx, tables)
		})
		if err != nil {
			return err
		}
		if err := switchOver(); err != nil {
			return err
		}
		// This makes isNotLoadingDump false for any other process that still has the file open.
		disable := newStatement("UPDATE aa_bookend SET beat = -1")
		return wrapError("disable the standalone ledger", l.execute(ctx, sourceTx, disable))
	})
}

// ActivateCopy makes target, the copy that CopyTo wrote, usable. It is idempotent.
func (l *Ledger) ActivateCopy(ctx context.Context, target *Ledger) error {
	isSameGroup, err := haveSameGroup(ctx, l.reader, target.reader)
	if err != nil {
		return err
	}
	if !isSameGroup {
		return newTableInUseError("records")
	}
	isActive, err := target.HasGroup(ctx)
	if err != nil {
		return err
	}
	if isActive {
		return nil
	}
	err = target.runTransaction(ctx, func(tx *sql.Tx) error { return copyTable(ctx, l.reader, tx, "meta") })
	return wrapError("activate the copy", err)
}

func haveSameGroup(ctx context.Context, source, target sqldb.Querier) (bool, error) {
	const query = "SELECT body FROM records WHERE kind = ?"
	sourceGroup, err := sqldb.QueryColumn[string](ctx, source, query, station.RecordGroup)
	if err != nil {
		return false, fmt.Errorf("read the source's group: %w", err)
	}
	targetGroup, err := sqldb.QueryColumn[string](ctx, target, query, station.RecordGroup)
	if err != nil {
		return false, fmt.Errorf("read the target's group: %w", err)
	}
	return slices.Equal(sourceGroup, targetGroup), nil
}

func copyTables(ctx context.Context, source sqldb.Querier, target *sql.Tx, tables []string) error {
	if err := deletePreviousCopy(ctx, source, target, tables); err != nil {
		return err
	}
	for _, table := range tables {
		if err := copyTable(ctx, source, target, table); err != nil {
			return fmt.Errorf("copy table %s: %w", table, err)
		}
	}
	return nil
}

// deletePreviousCopy deletes what an interrupted copy of source's group left in target. Any other rows are an error.
func deletePreviousCopy(ctx context.Context, source sqldb.Querier, target *sql.Tx, tables []string) error {
	isSameGroup, err := haveSameGroup(ctx, source, target)
	if err != nil {
		return err
	}
	for _, table := range tables {
		hasRows, err := sqldb.QueryValue[bool](ctx, target, "SELECT EXISTS (SELECT 1 FROM "+table+")")
		if err != nil {
			return fmt.Errorf("check table %s for rows: %w", table, err)
		}
		if !hasRows {
			continue
		}
		if !isSameGroup {
			return newTableInUseError(table)
		}
		if _, err := target.ExecContext(ctx, "DELETE FROM "+table); err != nil {
			return fmt.Errorf("clear table %s: %w", table, err)
		}
	}
	return nil
}

// copyTable inserts all rows of table in source, which must be SQLite, into target.
func copyTable(ctx context.Context, source sqldb.Querier, target *sql.Tx, table string) error {
	columnNames, err := sqldb.QueryColumn[string](ctx, source, "SELECT name FROM pragma_table_info(?)", table)
	if err != nil {
		return fmt.Errorf("list columns: %w", err)
	}
	values := make([]any, len(columnNames))
	destinations := make([]any, len(columnNames))
	for i := range values {
		destinations[i] = &values[i]
	}
	fields := func(*struct{}) []any { return destinations }
	columns := strings.Join(columnNames, ", ")
	buffer := copyBuffer{insert: newInsert(table, columns, "")}
	for _, err := range sqldb.ScanRows(ctx, source, fields, "SELECT "+columns+" FROM "+table) {
		if err != nil {
			return fmt.Errorf("read rows: %w", err)
		}
		buffer.addRow(values)
		if buffer.byteCount < copyBatchBytes {
			continue
		}
		if err := buffer.flush(ctx, target); err != nil {
			return err
		}
	}
	return buffer.flush(ctx, target)
}

// copyBuffer collects the rows of one INSERT.
type copyBuffer struct {
	insert    statement
	byteCount int // an estimate
}

func (b *copyBuffer) addRow(values []any) {
	for _, value := range values {
		b.byteCount += valueOverheadBytes
		switch contents := value.(type) {
		case string:
			b.byteCount += len(contents)
		case []byte:
			b.byteCount += len(contents)
			value = append([]byte{}, contents...) // SQLite scans an empty blob as nil, which would be written as NULL.
		}
		b.insert.addArgs(value)
	}
}

func (b *copyBuffer) flush(ctx context.Context, tx *sql.Tx) error {
	rowCount := b.insert.countRows()
	if rowCount == 0 {
		return nil
	}
	if _, err := tx.ExecContext(ctx, b.insert.buildSQL(rowCount), b.insert.args...); err != nil {
		return fmt.Errorf("insert rows: %w", err)
	}
	b.insert.args = b.insert.args[:0]
	b.byteCount = 0
	return nil
}
