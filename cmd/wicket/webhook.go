package main

import (
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"wicket/cmd/internal/app"
	"wicket/station"
	"wicket/station/query"
)

// webhookView is an item of `wicket webhook list --json`.
type webhookView struct {
	Seller       string              `json:"seller"`
	Carrier      string              `json:"carrier,omitempty"`
	Host         string              `json:"host"`
	State        query.WebhookHealth `json:"state"`
	DeliveredAt  time.Time           `json:"last_delivery,omitzero"`
	FailureCount int                 `json:"failures"`
	LastError    string              `json:"last_error,omitempty"`
}

func (c *cli) newWebhookCommand() *cobra.Command {
	add := &cobra.Command{
		Use:   "add SELLER URL",
		Short: "Push a seller's or a carrier's events to a URL, and print the signing secret. It cannot be shown again",
		Long: "Push the events that the tokens named SELLER can read to URL, and print the signing secret.\n" +
			"It cannot be shown again. A second add replaces the URL and the secret, and loses no event.",
		Example: "  wicket webhook add shop https://shop.example/wicket",
		Args:    cobra.ExactArgs(2),
		RunE:    c.withApp(addWebhook),
	}
	list := addJSONFlag(&cobra.Command{
		Use:   "list",
		Short: "List the webhooks, and whether their events are being delivered",
		Args:  cobra.NoArgs,
		RunE:  c.withApp(listWebhooks),
	})
	remove := &cobra.Command{
		Use:   "remove SELLER",
		Short: "Stop pushing a seller's events",
		Args:  cobra.ExactArgs(1),
		RunE:  c.withApp(removeWebhook),
	}
	return newParentCommand("webhook", "Push events to sellers and carriers", add, list, remove)
}

func addWebhook(cmd *cobra.Command, application *app.App, args []string) error {
	secret, err := application.Admin.AddWebhook(cmd.Context(), getShellActor(), args[0], args[1])
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(cmd.OutOrStdout(), secret)
	return station.WrapError("print the secret", err)
}

func listWebhooks(cmd *cobra.Command, application *app.App, _ []string) error {
	statuses, err := application.Queries.ListWebhooks(cmd.Context())
	if err != nil {
		return err
	}
	snapshot := application.Client.Catalog()
	views := []webhookView{}
	rows := [][]string{{"Seller", "Carrier", "Host", "State", "Last delivery", "Failures", "Last error"}}
	for _, status := range statuses {
		views = append(views, webhookView{
			Seller: status.Seller, Carrier: status.Carrier, Host: status.Host, State: status.Health,
			DeliveredAt:  status.DeliveredAt.In(snapshot.Zone),
			FailureCount: status.FailureCount, LastError: status.LastError,
		})
		lastDelivery := "-"
		if !status.DeliveredAt.IsZero() {
			lastDelivery = snapshot.FormatTime(status.DeliveredAt)
		}
		rows = append(rows, []string{
			status.Seller, status.Carrier, status.Host, string(status.Health),
			lastDelivery, strconv.Itoa(status.FailureCount), status.LastError,
		})
	}
	return printResult(cmd, views, rows)
}

func removeWebhook(cmd *cobra.Command, application *app.App, args []string) error {
	return application.Admin.RemoveWebhook(cmd.Context(), getShellActor(), args[0])
}
