package app_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/cmd/internal/app"
	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/report"
	"wicket/store/testserver"
)

// replicaFare is a fare that only the replica has, so that it identifies the server that answered a query.
const replicaFare station.Money = 1

// fareReader reads a ticket's fare with one kind of query.
type fareReader func(t *testing.T, application *app.App) station.Money

func readFareFromSearch(t *testing.T, application *app.App) station.Money {
	orders := findOrders(t, application, station.OrderQuery{Carrier: "Blue Coach"})
	return orders[len(orders)-1].Tickets[0].Fare
}

func readFareFromReport(t *testing.T, application *app.App) station.Money {
	today := application.Client.Today()
	daily, err := application.Reports.BuildDaily(t.Context(), report.Period{From: today.Add(-1), Through: today})
	require.NoError(t, err)
	return daily.Total.Sold.Amount / station.Money(daily.Total.Sold.Tickets)
}

func TestReplica_UsedOnlyWhenCaughtUp(t *testing.T) {
	wickettest.RunOnEachBackend(t, wickettest.ServerBackends, func(t *testing.T, backend wickettest.Backend) {
		primary := testserver.NewTestMySQL(t, engineByBackend[backend])
		dsn, err := primary.NewDatabase()
		require.NoError(t, err)
		kiosk := startKiosk(t, app.Servers{MySQL: dsn, Redis: testserver.NewTestRedis(t).URL()})
		dataDir := kiosk.application.Dir
		number := kiosk.sellThroughRedis()
		replica, err := primary.StartReplica(t.TempDir(), dsn)
		require.NoError(t, err)
		t.Cleanup(replica.Close)
		replicaDSN, err := replica.RewriteDSN(dsn)
		require.NoError(t, err)
		setReplica := func(address string) error {
			return app.SetServers(t.Context(), dataDir, app.Servers{Replica: address})
		}
		wickettest.RequireErrorCode(t, setReplica(replicaDSN+"x"), station.CodeInvalid)
		wickettest.WaitUntil(t, "the replica to be accepted", func() bool { return setReplica(replicaDSN) == nil })

		require.NoError(t, execSQL(t, replicaDSN, fmt.Sprintf("UPDATE tickets SET fare = %d", replicaFare)))
		// Each read opens a new App, because an App avoids the replica for a while after a failure.
		readFare := func(reader fareReader) station.Money {
			application, err := app.Open(dataDir, app.Options{})
			require.NoError(t, err)
			defer application.Close()
			return reader(t, application)
		}
		wickettest.WaitUntil(t, "the replica to serve searches and reports", func() bool {
			return readFare(readFareFromSearch) == replicaFare && readFare(readFareFromReport) == replicaFare
		})
		readFareByNumber := func(t *testing.T, application *app.App) station.Money {
			return findOrders(t, application, station.OrderQuery{Ticket: number})[0].Tickets[0].Fare
		}
		require.Equal(t, kiosk.ride.Fare, readFare(readFareByNumber), "a lookup by number must use the primary")

		requirePrimaryUsed := func(replicaState string) {
			t.Helper()
			require.Equal(t, kiosk.ride.Fare, readFare(readFareFromSearch), "search with a %s replica", replicaState)
			require.Equal(t, kiosk.ride.Fare, readFare(readFareFromReport), "report with a %s replica", replicaState)
		}
		require.NoError(t, replica.StopReplication())
		kiosk.sellThroughRedis()
		requirePrimaryUsed("lagging")
		replica.Suspend()
		requirePrimaryUsed("suspended")
		replica.Kill()
		requirePrimaryUsed("killed")

		require.NoError(t, setReplica(app.NoReplica))
		settings, err := app.ReadSettings(dataDir)
		require.NoError(t, err)
		require.Empty(t, settings.Replica)
	})
}
