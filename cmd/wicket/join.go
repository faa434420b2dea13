package main

import (
	"github.com/spf13/cobra"

	"wicket/cmd/internal/app"
	"wicket/station"
)

var nextStepByKind = map[station.TerminalKind]string{
	station.TerminalWindow:  "`wicket` opens the window",
	station.TerminalKiosk:   "`wicket token add NAME`, then `wicket serve`",
	station.TerminalChannel: "`wicket token add NAME`, then `wicket serve`",
	station.TerminalOffice:  "`wicket board` opens the supervisor's screen",
}

func (c *cli) newJoinCommand() *cobra.Command {
	var params app.JoinParams
	command := &cobra.Command{
		Use:   "join",
		Short: "Make this data directory a terminal of the group",
		Example: "  wicket join --name W1 --station EAST --kind window\n" +
			"  wicket join --name K2 --station EAST --kind kiosk " + serverFlagsExample,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			terminal, err := app.JoinGroup(cmd.Context(), c.dataDir, params, longTimeoutOptions)
			if err != nil {
				return err
			}
			printMessage(cmd, "Joined as %s. Next: %s.", terminal.Name, nextStepByKind[terminal.Kind])
			return nil
		},
	}
	flags := command.Flags()
	flags.StringVar(&params.Name, "name", "", "a name that no other terminal has")
	flags.StringVar((*string)(&params.Station), "station", "", "the stop that it stands at, by its ID, code or name")
	flags.StringVar((*string)(&params.Kind), "kind", string(station.TerminalWindow), "window, kiosk, channel or office")
	addServerFlags(command, &params.Servers)
	markFlagsRequired(command, "name")
	return command
}
