package main

import (
	"github.com/spf13/cobra"

	"wicket/cmd/internal/app"
	"wicket/station"
)

func (c *cli) newInitCommand() *cobra.Command {
	var params app.InitParams
	var firstNumberText string
	command := &cobra.Command{
		Use:   "init",
		Short: "Start a new group of stations, standalone or on MySQL and Redis",
		Example: "  wicket init --timezone Asia/Shanghai --currency CNY\n" +
			"  wicket init --timezone Asia/Shanghai --currency CNY " + serverFlagsExample,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			params.FirstNumber, err = station.ParseTicketNumber(firstNumberText)
			if err != nil {
				return err
			}
			if err := app.InitGroup(cmd.Context(), c.dataDir, params); err != nil {
				return err
			}
			printMessage(cmd, "Started a group in %s. Next: `wicket import` a timetable, then `wicket join`.",
				c.dataDir)
			return nil
		},
	}
	flags := command.Flags()
	flags.StringVar(&params.Timezone, "timezone", "", "the group's time zone, such as Asia/Shanghai")
	flags.StringVar(&params.Currency, "currency", "", "the currency's ISO code, such as CNY")
	flags.StringVar(&firstNumberText, "first-number", "1", "the first ticket's number, to carry on from another system")
	addServerFlags(command, &params.Servers)
	markFlagsRequired(command, "timezone", "currency")
	return command
}
