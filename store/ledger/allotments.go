package ledger

import (
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"wicket/station"
	"wicket/station/storage"
	"wicket/store/sqldb"
)

// An allotment never expires, so its rows in seats have its station.Lease in the column until_ms.
// A sale therefore writes no column for leases, and an upgrade does not rewrite the table.
const (
	seatAllotted    = "2" // station.ClaimAllotted
	hasLeaseBetween = " AND kind = " + seatAllotted + " AND until_ms BETWEEN ? AND ?"
	hasNoLease      = " AND (kind <> " + seatAllotted + " OR until_ms = 0)"
)

const (
	// releaseRequestTTL is the age from which a release request may be deleted.
	releaseRequestTTL = 15 * time.Second
	// releaseRequestsPerPurge is how many calls of RequestRelease there are for each that deletes old requests.
	releaseRequestsPerPurge = 16
)

// buildTransferUpdates returns the statements that give each of transfers to its receiver. They change only
// the rows of the same grant at a lower hop, so a transfer may be applied twice, and in any order with others.
func buildTransferUpdates(transfers []station.Claim) []statement {
	const query = "UPDATE seats SET owner = ?, until_ms = ? WHERE " + inSeatRange + hasLeaseBetween
	var statements []statement
	for claim, rangeArgs := range groupSeatRanges(transfers) {
		args := slices.Concat([]any{claim.Owner, claim.Lease}, rangeArgs, []any{claim.Lease.Grant(), claim.Lease - 1})
		statements = append(statements, newStatement(query, args...))
	}
	return statements
}

// ListAllotments returns the claims of terminal on the departures from the service date from on.
func (l *Ledger) ListAllotments(
	ctx context.Context, terminal station.TerminalID, from station.Date,
) ([]station.Claim, error) {
	const query = selectClaims + "departure >= ? AND kind = " + seatAllotted + " AND owner = ?" + orderByLeg
	claims, err := sqldb.QueryClaims(ctx, l.reader, query, station.NewDepartureID(from, 0), terminal)
	return claims, wrapError("list allotments", err)
}

// CountAllotments returns how many seats each terminal has on each service date from from on.
func (l *Ledger) CountAllotments(ctx context.Context, from station.Date) ([]storage.AllotmentCount, error) {
	const query = "SELECT owner, departure - departure % ? AS first_id, COUNT(*)" +
		" FROM (SELECT DISTINCT departure, seat, owner FROM seats WHERE departure >= ? AND seat <= ? AND kind = " +
		seatAllotted + ") allotted GROUP BY owner, first_id"
	type countRow struct {
		storage.AllotmentCount
		firstID station.DepartureID
	}
	fields := func(row *countRow) []any { return []any{&row.Terminal, &row.firstID, &row.SeatCount} }
	rows, err := sqldb.QueryAll(ctx, l.reader, fields, query,
		int64(station.RunKeys), station.NewDepartureID(from, 0), station.MaxSeats)
	counts := make([]storage.AllotmentCount, len(rows))
	for i, row := range rows {
		counts[i] = row.AllotmentCount
		counts[i].Date = row.firstID.Date()
	}
	return counts, wrapError("count allotments", err)
}

// CountBoardings returns how many tickets, in any state, begin at each call of departures.
func (l *Ledger) CountBoardings(
	ctx context.Context,
	departures []station.DepartureID,
) ([]storage.BoardingCount, error) {
	fields := func(count *storage.BoardingCount) []any {
		return []any{&count.Departure, &count.Call, &count.PassengerCount}
	}
	inList, args := sqldb.BuildInList(departures)
	query := "SELECT departure, from_leg, COUNT(*) FROM tickets WHERE departure IN " + inList +
		" GROUP BY departure, from_leg"
	counts, err := sqldb.QueryAll(ctx, l.reader, fields, query, args...)
	return counts, wrapError("count boardings", err)
}

// RequestRelease asks the owner of each of claims to release it. A claim without a seat asks all for its departure.
func (l *Ledger) RequestRelease(ctx context.Context, claims []station.Claim) error {
	if len(claims) == 0 {
		return nil
	}
	now := l.dialect.nowMillis
	insert := statement{
		prefix:      "INSERT INTO release_requests (id, departure, seat, from_leg, to_leg, holder, asked_ms) VALUES ",
		rowTemplate: "(?, ?, ?, ?, ?, ?, " + now + ")",
	}
	for _, claim := range claims {
		insert.addArgs(station.NewRandomID(), claim.Departure, claim.Seat, claim.Legs.From, claim.Legs.To, claim.Owner)
	}
	if err := l.commit(ctx, insert); err != nil {
		return wrapError("request seat release", err)
	}
	if rand.N(releaseRequestsPerPurge) == 0 {
		purge := "DELETE FROM release_requests WHERE ABS(" + now + " - asked_ms) > ?"
		_ = l.commit(ctx, newStatement(purge, releaseRequestTTL.Milliseconds())) // A later call makes up for a failure.
	}
	return nil
}

// ListReleaseRequests returns the claims, without their leases, whose release was requested less than maxAge ago.
func (l *Ledger) ListReleaseRequests(ctx context.Context, maxAge time.Duration) ([]station.Claim, error) {
	now := l.dialect.nowMillis
	query := "SELECT DISTINCT departure, seat, from_leg, to_leg, holder FROM release_requests" +
		" WHERE asked_ms BETWEEN " + now + " - ? AND " + now + " + ?"
	fields := func(claim *station.Claim) []any {
		return []any{&claim.Departure, &claim.Seat, &claim.Legs.From, &claim.Legs.To, &claim.Owner}
	}
	claims, err := sqldb.QueryAll(ctx, l.reader, fields, query, maxAge.Milliseconds(), maxAge.Milliseconds())
	return claims, wrapError("list release requests", err)
}
