package client

import (
	"context"
	"time"

	"wicket/station"
	"wicket/station/storage"
)

func (g guardedLedger) CreateWebhook(ctx context.Context, id station.WebhookID, target storage.WebhookTarget) error {
	return g.breaker.Do(ctx, func(ctx context.Context) error { return g.ledger.CreateWebhook(ctx, id, target) })
}

func (g guardedLedger) DeleteWebhook(ctx context.Context, id station.WebhookID) error {
	return g.breaker.Retry(ctx, func(ctx context.Context) error { return g.ledger.DeleteWebhook(ctx, id) })
}

func (g guardedLedger) ListWebhookStates(ctx context.Context) (map[station.WebhookID]storage.WebhookState, error) {
	return g.breaker.Query(ctx, g.ledger.ListWebhookStates)
}

func (g guardedLedger) AcquireWebhook(
	ctx context.Context, lease storage.WebhookLease, duration time.Duration,
) (storage.WebhookTarget, error) {
	return g.breaker.Query(ctx, func(ctx context.Context) (storage.WebhookTarget, error) {
		return g.ledger.AcquireWebhook(ctx, lease, duration)
	})
}

func (g guardedLedger) SaveWebhookProgress(
	ctx context.Context, lease storage.WebhookLease, progress storage.WebhookProgress,
) error {
	return g.breaker.Retry(ctx, func(ctx context.Context) error {
		return g.ledger.SaveWebhookProgress(ctx, lease, progress)
	})
}
