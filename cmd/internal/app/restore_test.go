package app_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/cmd/internal/app"
	"wicket/cmd/wickettest"
	"wicket/station"
)

const backupFixtureTicketCount = 3

// backupFixture is a stopped kiosk that sold ticket 1, was backed up while running, and then sold tickets 2 and 3.
type backupFixture struct {
	t          *testing.T
	cluster    *wickettest.Cluster
	node       *wickettest.Node
	ride       station.Ride
	backupPath string
}

// newBackupFixture also checks that a backup never overwrites a file, and that a running terminal blocks a restore.
func newBackupFixture(t *testing.T, backend wickettest.Backend) backupFixture {
	t.Helper()
	cluster := wickettest.NewCluster(t, wickettest.Options{Backend: backend})
	node := cluster.AddNode("K1", station.TerminalKiosk)
	fixture := backupFixture{
		t:          t,
		cluster:    cluster,
		node:       node,
		ride:       cluster.FindRide("A", "C", day),
		backupPath: filepath.Join(t.TempDir(), "backup.zip"),
	}
	node.MustSell(fixture.ride, 1)
	require.NoError(t, node.App.Backup(t.Context(), fixture.backupPath))
	wickettest.RequireErrorCode(t, node.App.Backup(t.Context(), fixture.backupPath), station.CodeInvalid)
	node.MustSell(fixture.ride, 2)
	_, err := fixture.restoreBackup(node.App.Dir, 0)
	wickettest.RequireErrorCode(t, err, station.CodeBusy)
	require.NoError(t, node.App.Close())
	require.NoError(t, cluster.AdminApp.Close())
	return fixture
}

func (f backupFixture) restoreBackup(dataDir string, lastPrinted station.TicketNumber) (app.RestoreScope, error) {
	return app.RestoreBackup(f.t.Context(), dataDir, f.backupPath, lastPrinted, f.cluster.AppOptions("restore"))
}

// restartAndSell starts the kiosk from dataDir, and sells one ticket.
func (f backupFixture) restartAndSell(dataDir string) station.Ticket {
	f.t.Helper()
	f.node.Start(dataDir)
	return f.node.MustSell(f.ride, 1).Tickets[0]
}

func TestRestore_CorruptLedgerReplaysJournal(t *testing.T) {
	fixture := newBackupFixture(t, wickettest.BackendSQLite)
	dataDir := fixture.node.App.Dir
	require.NoError(t, os.WriteFile(filepath.Join(dataDir, app.LedgerFile), []byte("not a SQLite database"), 0o600))
	scope, err := fixture.restoreBackup(dataDir, 0)
	require.NoError(t, err)
	require.Equal(t, app.RestoreScopeLedger, scope)

	ticket := fixture.restartAndSell(dataDir)
	require.EqualValues(t, 4, ticket.Number)
	require.NotEqualValues(t, 1, ticket.Seat)
	requireAuditCounts(t, fixture.node.App, 4, 0)
}

func TestRestore_LostDataDirRequiresLastNumber(t *testing.T) {
	fixture := newBackupFixture(t, wickettest.BackendSQLite)
	dataDir := filepath.Join(t.TempDir(), "new")
	_, err := fixture.restoreBackup(dataDir, 0)
	wickettest.RequireErrorCode(t, err, station.CodeInvalid)
	_, err = fixture.restoreBackup(dataDir, 3)
	require.NoError(t, err)

	require.EqualValues(t, 4, fixture.restartAndSell(dataDir).Number)
	requireAuditCounts(t, fixture.node.App, 2, 1)
}

func TestRestore_RestoredJournalHaltsTerminal(t *testing.T) {
	fixture := newBackupFixture(t, wickettest.BackendMariaDB)
	node := fixture.node
	_, err := fixture.restoreBackup(node.App.Dir, 0)
	wickettest.RequireErrorCode(t, err, station.CodeInvalid)

	node.MySQLProxy.Disconnect() // The terminal must halt without consulting the ledger.
	dataDir := filepath.Join(t.TempDir(), "new")
	_, err = fixture.restoreBackup(dataDir, 0)
	require.NoError(t, err)
	node.Start(dataDir)
	_, err = node.Sell(t.Context(), wickettest.NewSaleRequest(fixture.ride, 1))
	wickettest.RequireErrorCode(t, err, station.CodeHalted)
}
