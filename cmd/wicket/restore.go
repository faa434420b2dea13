package main

import (
	"github.com/spf13/cobra"

	"wicket/cmd/internal/app"
	"wicket/station"
)

var restoreMessages = map[app.RestoreScope]string{
	app.RestoreScopeLedger: "The ledger is back, completed from the journal. " +
		"The one that it replaced is kept beside it.",
	app.RestoreScopeJournal: "The journal is back, to upload what it has. " +
		"It cannot sell: run `wicket join` under a new name.\n" +
		"A backup has no passwords. " +
		"If this data directory lacks them, run `wicket servers set` and `wicket sync` first.",
	app.RestoreScopeBoth: "The ledger and the journal are back. " +
		"Numbers printed since the backup are recorded as skipped, and their seats are on sale again.",
}

func (c *cli) newRestoreCommand() *cobra.Command {
	var lastNumberText string
	command := addYesFlag(&cobra.Command{
		Use:   "restore [FILE]",
		Short: "Put back what this data directory has lost; without FILE, complete a restored MySQL ledger",
		Long: "With FILE, a standalone ledger is put back and completed from the journal. " +
			"A journal is put back only if it is lost.\n" +
			"Without FILE, after you have loaded a MySQL dump, every terminal is made to replay its journal.",
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return c.withApp(beginRecovery)(cmd, args)
			}
			return c.restoreBackup(cmd, args[0], lastNumberText)
		},
	})
	command.Flags().StringVar(&lastNumberText, "last-number", "",
		"the last ticket printed, if the journal was lost with the ledger")
	return command
}

func (c *cli) restoreBackup(cmd *cobra.Command, path, lastNumberText string) (err error) {
	var lastNumber app.LastNumber
	if lastNumberText != "" {
		lastNumber.Number, err = station.ParseTicketNumber(lastNumberText)
		if err != nil {
			return err
		}
	}
	lastNumber.ConfirmSkip = func(skipped station.NumberRange) error {
		printMessage(cmd,
			"--last-number %s is far above this backup's last ticket. It permanently skips %d numbers (%s).",
			lastNumber.Number, skipped.Len(), skipped)
		return confirm(cmd, "Skip them?")
	}
	scope, err := app.RestoreThrough(cmd.Context(), c.dataDir, path, lastNumber, longTimeoutOptions)
	if err != nil {
		return err
	}
	printMessage(cmd, "%s", restoreMessages[scope])
	return nil
}

func beginRecovery(cmd *cobra.Command, application *app.App, _ []string) error {
	if err := application.Admin.BeginRecovery(cmd.Context()); err != nil {
		return err
	}
	printMessage(cmd, "Terminals sell offline until each has replayed its journal. "+
		"`wicket status` shows which are awaited.")
	return nil
}
