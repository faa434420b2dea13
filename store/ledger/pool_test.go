package ledger

import (
	"context"
	"database/sql/driver"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wicket/station/storage"
)

const defaultMaxConnections = 151

// simulatedServer is a driver.Connector whose connections only count themselves. It runs on synctest's clock.
type simulatedServer struct {
	driver.Connector
	maxConnections    int
	handshakeDuration time.Duration

	mu             sync.Mutex
	openCount      int
	peakCount      int
	handshakeCount int
	abandonedCount int
	refusedCount   int
}

func (s *simulatedServer) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	s.peakCount = max(s.peakCount, s.openCount)
}

// readCounter returns the value of counter, which is a field of s.
func (s *simulatedServer) readCounter(counter *int) (value int) {
	s.update(func() { value = *counter })
	return value
}

func (s *simulatedServer) Connect(ctx context.Context) (conn driver.Conn, err error) {
	s.update(func() {
		s.handshakeCount++
		if s.openCount == s.maxConnections {
			s.refusedCount++
			err = &mysql.MySQLError{Number: mysqlTooManyConnections}
		} else {
			s.openCount++
		}
	})
	if err != nil {
		return nil, err
	}
	select {
	case <-time.After(s.handshakeDuration):
		return &simulatedConn{server: s}, nil
	case <-ctx.Done():
		s.update(func() { s.abandonedCount++ })
		return nil, ctx.Err()
	}
}

type simulatedConn struct {
	driverConn
	server *simulatedServer
}

func (c *simulatedConn) QueryContext(context.Context, string, []driver.NamedValue) (driver.Rows, error) {
	return limitRows{limit: c.server.maxConnections}, nil
}

func (*simulatedConn) ResetSession(context.Context) error { return nil }

func (*simulatedConn) IsValid() bool { return true }

func (c *simulatedConn) Close() error {
	c.server.update(func() { c.server.openCount-- })
	return nil
}

// limitRows is the result of the session's set-up.
type limitRows struct {
	driver.Rows
	limit int
}

func (r limitRows) Next(row []driver.Value) error {
	row[0] = int64(r.limit)
	return nil
}

func (limitRows) Close() error { return nil }

func newSimulatedPool(t *testing.T, server *simulatedServer, terminalCount int) *connectionPool {
	pool := &connectionPool{connector: server, terminalCount: terminalCount}
	t.Cleanup(func() { require.NoError(t, pool.Close()) })
	return pool
}

// holdConnection uses a connection of pool for duration.
func holdConnection(ctx context.Context, pool *connectionPool, duration time.Duration) error {
	conn, err := pool.Connect(ctx)
	if err != nil {
		return err
	}
	time.Sleep(duration)
	return conn.Close()
}

// startBackgroundJobs starts four jobs on pool, which each make callCount calls of roundTrip.
func startBackgroundJobs(
	t *testing.T,
	jobs *sync.WaitGroup,
	pool *connectionPool,
	roundTrip time.Duration,
	callCount int,
) {
	for range 4 {
		jobs.Go(func() {
			for range callCount {
				assert.NoError(t, holdConnection(storage.WithBackgroundPriority(t.Context()), pool, roundTrip))
				time.Sleep(250 * time.Millisecond)
			}
		})
	}
}

func TestConnectionPool_FrozenServerGetsNoAbandonedHandshake(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := &simulatedServer{maxConnections: defaultMaxConnections, handshakeDuration: 100 * time.Second}
		pool := newSimulatedPool(t, server, 1)

		for range 99 {
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			require.ErrorIs(t, holdConnection(ctx, pool, 0), context.DeadlineExceeded)
			cancel()
		}
		require.NoError(t, holdConnection(t.Context(), pool, 0))
		synctest.Sleep(time.Minute)

		require.Equal(t, maxPendingHandshakes, server.readCounter(&server.handshakeCount))
		require.Zero(t, server.readCounter(&server.abandonedCount))
		require.Zero(t, server.readCounter(&server.openCount), "idle connections expire")
	})
}

