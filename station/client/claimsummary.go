package client

import (
	"context"

	"wicket/station"
	"wicket/station/seating"
)

// SeatOverview is the seats of some departures, for display. Its claims are those of a storage.ClaimSummary.
type SeatOverview struct {
	SeatMaps map[station.DepartureID]*seating.SeatMap
	IsAlive  map[station.TerminalID]bool
}

// LoadSeatOverview reads the ledger's claims on departures and the cache's holds concurrently, in one round trip.
func (c *Client) LoadSeatOverview(ctx context.Context, departures []station.DepartureID) (SeatOverview, error) {
	if len(departures) == 0 {
		return SeatOverview{}, nil
	}
	holdsResult := make(chan []station.Claim, 1)
	go func() {
		holds, _ := c.Cache.ListHolds(ctx, departures) // Without the cache, its holds no longer apply.
		holdsResult <- holds
	}()
	summary, err := c.Ledger.SummarizeClaims(ctx, departures)
	if err != nil {
		return SeatOverview{}, err
	}
	seatMaps := seating.GroupByDeparture(departures, summary.Claims, <-holdsResult)
	return SeatOverview{SeatMaps: seatMaps, IsAlive: summary.IsAlive}, nil
}
