package ledger

import (
	"context"
	"database/sql/driver"
)

// connectionLease is one use of a pooledConn. database/sql calls its methods one at a time.
type connectionLease struct {
	driverConn
	pool   *connectionPool
	pooled *pooledConn
	ctx    context.Context // of the call that took the lease
	// isBroken keeps the connection from returning to the pool.
	isBroken bool
}

// Close returns the connection to the pool.
func (l *connectionLease) Close() error {
	isValid := l.IsValid()
	if !isValid && l.ctx.Err() != nil {
		l.pool.update(l.pool.noteCancelledCall)
	}
	l.pool.release(l.pooled, isValid && !l.isBroken)
	return nil
}

// ExecContext gives the connection up if the server cannot commit. After
// a failover, a new connection to the same address may reach the new primary.
func (l *connectionLease) ExecContext(
	ctx context.Context, query string, args []driver.NamedValue,
) (driver.Result, error) {
	result, err := l.driverConn.ExecContext(ctx, query, args)
	if err != nil && isOutageError(err) {
		l.isBroken = true
	}
	return result, err
}

// BeginTx returns a transaction whose Commit and Rollback end with ctx. Those of the driver ignore it.
func (l *connectionLease) BeginTx(ctx context.Context, options driver.TxOptions) (driver.Tx, error) {
	kind := transactionSnapshot
	if !options.ReadOnly {
		kind = transactionWrite
		l.pool.hasWritten.Store(true)
	}
	if _, err := l.driverConn.BeginTx(ctx, options); err != nil {
		l.isBroken = true // The options may have been set for the next transaction.
		return nil, err
	}
	l.pool.update(func() { l.pooled.transaction = kind })
	return leaseTransaction{lease: l, ctx: ctx}, nil
}

type leaseTransaction struct {
	lease *connectionLease
	ctx   context.Context
}

func (t leaseTransaction) Commit() error { return t.end("COMMIT") }

func (t leaseTransaction) Rollback() error { return t.end("ROLLBACK") }

func (t leaseTransaction) end(query string) error {
	_, err := t.lease.ExecContext(t.ctx, query, nil)
	if err != nil {
		t.lease.isBroken = true // The transaction may still be open.
	}
	return err
}
