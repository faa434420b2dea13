package integration

import (
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/cmd/internal/app"
	"wicket/cmd/wickettest"
	"wicket/station"
)

func TestJournalCopy_HaltsUntilItJoinsAgain(t *testing.T) {
	t.Parallel()
	cluster, kiosk, ride := newClusterWithKiosk(t, wickettest.BackendMySQL)
	copyDir := copyDataDir(t, kiosk)
	beforeHalt := kiosk.MustSell(ride, 1)
	copyApp := cluster.OpenApp(copyDir)
	service, err := copyApp.StartSales()
	require.NoError(t, err)
	_, err = service.Sell(t.Context(), wickettest.NewSaleRequest(ride, 1))
	wickettest.RequireErrorCode(t, err, station.CodeHalted)
	require.NoError(t, copyApp.Close())
	afterHalt := kiosk.MustSell(ride, 1)

	params := app.JoinParams{Name: "K2", Kind: station.TerminalKiosk, Station: "A"}
	_, err = app.JoinGroup(t.Context(), copyDir, params, cluster.AppOptions("K2"))
	require.NoError(t, err)
	service, err = cluster.OpenApp(copyDir).StartSales()
	require.NoError(t, err)
	afterJoin, err := service.Sell(t.Context(), wickettest.NewSaleRequest(ride, 1))
	require.NoError(t, err)
	requireLedgerMatches(t, cluster, beforeHalt, afterHalt, afterJoin)
}

func TestJournalCopy_OfflineSaleBecomesConflict(t *testing.T) {
	t.Parallel()
	cluster, kiosk, ride := newClusterWithKiosk(t, wickettest.BackendMariaDB)
	waitForAllotments(t, kiosk)
	kiosk.DisconnectLedger()
	originalDir := kiosk.App.Dir
	copyDir := copyDataDir(t, kiosk)
	originalOrder := kiosk.MustSell(ride, 1)
	require.NoError(t, kiosk.App.Close())
	kiosk.Start(copyDir)
	copyOrder := kiosk.MustSell(ride, 2)
	require.NoError(t, kiosk.App.Close())

	for _, dataDir := range []string{originalDir, copyDir} {
		kiosk.Start(dataDir)
		kiosk.Reconnect()
		require.NoError(t, kiosk.App.Close())
	}
	requireLedgerMatches(t, cluster, originalOrder)
	conflict := requireOpenConflicts(t, cluster, 1)[0]
	require.Equal(t, copyOrder.Total, conflict.Amount)
	require.True(t, conflict.Concerns(copyOrder.Tickets[1].Number))

	kiosk.MySQLProxy.Disconnect()
	kiosk.Start(copyDir)
	wickettest.RequireErrorCode(t, kiosk.Status().Warning, station.CodeHalted)
}
