package faulttest

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"
)

const (
	faultsPerBurst    = 15
	meanFaultInterval = 200 * time.Millisecond
	// catchUpTimeout limits the wait for sales between two bursts.
	catchUpTimeout = 20 * time.Second
	// A fault lasts minFaultDuration, plus up to maxFaultDuration.
	minFaultDuration = 50 * time.Millisecond
	maxFaultDuration = 3 * time.Second
)

// injectFaults starts overlapping faults until the run has reached MinFaults and MinSales, and returns when
// all are repaired. It begins with one mandatory fault of each of kinds, so that a short run omits none.
func (r *runner) injectFaults(ctx context.Context, kinds []faultKind, rng *rand.Rand) error {
	activeFaults, ctx := errgroup.WithContext(ctx)
	mandatoryOrder := rng.Perm(len(kinds))
	var burst sync.WaitGroup
	for i := 0; i < len(mandatoryOrder) || len(r.report.Failovers) < len(r.nodeFaults) || r.getProgress() < 1; i++ {
		if i%faultsPerBurst == 0 {
			if err := r.pauseBetweenBursts(ctx, &burst, rng); err != nil {
				return errors.Join(err, activeFaults.Wait())
			}
		}
		if !sleepContext(ctx, time.Duration(rng.Int64N(int64(2*meanFaultInterval)))) {
			break
		}
		kind := sampleFaultKind(kinds, rng)
		isMandatory := i < len(mandatoryOrder)
		if isMandatory {
			kind = kinds[mandatoryOrder[i]]
		}
		params := r.sampleFaultParams(rng)

		// If the target already has a fault, a mandatory fault waits for it, and any other is skipped.
		targetMu := kind.getMutex(params)
		if !isMandatory && !targetMu.TryLock() {
			continue
		}
		burst.Add(1)
		activeFaults.Go(func() error {
			defer burst.Done()
			if isMandatory {
				targetMu.Lock()
			}
			defer targetMu.Unlock()
			return r.injectFault(kind, params)
		})
	}
	return activeFaults.Wait()
}

// pauseBetweenBursts waits for sales.
// On a MySQL cluster, it then waits for the faults of burst, and injects a nodeFault.
func (r *runner) pauseBetweenBursts(ctx context.Context, burst *sync.WaitGroup, rng *rand.Rand) error {
	r.waitForSales(ctx)
	if len(r.nodeFaults) == 0 {
		return nil
	}
	burst.Wait()
	return r.injectNextNodeFault(ctx, rng)
}

func (r *runner) injectFault(kind faultKind, params faultParams) error {
	r.cluster.faultLog.Printf("%s begins (terminal %s, %s)", kind.name, params.terminal.name, params.duration)
	defer r.cluster.faultLog.Printf("%s is over (terminal %s)", kind.name, params.terminal.name)
	r.faultCounts.increment(kind.name)
	if err := kind.inject(params); err != nil {
		return fmt.Errorf("%s: %w", kind.name, err)
	}
	return nil
}

// waitForSales waits until the progress of the sales has caught up with that of the faults. The next burst
// then hits terminals under full load, and not only terminals that are offline already.
func (r *runner) waitForSales(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, catchUpTimeout)
	defer cancel()
	for sleepContext(ctx, retryInterval) {
		if r.history.countSales()*r.MinFaults >= r.faultCounts.total()*r.MinSales {
			return
		}
	}
}

// sampleFaultKind selects one of kinds, with a probability proportional to its weight.
func sampleFaultKind(kinds []faultKind, rng *rand.Rand) faultKind {
	totalWeight := 0
	for _, kind := range kinds {
		totalWeight += kind.weight
	}
	remainingWeight := rng.IntN(totalWeight)
	index := 0
	for remainingWeight >= kinds[index].weight {
		remainingWeight -= kinds[index].weight
		index++
	}
	return kinds[index]
}

func (r *runner) sampleFaultParams(rng *rand.Rand) faultParams {
	return faultParams{
		runner:      r,
		cluster:     r.cluster,
		terminal:    r.cluster.terminals[rng.IntN(len(r.cluster.terminals))],
		duration:    sampleFaultDuration(rng),
		randomValue: rng.Int(),
	}
}

// sampleFaultDuration favours short faults, because the difficult cases are at the start
// and the end of a fault, and near the terminals' timeouts.
func sampleFaultDuration(rng *rand.Rand) time.Duration {
	fraction := rng.Float64()
	extraDuration := time.Duration(fraction * fraction * float64(maxFaultDuration))
	return (minFaultDuration + extraDuration).Round(time.Millisecond)
}
