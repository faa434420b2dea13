package shardtest

import (
	"context"
	"database/sql"
	"fmt"
	"strconv"
	"strings"
	"time"
)

const (
	// The generated orders are spread over dayCount days from 1 January, with one ticket each.
	dayCount          = 360
	seatsPerDeparture = 40
	// Every refundInterval-th ticket is refunded, and every personalInterval-th order has a name and a phone.
	refundInterval   = 50
	personalInterval = 997
	phoneBase        = 13_800_000_000
	// generatorTerminal has never joined, so no real terminal's sequence numbers collide with its own.
	generatorTerminal = 9999
	// fillChunkSize is the number of orders in one statement.
	fillChunkSize = 100_000
)

// orderRowsSQL is a derived table g with the values of each order. MariaDB's table seq_A_to_B has the numbers A to B.
// The order i has the ticket number i, and the sequence numbers i for its sale and 10^8 + i for its refund.
const orderRowsSQL = `(SELECT i, day, at_us, (at_us DIV 1000000 - 1577808000) * 4294967296 + i AS id,
		day * 100000000000 + 1 + position DIV $seats AS departure, 1 + position % $seats AS seat,
		i % $refunds = 0 AS is_refunded, IF(i % $personal = 0, CONCAT('Passenger ', i), '') AS name,
		IF(i % $personal = 0, $phone + i, '') AS phone
	FROM (SELECT seq AS i, (seq - 1) % $perday AS position,
		MAKEDATE($year, 1 + (seq - 1) DIV $perday) + 0 AS day,
		($start + (seq - 1) DIV $perday * 86400) * 1000000 AS at_us FROM seq_$first_to_$last) base) g`

const (
	metadataColumns = "terminal, seq, at_us, day, shift, operator, seller"
	saleMetadata    = "$terminal, i, at_us, day, 0, '', ''"
	refundMetadata  = "$terminal, 100000000 + i, at_us, day, 0, '', ''"
)

// fillStatements insert the rows of the orders in $rows. $prefix selects the live tables or the archive.
// They name only the columns of the first format, because later ones have defaults.
var fillStatements = []string{
	"INSERT INTO $prefixorders (id, tail, total, buyer_name, buyer_phone, pickup_code, " + metadataColumns + ")" +
		" SELECT id, id % 10000, 1235, name, phone, '', " + saleMetadata + " FROM $rows",
	"INSERT INTO $prefixtickets (number, order_id, departure, from_leg, to_leg, seat, departs_us, trip, route," +
		" carrier, from_stop, to_stop, fare_type, fare, name, masked_id, replaces, state, version, " +
		metadataColumns + ") SELECT i, id, departure, 0, 1, seat, at_us + 3600000000, 'T', 'R', 'Lab Coach'," +
		" 'A', 'B', 'full', 1235, name, '', 0, IF(is_refunded, 'refunded', 'issued'), 1 + is_refunded, " +
		saleMetadata + " FROM $rows",
	"INSERT INTO $prefixchanges (number, version, kind, state, refunded, fee, " + metadataColumns + ")" +
		" SELECT i, 2, 'refund', 'refunded', 1000, 235, " + refundMetadata + " FROM $rows WHERE is_refunded",
	"INSERT INTO $prefixpayments (line, order_id, method, amount, reference, " + metadataColumns + ")" +
		" SELECT 0, id, 'card', 1235, '', " + saleMetadata + " FROM $rows" +
		" UNION ALL SELECT 0, id, 'card', -1000, '', " + refundMetadata + " FROM $rows WHERE is_refunded",
	"INSERT INTO numbers (number, state, terminal) SELECT i, 1, $terminal FROM $rows",
	"INSERT INTO seats (departure, seat, leg, kind, owner, until_ms)" +
		" SELECT departure, seat, 0, 1, i, 0 FROM $rows WHERE NOT is_refunded",
	"INSERT INTO order_terms (term, order_id) SELECT CONCAT('phone:', phone), id FROM $rows WHERE phone <> ''",
	"UPDATE sweep SET swept = $last, target = $last",
	"UPDATE fences SET drawn = $last WHERE terminal = 0",
}

// generator writes the orders of a closed year with SQL. It omits their entries, which are never archived.
type generator struct {
	db           *sql.DB
	year         int
	ordersPerDay int
}

// getDate returns the business day and service date of the order with number.
func (g generator) getDate(number int) string {
	return time.Date(g.year, time.January, 1+(number-1)/g.ordersPerDay, 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
}

// insertOrders inserts the orders first through last into the tables with tablePrefix.
func (g generator) insertOrders(ctx context.Context, tablePrefix string, first, last int) error {
	noon := time.Date(g.year, time.January, 1, 12, 0, 0, 0, time.UTC)
	for chunkFirst := first; chunkFirst <= last; chunkFirst += fillChunkSize {
		replacer := strings.NewReplacer(
			"$prefix", tablePrefix,
			"$first", strconv.Itoa(chunkFirst), "$last", strconv.Itoa(min(last, chunkFirst+fillChunkSize-1)),
			"$year", strconv.Itoa(g.year), "$start", fmt.Sprint(noon.Unix()), "$perday", strconv.Itoa(g.ordersPerDay),
			"$seats", fmt.Sprint(seatsPerDeparture), "$refunds", fmt.Sprint(refundInterval),
			"$personal", fmt.Sprint(personalInterval), "$phone", fmt.Sprint(phoneBase),
			"$terminal", fmt.Sprint(generatorTerminal))
		for _, template := range fillStatements {
			statement := replacer.Replace(strings.ReplaceAll(template, "$rows", orderRowsSQL))
			if _, err := g.db.ExecContext(ctx, statement); err != nil {
				return fmt.Errorf("%.40s: %w", statement, err)
			}
		}
	}
	return nil
}

// queueErasure adds the orders that have personal data to the retention queue, as their sales would have.
func (g generator) queueErasure(ctx context.Context) error {
	const query = "INSERT INTO personal (day, id, terminal, seq, order_id)" +
		" SELECT ?, order_id, -1, 0, order_id FROM order_terms WHERE term LIKE 'phone:%'"
	_, err := g.db.ExecContext(ctx, query, g.year*10_000+1231)
	return err
}
