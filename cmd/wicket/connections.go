package main

import (
	"cmp"
	"strconv"

	"github.com/spf13/cobra"

	"wicket/cmd/internal/app"
	"wicket/cmd/internal/httpapi"
	"wicket/station"
)

func (c *cli) newConnectionsCommand() *cobra.Command {
	command := addJSONFlag(&cobra.Command{
		Use:     "connections",
		Short:   "List a day's ways between two stops with one change of bus",
		Example: "  wicket connections --from EAST --to LAKE --date 2027-02-01",
		Args:    cobra.NoArgs,
		RunE:    c.withApp(listConnections),
	})
	flags := command.Flags()
	flags.String("from", "", "the ID of the stop to leave from (default this terminal's station)")
	flags.String("to", "", "the ID of the stop to go to")
	flags.String("date", "", "the date on which the passenger leaves, such as 2027-02-01 (default today)")
	markFlagsRequired(command, "to")
	return command
}

func listConnections(cmd *cobra.Command, application *app.App, _ []string) error {
	from := cmp.Or(getStopFlag(cmd, application, "from"), application.Settings.Terminal.Station)
	if from == "" {
		return station.Errorf(station.CodeInvalid, "this data directory stands at no station; name a stop with --from")
	}
	to := getStopFlag(cmd, application, "to")
	queries := application.Queries
	date, err := httpapi.ParseTravelDate(queries, from, getStringFlag(cmd, "date"))
	if err != nil {
		return err
	}
	connections, err := queries.ListConnections(cmd.Context(), from, to, date, queries.LoadAvailability)
	if err != nil {
		return err
	}
	snapshot := application.Client.Catalog()
	if isJSONRequested(cmd) {
		return printJSON(cmd, httpapi.Presenter{Catalog: snapshot}.PresentConnections(connections))
	}
	if len(connections) == 0 {
		printMessage(cmd, "No connection with one change leaves %s for %s on %s.", from, to, date)
		return nil
	}
	rows := [][]string{{"#", "To", "ID", "Leaves", "Arrives", "Trip", "Carrier", "Seats", "Fare", "Status"}}
	for i, connection := range connections {
		first := buildAvailabilityRow(snapshot.Group.Currency, connection.First)
		second := buildAvailabilityRow(snapshot.Group.Currency, connection.Second)
		rows = append(rows,
			append([]string{strconv.Itoa(i + 1), string(connection.Via)}, first...),
			append([]string{"", string(to)}, second...))
	}
	return printTable(cmd, rows)
}
