package ledger

import (
	"context"
	"fmt"
	"math/bits"
	"slices"

	"wicket/station"
	"wicket/station/storage"
	"wicket/store/sqldb"
)

// bitsPerMask is the number of seats or legs in one bit mask, which fits a signed 64-bit integer.
const bitsPerMask = 60

// selectClaimGroups has the columns of claimGroup. Its inner query merges the seats of each leg, and its outer one
// the legs with equal seats. An allotment's until_ms holds its lease, which would keep its seats from merging.
// The format arguments are the kind of an allotment, the server's time, the heartbeat timeout, bitsPerMask and
// the list of departures.
const selectClaimGroups = `SELECT departure, kind, expiry, alive, MIN(any_owner) AS owner,
first_seat, seat_mask, leg - leg %% %[4]d AS first_leg, SUM(1 << (leg %% %[4]d)) AS leg_mask
FROM (SELECT departure, leg, kind, CASE WHEN kind = %[1]d THEN 0 ELSE until_ms END AS expiry,
CASE WHEN kind = %[1]d AND owner IN (SELECT terminal FROM presences WHERE running = 1 AND ABS(%[2]s - seen_ms) < %[3]d)
THEN 1 ELSE 0 END AS alive, MIN(owner) AS any_owner,
seat - seat %% %[4]d AS first_seat, SUM(1 << (seat %% %[4]d)) AS seat_mask
FROM seats WHERE departure IN %[5]s GROUP BY departure, leg, kind, expiry, alive, first_seat) by_leg
GROUP BY departure, kind, expiry, alive, first_seat, seat_mask, first_leg`

// claimGroup is the claims of one kind on each of some seats and each of some legs.
type claimGroup struct {
	departure, kind, expiresAtMillis int64
	isOwnerAlive                     bool
	owner                            int64
	seats, legs                      bitMask
}

// bitMask is a set of integers, in which bit 0 stands for first.
type bitMask struct{ first, bits int64 }

// scanRuns yields the first value and the length of each run of consecutive values in m.
func (m bitMask) scanRuns(yield func(first, length int) bool) {
	for remaining := uint64(m.bits); remaining != 0; {
		offset := bits.TrailingZeros64(remaining)
		length := bits.TrailingZeros64(^(remaining >> offset))
		if !yield(int(m.first)+offset, length) {
			return
		}
		remaining &^= 1<<(offset+length) - 1
	}
}

func (g *claimGroup) fields() []any {
	return []any{
		&g.departure, &g.kind, &g.expiresAtMillis, &g.isOwnerAlive, &g.owner,
		&g.seats.first, &g.seats.bits, &g.legs.first, &g.legs.bits,
	}
}

func (g *claimGroup) addTo(summary *storage.ClaimSummary) {
	if g.isOwnerAlive {
		summary.IsAlive[station.TerminalID(g.owner)] = true
	}
	for firstLeg, legCount := range g.legs.scanRuns {
		for firstSeat, seatCount := range g.seats.scanRuns {
			for offset := range seatCount {
				summary.Claims = append(summary.Claims, station.Claim{
					Departure:       station.DepartureID(g.departure),
					Seat:            station.Seat(firstSeat + offset),
					Legs:            station.Legs{From: firstLeg, To: firstLeg + legCount},
					Kind:            station.ClaimKind(g.kind),
					Owner:           g.owner,
					ExpiresAtMillis: g.expiresAtMillis,
				})
			}
		}
	}
}

// SummarizeClaims returns the states of the seats of departures. Its response has a few rows for each departure,
// however many seats are sold or allotted.
func (l *Ledger) SummarizeClaims(ctx context.Context, departures []station.DepartureID) (storage.ClaimSummary, error) {
	summary := storage.ClaimSummary{IsAlive: map[station.TerminalID]bool{}}
	for chunk := range slices.Chunk(departures, maxInListLength) {
		inList, args := sqldb.BuildInList(chunk)
		query := fmt.Sprintf(selectClaimGroups,
			station.ClaimAllotted, l.dialect.nowMillis, station.HeartbeatTimeout.Milliseconds(), bitsPerMask, inList)
		for group, err := range sqldb.ScanRows(ctx, l.reader, (*claimGroup).fields, query, args...) {
			if err != nil {
				return storage.ClaimSummary{}, fmt.Errorf("summarize claims: %w", err)
			}
			group.addTo(&summary)
		}
	}
	return summary, nil
}
