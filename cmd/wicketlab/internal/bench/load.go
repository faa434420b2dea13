package bench

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"
)

// requestFunc makes one request as the client with clientIndex, which counts from zero.
type requestFunc func(clientIndex int) error

// errWorkloadDone is returned by a requestFunc to stop its client early, without failing the iteration.
var errWorkloadDone = errors.New("the workload has no more requests")

// sample is the throughput and the latency of one iteration.
type sample struct {
	perSecond float64
	p50, p99  time.Duration
}

// runLoad is a closed-loop load: each of clientCount clients repeats request, one at a time, for duration.
func runLoad(ctx context.Context, clientCount int, duration time.Duration, request requestFunc) (sample, error) {
	latenciesByClient := make([][]time.Duration, clientCount)
	clients, ctx := errgroup.WithContext(ctx)
	start := time.Now()
	for clientIndex := range clientCount {
		clients.Go(func() error {
			requestStart := time.Now()
			for requestStart.Sub(start) < duration && ctx.Err() == nil {
				err := request(clientIndex)
				if errors.Is(err, errWorkloadDone) {
					return nil
				}
				if err != nil {
					return err
				}
				requestEnd := time.Now()
				latenciesByClient[clientIndex] = append(latenciesByClient[clientIndex], requestEnd.Sub(requestStart))
				requestStart = requestEnd
			}
			return ctx.Err()
		})
	}
	if err := clients.Wait(); err != nil {
		return sample{}, err
	}
	elapsed := time.Since(start)
	latencies := slices.Concat(latenciesByClient...)
	if len(latencies) == 0 {
		return sample{}, errors.New("no request was made")
	}
	slices.Sort(latencies)
	return sample{
		perSecond: float64(len(latencies)) / elapsed.Seconds(),
		p50:       latencies[len(latencies)/2],
		p99:       latencies[len(latencies)*99/100],
	}, nil
}

// limitRequests returns a requestFunc that calls request at most maxCount times, over all clients.
func limitRequests(maxCount int, request requestFunc) requestFunc {
	var startedCount atomic.Int64
	return func(clientIndex int) error {
		if startedCount.Add(1) > int64(maxCount) {
			return errWorkloadDone
		}
		return request(clientIndex)
	}
}

// computeMedian returns the median of getValue over items. Of two middle values it returns the higher.
func computeMedian[T any, V cmp.Ordered](items []T, getValue func(T) V) V {
	values := make([]V, len(items))
	for i, item := range items {
		values[i] = getValue(item)
	}
	slices.Sort(values)
	return values[len(values)/2]
}

// computeMedianSample returns the median of each field of getSample over items.
func computeMedianSample[T any](items []T, getSample func(T) sample) sample {
	return sample{
		perSecond: computeMedian(items, func(item T) float64 { return getSample(item).perSecond }),
		p50:       computeMedian(items, func(item T) time.Duration { return getSample(item).p50 }),
		p99:       computeMedian(items, func(item T) time.Duration { return getSample(item).p99 }),
	}
}

func toMillis(duration time.Duration) float64 { return duration.Seconds() * 1000 }
