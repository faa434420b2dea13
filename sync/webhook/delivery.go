package webhook

import (
	"context"
	"errors"
	"slices"
	"time"

	"wicket/station"
	"wicket/station/query"
	"wicket/station/storage"
)

const (
	pageSize = 100

	// requestTimeout is how long a receiver has to respond.
	requestTimeout = 10 * time.Second
	// renewalInterval is the greatest age of a lease at the start of a request.
	renewalInterval = 2 * time.Second
	// leaseDuration outlasts any request, so two terminals never send to one receiver at once.
	leaseDuration = renewalInterval + requestTimeout + 3*time.Second
	// releaseTimeout limits the last save of a delivery, which also runs during a shutdown.
	releaseTimeout = 2 * time.Second

	firstBackOff = time.Second
)

// delivery is one terminal's turn at one webhook, from the acquisition of its lease to the release.
type delivery struct {
	*Dispatcher
	webhook station.Webhook
	lease   storage.WebhookLease
	target  storage.WebhookTarget
	// progress never passes an event that the receiver has not acknowledged.
	progress storage.WebhookProgress
	// renewedAt is taken before the ledger extends the lease, so the lease lasts until renewedAt plus leaseDuration.
	renewedAt time.Time
}

// deliver sends the waiting events of webhook, until there are none or one fails.
func (d *Dispatcher) deliver(ctx context.Context, webhook station.Webhook) error {
	turn := &delivery{
		Dispatcher: d,
		webhook:    webhook,
		lease:      storage.WebhookLease{Webhook: webhook.ID, Holder: station.NewRandomID()},
		renewedAt:  time.Now(),
	}
	// The ledger's calls are not cancelled, because a lease that is taken and not released delays every terminal.
	acquireCtx, cancelAcquire := context.WithTimeout(context.WithoutCancel(ctx), leaseDuration)
	defer cancelAcquire()
	var err error
	turn.target, err = d.Client.Ledger.AcquireWebhook(acquireCtx, turn.lease, leaseDuration)
	if err != nil {
		return err
	}
	turn.progress = storage.WebhookProgress{
		Position: turn.target.Position, FailureCount: turn.target.FailureCount, LastError: turn.target.LastError,
	}
	err = turn.sendPages(ctx)
	releaseCtx, cancelRelease := context.WithTimeout(context.WithoutCancel(ctx), releaseTimeout)
	defer cancelRelease()
	return errors.Join(err, d.Client.Ledger.SaveWebhookProgress(releaseCtx, turn.lease, turn.progress))
}

func (d *delivery) sendPages(ctx context.Context) error {
	filter := storage.EventFilter{Seller: d.webhook.Seller, Carrier: d.webhook.Carrier}
	for hasMore := true; hasMore; {
		if err := d.renewLease(ctx); err != nil {
			return err
		}
		page, err := d.Queries.ListEvents(ctx, filter, d.progress.Position.Cursor, pageSize)
		if err != nil {
			return err
		}
		events := dropAcknowledged(page.Events, d.progress.Position.LastEventID)
		for i, event := range events {
			if err := d.sendEvent(ctx, event); err != nil {
				return err
			}
			d.progress.Position.LastEventID = event.FormatID()
			if i == len(events)-1 || !isSameCommit(event, events[i+1]) {
				d.progress.Position.Cursor[event.Writer] = event.CommitSeq
			}
		}
		d.progress.Position = storage.WebhookPosition{Cursor: page.Cursor}
		hasMore = page.More
	}
	return nil
}

// dropAcknowledged returns events without the one with lastID, and without those before it in the same commit.
func dropAcknowledged(events []query.Event, lastID string) []query.Event {
	last := slices.IndexFunc(events, func(event query.Event) bool { return event.FormatID() == lastID })
	if last < 0 {
		return events
	}
	first := slices.IndexFunc(events, func(event query.Event) bool { return isSameCommit(event, events[last]) })
	return slices.Delete(events, first, last+1)
}

func isSameCommit(a, b query.Event) bool { return a.Writer == b.Writer && a.CommitSeq == b.CommitSeq }

// sendEvent returns nil only if the receiver has acknowledged event.
func (d *delivery) sendEvent(ctx context.Context, event query.Event) error {
	if err := d.renewLease(ctx); err != nil {
		return err
	}
	snapshot := d.Client.Catalog()
	if !snapshot.MayDeliverWebhook(d.Terminal, d.webhook) {
		return storage.ErrLeaseUnavailable
	}
	body, err := d.Encode(snapshot, event, d.webhook.Carrier != "")
	if err != nil {
		return err
	}
	requestCtx, cancel := context.WithDeadline(ctx, d.renewedAt.Add(leaseDuration))
	defer cancel()
	if err := d.sender.send(requestCtx, d.target, event.FormatID(), body); err != nil {
		if ctx.Err() == nil {
			d.recordFailure(err)
		}
		return station.WrapError("send an event to "+d.webhook.Seller, err)
	}
	d.progress.HasDelivered = true
	d.progress.FailureCount = 0
	d.progress.LastError = ""
	return nil
}

func (d *delivery) recordFailure(cause error) {
	d.progress.FailureCount++
	d.progress.LastError = formatFailure(cause)
	d.progress.DueIn = computeBackOff(d.progress.FailureCount)
}

// computeBackOff returns the delay after failureCount consecutive failures. It doubles up to storage.MaxWebhookDelay.
func computeBackOff(failureCount int) time.Duration {
	const maxDoublings = 20
	return min(firstBackOff<<min(failureCount-1, maxDoublings), storage.MaxWebhookDelay)
}

// renewLease saves the progress and extends the lease, if that is older than renewalInterval.
func (d *delivery) renewLease(ctx context.Context) error {
	if time.Since(d.renewedAt) < renewalInterval {
		return nil
	}
	startedAt := time.Now()
	renewal := d.progress
	renewal.DueIn = leaseDuration
	if err := d.Client.Ledger.SaveWebhookProgress(ctx, d.lease, renewal); err != nil {
		return err
	}
	d.renewedAt = startedAt
	return nil
}
