// Package client gives the services their stores, behind circuit breakers, and a cached catalog.
package client

import (
	"context"
	"errors"
	"log/slog"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"wicket/station"
	"wicket/station/batch"
	"wicket/station/breaker"
	"wicket/station/catalog"
	"wicket/station/clock"
	"wicket/station/peer"
	"wicket/station/storage"
)

// LedgerServer is an unguarded ledger, with what its circuit breaker needs.
type LedgerServer interface {
	storage.Ledger
	storage.HealthChecker
	// IsConnectionError reports whether err means only that one connection failed.
	IsConnectionError(err error) bool
	// IsOutageError reports whether err means that the server responds but cannot commit.
	IsOutageError(err error) bool
	// SetProbeTerminal names the terminal whose own row a probe may write.
	SetProbeTerminal(terminal station.TerminalID)
	// SetTerminalCount sets the number of terminals that share the server's connections.
	SetTerminalCount(terminalCount int)
}

// CacheServer is an unguarded shared cache, with what its circuit breaker needs.
type CacheServer interface {
	storage.SharedCache
	storage.HealthChecker
}

// Config is a Client's dependencies.
type Config struct {
	Ledger  LedgerServer
	Cache   CacheServer // nil on a standalone terminal
	Journal storage.Journal
	Now     func() time.Time
	Log     *slog.Logger
	// ProbeTimeout is how long a server may take to respond to a probe. Zero suits a terminal where a buyer waits.
	ProbeTimeout time.Duration
	// ServerClockShift, if not nil, is added to the ledger's clock.
	ServerClockShift func() time.Duration
}

// Client is one process's access to the stores. It is safe for concurrent use.
type Client struct {
	// Calls on Ledger and Cache fail with station.ErrUnreachable while their breaker is tripped.
	Ledger        storage.Ledger
	Cache         storage.SharedCache
	LedgerBreaker *breaker.CircuitBreaker
	CacheBreaker  *breaker.CircuitBreaker
	Journal       storage.Journal
	Clock         *clock.Clock
	Log           *slog.Logger
	// Peers calls the other terminals as Terminal, which is zero if the data directory has no key.
	// Whoever opens the client sets both before it is used. Peers is nil in a unit test.
	Terminal station.Terminal
	Peers    *peer.Network

	ctx          context.Context // for work that several callers share, and for background probes
	ledgerServer LedgerServer    // only for its methods that do no I/O
	isStandalone bool
	// servesBuyers is false in a command that no buyer waits for. Few of those run at once, so they have no quota.
	servesBuyers bool

	// refreshMu serializes catalog refreshes. It is held during I/O.
	refreshMu sync.Mutex
	// download is the one that no refresh has applied yet, or nil. refreshMu guards it.
	download *catalogDownload
	// overlayMu serializes the replacements of catalog. It is held during reads of the journal, and after refreshMu.
	overlayMu sync.Mutex
	// catalog is never nil after Open. Its records are in the journal before it is stored here.
	catalog atomic.Pointer[catalog.Catalog]
	// isJournalCatalogCorrupt makes the next refresh replace the whole of the journal's copy.
	isJournalCatalogCorrupt atomic.Bool
	// recentSince is the first service date whose stored departures the catalog keeps in memory.
	recentSince station.Date

	aliveTerminals atomic.Pointer[aliveTerminals]
	mirrorBatcher  batch.Batcher[claimChanges, struct{}]
}

// Open loads the journal's copy of the catalog, and updates it if the ledger is reachable.
// The client's background work ends with ctx.
func Open(ctx context.Context, config Config) (*Client, error) {
	ledgerBreaker, cacheBreaker := newBreakers(ctx, config)
	c := &Client{
		Ledger:        guardedLedger{ledger: config.Ledger, breaker: ledgerBreaker},
		Cache:         guardedCache{cache: config.Cache, breaker: cacheBreaker},
		LedgerBreaker: ledgerBreaker,
		CacheBreaker:  cacheBreaker,
		Journal:       config.Journal,
		Clock:         &clock.Clock{Local: config.Now, ServerShift: config.ServerClockShift},
		Log:           config.Log,
		ctx:           ctx,
		ledgerServer:  config.Ledger,
		isStandalone:  config.Cache == nil,
		servesBuyers:  config.ProbeTimeout == 0,
		recentSince:   station.NewDate(config.Now()).Add(-catalog.RecentDays),
	}
	c.mirrorBatcher.Run = c.mirrorBatch
	if c.servesBuyers {
		config.Ledger.SetTerminalCount(math.MaxInt) // It uses one connection until it knows the group's size.
	}
	if err := c.loadJournalCatalog(ctx); err != nil {
		return nil, err
	}
	refresh := c.RefreshCatalog
	if c.Catalog() != nil && c.servesBuyers {
		refresh = c.PollCatalog // A buyer is waiting, and the terminal can sell offline during a download.
	}
	err := refresh(ctx)
	switch {
	case err == nil, c.Catalog() != nil && station.GetErrorCode(err) != station.CodeHalted:
		return c, c.LoadOfflineChanges(ctx)
	case c.isJournalCatalogCorrupt.Load() && errors.Is(err, station.ErrUnreachable):
		return nil, station.Errorf(station.CodeNeedsLedger, "this data directory's copy of the timetable, fares or "+
			"rules is corrupt; start again when the ledger is reachable, which repairs it. No sale is lost")
	}
	return nil, station.ToUserError(err)
}

func newBreakers(ctx context.Context, config Config) (ledger, cache *breaker.CircuitBreaker) {
	ledgerConfig := breaker.Config{
		Name:              "mysql",
		IsConnectionError: config.Ledger.IsConnectionError,
		IsOutageError:     config.Ledger.IsOutageError,
		GetLinkActivity:   config.Ledger.GetLinkActivity,
		ProbeTimeout:      config.ProbeTimeout,
		Log:               config.Log,
	}
	cacheConfig := breaker.Config{Name: "redis", ProbeTimeout: config.ProbeTimeout, Log: config.Log}
	if config.Cache != nil {
		ledgerConfig.Ping = config.Ledger.Ping
		cacheConfig.Ping = config.Cache.Ping
		cacheConfig.GetLinkActivity = config.Cache.GetLinkActivity
	}
	ledger = breaker.New(ctx, ledgerConfig)
	cache = breaker.New(ctx, cacheConfig)
	breaker.Pair(ledger, cache)
	return ledger, cache
}

// SetSellingTerminal names the terminal that this process sells as.
func (c *Client) SetSellingTerminal(terminal station.TerminalID) {
	c.ledgerServer.SetProbeTerminal(terminal)
}

// IsStandalone reports whether the ledger is a file in this terminal's data directory.
func (c *Client) IsStandalone() bool { return c.isStandalone }

// Now returns the terminal's time, corrected by the ledger's clock.
func (c *Client) Now() time.Time { return c.Clock.Now() }

// Today returns the current business day.
func (c *Client) Today() station.Date { return c.Catalog().BusinessDay(c.Now()) }

// NewMetadata returns the metadata of something that actor does at terminal now, outside any shift.
func (c *Client) NewMetadata(terminal station.TerminalID, actor station.Actor) station.Metadata {
	now := c.Now().Truncate(time.Microsecond) // The ledger stores microseconds.
	return station.Metadata{Terminal: terminal, At: now.UTC(), Day: c.Catalog().BusinessDay(now), Actor: actor}
}
