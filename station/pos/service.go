// Package pos is the sales service: every request that a window, a kiosk or an online seller can make.
// Service.execute, in execute.go, is the one path of all requests that issue or change tickets.
package pos

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"wicket/station"
	"wicket/station/allocator"
	"wicket/station/catalog"
	"wicket/station/client"
	"wicket/station/commit"
	"wicket/station/query"
	"wicket/station/stock"
	"wicket/station/storage"
	"wicket/station/transfer"
)

// maxRefreshesPerSecond limits the catalog refreshes that failed requests cause, on top of the worker's polls.
const maxRefreshesPerSecond = 10

// Config is a Service's dependencies.
type Config struct {
	Terminal  station.Terminal
	Client    *client.Client
	Queries   *query.Service
	Pipeline  *commit.Pipeline
	Allocator *allocator.Allocator
	Inventory *stock.Inventory
	Limiter   *RequestLimiter
	Transfers *transfer.Service
}

// Service sells for one terminal. It is safe for concurrent use.
// A change that has begun runs to its end, even if its caller's context ends.
type Service struct {
	Terminal station.Terminal
	Queries  *query.Service
	Shifts   *Shifts
	Log      *slog.Logger

	ctx       context.Context
	client    *client.Client
	pipeline  *commit.Pipeline
	session   *commit.Session
	allocator *allocator.Allocator
	inventory *stock.Inventory
	transfers *transfer.Service
	limiter   *RequestLimiter
	keys      *keyStore
	gates     *gates

	pickupLimiter  pickupRateLimiter
	refreshLimiter *rate.Limiter
	storageProbe   storageProbe
	lastNumber     atomic.Int32 // of the last ticket that was issued here
}

// Open resumes the open shift and the last ticket number from the journal. The I/O of changes ends with ctx.
func Open(ctx context.Context, config Config) (*Service, error) {
	shifts, err := openShifts(config)
	if err != nil {
		return nil, err
	}
	s := &Service{
		Terminal:       config.Terminal,
		Queries:        config.Queries,
		Shifts:         shifts,
		Log:            config.Client.Log,
		ctx:            ctx,
		client:         config.Client,
		pipeline:       config.Pipeline,
		session:        config.Pipeline.Session,
		allocator:      config.Allocator,
		inventory:      config.Inventory,
		transfers:      config.Transfers,
		limiter:        config.Limiter,
		keys:           newKeyStore(ctx, config),
		gates:          newGates(ctx, config),
		refreshLimiter: rate.NewLimiter(maxRefreshesPerSecond, maxRefreshesPerSecond),
	}
	if err := s.loadLastNumber(); err != nil {
		return nil, err
	}
	// The reads above may have skipped corrupt entries.
	if err := s.pipeline.QuarantineCorruptEntries(ctx); err != nil {
		return nil, err
	}
	return s, nil
}

// Catalog returns the cached catalog.
func (s *Service) Catalog() *catalog.Catalog { return s.client.Catalog() }

// Now returns the terminal's time.
func (s *Service) Now() time.Time { return s.client.Now() }

// Today returns the current business day.
func (s *Service) Today() station.Date { return s.client.Today() }

// Mode returns the mode that a sale would use now.
func (s *Service) Mode() station.Mode { return s.session.Mode() }

// NewMetadata returns the metadata of something that actor does here now. An operator's includes the open shift.
func (s *Service) NewMetadata(actor station.Actor) station.Metadata {
	return s.Shifts.newMetadata(actor)
}

func (s *Service) loadLastNumber() error {
	for record, err := range s.client.Journal.ScanReverse(s.ctx, storage.JournalFilter{IssuesTickets: true}) {
		if err != nil {
			return station.WrapError("find the last ticket in the journal", err)
		}
		if record.State.IsEffective() && len(record.Tickets) > 0 {
			s.setLastNumber(record.Entry)
			break
		}
	}
	return nil
}

func (s *Service) setLastNumber(entry *station.Entry) {
	if len(entry.Tickets) > 0 {
		s.lastNumber.Store(int32(entry.Tickets[len(entry.Tickets)-1].Number))
	}
}
