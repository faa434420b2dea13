package shardtest

import (
	"context"
	"fmt"
	"strings"
	"time"

	"wicket/cmd/wicketlab/internal/harness"
	"wicket/store/testserver"
)

const (
	recoveryTimeout = time.Minute
	// shardErrorText is part of the message of a query that needs an unreachable shard.
	shardErrorText = "one of its shards is unreachable"
)

func (r *runner) startKiosk(ctx context.Context) error {
	dataDir, err := r.group.AddTerminal(ctx, "K1", harness.Stops[0], harness.TerminalKiosk, r.group.Servers)
	if err != nil {
		return err
	}
	token, err := dataDir.AddToken(ctx, "shop")
	if err != nil {
		return err
	}
	r.kiosk, err = dataDir.StartTerminal(token)
	if err != nil {
		return err
	}
	r.cleanups.Push(r.kiosk.Close)
	_, future, err := r.group.ListDepartures(ctx)
	if err != nil {
		return err
	}
	r.ride = harness.Ride{Departure: future[0], From: harness.Stops[0], To: harness.Stops[1]}
	if err := r.waitUntilOnline(ctx); err != nil {
		return err
	}
	return r.checkTodaysWork(ctx)
}

func (r *runner) waitUntilOnline(ctx context.Context) error {
	return testserver.WaitUntil(recoveryTimeout, func() error {
		status, err := r.kiosk.GetStatus(ctx)
		if err == nil && status.Mode != "online" {
			return fmt.Errorf("the kiosk is %s", status.Mode)
		}
		return err
	})
}

func (r *runner) checkFrozenShard(ctx context.Context) error {
	shard := r.spider.Shards[0]
	shard.Suspend()
	defer shard.Resume()
	return r.checkOutage(ctx)
}

// checkKilledShard also restarts the head, which then has to open its Spider tables without the shard.
func (r *runner) checkKilledShard(ctx context.Context) error {
	shard := r.spider.Shards[1]
	shard.Kill()
	if err := r.checkOutage(ctx); err != nil {
		return err
	}
	r.spider.Head.Kill()
	r.kiosk.Kill()
	for _, process := range []*testserver.Process{r.spider.Head.Process, r.kiosk.Process} {
		if err := process.Start(); err != nil {
			return err
		}
	}
	if err := r.waitUntilOnline(ctx); err != nil {
		return err
	}
	if err := r.checkOutage(ctx); err != nil {
		return fmt.Errorf("after a restart of the head: %w", err)
	}
	if err := shard.Start(); err != nil {
		return err
	}
	return testserver.WaitUntil(recoveryTimeout, func() error {
		_, err := r.group.AdminDir.Run(ctx, "report", "tickets", "--date", r.generator.getDate(1))
		return err
	})
}

// checkOutage checks that today's work goes on, and that the commands which need every shard name the cause.
func (r *runner) checkOutage(ctx context.Context) error {
	if err := r.checkTodaysWork(ctx); err != nil {
		return err
	}
	for _, args := range [][]string{
		{"report", "tickets", "--date", r.generator.getDate(1)},
		{"orders", "--carrier", "Lab Coach"},
		{"audit"},
	} {
		_, err := r.group.AdminDir.Run(ctx, args...)
		if err == nil {
			return fmt.Errorf("wicket %s succeeded without a shard", strings.Join(args, " "))
		}
		if !strings.Contains(err.Error(), shardErrorText) {
			return fmt.Errorf("the error does not name the shard: %w", err)
		}
	}
	return nil
}

// checkTodaysWork sells and refunds a ticket, and runs the commands that need no archived order.
// The refund succeeds only if the kiosk is online.
func (r *runner) checkTodaysWork(ctx context.Context) error {
	r.saleCount++
	key := fmt.Sprint("sale-", r.saleCount)
	request := harness.OrderRequest{
		Ride:       r.ride,
		Passengers: []harness.Passenger{{FareType: "full", Name: key}},
		Payment:    harness.Payment{Method: "card"},
	}
	order, err := r.kiosk.CreateOrder(ctx, key, request)
	if err != nil {
		return fmt.Errorf("sell: %w", err)
	}
	number := order.Tickets[0].Number
	if _, err := r.kiosk.RefundTicket(ctx, "refund-"+key, number); err != nil {
		return fmt.Errorf("refund: %w", err)
	}
	for _, args := range [][]string{
		{"find", number},
		{"find", order.ID},
		{"find", key},
		{"report", "daily"},
		{"report", "tickets"},
		{"report", "shifts"},
		{"report", "settlement"},
		{"report", "departure", r.ride.Departure},
	} {
		if _, err := r.group.AdminDir.Run(ctx, args...); err != nil {
			return err
		}
	}
	return r.kiosk.ReadEvents(ctx)
}
