package query

import (
	"context"
	"maps"
	"slices"

	"wicket/station"
	"wicket/station/storage"
)

// WebhookHealth says whether a webhook's events are being delivered.
type WebhookHealth string

// The values of WebhookHealth.
const (
	WebhookOK         WebhookHealth = "ok"
	WebhookFailing    WebhookHealth = "failing"     // the last attempt failed
	WebhookPaused     WebhookHealth = "paused"      // its seller has no token
	WebhookNoTerminal WebhookHealth = "no_terminal" // no terminal that may deliver it is running
	WebhookLost       WebhookHealth = "lost"        // the ledger was restored from a backup that lacks its secret
)

// WebhookStatus is a webhook with the state of its deliveries.
type WebhookStatus struct {
	station.Webhook
	storage.WebhookState
	Health WebhookHealth
}

// NeedsAttention reports whether events are waiting for a reason that no administrator chose.
func (w WebhookStatus) NeedsAttention() bool {
	return w.Health != WebhookOK && w.Health != WebhookPaused
}

// ListWebhooks returns the webhooks, by seller.
func (s *Service) ListWebhooks(ctx context.Context) ([]WebhookStatus, error) {
	snapshot := s.Catalog()
	if len(snapshot.Webhooks) == 0 {
		return nil, nil
	}
	states, err := s.client.Ledger.ListWebhookStates(ctx)
	if err != nil {
		return nil, station.ToUserError(err)
	}
	var statuses []WebhookStatus
	for _, seller := range slices.Sorted(maps.Keys(snapshot.Webhooks)) {
		webhook := snapshot.Webhooks[seller]
		state, isStored := states[webhook.ID]
		status := WebhookStatus{Webhook: webhook, WebhookState: state, Health: WebhookOK}
		switch {
		case !isStored:
			status.Health = WebhookLost
		case !snapshot.IsWebhookAuthorized(webhook):
			status.Health = WebhookPaused
		case !s.hasRunningSender(ctx, webhook):
			status.Health = WebhookNoTerminal
		case state.FailureCount > 0:
			status.Health = WebhookFailing
		}
		statuses = append(statuses, status)
	}
	return statuses, nil
}

func (s *Service) hasRunningSender(ctx context.Context, webhook station.Webhook) bool {
	for terminal, isAlive := range s.client.ListAliveTerminals(ctx) {
		if isAlive && s.Catalog().MayDeliverWebhook(terminal, webhook) {
			return true
		}
	}
	return false
}
