package main

import (
	"github.com/spf13/cobra"

	"wicket/cmd/internal/app"
)

func (c *cli) newBackupCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "backup FILE",
		Short: "Save this data directory's journal, and a standalone ledger, while selling goes on",
		Args:  cobra.ExactArgs(1),
		RunE:  c.withApp(runBackup),
	}
}

func runBackup(cmd *cobra.Command, application *app.App, args []string) error {
	path := args[0]
	if err := application.Backup(cmd.Context(), path); err != nil {
		return err
	}
	printMessage(cmd, "Saved %s.", path)
	if !application.Client.IsStandalone() {
		printMessage(cmd, "It has this terminal's journal only. Back the ledger up with mysqldump.")
	}
	return nil
}
