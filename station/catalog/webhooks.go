package catalog

import "wicket/station"

// IsWebhookAuthorized reports whether the seller of webhook still has a token for its events.
func (c *Catalog) IsWebhookAuthorized(webhook station.Webhook) bool {
	for _, token := range c.Tokens {
		if webhook.IsAuthorizedBy(token) {
			return true
		}
	}
	return false
}

// MayDeliverWebhook reports whether webhook is current and authorized, and terminal is one of those that deliver
// it: the channels, and the terminals at which its seller has a token. No other terminal reads its secret.
func (c *Catalog) MayDeliverWebhook(terminal station.TerminalID, webhook station.Webhook) bool {
	member := c.Terminal(terminal)
	if member.Retired || c.Webhooks[webhook.Seller].ID != webhook.ID {
		return false
	}
	for _, token := range c.Tokens {
		if webhook.IsAuthorizedBy(token) && (member.Kind == station.TerminalChannel || token.Terminal == terminal) {
			return true
		}
	}
	return false
}
