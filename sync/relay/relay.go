// Package relay is a selling terminal's part in the changes that supervisors make offline. It passes
// them between terminals, takes the seats of an extra bus that are this terminal's, and uploads them.
package relay

import (
	"context"
	"sync"

	"wicket/station"
	"wicket/station/admin"
	"wicket/station/client"
	"wicket/station/commit"
	"wicket/station/stock"
	"wicket/station/wakeup"
)

// remoteExchangePeriod is how many calls of Exchange pass between two that include other stations.
const remoteExchangePeriod = 10

// Config is a Relay's dependencies.
type Config struct {
	Client    *client.Client
	Admin     *admin.Service
	Pipeline  *commit.Pipeline
	Inventory *stock.Inventory
	// PollSignal is notified when a change arrives, so that a terminal that is online uploads it at once.
	PollSignal wakeup.Signal
}

// Relay handles the offline changes of one terminal.
type Relay struct {
	config Config

	// grantMu guards takenGrants, and makes the look-up and the journaling of a grant one step.
	grantMu     sync.Mutex
	takenGrants map[station.EntryID]bool

	exchangeCount int // belongs to Exchange
}

// New returns a relay, and registers its route with the client's peer network.
func New(config Config) *Relay {
	r := &Relay{config: config, takenGrants: map[station.EntryID]bool{}}
	config.Client.ServeOfflineChanges(func() error {
		defer config.PollSignal.Notify()
		return r.takeGrants()
	})
	return r
}

// Sync applies the changes that other processes have stored, and uploads all if the terminal has checked in.
// The terminal stays offline until then, so no sale reaches the ledger before a change that it depends on.
func (r *Relay) Sync(ctx context.Context) error {
	if err := r.config.Client.LoadOfflineChanges(ctx); err != nil {
		return err
	}
	if err := r.takeGrants(); err != nil || !r.config.Pipeline.Session.IsCheckedIn() {
		return err
	}
	return r.config.Admin.UploadOfflineChanges(ctx)
}

// Exchange compares the changes with those of the reachable terminals, while this one is offline.
// It must have one caller at a time.
func (r *Relay) Exchange(ctx context.Context) error {
	storeClient := r.config.Client
	if r.config.Pipeline.Session.IsTrusted() || storeClient.IsStandalone() {
		return nil
	}
	r.exchangeCount++
	includesRemote := r.exchangeCount%remoteExchangePeriod == 0 && len(storeClient.Catalog().ListOfflineChanges()) > 0
	terminals := storeClient.Peers.ListReachable(func(terminal station.Terminal) bool {
		return includesRemote || storeClient.Peers.IsLocal(terminal)
	})
	storeClient.ExchangeOfflineChanges(ctx, terminals)
	return r.takeGrants()
}

// takeGrants adds the seats of each extra bus whose holder is this terminal to the inventory, once. After a journal
// loss it takes none, because the lost entries may have sold them. The ledger then frees them as any unused lease.
func (r *Relay) takeGrants() error {
	r.grantMu.Lock()
	defer r.grantMu.Unlock()
	session := r.config.Pipeline.Session
	for _, change := range r.config.Client.Catalog().ListOfflineChanges() {
		isOwnGrant := change.ExtraBus != nil && change.ExtraBus.Holder == r.config.Client.Terminal.ID
		if !isOwnGrant || r.takenGrants[change.ID] || session.HasOpenLoss() || session.HaltError() != nil {
			continue
		}
		if err := r.takeGrant(change); err != nil {
			return station.WrapError("take the seats of an extra bus", err)
		}
		r.takenGrants[change.ID] = true
	}
	return nil
}

// takeGrant journals the grant of change as a transfer to this terminal.
// The ledger gets the same leases from the change itself.
func (r *Relay) takeGrant(change *station.OfflineChange) error {
	pipeline := r.config.Pipeline
	key := station.NewDigest(station.ActionExtraBus, change.RecordID())
	previous, err := pipeline.FindByKey(key)
	if err != nil || previous.Entry != nil {
		return err
	}
	r.config.Inventory.BeginCheckout()
	defer r.config.Inventory.FinishCheckout()
	entry := pipeline.NewEntry(station.KindStock)
	entry.Key = key
	entry.Transfers = r.config.Inventory.MarkSeen(change.ExtraBus.ListClaims())
	return pipeline.Enqueue(entry)
}
