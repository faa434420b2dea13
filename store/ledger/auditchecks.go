package ledger

import (
	"fmt"

	"wicket/station"
)

// The query of an audit check selects the rows that contradict others, as the fields of station.AuditFinding.
// It is one statement, so it sees one snapshot while sales go on. Each pair of placeholders is the range to check.

// orderChecks compare rows of one order, so each runs on the live tables and on the archive separately.
var orderChecks = map[station.AuditCheck]queryBuilder{
	station.CheckTicketUnregistered: selectUnregisteredTickets,
	station.CheckSeatUnclaimed:      selectUnclaimedSeats,
	station.CheckEntryUnbalanced:    selectUnbalancedEntries,
	station.CheckOrderUnbalanced:    selectUnbalancedOrders,
	station.CheckRefundUnbalanced:   selectUnbalancedRefunds,
	station.CheckHistoryBroken:      selectBrokenHistories,
}

// ledgerChecks each read the live tables and the archive together.
var ledgerChecks = map[station.AuditCheck]func() string{
	station.CheckSeatWithoutTicket:       selectSeatsWithoutTicket,
	station.CheckSeatWithoutReservation:  selectSeatsWithoutReservation,
	station.CheckReservationWithoutOrder: selectReservationsWithoutOrder,
	station.CheckNumberRepeated:          selectRepeatedNumbers,
	station.CheckNumberWithoutTicket:     selectNumbersWithoutTicket,
}

func buildAuditQuery(check station.AuditCheck) (string, error) {
	if build, ok := ledgerChecks[check]; ok {
		return build(), nil
	}
	if build, ok := orderChecks[check]; ok {
		query, _ := unionWithArchive(build)
		return query, nil
	}
	return "", fmt.Errorf("unknown audit check %q", check)
}

func selectUnregisteredTickets(tables tableSet) string {
	return `SELECT t.number, 0, t.terminal, 0 FROM ` + tables.tickets + ` t LEFT JOIN numbers n ON n.number = t.number
		WHERE t.day BETWEEN ? AND ?
			AND (COALESCE(n.state, 0) <> ` + numberIssued + ` OR t.number NOT BETWEEN 1 AND 99999999)`
}

func selectUnclaimedSeats(tables tableSet) string {
	selectOverlappingTicket := `SELECT MIN(o.number) FROM ` + tables.tickets + ` o
		WHERE o.departure = t.departure AND o.seat = t.seat AND o.number <> t.number
			AND o.from_leg < t.to_leg AND t.from_leg < o.to_leg AND o.state IN ` + travelStates
	const countClaimedLegs = `SELECT COUNT(*) FROM seats s
		WHERE s.departure = t.departure AND s.seat = t.seat AND s.leg >= t.from_leg AND s.leg < t.to_leg
			AND s.kind = ` + claimSold + ` AND s.owner = t.number`
	return `SELECT t.number, COALESCE((` + selectOverlappingTicket + `), 0), t.terminal, 0 FROM ` + tables.tickets + ` t
		WHERE t.day BETWEEN ? AND ? AND t.seat <> 0 AND t.state IN ` + travelStates + `
			AND t.to_leg - t.from_leg <> (` + countClaimedLegs + `)`
}

func selectUnbalancedEntries(tables tableSet) string {
	return `SELECT MAX(number), seq, terminal, SUM(amount) FROM (
			SELECT day, terminal, seq, shift, number, -fare AS amount
				FROM ` + tables.tickets + ` WHERE day BETWEEN ? AND ?
			UNION ALL SELECT day, terminal, seq, shift, number, refunded
				FROM ` + tables.changes + ` WHERE day BETWEEN ? AND ?
			UNION ALL SELECT day, terminal, seq, shift, 0, amount - rounding
				FROM ` + tables.payments + ` WHERE day BETWEEN ? AND ?
			UNION ALL SELECT day, terminal, seq, shift, number, -amount
				FROM ` + tables.extras + ` WHERE day BETWEEN ? AND ?
			UNION ALL SELECT c.day, c.terminal, c.seq, c.shift, x.number, x.amount FROM ` + tables.extraChanges + ` c
				JOIN ` + tables.extras + ` x ON x.order_id = c.order_id AND x.line = c.line WHERE c.day BETWEEN ? AND ?
		) books GROUP BY day, terminal, seq, shift HAVING SUM(amount) <> 0`
}

