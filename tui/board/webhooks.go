package board

import (
	"context"

	"wicket/station/i18n"
	"wicket/station/query"
	"wicket/tui/tabular"
)

var webhookHealthLabels = map[query.WebhookHealth]string{
	query.WebhookOK:         i18n.Key("delivering"),
	query.WebhookFailing:    i18n.Key("failing"),
	query.WebhookPaused:     i18n.Key("paused: no token"),
	query.WebhookNoTerminal: i18n.Key("no terminal is running"),
	query.WebhookLost:       i18n.Key("lost: add it again"),
}

func (b *Board) newWebhookList() screen {
	return &readOnlyList{
		board:        b,
		pollInterval: mediumPollInterval,
		emptyText:    i18n.Key("No seller has a webhook. An administrator adds one with `wicket webhook add`."),
		fetch:        b.fetchWebhooks,
	}
}

func (b *Board) fetchWebhooks(ctx context.Context, _ listQuery) (tabular.Document, []struct{}, error) {
	statuses, err := b.admin.Queries.ListWebhooks(ctx)
	return tabular.NewListDocument(tabular.Table{
		Title: i18n.Key("Webhooks"),
		Columns: []tabular.Column{
			tabular.RequiredColumn("seller", i18n.Key("Seller")),
			tabular.OptionalColumn("host", i18n.Key("Receiver")),
			tabular.RequiredColumn("state", i18n.Key("State")),
			tabular.OptionalColumn("delivered", i18n.Key("Last delivery")),
			tabular.RequiredColumn("failures", i18n.Key("Failures")),
			tabular.RequiredColumn("error", i18n.Key("Last error")),
		},
		Rows: tabular.MapRows(statuses, b.buildWebhookRow),
	}), nil, err
}

func (b *Board) buildWebhookRow(status query.WebhookStatus) tabular.Row {
	label := b.Translate(webhookHealthLabels[status.Health])
	var stateCell any = label
	if status.NeedsAttention() {
		stateCell = alertCell(label)
	}
	return tabular.Row{status.Seller, status.Host, stateCell, status.DeliveredAt, status.FailureCount, status.LastError}
}

func (b *Board) countWebhookAlerts(ctx context.Context) (int, error) {
	statuses, err := b.admin.Queries.ListWebhooks(ctx)
	count := 0
	for _, status := range statuses {
		if status.NeedsAttention() {
			count++
		}
	}
	return count, err
}
