// Package sqldb has the SQL helpers that the ledger and the journal share.
//
// The query helpers return the driver's errors unwrapped. Their callers add the operation.
package sqldb

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"iter"
	"strings"
)

// Querier is a pool, a connection or a transaction.
type Querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

// ScanRows yields the rows of query, and stops after the first error.
// fields returns the scan destination of each column within a row. It is called once.
func ScanRows[T any](
	ctx context.Context, db Querier, fields func(*T) []any, query string, args ...any,
) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var row, zero T
		rows, err := db.QueryContext(ctx, query, args...)
		if err != nil {
			yield(zero, err)
			return
		}
		defer rows.Close()
		destinations := fields(&row)
		for rows.Next() {
			if err := rows.Scan(destinations...); err != nil {
				yield(zero, errors.Join(err, rows.Err()))
				return
			}
			if !yield(row, nil) {
				return
			}
			row = zero // A scanner may leave its destination unchanged for NULL.
		}
		if err := rows.Err(); err != nil {
			yield(zero, err)
		}
	}
}

// CollectRows returns all values of rows, or its first error.
func CollectRows[T any](rows iter.Seq2[T, error]) ([]T, error) {
	var values []T
	for row, err := range rows {
		if err != nil {
			return nil, err
		}
		values = append(values, row)
	}
	return values, nil
}

// QueryAll returns all rows of query. See [ScanRows] for fields.
func QueryAll[T any](ctx context.Context, db Querier, fields func(*T) []any, query string, args ...any) ([]T, error) {
	return CollectRows(ScanRows(ctx, db, fields, query, args...))
}

// QueryColumn returns all rows of a query that selects one column.
func QueryColumn[T any](ctx context.Context, db Querier, query string, args ...any) ([]T, error) {
	return QueryAll(ctx, db, func(value *T) []any { return []any{value} }, query, args...)
}

// QueryValue returns the single value that query selects.
func QueryValue[T any](ctx context.Context, db Querier, query string, args ...any) (value T, err error) {
	err = db.QueryRowContext(ctx, query, args...).Scan(&value)
	return value, err
}

// BuildInList returns a parenthesised list of placeholders and its arguments. values must not be empty.
func BuildInList[T any](values []T) (placeholders string, args []any) {
	args = make([]any, len(values))
	for i, value := range values {
		args[i] = value
	}
	return "(?" + strings.Repeat(",?", len(values)-1) + ")", args
}

// RunInTransaction runs body in a transaction and commits it.
// If body fails, it rolls back and returns that error unchanged.
func RunInTransaction(ctx context.Context, db *sql.DB, options *sql.TxOptions, body func(*sql.Tx) error) error {
	tx, err := db.BeginTx(ctx, options)
	if err != nil {
		return fmt.Errorf("begin transaction: %w", err)
	}
	defer tx.Rollback()
	if err := body(tx); err != nil {
		return err
	}
	if err := tx.Commit(); err != nil {
		return fmt.Errorf("commit transaction: %w", err)
	}
	return nil
}
