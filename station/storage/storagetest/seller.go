package storagetest

import (
	"context"
	"log/slog"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/allocator"
	"wicket/station/client"
	"wicket/station/commit"
	"wicket/station/peer"
	"wicket/station/pos"
	"wicket/station/query"
	"wicket/station/seating"
	"wicket/station/stock"
	"wicket/station/ticketing"
	"wicket/station/transfer"
	"wicket/station/wakeup"
)

// BlockStart is the first number of the block that Seller.ReserveResources reserves.
const BlockStart station.TicketNumber = 5001

// breakerResetTime is longer than a tripped breaker takes to reset once its server is healthy.
const breakerResetTime = 6 * time.Second

// Seller is the sale path of one terminal, wired as in the program, but without the background jobs.
type Seller struct {
	Terminal      station.Terminal
	Journal       *Journal
	Client        *client.Client
	Inventory     *stock.Inventory
	Pipeline      *commit.Pipeline
	Allocator     *allocator.Allocator
	Sales         *pos.Service
	ReleaseSignal wakeup.Signal
	// Ride is the whole route of tomorrow's departure.
	Ride station.Ride

	group  *Group
	cache  client.CacheServer // nil on a standalone terminal
	cancel context.CancelFunc
}

func (s *Seller) openComponents() {
	t := s.group.t
	t.Helper()
	ctx, cancel := context.WithCancel(t.Context())
	s.cancel = cancel

	var err error
	s.Client, err = client.Open(ctx, client.Config{
		Ledger: s.group.Ledger, Cache: s.cache, Journal: s.Journal, Now: time.Now, Log: slog.New(slog.DiscardHandler),
	})
	require.NoError(t, err)
	require.NoError(t, commit.DetectJournalLoss(ctx, s.Client, s.Terminal))
	resources, err := s.Journal.GetReservedResources(ctx)
	require.NoError(t, err)
	s.Inventory = stock.New(s.Terminal.ID, resources)
	s.ReleaseSignal = wakeup.New()
	limiter := &pos.RequestLimiter{}

	s.Pipeline, err = commit.Open(ctx, commit.Config{
		Client: s.Client, Terminal: s.Terminal, Inventory: s.Inventory, CountActiveRequests: limiter.CountActive,
	})
	require.NoError(t, err)
	network := peer.New(peer.Config{Catalog: s.Client.Catalog, Log: s.Client.Log})
	transfers := transfer.New(transfer.Config{
		Client: s.Client, Network: network, Terminal: s.Terminal, Inventory: s.Inventory, Pipeline: s.Pipeline,
	})
	s.Allocator = allocator.New(ctx, allocator.Config{
		Client: s.Client, Pipeline: s.Pipeline, Inventory: s.Inventory, ReleaseSignal: s.ReleaseSignal,
		Terminal: s.Terminal.ID, Transfers: transfers,
	})
	s.Sales, err = pos.Open(ctx, pos.Config{
		Terminal:  s.Terminal,
		Client:    s.Client,
		Queries:   query.New(ctx, s.Client, network),
		Pipeline:  s.Pipeline,
		Allocator: s.Allocator,
		Inventory: s.Inventory,
		Limiter:   limiter,
		Transfers: transfers,
	})
	require.NoError(t, err)

	rides, err := s.Client.Catalog().ListRides(Origin, Destination, s.Client.Today().Add(1))
	require.NoError(t, err)
	require.Len(t, rides, 1)
	s.Ride = rides[0]
}

// Restart simulates a crash: it replaces every component, and keeps only the journal. The terminal is then offline.
func (s *Seller) Restart() {
	s.group.t.Helper()
	s.cancel()
	s.openComponents()
}

// CheckIn calls Session.CheckIn, and fails the test if that fails.
func (s *Seller) CheckIn() {
	t := s.group.t
	t.Helper()
	_, err := s.Pipeline.Session.CheckIn(t.Context())
	require.NoError(t, err)
}

// Disconnect trips the ledger's breaker. The terminal is offline until the next CheckIn.
func (s *Seller) Disconnect() { s.Client.LedgerBreaker.Trip(ErrConnection) }

// Reconnect waits for the breakers to reset, and checks in.
func (s *Seller) Reconnect() {
	s.group.t.Helper()
	time.Sleep(breakerResetTime)
	s.CheckIn()
}

// ReserveResources commits a block of numberCount numbers and an allotment of seats, and clears the recorded calls.
func (s *Seller) ReserveResources(numberCount int, seats ...station.Seat) station.ReservedResources {
	t := s.group.t
	t.Helper()
	entry := s.Pipeline.NewEntry(station.KindStock)
	last := BlockStart + station.TicketNumber(numberCount) - 1
	entry.ReservedNumbers = []station.NumberRange{{First: BlockStart, Last: last}}
	entry.AddedClaims = s.BuildClaims(station.ClaimAllotted, int64(s.Terminal.ID), seats...)
	require.NoError(t, s.Pipeline.Commit(entry, station.AnyRevision))
	require.NoError(t, s.Pipeline.Flush())
	s.group.Script.ClearCalls()
	return entry.GainedResources()
}

// GetInventoryResources returns the inventory's numbers, and its seats on s.Ride.
func (s *Seller) GetInventoryResources() station.ReservedResources {
	return station.ReservedResources{Numbers: s.Inventory.Numbers(), Seats: s.Inventory.Seats(s.Ride.ID)}
}

// BuildClaims returns a claim of owner for each of seats on s.Ride.
func (s *Seller) BuildClaims(kind station.ClaimKind, owner int64, seats ...station.Seat) []station.Claim {
	request := seating.Request{Ride: s.Ride}
	return request.BuildClaims(station.Claim{Kind: kind, Owner: owner}, seats)
}

// NewSaleRequest returns a request under key for passengerCount full fares on s.Ride, paid by card.
func (s *Seller) NewSaleRequest(key station.IdempotencyKey, passengerCount int) ticketing.SaleRequest {
	return ticketing.SaleRequest{
		Key:        key,
		Departure:  s.Ride.ID,
		From:       Origin,
		To:         Destination,
		Passengers: make([]ticketing.Passenger, passengerCount),
		Payments:   []station.Payment{{Method: station.MethodCard}},
	}
}

// BuildDraft returns the draft of request, which has no numbers or seats yet.
func (s *Seller) BuildDraft(request ticketing.SaleRequest) ticketing.Draft {
	t := s.group.t
	t.Helper()
	metadata := s.Sales.NewMetadata(request.Actor)
	draft, err := ticketing.BuildSale(s.Client.Catalog(), request, metadata, s.Terminal.Prefix)
	require.NoError(t, err)
	return draft
}

// ListAllSeats returns the seats of the departure.
func ListAllSeats() []station.Seat {
	seats := make([]station.Seat, SeatCount)
	for i := range seats {
		seats[i] = station.Seat(i + 1)
	}
	return seats
}
