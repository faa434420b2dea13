// Package baseline is what the benchmarks compare Wicket with: the textbook way to sell a ticket on Redis and
// MySQL. Each sale is SETNX, a hold script, two INCRs, one transaction and a confirm script. The benchmarks'
// output calls it "recipe".
//
// It writes the same rows of orders, tickets, seats and payments as Wicket, to tables copied from
// the ledger's. It has no journal, no register of numbers and no offline mode.
package baseline

import (
	"context"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/go-sql-driver/mysql"
	"github.com/redis/go-redis/v9"

	"wicket/cmd/wicketlab/internal/harness"
	"wicket/station"
)

const (
	poolSize          = 64 // connections to each server
	idempotencyKeyTTL = 24 * time.Hour
	holdTTL           = 15 * time.Minute
)

var (
	//go:embed hold.lua
	holdSource string
	//go:embed confirm.lua
	confirmSource string

	holdScript    = redis.NewScript(holdSource)
	confirmScript = redis.NewScript(confirmSource)
)

// Server sells tickets. It is safe for concurrent use.
type Server struct {
	db        *sql.DB
	redis     *redis.Client
	seatCount int
}

// Open prepares connections to servers. Every departure has seatCount seats.
func Open(servers harness.Servers, seatCount int) (*Server, error) {
	redisOptions, err := redis.ParseURL(servers.Redis)
	if err != nil {
		return nil, fmt.Errorf("parse the Redis URL: %w", err)
	}
	redisOptions.PoolSize = poolSize
	mysqlConfig, err := mysql.ParseDSN(servers.MySQL)
	if err != nil {
		return nil, fmt.Errorf("parse the MySQL DSN: %w", err)
	}
	mysqlConfig.InterpolateParams = true
	connector, err := mysql.NewConnector(mysqlConfig)
	if err != nil {
		return nil, fmt.Errorf("create the MySQL connector: %w", err)
	}
	db := sql.OpenDB(connector)
	db.SetMaxOpenConns(poolSize)
	db.SetMaxIdleConns(poolSize)
	return &Server{db: db, redis: redis.NewClient(redisOptions), seatCount: seatCount}, nil
}

// Close releases the connections.
func (s *Server) Close() error { return errors.Join(s.db.Close(), s.redis.Close()) }

// Sell sells one ticket under the idempotency key. It returns a *harness.APIError if it rejects request.
func (s *Server) Sell(ctx context.Context, key string, request harness.OrderRequest) (Order, error) {
	sale, err := newSale(request)
	if err != nil {
		return Order{}, err
	}
	idempotencyKey := "recipe:key:" + key
	isNewKey, err := s.redis.SetNX(ctx, idempotencyKey, "", idempotencyKeyTTL).Result()
	if err != nil {
		return Order{}, fmt.Errorf("store the idempotency key: %w", err)
	}
	if !isNewKey {
		return Order{}, &harness.APIError{Code: "key_reused", Detail: key}
	}
	holdsKey := "recipe:holds:" + request.Departure
	sale.seat, err = s.holdSeat(ctx, holdsKey, key, &sale)
	if err != nil {
		return Order{}, errors.Join(err, s.redis.Del(ctx, idempotencyKey).Err())
	}
	if err := s.allocateNumbers(ctx, &sale); err != nil {
		return Order{}, err
	}
	if err := s.insertSale(ctx, &sale); err != nil {
		return Order{}, err
	}
	err = confirmScript.Run(ctx, s.redis, []string{holdsKey, idempotencyKey}, key, int64(sale.orderID)).Err()
	if err != nil {
		return Order{}, fmt.Errorf("confirm the hold: %w", err)
	}
	return sale.toOrder(), nil
}

// holdSeat holds the first seat that is free on all legs of sale, and returns its number.
func (s *Server) holdSeat(ctx context.Context, holdsKey, holdName string, sale *sale) (int, error) {
	keys := []string{holdsKey}
	for leg := sale.legs.From; leg < sale.legs.To; leg++ {
		keys = append(keys, "recipe:seats:"+sale.request.Departure+":"+strconv.Itoa(leg))
	}
	expiresAtMillis := sale.soldAt.Add(holdTTL).UnixMilli()
	seat, err := holdScript.Run(ctx, s.redis, keys, s.seatCount, holdName, expiresAtMillis).Int()
	if err != nil {
		return 0, fmt.Errorf("hold a seat: %w", err)
	}
	if seat == 0 {
		return 0, &harness.APIError{Code: "sold_out", Detail: sale.request.Departure}
	}
	return seat, nil
}

// allocateNumbers sets sale.orderID and sale.ticketNumber. It sends both INCRs in one round trip.
func (s *Server) allocateNumbers(ctx context.Context, sale *sale) error {
	pipeline := s.redis.Pipeline()
	orderCounter := pipeline.Incr(ctx, "recipe:orders")
	ticketCounter := pipeline.Incr(ctx, "recipe:tickets")
	if _, err := pipeline.Exec(ctx); err != nil {
		return fmt.Errorf("allocate numbers: %w", err)
	}
	sale.orderID = station.NewOrderID(sale.soldAt, uint32(orderCounter.Val()))
	sale.ticketNumber = station.TicketNumber(ticketCounter.Val())
	return nil
}
