package storage

import (
	"context"
	"time"

	"wicket/station"
)

// MaxWebhookDelay is the longest that a lease or a back-off can postpone a webhook's next attempt.
const MaxWebhookDelay = 5 * time.Minute

// WebhookStore has the webhooks' secrets, positions and leases. Its times follow the ledger's clock.
type WebhookStore interface {
	// CreateWebhook stores a webhook that is due at once.
	CreateWebhook(ctx context.Context, id station.WebhookID, target WebhookTarget) error
	// DeleteWebhook deletes a webhook, if it exists.
	DeleteWebhook(ctx context.Context, id station.WebhookID) error
	// ListWebhookStates returns the state of every webhook.
	ListWebhookStates(ctx context.Context) (map[station.WebhookID]WebhookState, error)
	// AcquireWebhook takes the lease for duration. It returns ErrLeaseUnavailable unless the webhook is due.
	AcquireWebhook(ctx context.Context, lease WebhookLease, duration time.Duration) (WebhookTarget, error)
	// SaveWebhookProgress returns ErrLeaseUnavailable if another holder has taken the lease since AcquireWebhook.
	SaveWebhookProgress(ctx context.Context, lease WebhookLease, progress WebhookProgress) error
}

// ErrLeaseUnavailable means that a webhook is another holder's, is backing off, or has been deleted.
const ErrLeaseUnavailable Rejection = "the webhook's lease is unavailable"

// WebhookLease is the right to deliver one webhook. Holder is random, and new for each acquisition.
type WebhookLease struct {
	Webhook station.WebhookID
	Holder  int64
}

// WebhookPosition is how far a webhook's receiver has acknowledged the event feed.
type WebhookPosition struct {
	Cursor station.Cursor
	// LastEventID is the last acknowledged event of a commit that Cursor has not passed yet, or empty.
	LastEventID string
}

// WebhookTarget is what a delivery needs.
type WebhookTarget struct {
	URL, Secret  string
	Position     WebhookPosition
	FailureCount int
	LastError    string
}

// WebhookState is the state of a webhook's deliveries. It has no credential.
type WebhookState struct {
	Position     WebhookPosition
	IsDue        bool // no lease or back-off is running
	FailureCount int  // of consecutive attempts
	LastError    string
	DeliveredAt  time.Time // zero before the first delivery
}

// WebhookProgress is what a lease's holder has done since it last saved.
type WebhookProgress struct {
	Position     WebhookPosition
	HasDelivered bool
	FailureCount int
	LastError    string
	// DueIn is the time until any terminal may acquire the webhook: a lease's renewal, a back-off, or zero.
	DueIn time.Duration
}
