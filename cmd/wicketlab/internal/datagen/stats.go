package datagen

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"wicket/station"
	"wicket/store/sqldb"
)

// DatasetStats describes the generated orders of a ledger.
type DatasetStats struct {
	OrderCount int
	LastDay    station.Date
	// SampleOrders is a random sample of the orders that a search can find. Only ID and Buyer are set.
	SampleOrders []station.Order
}

// ReadStats describes the generated orders, ignoring any that were sold since. It also warms the buffer pool.
func (d Dataset) ReadStats(ctx context.Context) (DatasetStats, error) {
	db, err := openDatabase(d.Servers.MySQL)
	if err != nil {
		return DatasetStats{}, err
	}
	defer db.Close()

	// Only generated tickets have this carrier, and its last one is on the last generated day.
	const lastDayQuery = "SELECT CEIL(number / ?) * ?, day FROM tickets WHERE carrier = ?" +
		" ORDER BY order_id DESC LIMIT 1"
	var stats DatasetStats
	row := db.QueryRowContext(ctx, lastDayQuery, OrdersPerDay, OrdersPerDay, FormatCarrierName(0))
	if err := row.Scan(&stats.OrderCount, &stats.LastDay); err != nil {
		return DatasetStats{}, fmt.Errorf("find the last generated day: %w", err)
	}
	if err := warmBufferPool(ctx, db); err != nil {
		return DatasetStats{}, err
	}
	stats.SampleOrders, err = sampleSearchableOrders(ctx, db)
	return stats, err
}

func sampleSearchableOrders(ctx context.Context, db *sql.DB) ([]station.Order, error) {
	const query = "SELECT id, buyer_name, buyer_phone FROM orders WHERE id > ? AND buyer_phone <> '' AND RAND() < 0.1"
	oldestID := station.NewOrderID(time.Now().AddDate(0, -station.SearchMonths, 1), 0)
	listFields := func(order *station.Order) []any { return []any{&order.ID, &order.Buyer.Name, &order.Buyer.Phone} }
	orders, err := sqldb.QueryAll(ctx, db, listFields, query, oldestID)
	if err != nil {
		return nil, fmt.Errorf("sample the orders: %w", err)
	}
	if len(orders) == 0 {
		return nil, errors.New("the ledger has no order that is recent enough to search for; generate another")
	}
	return orders, nil
}
