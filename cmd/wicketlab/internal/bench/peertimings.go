package bench

import (
	"context"
	cryptorand "crypto/rand"
	"errors"
	"fmt"
	"slices"
	"time"

	"wicket/cmd/wicketlab/internal/harness"
	"wicket/station"
)

// transferPartySize exceeds a terminal's share of one bus, so that every such sale needs a transfer.
const transferPartySize = 4

// measurePeerTimings measures, at one station, a new terminal's wait for its share, sales that need a transfer,
// sales beside a hung peer, and a start without servers.
func (e *environment) measurePeerTimings(ctx context.Context) error {
	group, err := e.startStations(ctx, 1, false)
	if err != nil {
		return err
	}
	kiosks := group.stations[0]
	buses, err := listBuses(ctx, group.Group, 1)
	if err != nil {
		return err
	}
	if err := e.measureTimeToShare(ctx, kiosks[0].Terminal); err != nil {
		return err
	}
	saleCount := 0
	sellParty := func(int) error {
		ride := harness.Ride{
			Departure: buses[saleCount%len(buses)].id,
			From:      harness.LineStops[0],
			To:        harness.LineStops[1],
		}
		saleCount++
		_, err := kiosks[0].CreateOrder(ctx, cryptorand.Text(), newPartyOrder(ride, transferPartySize))
		return err
	}
	e.servers.Redis.Kill()
	e.servers.MySQL.Kill()
	err = e.measureTransfers(ctx, kiosks, sellParty, len(buses))
	if err := errors.Join(err, e.servers.Redis.Start(), e.servers.MySQL.Start()); err != nil {
		return err
	}
	return e.measureColdStart(ctx, group, sellParty)
}

// measureTimeToShare restarts kiosk, which hands its seats over, and waits until it has a share of the next buses.
func (e *environment) measureTimeToShare(ctx context.Context, kiosk *harness.Terminal) error {
	const nearDayCount = 2
	share := nearDayCount * demandDeparturesPerDay * (defaultSeatCount * station.DefaultRules().AllotPercent / 100) /
		outageTerminalCount
	if err := kiosk.Stop(); err != nil {
		return err
	}
	time.Sleep(2 * allotmentSettleTime)
	start := time.Now()
	if err := kiosk.Start(); err != nil {
		return err
	}
	err := waitForStatus(ctx, kiosk, func(status harness.Status) bool { return status.OfflineSeats >= share })
	fmt.Fprintf(e.Output, "  a terminal has its share %.2f s after its start\n", time.Since(start).Seconds())
	return errors.Join(err, waitForAllotments(ctx, kiosk))
}

func (e *environment) measureTransfers(
	ctx context.Context, kiosks []*stationKiosk, sellParty requestFunc, busCount int,
) error {
	if err := waitForMode(ctx, kiosks[0].Terminal, "offline"); err != nil {
		return err
	}
	transfers, err := runLoad(ctx, 1, countedLoadTimeout, limitRequests(3*busCount, sellParty))
	if err != nil {
		return err
	}
	fmt.Fprintf(e.Output, "  a sale that needs a transfer: p50 %.1f ms, p99 %.1f ms\n",
		toMillis(transfers.p50), toMillis(transfers.p99))
	kiosks[1].Suspend()
	defer kiosks[1].Resume()
	first, err := runLoad(ctx, 1, countedLoadTimeout, limitRequests(1, sellParty))
	if err != nil {
		return err
	}
	later, err := runLoad(ctx, 1, countedLoadTimeout, limitRequests(busCount, sellParty))
	fmt.Fprintf(e.Output, "  with a hung peer: first sale %.0f ms; the next %d: p50 %.1f ms, p99 %.1f ms\n",
		toMillis(first.p50), busCount, toMillis(later.p50), toMillis(later.p99))
	return err
}

// measureColdStart stops every kiosk in good order, kills the servers, and sells at the last kiosk to stop, alone.
func (e *environment) measureColdStart(ctx context.Context, group *stationGroup, sellParty requestFunc) error {
	terminals := group.listTerminals()
	if err := waitForAllotments(ctx, terminals...); err != nil {
		return err
	}
	for _, terminal := range slices.Backward(terminals) {
		if err := terminal.Stop(); err != nil {
			return err
		}
	}
	return e.runWithoutServers(func() error {
		if err := terminals[0].Start(); err != nil {
			return err
		}
		status, err := terminals[0].GetStatus(ctx)
		if err != nil {
			return err
		}
		if err := sellParty(0); err != nil {
			return fmt.Errorf("sell after a cold start: %w", err)
		}
		fmt.Fprintf(
			e.Output,
			"  after a cold start, the last terminal to stop sells alone, from %d seats\n",
			status.OfflineSeats,
		)
		return nil
	})
}
