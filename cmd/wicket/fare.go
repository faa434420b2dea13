package main

import (
	"github.com/spf13/cobra"

	"wicket/cmd/internal/app"
	"wicket/station"
	"wicket/station/catalog"
	"wicket/tui/reportview"
	"wicket/tui/tabular"
)

func (c *cli) newFareCommand() *cobra.Command {
	return newParentCommand("fare", "Set fares in place of the timetable's",
		addFareScopeFlags(addYesFlag(&cobra.Command{
			Use:   "set [FROM TO] AMOUNT|PERCENT%",
			Short: "Set the full fare from one stop to another, or for a carrier or a range of dates",
			Example: "  wicket fare set EAST PORT 96.00\n" +
				"  wicket fare set EAST PORT 110.00 --carrier 'Blue Coach'\n" +
				"  wicket fare set 120% --dates 2027-02-05..2027-02-12",
			Args: newOptionalStopsValidator(1),
			RunE: c.withApp(c.setFare),
		})),
		addFareScopeFlags(&cobra.Command{
			Use:   "clear [FROM TO]",
			Short: "Remove a fare that was set with the same stops, carrier and dates",
			Args:  newOptionalStopsValidator(0),
			RunE:  c.withApp(clearFare),
		}),
		c.newDocumentCommand("list", "List the fares that were set here", cobra.NoArgs, loadFareList),
	)
}

// stopArgCount is the number of arguments in FROM TO.
const stopArgCount = 2

// newOptionalStopsValidator accepts FROM TO and otherCount arguments. With a carrier or dates, the stops are optional.
func newOptionalStopsValidator(otherCount int) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		if len(args) == otherCount && (cmd.Flags().Changed("carrier") || cmd.Flags().Changed("dates")) {
			return nil
		}
		return cobra.ExactArgs(stopArgCount+otherCount)(cmd, args)
	}
}

func addFareScopeFlags(command *cobra.Command) *cobra.Command {
	command.Flags().String("carrier", "", "only on this carrier's buses")
	command.Flags().String("dates", "", "only for rides on this date, or on the dates FIRST..LAST")
	return command
}

// readFareScope returns the scope that the flags and stops, which may be empty, describe.
func readFareScope(cmd *cobra.Command, stops []string) catalog.FareScope {
	scope := catalog.FareScope{Carrier: getStringFlag(cmd, "carrier"), Dates: getStringFlag(cmd, "dates")}
	if len(stops) == stopArgCount {
		scope.From = stops[0]
		scope.To = stops[1]
	}
	return scope
}

func (c *cli) setFare(cmd *cobra.Command, application *app.App, args []string) error {
	last := len(args) - 1
	override, err := application.Client.Catalog().ParseFareOverride(readFareScope(cmd, args[:last]), args[last])
	if err != nil {
		return err
	}
	return c.applyOrConfirm(cmd, func(actor station.Actor) error {
		return application.Admin.SetFare(cmd.Context(), actor, override)
	})
}

func clearFare(cmd *cobra.Command, application *app.App, args []string) error {
	override, err := application.Client.Catalog().ParseFareScope(readFareScope(cmd, args))
	if err != nil {
		return err
	}
	return application.Admin.ClearFare(cmd.Context(), getShellActor(), override)
}

func loadFareList(_ *cobra.Command, application *app.App, _ []string) (tabular.Document, error) {
	return tabular.NewListDocument(reportview.BuildFareTable(application.Client.Catalog())), nil
}
