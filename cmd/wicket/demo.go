package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/spf13/cobra"

	"wicket/cmd/internal/app"
	"wicket/station"
	"wicket/station/sample"
	"wicket/tui/window"
)

const (
	demoTimezone                   = "Asia/Shanghai"
	demoClerkID                    = "07"
	demoSupervisorID               = "01"
	demoPIN                        = "1234"
	demoFloat        station.Money = 200_00
)

// A demo's clock starts at a fixed time of day, so that it works whenever it is run.
const (
	windowDemoStartHour = 8  // most of the day's departures are still on sale
	boardDemoStartHour  = 14 // the day has sales to report
	demoStartOffset     = 40 * time.Minute
)

func (c *cli) newDemoCommand() *cobra.Command {
	var isBoard, isDisplay bool
	command := &cobra.Command{
		Use:   "demo",
		Short: "Try the ticket window on seven made-up stations. Nothing is kept",
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			if err := requireTerminal(); err != nil {
				return err
			}
			if isBoard {
				return c.runDemo(cmd.Context(), boardDemoStartHour, c.runDemoBoard)
			}
			if isDisplay {
				return c.runDemo(cmd.Context(), windowDemoStartHour, c.runDemoDisplay)
			}
			return c.runWindowDemo(cmd.Context())
		},
	}
	command.Flags().BoolVar(&isBoard, "board", false,
		"try the supervisor's board instead, on three weeks of made-up sales")
	command.Flags().BoolVar(&isDisplay, "display", false, "try the waiting room's display instead; Ctrl+C quits")
	command.MarkFlagsMutuallyExclusive("board", "display")
	return command
}

func (c *cli) runWindowDemo(ctx context.Context) error {
	return c.runDemo(ctx, windowDemoStartHour, func(ctx context.Context, application *app.App) error {
		return c.runWindowScreen(ctx, application, func(config *window.Config) error {
			config.Operator, _ = application.Client.Catalog().FindOperator(demoClerkID)
			config.WelcomeMessage = c.language.T("Demo: type hz and press Enter four times to sell. Ctrl+C quits. "+
				"You are operator %s, the supervisor is %s, and both PINs are %s.",
				demoClerkID, demoSupervisorID, demoPIN)
			config.WelcomeMessage += " " + c.language.T("Type pt for a connection, or find %s with F5.", demoBuyerPhone)
			if err := c.reserveDemoSeats(ctx, config.Sales); err != nil {
				return err
			}
			_, err := config.Sales.Shifts.Open(station.Actor{Operator: demoClerkID}, demoFloat)
			return err
		})
	})
}

// runDemo calls runScreen with a standalone group in a temporary data directory, whose clock starts in startHour.
func (c *cli) runDemo(ctx context.Context, startHour int, runScreen func(context.Context, *app.App) error) error {
	dataDir, err := os.MkdirTemp("", "wicket-demo-")
	if err != nil {
		return fmt.Errorf("create the demo's data directory: %w", err)
	}
	defer os.RemoveAll(dataDir)
	if err := app.InitGroup(ctx, dataDir, app.InitParams{Timezone: demoTimezone, Currency: "CNY"}); err != nil {
		return err
	}
	zone, err := time.LoadLocation(demoTimezone)
	if err != nil {
		return fmt.Errorf("load the demo's time zone: %w", err)
	}
	today := station.NewDate(time.Now())
	clockOffset := time.Until(today.At(startHour, zone).Add(demoStartOffset))
	options := app.Options{Now: func() time.Time { return time.Now().Add(clockOffset) }}
	return runWithApp(dataDir, options, func(application *app.App) error {
		if err := c.seedDemoCatalog(ctx, application, today); err != nil {
			return err
		}
		return runScreen(ctx, application)
	})
}

// seedDemoCatalog adds a timetable, a clerk and a supervisor, and registers application as a window.
func (c *cli) seedDemoCatalog(ctx context.Context, application *app.App, today station.Date) error {
	demoTimetable := sample.NewDemoTimetable(today)
	sample.AddBranchLine(demoTimetable)
	if err := application.Admin.PutTimetable(ctx, demoTimetable); err != nil {
		return err
	}
	clerk := station.Operator{ID: demoClerkID, Name: c.language.T("Clerk %s", demoClerkID), Role: station.RoleClerk}
	if err := clerk.SetPIN(demoPIN); err != nil {
		return err
	}
	supervisor := clerk // The copy has the same PIN.
	supervisor.ID = demoSupervisorID
	supervisor.Name = c.language.T("Supervisor %s", demoSupervisorID)
	supervisor.Role = station.RoleSupervisor
	for _, operator := range []station.Operator{clerk, supervisor} {
		if err := application.Admin.PutOperator(ctx, station.Actor{}, operator); err != nil {
			return err
		}
	}
	stopID := demoTimetable.Stops[0].ID
	terminal, err := application.Admin.AddTerminal(ctx, station.Actor{}, "W1", station.TerminalWindow, stopID)
	if err != nil {
		return err
	}
	application.Settings.Terminal = terminal
	if err := seedDemoPrices(ctx, application); err != nil {
		return err
	}
	return seedDemoTerms(ctx, application)
}
