package app_test

import (
	"errors"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/internal/app"
	"wicket/cmd/wickettest"
	"wicket/station"
)

func TestMoveToServers_PreservesData(t *testing.T) {
	wickettest.RunOnEachBackend(t, wickettest.ServerBackends, func(t *testing.T, backend wickettest.Backend) {
		const firstNumber station.TicketNumber = 4120001
		ctx := t.Context()
		servers := newEmptyServers(t, backend)
		cluster := wickettest.NewCluster(t, wickettest.Options{FirstNumber: firstNumber})
		node := cluster.AddNode("K1", station.TerminalKiosk)
		dataDir := node.App.Dir
		token := seedBusinessDay(t, cluster, node)
		ride := cluster.FindRide("A", "C", time.Hour)
		request := wickettest.NewSaleRequest(ride, 1)
		order, err := node.Sell(ctx, request)
		require.NoError(t, err)
		expectedTickets := cluster.ListTickets()
		require.Equal(t, firstNumber, expectedTickets[0].Number)
		err = app.MoveToServers(ctx, dataDir, servers, cluster.AppOptions("move"))
		wickettest.RequireErrorCode(t, err, station.CodeBusy)
		require.NoError(t, node.App.Close())

		for range 2 {
			require.NoError(t, app.MoveToServers(ctx, dataDir, servers, cluster.AppOptions("move")))
		}
		// AdminApp still has the old ledger file open.
		err = cluster.AdminApp.Admin.SetRule(ctx, station.Actor{}, "void_minutes", "1")
		wickettest.RequireErrorCode(t, err, station.CodeNeedsLedger)
		cluster.AdminApp = cluster.OpenApp(dataDir)
		require.Equal(t, expectedTickets, cluster.ListTickets())

		node.Start(dataDir)
		_, err = node.Authenticate(ctx, token)
		require.NoError(t, err)
		requireSeededOperator(t, node.App)
		retriedOrder, err := node.Sell(ctx, request)
		require.NoError(t, err)
		require.Equal(t, order.ID, retriedOrder.ID)
		require.Equal(t, firstNumber+seededTicketCount+1, node.MustSell(ride, 1).Tickets[0].Number)
		status := node.Status()
		require.Equal(t, station.ModeOnline, status.Mode)
		require.NotZero(t, status.OfflineNumbers)
		require.Zero(t, node.Session.LedgerStatus().Epoch)
		requireAuditCounts(t, node.App, seededTicketCount+2, 0)
	})
}

// copyLedgerWithoutActivating leaves servers as a move does that is interrupted after it has copied the ledger.
func copyLedgerWithoutActivating(t *testing.T, dataDir string, servers app.Servers) {
	source, err := app.Servers{}.OpenLedger(dataDir)
	require.NoError(t, err)
	target, err := servers.OpenLedger("")
	require.NoError(t, err)
	errInterrupted := errors.New("interrupted")
	require.ErrorIs(t, source.CopyTo(t.Context(), target, func() error { return errInterrupted }), errInterrupted)
	require.NoError(t, source.Close())
	require.NoError(t, target.Close())
}

func TestMoveToServers_Interrupted(t *testing.T) {
	t.Parallel()
	for name, isSwitched := range map[string]bool{"before writing settings": false, "after writing settings": true} {
		t.Run(name, func(t *testing.T) {
			ctx := t.Context()
			servers := newEmptyServers(t, wickettest.BackendMariaDB)
			fixture := newBackupFixture(t, wickettest.BackendSQLite)
			node := fixture.node
			dataDir := node.App.Dir
			copyLedgerWithoutActivating(t, dataDir, servers)
			if isSwitched {
				settings := node.App.Settings
				settings.Servers = servers
				require.NoError(t, settings.Write(dataDir))
			}

			// The copy accepts no sales, and the file accepts them only until the settings are switched.
			err := app.AttachServers(ctx, filepath.Join(t.TempDir(), "other"), servers)
			wickettest.RequireErrorCode(t, err, station.CodeNotFound)
			node.Start(dataDir)
			ticketCount := backupFixtureTicketCount
			_, err = node.Sell(ctx, wickettest.NewSaleRequest(fixture.ride, 1))
			if isSwitched {
				require.Error(t, err)
			} else {
				require.NoError(t, err)
				ticketCount++
			}
			require.NoError(t, node.App.Close())

			require.NoError(t, app.MoveToServers(ctx, dataDir, servers, fixture.cluster.AppOptions("move")))
			require.EqualValues(t, ticketCount+1, fixture.restartAndSell(dataDir).Number)
			requireAuditCounts(t, node.App, ticketCount+1, 0)
		})
	}
}

func TestMoveAndInit_RejectNonEmptyDatabase(t *testing.T) {
	t.Parallel()
	otherCluster := wickettest.NewCluster(t, wickettest.Options{Backend: wickettest.BackendMariaDB})
	fixture := newBackupFixture(t, wickettest.BackendSQLite)
	dataDir := fixture.node.App.Dir
	conflicting := newEmptyServers(t, wickettest.BackendMariaDB)
	require.NoError(t, execSQL(t, conflicting.MySQL, "CREATE TABLE tickets (id INT); INSERT INTO tickets VALUES (1)"))
	withoutRedis := app.Servers{MySQL: conflicting.MySQL}
	for _, servers := range []app.Servers{otherCluster.AdminApp.Settings.Servers, conflicting, withoutRedis} {
		err := app.MoveToServers(t.Context(), dataDir, servers, fixture.cluster.AppOptions("move"))
		wickettest.RequireErrorCode(t, err, station.CodeInvalid)
		wickettest.RequireErrorCode(t, initGroup(t, t.TempDir(), servers), station.CodeInvalid)
	}
	fixture.restartAndSell(dataDir)
	requireAuditCounts(t, fixture.node.App, backupFixtureTicketCount+1, 0)
}
