package app

import (
	"wicket/cmd/internal/httpapi"
	"wicket/sync/webhook"
)

// startWebhookDispatcher delivers this terminal's webhooks in the background until Close.
func (a *App) startWebhookDispatcher() {
	dispatcher := webhook.New(webhook.Config{
		Client: a.Client, Queries: a.Queries, Terminal: a.Settings.Terminal.ID, Encode: httpapi.EncodeEvent,
	})
	a.runUntilClose(dispatcher.Run)
}
