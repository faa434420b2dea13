package faulttest

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"wicket/cmd/wicketlab/internal/harness"
	"wicket/store/testserver"
)

const (
	// A seller must sell again within maxGaleraDelay of a Galera node's failure or of the quorum's return,
	// and within maxElectionDelay of the time when Group Replication has a primary that can commit.
	maxGaleraDelay   = 15 * time.Second
	maxElectionDelay = 5 * time.Second
	// maxWindowWait is shorter than the 5 s in which a cluster notices a failure, so a window that waits for it fails.
	maxWindowWait = 3 * time.Second

	windowSaleInterval = time.Second
	// windowDepartureCount is how many of today's departures only the window of a failover sells.
	// With other buyers, its allotment could run out, which is no failure.
	windowDepartureCount = 60
	// minWindowSeatCount is the allotment with which the window begins a failover. A restart leaves it none at first.
	minWindowSeatCount = 100
)

// Failover has the measurements of one fault of a MySQL cluster. The delays count from the start of the fault.
type Failover struct {
	Fault         string
	WritableDelay time.Duration // until a node could commit
	SellerDelay   time.Duration // until a channel completed a sale
	// WindowSaleCount and LongestWindowWait describe a kiosk's sales during the fault and its repair.
	WindowSaleCount   int
	LongestWindowWait time.Duration

	isQuorumLoss bool
}

// addFailover records failover, and its violations of the limits of engine.
func (r *Report) addFailover(engine testserver.Engine, failover Failover) {
	r.Failovers = append(r.Failovers, failover)
	maxSellerDelay := failover.WritableDelay + maxElectionDelay
	if engine == testserver.EngineGalera {
		maxSellerDelay = maxGaleraDelay
		if failover.isQuorumLoss {
			maxSellerDelay += quorumLossDuration
		}
	}
	if failover.SellerDelay > min(maxSellerDelay, failoverTimeout) {
		r.addViolation(ViolationSlowFailover, "%s: a node could commit after %s, and a seller sold after %s",
			failover.Fault, failover.WritableDelay, failover.SellerDelay)
	}
	if failover.LongestWindowWait > maxWindowWait {
		r.addViolation(ViolationStall, "%s: a window could not sell for %s", failover.Fault, failover.LongestWindowWait)
	}
}

// writeFailovers writes the worst measurements for each kind of fault.
func writeFailovers(text *strings.Builder, failovers []Failover) {
	if len(failovers) == 0 {
		return
	}
	fmt.Fprintln(text, "Longest waits, in seconds")
	fmt.Fprintf(text, "%27s %9s %9s %22s %9s %13s\n",
		"", "cluster", "seller", "seller after cluster", "window", "window sales")
	var names []string
	for _, failover := range failovers {
		names = append(names, failover.Fault)
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		var worst Failover
		var worstLag time.Duration
		for _, failover := range failovers {
			if failover.Fault != name {
				continue
			}
			worst.WritableDelay = max(worst.WritableDelay, failover.WritableDelay)
			worst.SellerDelay = max(worst.SellerDelay, failover.SellerDelay)
			worst.LongestWindowWait = max(worst.LongestWindowWait, failover.LongestWindowWait)
			worst.WindowSaleCount += failover.WindowSaleCount
			worstLag = max(worstLag, failover.SellerDelay-failover.WritableDelay)
		}
		fmt.Fprintf(text, "%9s %-17s %9.1f %9.1f %22.1f %9.1f %13d\n", "", name, worst.WritableDelay.Seconds(),
			worst.SellerDelay.Seconds(), worstLag.Seconds(), worst.LongestWindowWait.Seconds(), worst.WindowSaleCount)
	}
}

// reserveWindowDepartures takes the last windowDepartureCount of today's departures out of the clients' pool.
func (r *runner) reserveWindowDepartures() {
	ids := r.departures.today.ids
	sharedCount := len(ids) - windowDepartureCount
	r.departures.today = newDeparturePool(ids[:sharedCount])
	r.windowDepartures = ids[sharedCount:]
}

// newProbeClient returns a client of the first terminal of kind, with idempotency keys of its own.
func (r *runner) newProbeClient(kind harness.TerminalKind) *simulatedClient {
	client := r.newClient(slices.IndexFunc(r.cluster.terminals, func(t *terminal) bool { return t.kind == kind }))
	client.name = fmt.Sprint("failover-", kind, "-", len(r.report.Failovers))
	return client
}

// buyOneTicket reports whether a ticket for the first leg of departure was sold.
func (c *simulatedClient) buyOneTicket(ctx context.Context, departure string) bool {
	key := c.newKey()
	request := harness.OrderRequest{
		Ride:       newLegRide(departure, 0),
		Passengers: []harness.Passenger{{FareType: "full", Name: key}},
		Payment:    harness.Payment{Method: "card"},
	}
	// The request outlives ctx, because the history needs its definite result.
	requestCtx, cancel := context.WithTimeout(context.WithoutCancel(ctx), quiesceTimeout)
	defer cancel()
	order, err := c.createOrder(requestCtx, "failover order", key, request)
	if err == nil {
		c.history.recordSale(key, request, order)
	} else {
		c.cluster.faultLog.Printf("%s: %v", key, err)
	}
	return err == nil
}

// sellOnline returns when a channel has sold a ticket, or ctx ends.
func (r *runner) sellOnline(ctx context.Context) {
	client := r.newProbeClient(harness.TerminalChannel)
	departures := r.departures.future.ids
	lastDepartures := departures[len(departures)/2:] // The other clients begin with the first.
	for !client.buyOneTicket(ctx, lastDepartures[client.rng.IntN(len(lastDepartures))]) {
		if !sleepContext(ctx, retryInterval) {
			return
		}
	}
}

// waitForAllotment waits until the kiosk of startWindowProbe has minWindowSeatCount seats to sell offline.
func (r *runner) waitForAllotment(ctx context.Context) error {
	kiosk := r.newProbeClient(harness.TerminalKiosk).terminal
	return testserver.WaitUntil(quiesceTimeout, func() error {
		status, err := kiosk.GetStatus(context.WithoutCancel(ctx))
		if err == nil && status.OfflineSeats < minWindowSeatCount {
			return fmt.Errorf("%s has only %d allotted seats", kiosk.name, status.OfflineSeats)
		}
		return err
	})
}

// startWindowProbe sells at a kiosk every windowSaleInterval, until stop is called.
// longestWait is the longest time from a buyer's arrival to the ticket. stop may be called more than once.
func (r *runner) startWindowProbe(ctx context.Context) (stop func() (saleCount int, longestWait time.Duration)) {
	client := r.newProbeClient(harness.TerminalKiosk)
	ctx, cancel := context.WithCancel(ctx)
	var saleCount int
	var longestWait time.Duration
	var probe sync.WaitGroup
	probe.Go(func() {
		for isRunning := true; isRunning; isRunning = sleepContext(ctx, windowSaleInterval) {
			arrival := time.Now()
			for ctx.Err() == nil {
				r.windowOrderCount++
				if client.buyOneTicket(ctx, r.windowDepartures[r.windowOrderCount%len(r.windowDepartures)]) {
					saleCount++
					break
				}
				sleepContext(ctx, retryInterval/10) // The next departure may have an allotted seat.
			}
			longestWait = max(longestWait, time.Since(arrival))
		}
	})
	return func() (int, time.Duration) {
		cancel()
		probe.Wait()
		return saleCount, longestWait
	}
}
