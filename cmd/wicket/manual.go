package main

import (
	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"

	"wicket/station"
)

// newManualCommand returns the hidden command that the packaging script runs.
func newManualCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "manual DIR",
		Short:  "Write a man page for each command",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			cmd.Root().DisableAutoGenTag = true
			header := &doc.GenManHeader{Source: "Wicket", Manual: "Wicket manual"}
			return station.WrapError("write man pages", doc.GenManTree(cmd.Root(), header, args[0]))
		},
	}
}
