package client

import (
	"context"
	"time"

	"wicket/station"
	"wicket/station/seating"
)

// LoadSeatMaps returns the ledger's claims on departures, with the cache's holds if it is reachable.
func (c *Client) LoadSeatMaps(
	ctx context.Context, departures []station.DepartureID,
) (map[station.DepartureID]*seating.SeatMap, error) {
	claims, err := c.Ledger.ListClaims(ctx, departures)
	if err != nil {
		return nil, err
	}
	var holds []station.Claim
	if len(departures) > 0 {
		holds, _ = c.Cache.ListHolds(ctx, departures) // Without the cache, its holds no longer apply.
	}
	return seating.GroupByDeparture(departures, claims, holds), nil
}

// ListCurrentAllotments returns the claims of terminal from yesterday's service on.
func (c *Client) ListCurrentAllotments(ctx context.Context, terminal station.TerminalID) ([]station.Claim, error) {
	return c.Ledger.ListAllotments(ctx, terminal, c.Today().Add(-1))
}

// RequestRelease asks all terminals to release their allotted seats on departures.
// Those that are running do so within a second.
func (c *Client) RequestRelease(ctx context.Context, departures ...station.DepartureID) error {
	claims := make([]station.Claim, len(departures))
	for i, departure := range departures {
		claims[i].Departure = departure
	}
	return c.Ledger.RequestRelease(ctx, claims)
}

type claimChanges struct{ removed, added []station.Claim }

// MirrorClaims copies committed changes to the cache. If that fails, a later sale reloads the departure.
func (c *Client) MirrorClaims(removed, added []station.Claim) {
	if len(removed)+len(added) > 0 {
		_, _ = c.mirrorBatcher.Do(claimChanges{removed: removed, added: added})
	}
}

func (c *Client) mirrorBatch(changes []claimChanges) ([]struct{}, error) {
	var removed, added []station.Claim
	for _, change := range changes {
		removed = append(removed, change.removed...)
		added = append(added, change.added...)
	}
	return nil, c.Cache.MirrorClaims(c.ctx, removed, added)
}

// aliveTerminalsTTL is how long ListAliveTerminals reuses its result.
const aliveTerminalsTTL = time.Second

type aliveTerminals struct {
	loadedAt time.Time
	isAlive  map[station.TerminalID]bool
}

// ListAliveTerminals returns the set of running terminals with a recent heartbeat. The caller must not modify it.
// It is empty if the ledger is unreachable.
func (c *Client) ListAliveTerminals(ctx context.Context) map[station.TerminalID]bool {
	cached := c.aliveTerminals.Load()
	if cached != nil && time.Since(cached.loadedAt) < aliveTerminalsTTL {
		return cached.isAlive
	}
	loaded := &aliveTerminals{loadedAt: time.Now(), isAlive: map[station.TerminalID]bool{}}
	heartbeats, _ := c.Ledger.ListHeartbeats(ctx)
	for _, heartbeat := range heartbeats {
		loaded.isAlive[heartbeat.Terminal] = heartbeat.IsAlive()
	}
	c.aliveTerminals.Store(loaded)
	return loaded.isAlive
}
