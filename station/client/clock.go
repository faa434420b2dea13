package client

import (
	"context"
	"time"

	"wicket/station"
)

// clockWarningSkew is the skew above which the status warns of the clock.
const clockWarningSkew = time.Minute

// synchronizeClock samples the ledger's clock. A standalone ledger has no clock of its own.
func (c *Client) synchronizeClock(ctx context.Context) error {
	if c.IsStandalone() {
		return nil
	}
	return c.Clock.Synchronize(ctx, c.Ledger.GetServerTime)
}

// CheckClock returns a warning if the local clock is more than clockWarningSkew from the ledger's.
func (c *Client) CheckClock() error {
	skew := c.Clock.Skew().Round(time.Second)
	switch {
	case skew > clockWarningSkew:
		return station.Errorf(
			station.CodeWrongState,
			"this machine's clock is %s ahead of the ledger's, so the ledger's time is used; "+
				"turn on network time on both",
			skew.String(),
		)
	case skew < -clockWarningSkew:
		return station.Errorf(
			station.CodeWrongState,
			"this machine's clock is %s behind the ledger's, so the ledger's time is used; "+
				"turn on network time on both",
			skew.Abs().String(),
		)
	}
	return nil
}
