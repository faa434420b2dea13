package doctor

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"wicket/store/ledger"
)

const (
	roundTripSampleCount = 3
	// Above slowRoundTrip a buyer notices the link.
	slowRoundTrip = 250 * time.Millisecond
	// maxRoundTrip is the supported 600 ms, with some time for the server's work.
	maxRoundTrip = 650 * time.Millisecond
)

// checkRoundTrip reports the shortest of several calls of ping. It returns false if one fails.
func (c *checker) checkRoundTrip(ctx context.Context, server string, ping func(context.Context) error) bool {
	ctx, cancel := context.WithTimeout(ctx, responseTimeout)
	defer cancel()
	shortest := responseTimeout
	for range roundTripSampleCount {
		start := time.Now()
		if ping(ctx) != nil {
			return false // The server's other checks name the cause.
		}
		shortest = min(shortest, time.Since(start))
	}
	detail := fmt.Sprintf("a round trip to %s takes %.1f ms", server, shortest.Seconds()*1000)
	switch {
	case shortest > maxRoundTrip:
		c.addError(
			"link",
			detail+", so this terminal can stay offline",
			"use a link with a round trip of at most 600 ms",
		)
	case shortest > slowRoundTrip:
		c.addWarning("link", detail, "use a faster link if buyers wait; a sale takes at least two round trips")
	default:
		c.addOK("link", detail)
	}
	return true
}

// checkNodes reports the role of each server in the ledger's address. One that cannot commit
// is only a warning, because the check "ledger" fails if no server can.
func (c *checker) checkNodes(ctx context.Context, store *ledger.Ledger) {
	ctx, cancel := context.WithTimeout(ctx, responseTimeout)
	defer cancel()
	nodes, err := store.InspectNodes(ctx)
	if err != nil {
		c.addWarning("node", describeReadError(err), remedyStartServer)
		return
	}
	for _, node := range nodes {
		detail := node.Address + ": " + cmp.Or(node.Role, "unreachable")
		if node.IsInUse && node.Err == nil {
			detail += ", in use"
		}
		switch {
		case node.Err == nil:
			c.addOK("node", detail)
		case node.Role != "":
			c.addWarning("node", fmt.Sprintf("%s (%v)", detail, node.Err), remedyQuorum)
		case len(nodes) > 1: // The check "ledger" has reported a single server.
			c.addWarning("node", fmt.Sprintf("%s (%v)", detail, node.Err), getRemedy(node.Err))
		}
	}
}
