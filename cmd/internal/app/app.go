// Package app is the composition root: it opens a terminal's data directory and wires the stores to the services.
// It also implements the operations on a whole data directory: init, join, backup, restore, move and upgrade.
package app

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"path/filepath"
	"slices"
	"time"

	"wicket/station"
	"wicket/station/admin"
	"wicket/station/client"
	"wicket/station/complaint"
	"wicket/station/peer"
	"wicket/station/query"
	"wicket/station/report"
	"wicket/store/journal"
	"wicket/store/ledger"
)

// Options are the replaceable dependencies of an App. The zero value uses the system clock and discards the log.
type Options struct {
	// Now is the terminal's clock.
	Now func() time.Time
	// ServerClockShift is added to the ledger's clock. If it is nil, an injected Now shifts both clocks equally.
	ServerClockShift func() time.Duration

	Log *slog.Logger
	// LongProbeTimeout gives a slow server longer to respond to a health probe, for work that no buyer waits for.
	LongProbeTimeout bool
}

const longProbeTimeout = 3 * time.Second

// App is an open data directory with its services. Any number of processes can open a data directory, but only
// one at a time can sell from it.
type App struct {
	Client     *client.Client
	Queries    *query.Service
	Admin      *admin.Service
	Reports    report.Service
	Complaints complaint.Service
	// Peers calls the other terminals. They accept it once this terminal has published its key.
	Peers *peer.Network
	// Seller is nil until StartSales or StartOneShotSales.
	Seller *Seller

	Dir      string
	Settings Settings
	Ledger   *ledger.Ledger
	Journal  *journal.Journal

	peerIdentity peerIdentity
	ctx          context.Context // cancelled by Close
	closers      []func() error  // run by Close, last first
}

// Open opens an initialized data directory. It works during an outage, from the journal's copy of the catalog.
func Open(dataDir string, options Options) (*App, error) {
	settings, err := ReadSettings(dataDir)
	if err != nil {
		return nil, err
	}
	return openWithSettings(dataDir, settings, options)
}

func openWithSettings(dataDir string, settings Settings, options Options) (*App, error) {
	ctx, cancel := context.WithCancel(context.Background())
	a := &App{Dir: dataDir, Settings: settings, ctx: ctx}
	err := a.openServices(options)
	// In this position, ctx is cancelled after the seller has stopped and before the stores close.
	a.addCloser(func() error {
		cancel()
		return nil
	})
	if err != nil {
		return nil, errors.Join(err, a.Close())
	}
	return a, nil
}

// openServices opens the stores, and creates every service but the seller.
func (a *App) openServices(options Options) error {
	config := options.newClientConfig()
	if err := a.openLedger(); err != nil {
		return err
	}
	if err := a.openJournal(); err != nil {
		return err
	}
	config.Ledger = a.Ledger
	config.Journal = a.Journal
	a.attachReplica(config.Log)
	if !a.Settings.IsStandalone() {
		cache, err := a.Settings.OpenRedis(a.Settings.Group)
		if err != nil {
			return err
		}
		config.Cache = cache
		a.addCloser(cache.Close)
	}
	storeClient, err := client.Open(a.ctx, config)
	if err != nil {
		return err
	}
	a.Client = storeClient
	if err := a.openPeers(); err != nil {
		return err
	}
	a.Queries = query.New(a.ctx, a.Client, a.Peers)
	a.Admin = admin.New(a.Client, a.Queries)
	a.Reports = report.New(a.Client, a.Admin, a.Ledger)
	a.Complaints = complaint.New(a.Client, a.Admin, a.Ledger)
	return nil
}

// openLedger sets a.Ledger. It upgrades a standalone ledger, which is safe because no other terminal shares it.
func (a *App) openLedger() error {
	if err := a.Settings.CheckLedgerFile(a.Dir); err != nil {
		return err
	}
	store, err := a.Settings.OpenLedger(a.Dir)
	if err != nil {
		return err
	}
	a.Ledger = store
	a.addCloser(store.Close)
	if !a.Settings.IsStandalone() {
		return nil
	}
	_, err = store.Upgrade(a.ctx)
	return err
}

// openJournal sets a.Journal.
func (a *App) openJournal() error {
	store, err := journal.Open(a.ctx, filepath.Join(a.Dir, JournalFile))
	if err != nil {
		return err
	}
	a.Journal = store
	a.addCloser(store.Close)
	return nil
}

func (a *App) addCloser(closer func() error) { a.closers = append(a.closers, closer) }

// Close stops the seller, which releases its allotment if the ledger is reachable, and closes the stores.
// A second call does nothing.
func (a *App) Close() error {
	var err error
	for _, closer := range slices.Backward(a.closers) {
		err = errors.Join(err, closer())
	}
	a.closers = nil
	return err
}

// GetTerminal returns the terminal that the data directory has joined as.
func (a *App) GetTerminal() (station.Terminal, error) {
	if !a.Settings.hasJoined() {
		return station.Terminal{}, station.Errorf(station.CodeNotFound, "this data directory has not joined "+
			"the group; run `wicket join --name W1 --station STOP_ID --kind window`")
	}
	return a.Settings.Terminal, nil
}

// newClientConfig returns a client.Config with the defaults applied, and without its stores.
func (o Options) newClientConfig() client.Config {
	config := client.Config{
		Now:              o.Now,
		ServerClockShift: o.ServerClockShift,
		Log:              cmp.Or(o.Log, slog.New(slog.DiscardHandler)),
	}
	if o.Now == nil {
		config.Now = time.Now
	} else if o.ServerClockShift == nil {
		// Round(0) strips the monotonic reading, so that the wall clocks are compared.
		config.ServerClockShift = func() time.Duration { return time.Until(o.Now().Round(0)) }
	}
	if o.LongProbeTimeout {
		config.ProbeTimeout = longProbeTimeout
	}
	return config
}
