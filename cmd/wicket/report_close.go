package main

import (
	"strings"

	"github.com/spf13/cobra"

	"wicket/cmd/internal/app"
	"wicket/station/report"
)

func (c *cli) newCloseDayCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "close",
		Short: "Fix a day's figures. What syncs later shows as an adjustment",
		Args:  cobra.NoArgs,
		RunE:  c.withApp(c.closeDay),
	}
	addDateFlag(command)
	addYesFlag(command)
	return command
}

func (c *cli) closeDay(cmd *cobra.Command, application *app.App, _ []string) error {
	ctx := cmd.Context()
	day, err := parseDateFlag(cmd, application)
	if err != nil {
		return err
	}
	unreportedTerminals, err := application.Reports.ListUnreportedTerminals(ctx, report.NewDayPeriod(day))
	if err != nil {
		return err
	}
	openWindows, err := application.Reports.ListOpenShiftWindows(ctx, day)
	if err != nil {
		return err
	}
	if len(openWindows) > 0 {
		printMessage(cmd, "%s", c.language.T("Shifts still open: %s", strings.Join(openWindows, ", ")))
	}
	c.warnAboutUnreported(cmd, unreportedTerminals)
	if err := confirm(cmd, c.language.T("Close %s? This cannot be undone.", day)); err != nil {
		return err
	}
	if err := application.Reports.CloseDay(ctx, getShellActor(), day); err != nil {
		return err
	}
	printMessage(cmd, "%s", c.language.T("%s is closed.", day))
	return nil
}
