package ledger

import (
	"context"
	"slices"
	"time"

	"wicket/station/storage"
)

const (
	// poolSize is the most connections of one process, besides one for a probe.
	poolSize = 12
	// terminalPercent is the part of the server's max_connections that is divided into the terminals' quotas.
	// The rest is for bursts, commands and administrators.
	terminalPercent = 80
	// reservedConnectionCount is the part of max_connections that the terminals' limits leave free.
	reservedConnectionCount = 10
	// maxBackgroundLeases is the most connections that background jobs use at once.
	maxBackgroundLeases = 2

	// poolIdleTimeout is shorter than the session's wait_timeout by more than a round trip and an expiry check.
	poolIdleTimeout = 3 * time.Second
	// overQuotaIdleTimeout applies to a connection above the terminal's quota.
	overQuotaIdleTimeout = time.Second

	// overQuotaDelay is how long a call waits for a free connection before it opens one above the quota.
	overQuotaDelay = 300 * time.Millisecond
	// backgroundYieldTime is how much later than a background call another may arrive and be served first.
	backgroundYieldTime = time.Second
	// starvationDelay is the wait after which a background call counts as any other,
	// and after which a call is assumed to be part of an open transaction that waits for it.
	starvationDelay = 4 * time.Second
	// cancelledCallLifetime is how long the server may keep a connection that was closed during a lock wait.
	cancelledCallLifetime = 2500 * time.Millisecond
)

// callPriority is the urgency of a call's need for a connection.
type callPriority int

const (
	priorityNormal callPriority = iota
	priorityBackground
	// priorityOverlap is a transaction that is meant to run beside the previous one.
	priorityOverlap
	priorityProbe
)

type priorityKey struct{}

func withCallPriority(ctx context.Context, priority callPriority) context.Context {
	return context.WithValue(ctx, priorityKey{}, priority)
}

func getCallPriority(ctx context.Context) callPriority {
	if priority, isSet := ctx.Value(priorityKey{}).(callPriority); isSet {
		return priority
	}
	if storage.HasBackgroundPriority(ctx) {
		return priorityBackground
	}
	return priorityNormal
}

// GetConnectionQuota returns how many connections each of terminalCount terminals
// keeps open at most, on a server whose max_connections is serverLimit.
func GetConnectionQuota(serverLimit, terminalCount int) int {
	quota := serverLimit * terminalPercent / 100 / max(terminalCount, 1)
	return min(max(quota, 1), poolSize)
}

// SetTerminalCount sets the number of terminals that share the server's connections.
func (l *Ledger) SetTerminalCount(terminalCount int) {
	if l.server != nil {
		l.server.pool.update(func() { l.server.pool.terminalCount = terminalCount })
	}
}

// beginUrgency lets every call have a connection at once, until end is called. It is for a transaction that
// holds the fences and waits for other calls: its own reads, or a poll that has a mutex which they need.
func (l *Ledger) beginUrgency() (end func()) {
	if l.server == nil {
		return func() {}
	}
	pool := l.server.pool
	pool.update(func() { pool.urgencyCount++ })
	return func() { pool.update(func() { pool.urgencyCount-- }) }
}

// precedes reports whether w, which arrived later, is served before other.
func (w *poolWaiter) precedes(other *poolWaiter) bool {
	switch w.priority {
	case priorityProbe:
		return true
	case priorityBackground:
		return false
	}
	return other.priority == priorityBackground && w.arrivalTime.Sub(other.arrivalTime) < backgroundYieldTime
}

// The callers of the methods below hold p.mu.

// isYielding reports whether waiter is subject to the limits of background calls.
func (p *connectionPool) isYielding(waiter *poolWaiter, now time.Time) bool {
	return waiter.priority == priorityBackground && p.urgencyCount == 0 &&
		now.Sub(waiter.arrivalTime) < starvationDelay
}

func (p *connectionPool) getQuota() int { return GetConnectionQuota(p.serverLimit, p.terminalCount) }

// getLimit returns the most connections that all terminals can have at once. It is at least the quota. A slow
// server makes every terminal wait at the same time, so waiting alone never opens a connection above this limit.
func (p *connectionPool) getLimit() int {
	return max((p.serverLimit-reservedConnectionCount)/max(p.terminalCount, 1), p.getQuota())
}

// getWarmCount returns the number of connections that background jobs keep open. If the quota allows, it is one
// more than they use at once, so that a sale or a search waits neither for a job nor for a handshake.
func (p *connectionPool) getWarmCount() int { return min(p.getQuota(), maxBackgroundLeases+1) }

// getIdleTimeout returns the idle timeout of p.connections[index].
func (p *connectionPool) getIdleTimeout(index int) time.Duration {
	if index >= p.getQuota() {
		return overQuotaIdleTimeout
	}
	return poolIdleTimeout
}

// findIdleConnection returns the connection for waiter, or nil. Most calls take the oldest, so that the others
// expire. Background calls take the least recently used of the warm ones, so that none of those does.
func (p *connectionPool) findIdleConnection(waiter *poolWaiter, now time.Time) *pooledConn {
	var oldest, leastRecentlyUsed *pooledConn
	backgroundLeaseCount := 0
	warmCount := p.getWarmCount()
	for index, pooled := range p.connections {
		switch {
		case pooled.isLeased && pooled.priority == priorityBackground:
			backgroundLeaseCount++
		case pooled.isLeased:
		case oldest == nil:
			oldest = pooled
			leastRecentlyUsed = pooled
		case index < warmCount && pooled.releaseTime.Before(leastRecentlyUsed.releaseTime):
			leastRecentlyUsed = pooled
		}
	}
	switch {
	case !p.isYielding(waiter, now):
		return oldest
	case backgroundLeaseCount < max(warmCount-1, 1):
		return leastRecentlyUsed
	}
	return nil
}

// needsConnection reports whether the pool should grow, after the waiters have taken the idle connections.
func (p *connectionPool) needsConnection(hasBackgroundCall bool, now time.Time) bool {
	if hasBackgroundCall && len(p.connections) < p.getWarmCount() {
		return true
	}
	return slices.ContainsFunc(p.waiters, func(waiter *poolWaiter) bool { return p.mayGrowFor(waiter, now) })
}

func (p *connectionPool) mayGrowFor(waiter *poolWaiter, now time.Time) bool {
	waitTime := now.Sub(waiter.arrivalTime)
	connectionCount := len(p.connections)
	switch {
	case p.isYielding(waiter, now):
		return false
	case connectionCount < p.getQuota():
		return true
	case connectionCount > poolSize, connectionCount == poolSize && waiter.priority != priorityProbe:
		return false
	case waiter.priority == priorityOverlap, p.urgencyCount > 0, p.hasTransaction(transactionSnapshot):
		return true // Only a few terminals are busy, change the catalog or read a report at the same time.
	case p.hasTransaction(transactionWrite) && waitTime >= starvationDelay:
		return true
	case waiter.priority == priorityProbe:
		return connectionCount < p.getLimit() && waitTime >= overQuotaDelay
	}
	return connectionCount < p.getLimit() && waitTime >= max(overQuotaDelay, p.handshakeDuration)
}

func (p *connectionPool) hasTransaction(kind transactionKind) bool {
	return slices.ContainsFunc(p.connections, func(pooled *pooledConn) bool { return pooled.transaction == kind })
}

// noteCancelledCall delays the replacement of a terminal's only connection while the server may still count it.
func (p *connectionPool) noteCancelledCall() {
	if p.getLimit() == 1 {
		p.lingerEndTime = time.Now().Add(cancelledCallLifetime)
	}
}
