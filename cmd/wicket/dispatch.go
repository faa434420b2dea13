package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"wicket/cmd/internal/app"
	"wicket/station"
	"wicket/station/admin"
	"wicket/tui/reportview"
	"wicket/tui/tabular"
)

func (c *cli) newDispatchCommand() *cobra.Command {
	list := c.newDocumentCommand("list", "List a day's departures", cobra.NoArgs, loadDispatchList)
	addDateFlag(list)
	list.Flags().String("station", "", "list the buses that board at this stop (default this terminal's station)")
	list.Flags().Bool("all", false, "list the buses of all stations")
	list.MarkFlagsMutuallyExclusive("station", "all")

	extra := c.newDispatchActionCommand("extra DEPARTURE TIME",
		"Add an extra bus with that departure's stops and fares, and print its ID",
		cobra.ExactArgs(2), dispatchArgs.addExtraBus)
	addBusFlags(extra)
	extra.Flags().String("trip", "", "its name (default the other's, with a +)")
	extra.Flags().String("gate", "", "its gate (default the other's)")

	swap := c.newDispatchActionCommand("swap DEPARTURE", "Swap the bus. Passengers on seats that it lacks get others",
		cobra.ExactArgs(1), dispatchArgs.swapBus)
	addBusFlags(swap)
	swap.MarkFlagsOneRequired("seats", "vehicle", "driver", "carrier")

	move := c.newDispatchActionCommand("move DEPARTURE ONTO",
		"Move the passengers to another departure, and stop this one's sales",
		cobra.ExactArgs(2), dispatchArgs.movePassengers)
	move.Flags().String("tickets", "", "move only these, with commas, and leave sales open")

	gate := c.newDispatchActionCommand("gate DEPARTURE GATE", "Change the gate at one stop",
		cobra.ExactArgs(2), dispatchArgs.setGate)
	addStopFlag(gate)

	cancel := c.newDispatchActionCommand("cancel DEPARTURE", "Cancel it for good. Its refunds are free",
		cobra.ExactArgs(1), dispatchArgs.cancelDeparture)
	addYesFlag(cancel)

	command := newParentCommand("dispatch", "Check a bus out, stop, delay or cancel it, swap it, or add an extra one",
		list, extra, swap, move, gate, cancel,
		c.newDispatchActionCommand("stop DEPARTURE", "Stop sales", cobra.ExactArgs(1), dispatchArgs.stopSales),
		c.newDispatchActionCommand("resume DEPARTURE", "Resume sales", cobra.ExactArgs(1), dispatchArgs.resumeSales),
		c.newDispatchActionCommand("delay DEPARTURE MINUTES", "Say how late it runs; 0 is on time",
			cobra.ExactArgs(2), dispatchArgs.setDelay),
		c.newDispatchActionCommand("block DEPARTURE SEATS", "Take seats off sale, like 1,2,40-45",
			cobra.MinimumNArgs(2), dispatchArgs.blockSeats),
		c.newDispatchActionCommand("unblock DEPARTURE SEATS", "Put blocked seats back on sale",
			cobra.MinimumNArgs(2), dispatchArgs.unblockSeats),
	)
	command.AddCommand(c.newStageCommands()...)
	command.Long = command.Short + ".\n\n" +
		`DEPARTURE is an ID, a trip (K102) or a trip and its start ("K102 08:55"). ` +
		"A trip is today's unless --date is given."
	return command
}

func addBusFlags(command *cobra.Command) {
	addYesFlag(command)
	command.Flags().String("seats", "", "the number of seats (default as before)")
	command.Flags().String("carrier", "", "the carrier that sends the bus, and is paid for it (default as before)")
	addCrewFlags(command)
}

// newDispatchActionCommand returns a command that applies action to the departure in its first argument.
func (c *cli) newDispatchActionCommand(
	use, short string, validateArgs cobra.PositionalArgs, action dispatchAction,
) *cobra.Command {
	return addDateFlag(&cobra.Command{
		Use:   use,
		Short: short,
		Args:  validateArgs,
		RunE: c.withApp(func(cmd *cobra.Command, application *app.App, args []string) error {
			return c.runDispatchAction(cmd, application, args, action)
		}),
	})
}

