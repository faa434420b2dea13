package app

import (
	"context"
	"errors"
	"fmt"

	"wicket/station"
	"wicket/station/allocator"
	"wicket/station/commit"
	"wicket/station/peer"
	"wicket/station/pos"
	"wicket/station/stock"
	"wicket/station/transfer"
	"wicket/station/wakeup"
	"wicket/sync/recovery"
	"wicket/sync/relay"
	"wicket/sync/replenish"
	"wicket/sync/upload"
	"wicket/sync/worker"
)

// Seller holds the components of a terminal that sells.
type Seller struct {
	Sales     *pos.Service
	Pipeline  *commit.Pipeline
	Allocator *allocator.Allocator
	Inventory *stock.Inventory
	worker    *worker.Worker

	// peerAddress and stopServingPeers are set if the terminal serves other terminals.
	peerAddress      string
	stopServingPeers func()
}

func (s *Seller) getPeerStatus() peer.Status {
	numberCount, _ := s.Inventory.Count()
	return peer.Status{NumberCount: numberCount, SeatCounts: s.Inventory.CountSeatsByDate()}
}

// stop ends the background jobs, gives up the seats, and only then stops serving other terminals.
func (s *Seller) stop(ctx context.Context) error {
	err := s.worker.Stop(ctx)
	if s.stopServingPeers != nil {
		s.stopServingPeers()
	}
	return err
}

// StartSales starts the sales service and its background jobs, which run until Close.
func (a *App) StartSales() (*pos.Service, error) {
	if err := a.openSeller(); err != nil {
		return nil, err
	}
	a.Seller.peerAddress = a.servePeers()
	a.Seller.worker.Start(a.ctx)
	a.startRetentionJob()
	a.startWebhookDispatcher()
	return a.Seller.Sales, nil
}

// StartOneShotSales starts the sales service for one command. It syncs first, if it can, and takes no allotment.
func (a *App) StartOneShotSales() (*pos.Service, error) {
	if err := a.openSeller(); err != nil {
		return nil, err
	}
	err := a.Seller.worker.SyncOnce(a.ctx)
	if err != nil && !errors.Is(err, station.ErrUnreachable) {
		a.Client.Log.Warn("sync failed", "cause", err)
	}
	return a.Seller.Sales, nil
}

// syncIfSeller syncs the journal with the ledger once, if the data directory belongs to a terminal that sells.
func (a *App) syncIfSeller() error {
	if !a.Settings.hasJoined() || !a.Settings.Terminal.Kind.Sells() {
		return nil
	}
	_, err := a.StartOneShotSales()
	return err
}

// openSeller locks the data directory and sets a.Seller.
func (a *App) openSeller() error {
	terminal, err := a.GetTerminal()
	if err != nil {
		return err
	}
	if !terminal.Kind.Sells() {
		return station.Errorf(station.CodeInvalid, "%s is an office terminal and does not sell; "+
			"use `wicket board`, or join another data directory as a window", terminal.Name)
	}
	unlock, err := LockDataDir(a.Dir)
	if err != nil {
		return err
	}
	a.addCloser(unlock)
	if err := a.createPeerKey(); err != nil {
		return err
	}
	seller, err := a.newSeller(a.ctx, terminal)
	if err != nil {
		return err
	}
	a.Seller = seller
	a.addCloser(func() error { return seller.stop(a.ctx) })
	return nil
}

// newSeller wires the sale path and the background jobs of terminal.
func (a *App) newSeller(ctx context.Context, terminal station.Terminal) (*Seller, error) {
	if err := commit.DetectJournalLoss(ctx, a.Client, terminal); err != nil {
		return nil, err
	}
	resources, err := a.Journal.GetReservedResources(ctx)
	if err != nil {
		return nil, fmt.Errorf("load the block and the allotment: %w", err)
	}
	inventory := stock.New(terminal.ID, resources)
	limiter := &pos.RequestLimiter{}
	pollSignal := wakeup.New()

	pipeline, err := commit.Open(ctx, commit.Config{
		Client: a.Client, Terminal: terminal, Inventory: inventory, CountActiveRequests: limiter.CountActive,
	})
	if err != nil {
		return nil, err
	}
	transfers := transfer.New(transfer.Config{
		Client: a.Client, Network: a.Peers, Terminal: terminal, Inventory: inventory, Pipeline: pipeline,
	})
	resourceAllocator := allocator.New(ctx, allocator.Config{
		Client: a.Client, Pipeline: pipeline, Inventory: inventory, ReleaseSignal: pollSignal,
		Terminal: terminal.ID, Transfers: transfers,
	})
	sales, err := pos.Open(ctx, pos.Config{
		Terminal:  terminal,
		Client:    a.Client,
		Queries:   a.Queries,
		Pipeline:  pipeline,
		Allocator: resourceAllocator,
		Inventory: inventory,
		Limiter:   limiter,
		Transfers: transfers,
	})
	if err != nil {
		return nil, err
	}
	uploader := upload.New(a.Client, pipeline, terminal)
	replenisher := replenish.New(replenish.Config{
		Client:    a.Client,
		Terminal:  terminal,
		Inventory: inventory,
		Pipeline:  pipeline,
		Allocator: resourceAllocator,
		Uploader:  uploader,
		Transfers: transfers,
	})
	witness, err := recovery.OpenWitness(ctx, a.Client)
	if err != nil {
		return nil, err
	}
	a.Queries.ServePeers()
	changeRelay := relay.New(relay.Config{
		Client: a.Client, Admin: a.Admin, Pipeline: pipeline, Inventory: inventory, PollSignal: pollSignal,
	})
	jobs := worker.New(worker.Config{
		Client:      a.Client,
		Terminal:    terminal.ID,
		Pipeline:    pipeline,
		Allocator:   resourceAllocator,
		Uploader:    uploader,
		Replayer:    recovery.New(a.Client, pipeline, terminal.ID, witness),
		Witness:     witness,
		Relay:       changeRelay,
		Gates:       sales,
		Replenisher: replenisher,
		Transfers:   transfers,
		PollSignal:  pollSignal,
		PublishPeer: func(ctx context.Context) error { return a.publishPeer(ctx, a.Seller.peerAddress) },
	})
	return &Seller{
		Sales: sales, Pipeline: pipeline, Allocator: resourceAllocator, Inventory: inventory, worker: jobs,
	}, nil
}
