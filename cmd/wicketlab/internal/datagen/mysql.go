package datagen

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	_ "github.com/go-sql-driver/mysql"
	"golang.org/x/sync/errgroup"

	"wicket/station"
	"wicket/store/sqldb"
)

// warmUpQueries each scan one table or index.
var warmUpQueries = []string{
	"SELECT SUM(total) FROM orders",
	"SELECT SUM(fare) FROM tickets",
	"SELECT SUM(order_id) FROM tickets FORCE INDEX (tickets_by_order)",
	"SELECT SUM(amount) FROM payments",
	"SELECT SUM(fee) FROM changes",
	"SELECT SUM(order_id) FROM order_terms",
	"SELECT SUM(tail) FROM orders FORCE INDEX (orders_by_tail)",
	"SELECT SUM(seq) FROM entries FORCE INDEX (entries_by_key)",
}

func openDatabase(dsn string) (*sql.DB, error) {
	db, err := sql.Open("mysql", dsn+"?multiStatements=true")
	return db, station.WrapError("open MySQL", err)
}

// execScript runs statements that are separated by semicolons.
func execScript(ctx context.Context, dsn, script string) error {
	db, err := openDatabase(dsn)
	if err != nil {
		return err
	}
	defer db.Close()
	_, err = db.ExecContext(ctx, script)
	return station.WrapError(script, err)
}

// analyzeTables updates the optimizer's statistics of every table in the database.
func analyzeTables(ctx context.Context, dsn string) error {
	db, err := openDatabase(dsn)
	if err != nil {
		return err
	}
	defer db.Close()
	tables, err := sqldb.QueryAll(ctx, db, func(table *string) []any { return []any{table} }, "SHOW TABLES")
	if err != nil {
		return fmt.Errorf("list the tables: %w", err)
	}
	_, err = db.ExecContext(ctx, "ANALYZE TABLE `"+strings.Join(tables, "`, `")+"`")
	return station.WrapError("analyze the tables", err)
}

// warmBufferPool reads the orders' tables, and the indexes that sales write at random positions.
// A server that has run for a while has those in its buffer pool.
func warmBufferPool(ctx context.Context, db *sql.DB) error {
	var scans errgroup.Group
	for _, query := range warmUpQueries {
		scans.Go(func() error {
			_, err := db.ExecContext(ctx, "DO ("+query+")")
			return station.WrapError(query, err)
		})
	}
	return scans.Wait()
}