func TestConnectionPool_HundredTerminalsKeepOneConnectionEach(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const terminalCount, callDuration = 100, 2 * time.Second // The server is overloaded.
		server := &simulatedServer{maxConnections: defaultMaxConnections, handshakeDuration: 100 * time.Millisecond}
		var jobs sync.WaitGroup

		for range terminalCount {
			pool := newSimulatedPool(t, server, terminalCount)
			startBackgroundJobs(t, &jobs, pool, callDuration, 2)
			for _, priority := range []callPriority{priorityNormal, priorityProbe} {
				ctx := withCallPriority(t.Context(), priority)
				jobs.Go(func() { assert.NoError(t, holdConnection(ctx, pool, callDuration)) })
			}
		}
		jobs.Wait()

		require.Equal(t, terminalCount, server.readCounter(&server.peakCount))
	})
}

func TestConnectionPool_SaleNeverWaitsForBackgroundJobs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const roundTrip = 80 * time.Millisecond
		for _, terminalCount := range []int{12, 60} {
			server := &simulatedServer{maxConnections: defaultMaxConnections, handshakeDuration: 6 * roundTrip}
			pool := newSimulatedPool(t, server, terminalCount)
			var jobs sync.WaitGroup
			startBackgroundJobs(t, &jobs, pool, roundTrip, 250)
			time.Sleep(time.Minute)

			for range 20 {
				start := time.Now()
				require.NoError(t, holdConnection(t.Context(), pool, roundTrip))
				require.Equal(t, roundTrip, time.Since(start))
				time.Sleep(333 * time.Millisecond)
			}
			jobs.Wait()
			require.LessOrEqual(t, server.readCounter(&server.handshakeCount), maxBackgroundLeases+1)
		}
	})
}

func TestConnectionPool_GrowsAboveQuota(t *testing.T) {
	expectedWaits := map[callPriority]time.Duration{
		priorityOverlap:    0,
		priorityProbe:      overQuotaDelay,
		priorityNormal:     overQuotaDelay,
		priorityBackground: starvationDelay,
	}
	for priority, expected := range expectedWaits {
		synctest.Test(t, func(t *testing.T) {
			server := &simulatedServer{maxConnections: defaultMaxConnections}
			pool := newSimulatedPool(t, server, 70) // The quota is 1, and the limit 2.
			first, err := pool.Connect(t.Context())
			require.NoError(t, err)
			start := time.Now()

			require.NoError(t, holdConnection(withCallPriority(t.Context(), priority), pool, 0))

			require.Equal(t, expected, time.Since(start), "priority %d", priority)
			synctest.Sleep(overQuotaIdleTimeout + expiryCheckInterval)
			require.Equal(t, 1, server.readCounter(&server.openCount))
			require.NoError(t, first.Close())
		})
	}
}

func TestConnectionPool_CatalogPlanWaitsForNoQuota(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx := storage.WithBackgroundPriority(t.Context())
		pool := newSimulatedPool(t, &simulatedServer{maxConnections: defaultMaxConnections}, 100)
		transaction, err := pool.Connect(ctx)
		require.NoError(t, err)
		defer transaction.Close()
		start := time.Now()

		endUrgency := (&Ledger{server: &mysqlServer{pool: pool}}).beginUrgency()
		require.NoError(t, holdConnection(ctx, pool, 0))
		endUrgency()

		require.Zero(t, time.Since(start))
	})
}

func TestConnectionPool_FullServerFailsOnlyTerminalWithoutConnection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := &simulatedServer{maxConnections: 1}
		connected := newSimulatedPool(t, server, 1)
		var calls sync.WaitGroup

		for range 5 {
			calls.Go(func() { assert.NoError(t, holdConnection(t.Context(), connected, time.Second)) })
		}
		calls.Wait()
		err := holdConnection(t.Context(), newSimulatedPool(t, server, 1), 0)

		require.True(t, isOutageError(err), "error: %v", err)
		require.LessOrEqual(t, server.readCounter(&server.refusedCount), 5, "at most one attempt a second")
	})
}
