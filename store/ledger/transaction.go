package ledger

import (
	"cmp"
	"context"
	"database/sql"
	"errors"

	"wicket/station/storage"
	"wicket/store/sqldb"
)

// errUnidentifiedViolation is the rejection of a transaction in which it is not known which statement failed.
const errUnidentifiedViolation storage.Rejection = "a constraint was broken"

// commit runs statements in one transaction. If one violates a constraint, it runs
// them again one at a time, because tryCommit cannot tell which one it was.
func (l *Ledger) commit(ctx context.Context, statements ...statement) error {
	if err := l.tryCommit(ctx, statements); !errors.Is(err, errUnidentifiedViolation) {
		return err
	}
	return l.commitStepwise(ctx, statements...)
}

// tryCommit runs statements in one transaction, in the engine's fastest way.
// It returns errUnidentifiedViolation for any violated constraint.
func (l *Ledger) tryCommit(ctx context.Context, statements []statement) error {
	return l.classifyError(l.dialect.commit(ctx, statements), errUnidentifiedViolation)
}

// commitStepwise runs statements in one transaction, with a round trip for each.
func (l *Ledger) commitStepwise(ctx context.Context, statements ...statement) error {
	return l.runTransaction(ctx, func(tx *sql.Tx) error { return l.execute(ctx, tx, statements...) })
}

// runTransaction runs body in a write transaction. It is for changes that must read between their statements.
func (l *Ledger) runTransaction(ctx context.Context, body func(*sql.Tx) error) error {
	return l.classifyError(sqldb.RunInTransaction(ctx, l.writer, nil, body), errUnidentifiedViolation)
}

// execute runs statements in tx until one fails. For a violated constraint it returns that statement's onViolation.
func (l *Ledger) execute(ctx context.Context, tx *sql.Tx, statements ...statement) error {
	for _, current := range statements {
		for args := range current.chunkArgs(l.dialect.maxRowsPerStatement) {
			chunk := current
			chunk.args = args
			if _, err := tx.ExecContext(ctx, chunk.buildSQL(chunk.countRows()), args...); err != nil {
				return l.classifyError(err, cmp.Or(current.onViolation, storage.ErrMalformed))
			}
		}
	}
	return nil
}

// classifyError returns a storage.Rejection if err proves that nothing was committed, and otherwise err.
func (l *Ledger) classifyError(err error, onViolation storage.Rejection) error {
	if rejection := l.dialect.classifyError(err, onViolation); rejection != "" {
		return rejection
	}
	return err
}

// maxFenceLockAttempts covers the time until the server disconnects a terminal that failed with its fence locked.
const maxFenceLockAttempts = 4

// retryOnLockTimeout runs a transaction that locks all fences, until it has a result other than a lock timeout.
func retryOnLockTimeout(transaction func() error) (err error) {
	for range maxFenceLockAttempts {
		err = transaction()
		if !errors.Is(err, storage.ErrLockTimeout) {
			break
		}
	}
	return err
}
