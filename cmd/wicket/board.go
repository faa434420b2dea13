package main

import (
	"slices"

	"github.com/spf13/cobra"

	"wicket/cmd/internal/app"
	"wicket/station"
	"wicket/station/auth"
	"wicket/tui/board"
	"wicket/tui/printer"
)

func (c *cli) newBoardCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "board",
		Short: "Open the supervisor's screen",
		Args:  cobra.NoArgs,
		RunE:  c.withApp(c.runBoard),
	}
}

func (c *cli) runBoard(cmd *cobra.Command, application *app.App, _ []string) error {
	if err := requireTerminal(); err != nil {
		return err
	}
	if !slices.ContainsFunc(application.Client.Catalog().ListOperators(), station.Operator.IsSupervisor) {
		return station.Errorf(station.CodeNotFound,
			"there is no supervisor yet; add one with `wicket operator add 01 --role supervisor`")
	}
	_ = application.RegisterOfficePeer(cmd.Context()) // Without the ledger, the key of an earlier start serves.
	return board.Run(cmd.Context(), c.newBoardConfig(application))
}

func (c *cli) newBoardConfig(application *app.App) board.Config {
	return board.Config{
		Admin:         application.Admin,
		Reports:       application.Reports,
		Complaints:    application.Complaints,
		Authenticator: auth.New(application.Client, application.Dir),
		Spooler:       printer.NewSpooler(application.Dir, c.language),
		Language:      c.language,
		Station:       application.Settings.Terminal.Station,
	}
}
