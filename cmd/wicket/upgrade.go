package main

import (
	"github.com/spf13/cobra"

	"wicket/cmd/internal/app"
	"wicket/store/ledger"
)

func (c *cli) newUpgradeCommand() *cobra.Command {
	var adminAccount app.Servers
	command := &cobra.Command{
		Use:   "upgrade",
		Short: "Bring the ledger to this version's format",
		Long: "Terminals with an older version stop selling, and keep what they have not uploaded, " +
			"until they get this one.\n" +
			"If this data directory's MySQL account may not change tables, give one that may with --mysql. " +
			"It is not saved.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			previousFormat, err := app.UpgradeLedger(cmd.Context(), c.dataDir, adminAccount)
			if err != nil {
				return err
			}
			if previousFormat == ledger.CurrentFormat {
				printMessage(cmd, "The ledger is in format %d already.", previousFormat)
			} else {
				printMessage(cmd, "Upgraded the ledger from format %d to %d.", previousFormat, ledger.CurrentFormat)
			}
			return nil
		},
	}
	addMySQLFlags(command, &adminAccount)
	return command
}
