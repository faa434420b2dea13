// Package replenish keeps a terminal's block of numbers and its allotment of seats at their target size.
package replenish

import (
	"wicket/station"
	"wicket/station/allocator"
	"wicket/station/client"
	"wicket/station/commit"
	"wicket/station/stock"
	"wicket/station/storage"
	"wicket/station/transfer"
	"wicket/sync/upload"
)

// Config is a Replenisher's dependencies.
type Config struct {
	Client    *client.Client
	Terminal  station.Terminal
	Inventory *stock.Inventory
	Pipeline  *commit.Pipeline
	Allocator *allocator.Allocator
	Uploader  *upload.Uploader
	Transfers *transfer.Service
}

// Replenisher maintains the reserved resources of one terminal. Different methods may run
// concurrently, but each must have one caller at a time.
type Replenisher struct {
	client      *client.Client
	seatStore   storage.SeatStore
	numberStore storage.NumberStore
	terminal    station.Terminal
	inventory   *stock.Inventory
	pipeline    *commit.Pipeline
	allocator   *allocator.Allocator
	uploader    *upload.Uploader
	transfers   *transfer.Service

	// verifiedInputs are those at which the block was last compared with the ledger. MaintainNumbers owns them.
	verifiedInputs Inputs
	// targets belongs to RebalanceSeats, and then to GiveUpSeats.
	targets  targetCache
	schedule schedule
	// checkedRequests are the release requests that are known to name no orphan. ReleaseRequestedSeats owns them.
	checkedRequests map[station.Claim]bool
}

// New returns a Replenisher, which does nothing by itself.
func New(config Config) *Replenisher {
	return &Replenisher{
		client:      config.Client,
		seatStore:   config.Client.Ledger,
		numberStore: config.Client.Ledger,
		terminal:    config.Terminal,
		inventory:   config.Inventory,
		pipeline:    config.Pipeline,
		allocator:   config.Allocator,
		uploader:    config.Uploader,
		transfers:   config.Transfers,
	}
}

// Inputs is a comparable value that changes whenever the reserved resources may need to.
type Inputs struct {
	ledgerGeneration int
	revision         station.Revision
}

// CurrentInputs returns the inputs as they are now. It does no I/O.
func (r *Replenisher) CurrentInputs() Inputs {
	return Inputs{
		ledgerGeneration: r.client.LedgerBreaker.Generation(),
		revision:         r.client.Catalog().Revision,
	}
}
