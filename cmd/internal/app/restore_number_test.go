package app_test

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/cmd/internal/app"
	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/sync/audit"
)

func TestRestore_MistypedLastNumber(t *testing.T) {
	t.Parallel()
	cluster := wickettest.NewCluster(t, wickettest.Options{FirstNumber: 4_120_001})
	node := cluster.AddNode("K1", station.TerminalKiosk)
	ride := cluster.FindRide("A", "C", day)
	node.MustSell(ride, 2)
	backupPath := filepath.Join(t.TempDir(), "backup.zip")
	require.NoError(t, node.App.Backup(t.Context(), backupPath))

	dataDir := t.TempDir()
	for lastNumber, expectedError := range map[station.TicketNumber]string{
		94_120_004: "skip 90000002 ticket numbers",
		4_130_004:  "skip 10002 ticket numbers",
		4_120_001:  "below 04120002",
	} {
		_, err := app.RestoreBackup(t.Context(), dataDir, backupPath, lastNumber, cluster.AppOptions("restore"))
		require.ErrorContains(t, err, expectedError)
		require.NoFileExists(t, filepath.Join(dataDir, app.LedgerFile))
	}
	_, err := app.RestoreBackup(t.Context(), dataDir, backupPath, 4_120_004, cluster.AppOptions("restore"))
	require.NoError(t, err)
	node.Start(dataDir)
	require.EqualValues(t, 4_120_005, node.MustSell(ride, 1).Tickets[0].Number)
}

func TestRestoreThrough_ConfirmedLongSkip(t *testing.T) {
	t.Parallel()
	fixture := newBackupFixture(t, wickettest.BackendSQLite)
	cluster := fixture.cluster
	expected := station.NumberRange{First: 2, Last: 90_000_000}
	var confirmed station.NumberRange
	lastNumber := app.LastNumber{Number: expected.Last, ConfirmSkip: func(skipped station.NumberRange) error {
		confirmed = skipped
		return nil
	}}
	dataDir := t.TempDir()
	_, err := app.RestoreThrough(t.Context(), dataDir, fixture.backupPath, lastNumber, cluster.AppOptions("restore"))
	require.NoError(t, err)
	require.Equal(t, expected, confirmed)
	require.Equal(t, expected.Last+1, fixture.restartAndSell(dataDir).Number)

	requireSkipped := func(application *app.App) {
		auditReport := runAudit(t, application)
		require.Empty(t, auditReport.Violations)
		expectedRanges := []audit.SkippedRange{{NumberRange: expected, Reason: station.SkippedLost}}
		require.Equal(t, expectedRanges, auditReport.Skipped)
	}
	requireSkipped(fixture.node.App)
	require.NoError(t, fixture.node.App.Close())
	servers := newEmptyServers(t, wickettest.BackendMariaDB)
	require.NoError(t, app.MoveToServers(t.Context(), dataDir, servers, cluster.AppOptions("move")))
	requireSkipped(cluster.OpenApp(dataDir))
}
