// Package transfer moves allotted seats between terminals, so that a station sells from all of its terminals' seats
// while the servers are down. Each seat has one holder at a time, so this needs no leader, quorum or clock.
//
// A seat is held under a [station.Lease], and five rules keep it with one holder:
//
//  1. The sender journals the transfer at the next hop, which ends its own lease, and only then responds.
//  2. The receiver journals the same transfer before it sells the seat, and accepts each lease once.
//  3. Both upload it. The ledger applies it only to a row of the same grant and a lower hop, in any order.
//  4. A sale or a release names its lease, and touches no row of another grant or a later hop.
//  5. A terminal that the ledger shows as the holder of a lease that never reached it marks the lease as seen,
//     and releases it. Package sync/replenish does that.
//
// A transfer is addressed to one [peer.Incarnation] of its receiver, and any other ignores it. So a message
// cannot add a seat again after a restart, even if the receiver's journal has lost the seat's sale.
package transfer

import (
	"sync"

	"wicket/station"
	"wicket/station/client"
	"wicket/station/commit"
	"wicket/station/peer"
	"wicket/station/stock"
)

// Config is a Service's dependencies.
type Config struct {
	Client    *client.Client
	Network   *peer.Network
	Terminal  station.Terminal
	Inventory *stock.Inventory
	Pipeline  *commit.Pipeline
}

// Service is both sides of the protocol for one terminal. It is safe for concurrent use.
type Service struct {
	client    *client.Client
	network   *peer.Network
	terminal  station.Terminal
	inventory *stock.Inventory
	pipeline  *commit.Pipeline

	outbox outbox

	// stopMu is held for reading while a stopping peer's seats are fetched, and guards isStopping.
	stopMu     sync.RWMutex
	isStopping bool
}

// New returns a service, and registers its routes with config.Network.
func New(config Config) *Service {
	s := &Service{
		client:    config.Client,
		network:   config.Network,
		terminal:  config.Terminal,
		inventory: config.Inventory,
		pipeline:  config.Pipeline,
	}
	s.network.Handle(offerRoute, s.serveOffer)
	s.network.Handle(transferRoute, s.serveTransfer)
	s.network.Handle(deliveryRoute, s.serveDelivery)
	s.network.Handle(handoverRoute, s.serveHandover)
	return s
}

// ListPeers describes the other terminals that can have seats and for which isMatch is true. It does no I/O.
func (s *Service) ListPeers(isMatch func(station.Terminal) bool) []peer.Info {
	return s.network.List(isMatch)
}

// IsLocal reports whether terminal is at this terminal's station.
func (s *Service) IsLocal(terminal station.Terminal) bool { return s.network.IsLocal(terminal) }

// IsReachable reports whether a transfer from holder is worth trying. It does no I/O.
func (s *Service) IsReachable(holder station.TerminalID) bool { return s.network.IsReachable(holder) }

// journalTransfer queues the entry that both sides of a transfer write. claims name the receiver and its leases.
func (s *Service) journalTransfer(claims []station.Claim) error {
	entry := s.pipeline.NewEntry(station.KindStock)
	entry.Transfers = claims
	return station.WrapError("journal a transfer of seats", s.pipeline.Enqueue(entry))
}
