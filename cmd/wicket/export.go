package main

import "github.com/spf13/cobra"

func (c *cli) newExportCommand() *cobra.Command {
	return newParentCommand("export", "Write the ledger's data out",
		c.newExportTicketsCommand(), c.newExportPaymentsCommand(),
		c.newExportTimetableCommand(), c.newExportUnpricedCommand())
}
