package station

import "time"

// RecordWebhook holds a Webhook. Its ID is the seller's name.
const RecordWebhook RecordKind = "webhook"

// WebhookID identifies one URL and secret of a seller. It is random.
type WebhookID int64

// Webhook says that a seller's events are pushed to it. Every terminal has a copy,
// so it has neither the secret nor the URL, whose path may be a credential. Only the ledger has those.
type Webhook struct {
	ID      WebhookID `json:"id"`
	Seller  string    `json:"seller"`
	Carrier string    `json:"carrier,omitempty"` // if set, it gets that carrier's events and not the seller's
	Host    string    `json:"host"`              // of the URL
	Added   time.Time `json:"added"`
}

// IsAuthorizedBy reports whether token may read the events that the webhook gets.
func (w Webhook) IsAuthorizedBy(token Token) bool {
	return token.Seller == w.Seller && token.Carrier == w.Carrier
}
