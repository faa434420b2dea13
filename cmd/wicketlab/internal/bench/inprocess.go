package bench

import (
	"context"

	"wicket/cmd/internal/app"
	"wicket/cmd/wicketlab/internal/harness"
	"wicket/station"
	"wicket/station/pos"
	"wicket/station/ticketing"
)

// measureInProcess calls the sales service directly, with the terminal's background jobs running as usual.
func (e *environment) measureInProcess(ctx context.Context) error {
	fixture, err := e.createFixture(ctx, e.sizeComparisonTimetable(defaultSeatCount))
	if err != nil {
		return err
	}
	baselineServer, _, err := e.openBaseline(ctx, fixture)
	if err != nil {
		return err
	}
	dataDir, err := fixture.AddTerminal(
		ctx, e.newUniqueName("K"), harness.Stops[0], harness.TerminalKiosk, fixture.Servers)
	if err != nil {
		return err
	}
	kioskApp, err := e.openApp(dataDir.Path)
	if err != nil {
		return err
	}
	service, err := kioskApp.StartSales()
	if err != nil {
		return err
	}
	sellOnBaseline := func(key string, ride harness.Ride) error {
		_, err := baselineServer.Sell(context.Background(), key, harness.OrderRequest{
			Ride:       ride,
			Passengers: []harness.Passenger{{FareType: "full"}},
			Payment:    harness.Payment{Method: "card"},
		})
		return err
	}
	return e.compareVariants(ctx, e.ClientCounts,
		fixture.newFutureOrders().newVariant("recipe", sellOnBaseline),
		fixture.newFutureOrders().newVariant("wicket", newSellFunc(service, "seller")))
}

// openApp opens a data directory in this process, until e.cleanups runs.
func (e *environment) openApp(dir string) (*app.App, error) {
	terminalApp, err := app.Open(dir, app.Options{})
	if err != nil {
		return nil, err
	}
	e.cleanups.Push(func() { terminalApp.Close() })
	return terminalApp, nil
}

// newSellFunc returns a function that sells a full fare through service, paid by card.
func newSellFunc(service *pos.Service, seller string) sellFunc {
	return func(key string, ride harness.Ride) error {
		departure, err := station.ParseDepartureID(ride.Departure)
		if err != nil {
			return err
		}
		_, err = service.Sell(context.Background(), ticketing.SaleRequest{
			Actor:      station.Actor{Seller: seller},
			Key:        station.IdempotencyKey(key),
			Departure:  departure,
			From:       station.StopID(ride.From),
			To:         station.StopID(ride.To),
			Passengers: []ticketing.Passenger{{FareType: station.FareFull}},
			Payments:   []station.Payment{{Method: station.MethodCard}},
		})
		return err
	}
}
