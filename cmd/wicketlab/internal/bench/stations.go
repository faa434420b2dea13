package bench

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"wicket/cmd/wicketlab/internal/harness"
	"wicket/store/testserver"
)

const (
	outageTerminalCount = 12
	// peerProbeDelay is longer than a terminal takes to notice that a peer of its station is reachable again.
	peerProbeDelay = 1200 * time.Millisecond
	// allotmentSettleTime is how long allotments must stay the same to count as complete.
	allotmentSettleTime = 1500 * time.Millisecond
)

// stationGroup is outageTerminalCount kiosks, spread evenly over stations.
type stationGroup struct {
	*harness.Group
	stations [][]*stationKiosk
}

// stationKiosk is a running kiosk, which other terminals call through peerProxy.
type stationKiosk struct {
	*harness.Terminal
	peerProxy *testserver.Proxy
}

// startStations creates a group with the default rules, and starts its kiosks. Each of the stationCount
// stations is the origin of some buses, which pass all later stations. If hasHistory, some are sold first.
func (e *environment) startStations(ctx context.Context, stationCount int, hasHistory bool) (*stationGroup, error) {
	size := harness.TimetableSize{
		DeparturesToday:        demandDeparturesPerDay,
		DeparturesPerFutureDay: demandDeparturesPerDay,
		SeatCount:              defaultSeatCount,
		LegCount:               max(stationCount, harness.MaxLegCount),
		OriginCount:            stationCount,
	}
	created, err := e.servers.CreateGroup(ctx, e.Binary, filepath.Join(e.Dir, e.newUniqueName("group")), size)
	if err != nil {
		return nil, err
	}
	group := &stationGroup{Group: created, stations: make([][]*stationKiosk, stationCount)}
	if hasHistory {
		if err := group.sellHistory(ctx); err != nil {
			return nil, err
		}
	}
	for index := range outageTerminalCount {
		stationIndex := index % stationCount
		name := e.newUniqueName("K")
		dataDir, err := group.AddTerminal(
			ctx,
			name,
			harness.LineStops[stationIndex],
			harness.TerminalKiosk,
			group.Servers,
		)
		if err != nil {
			return nil, err
		}
		token, err := dataDir.AddToken(ctx, "seller-"+name)
		if err != nil {
			return nil, err
		}
		kiosk := &stationKiosk{}
		kiosk.Terminal, kiosk.peerProxy, err = dataDir.StartTerminalBehindProxy(token, &e.cleanups)
		if err != nil {
			return nil, err
		}
		group.stations[stationIndex] = append(group.stations[stationIndex], kiosk)
	}
	return group, waitForAllotments(ctx, group.listTerminals()...)
}

func (g *stationGroup) listTerminals() []*harness.Terminal {
	var terminals []*harness.Terminal
	for _, kiosk := range slices.Concat(g.stations...) {
		terminals = append(terminals, kiosk.Terminal)
	}
	return terminals
}

// sellHistory sells earlierDemand through a channel.
func (g *stationGroup) sellHistory(ctx context.Context) error {
	purchases, err := generateDemand(ctx, g.Group, earlierDemand, 1)
	if err != nil {
		return err
	}
	dataDir, err := g.AddTerminal(ctx, "web", harness.LineStops[0], harness.TerminalChannel, g.Servers)
	if err != nil {
		return err
	}
	token, err := dataDir.AddToken(ctx, "web")
	if err != nil {
		return err
	}
	channel, err := dataDir.StartTerminal(token)
	if err != nil {
		return err
	}
	defer channel.Close()
	for _, purchase := range purchases {
		if _, err := purchase.buy(ctx, channel); err != nil {
			return err
		}
	}
	return nil
}

// waitForAllotments waits until kiosks are ready, and their allotments have stopped changing.
func waitForAllotments(ctx context.Context, kiosks ...*harness.Terminal) error {
	var previous []int
	changedAt := time.Now()
	return testserver.WaitUntil(statusWaitTimeout, func() error {
		var seatCounts []int
		for _, kiosk := range kiosks {
			status, err := kiosk.GetStatus(ctx)
			if err != nil || !isReadyOnline(status) {
				return errors.Join(err, fmt.Errorf("a kiosk's status is %+v", status))
			}
			seatCounts = append(seatCounts, status.OfflineSeats)
		}
		if !slices.Equal(seatCounts, previous) {
			previous = seatCounts
			changedAt = time.Now()
		}
		if time.Since(changedAt) < allotmentSettleTime {
			time.Sleep(allotmentSettleTime / 10)
			return fmt.Errorf("the allotments are still changing: %v", seatCounts)
		}
		return nil
	})
}

// sellConcurrently makes purchases at their terminals, which all sell at once, and returns the number of tickets.
func (g *stationGroup) sellConcurrently(ctx context.Context, purchases []purchase) (int, error) {
	queues := map[*stationKiosk][]purchase{}
	for _, purchase := range purchases {
		kiosk := g.stations[purchase.stationIndex][purchase.terminalIndex]
		queues[kiosk] = append(queues[kiosk], purchase)
	}
	var soldCount atomic.Int64
	var sellers errgroup.Group
	for kiosk, queue := range queues {
		sellers.Go(func() error {
			for _, purchase := range queue {
				ticketCount, err := purchase.buy(ctx, kiosk.Terminal)
				if err != nil {
					return err
				}
				soldCount.Add(int64(ticketCount))
			}
			return nil
		})
	}
	err := sellers.Wait()
	return int(soldCount.Load()), err
}

// sellByStation is sellConcurrently for one station at a time, while every other station's terminals are cut off.
func (g *stationGroup) sellByStation(ctx context.Context, purchases []purchase) (soldCount int, err error) {
	for index := range g.stations {
		g.connectPeers(func(stationIndex int) bool { return stationIndex == index })
		time.Sleep(peerProbeDelay)
		isElsewhere := func(p purchase) bool { return p.stationIndex != index }
		ticketCount, err := g.sellConcurrently(ctx, slices.DeleteFunc(slices.Clone(purchases), isElsewhere))
		if err != nil {
			return 0, err
		}
		soldCount += ticketCount
	}
	return soldCount, nil
}

// sellWithoutPeers is sellConcurrently while no terminal can call another.
func (g *stationGroup) sellWithoutPeers(ctx context.Context, purchases []purchase) (int, error) {
	g.connectPeers(func(int) bool { return false })
	return g.sellConcurrently(ctx, purchases)
}

// connectPeers lets other terminals call only those of the stations for which isConnected is true.
func (g *stationGroup) connectPeers(isConnected func(stationIndex int) bool) {
	for index, kiosks := range g.stations {
		for _, kiosk := range kiosks {
			if isConnected(index) {
				kiosk.peerProxy.Restore()
			} else {
				kiosk.peerProxy.Disconnect()
			}
		}
	}
}
