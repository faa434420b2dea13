package integration

import (
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"wicket/cmd/wickettest"
	"wicket/station"
)

// A firewall or an overloaded server can reset connections while it accepts new ones, so the breaker stays up.
func TestConnectionReset_NeverInternalError(t *testing.T) {
	t.Parallel()
	const (
		callInterval      = time.Millisecond
		resetInterval     = 10 * time.Millisecond
		roundCount        = 3
		maxResetsPerRound = 50
	)
	ctx := t.Context()
	cluster := wickettest.NewCluster(t, wickettest.Options{Backend: wickettest.BackendMySQL, SeatCount: 200})
	channel := cluster.AddNode("C1", station.TerminalChannel)
	ride := cluster.FindRide("A", "C", oneDay)
	disconnectRedis(channel) // Holds then use the ledger too.
	existingOrder := channel.MustSell(ride, 1)

	operations := map[string]func() error{
		"HoldSeats and ReleaseHold": func() error {
			hold, err := channel.HoldSeats(ctx, newHoldRequest(ride, 1))
			if err != nil {
				return err
			}
			return channel.ReleaseHold(ctx, station.Actor{}, hold.ID)
		},
		"Sell and Refund": func() error {
			order, err := channel.Sell(ctx, wickettest.NewSaleRequest(ride, 1))
			if err != nil {
				return err
			}
			return getError(channel.Refund(ctx, newRefundRequest(order.Tickets...)))
		},
		"CancelKey": func() error {
			return getError(channel.CancelKey(ctx, station.Actor{}, station.NewIdempotencyKey()))
		},
		"FindOrderByKey": func() error {
			return getError(channel.FindOrderByKey(ctx, station.Actor{}, station.NewIdempotencyKey()))
		},
		"GetOrder": func() error {
			return getError(channel.Queries.GetOrder(ctx, station.Actor{}, existingOrder.ID))
		},
		"GetAvailability": func() error { return getError(channel.GetAvailability(ctx, ride.ID, "A", "C")) },
	}
	var callers sync.WaitGroup
	var isStopped atomic.Bool
	stopCallers := func() {
		isStopped.Store(true)
		callers.Wait()
	}
	defer stopCallers()
	for name, operation := range operations {
		callers.Go(func() {
			for !isStopped.Load() {
				err := operation()
				if !assert.NotEqual(t, station.CodeInternal, station.GetErrorCode(err), "%s: %v", name, err) {
					return
				}
				time.Sleep(callInterval)
			}
		})
	}
	// A reset during a probe trips the breaker, which ends the round.
	for range roundCount {
		channel.WaitForMode(station.ModeNoRedis)
		for resetCount := 0; resetCount < maxResetsPerRound && channel.App.Client.LedgerBreaker.IsUp(); resetCount++ {
			time.Sleep(resetInterval)
			channel.MySQLProxy.Disconnect()
			channel.MySQLProxy.Restore()
		}
	}
	stopCallers()
	channel.Reconnect()
	requireAuditPasses(t, cluster)
}
