package main

import (
	"context"

	"github.com/spf13/cobra"

	"wicket/cmd/internal/app"
	"wicket/station/admin"
	"wicket/station/edition"
	"wicket/tui/reportview"
	"wicket/tui/tabular"
)

func (c *cli) newSourceCommand() *cobra.Command {
	return newParentCommand(
		"source",
		"List the sources of the timetable, undo an import, or remove a source",
		c.newDocumentCommand(
			"list",
			"List each source's timetable in use, and its upcoming ones",
			cobra.NoArgs,
			loadSourceList,
		),
		c.newSourceChangeCommand("undo NAME", "Undo a source's last import or removal; repeat it to go further back",
			(*admin.Service).PrepareUndo),
		c.newSourceChangeCommand(
			"remove NAME",
			"Take all of a source's buses off sale",
			(*admin.Service).PrepareRemoval,
		),
	)
}

// newSourceChangeCommand returns a command that previews and applies the result of prepare for a source.
func (c *cli) newSourceChangeCommand(
	use, short string, prepare func(*admin.Service, context.Context, string) (*edition.Edition, error),
) *cobra.Command {
	return addYesFlag(&cobra.Command{
		Use:   use,
		Short: short,
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return runWithApp(c.dataDir, longTimeoutOptions, func(application *app.App) error {
				prepared, err := prepare(application.Admin, cmd.Context(), args[0])
				if err != nil {
					return err
				}
				return c.confirmEdition(cmd, application, prepared, "")
			})
		},
	})
}

func loadSourceList(_ *cobra.Command, application *app.App, _ []string) (tabular.Document, error) {
	rows := reportview.ListSourceRows(application.Client.Catalog(), application.Client.Today())
	return tabular.NewListDocument(reportview.BuildSourceTable(rows)), nil
}
