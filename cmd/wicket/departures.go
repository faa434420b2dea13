package main

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/spf13/cobra"

	"wicket/cmd/internal/app"
	"wicket/cmd/internal/httpapi"
	"wicket/station"
	"wicket/station/query"
)

func (c *cli) newDeparturesCommand() *cobra.Command {
	command := addJSONFlag(&cobra.Command{
		Use:     "departures",
		Short:   "List a day's departures from a stop, with seats and fares",
		Example: "  wicket departures --from EAST --to PORT --date 2027-02-01",
		Args:    cobra.NoArgs,
		RunE:    c.withApp(listDepartures),
	})
	flags := command.Flags()
	flags.String("from", "", "the ID of the stop to leave from (default this terminal's station)")
	flags.String("to", "", "the ID of the stop to go to (default each departure's destination)")
	flags.String("date", "", "the date on which the passenger leaves, such as 2027-02-01 (default today)")
	return command
}

func listDepartures(cmd *cobra.Command, application *app.App, _ []string) error {
	from := cmp.Or(getStopFlag(cmd, application, "from"), application.Settings.Terminal.Station)
	if from == "" {
		return station.Errorf(station.CodeInvalid, "this data directory stands at no station; name a stop with --from")
	}
	to := getStopFlag(cmd, application, "to")
	date, err := httpapi.ParseTravelDate(application.Queries, from, getStringFlag(cmd, "date"))
	if err != nil {
		return err
	}
	if to == "" {
		return listOnwardDepartures(cmd, application, from, date)
	}
	rides, err := application.Queries.ListAvailability(cmd.Context(), from, to, date)
	if err != nil {
		return err
	}
	snapshot := application.Client.Catalog()
	if isJSONRequested(cmd) {
		return printJSON(cmd, httpapi.Presenter{Catalog: snapshot}.PresentDepartures(rides))
	}
	if len(rides) == 0 {
		printMessage(cmd, "Nothing leaves %s for %s on %s.", from, to, date)
		return nil
	}
	rows := [][]string{availabilityHeadings}
	for _, ride := range rides {
		rows = append(rows, buildAvailabilityRow(snapshot.Group.Currency, ride))
	}
	return printTable(cmd, rows)
}

func listOnwardDepartures(cmd *cobra.Command, application *app.App, from station.StopID, date station.Date) error {
	snapshot := application.Client.Catalog()
	rides, err := snapshot.ListOnwardRidesOn(from, date)
	if err != nil {
		return err
	}
	availabilities, err := application.Queries.LoadAvailability(cmd.Context(), rides)
	if err != nil {
		return err
	}
	rows := [][]string{append(slices.Clone(availabilityHeadings), "Gate", "To")}
	for _, ride := range availabilities {
		row := buildAvailabilityRow(snapshot.Group.Currency, ride)
		rows = append(rows, append(row, ride.GateAt(ride.Legs.From), snapshot.StopName(ride.To())))
	}
	return printResult(cmd, httpapi.Presenter{Catalog: snapshot}.PresentOnwardDepartures(availabilities), rows)
}

// availabilityHeadings are the headings of the cells of buildAvailabilityRow.
var availabilityHeadings = []string{"ID", "Leaves", "Arrives", "Trip", "Carrier", "Seats", "Fare", "Status"}

func buildAvailabilityRow(currency station.Currency, ride query.Availability) []string {
	seats := "any"
	if !ride.IsUnreserved() {
		seats = strconv.Itoa(ride.SeatsLeft)
	}
	fare := "none"
	if ride.Priced {
		fare = currency.Format(ride.Fare)
	}
	status := string(ride.Status)
	if status == "" && ride.Closed != nil {
		status = "not on sale"
	}
	return []string{
		ride.ID.String(), ride.Departs().Format("15:04"), ride.Arrives().Format("15:04"),
		ride.Trip, ride.Carrier, seats, fare, status,
	}
}
