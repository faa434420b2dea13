package bench

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/redis/go-redis/v9"

	"wicket/station"
)

// measureNumbers compares three ways to allocate ticket numbers, without a sale. It shows why the counter is in Redis.
func (e *environment) measureNumbers(ctx context.Context) error {
	dsn, err := e.servers.MySQL.NewDatabase()
	if err != nil {
		return err
	}
	db, err := sql.Open("mysql", dsn+"?interpolateParams=true&multiStatements=true")
	if err != nil {
		return fmt.Errorf("open MySQL: %w", err)
	}
	defer db.Close()
	db.SetMaxIdleConns(e.maxClientCount())
	const createCounter = "CREATE TABLE counter (id INT PRIMARY KEY, number INT NOT NULL, version INT NOT NULL);" +
		"INSERT INTO counter VALUES (1, 0, 0)"
	if _, err := db.ExecContext(ctx, createCounter); err != nil {
		return fmt.Errorf("create the counter table: %w", err)
	}
	redisClient := redis.NewClient(&redis.Options{Addr: e.servers.Redis.Addr(), PoolSize: e.maxClientCount()})
	defer redisClient.Close()
	return e.compareVariants(ctx, e.ClientCounts,
		variant{name: "row lock", request: func(int) error { return incrementWithRowLock(ctx, db) }},
		variant{name: "version and retry", request: func(int) error { return incrementWithVersion(ctx, db) }},
		variant{name: "INCR", request: func(int) error { return redisClient.Incr(ctx, "counter").Err() }})
}

func incrementWithRowLock(ctx context.Context, db *sql.DB) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return fmt.Errorf("begin a transaction: %w", err)
	}
	defer tx.Rollback()
	var number int
	if err := tx.QueryRowContext(ctx, "SELECT number FROM counter WHERE id = 1 FOR UPDATE").Scan(&number); err != nil {
		return fmt.Errorf("lock the counter: %w", err)
	}
	if _, err := tx.ExecContext(ctx, "UPDATE counter SET number = ? WHERE id = 1", number+1); err != nil {
		return fmt.Errorf("update the counter: %w", err)
	}
	return station.WrapError("commit the counter", tx.Commit())
}

// incrementWithVersion uses optimistic locking. It terminates because each failed update means another succeeded.
func incrementWithVersion(ctx context.Context, db *sql.DB) error {
	for {
		var number, version int
		row := db.QueryRowContext(ctx, "SELECT number, version FROM counter WHERE id = 1")
		if err := row.Scan(&number, &version); err != nil {
			return fmt.Errorf("read the counter: %w", err)
		}
		result, err := db.ExecContext(ctx, "UPDATE counter SET number = ?, version = ? WHERE id = 1 AND version = ?",
			number+1, version+1, version)
		if err != nil {
			return fmt.Errorf("update the counter: %w", err)
		}
		rowCount, err := result.RowsAffected()
		if err != nil {
			return fmt.Errorf("count the updated rows: %w", err)
		}
		if rowCount == 1 {
			return nil
		}
	}
}
