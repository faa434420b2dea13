package ledger

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"wicket/station"
	"wicket/station/storage"
	"wicket/store/sqldb"
)

const (
	selectClaims = "SELECT departure, seat, leg, kind, owner, until_ms FROM seats WHERE "
	orderByLeg   = " ORDER BY departure, seat, leg"
)

// ListClaims returns the claims on the seats of departures.
func (l *Ledger) ListClaims(ctx context.Context, departures []station.DepartureID) ([]station.Claim, error) {
	var claims []station.Claim
	for chunk := range slices.Chunk(departures, maxInListLength) {
		inList, args := sqldb.BuildInList(chunk)
		chunkClaims, err := sqldb.QueryClaims(ctx, l.reader, selectClaims+"departure IN "+inList+orderByLeg, args...)
		if err != nil {
			return nil, fmt.Errorf("list claims: %w", err)
		}
		claims = append(claims, chunkClaims...)
	}
	return claims, nil
}

// UpdateHolds deletes removed and inserts added in one transaction, without an entry.
func (l *Ledger) UpdateHolds(ctx context.Context, removed, added []station.Claim) error {
	builder := newBatchBuilder(storage.Fence{})
	builder.addClaims(removed, added)
	statements := append(builder.buildStatements(), buildSellerHoldInserts(added)...)
	return wrapError("update holds", l.commit(ctx, statements...))
}

// buildClaimDeletes returns the statements that delete the rows which claims match.
func buildClaimDeletes(claims []station.Claim) []statement {
	var statements []statement
	for claim, rangeArgs := range groupSeatRanges(claims) {
		if claim.Lease == 0 {
			const query = "DELETE FROM seats WHERE " + inSeatRange + " AND kind = ? AND owner = ?" + hasNoLease
			statements = append(statements, newStatement(query, append(rangeArgs, claim.Kind, claim.Owner)...))
			continue
		}
		const query = "DELETE FROM seats WHERE " + inSeatRange + hasLeaseBetween
		statements = append(statements, newStatement(query, append(rangeArgs, claim.Lease.Grant(), claim.Lease)...))
	}
	return statements
}

// inSeatRange is the condition whose arguments groupSeatRanges yields.
const inSeatRange = "departure = ? AND seat BETWEEN ? AND ? AND leg >= ? AND leg < ?"

// groupSeatRanges yields the first claim of each run of claims that differ only by consecutive seats, with the
// arguments of inSeatRange for that run. Allotments are released, transferred and sold in such runs.
func groupSeatRanges(claims []station.Claim) iter.Seq2[station.Claim, []any] {
	claims = slices.SortedFunc(slices.Values(claims), func(a, b station.Claim) int {
		return cmp.Or(cmp.Compare(a.Departure, b.Departure), cmp.Compare(a.Seat, b.Seat))
	})
	return func(yield func(station.Claim, []any) bool) {
		for remaining := claims; len(remaining) > 0; {
			first := remaining[0]
			next := first
			for len(remaining) > 0 && remaining[0] == next {
				remaining = remaining[1:]
				next.Seat++
			}
			if !yield(first, []any{first.Departure, first.Seat, next.Seat - 1, first.Legs.From, first.Legs.To}) {
				return
			}
		}
	}
}
