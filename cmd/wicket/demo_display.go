package main

import (
	"context"
	"errors"
	"time"

	"wicket/cmd/internal/app"
	"wicket/station"
	"wicket/station/admin"
	"wicket/tui/display"
)

const demoDelay = 20 * time.Minute

// runDemoDisplay shows the display with one bus in each state, and sells tickets while it is open.
func (c *cli) runDemoDisplay(ctx context.Context, application *app.App) error {
	if err := seedDemoDispatch(ctx, application); err != nil {
		return err
	}
	stopActivity, err := startDemoActivity(ctx, application, nil)
	if err != nil {
		return err
	}
	defer stopActivity()
	return display.Run(ctx, c.newDisplayConfig(application))
}

// seedDemoDispatch starts the boarding of the next bus, and delays and cancels two of those that follow.
func seedDemoDispatch(ctx context.Context, application *app.App) error {
	stopID := application.Settings.Terminal.Station
	rides := application.Client.Catalog().ListAnnouncedRides(stopID, application.Client.Now(), 24*time.Hour)
	supervisor := station.Actor{Operator: demoSupervisorID}
	boarding := admin.StageChange{Stop: stopID, Stage: station.StageBoarding}
	_, boardingErr := application.Admin.RecordStage(ctx, supervisor, rides[0].ID, boarding)
	_, delayErr := application.Admin.SetDelay(ctx, supervisor, rides[2].ID, demoDelay)
	_, cancelErr := application.Admin.CancelDeparture(ctx, supervisor, rides[4].ID)
	return errors.Join(boardingErr, delayErr, cancelErr)
}
