// Package link observes the network connections to a server, so that a slow link can be told from a dead server.
package link

import (
	"context"
	"net"
	"sync/atomic"
	"syscall"
	"time"

	"wicket/station/storage"
)

const (
	// handshakeExchangeCount is the number of first responses on a connection that belong to its handshake:
	// the greeting, TLS, authentication and the session's settings.
	handshakeExchangeCount = 10
	// slowExchangeDuration is longer than one step of a handshake takes on a local network.
	slowExchangeDuration = 20 * time.Millisecond

	// A response is a slow transfer once it has slowTransferBytes and has been arriving for slowTransferDuration.
	slowTransferBytes    = 4 << 10
	slowTransferDuration = 50 * time.Millisecond
)

// Monitor sums the activity of the connections that it dials. The zero value is ready for concurrent use.
type Monitor struct {
	progressCount   atomic.Int64
	unansweredBytes atomic.Int64
}

// GetActivity returns the current counters.
func (m *Monitor) GetActivity() storage.LinkActivity {
	return storage.LinkActivity{ProgressCount: m.progressCount.Load(), UnansweredBytes: m.unansweredBytes.Load()}
}

// Dial opens a connection that reports to m, with Go's default TCP keep-alive.
func (m *Monitor) Dial(ctx context.Context, network, address string) (net.Conn, error) {
	start := time.Now()
	conn, err := (&net.Dialer{}).DialContext(ctx, network, address)
	if err != nil {
		return nil, err // It names the operation and the address.
	}
	if time.Since(start) > slowExchangeDuration {
		m.progressCount.Add(1)
	}
	return &monitoredConn{Conn: conn, monitor: m, requestTime: time.Now()}, nil
}

// monitoredConn is a connection of a request-response protocol, with one reader at a time.
type monitoredConn struct {
	net.Conn
	monitor *Monitor

	unansweredBytes atomic.Int64
	hasNewRequest   atomic.Bool // set by Write, and cleared by Read

	// Read owns the fields below.
	exchangeCount int
	requestTime   time.Time // when the wait for the current response began
	responseTime  time.Time // when its first bytes arrived
	responseBytes int
}

func (c *monitoredConn) Write(data []byte) (int, error) {
	c.hasNewRequest.Store(true)
	c.unansweredBytes.Add(int64(len(data)))
	c.monitor.unansweredBytes.Add(int64(len(data)))
	byteCount, err := c.Conn.Write(data)
	if err != nil {
		c.clearUnanswered()
	}
	return byteCount, err
}

func (c *monitoredConn) Read(buffer []byte) (int, error) {
	if c.hasNewRequest.Swap(false) {
		c.requestTime = time.Now()
		c.responseBytes = 0
	}
	byteCount, err := c.Conn.Read(buffer)
	if byteCount == 0 {
		return 0, err
	}
	now := time.Now()
	if c.responseBytes == 0 {
		c.exchangeCount++
		c.responseTime = now
		c.clearUnanswered()
	}
	c.responseBytes += byteCount
	isSlowHandshake := c.exchangeCount <= handshakeExchangeCount && now.Sub(c.requestTime) > slowExchangeDuration
	isSlowTransfer := c.responseBytes >= slowTransferBytes && now.Sub(c.responseTime) > slowTransferDuration
	if isSlowHandshake || isSlowTransfer {
		c.monitor.progressCount.Add(1)
	}
	return byteCount, err
}

func (c *monitoredConn) Close() error {
	err := c.Conn.Close()
	c.clearUnanswered()
	return err
}

func (c *monitoredConn) clearUnanswered() { c.monitor.unansweredBytes.Add(-c.unansweredBytes.Swap(0)) }

// SyscallConn lets a driver check, without a round trip, whether the server has closed an idle connection.
func (c *monitoredConn) SyscallConn() (syscall.RawConn, error) {
	return c.Conn.(syscall.Conn).SyscallConn() // Every connection of net.Dialer has the method.
}
