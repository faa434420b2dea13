package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"wicket/cmd/internal/app"
	"wicket/station"
)

func markFlagsRequired(command *cobra.Command, names ...string) {
	for _, name := range names {
		cobra.CheckErr(command.MarkFlagRequired(name))
	}
}

// getStringFlag returns the value of the flag name, or "" if cmd has no such flag.
func getStringFlag(cmd *cobra.Command, name string) string {
	value, _ := cmd.Flags().GetString(name)
	return value
}

// getBoolFlag returns the value of the flag name, or false if cmd has no such flag.
func getBoolFlag(cmd *cobra.Command, name string) bool {
	value, _ := cmd.Flags().GetBool(name)
	return value
}

// addDateFlag adds --date, which parseDateFlag reads, and returns command.
func addDateFlag(command *cobra.Command) *cobra.Command {
	command.Flags().String("date", "", "the day, like 2027-02-01 (default today's business day)")
	return command
}

func parseDateFlag(cmd *cobra.Command, application *app.App) (station.Date, error) {
	return station.ParseDate(cmp.Or(getStringFlag(cmd, "date"), application.Client.Today().String()))
}
