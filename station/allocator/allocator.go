// Package allocator finds the seats, ticket numbers, order ID and pickup code of one request.
//
// The mode decides where they come from:
//
//	mode        numbers                seats
//	online      the cache's counter    the cache, choosing among the seat cache's candidates
//	no-redis    the block              the seat cache
//	offline     the block              the allotments of this terminal and its peers
//	standalone  an in-process counter  the seat cache
//
// Where the open seats do not suffice, a request recalls allotted ones: see recall.go.
// Except offline, an allocation is only a proposal. The ledger's unique keys accept or reject it.
package allocator

import (
	"context"
	"sync"
	"sync/atomic"

	"wicket/station"
	"wicket/station/batch"
	"wicket/station/client"
	"wicket/station/commit"
	"wicket/station/stock"
	"wicket/station/storage"
	"wicket/station/transfer"
	"wicket/station/wakeup"
)

// Config is an Allocator's dependencies.
type Config struct {
	Client    *client.Client
	Pipeline  *commit.Pipeline
	Inventory *stock.Inventory
	Terminal  station.TerminalID
	Transfers *transfer.Service
	// ReleaseSignal is notified when a buyer here is waiting for allotted seats, which may be this terminal's.
	ReleaseSignal wakeup.Signal
}

// Allocator serves the allocations of one terminal. It is safe for concurrent use.
type Allocator struct {
	ctx           context.Context
	client        *client.Client
	cache         storage.SharedCache
	seatStore     storage.SeatStore
	numberStore   storage.NumberStore
	pipeline      *commit.Pipeline
	inventory     *stock.Inventory
	terminal      station.TerminalID
	transfers     *transfer.Service
	releaseSignal wakeup.Signal

	seatCache     seatCache
	localCounters localCounters
	holdQuotas    holdQuotas
	// drainedRides has the results of the next TakeDrainedRides, by departure.
	drainedRides sync.Map
	// verifiedCounterLimit is the highest cached counter that is plausible without another read of the ledger.
	verifiedCounterLimit atomic.Int32
	// fillBlockMu serializes FillBlock, so that concurrent sales reserve one block. It is held during I/O.
	fillBlockMu sync.Mutex

	seatMapLoader    batch.Batcher[station.DepartureID, struct{}]
	cacheAllocator   batch.Batcher[storage.AllocateRequest, storage.AllocateResult]
	holdCounter      batch.Batcher[holdCountRequest, seatsByToken]
	releaseRequester batch.Batcher[[]station.Claim, struct{}]
}

// New returns an allocator. The I/O of its allocations ends with ctx, never with a caller's context.
func New(ctx context.Context, config Config) *Allocator {
	a := &Allocator{
		ctx:           ctx,
		client:        config.Client,
		cache:         config.Client.Cache,
		seatStore:     config.Client.Ledger,
		numberStore:   config.Client.Ledger,
		pipeline:      config.Pipeline,
		inventory:     config.Inventory,
		terminal:      config.Terminal,
		transfers:     config.Transfers,
		releaseSignal: config.ReleaseSignal,
	}
	a.seatMapLoader.Run = a.loadSeatMaps
	a.cacheAllocator.Run = a.allocateBatch
	a.holdCounter.Run = a.countHoldsBatch
	a.releaseRequester.Run = a.requestReleaseBatch
	return a
}

func (a *Allocator) allocateBatch(requests []storage.AllocateRequest) ([]storage.AllocateResult, error) {
	return a.cache.Allocate(a.ctx, a.client.Now(), requests)
}
