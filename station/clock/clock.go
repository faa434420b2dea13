// Package clock provides a terminal's time, corrected by samples of the ledger's clock.
package clock

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"
)

const (
	// tolerance is the largest skew at which Now returns the local time. It exceeds a sample's error.
	tolerance      = 2 * time.Second
	sampleInterval = 2 * time.Second
	// maxRoundTrip is the longest round trip of a sample that replaces an earlier one.
	maxRoundTrip = time.Second
)

// Clock extrapolates the last sample by the system's uptime, so a step of the local clock does not affect it.
// It is safe for concurrent use.
type Clock struct {
	// Local returns the time of this machine.
	Local func() time.Time
	// ServerShift, if not nil, is added to the server's time. Tests use it to simulate the passing of time.
	ServerShift func() time.Duration

	last atomic.Pointer[sample]
}

type sample struct {
	serverTime time.Time
	uptime     time.Duration
}

// Now returns the server's time, or the local time if that is within tolerance or there is no sample.
func (c *Clock) Now() time.Time {
	local, skew := c.measureSkew()
	if skew.Abs() <= tolerance {
		return local
	}
	return local.Add(-skew).Round(0)
}

// Skew returns how far the local clock is ahead of the server's. It is zero if there is no sample.
func (c *Clock) Skew() time.Duration {
	_, skew := c.measureSkew()
	return skew
}

// IsSynchronized reports whether the server's clock has been sampled since the process started.
func (c *Clock) IsSynchronized() bool { return c.last.Load() != nil }

// Synchronize samples the server's clock, unless the last sample is newer than sampleInterval.
func (c *Clock) Synchronize(ctx context.Context, readServerTime func(context.Context) (time.Time, error)) error {
	last, start := c.last.Load(), readUptime()
	if last != nil && start-last.uptime < sampleInterval {
		return nil
	}
	serverTime, err := readServerTime(ctx)
	if err != nil {
		return fmt.Errorf("read the server's clock: %w", err)
	}
	roundTrip := readUptime() - start
	if last == nil || roundTrip <= maxRoundTrip {
		c.last.Store(&sample{serverTime: serverTime, uptime: start + roundTrip/2})
	}
	return nil
}

func (c *Clock) measureSkew() (local time.Time, skew time.Duration) {
	local = c.Local()
	last := c.last.Load()
	if last == nil {
		return local, 0
	}
	serverTime := last.serverTime.Add(readUptime() - last.uptime)
	if c.ServerShift != nil {
		serverTime = serverTime.Add(c.ServerShift())
	}
	return local, local.Round(0).Sub(serverTime)
}
