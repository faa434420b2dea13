package main

import (
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"wicket/cmd/internal/app"
	"wicket/station"
	"wicket/station/catalog"
)

// conflictView is one conflict in `wicket conflicts --json`.
type conflictView struct {
	ID         station.ConflictID   `json:"id,string"`
	Kind       station.ConflictKind `json:"kind"`
	Timestamp  time.Time            `json:"at"`
	Terminal   string               `json:"terminal"`
	Ticket     station.TicketNumber `json:"ticket,omitzero"`
	Amount     string               `json:"amount"`
	Detail     string               `json:"detail"`
	Resolution string               `json:"settled,omitempty"`
}

func (c *cli) newConflictsCommand() *cobra.Command {
	command := addJSONFlag(&cobra.Command{
		Use:   "conflicts",
		Short: "List and settle what was sold offline and could not be booked as it was",
		Args:  cobra.NoArgs,
		RunE:  c.withApp(listConflicts),
	})
	command.Flags().Bool("all", false, "list settled ones too")
	reseat := c.newResolveCommand(station.ResolutionReseat, "Give the ticket the best free seat")
	reseat.Flags().String("departure", "", "move it to this departure")
	command.AddCommand(
		reseat,
		c.newResolveCommand(station.ResolutionRefund, "Record that the passenger gets everything back"),
		c.newResolveCommand(station.ResolutionAccept, "Close a conflict that owes no one a seat"),
	)
	return command
}

func listConflicts(cmd *cobra.Command, application *app.App, _ []string) error {
	conflicts, err := application.Queries.ListConflicts(cmd.Context(), getBoolFlag(cmd, "all"))
	if err != nil {
		return err
	}
	if len(conflicts) == 0 && !isJSONRequested(cmd) {
		printMessage(cmd, "There are no conflicts.")
		return nil
	}
	snapshot := application.Client.Catalog()
	views := make([]conflictView, 0, len(conflicts))
	rows := [][]string{{"ID", "When", "Terminal", "Ticket", "Amount", "Settled", "What"}}
	for _, conflict := range conflicts {
		view := newConflictView(snapshot, conflict)
		views = append(views, view)
		rows = append(rows, []string{
			strconv.FormatInt(int64(view.ID), 10), snapshot.FormatTime(view.Timestamp), view.Terminal,
			view.Ticket.String(), view.Amount, view.Resolution, view.Detail,
		})
	}
	return printResult(cmd, map[string]any{"conflicts": views}, rows)
}

func newConflictView(snapshot *catalog.Catalog, conflict station.Conflict) conflictView {
	return conflictView{
		ID:         conflict.ID,
		Kind:       conflict.Kind,
		Timestamp:  conflict.At.In(snapshot.Zone),
		Terminal:   snapshot.Terminal(conflict.Terminal).Name,
		Ticket:     conflict.Ticket,
		Amount:     snapshot.Group.Currency.Format(conflict.Amount),
		Detail:     conflict.Detail,
		Resolution: conflict.Resolution,
	}
}

func (c *cli) newResolveCommand(resolution station.Resolution, short string) *cobra.Command {
	return &cobra.Command{
		Use:   string(resolution) + " ID",
		Short: short,
		Args:  cobra.ExactArgs(1),
		RunE: c.withApp(func(cmd *cobra.Command, application *app.App, args []string) error {
			return resolveConflict(cmd, application, args[0], resolution)
		}),
	}
}

func resolveConflict(cmd *cobra.Command, application *app.App, idText string, resolution station.Resolution) error {
	id, err := strconv.ParseInt(station.NormalizeWidth(idText), 10, 64)
	if err != nil {
		return station.Errorf(station.CodeInvalid, "%q is not a conflict's ID; `wicket conflicts` lists them", idText)
	}
	var targetID station.DepartureID
	if text := getStringFlag(cmd, "departure"); text != "" {
		targetID, err = station.ParseDepartureID(text)
		if err != nil {
			return err
		}
	}
	conflictID := station.ConflictID(id)
	receipt, err := application.Admin.ResolveConflict(cmd.Context(), getShellActor(), conflictID, resolution, targetID)
	if err != nil {
		return err
	}
	printResolution(cmd, application.Client.Catalog(), receipt)
	return nil
}

func printResolution(cmd *cobra.Command, snapshot *catalog.Catalog, receipt station.Receipt) {
	printMessage(cmd, "Settled.")
	for _, ticket := range receipt.Changed {
		if ticket.State == station.TicketIssued {
			printMessage(cmd, "Ticket %s now has seat %s on %s at %s; reprint it.",
				ticket.Number, ticket.Seat, ticket.Trip, snapshot.FormatTime(ticket.Departs))
		}
	}
	for _, payment := range receipt.Payments {
		amount := snapshot.Group.Currency.Format(-payment.Amount)
		printMessage(cmd, "Pay back %s by %s, from the office.", amount, payment.Method)
	}
}
