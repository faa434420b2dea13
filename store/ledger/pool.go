package ledger

import (
	"context"
	"database/sql/driver"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// waiterCheckInterval is how often a waiting call checks whether it may open a connection by now.
	waiterCheckInterval = 50 * time.Millisecond
	expiryCheckInterval = 500 * time.Millisecond
	// openRetryDelay is the pause after a failure to open a connection, while the pool has others.
	openRetryDelay = time.Second

	// A second handshake may start when one has been pending for stuckHandshakeAge,
	// which exceeds the server's default connect_timeout. There is never a third.
	stuckHandshakeAge    = 15 * time.Second
	maxPendingHandshakes = 2
)

var errPoolClosed = errors.New("the ledger is closed")

// connectionPool is a driver.Connector that lends its connections to a sql.DB, which keeps none itself.
// The pool of database/sql opens a connection for every concurrent call, and abandons the handshake if that
// call is cancelled. A server counts such a handshake against max_connect_errors, and then blocks the host.
//
// This pool opens one connection at a time, on a goroutine of its own, and a waiting call takes whichever
// connection is free first. poolpolicy.go decides who gets a connection, and when one is opened or closed.
type connectionPool struct {
	connector driver.Connector
	// hasWritten is set by the first write transaction, whatever its result.
	hasWritten atomic.Bool

	// mu guards the fields below and those of each pooledConn. It is never held during I/O.
	mu            sync.Mutex
	connections   []*pooledConn // oldest first
	waiters       []*poolWaiter // in the order of service
	serverLimit   int           // the server's max_connections, or zero before the first connection
	terminalCount int           // the terminals that share serverLimit, or zero if that is unknown
	urgencyCount  int           // see Ledger.beginUrgency
	isClosed      bool
	expiryTimer   *time.Timer // nil while there are no connections

	handshakes        []*handshake  // those that are pending, oldest first
	handshakeDuration time.Duration // of the last successful handshake
	nextOpenTime      time.Time     // for a connection besides the first
	lingerEndTime     time.Time     // for any connection
}

// pooledConn is one connection to the server.
type pooledConn struct {
	conn        driverConn
	isLeased    bool
	priority    callPriority    // of the current lease
	transaction transactionKind // what the current lease has begun
	releaseTime time.Time
}

// transactionKind is the kind of a transaction that BeginTx has started.
type transactionKind int

const (
	transactionNone transactionKind = iota
	transactionSnapshot
	transactionWrite
)

// poolWaiter is a call that has no connection yet.
type poolWaiter struct {
	priority    callPriority
	arrivalTime time.Time

	done   chan struct{} // closed once pooled or err is set
	pooled *pooledConn
	err    error
}

type handshake struct {
	startTime time.Time
	done      chan struct{}
}

// Driver implements driver.Connector.
func (p *connectionPool) Driver() driver.Driver { return p.connector.Driver() }

// Connect returns a *connectionLease, whose Close returns the connection to p.
func (p *connectionPool) Connect(ctx context.Context) (driver.Conn, error) {
	for {
		pooled, err := p.acquire(ctx)
		if err != nil {
			return nil, err // The caller of the sql.DB adds its operation.
		}
		if pooled.conn.ResetSession(ctx) == nil {
			return &connectionLease{driverConn: pooled.conn, pool: p, pooled: pooled, ctx: ctx}, nil
		}
		p.release(pooled, false)
	}
}

func (p *connectionPool) acquire(ctx context.Context) (*pooledConn, error) {
	waiter := &poolWaiter{priority: getCallPriority(ctx), arrivalTime: time.Now(), done: make(chan struct{})}
	p.update(func() {
		index := slices.IndexFunc(p.waiters, waiter.precedes)
		if index < 0 {
			index = len(p.waiters)
		}
		p.waiters = slices.Insert(p.waiters, index, waiter)
	})
	select {
	case <-waiter.done:
		return waiter.pooled, waiter.err // This spares most calls the ticker.
	default:
	}
	ticker := time.NewTicker(waiterCheckInterval)
	defer ticker.Stop()
	for {
		select {
		case <-waiter.done:
			return waiter.pooled, waiter.err
		case <-ticker.C:
			p.update(func() {})
		case <-ctx.Done():
			p.cancelWaiter(waiter)
			return nil, ctx.Err()
		}
	}
}

func (p *connectionPool) cancelWaiter(waiter *poolWaiter) {
	var granted *pooledConn
	p.update(func() {
		granted = waiter.pooled
		p.waiters = slices.DeleteFunc(p.waiters, func(other *poolWaiter) bool { return other == waiter })
	})
	if granted != nil {
		p.release(granted, true)
	}
}

