package faulttest

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"wicket/cmd/wicketlab/internal/harness"
)

const (
	// sellOutDepartureCount is the number of today's departures that checkSellOut fills.
	sellOutDepartureCount = 3
	snapshotPollInterval  = time.Second
)

// checkOutcome waits for the terminals to recover from the faults, and reports every violation in the final state.
func (r *runner) checkOutcome(ctx context.Context) error {
	if err := r.cluster.waitUntilQuiescent(ctx); err != nil {
		return fmt.Errorf("nothing can be compared, because with every server healthy %w", err)
	}
	sleepContext(ctx, maxHoldSeconds*time.Second) // Every abandoned hold expires.
	r.checkSellOut(ctx)
	if err := r.cluster.waitUntilQuiescent(ctx); err != nil {
		return err
	}
	snapshot, err := r.readSnapshot(ctx)
	if err != nil {
		return err
	}
	r.history.compareWithLedger(snapshot)
	r.checkAudit(ctx)
	r.report.TransferCount, err = r.cluster.countTransfers(ctx)
	if err != nil {
		return err
	}
	return r.checkNoRecovery(ctx)
}

// readSnapshot reads the ledger. It first polls for up to quiesceTimeout until no number
// is unexplained, because the ledger records unused numbers only after a grace period.
func (r *runner) readSnapshot(ctx context.Context) (ledgerSnapshot, error) {
	var snapshot ledgerSnapshot
	deadline := time.Now().Add(quiesceTimeout)
	for time.Now().Before(deadline) && sleepContext(ctx, snapshotPollInterval) {
		if err := snapshot.readTables(ctx, r.cluster.directDSN); err != nil {
			return snapshot, err
		}
		if len(snapshot.listUnexplainedNumbers()) == 0 {
			break
		}
	}
	err := snapshot.readReports(ctx, r.cluster.group.AdminDir)
	return snapshot, err
}

// checkSellOut sells every seat on some of today's departures, through a channel, which has no
// allotment. That detects a seat that a fault left held, allotted or claimed without a ticket.
func (r *runner) checkSellOut(ctx context.Context) {
	client := r.newClient(slices.IndexFunc(r.cluster.terminals, (*terminal).isChannel))
	client.name = "last" // Its idempotency keys must differ from those of the earlier client with this index.
	ctx, cancel := context.WithTimeout(ctx, quiesceTimeout)
	defer cancel()
	departures := r.departures.today.ids
	for i := range sellOutDepartureCount {
		departure := departures[i*(len(departures)-1)/(sellOutDepartureCount-1)] // evenly from first to last
		for legIndex := range harness.MaxLegCount {
			leg := newLegRide(departure, legIndex)
			lastErr := client.buyUntilSoldOut(ctx, leg)
			if passengerCount := r.history.countPassengers(leg); passengerCount < seatsPerDeparture {
				r.report.addViolation(ViolationUnsellableSeat, "%v has %d travellers in %d seats: %v",
					leg, passengerCount, seatsPerDeparture, lastErr)
			}
		}
	}
}

func newLegRide(departure string, legIndex int) harness.Ride {
	return harness.Ride{Departure: departure, From: harness.Stops[legIndex], To: harness.Stops[legIndex+1]}
}

// buyUntilSoldOut buys single tickets for ride, and returns the error that stopped it, normally sold_out.
func (c *simulatedClient) buyUntilSoldOut(ctx context.Context, ride harness.Ride) error {
	const maxRequestCount = 2 * seatsPerDeparture
	for range maxRequestCount {
		key := c.newKey()
		request := harness.OrderRequest{
			Ride:       ride,
			Passengers: []harness.Passenger{{FareType: "full", Name: key}},
			Payment:    harness.Payment{Method: "card"},
		}
		order, err := c.createOrder(ctx, "order", key, request)
		if err == nil {
			c.history.recordSale(key, request, order)
			continue
		}
		if harness.GetErrorCode(err) == "sold_out" || !sleepContext(ctx, retryInterval) {
			return err
		}
	}
	return fmt.Errorf("not sold out after %d requests", maxRequestCount)
}

// checkAudit runs Wicket's own audit. No run reclaims seats or copies a journal, so an open conflict is a failure too.
func (r *runner) checkAudit(ctx context.Context) {
	const maxExcerptLength = 2000
	output, err := r.cluster.group.AdminDir.Run(ctx, "audit", "--json")
	var result struct {
		OK            bool
		OpenConflicts int `json:"open_conflicts"`
	}
	decodeErr := json.Unmarshal(output, &result)
	if err != nil || decodeErr != nil || !result.OK || result.OpenConflicts > 0 {
		r.report.addViolation(ViolationAuditFailed, "%v: %.*s", err, maxExcerptLength, output)
	}
}
