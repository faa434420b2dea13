package bench

import (
	"context"
	"errors"
	"fmt"
)

// outageVariant is one way to sell outageDemand with both servers dead.
type outageVariant struct {
	description string
	hasHistory  bool
	sell        func(*stationGroup, context.Context, []purchase) (int, error)
}

// measureOutage prints the share of a healthy run's tickets that is sold with the servers down.
func (e *environment) measureOutage(ctx context.Context) error {
	err := e.compareOutages(ctx, 1, []outageVariant{
		{"with peers", false, (*stationGroup).sellConcurrently},
		{"without peers", false, (*stationGroup).sellWithoutPeers},
	})
	if err != nil {
		return err
	}
	const stationCount = 6
	err = e.compareOutages(ctx, stationCount, []outageVariant{
		{"with peers at all stations", true, (*stationGroup).sellConcurrently},
		{"with peers at the own station", true, (*stationGroup).sellByStation},
		{"the same, before any bus has sales", false, (*stationGroup).sellByStation},
		{"without peers", true, (*stationGroup).sellWithoutPeers},
	})
	if err != nil {
		return err
	}
	return e.measurePeerTimings(ctx)
}

func (e *environment) compareOutages(ctx context.Context, stationCount int, variants []outageVariant) error {
	healthyCount, err := e.sellDemand(ctx, stationCount, outageVariant{sell: (*stationGroup).sellConcurrently}, false)
	if err != nil {
		return err
	}
	fmt.Fprintf(e.Output, "  %d terminals, %d to a station: %d tickets with the servers up; with them down:\n",
		outageTerminalCount, outageTerminalCount/stationCount, healthyCount)
	for _, variant := range variants {
		soldCount, err := e.sellDemand(ctx, stationCount, variant, true)
		if err != nil {
			return fmt.Errorf("%s: %w", variant.description, err)
		}
		fmt.Fprintf(e.Output, "    %5.1f%% %s\n", 100*float64(soldCount)/float64(healthyCount), variant.description)
	}
	return nil
}

// sellDemand sells outageDemand on a new group, and returns the number of tickets.
func (e *environment) sellDemand(
	ctx context.Context, stationCount int, variant outageVariant, isOutage bool,
) (soldCount int, err error) {
	defer e.cleanups.RunAll()
	group, err := e.startStations(ctx, stationCount, variant.hasHistory)
	if err != nil {
		return 0, err
	}
	purchases, err := generateDemand(ctx, group.Group, outageDemand, outageTerminalCount/stationCount)
	if err != nil {
		return 0, err
	}
	sell := func() error {
		soldCount, err = variant.sell(group, ctx, purchases)
		return err
	}
	if isOutage {
		err = e.runWithoutServers(sell)
	} else {
		err = sell()
	}
	return soldCount, err
}

// runWithoutServers kills both servers, calls run, stops every terminal, and starts the servers again.
func (e *environment) runWithoutServers(run func() error) error {
	e.servers.Redis.Kill()
	e.servers.MySQL.Kill()
	runErr := run()
	e.cleanups.RunAll()
	return errors.Join(runErr, e.servers.Redis.Start(), e.servers.MySQL.Start())
}
