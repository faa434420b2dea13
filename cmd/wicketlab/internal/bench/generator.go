package bench

import (
	"errors"
	"strconv"
	"sync/atomic"

	"wicket/cmd/wicketlab/internal/harness"
)

// defaultSpread is the number of departures over which clients are spread at a time.
const defaultSpread = 20

var errTimetableSoldOut = errors.New("the timetable is sold out, which is faster than the benchmark allows for")

// orderGenerator yields orders of one ticket, exactly seatCount for each departure.
// It fills spread departures round-robin, then the next spread. It is safe for concurrent use.
type orderGenerator struct {
	departures  []string
	seatCount   int
	spread      int
	origin      string
	destination string
	orderCount  atomic.Int64
}

// newOrderGenerator returns a generator of orders for the full route of departures.
func (f *fixture) newOrderGenerator(departures []string, spread int) *orderGenerator {
	return &orderGenerator{
		departures:  departures,
		seatCount:   f.Timetable.SeatCount,
		spread:      spread,
		origin:      harness.Stops[0],
		destination: harness.Stops[f.Timetable.LegCount],
	}
}

// newFutureOrders returns the default workload, whose departures have no allotments.
func (f *fixture) newFutureOrders() *orderGenerator {
	return f.newOrderGenerator(f.futureDepartures, defaultSpread)
}

// newTodayOrders returns a workload that a kiosk can sell offline, from its allotments.
func (f *fixture) newTodayOrders() *orderGenerator {
	return f.newOrderGenerator(f.todayDepartures, defaultSpread)
}

// nextOrder returns the idempotency key and the ride of the next order.
func (g *orderGenerator) nextOrder() (key string, ride harness.Ride, err error) {
	orderIndex := int(g.orderCount.Add(1) - 1)
	fullDepartureCount := orderIndex / (g.seatCount * g.spread) * g.spread
	departureIndex := fullDepartureCount + orderIndex%g.spread
	if departureIndex >= len(g.departures) {
		return "", harness.Ride{}, errTimetableSoldOut
	}
	departure := g.departures[departureIndex]
	ride = harness.Ride{Departure: departure, From: g.origin, To: g.destination}
	return departure + "-" + strconv.Itoa(orderIndex), ride, nil
}

// sellFunc sells one ticket for ride under the idempotency key.
type sellFunc func(key string, ride harness.Ride) error

// newVariant returns a variant that passes each order to sell.
func (g *orderGenerator) newVariant(name string, sell sellFunc) variant {
	return variant{name: name, request: func(int) error {
		key, ride, err := g.nextOrder()
		if err != nil {
			return err
		}
		return sell(key, ride)
	}}
}
