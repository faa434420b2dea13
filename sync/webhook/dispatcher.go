// Package webhook pushes the event feed to sellers and carriers.
//
// A webhook is a reader of the feed whose cursor is in the ledger. Every terminal that may deliver it polls, and
// the one that acquires its lease sends the waiting events one at a time. A sale takes no part in any of this.
package webhook

import (
	"context"
	"errors"
	"sync"
	"time"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/client"
	"wicket/station/query"
	"wicket/station/storage"
)

const pollInterval = 500 * time.Millisecond

// Config is a Dispatcher's dependencies.
type Config struct {
	Client   *client.Client
	Queries  *query.Service
	Terminal station.TerminalID
	// Encode returns the request body for event.
	Encode func(snapshot *catalog.Catalog, event query.Event, isForCarrier bool) ([]byte, error)
}

// Dispatcher delivers the webhooks of one terminal.
type Dispatcher struct {
	Config
	sender *sender
	// active has the IDs of the webhooks for which a goroutine is running.
	active sync.Map
}

// New returns a dispatcher.
func New(config Config) *Dispatcher { return &Dispatcher{Config: config, sender: newSender()} }

// Run delivers events until ctx ends. Each webhook has its own goroutine, so a slow receiver delays no other.
func (d *Dispatcher) Run(ctx context.Context) {
	defer d.sender.closeConnections()
	var deliveries sync.WaitGroup
	defer deliveries.Wait()
	ticks := time.Tick(pollInterval)
	for {
		select {
		case <-ctx.Done():
			return
		case <-ticks:
		}
		webhooks, err := d.listPending(ctx)
		d.logError(ctx, err)
		for _, webhook := range webhooks {
			if _, isActive := d.active.LoadOrStore(webhook.ID, true); isActive {
				continue
			}
			deliveries.Go(func() {
				defer d.active.Delete(webhook.ID)
				d.logError(ctx, d.deliver(ctx, webhook))
			})
		}
	}
}

// listPending returns the due webhooks that this terminal may deliver and whose cursor is behind the feed.
// It reads nothing from the ledger if the terminal has no webhook.
func (d *Dispatcher) listPending(ctx context.Context) ([]station.Webhook, error) {
	snapshot := d.Client.Catalog()
	var candidates []station.Webhook
	for _, webhook := range snapshot.Webhooks {
		if snapshot.MayDeliverWebhook(d.Terminal, webhook) {
			candidates = append(candidates, webhook)
		}
	}
	if len(candidates) == 0 {
		return nil, nil
	}
	states, err := d.Client.Ledger.ListWebhookStates(ctx)
	if err != nil {
		return nil, err
	}
	latest, err := d.Client.Ledger.GetCommitSeqs(ctx)
	if err != nil {
		return nil, err
	}
	var pending []station.Webhook
	for _, webhook := range candidates {
		if state := states[webhook.ID]; state.IsDue && isBehind(state.Position.Cursor, latest) {
			pending = append(pending, webhook)
		}
	}
	return pending, nil
}

func isBehind(cursor, latest station.Cursor) bool {
	for writer, commitSeq := range latest {
		if cursor[writer] < commitSeq {
			return true
		}
	}
	return false
}

// logError logs err unless it is routine: a shutdown, an outage, or another terminal's turn.
func (d *Dispatcher) logError(ctx context.Context, err error) {
	isOutage := errors.Is(err, station.ErrUnreachable) || station.GetErrorCode(err) == station.CodeNeedsLedger
	isContended := errors.Is(err, storage.ErrLeaseUnavailable) || errors.Is(err, storage.ErrLockTimeout)
	if err != nil && ctx.Err() == nil && !isOutage && !isContended {
		d.Client.Log.Warn("delivering webhooks", "cause", err)
	}
}
