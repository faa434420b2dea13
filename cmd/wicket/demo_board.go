package main

import (
	"context"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"wicket/cmd/internal/app"
	"wicket/station"
	"wicket/station/complaint"
	"wicket/station/pos"
	"wicket/station/sample"
	"wicket/station/storage"
	"wicket/station/ticketing"
	"wicket/tui/board"
)

const (
	demoHistoryDays  = 21
	demoSaleInterval = 3 * time.Second
	// demoSaleHorizon is how far ahead the departures of the live sales are.
	demoSaleHorizon = 2 * time.Hour
)

// runDemoBoard generates demoHistoryDays of sales, and goes on selling while the board is open.
func (c *cli) runDemoBoard(ctx context.Context, application *app.App) error {
	sellers, err := c.addDemoSellers(ctx, application)
	if err != nil {
		return err
	}
	if err := c.seedDemoHistory(ctx, application, sellers); err != nil {
		return err
	}
	stopActivity, err := startDemoActivity(ctx, application, sellers)
	if err != nil {
		return err
	}
	defer stopActivity()

	config := c.newBoardConfig(application)
	config.Operator, _ = application.Client.Catalog().FindOperator(demoSupervisorID)
	config.WelcomeMessage = c.language.T("Demo: 1 to 8 turn the pages, and Ctrl+C quits. You are %s, with PIN %s.",
		demoSupervisorID, demoPIN)
	return board.Run(ctx, config)
}

// addDemoSellers registers the simulated terminals and their clerks. The last one is the online channel.
func (c *cli) addDemoSellers(ctx context.Context, application *app.App) ([]*sample.Seller, error) {
	stops := application.Client.Catalog().Timetable.Stops
	clerk, _ := application.Client.Catalog().FindOperator(demoClerkID)
	var sellers []*sample.Seller
	for _, spec := range []struct {
		name      string
		kind      station.TerminalKind
		stopIndex int
		actor     station.Actor
	}{
		{"W2", station.TerminalWindow, 0, station.Actor{Operator: demoClerkID}},
		{"W3", station.TerminalWindow, 1, station.Actor{Operator: "08"}},
		{"W4", station.TerminalWindow, 2, station.Actor{Operator: "09"}},
		{"K1", station.TerminalKiosk, 4, station.Actor{Seller: "kiosk"}},
		{"WEB", station.TerminalChannel, 0, station.Actor{Seller: "web"}},
	} {
		if operatorID := spec.actor.Operator; operatorID != "" && operatorID != demoClerkID {
			clerk.ID = operatorID
			clerk.Name = c.language.T("Clerk %s", operatorID)
			if err := application.Admin.PutOperator(ctx, station.Actor{}, clerk); err != nil {
				return nil, err
			}
		}
		stopID := stops[spec.stopIndex].ID
		terminal, err := application.Admin.AddTerminal(ctx, station.Actor{}, spec.name, spec.kind, stopID)
		if err != nil {
			return nil, err
		}
		sellers = append(sellers, &sample.Seller{Terminal: terminal, Actor: spec.actor})
	}
	return sellers, nil
}

// seedDemoHistory commits generated sales for sellers, closes yesterday, issues statements, dispatches the next
// buses, and opens a complaint about an online order.
func (c *cli) seedDemoHistory(ctx context.Context, application *app.App, sellers []*sample.Seller) error {
	sample.GenerateSales(application.Client.Catalog(), sellers, demoHistoryDays, application.Client.Now())
	for _, seller := range sellers {
		fence := storage.Fence{Writer: seller.ID, CommitSeq: 1, Revision: station.AnyRevision}
		if err := application.Ledger.Apply(ctx, fence, seller.Entries); err != nil {
			return station.WrapError("commit the demo's sales", err)
		}
	}
	supervisor := station.Actor{Operator: demoSupervisorID}
	if err := application.Reports.CloseDay(ctx, supervisor, application.Client.Today().Add(-1)); err != nil {
		return err
	}
	if err := seedDemoStatements(ctx, application); err != nil {
		return err
	}
	if err := seedDemoStages(ctx, application); err != nil {
		return err
	}
	onlineEntries := sellers[len(sellers)-1].Entries
	orderID := onlineEntries[len(onlineEntries)/2].OrderID
	text := c.language.T("The bus left early.")
	return application.Complaints.RecordAction(ctx, supervisor, orderID, complaint.ActionOpen, text)
}

// startDemoActivity starts sales, and runs simulateActivity in the background until stop is called.
func startDemoActivity(ctx context.Context, application *app.App, sellers []*sample.Seller) (stop func(), err error) {
	sales, err := application.StartSales()
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(ctx)
	var background sync.WaitGroup
	background.Go(func() { simulateActivity(ctx, sales, application.Client.Ledger, sellers) })
	return func() {
		cancel()
		background.Wait()
	}, nil
}

// simulateActivity sends the heartbeats of sellers and makes one real sale every demoSaleInterval,
// until ctx is done. It ignores errors, since a rejected sale does not harm the demo.
func simulateActivity(
	ctx context.Context, sales *pos.Service, heartbeats storage.HeartbeatStore, sellers []*sample.Seller,
) {
	ticks := time.Tick(demoSaleInterval)
	for {
		for _, seller := range sellers {
			heartbeat := station.Heartbeat{Terminal: seller.ID, Running: true, Mode: station.ModeOnline}
			_ = heartbeats.SaveHeartbeat(ctx, heartbeat)
		}
		select {
		case <-ctx.Done():
			return
		case <-ticks:
			sellRandomTicket(ctx, sales)
		}
	}
}

func sellRandomTicket(ctx context.Context, sales *pos.Service) {
	now := sales.Now()
	departures := sales.Catalog().ListDeparturesFrom(sales.Terminal.Station, now, now.Add(demoSaleHorizon))
	departures = slices.DeleteFunc(departures, (*station.Departure).IsCancelled)
	if len(departures) == 0 {
		return
	}
	ride := departures[rand.N(len(departures))].FullRoute()
	_, _ = sales.Sell(ctx, ticketing.SaleRequest{
		Key:        station.NewIdempotencyKey(),
		Departure:  ride.ID,
		From:       ride.From(),
		To:         ride.To(),
		Passengers: make([]ticketing.Passenger, 1),
		Payments:   []station.Payment{{Method: station.MethodCard}},
	})
}
