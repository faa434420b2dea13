package main

import (
	"github.com/spf13/cobra"

	"wicket/cmd/internal/app"
	"wicket/cmd/internal/httpapi"
)

func (c *cli) newStopsCommand() *cobra.Command {
	return addJSONFlag(&cobra.Command{
		Use:   "stops",
		Short: "List the timetable's stops and their IDs",
		Args:  cobra.NoArgs,
		RunE:  c.withApp(listStops),
	})
}

func listStops(cmd *cobra.Command, application *app.App, _ []string) error {
	view := httpapi.Presenter{Catalog: application.Client.Catalog()}.PresentStops()
	rows := [][]string{{"ID", "Name", "Platform of"}}
	for _, stop := range view.Stops {
		rows = append(rows, []string{string(stop.ID), stop.Name, string(stop.Station)})
	}
	return printResult(cmd, view, rows)
}
