package ledger

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"wicket/station"
	"wicket/store/sqldb"
)

// orderSelectList selects the orderFields of orderRow.
var orderSelectList = "o.total, o.buyer_name, o.buyer_phone, o.pickup_code, " +
	qualifyColumns("o", metadataColumns) + ", " + qualifyNullableMetadata("k") +
	", p.line, p.method, p.amount, p.reference, p.rounding"

// joinSalePayments returns the join of an order o with the payments p of its sale, and with its collection k.
func joinSalePayments(tables tableSet) string {
	return " JOIN " + tables.payments + " p" + primaryKeyHint +
		"ON p.day = o.day AND p.terminal = o.terminal AND p.seq = o.seq" +
		" LEFT JOIN collections k" + primaryKeyHint + "ON k.order_id = o.id"
}

// selectOrders returns a query with a row for each pair of a ticket and a payment of the orders in inList.
// It is one statement, so it never sees an order that is partly archived.
func selectOrders(tables tableSet, inList string) string {
	return "SELECT /*! STRAIGHT_JOIN */ " + ticketSelectList + ", " + orderSelectList +
		" FROM " + tables.orders + " o" + primaryKeyHint +
		"JOIN " + tables.tickets + " t /*! FORCE INDEX (tickets_by_order) */ ON t.order_id = o.id" +
		joinLastChange(tables) + joinSalePayments(tables) + " WHERE o.id IN " + inList
}

// orderRow is a row of selectOrders.
type orderRow struct {
	order        station.Order // without its ID, tickets and payments
	ticket       station.Ticket
	paymentIndex int
	payment      station.Payment
}

func (r *orderRow) fields() []any { return append(ticketFields(&r.ticket), r.orderFields()...) }

func (r *orderRow) orderFields() []any {
	order := &r.order
	return slices.Concat(
		[]any{&order.Total, &order.Buyer.Name, &order.Buyer.Phone, &order.Pickup.Code},
		metadataFields(&order.Sold),
		metadataFields(&order.Collected),
		[]any{&r.paymentIndex, &r.payment.Method, &r.payment.Amount, &r.payment.Reference, &r.payment.Rounding},
	)
}

// orderSet maps IDs to their orders.
type orderSet map[station.OrderID]*station.Order

// listOrders returns those of the orders with ids that exist, in the order of ids.
func listOrders(ctx context.Context, db sqldb.Querier, ids []station.OrderID) ([]station.Order, error) {
	orders, err := loadOrderSet(ctx, db, ids)
	if err != nil {
		return nil, err
	}
	return orders.copyOrders(ids), nil
}

// loadOrderSet reads the orders with ids. It reads the archive only for those that the live tables lack.
func loadOrderSet(ctx context.Context, db sqldb.Querier, ids []station.OrderID) (orderSet, error) {
	orders := make(orderSet, len(ids))
	for _, includeArchive := range []bool{false, true} {
		if err := orders.loadMissing(ctx, db, ids, includeArchive); err != nil {
			return nil, fmt.Errorf("read orders: %w", err)
		}
	}
	if err := orders.loadTicketless(ctx, db, ids); err != nil {
		return nil, fmt.Errorf("read orders without tickets: %w", err)
	}
	if err := orders.loadExtras(ctx, db); err != nil {
		return nil, fmt.Errorf("read extras: %w", err)
	}
	for _, order := range orders {
		slices.SortFunc(order.Tickets, func(a, b station.Ticket) int {
			return cmp.Or(a.Sold.At.Compare(b.Sold.At), cmp.Compare(a.Number, b.Number))
		})
	}
	return orders, nil
}

// loadMissing adds those of the orders with ids that s does not have yet.
func (s orderSet) loadMissing(ctx context.Context, db sqldb.Querier, ids []station.OrderID, includeArchive bool) error {
	missingIDs := slices.DeleteFunc(slices.Clone(ids), func(id station.OrderID) bool { return s[id] != nil })
	slices.Sort(missingIDs)
	for chunk := range slices.Chunk(slices.Compact(missingIDs), maxInListLength) {
		inList, args := sqldb.BuildInList(chunk)
		buildQuery := func(tables tableSet) string { return selectOrders(tables, inList) }
		query := buildQuery(liveTables)
		if includeArchive {
			query, args = unionWithArchive(buildQuery, args...)
		}
		for row, err := range sqldb.ScanRows(ctx, db, (*orderRow).fields, query, args...) {
			if err != nil {
				return err
			}
			s.addRow(&row)
		}
	}
	return nil
}

func (s orderSet) addRow(row *orderRow) {
	order := s[row.ticket.Order]
	if order == nil {
		order = new(row.order)
		order.ID = row.ticket.Order
		s[order.ID] = order
	}
	if row.paymentIndex == 0 && row.ticket.Number != 0 { // The ticket is repeated for each payment.
		order.Tickets = append(order.Tickets, row.ticket)
	}
	for len(order.Payments) <= row.paymentIndex {
		order.Payments = append(order.Payments, station.Payment{})
	}
	order.Payments[row.paymentIndex] = row.payment
}

// copyOrders returns deep copies of those of the orders with ids that s has, in the order of ids.
func (s orderSet) copyOrders(ids []station.OrderID) []station.Order {
	orders := make([]station.Order, 0, len(ids))
	for _, id := range ids {
		if s[id] == nil {
			continue
		}
		order := *s[id]
		order.Tickets = slices.Clone(order.Tickets)
		order.Extras = slices.Clone(order.Extras)
		order.Payments = slices.Clone(order.Payments)
		orders = append(orders, order)
	}
	return orders
}