// release ends the lease of pooled, and closes its connection unless isReusable.
func (p *connectionPool) release(pooled *pooledConn, isReusable bool) {
	p.update(func() {
		isReusable = isReusable && !p.isClosed
		pooled.isLeased = false
		pooled.transaction = transactionNone
		pooled.releaseTime = time.Now()
		if !isReusable {
			p.connections = slices.DeleteFunc(p.connections, func(other *pooledConn) bool { return other == pooled })
		}
	})
	if !isReusable {
		_ = pooled.conn.Close() // The server rolls back what is open, whether or not it receives the QUIT.
	}
}

// update calls change under p.mu. It then serves the waiters, and starts a handshake if one is needed.
func (p *connectionPool) update(change func()) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change()
	if p.isClosed {
		p.failWaiters(errPoolClosed)
		return
	}
	now := time.Now()
	hasBackgroundCall := false
	p.waiters = slices.DeleteFunc(p.waiters, func(waiter *poolWaiter) bool {
		hasBackgroundCall = hasBackgroundCall || waiter.priority == priorityBackground
		waiter.pooled = p.findIdleConnection(waiter, now)
		if waiter.pooled == nil {
			return false
		}
		waiter.pooled.isLeased = true
		waiter.pooled.priority = waiter.priority
		close(waiter.done)
		return true
	})
	if p.needsConnection(hasBackgroundCall, now) && p.mayStartHandshake(now) {
		started := &handshake{startTime: now, done: make(chan struct{})}
		p.handshakes = append(p.handshakes, started)
		go p.runHandshake(started)
	}
}

// failWaiters ends every wait with err. The caller holds p.mu.
func (p *connectionPool) failWaiters(err error) {
	for _, waiter := range p.waiters {
		waiter.err = err
		close(waiter.done)
	}
	p.waiters = nil
}

// mayStartHandshake limits the rate of handshakes. The caller holds p.mu.
func (p *connectionPool) mayStartHandshake(now time.Time) bool {
	if len(p.handshakes) > 0 {
		return len(p.handshakes) < maxPendingHandshakes && now.Sub(p.handshakes[0].startTime) > stuckHandshakeAge
	}
	return !now.Before(p.lingerEndTime) && (len(p.connections) == 0 || now.After(p.nextOpenTime))
}

// runHandshake adds a connection. If that fails, as on a server that is out
// of connections, the waiters share the existing ones, or fail if there are none.
func (p *connectionPool) runHandshake(started *handshake) {
	defer close(started.done)
	conn, serverLimit, err := openSession(context.Background(), p.connector)
	isUnused := false
	p.update(func() {
		p.handshakes = slices.DeleteFunc(p.handshakes, func(other *handshake) bool { return other == started })
		switch {
		case err != nil && len(p.connections) == 0:
			p.failWaiters(err)
		case err != nil:
			p.nextOpenTime = time.Now().Add(openRetryDelay)
		case p.isClosed:
			isUnused = true
		default:
			p.serverLimit = serverLimit
			p.handshakeDuration = time.Since(started.startTime)
			p.connections = append(p.connections, &pooledConn{conn: conn, releaseTime: time.Now()})
			p.scheduleExpiry()
		}
	})
	if isUnused {
		_ = conn.Close()
	}
}

// scheduleExpiry makes sure that closeExpired will run. The caller holds p.mu.
func (p *connectionPool) scheduleExpiry() {
	if p.expiryTimer == nil && len(p.connections) > 0 && !p.isClosed {
		p.expiryTimer = time.AfterFunc(expiryCheckInterval, p.closeExpired)
	}
}

// closeExpired closes the connections that have been idle for too long, which after Close is all idle ones.
func (p *connectionPool) closeExpired() {
	var expired []*pooledConn
	p.update(func() {
		now := time.Now()
		for index, pooled := range p.connections {
			if !pooled.isLeased && (p.isClosed || now.Sub(pooled.releaseTime) > p.getIdleTimeout(index)) {
				expired = append(expired, pooled)
			}
		}
		isExpired := func(pooled *pooledConn) bool { return slices.Contains(expired, pooled) }
		p.connections = slices.DeleteFunc(p.connections, isExpired)
		p.expiryTimer = nil
		p.scheduleExpiry()
	})
	for _, pooled := range expired {
		_ = pooled.conn.Close()
	}
}

// Close closes the idle connections, and the others when they are released. sql.DB.Close calls it. It lets a
// pending handshake finish, if that takes no more than twice as long as the last, because the process may exit next.
func (p *connectionPool) Close() error {
	var pending []*handshake
	var timeout time.Duration
	p.update(func() {
		p.isClosed = true
		pending = slices.Clone(p.handshakes)
		timeout = min(2*p.handshakeDuration, stuckHandshakeAge) + waiterCheckInterval
	})
	p.closeExpired()
	for _, started := range pending {
		select {
		case <-started.done:
		case <-time.After(time.Until(started.startTime.Add(timeout))):
		}
	}
	return nil
}
