package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"wicket/cmd/internal/app"
	"wicket/station"
	"wicket/station/i18n"
	"wicket/tui/printer"
	"wicket/tui/printer/raster"
)

func (c *cli) newPrinterCommand() *cobra.Command {
	return newParentCommand("printer", "Set up this terminal's printer",
		c.newSetPrinterCommand(),
		&cobra.Command{
			Use:   "status",
			Short: "Show the printer's settings, and ask whether it is ready",
			Args:  cobra.NoArgs,
			RunE:  c.queryPrinter,
		},
		&cobra.Command{
			Use:   "test",
			Short: "Print a test page",
			Args:  cobra.NoArgs,
			RunE:  c.withAppOptions(app.Options{}, c.printTestPage),
		},
		&cobra.Command{
			Use:   "font-license",
			Short: "Show the license of the font in which Wicket draws the characters that a printer lacks",
			Args:  cobra.NoArgs,
			RunE: func(cmd *cobra.Command, _ []string) error {
				_, err := fmt.Fprint(cmd.OutOrStdout(), raster.FontLicense)
				return station.WrapError("print the license", err)
			},
		},
	)
}

func (c *cli) newSetPrinterCommand() *cobra.Command {
	settings := printer.DefaultSettings()
	command := &cobra.Command{
		Use:   "set KIND [WHERE]",
		Short: "Choose the printer: tcp, device, queue, file or none",
		Example: `  wicket printer set tcp 192.0.2.10 --drawer
  wicket printer set device /dev/usb/lp0 --paper 58
  wicket printer set device /dev/usb/lp0 --columns 42 --charset cp852
  wicket printer set queue counter1
  wicket printer set file tickets.txt`,
		Args: cobra.RangeArgs(1, 2),
		RunE: c.withAppOptions(app.Options{}, func(cmd *cobra.Command, application *app.App, args []string) error {
			settings.Charset = cmp.Or(settings.Charset, printer.ChooseCharset(application.Client.Catalog()))
			return c.setPrinter(cmd, args, settings)
		}),
	}
	flags := command.Flags()
	flags.IntVar(&settings.PaperWidthMM, "paper", settings.PaperWidthMM, "the paper's width in mm: 58 or 80")
	flags.IntVar(&settings.Columns, "columns", 0, "the characters on a line, such as 42 (default 48, or 32 on 58 mm)")
	flags.StringVar((*string)(&settings.Charset), "charset", "", "what an ESC/POS printer reads (default by the "+
		"group's currency and stops): "+strings.Join(printer.ListCharsets(), ", "))
	flags.BoolVar(&settings.IsTextOnly, "text-only", false,
		"the printer cannot print images, so substitute the characters that it lacks")
	flags.BoolVar(&settings.HasDrawer, "drawer", false, "a cash drawer is plugged into the printer")
	flags.String("paper-lang", "", "the language of tickets, en or zh (default the screen's)")
	return command
}

func (c *cli) setPrinter(cmd *cobra.Command, args []string, settings printer.Settings) (err error) {
	if languageName := getStringFlag(cmd, "paper-lang"); languageName != "" {
		settings.Language, err = i18n.Parse(languageName)
		if err != nil {
			return err
		}
	}
	settings.Kind = printer.Kind(strings.ToLower(args[0]))
	if len(args) > 1 {
		settings.Target = args[1]
	}
	settings.Charset = printer.Charset(strings.ToLower(string(settings.Charset)))
	if err := settings.Save(c.dataDir); err != nil {
		return err
	}
	printMessage(cmd, "%s", c.language.T("Saved. `wicket printer test` prints a test page."))
	return nil
}

func (c *cli) queryPrinter(cmd *cobra.Command, _ []string) error {
	settings, err := c.loadPrinterSettings()
	if err != nil {
		return err
	}
	return c.runPrintJob(cmd, settings, printer.Job{}, c.language.T("The printer reports no fault."))
}

func (c *cli) printTestPage(cmd *cobra.Command, application *app.App, _ []string) error {
	settings, err := c.loadPrinterSettings()
	if err != nil {
		return err
	}
	page := settings.TestPage(application.Client.Catalog(), cmp.Or(settings.Language, c.language))
	job := printer.Job{Documents: []printer.Document{page}}
	return c.runPrintJob(cmd, settings, job, c.language.T("The test page is sent."))
}

// loadPrinterSettings returns an error if the terminal has no printer.
func (c *cli) loadPrinterSettings() (printer.Settings, error) {
	settings, err := printer.LoadSettings(c.dataDir)
	if err != nil {
		return printer.Settings{}, err
	}
	if settings.Kind == printer.KindNone {
		return printer.Settings{}, station.Errorf(station.CodeNotFound,
			"this terminal has no printer; choose one with `wicket printer set`")
	}
	return settings, nil
}

// runPrintJob shows settings, sends job and reports the result.
func (c *cli) runPrintJob(cmd *cobra.Command, settings printer.Settings, job printer.Job, successMessage string) error {
	printLine(cmd, fmt.Sprintf("%s %s, %d mm, %d columns, %s",
		settings.Kind, settings.Target, settings.PaperWidthMM, settings.ColumnCount(), settings.Charset))
	result := settings.Print(cmd.Context(), job)
	if result.Err != nil {
		return result.Err
	}
	if result.PaperLow {
		successMessage += " " + c.language.T("The printer is low on paper.")
	}
	printMessage(cmd, "%s", successMessage)
	return nil
}
