package admin

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"slices"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/storage"
	"wicket/station/webhookurl"
)

// The form of a signing secret, as Standard Webhooks specifies it.
const (
	webhookSecretPrefix = "whsec_"
	webhookSecretBytes  = 32
)

// AddWebhook pushes the events that seller's tokens can read to url, and returns the signing secret. The first
// event is the next one to happen. If seller has a webhook, the new one replaces it and continues from its position.
func (s *Service) AddWebhook(ctx context.Context, actor station.Actor, seller, url string) (secret string, err error) {
	parsed, err := webhookurl.Parse(url)
	if err != nil {
		return "", err
	}
	if err := s.client.RefreshCatalog(ctx); err != nil {
		return "", station.ToUserError(err)
	}
	carrier, err := findTokenScope(s.Catalog(), seller)
	if err != nil {
		return "", err
	}
	webhook := station.Webhook{
		ID:     station.WebhookID(station.NewRandomID()),
		Seller: seller, Carrier: carrier, Host: parsed.Host, Added: s.Now(),
	}
	target := storage.WebhookTarget{URL: parsed.String(), Secret: newWebhookSecret()}
	target.Position, err = s.findStartPosition(ctx, s.Catalog().Webhooks[seller])
	if err != nil {
		return "", station.ToUserError(err)
	}
	// Nothing reads the row until the catalog names it.
	if err := s.client.Ledger.CreateWebhook(ctx, webhook.ID, target); err != nil {
		return "", station.ToUserError(err)
	}
	var replaced station.Webhook
	err = s.UpdateCatalog(ctx, actor, func(snapshot *catalog.Catalog, tx *Tx) error {
		replaced = snapshot.Webhooks[seller]
		tx.Put(station.NewRecord(station.RecordWebhook, seller, webhook))
		tx.LogEvent(station.AuditEvent{Action: "webhook_add", Subject: seller, Detail: webhook.Host})
		return nil
	})
	if err != nil {
		return "", err
	}
	s.deleteWebhookRow(ctx, replaced)
	return target.Secret, nil
}

func newWebhookSecret() string {
	key := make([]byte, webhookSecretBytes)
	_, _ = rand.Read(key) // never fails
	return webhookSecretPrefix + base64.StdEncoding.EncodeToString(key)
}

// findTokenScope returns the carrier of seller's tokens, which is empty if they are a seller's own.
func findTokenScope(snapshot *catalog.Catalog, seller string) (carrier string, err error) {
	var carriers []string
	for _, token := range snapshot.Tokens {
		if token.Seller == seller && !slices.Contains(carriers, token.Carrier) {
			carriers = append(carriers, token.Carrier)
		}
	}
	switch len(carriers) {
	case 0:
		return "", station.Errorf(station.CodeNotFound,
			"seller %q has no token; `wicket token list` lists them", seller)
	case 1:
		return carriers[0], nil
	}
	return "", station.Errorf(station.CodeInvalid,
		"the tokens of %q read different orders; give each seller and each carrier a name of its own", seller)
}

// findStartPosition returns the position of previous, which may be zero, or else the end of the feed.
func (s *Service) findStartPosition(ctx context.Context, previous station.Webhook) (storage.WebhookPosition, error) {
	states, err := s.client.Ledger.ListWebhookStates(ctx)
	if err != nil {
		return storage.WebhookPosition{}, err
	}
	if state, found := states[previous.ID]; found {
		return state.Position, nil
	}
	cursor, err := s.Queries.GetLatestCursor(ctx)
	return storage.WebhookPosition{Cursor: cursor}, err
}

// RemoveWebhook stops pushing the events of seller.
func (s *Service) RemoveWebhook(ctx context.Context, actor station.Actor, seller string) error {
	var removed station.Webhook
	err := s.UpdateCatalog(ctx, actor, func(snapshot *catalog.Catalog, tx *Tx) error {
		removed = snapshot.Webhooks[seller]
		if removed.ID == 0 {
			return station.Errorf(station.CodeNotFound,
				"seller %q has no webhook; `wicket webhook list` lists them", seller)
		}
		tx.Put(station.Record{Kind: station.RecordWebhook, ID: seller})
		tx.LogEvent(station.AuditEvent{Action: "webhook_remove", Subject: seller, Detail: removed.Host})
		return nil
	})
	if err != nil {
		return err
	}
	s.deleteWebhookRow(ctx, removed)
	return nil
}

// deleteWebhookRow deletes the URL and the secret of webhook, which may be zero.
// The catalog no longer names it, so a row that remains is never used.
func (s *Service) deleteWebhookRow(ctx context.Context, webhook station.Webhook) {
	if webhook.ID == 0 {
		return
	}
	if err := s.client.Ledger.DeleteWebhook(ctx, webhook.ID); err != nil {
		s.client.Log.Warn("the row of an ended webhook remains in the ledger", "seller", webhook.Seller, "cause", err)
	}
}
