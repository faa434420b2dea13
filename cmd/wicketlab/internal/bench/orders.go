package bench

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"sync"
	"time"

	"wicket/cmd/wicketlab/internal/harness"
)

// The baseline can only sell, so the scenarios in this file are compared with Wicket's own plain sales.

func (e *environment) measureHolds(ctx context.Context) error {
	fixture, kiosk, err := e.createKioskFixture(ctx, e.sizeComparisonTimetable(defaultSeatCount))
	if err != nil {
		return err
	}
	pool := newConnPool(e.maxClientCount(), kiosk.Client)
	orders := fixture.newFutureOrders()
	holds := pool.newVariant("hold and confirm", func(conn *httpConn) error {
		key, ride, err := orders.nextOrder()
		if err != nil {
			return err
		}
		holdID, err := conn.holdSeat(ride)
		if err != nil {
			return err
		}
		_, err = conn.createOrder(key, ride, holdID)
		return err
	})
	return e.compareVariants(ctx, e.ClientCounts, pool.newSalesVariant("sale", orders), holds)
}

// measureRefunds refunds the tickets that the sales variant has sold. An iteration ends early if none are left.
func (e *environment) measureRefunds(ctx context.Context) error {
	fixture, kiosk, err := e.createKioskFixture(ctx, e.sizeComparisonTimetable(defaultSeatCount))
	if err != nil {
		return err
	}
	pool := newConnPool(e.maxClientCount(), kiosk.Client)
	orders := fixture.newFutureOrders()
	var refundable orderQueue
	sales := pool.newVariant("sale", func(conn *httpConn) error {
		response, err := conn.createNextOrder(orders)
		if err != nil {
			return err
		}
		refundable.push(response)
		return nil
	})
	refunds := pool.newVariant("refund", func(conn *httpConn) error {
		number, err := refundable.popTicketNumber()
		if err != nil {
			return err
		}
		_, err = conn.sendRequest(http.MethodPost, "/v1/tickets/"+number+"/refund", "refund-"+number, "{}")
		return err
	})
	refunds.setUp = func() error {
		_, err := sales.runIteration(ctx, e.maxClientCount(), e.IterationDuration/2)
		return err
	}
	return e.compareVariants(ctx, e.ClientCounts, sales, refunds)
}

// orderQueue holds the undecoded responses to sales whose tickets have not been refunded.
type orderQueue struct {
	mu        sync.Mutex
	responses []string
}

func (q *orderQueue) push(response []byte) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.responses = append(q.responses, string(response))
}

// popTicketNumber removes the oldest order and returns its ticket's number, or errWorkloadDone if q is empty.
func (q *orderQueue) popTicketNumber() (string, error) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if len(q.responses) == 0 {
		return "", errWorkloadDone
	}
	response := q.responses[0]
	q.responses = q.responses[1:]
	var order struct{ Tickets [1]struct{ Number string } }
	if err := json.Unmarshal([]byte(response), &order); err != nil {
		return "", fmt.Errorf("decode an order: %w", err)
	}
	return order.Tickets[0].Number, nil
}

// measureDepartureSearch lists today's departures, each of which has allotted seats to count.
func (e *environment) measureDepartureSearch(ctx context.Context) error {
	fixture, kiosk, err := e.createKioskFixture(ctx, e.sizeComparisonTimetable(defaultSeatCount))
	if err != nil {
		return err
	}
	query := url.Values{
		"from": {harness.Stops[0]},
		"to":   {harness.Stops[e.LegCount]},
		"date": {fixture.Timetable.FormatDate(0)},
	}
	path := "/v1/departures?" + query.Encode()
	pool := newConnPool(e.maxClientCount(), kiosk.Client)
	searches := pool.newVariant(fmt.Sprint("search of ", departuresToday), func(conn *httpConn) error {
		_, err := conn.sendRequest(http.MethodGet, path, "", "")
		return err
	})
	return e.compareVariants(ctx, e.ClientCounts, pool.newSalesVariant("sale", fixture.newFutureOrders()), searches)
}

// measureAllotted fills today's buses, of which the kiosk has most seats as its allotment.
func (e *environment) measureAllotted(ctx context.Context) error {
	const maxAllottedSalesPerSecond = 7000 // A larger allotment would only take longer to grant.
	salesDuration := e.IterationDuration * time.Duration(e.RoundCount+1)
	size := e.sizeTimetable(defaultSeatCount, salesDuration)
	size.DeparturesToday = int(salesDuration.Seconds()*maxAllottedSalesPerSecond)/defaultSeatCount + defaultSpread
	fixture, kiosk, err := e.createKioskFixture(ctx, size)
	if err != nil {
		return err
	}
	pool := newConnPool(e.maxClientCount(), kiosk.Client)
	return e.compareVariants(ctx, []int{e.maxClientCount()},
		pool.newSalesVariant("sale", fixture.newFutureOrders()),
		pool.newSalesVariant("allotted", fixture.newTodayOrders()))
}
