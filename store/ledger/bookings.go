package ledger

import (
	"context"
	"fmt"
	"time"

	"wicket/station"
	"wicket/store/sqldb"
)

// CountBookings returns the departures, from service date from on, that have a claim or a ticket
// in any state. Each value counts the departure's issued and boarded tickets, and its reserved seats.
func (l *Ledger) CountBookings(ctx context.Context, from station.Date) (map[station.DepartureID]int, error) {
	const query = `SELECT departure, COUNT(CASE WHEN state IN (?, ?) THEN 1 END) FROM tickets
			WHERE departure >= ? GROUP BY departure
		UNION ALL SELECT departure, COUNT(DISTINCT CASE WHEN kind = ? AND until_ms > ? THEN seat END) FROM seats
			WHERE departure >= ? GROUP BY departure`
	type countRow struct {
		departure   station.DepartureID
		ticketCount int
	}
	fields := func(row *countRow) []any { return []any{&row.departure, &row.ticketCount} }
	lowestID := station.NewDepartureID(from, 0)
	rows, err := sqldb.QueryAll(ctx, l.reader, fields, query,
		station.TicketIssued, station.TicketBoarded, lowestID, station.ClaimReserved, time.Now().UnixMilli(), lowestID)
	if err != nil {
		return nil, fmt.Errorf("count bookings: %w", err)
	}
	ticketCounts := make(map[station.DepartureID]int, len(rows))
	for _, row := range rows {
		ticketCounts[row.departure] += row.ticketCount
	}
	return ticketCounts, nil
}