func (c *cli) runDispatchAction(cmd *cobra.Command, application *app.App, args []string, action dispatchAction) error {
	departureID, err := resolveDepartureID(cmd, application, args[0])
	if err != nil {
		return err
	}
	var result admin.DispatchResult
	err = c.applyOrConfirm(cmd, func(actor station.Actor) (err error) {
		result, err = action(dispatchArgs{
			cmd:         cmd,
			app:         application,
			language:    c.language,
			actor:       actor,
			departureID: departureID,
			operand:     strings.Join(args[1:], " "),
		}, cmd.Context())
		return err
	})
	if err != nil {
		return err
	}
	for _, notice := range reportview.FormatDispatchNotices(c.language, application.Client.Catalog(), result) {
		printMessage(cmd, "%s", notice)
	}
	var rows [][]string
	if result.ID != departureID {
		rows = append(rows, []string{result.ID.String()})
	}
	for _, ticket := range result.Moved {
		rows = append(rows, []string{ticket.Number.String(), ticket.Trip, ticket.Seat.String(), ticket.Name})
	}
	return printTable(cmd, rows)
}

// resolveDepartureID converts an ID or a trip's name. It does not look an ID up, because the timetable
// may no longer have a past departure.
func resolveDepartureID(cmd *cobra.Command, application *app.App, text string) (station.DepartureID, error) {
	if id, err := station.ParseDepartureID(text); err == nil {
		return id, nil
	}
	date, err := parseDateFlag(cmd, application)
	if err != nil {
		return 0, err
	}
	if !application.Client.LedgerBreaker.IsUp() {
		_ = application.Queries.RefreshCatalog(
			cmd.Context(),
		) // It fails, but fetches the buses that were added offline.
	}
	departure, err := application.Client.Catalog().ResolveDeparture(text, date)
	if err != nil {
		return 0, err
	}
	return departure.ID, nil
}

func loadDispatchList(cmd *cobra.Command, application *app.App, _ []string) (tabular.Document, error) {
	date, err := parseDateFlag(cmd, application)
	if err != nil {
		return tabular.Document{}, err
	}
	departures, err := listDispatchDepartures(cmd, application, date)
	if err != nil {
		return tabular.Document{}, err
	}
	stationID, err := resolveStationFlag(cmd, application)
	if err != nil {
		return tabular.Document{}, err
	}
	departures = application.Client.Catalog().FilterByStation(departures, stationID)
	occupancy, err := application.Reports.LoadDispatchList(cmd.Context(), departures, stationID)
	if err != nil {
		return tabular.Document{}, err
	}
	return tabular.NewListDocument(reportview.BuildDispatchTable(application.Client.Catalog(), occupancy)), nil
}

// resolveStationFlag returns the station of --station, or else the data directory's. It is empty for all stations.
func resolveStationFlag(cmd *cobra.Command, application *app.App) (station.StopID, error) {
	if getBoolFlag(cmd, "all") {
		return "", nil
	}
	name := getStringFlag(cmd, "station")
	if name == "" {
		return application.Settings.Terminal.Station, nil
	}
	snapshot := application.Client.Catalog()
	stationID := snapshot.ResolveStop(name)
	return stationID, snapshot.CheckStop(stationID)
}

// listDispatchDepartures returns the departures of date. Without the ledger, they include the offline changes in reach.
func listDispatchDepartures(cmd *cobra.Command, application *app.App, date station.Date) ([]*station.Departure, error) {
	if err := application.Queries.RefreshCatalog(cmd.Context()); errors.Is(err, station.ErrUnreachable) {
		printMessage(cmd, "The ledger is unreachable, so this is only what this data directory knows.")
	}
	return application.Queries.ListDispatchDepartures(cmd.Context(), date)
}
