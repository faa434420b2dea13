// Package peer lets a group's terminals call each other directly, which works without the servers.
//
// A call is JSON over HTTP with mutual TLS. Each side knows the other by the Ed25519 key that the catalog has for
// it, so no certificate authority and no clock is involved. A terminal that fails a call is unreachable until a
// background probe succeeds, so it delays no further call.
package peer

import (
	"context"
	"crypto/ed25519"
	"crypto/tls"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"wicket/station"
	"wicket/station/catalog"
)

const (
	// CallTimeout limits a call whose context has no deadline. It is the longest that a dead peer delays a buyer.
	CallTimeout = 250 * time.Millisecond
	// handshakeTimeout limits a new connection, which outlives the call that needed it.
	handshakeTimeout = 3 * time.Second
	// maxMessageBytes limits a request or a response.
	maxMessageBytes = 16 << 20
)

// Config is a Network's dependencies.
type Config struct {
	Catalog func() *catalog.Catalog
	Log     *slog.Logger
}

// Network is one process's connections to the other terminals. Any process can make calls, but only the one that
// sells from a data directory serves them. It is safe for concurrent use.
type Network struct {
	// Incarnation identifies this process among all that have run, or will run, as its terminal.
	Incarnation Incarnation

	config      Config
	terminal    station.Terminal
	certificate tls.Certificate // empty until SetIdentity
	httpClient  *http.Client
	routes      *http.ServeMux

	mu    sync.Mutex // never held during I/O
	peers map[station.TerminalID]*peerState
}

// Incarnation is a random ID of one run of a terminal's process.
type Incarnation int64

// New returns a network without a key, which no other terminal accepts.
func New(config Config) *Network {
	n := &Network{
		Incarnation: Incarnation(station.NewRandomID()),
		config:      config,
		routes:      http.NewServeMux(),
		peers:       map[station.TerminalID]*peerState{},
	}
	n.httpClient = &http.Client{Transport: &http.Transport{DialTLSContext: n.dialPeer, DisableCompression: true}}
	return n
}

// SetIdentity makes the network act as terminal, with key. Call it before any call is made or served.
func (n *Network) SetIdentity(terminal station.Terminal, key ed25519.PrivateKey) (err error) {
	n.terminal = terminal
	n.certificate, err = newCertificate(key)
	return err
}

// Close closes the idle connections to other terminals.
func (n *Network) Close() { n.httpClient.CloseIdleConnections() }

// Route names one kind of call, and fixes the types of its request and its response.
type Route[Request, Response any] string

// Handler serves the calls of one route. caller is authenticated, and is an active terminal of the group.
type Handler[Request, Response any] func(
	ctx context.Context, caller station.Terminal, request Request,
) (Response, error)
