package main

import (
	"context"

	"github.com/spf13/cobra"

	"wicket/cmd/internal/app"
	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/query"
)

func (c *cli) newTerminalCommand() *cobra.Command {
	reclaim := addYesFlag(&cobra.Command{
		Use:   "reclaim NAME",
		Short: "Put a silent terminal's seats back on sale; it carries on when it returns",
		Args:  cobra.ExactArgs(1),
		RunE:  c.withApp(reclaimSeats),
	})
	retire := addYesFlag(&cobra.Command{
		Use:   "retire NAME",
		Short: "Give a dead terminal up: reclaim its seats and skip its numbers",
		Args:  cobra.ExactArgs(1),
		RunE:  c.withApp(retireTerminal),
	})
	return newParentCommand("terminal", "Deal with a terminal that has gone silent", reclaim, retire)
}

func reclaimSeats(cmd *cobra.Command, application *app.App, args []string) error {
	status, err := application.Queries.GetTerminalStatus(cmd.Context(), args[0])
	if err != nil {
		return err
	}
	printReclaimWarnings(cmd, application.Client.Catalog(), status)
	return confirmTerminalAction(cmd, args[0], application.Admin.ReclaimSeats)
}

func retireTerminal(cmd *cobra.Command, application *app.App, args []string) error {
	status, err := application.Queries.GetTerminalStatus(cmd.Context(), args[0])
	if err != nil {
		return err
	}
	printReclaimWarnings(cmd, application.Client.Catalog(), status)
	printMessage(cmd, "Its %d numbers %v are skipped for good. Sales that it never uploads are lost from the books.",
		len(status.Numbers), station.MergeRanges(status.Numbers))
	return confirmTerminalAction(cmd, args[0], application.Admin.RetireTerminal)
}

func printReclaimWarnings(cmd *cobra.Command, snapshot *catalog.Catalog, status query.TerminalStatus) {
	if heartbeat := status.Heartbeat; !heartbeat.ReceivedAt.IsZero() {
		printMessage(cmd, "%s was last heard at %s, with %d entries unsynced. It may have sold offline since.",
			status.Name, snapshot.FormatTime(heartbeat.ReceivedAt), heartbeat.Unsynced)
	}
	if seatCount := status.SeatCount(); seatCount > 0 {
		printMessage(cmd, "Its %d seats go back on sale. "+
			"Any that it has sold may be sold twice, and become conflicts when it syncs.", seatCount)
	}
}

// confirmTerminalAction prompts, and then applies action to the terminal called name.
func confirmTerminalAction(
	cmd *cobra.Command, name string, action func(context.Context, station.Actor, string) error,
) error {
	if err := confirm(cmd, "Go ahead?"); err != nil {
		return err
	}
	if err := action(cmd.Context(), getShellActor(), name); err != nil {
		return err
	}
	printMessage(cmd, "Done.")
	return nil
}
