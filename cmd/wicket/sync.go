package main

import (
	"github.com/spf13/cobra"

	"wicket/cmd/internal/app"
	"wicket/station"
)

func (c *cli) newSyncCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "sync",
		Short: "Upload a stopped terminal's journal. A running one does this by itself",
		Args:  cobra.NoArgs,
		RunE:  c.withApp(c.syncJournal),
	}
}

func (c *cli) syncJournal(cmd *cobra.Command, application *app.App, _ []string) error {
	if terminal := application.Settings.Terminal; terminal.Kind == station.TerminalOffice {
		if err := application.Admin.UploadOfflineChanges(cmd.Context()); err != nil {
			return station.ToUserError(err)
		}
		printMessage(cmd, "The ledger has everything from %s.", terminal.Name)
		return nil
	}
	sales, err := application.StartOneShotSales() // Starting the service uploads the journal.
	if err != nil {
		return err
	}
	status := sales.Status()
	if status.Warning != nil {
		printMessage(cmd, "%s", c.language.TranslateError(status.Warning))
	}
	isLedgerUnreachable := status.Mode == station.ModeOffline && status.Warning == nil
	if status.Unsynced > 0 || isLedgerUnreachable {
		return station.Errorf(station.CodeNeedsLedger,
			"%d entries are not in the ledger yet; sync again when it answers", status.Unsynced)
	}
	printMessage(cmd, "The ledger has everything from %s.", sales.Terminal.Name)
	return nil
}
