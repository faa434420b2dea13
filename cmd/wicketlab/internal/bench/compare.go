package bench

import (
	"context"
	"fmt"
	"time"
)

// warmUpDivisor gives the duration of a warm-up as a fraction of Config.IterationDuration.
const warmUpDivisor = 3

// variant is one of the implementations or workloads that a scenario compares.
type variant struct {
	name    string
	request requestFunc
	// setUp and tearDown, which may be nil, run around each iteration and outside the measured time.
	setUp    func() error
	tearDown func() error
}

func (v variant) runIteration(ctx context.Context, clientCount int, duration time.Duration) (sample, error) {
	if v.setUp != nil {
		if err := v.setUp(); err != nil {
			return sample{}, err
		}
	}
	result, err := runLoad(ctx, clientCount, duration, v.request)
	if err == nil && v.tearDown != nil {
		err = v.tearDown()
	}
	if err != nil {
		return sample{}, fmt.Errorf("%s at %d buyers: %w", v.name, clientCount, err)
	}
	return result, nil
}

// compareVariants measures variants at each of clientCounts, and prints each result with its ratio to the first's.
func (e *environment) compareVariants(ctx context.Context, clientCounts []int, variants ...variant) error {
	if e.SkipBaselines {
		variants = variants[1:]
	}
	fmt.Fprintf(e.Output, "%8s  %-18s %10s %9s %9s %7s %10s\n",
		"buyers", "", "a second", "p50 ms", "p99 ms", "ratio", "p99 ratio")
	for _, clientCount := range clientCounts {
		medians, err := e.measureVariants(ctx, clientCount, variants)
		if err != nil {
			return err
		}
		reference := medians[0]
		for i, result := range medians {
			fmt.Fprintf(e.Output, "%8d  %-18s %10.0f %9.2f %9.2f",
				clientCount, variants[i].name, result.perSecond, toMillis(result.p50), toMillis(result.p99))
			if i > 0 {
				fmt.Fprintf(e.Output, " %7.2f %10.2f",
					result.perSecond/reference.perSecond, result.p99.Seconds()/reference.p99.Seconds())
			}
			fmt.Fprintln(e.Output)
		}
	}
	return nil
}

// measureVariants runs e.RoundCount rounds, and returns the median sample of each of variants.
func (e *environment) measureVariants(ctx context.Context, clientCount int, variants []variant) ([]sample, error) {
	// The warm-up fills the connection pools and the caches.
	for _, variant := range variants {
		if _, err := variant.runIteration(ctx, clientCount, e.IterationDuration/warmUpDivisor); err != nil {
			return nil, err
		}
	}
	samples := make([][]sample, len(variants))
	for round := range e.RoundCount {
		for position := range variants {
			// Rotate the order, so that no variant always inherits the dirty pages of the same other one.
			index := (round + position) % len(variants)
			result, err := variants[index].runIteration(ctx, clientCount, e.IterationDuration)
			if err != nil {
				return nil, err
			}
			samples[index] = append(samples[index], result)
		}
	}
	medians := make([]sample, len(variants))
	for i := range variants {
		medians[i] = computeMedianSample(samples[i], func(s sample) sample { return s })
	}
	return medians, nil
}
