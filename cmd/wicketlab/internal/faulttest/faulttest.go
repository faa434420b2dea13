// Package faulttest is the fault-injection test behind `wicketlab drill`. It sells tickets through real terminals
// while their servers, their connections and the terminals themselves fail. Then it compares the responses that
// the clients received with the ledger.
//
// Its checks use none of the product's code, so a bug in Wicket's audit cannot hide one in its sales.
package faulttest

import (
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"wicket/cmd/wicketlab/internal/harness"
	"wicket/store/testserver"
)

// Config describes one run.
type Config struct {
	Binary   harness.Binary
	Dir      string // an empty directory, for the files of every server and terminal
	Engine   testserver.Engine
	Topology Topology

	// Seed determines the order of the faults and each client's random choices, but not their timing.
	Seed uint64
	// The run continues until it has reached both MinFaults and MinSales, or until Timeout.
	MinFaults int
	MinSales  int
	Timeout   time.Duration
	// MaxRate limits the actions per second of all clients together.
	MaxRate int
	// ExcludedFaults has the names of fault kinds that are not injected.
	ExcludedFaults []string

	Progress io.Writer
}

const (
	clientsPerTerminal = 24
	progressInterval   = 30 * time.Second
	// quiesceTimeout limits each wait after the last fault: for responses, for uploads, for skipped numbers.
	quiesceTimeout = 90 * time.Second
)

// runner is the state of one run.
type runner struct {
	Config
	// extraClients are those that a fault has started. Like all clients, they retry requests until requestCtx ends.
	extraClients sync.WaitGroup
	requestCtx   context.Context

	cluster     *cluster
	departures  departurePools
	history     *clientHistory
	faultCounts counterSet
	report      *Report

	// The fields below are set only on a MySQL cluster.
	nodeFaults       []nodeFault
	windowDepartures []string
	windowOrderCount int // selects the next of windowDepartures
}

// Run runs the test. An error means that the test itself failed to run; Wicket's failures are in the report.
func Run(ctx context.Context, config Config) (*Report, error) {
	clusterFaults, excludedNames, err := listNodeFaults(config)
	if err != nil {
		return nil, err
	}
	kinds, err := listFaultKinds(config.Topology, excludedNames)
	if err != nil {
		return nil, err
	}
	report := &Report{Seed: config.Seed}
	r := &runner{Config: config, cluster: &cluster{}, history: newClientHistory(report), report: report}
	defer r.cluster.cleanups.RunAll()
	if err := r.cluster.start(ctx, config); err != nil {
		return nil, err
	}
	r.departures, err = loadDeparturePools(ctx, r.cluster.group)
	if err != nil {
		return nil, err
	}
	if config.Engine.IsCluster() {
		kinds = slices.DeleteFunc(kinds, isSingleServerFault)
		r.nodeFaults = clusterFaults
		r.reserveWindowDepartures()
	}

	start := time.Now()
	err = r.runWorkload(ctx, kinds)
	if err == nil {
		err = r.checkOutcome(ctx)
	}
	r.cluster.reportCrashes(report)
	if err != nil || !report.OK() {
		report.logTails = r.cluster.formatLogTails()
	}
	report.Duration = time.Since(start)
	report.FaultCounts = r.faultCounts.snapshot()
	r.history.reportTotals()
	return report, err
}

// runWorkload runs the clients while it injects faults of kinds. It returns once all
// faults are repaired and each client has a definite response to its last request.
func (r *runner) runWorkload(ctx context.Context, kinds []faultKind) error {
	// Clients start new actions until workloadCtx ends, and retry those in progress until requestCtx ends.
	requestCtx, cancelRequests := context.WithCancel(ctx)
	defer cancelRequests()
	r.requestCtx = requestCtx
	workloadCtx, stopWorkload := context.WithTimeout(ctx, r.Timeout)
	defer stopWorkload()

	limiter := rate.NewLimiter(rate.Limit(r.MaxRate), clientsPerTerminal)
	var workers sync.WaitGroup
	for clientIndex := range len(r.cluster.terminals) * clientsPerTerminal {
		client := r.newClient(clientIndex)
		workers.Go(func() {
			for limiter.Wait(workloadCtx) == nil {
				client.runRandomAction(requestCtx)
			}
		})
	}
	workers.Go(func() { r.printProgress(workloadCtx) })

	err := r.injectFaults(workloadCtx, kinds, rand.New(rand.NewPCG(r.Seed, 0)))
	if errors.Is(workloadCtx.Err(), context.DeadlineExceeded) {
		r.report.addViolation(ViolationStall, "the time limit of %s ended the drill early", r.Timeout)
	}
	stopWorkload()
	if err != nil {
		cancelRequests()
	}
	quiesceTimer := time.AfterFunc(quiesceTimeout, cancelRequests)
	defer quiesceTimer.Stop()
	workers.Wait()
	r.extraClients.Wait()
	return errors.Join(err, ctx.Err())
}

// getProgress returns the completed fraction of the run, in [0, 1].
func (r *runner) getProgress() float64 {
	faultProgress := float64(r.faultCounts.total()) / float64(r.MinFaults)
	saleProgress := float64(r.history.countSales()) / float64(r.MinSales)
	return min(1, faultProgress, saleProgress)
}

// printProgress prints the counts every progressInterval, until ctx ends.
func (r *runner) printProgress(ctx context.Context) {
	start := time.Now()
	for sleepContext(ctx, progressInterval) {
		fmt.Fprintf(r.Progress, "%6s  %d faults, %d sales\n",
			time.Since(start).Round(time.Second), r.faultCounts.total(), r.history.countSales())
	}
}

// sleepContext waits for duration. It returns false if ctx ends first.
func sleepContext(ctx context.Context, duration time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(duration):
		return true
	}
}
