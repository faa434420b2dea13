package faulttest

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"wicket/cmd/wicketlab/internal/harness"
)

// extraBusOrderCount is how many orders each terminal tries to sell on an extra bus that was added offline.
const extraBusOrderCount = 4

// getDispatcher returns the kiosk in whose data directory the supervisor works. The buses start at its station.
func (p faultParams) getDispatcher() *terminal { return p.cluster.terminals[0] }

func listDispatchFaults() []faultKind {
	getMutex := func(p faultParams) *sync.Mutex { return &p.getDispatcher().mysqlLink.faultMu }
	return []faultKind{{"offline-extra-bus", 10, getMutex, faultParams.dispatchOffline}}
}

// dispatchOffline adds and delays an extra bus at a terminal without the ledger, and then sells it at every terminal.
// Those that have the ledger upload the changes, and compete for seats that are all allotted.
func (p faultParams) dispatchOffline() error {
	ctx, cancel := context.WithTimeout(context.Background(), quiesceTimeout)
	defer cancel()
	dispatcher := p.getDispatcher()
	dispatcher.mysqlLink.proxy.Disconnect()
	defer dispatcher.mysqlLink.proxy.Restore()
	trip := fmt.Sprint("X", p.randomValue)
	output, err := dispatcher.Dir.Run(
		ctx,
		"dispatch",
		"extra",
		p.runner.departures.future.ids[0],
		"12:00",
		"--trip",
		trip,
	)
	if err != nil {
		return err
	}
	departure := strings.TrimSpace(string(output))
	if _, err := dispatcher.Dir.Run(ctx, "dispatch", "delay", departure, "5"); err != nil {
		return err
	}
	// A request that is in doubt needs the ledger, so the sales outlast the fault, as those of other clients do.
	for index := range p.cluster.terminals {
		client := p.runner.newClient(index)
		client.name = fmt.Sprint(trip, "-", index)
		p.runner.extraClients.Go(func() { client.buyOnExtraBus(p.runner.requestCtx, departure) })
	}
	sleepContext(ctx, p.duration)
	return nil
}

func (c *simulatedClient) buyOnExtraBus(ctx context.Context, departure string) {
	for range extraBusOrderCount {
		key := c.newKey()
		request := harness.OrderRequest{
			Ride:       newLegRide(departure, c.terminal.stopIndex),
			Passengers: []harness.Passenger{{FareType: "full", Name: key}},
			Payment:    harness.Payment{Method: "card"},
		}
		if order, err := c.createOrder(ctx, "extra-bus order", key, request); err == nil {
			c.history.recordSale(key, request, order)
		}
		sleepContext(ctx, retryInterval)
	}
}
