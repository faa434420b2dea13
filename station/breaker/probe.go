package breaker

import (
	"context"
	"errors"
	"time"

	"wicket/station/internal/ctxutil"
)

const (
	// A tripped breaker resets after resetProbeCount consecutive good probes, resetProbeInterval apart.
	// Each failed probe doubles the interval, up to maxResetProbeInterval.
	resetProbeCount       = 3
	resetProbeInterval    = 200 * time.Millisecond
	maxResetProbeInterval = time.Second
	// resetProbeGrace is added to the timeout of a tripped breaker's probes. It exceeds the
	// ledger's lock timeout, so that a probe of a locked server gets a response and keeps its connection.
	resetProbeGrace = 3 * time.Second

	// A server whose calls fail while its probes pass, as with one full table, is not probed for a hold time.
	// That doubles from minHoldTime to maxHoldTime, while each trip follows the last reset within maxHoldTime.
	minHoldTime = time.Second
	maxHoldTime = 30 * time.Second

	// localRoundTrip is the longest round trip of a local network, on which the size of a request does not matter.
	localRoundTrip = 30 * time.Millisecond
	// minBytesPerSecond is the lowest expected throughput of any other link.
	minBytesPerSecond = 64_000
)

// errSlowResponse is the result of a probe that succeeded only within resetProbeGrace.
var errSlowResponse = errors.New("slow response")

// Probe pings a server that is considered up, trips the breaker if that fails, and returns IsUp.
func (b *CircuitBreaker) Probe() bool {
	if b.config.Ping == nil || !b.IsUp() {
		return b.IsUp()
	}
	if err := b.ping(0); err != nil {
		b.Trip(err)
	}
	return b.IsUp()
}

// probeUntilDone probes the server every interval while the call with ctx runs. It skips
// a probe if another has just passed, or if the server's data is arriving over a slow link.
func (b *CircuitBreaker) probeUntilDone(ctx context.Context, interval time.Duration, progressCount int64) {
	if b.paired != nil {
		go b.paired.Probe()
	}
	for ctx.Err() == nil {
		lastProgressCount := progressCount
		progressCount = b.config.GetLinkActivity().ProgressCount
		lastGoodProbe := b.lastGoodProbe.Load()
		isRecentlyProbed := lastGoodProbe != nil && time.Since(*lastGoodProbe) < slowCallThreshold
		isTransferring := progressCount != lastProgressCount && interval >= longCallProbeInterval
		if !isRecentlyProbed && !isTransferring && !b.Probe() {
			return
		}
		_ = ctxutil.Sleep(ctx, interval)
	}
}

// resetWhenHealthy probes a tripped server until it is healthy or the breaker's context ends.
// isOutageError says that the error of a call tripped the breaker, and not a probe.
func (b *CircuitBreaker) resetWhenHealthy(isOutageError bool) {
	interval := resetProbeInterval
	hasProbeFailed := false
	for successCount := 0; successCount < resetProbeCount; {
		if ctxutil.Sleep(b.ctx, interval) != nil {
			return
		}
		if b.ping(resetProbeGrace) == nil {
			successCount++
			interval = resetProbeInterval
			continue
		}
		successCount = 0
		hasProbeFailed = true
		interval = min(2*interval, maxResetProbeInterval)
	}
	if ctxutil.Sleep(b.ctx, b.advanceHoldTime(isOutageError && !hasProbeFailed)) != nil {
		return
	}
	b.reset()
	b.config.Log.Info("server is back", "server", b.config.Name)
}

// advanceHoldTime returns how much longer the breaker stays tripped after its good probes.
// isUnconfirmed says that no probe has confirmed the outage.
func (b *CircuitBreaker) advanceHoldTime(isUnconfirmed bool) time.Duration {
	b.mu.Lock()
	defer b.mu.Unlock()
	if !isUnconfirmed || time.Since(b.resetTime) > maxHoldTime {
		b.nextHoldTime = 0
	}
	holdTime := b.nextHoldTime
	if isUnconfirmed {
		b.nextHoldTime = min(max(2*holdTime, minHoldTime), maxHoldTime)
	}
	return holdTime
}

// ping runs one health probe, which concurrent callers share. The probe is cancelled grace after its timeout.
func (b *CircuitBreaker) ping(grace time.Duration) error {
	_, err, _ := b.probes.Do("", func() (any, error) {
		ctx, cancel := context.WithCancel(b.ctx)
		defer cancel()
		timedOut := make(chan struct{})
		go func() {
			defer cancel()
			if b.waitForSilence(ctx) == nil {
				close(timedOut)
				_ = ctxutil.Sleep(ctx, grace)
			}
		}()
		start := time.Now()
		err := b.config.Ping(ctx)
		switch {
		case err != nil && ctx.Err() != nil:
			return nil, errNoResponse
		case err != nil:
			return nil, err
		case grace > 0 && isClosed(timedOut):
			return nil, errSlowResponse
		}
		b.roundTrips.addSample(time.Since(start))
		b.lastGoodProbe.Store(new(time.Now()))
		return nil, nil
	})
	return err
}

// waitForSilence returns nil once the link has shown no progress for the probe timeout, or else ctx's error.
// It counts in several sleeps, so a pause of this process uses up one step and is not mistaken for a timeout.
func (b *CircuitBreaker) waitForSilence(ctx context.Context) error {
	const stepCount = 10
	activity := b.config.GetLinkActivity()
	timeout := b.config.ProbeTimeout + 2*b.RoundTrip()
	if b.IsLinkSlow() {
		// The probe may be queued behind the requests that are still on their way.
		timeout += time.Duration(activity.UnansweredBytes) * time.Second / minBytesPerSecond
	}
	lastProgressCount := activity.ProgressCount
	for silentStepCount := 0; silentStepCount < stepCount; silentStepCount++ {
		if err := ctxutil.Sleep(ctx, timeout/stepCount); err != nil {
			return err
		}
		if progressCount := b.config.GetLinkActivity().ProgressCount; progressCount != lastProgressCount {
			lastProgressCount = progressCount
			silentStepCount = -1
		}
	}
	return nil
}

func isClosed(channel <-chan struct{}) bool {
	select {
	case <-channel:
		return true
	default:
		return false
	}
}
