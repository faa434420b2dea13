package ledger

import (
	"context"
	"fmt"
	"slices"
	"time"

	"wicket/station"
	"wicket/station/storage"
	"wicket/store/sqldb"
)

// purgeThreshold is how many rows of ended holds a seller may have in seller_holds before one commit deletes them.
const purgeThreshold = 100

// buildSellerHoldInserts returns the statements that index those of claims that a seller holds or has reserved.
func buildSellerHoldInserts(claims []station.Claim) []statement {
	insert := newInsert("seller_holds", "owner, seat, departure, leg", storage.ErrSeatTaken)
	for _, claim := range claims {
		isTemporary := claim.Kind == station.ClaimHeld || claim.Kind == station.ClaimReserved
		if isTemporary && claim.SellerTag() != 0 {
			insert.addArgs(claim.Owner, int64(claim.Seat), int64(claim.Departure), int64(claim.Legs.From))
		}
	}
	return removeEmpty(insert)
}

// ListSellerHolds returns a claim, without its legs, for each seat that the seller with tag holds or has
// reserved at now.
func (l *Ledger) ListSellerHolds(ctx context.Context, now time.Time, tag station.SellerTag) ([]station.Claim, error) {
	// A hold that was sold or released has no row in seats, and so reads as expired at time 0.
	const query = "SELECT h.owner, h.seat, h.departure, COALESCE(s.kind, ?), COALESCE(s.until_ms, 0)" +
		" FROM seller_holds h" +
		" LEFT JOIN seats s" + primaryKeyHint +
		"ON s.departure = h.departure AND s.seat = h.seat AND s.leg = h.leg AND s.owner = h.owner" +
		" WHERE h.owner BETWEEN ? AND ?"
	fields := func(claim *station.Claim) []any {
		return []any{&claim.Owner, &claim.Seat, &claim.Departure, &claim.Kind, &claim.ExpiresAtMillis}
	}
	lowestToken, highestToken := tag.TokenRange()
	indexedClaims, err := sqldb.QueryAll(ctx, l.reader, fields, query, station.ClaimHeld, lowestToken, highestToken)
	if err != nil {
		return nil, fmt.Errorf("list seller holds: %w", err)
	}
	var activeClaims []station.Claim
	var endedTokens []int64
	for _, claim := range indexedClaims {
		if claim.IsExpired(now) {
			endedTokens = append(endedTokens, claim.Owner)
		} else {
			activeClaims = append(activeClaims, claim)
		}
	}
	if len(endedTokens) >= purgeThreshold {
		inList, args := sqldb.BuildInList(slices.Compact(endedTokens[:min(len(endedTokens), maxInListLength)]))
		// The result is correct without the purge, and the next call retries it.
		_ = l.commit(ctx, newStatement("DELETE FROM seller_holds WHERE owner IN "+inList, args...))
	}
	return activeClaims, nil
}
