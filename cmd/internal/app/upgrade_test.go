package app_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/internal/app"
	"wicket/cmd/wickettest"
	"wicket/station"
)

// startKioskWithAllotment returns a cluster's kiosk, and a ride on which it can sell offline.
func startKioskWithAllotment(cluster *wickettest.Cluster) (*wickettest.Node, station.Ride) {
	node := cluster.AddNode("K1", station.TerminalKiosk)
	ride := cluster.FindRide("A", "C", time.Hour)
	node.WaitForSeats(ride, 5)
	return node, ride
}

func TestOpen_NewerLedgerFormat(t *testing.T) {
	t.Parallel()
	cluster := wickettest.NewCluster(t, wickettest.Options{Backend: wickettest.BackendMySQL})
	node, ride := startKioskWithAllotment(cluster)
	dataDir := node.App.Dir
	node.DisconnectLedger()
	node.MustSell(ride, 2)

	// The simulated newer format also breaks the query with which a terminal reads the ledger's status.
	err := execSQL(t, cluster.DSN, "UPDATE fences SET format = 99; ALTER TABLE meta RENAME COLUMN epoch TO era")
	require.NoError(t, err)
	node.MySQLProxy.Restore()
	wickettest.WaitUntil(t, "the terminal's warning", func() bool { return node.Status().Warning != nil })
	_, err = node.Sell(t.Context(), wickettest.NewSaleRequest(ride, 1))
	wickettest.RequireErrorCode(t, err, station.CodeHalted)
	require.ErrorContains(t, err, "newer Wicket")
	require.Equal(t, 1, node.Status().Unsynced)
	require.NoError(t, node.App.Close())
	_, err = app.Open(dataDir, cluster.AppOptions("old"))
	wickettest.RequireErrorCode(t, err, station.CodeHalted)
	requireDoctorError(t, runDoctor(t, dataDir), "schema", "install the newer")

	// Once the program and the ledger have the same format, the offline sale is uploaded.
	err = execSQL(t, cluster.DSN, "UPDATE fences SET format = 1; ALTER TABLE meta RENAME COLUMN era TO epoch")
	require.NoError(t, err)
	node.Start(dataDir)
	node.Reconnect()
	requireAuditCounts(t, node.App, 2, 0)
}

func TestUpgradeLedger_TerminalSellsOfflineUntilUpgrade(t *testing.T) {
	t.Parallel()
	cluster := wickettest.NewCluster(t, wickettest.Options{Backend: wickettest.BackendMariaDB})
	node, ride := startKioskWithAllotment(cluster)
	require.NoError(t, execSQL(t, cluster.DSN, "DELETE FROM schema_versions WHERE version_id = 2"))
	node.WaitForMode(station.ModeOffline)
	node.MustSell(ride, 1)
	requireDoctorError(t, runDoctor(t, node.App.Dir), "schema", "wicket upgrade")

	for _, expectedFormat := range []int{1, 2} {
		previousFormat, err := app.UpgradeLedger(t.Context(), node.App.Dir, app.Servers{MySQL: cluster.DSN})
		require.NoError(t, err)
		require.Equal(t, expectedFormat, previousFormat)
	}
	node.Reconnect()
	requireAuditCounts(t, node.App, 1, 0)
}
