package baseline

import (
	"context"
	"fmt"
	"strings"

	"github.com/go-sql-driver/mysql"

	"wicket/station"
)

const (
	metadataColumns = "terminal, seq, at_us, day, shift, operator, seller"
	metadataValues  = "1, ?, ?, ?, 0, '', 'seller'"

	insertOrderSQL = "INSERT INTO orders (id, tail, total, buyer_name, buyer_phone, pickup_code, " + metadataColumns +
		") VALUES (?, ?, ?, '', '', '', " + metadataValues + ")"
	insertTicketSQL = "INSERT INTO tickets (number, order_id, departure, from_leg, to_leg, seat, departs_us, trip," +
		" route, carrier, from_stop, to_stop, fare_type, fare, name, masked_id, replaces, state, version, " +
		metadataColumns + ") VALUES (?, ?, ?, ?, ?, ?, 0, 'L1', 'Lab Line', 'Lab Coach', ?, ?, ?, ?, '', '', 0," +
		" 'issued', 1, " + metadataValues + ")"
	insertSeatsPrefix = "INSERT INTO seats (departure, seat, leg, kind, owner, until_ms) VALUES "
	seatRowTemplate   = " (?, ?, ?, 1, ?, 0)"
	insertPaymentSQL  = "INSERT INTO payments (line, order_id, method, amount, reference, " + metadataColumns +
		") VALUES (0, ?, ?, ?, '', " + metadataValues + ")"

	// orderTailModulus gives the last digits of an order ID, which orders.tail indexes.
	orderTailModulus = 10_000
)

// CopyTables creates the baseline's tables, with the columns and indexes of those in the ledger
// at ledgerDSN, which must be on the same server.
func (s *Server) CopyTables(ctx context.Context, ledgerDSN string) error {
	ledgerConfig, err := mysql.ParseDSN(ledgerDSN)
	if err != nil {
		return fmt.Errorf("parse the ledger's DSN: %w", err)
	}
	for _, table := range []string{"orders", "tickets", "seats", "payments"} {
		query := fmt.Sprintf("CREATE TABLE %s LIKE %s.%[1]s", table, ledgerConfig.DBName)
		if _, err := s.db.ExecContext(ctx, query); err != nil {
			return fmt.Errorf("copy the table %s: %w", table, err)
		}
	}
	return nil
}

type statement struct {
	query string
	args  []any
}

// insertSale writes the rows of sale in one transaction, with a round trip for each table.
func (s *Server) insertSale(ctx context.Context, sale *sale) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return fmt.Errorf("begin the sale's transaction: %w", err)
	}
	defer tx.Rollback()
	for _, insert := range buildInserts(sale) {
		if _, err := tx.ExecContext(ctx, insert.query, insert.args...); err != nil {
			return fmt.Errorf("insert the sale: %w", err)
		}
	}
	return station.WrapError("commit the sale", tx.Commit())
}

func buildInserts(sale *sale) []statement {
	orderID := int64(sale.orderID)
	number := int64(sale.ticketNumber)
	departure := int64(sale.departure)
	request := &sale.request
	metadata := []any{number, sale.soldAt.UnixMicro(), int64(station.NewDate(sale.soldAt))}

	orderArgs := []any{orderID, orderID % orderTailModulus, sale.fare()}
	ticketArgs := []any{
		number, orderID, departure, sale.legs.From, sale.legs.To, sale.seat,
		request.From, request.To, request.Passengers[0].FareType, sale.fare(),
	}
	paymentArgs := []any{orderID, request.Payment.Method, sale.fare()}
	var seatArgs []any
	for leg := sale.legs.From; leg < sale.legs.To; leg++ {
		seatArgs = append(seatArgs, departure, sale.seat, leg, number)
	}
	seatRows := strings.TrimPrefix(strings.Repeat(","+seatRowTemplate, sale.legCount()), ",")
	return []statement{
		{insertOrderSQL, append(orderArgs, metadata...)},
		{insertTicketSQL, append(ticketArgs, metadata...)},
		{insertSeatsPrefix + seatRows, seatArgs},
		{insertPaymentSQL, append(paymentArgs, metadata...)},
	}
}
