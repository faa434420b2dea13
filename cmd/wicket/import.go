package main

import (
	"github.com/spf13/cobra"

	"wicket/cmd/internal/app"
	"wicket/station/admin"
	"wicket/station/edition"
	"wicket/station/feed"
	"wicket/station/timetable"
	"wicket/tui/reportview"
)

func (c *cli) newImportCommand() *cobra.Command {
	var request admin.FileImport
	var seatCount int
	command := addYesFlag(&cobra.Command{
		Use:   "import FILE",
		Short: "Replace one source of the timetable with a GTFS feed, a CSV file or an xlsx workbook",
		Long: "Checks the file, shows what would change, and applies all of it or nothing.\n" +
			"Other sources stay as they are. Departures that have tickets keep their IDs and seats.",
		Example: `  wicket import --template timetable.xlsx
  wicket import timetable.xlsx
  wicket import summer.xlsx --source east --from 2027-06-01
  wicket import matrix.csv --fares triangle.csv --seats 45
  wicket import feed.zip --seats 45 --yes`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			if getBoolFlag(cmd, "template") {
				return c.writeTemplate(cmd, args)
			}
			if len(args) > 0 {
				request.Path = args[0]
			}
			if cmd.Flags().Changed("seats") {
				request.Seats = &timetable.BusSize{Seats: seatCount}
			}
			return runWithApp(c.dataDir, longTimeoutOptions, func(application *app.App) error {
				return c.importTimetable(cmd, application, request)
			})
		},
	})
	flags := command.Flags()
	flags.StringVar(&request.SourceName, "source", timetable.DefaultSourceName,
		"the station or carrier whose timetable this is")
	flags.StringVar(&request.From, "from", "", "the first day of this timetable (default at once)")
	flags.StringVar(&request.FaresPath, "fares", "", "a fare triangle, matrix or list for the timetable")
	flags.BoolVar(&request.HasMinorUnitFares, "minor-units", false, "a fare table's amounts are in cents or pence")
	flags.IntVar(&seatCount, "seats", 0,
		"seats on a bus where the file names none; 0 for unreserved (default as at the source's last import)")
	flags.StringVar(&request.Encoding, "encoding", "", "the text's encoding if not UTF-8, such as gbk")
	flags.BoolVar(&request.SellsAllModes, "all-modes", false, "sell a GTFS feed's trains, trams and ferries too")
	flags.Bool("template", false, "write an example to FILE (.xlsx or .csv), or to standard output")
	flags.BoolVar(&request.AllowsLateStart, "early", false,
		"import a timetable that has not begun, although nothing will run until it does")
	return command
}

func (c *cli) importTimetable(cmd *cobra.Command, application *app.App, request admin.FileImport) error {
	request.Language = c.language
	request.OnProgress = func(fileName string, rowCount int) {
		printMessage(cmd, "%s", c.language.T("Reading %s: %d rows", fileName, rowCount))
	}
	prepared, err := application.Admin.PrepareFileImport(cmd.Context(), request)
	if err != nil {
		return err
	}
	for _, warning := range prepared.Warnings {
		printMessage(cmd, "%s", c.language.T("Warning: %s", warning))
	}
	for _, layout := range prepared.Layouts {
		printLine(cmd, layout)
	}
	return c.confirmEdition(cmd, application, prepared.Edition, prepared.FileName)
}

// confirmEdition prints the preview of prepared, prompts, and applies it. fileName may be empty.
func (c *cli) confirmEdition(
	cmd *cobra.Command, application *app.App, prepared *edition.Edition, fileName string,
) error {
	preview := reportview.ImportPreview{
		Language: c.language,
		Previous: application.Client.Catalog(),
		Edition:  prepared,
		Today:    application.Client.Today(),
	}
	for _, line := range preview.FormatSummary() {
		printLine(cmd, line)
	}
	if prepared.Unchanged {
		return nil
	}
	if err := printAffectedDepartures(cmd, preview, nil); err != nil {
		return err
	}
	if err := confirm(cmd, preview.FormatQuestion()); err != nil {
		return err
	}
	previewed := prepared.Affected
	if err := application.Admin.ApplyEdition(cmd.Context(), getShellActor(), prepared, fileName); err != nil {
		return err
	}
	// ApplyEdition adds the departures that have sold their first tickets since the preview.
	err := printAffectedDepartures(cmd, preview, previewed)
	printMessage(cmd, "%s", preview.FormatResult())
	return err
}

func printAffectedDepartures(
	cmd *cobra.Command, preview reportview.ImportPreview, alreadyPrinted []edition.AffectedDeparture,
) error {
	heading, rows := preview.FormatAffectedDepartures(alreadyPrinted)
	if len(rows) == 0 {
		return nil
	}
	printLine(cmd, heading)
	return printTable(cmd, rows)
}

// writeTemplate opens no data directory, so that a timetable can be prepared on any machine.
func (c *cli) writeTemplate(cmd *cobra.Command, args []string) error {
	template, err := feed.NewTemplate()
	if err != nil {
		return err
	}
	return c.writeTimetable(cmd, template, args)
}
