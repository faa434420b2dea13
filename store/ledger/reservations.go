package ledger

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"wicket/station"
	"wicket/station/storage"
	"wicket/store/sqldb"
)

// isCurrentReservation is the condition that the row r of reservations has the highest version of its ID.
const isCurrentReservation = "NOT EXISTS (SELECT 1 FROM reservations n WHERE n.id = r.id AND n.version > r.version)"

// addReservation inserts the version of a reservation that entry makes, if there is one. The statement is a
// compare-and-set: the version is NULL unless its predecessor is the current one, and a duplicate if another
// change won. It precedes the changes to seats, so that the loser of a race is told about the reservation.
func (b *batchBuilder) addReservation(entry *station.Entry) {
	const insertVersion = "INSERT INTO reservations" +
		" (id, version, state, day, expires_ms, seller, buyer_name, buyer_phone, order_id, body)" +
		" SELECT ?, CASE WHEN COALESCE(MAX(version), 0) + 1 = ? THEN ? END, ?, ?, ?, ?, ?, ?, ?, ?" +
		" FROM reservations WHERE id = ?"
	reservation := entry.Reservation
	if reservation == nil {
		return
	}
	insert := newStatement(insertVersion,
		reservation.ID, reservation.Version, reservation.Version, reservation.State,
		reservation.GetLastServiceDate(), reservation.Expires.UnixMilli(), reservation.Seller,
		station.NormalizeName(reservation.Buyer.Name), reservation.Buyer.Phone, entry.OrderID,
		station.NewRecord("", "", reservation).Body, reservation.ID)
	b.updates = append(b.updates, insert.rejectWith(storage.ErrVersionMismatch))
	if reservation.Seller != "" {
		b.updates = append(b.updates, newStatement("DELETE FROM seller_holds WHERE owner = ?", reservation.ID))
		b.updates = append(b.updates, buildSellerHoldInserts(reservation.ListClaims())...)
	}
}

// FindReservations returns the current version of up to station.MaxPageSize reservations that match query,
// in the order of their expiry times.
func (l *Ledger) FindReservations(ctx context.Context, query station.ReservationQuery) ([]*station.Reservation, error) {
	type reservationRow struct {
		order station.OrderID
		body  []byte
	}
	fields := func(row *reservationRow) []any { return []any{&row.order, &row.body} }
	condition, args := buildReservationFilter(query)
	rows, err := sqldb.QueryAll(ctx, l.reader, fields,
		"SELECT order_id, body FROM reservations r WHERE "+condition+" ORDER BY expires_ms, id LIMIT ?",
		append(args, station.MaxPageSize)...)
	if err != nil {
		return nil, fmt.Errorf("find reservations: %w", err)
	}
	reservations := make([]*station.Reservation, len(rows))
	for i, row := range rows {
		reservations[i] = &station.Reservation{Order: row.order}
		if err := json.Unmarshal(row.body, reservations[i]); err != nil {
			return nil, fmt.Errorf("decode a stored reservation: %w", err)
		}
	}
	return reservations, nil
}

func buildReservationFilter(query station.ReservationQuery) (condition string, args []any) {
	conditions := []string{isCurrentReservation}
	addCondition := func(text string, values ...any) {
		conditions = append(conditions, text)
		args = append(args, values...)
	}
	if len(query.IDs) > 0 {
		inList, ids := sqldb.BuildInList(query.IDs)
		addCondition("id IN "+inList, ids...)
	}
	if query.Name != "" {
		addCondition("buyer_name = ?", query.Name)
	}
	if query.Phone != "" {
		addCondition("buyer_phone = ?", query.Phone)
	}
	if query.Seller != "" {
		addCondition("seller = ?", query.Seller)
	}
	if query.Since != 0 {
		addCondition("day >= ?", query.Since)
	}
	if !query.OpenAt.IsZero() {
		addCondition("state = ? AND expires_ms > ?", station.ReservationOpen, query.OpenAt.UnixMilli())
	}
	return strings.Join(conditions, " AND "), args
}

// buildReservationErasure returns the statement that deletes the reservations whose journeys ended by lastDate.
// They have no money, and the order of a paid one has everything that it sold.
func buildReservationErasure(lastDate station.Date) statement {
	return newStatement("DELETE FROM reservations WHERE day <= ?", lastDate)
}

// selectSeatsWithoutReservation finds a claim whose reservation is paid or released.
func selectSeatsWithoutReservation() string {
	return `SELECT DISTINCT 0, s.owner, 0, 0 FROM seats s
		WHERE ` + isSeatInDateRange + ` AND s.kind = ` + claimReserved + `
		AND EXISTS (SELECT 1 FROM reservations r WHERE r.id = s.owner AND r.state <> 'open')`
}

// selectReservationsWithoutOrder finds a paid reservation whose order the ledger lacks.
func selectReservationsWithoutOrder() string {
	selectOrder := func(tables tableSet) string {
		return "SELECT 1 FROM " + tables.orders + " o WHERE o.id = r.order_id"
	}
	return "SELECT 0, r.id, 0, 0 FROM reservations r WHERE r.day BETWEEN ? AND ? AND r.state = 'paid' AND " +
		buildNotExists(selectOrder)
}
