package main

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"

	"github.com/adrg/xdg"
	"github.com/spf13/cobra"

	"wicket/station/i18n"
)

// cli holds the values of the global flags.
type cli struct {
	dataDir  string
	language i18n.Language
}

// The IDs of the command groups in the help text.
const (
	groupSell      = "sell"
	groupOrders    = "orders"
	groupSetup     = "set-up"
	groupSupervise = "supervise"
)

func (c *cli) newRootCommand() *cobra.Command {
	var languageName string
	c.language = i18n.FromLocale(os.Getenv)
	root := &cobra.Command{
		Use:           "wicket",
		Short:         "A point of sale for bus stations that keeps selling through any outage",
		Version:       formatVersion(),
		Args:          rejectUnknownCommand,
		RunE:          c.runWindow,
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRunE: func(*cobra.Command, []string) (err error) {
			c.dataDir = cmp.Or(c.dataDir, os.Getenv("WICKET_DIR"), filepath.Join(xdg.DataHome, "wicket"))
			if languageName != "" {
				c.language, err = i18n.Parse(languageName)
			}
			return err
		},
	}
	root.PersistentFlags().StringVar(&c.dataDir, "dir", "",
		"the terminal's data directory (default $WICKET_DIR, else wicket in your user data directory)")
	root.PersistentFlags().StringVar(&languageName, "lang", "", "en or zh (default from the locale)")
	c.addSubcommands(root)
	return root
}

func (c *cli) addSubcommands(root *cobra.Command) {
	addGroup(root, groupSell, "Selling:",
		c.newDemoCommand(),
		c.newServeCommand(),
		c.newDisplayCommand(),
		c.newDeparturesCommand(),
		c.newConnectionsCommand(),
		c.newStopsCommand(),
	)
	addGroup(root, groupOrders, "Orders, as the API handles them:",
		c.newHoldCommand(),
		c.newSellCommand(),
		c.newReserveCommand(),
		c.newReservationCommand(),
		c.newPrintCommand(),
		c.newReceiptCommand(),
		c.newPickupCommand(),
		c.newAdmitCommand(),
		c.newRefundCommand(),
		c.newVoidCommand(),
		c.newExchangeCommand(),
		c.newReissueCommand(),
		c.newFindCommand(),
		c.newOrdersCommand(),
		c.newKeyCommand(),
	)
	addGroup(root, groupSetup, "Setting up:",
		c.newInitCommand(),
		c.newImportCommand(),
		c.newSourceCommand(),
		c.newJoinCommand(),
		c.newPrinterCommand(),
		c.newOperatorCommand(),
		c.newFareCommand(),
		c.newFareTypeCommand(),
		c.newExtraCommand(),
		c.newPaymentMethodCommand(),
		c.newTokenCommand(),
		c.newWebhookCommand(),
		c.newRulesCommand(),
		c.newServersCommand(),
		c.newUpgradeCommand(),
	)
	addGroup(root, groupSupervise, "Supervising:",
		c.newBoardCommand(),
		c.newReportCommand(),
		c.newDispatchCommand(),
		c.newStatementCommand(),
		c.newComplaintCommand(),
		c.newStatusCommand(),
		c.newDoctorCommand(),
		c.newAuditCommand(),
		c.newConflictsCommand(),
		c.newTerminalCommand(),
		c.newSyncCommand(),
		c.newArchiveCommand(),
		c.newBackupCommand(),
		c.newRestoreCommand(),
		c.newEraseCommand(),
		c.newExportCommand(),
	)
	root.AddCommand(newManualCommand())
}

func addGroup(root *cobra.Command, id, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: id, Title: title})
	for _, command := range commands {
		command.GroupID = id
		root.AddCommand(command)
	}
}

// newParentCommand returns a command that only groups children. It fails without the name of one of them.
func newParentCommand(use, short string, children ...*cobra.Command) *cobra.Command {
	command := &cobra.Command{
		Use:   use,
		Short: short,
		Args:  rejectUnknownCommand,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return errors.Join(cmd.Usage(), errReported)
		},
	}
	command.AddCommand(children...)
	return command
}
