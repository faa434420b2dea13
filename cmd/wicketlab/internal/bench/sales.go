package bench

import (
	"context"
	"strconv"
	"sync/atomic"

	"wicket/cmd/wicketlab/internal/harness"
)

// largeSeatCount keeps all clients on one departure for longer than their requests take.
const largeSeatCount = 1000

// variantBuilder returns a variant that sends a workload on fixture's departures through pool.
type variantBuilder func(name string, fixture *fixture, pool connPool) variant

func (e *environment) measureHTTP(ctx context.Context) error {
	buildVariant := func(name string, fixture *fixture, pool connPool) variant {
		return pool.newSalesVariant(name, fixture.newFutureOrders())
	}
	return e.compareWithBaseline(ctx, e.ClientCounts, defaultSeatCount, buildVariant)
}

func (e *environment) measureOneDeparture(ctx context.Context) error {
	buildVariant := func(name string, fixture *fixture, pool connPool) variant {
		return pool.newSalesVariant(name, fixture.newOrderGenerator(fixture.futureDepartures, 1))
	}
	return e.compareWithBaseline(ctx, []int{e.maxClientCount()}, largeSeatCount, buildVariant)
}

// measureSoldOut sends every order to one departure, which the warm-up sells out.
func (e *environment) measureSoldOut(ctx context.Context) error {
	buildVariant := func(name string, fixture *fixture, pool connPool) variant {
		_, ride, _ := fixture.newFutureOrders().nextOrder() // The first order cannot fail.
		var lastKey atomic.Int64
		return pool.newVariant(name, func(conn *httpConn) error {
			_, err := conn.createOrder(strconv.FormatInt(lastKey.Add(1), 10), ride, "")
			if harness.GetErrorCode(err) == "sold_out" {
				return nil
			}
			return err
		})
	}
	return e.compareWithBaseline(ctx, e.ClientCounts, defaultSeatCount, buildVariant)
}

// compareWithBaseline sends the same workload to the baseline's server and to a kiosk.
func (e *environment) compareWithBaseline(
	ctx context.Context, clientCounts []int, seatCount int, buildVariant variantBuilder,
) error {
	fixture, kiosk, err := e.createKioskFixture(ctx, e.sizeComparisonTimetable(seatCount))
	if err != nil {
		return err
	}
	baselineClient, err := e.startBaselineProcess(ctx, fixture)
	if err != nil {
		return err
	}
	return e.compareVariants(ctx, clientCounts,
		buildVariant("recipe", fixture, newConnPool(e.maxClientCount(), baselineClient)),
		buildVariant("wicket", fixture, newConnPool(e.maxClientCount(), kiosk.Client)))
}

// measureManyTerminals stops the kiosks for the baseline's iterations, which their polling would slow down.
func (e *environment) measureManyTerminals(ctx context.Context) error {
	fixture, err := e.createFixture(ctx, e.sizeComparisonTimetable(defaultSeatCount))
	if err != nil {
		return err
	}
	baselineClient, err := e.startBaselineProcess(ctx, fixture)
	if err != nil {
		return err
	}
	kiosks := make([]*harness.Terminal, e.TerminalCount)
	kioskClients := make([]*harness.Client, e.TerminalCount)
	for i := range kiosks {
		kiosks[i], err = e.startKiosk(ctx, fixture, fixture.Servers)
		if err != nil {
			return err
		}
		kioskClients[i] = kiosks[i].Client
	}

	baselineSales := newConnPool(e.TerminalCount, baselineClient).newSalesVariant("recipe", fixture.newFutureOrders())
	baselineSales.setUp = func() error {
		for _, kiosk := range kiosks {
			kiosk.Kill() // A graceful stop would release and reacquire every allotment between iterations.
		}
		return nil
	}
	wicketSales := newConnPool(e.TerminalCount, kioskClients...).newSalesVariant("wicket", fixture.newFutureOrders())
	wicketSales.setUp = func() error {
		if err := restartKiosks(ctx, kiosks); err != nil {
			return err
		}
		// Warm the new processes up, since the baseline's has run since its first iteration.
		_, err := runLoad(ctx, e.TerminalCount, e.IterationDuration, wicketSales.request)
		return err
	}
	return e.compareVariants(ctx, []int{e.TerminalCount}, baselineSales, wicketSales)
}

// restartKiosks starts each of kiosks that is not running, and waits until it is ready.
func restartKiosks(ctx context.Context, kiosks []*harness.Terminal) error {
	for _, kiosk := range kiosks {
		if err := kiosk.Start(); err != nil {
			return err
		}
		if err := waitForStatus(ctx, kiosk, isReadyOnline); err != nil {
			return err
		}
	}
	return nil
}
