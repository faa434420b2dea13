package main

import (
	"context"

	"wicket/cmd/internal/app"
	"wicket/station"
	"wicket/station/timetable"
	"wicket/tui/setup"
)

// initDataDir prompts for the servers of an existing group, or for the settings of a new one.
func (c *cli) initDataDir(ctx context.Context, wizard setup.Wizard, choice setup.Choice) error {
	if choice == setup.ChoiceJoinGroup {
		return wizard.PromptServers(ctx, func(ctx context.Context, mysqlDSN, redisURL string) error {
			return app.AttachServers(ctx, c.dataDir, app.Servers{MySQL: mysqlDSN, Redis: redisURL})
		})
	}
	return wizard.PromptGroup(ctx, func(ctx context.Context, timezone, currency string) error {
		return app.InitGroup(ctx, c.dataDir, app.InitParams{Timezone: timezone, Currency: currency})
	})
}

// joinAsWindow registers the data directory as a window, unless it is a terminal already.
func (c *cli) joinAsWindow(ctx context.Context, wizard setup.Wizard) error {
	settings, err := app.ReadSettings(c.dataDir)
	if err != nil {
		return err
	}
	if settings.Terminal.ID != 0 {
		return nil
	}
	var stops []timetable.Stop
	err = runWithApp(c.dataDir, longTimeoutOptions, func(application *app.App) error {
		if err := ensureTimetable(ctx, wizard, application); err != nil {
			return err
		}
		stops = application.Client.Catalog().Timetable.Stops
		return c.ensurePrinter(ctx, wizard, application.Client.Catalog())
	})
	if err != nil {
		return err
	}
	return wizard.PromptWindow(ctx, stops, func(ctx context.Context, name string, stopID station.StopID) error {
		params := app.JoinParams{Name: name, Kind: station.TerminalWindow, Station: stopID}
		_, err := app.JoinGroup(ctx, c.dataDir, params, longTimeoutOptions)
		return err
	})
}

func ensureTimetable(ctx context.Context, wizard setup.Wizard, application *app.App) error {
	if len(application.Client.Catalog().Timetable.Stops) > 0 {
		return nil
	}
	return wizard.PromptTimetable(ctx, application.Admin, getShellActor())
}

// addFirstOperator prompts for a supervisor if the group has no operator.
func addFirstOperator(ctx context.Context, wizard setup.Wizard, application *app.App) error {
	if len(application.Client.Catalog().Operators) > 0 {
		return nil
	}
	return wizard.PromptSupervisor(ctx, func(ctx context.Context, operator station.Operator) error {
		return application.Admin.PutOperator(ctx, getShellActor(), operator)
	})
}
