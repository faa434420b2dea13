package archive_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/report"
	"wicket/station/ticketing"
	"wicket/store/testserver"
	"wicket/sync/archive"
	"wicket/sync/audit"
)

func TestMain(m *testing.M) { testserver.RunTests(m) }

const (
	year                 = 2027
	lastDay station.Date = 20271231
	// timeUntilMarch advances the clock from lastDay to a date on which year is closed.
	timeUntilMarch = 65 * 24 * time.Hour
)

// fixture is a group with one kiosk, on the morning of lastDay.
type fixture struct {
	*wickettest.Cluster
	t     *testing.T
	kiosk *wickettest.Node
	ride  station.Ride // departs on lastDay
}

func runWithFixture(t *testing.T, backends []wickettest.Backend, test func(*testing.T, *fixture)) {
	t.Helper()
	wickettest.RunOnEachBackend(t, backends, func(t *testing.T, backend wickettest.Backend) {
		startTime := time.Date(year, time.December, 31, 0, 10, 0, 0, time.UTC)
		cluster := wickettest.NewCluster(t, wickettest.Options{Backend: backend, StartTime: startTime})
		test(t, &fixture{
			Cluster: cluster,
			t:       t,
			kiosk:   cluster.AddNode("K1", station.TerminalKiosk),
			ride:    cluster.FindRide("A", "C", 3*time.Hour),
		})
	})
}

func (f *fixture) newArchiver() archive.Archiver {
	return archive.Archiver{Client: f.AdminApp.Client, Ledger: f.AdminApp.Ledger}
}

// requireArchiveRun archives year, and checks the counts.
func (f *fixture) requireArchiveRun(expectedArchived, expectedRetained int) {
	f.t.Helper()
	result, err := f.newArchiver().Run(f.t.Context(), year)
	require.NoError(f.t, err)
	require.Equal(f.t, expectedArchived, result.ArchivedCount, "archived orders")
	require.Equal(f.t, expectedRetained, result.RetainedCount, "retained orders")
}

func (f *fixture) requireCleanAudit(expectedTicketCount int) {
	f.t.Helper()
	result, err := audit.Auditor{Client: f.AdminApp.Client, Ledger: f.AdminApp.Ledger}.Run(f.t.Context())
	require.NoError(f.t, err)
	require.Empty(f.t, result.Violations)
	require.Zero(f.t, result.OpenConflictCount)
	require.Equal(f.t, expectedTicketCount, result.TicketCount)
}

// sellConcurrently sells orderCount orders of one ticket, on departures that are too late to have allotments.
func (f *fixture) sellConcurrently(orderCount int) {
	f.t.Helper()
	const ordersPerDeparture = 40
	var sales errgroup.Group
	for i := range orderCount {
		ride := f.FindRide("A", "C", 7*time.Hour+time.Duration(i/ordersPerDeparture)*time.Hour)
		sales.Go(func() error {
			_, err := f.kiosk.Sell(f.t.Context(), wickettest.NewSaleRequest(ride, 1))
			return err
		})
	}
	require.NoError(f.t, sales.Wait())
}

func (f *fixture) refundTickets(actor station.Actor, numbers ...station.TicketNumber) {
	f.t.Helper()
	request := ticketing.RefundRequest{Actor: actor, Key: station.NewIdempotencyKey(), Tickets: numbers}
	_, err := f.kiosk.Refund(f.t.Context(), request)
	require.NoError(f.t, err)
}

// runAllQueries runs every kind of query that finds order, and returns the results by name. None may be empty.
func (f *fixture) runAllQueries(order station.Order, buyerPhone string) map[string]any {
	f.t.Helper()
	ctx := f.t.Context()
	results := map[string]any{"export": f.ListTickets()}
	addResult := func(name string, result any, err error) {
		f.t.Helper()
		require.NoError(f.t, err, name)
		require.NotEmpty(f.t, result, name)
		results[name] = result
	}

	id := order.ID.String()
	orderQueries := map[string]station.OrderQuery{
		"by ID":                 {ID: order.ID},
		"by ticket":             {Ticket: order.Tickets[1].Number},
		"by pickup code":        {Code: order.Pickup.Code},
		"by ID tail":            {Tail: id[len(id)-5:]},
		"by phone":              {Phone: buyerPhone},
		"by name and seller":    {Name: "passenger a", Seller: "shop"},
		"by carrier":            {Carrier: "Blue Coach"},
		"by carrier with limit": {Carrier: "Blue Coach", Limit: 2},
		"by seller":             {Seller: "shop"},
		"unfiltered":            {},
	}
	for name, query := range orderQueries {
		orders, err := f.AdminApp.Queries.FindOrders(ctx, query)
		addResult("orders "+name, orders, err)
	}
	departureTickets, err := f.AdminApp.Ledger.ListDepartureTickets(ctx, f.ride.ID)
	addResult("departure tickets", departureTickets, err)
	daily, err := f.AdminApp.Reports.BuildDaily(ctx, report.NewDayPeriod(lastDay))
	addResult("daily report", daily.Aggregate, err)
	err = f.AdminApp.Ledger.ReadSnapshot(ctx, func(snapshot report.Snapshot) error {
		earnings, err := snapshot.ListDepartureEarnings(ctx, report.Period{From: lastDay, Through: lastDay.Add(1)})
		addResult("departure earnings", earnings, err)
		tickets, err := snapshot.ListTickets(ctx, report.TicketFilter{}, lastDay, station.LastTicketNumber, 4)
		addResult("snapshot tickets", tickets, err)
		return nil
	})
	require.NoError(f.t, err)
	return results
}
