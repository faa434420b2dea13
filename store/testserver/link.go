package testserver

import (
	"bytes"
	"fmt"
	"net"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const (
	// segmentBytes is the unit in which the connections of a Link take turns.
	segmentBytes = 1400
	// windowSegmentCount is the most segments that one direction of a connection has in flight.
	windowSegmentCount = 48
)

// RemoteAddress is a loopback address that servers do not treat as their own host.
// MySQL applies max_connect_errors to it, and not to 127.0.0.1.
const RemoteAddress = "127.0.0.2"

// LinkShape is the speed of a Link. The zero value has no delay and no limit.
type LinkShape struct {
	RoundTrip     time.Duration
	BitsPerSecond int // in each direction
}

// LinkStats counts what a Link has carried.
type LinkStats struct {
	ConnectionCount int
	RequestBytes    int
	ResponseBytes   int
	// RoundTripCount is the length of the longest chain in which each request was sent
	// after the response to the previous one had arrived. Concurrent requests count once.
	RoundTripCount int
}

// Link simulates the network between a station and its servers. All of its routes share its bandwidth.
// It connects to the servers from RemoteAddress, if the system has that address.
type Link struct {
	dialer net.Dialer

	mu        sync.Mutex
	shape     LinkShape
	stats     LinkStats
	busyUntil [2]time.Time // by direction
	routes    []*Route
}

// Route is one address of a Link, which leads to one server.
type Route struct {
	link     *Link
	port     *Port
	listener net.Listener
	upstream string
}

type direction int

const (
	towardsServer direction = iota
	towardsClient
)

// NewLink returns a link without routes.
func NewLink() *Link {
	link := &Link{}
	// macOS has only 127.0.0.1 by default.
	if listener, err := net.Listen("tcp", RemoteAddress+":0"); err == nil {
		link.dialer.LocalAddr = &net.TCPAddr{IP: net.ParseIP(RemoteAddress)}
		_ = listener.Close()
	}
	return link
}

// NewTestLink returns a link that is closed when the test ends.
func NewTestLink(t testing.TB) *Link {
	link := NewLink()
	t.Cleanup(link.Close)
	return link
}

// AddRoute starts a route to upstream (host:port).
func (l *Link) AddRoute(upstream string) (*Route, error) {
	port, err := ReservePort()
	if err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", port.Addr())
	if err != nil {
		port.Release()
		return nil, fmt.Errorf("start a route to %s: %w", upstream, err)
	}
	route := &Route{link: l, port: port, listener: listener, upstream: upstream}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.routes = append(l.routes, route)
	go route.acceptConnections()
	return route, nil
}

// RouteAddress adds a route to upstream, and rewrites address, a DSN or URL of that server, to use it.
func (l *Link) RouteAddress(t testing.TB, upstream, address string) string {
	t.Helper()
	route, err := l.AddRoute(upstream)
	require.NoError(t, err)
	return strings.Replace(address, upstream, route.Addr(), 1)
}

// SetShape applies to the data that enters the link from now on.
func (l *Link) SetShape(shape LinkShape) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.shape = shape
}

// GetStats returns the totals since the link was created.
func (l *Link) GetStats() LinkStats {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.stats
}

// Close stops accepting connections. Each open one ends when its client or its server closes it.
func (l *Link) Close() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, route := range l.routes {
		_ = route.listener.Close()
		route.port.Release()
	}
	l.routes = nil
}

// Addr returns the host:port that clients connect to.
func (r *Route) Addr() string { return r.port.Addr() }

func (r *Route) acceptConnections() {
	for {
		client, err := r.listener.Accept()
		if err != nil {
			return
		}
		go r.relayConnection(client)
	}
}

func (r *Route) relayConnection(client net.Conn) {
	link := r.link
	link.mu.Lock()
	link.stats.ConnectionCount++
	link.mu.Unlock()
	server, err := link.dialer.Dial("tcp", r.upstream)
	if err != nil {
		_ = client.Close()
		return
	}
	relay := &linkRelay{link: link}
	go relay.forward(client, server, towardsServer)
	relay.forward(server, client, towardsClient)
}

// linkRelay is one connection through a Link.
type linkRelay struct {
	link *Link
	// requestDepth is the last request's position in the chain of LinkStats.RoundTripCount. link.mu guards it.
	requestDepth int
}

type segment struct {
	data         []byte
	arrivalTime  time.Time
	requestDepth int
}

// forward copies source to target, and closes target at the end of source.
func (r *linkRelay) forward(source, target net.Conn, towards direction) {
	segments := make(chan segment, windowSegmentCount)
	go func() {
		defer close(segments)
		buffer := make([]byte, segmentBytes)
		for {
			byteCount, err := source.Read(buffer)
			if err != nil {
				return
			}
			segments <- r.sendSegment(bytes.Clone(buffer[:byteCount]), towards)
		}
	}()
	for current := range segments {
		time.Sleep(time.Until(current.arrivalTime))
		if towards == towardsClient {
			r.link.mu.Lock()
			r.link.stats.RoundTripCount = max(r.link.stats.RoundTripCount, current.requestDepth)
			r.link.mu.Unlock()
		}
		_, _ = target.Write(current.data) // If target has closed, the other direction closes source.
	}
	_ = target.Close()
}

// sendSegment queues data behind everything that the link is carrying in the same direction.
func (r *linkRelay) sendSegment(data []byte, towards direction) segment {
	link := r.link
	link.mu.Lock()
	defer link.mu.Unlock()
	if towards == towardsServer {
		link.stats.RequestBytes += len(data)
		r.requestDepth = link.stats.RoundTripCount + 1
	} else {
		link.stats.ResponseBytes += len(data)
	}
	sentTime := time.Now()
	if link.shape.BitsPerSecond > 0 {
		if link.busyUntil[towards].After(sentTime) {
			sentTime = link.busyUntil[towards]
		}
		sentTime = sentTime.Add(time.Duration(8*len(data)) * time.Second / time.Duration(link.shape.BitsPerSecond))
		link.busyUntil[towards] = sentTime
	}
	return segment{data: data, arrivalTime: sentTime.Add(link.shape.RoundTrip / 2), requestDepth: r.requestDepth}
}
