package sqldb

import (
	"context"

	"wicket/station"
)

// claimRow is one leg of a claim. Its fields have the driver's own type, which scans fastest.
type claimRow struct{ departure, seat, leg, kind, owner, expiryOrLease int64 }

func (r *claimRow) fields() []any {
	return []any{&r.departure, &r.seat, &r.leg, &r.kind, &r.owner, &r.expiryOrLease}
}

func (r *claimRow) toClaim() station.Claim {
	claim := station.Claim{
		Departure: station.DepartureID(r.departure),
		Seat:      station.Seat(r.seat),
		Legs:      station.Legs{From: int(r.leg), To: int(r.leg) + 1},
		Kind:      station.ClaimKind(r.kind),
		Owner:     r.owner,
	}
	if claim.Kind == station.ClaimAllotted {
		claim.Lease = station.Lease(r.expiryOrLease)
	} else {
		claim.ExpiresAtMillis = r.expiryOrLease
	}
	return claim
}

// QueryClaims runs a query that selects departure, seat, leg, kind, owner and expiry time, in that order.
// An allotment has its lease in place of the expiry time.
// It merges the rows of consecutive legs into one claim.
func QueryClaims(ctx context.Context, db Querier, query string, args ...any) ([]station.Claim, error) {
	var claims []station.Claim
	var continuation claimRow // the row that would extend the last claim
	for row, err := range ScanRows(ctx, db, (*claimRow).fields, query, args...) {
		if err != nil {
			return nil, err
		}
		if row == continuation {
			claims[len(claims)-1].Legs.To++
		} else {
			claims = append(claims, row.toClaim())
		}
		continuation = row
		continuation.leg++
	}
	return claims, nil
}
