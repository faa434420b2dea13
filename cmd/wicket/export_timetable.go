package main

import (
	"cmp"
	"io"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"wicket/cmd/internal/app"
	"wicket/station"
	"wicket/station/feed"
	"wicket/tui/tabular"
)

func (c *cli) newExportTimetableCommand() *cobra.Command {
	var sourceName, dateText string
	command := &cobra.Command{
		Use:   "timetable [FILE]",
		Short: "Write a source's timetable as a spreadsheet (.xlsx or .csv) to edit and import again",
		Args:  cobra.MaximumNArgs(1),
		RunE: c.withApp(func(cmd *cobra.Command, application *app.App, args []string) error {
			snapshot := application.Client.Catalog()
			source, err := snapshot.FindActiveSource(sourceName)
			if err != nil {
				return err
			}
			date, err := station.ParseDate(cmp.Or(dateText, application.Client.Today().String()))
			if err != nil {
				return err
			}
			return c.writeTimetable(cmd, feed.NewExport(source.GetTimetable(date), snapshot.Group.Currency, date), args)
		}),
	}
	command.Flags().StringVar(&sourceName, "source", "", `the source (default the only one, or else "default")`)
	command.Flags().StringVar(&dateText, "date", "", "a day on which the timetable applies (default today)")
	return command
}

func (c *cli) newExportUnpricedCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "unpriced",
		Short: "List the rides that cannot be sold until they have a fare, as CSV",
		Args:  cobra.NoArgs,
		RunE: c.withApp(func(cmd *cobra.Command, application *app.App, _ []string) error {
			return feed.WriteUnpricedRides(cmd.OutOrStdout(), application.Client.Catalog(), application.Client.Today())
		}),
	}
}

// writeTimetable writes export to the file args[0], or as CSV to standard output if args is empty.
func (c *cli) writeTimetable(cmd *cobra.Command, export *feed.Export, args []string) error {
	export.Language = c.language
	if len(args) == 0 {
		return export.WriteCSV(cmd.OutOrStdout())
	}
	path := args[0]
	var write func(io.Writer) error
	switch strings.ToLower(filepath.Ext(path)) {
	case ".csv":
		write = export.WriteCSV
	case ".xlsx":
		write = export.WriteWorkbook
	default:
		return station.Errorf(station.CodeInvalid, "%s is no name for a spreadsheet; end it in .xlsx or .csv", path)
	}
	// An existing file is never overwritten, because it is likely to be the station's own timetable.
	// A timetable has no personal data, so only the umask limits who may read it.
	if err := tabular.CreateFileWithMode(path, 0o666, write); err != nil {
		return err
	}
	printMessage(cmd, "%s", c.language.T("Wrote %s.", path))
	return nil
}