func selectUnbalancedOrders(tables tableSet) string {
	return `SELECT f.number, f.order_id, 0, COALESCE(o.total, 0) - f.fares
		FROM (SELECT order_id, MIN(number) AS number, SUM(fare) AS fares FROM (
			SELECT order_id, number, fare FROM ` + tables.tickets + ` WHERE day BETWEEN ? AND ? AND replaces = 0
			UNION ALL SELECT order_id, number, amount
				FROM ` + tables.extras + ` WHERE day BETWEEN ? AND ? AND replaces = 0
		) items GROUP BY order_id) f
		LEFT JOIN ` + tables.orders + ` o ON o.id = f.order_id WHERE o.id IS NULL OR o.total <> f.fares`
}

func selectUnbalancedRefunds(tables tableSet) string {
	return `SELECT c.number, 0, c.terminal, c.refunded + c.fee - COALESCE(t.fare, 0)
		FROM ` + tables.changes + ` c LEFT JOIN ` + tables.tickets + ` t ON t.number = c.number
		WHERE c.day BETWEEN ? AND ? AND (t.number IS NULL
			OR c.refunded + c.fee <> CASE WHEN c.state IN ` + travelStates + ` THEN 0 ELSE t.fare END)`
}

// selectBrokenHistories finds a ticket that differs from its last change, a change after
// the ticket's version or after its end, an undone boarding that follows no boarding, and an extra that outlives
// a ticket which was voided or exchanged.
func selectBrokenHistories(tables tableSet) string {
	return `SELECT t.number, 0, 0, 0 FROM ` + tables.tickets + ` t
			WHERE t.day BETWEEN ? AND ? AND (t.version <> 1 OR t.state <> 'issued')
			AND NOT EXISTS (SELECT 1 FROM ` + tables.changes + ` c
				WHERE c.number = t.number AND c.version = t.version AND c.state = t.state)
		UNION SELECT c.number, 0, 0, 0 FROM ` + tables.changes + ` c
			JOIN ` + tables.tickets + ` t ON t.number = c.number
			WHERE c.day BETWEEN ? AND ?
			AND (c.version > t.version OR c.version < t.version AND c.state NOT IN ` + travelStates + `)
		UNION SELECT c.number, 0, 0, 0 FROM ` + tables.changes + ` c
			WHERE c.day BETWEEN ? AND ? AND c.kind = 'unboard'
			AND NOT EXISTS (SELECT 1 FROM ` + tables.changes + ` b
				WHERE b.number = c.number AND b.version = c.version - 1 AND b.state = 'boarded')
		UNION SELECT x.number, 0, 0, 0 FROM ` + tables.extras + ` x` + joinExtraChange(tables) + `
			LEFT JOIN ` + tables.tickets + ` t ON t.number = x.number AND t.order_id = x.order_id
			WHERE x.day BETWEEN ? AND ? AND x.number <> 0 AND c.line IS NULL
			AND (t.number IS NULL OR t.state IN ('void', 'exchanged'))`
}

const (
	departureIDsPerDate = "100000000000" // as in station.NewDepartureID
	// isSeatInDateRange is the condition that the row s of seats has a service date in the range to check.
	isSeatInDateRange = "s.departure >= ? * " + departureIDsPerDate +
		" AND s.departure < (? + 1) * " + departureIDsPerDate
)

func selectSeatsWithoutTicket() string {
	selectTicket := func(tables tableSet) string {
		return `SELECT 1 FROM ` + tables.tickets + ` t
			WHERE t.number = s.owner AND t.departure = s.departure AND t.seat = s.seat
			AND s.leg >= t.from_leg AND s.leg < t.to_leg AND t.state IN ` + travelStates
	}
	return `SELECT DISTINCT s.owner, s.departure, 0, 0 FROM seats s
		WHERE ` + isSeatInDateRange + ` AND s.kind = ` + claimSold + ` AND ` + buildNotExists(selectTicket)
}

func selectRepeatedNumbers() string {
	repeatedWithinTable, _ := unionWithArchive(func(tables tableSet) string {
		return "SELECT number, COUNT(*), 0, 0 FROM " + tables.tickets +
			" WHERE number BETWEEN ? AND ? GROUP BY number HAVING COUNT(*) > 1"
	})
	return repeatedWithinTable + " UNION ALL SELECT c.number, 2, 0, 0 FROM " + archiveTables.tickets + " c" +
		" JOIN " + liveTables.tickets + " t ON t.number = c.number WHERE c.number BETWEEN ? AND ?"
}

func selectNumbersWithoutTicket() string {
	selectTicket := func(tables tableSet) string {
		return "SELECT 1 FROM " + tables.tickets + " t WHERE t.number = n.number"
	}
	return "SELECT n.number, 0, n.terminal, 0 FROM numbers n WHERE n.number BETWEEN ? AND ?" +
		" AND n.state = " + numberIssued + " AND " + buildNotExists(selectTicket)
}
