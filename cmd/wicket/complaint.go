package main

import (
	"strings"

	"github.com/spf13/cobra"

	"wicket/cmd/internal/app"
	"wicket/station"
	"wicket/station/complaint"
	"wicket/tui/reportview"
	"wicket/tui/tabular"
)

func (c *cli) newComplaintCommand() *cobra.Command {
	return newParentCommand("complaint", "Find an order, and keep track of a complaint about it",
		c.newDocumentCommand("orders SEARCH",
			"Find orders of the last six months by the ID's tail, a name or a phone number",
			cobra.MinimumNArgs(1), loadMatchingOrders),
		c.newDocumentCommand("list [SEARCH]", "List complaints, open ones first, or search them in the same ways",
			cobra.ArbitraryArgs, loadComplaintList),
		c.newDocumentCommand("show ORDER", "Show an order with its complaint", cobra.ExactArgs(1), loadComplaint),
		c.newComplaintActionCommand("open", "Open a complaint", complaint.ActionOpen),
		c.newComplaintActionCommand("note", "Add a note to an open complaint", complaint.ActionNote),
		c.newComplaintActionCommand("resolve", "Say how a complaint was resolved", complaint.ActionResolve),
	)
}

func (c *cli) newComplaintActionCommand(name, short string, action complaint.Action) *cobra.Command {
	return &cobra.Command{
		Use:   name + " ORDER TEXT",
		Short: short,
		Args:  cobra.MinimumNArgs(2),
		RunE: c.withApp(func(cmd *cobra.Command, application *app.App, args []string) error {
			orderID, err := station.ParseOrderID(args[0])
			if err != nil {
				return err
			}
			text := strings.Join(args[1:], " ")
			return application.Complaints.RecordAction(cmd.Context(), getShellActor(), orderID, action, text)
		}),
	}
}

func loadMatchingOrders(cmd *cobra.Command, application *app.App, args []string) (tabular.Document, error) {
	orders, err := application.Queries.Search(cmd.Context(), strings.Join(args, " "))
	if err != nil {
		return tabular.Document{}, err
	}
	return tabular.NewListDocument(reportview.BuildOrderTable(application.Client.Catalog(), orders)), nil
}

func loadComplaintList(cmd *cobra.Command, application *app.App, args []string) (tabular.Document, error) {
	complaints, err := application.Complaints.List(cmd.Context(), strings.Join(args, " "))
	if err != nil {
		return tabular.Document{}, err
	}
	return tabular.NewListDocument(reportview.BuildComplaintTable(complaints)), nil
}

func loadComplaint(cmd *cobra.Command, application *app.App, args []string) (tabular.Document, error) {
	orderID, err := station.ParseOrderID(args[0])
	if err != nil {
		return tabular.Document{}, err
	}
	return reportview.LoadComplaintDocument(cmd.Context(), application.Complaints, orderID)
}
