package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"wicket/cmd/internal/app"
	"wicket/station"
)

// rejectUnknownCommand is the cobra.PositionalArgs of a command that takes only subcommands. It suggests similar ones.
func rejectUnknownCommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	cmd.SuggestionsMinimumDistance = 2
	if suggestions := cmd.SuggestionsFor(args[0]); len(suggestions) > 0 {
		return station.Errorf(station.CodeInvalid, "unknown command %q for %q; did you mean %s?",
			args[0], cmd.CommandPath(), strings.Join(suggestions, ", "))
	}
	return station.Errorf(
		station.CodeInvalid,
		"unknown command %q for %q; add --help to list the commands",
		args[0],
		cmd.CommandPath(),
	)
}

// getStopFlag returns the stop that the flag called name identifies by its ID, code or name.
func getStopFlag(cmd *cobra.Command, application *app.App, name string) station.StopID {
	return application.Client.Catalog().ResolveStop(getStringFlag(cmd, name))
}

// resolveStopFlags replaces the values of --from and --to, if they were given, with their stops' IDs.
func resolveStopFlags(cmd *cobra.Command, application *app.App) error {
	for _, name := range []string{"from", "to"} {
		if !cmd.Flags().Changed(name) {
			continue
		}
		if err := cmd.Flags().Set(name, string(getStopFlag(cmd, application, name))); err != nil {
			return fmt.Errorf("set --%s: %w", name, err)
		}
	}
	return nil
}
