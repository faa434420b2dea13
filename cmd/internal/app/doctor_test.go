package app_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/internal/app"
	"wicket/cmd/internal/doctor"
	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/store/testserver"
	"wicket/tui/printer/printertest"
)

// runDoctor uses the system clock, as the servers do.
func runDoctor(t *testing.T, dataDir string) doctor.Report {
	return doctor.RunChecks(t.Context(), dataDir, app.Options{})
}

// requireDoctorError requires an error result for check whose remedy contains remedySubstring.
func requireDoctorError(t *testing.T, results doctor.Report, check, remedySubstring string) {
	t.Helper()
	require.False(t, results.OK())
	var remedies []string
	for _, result := range results {
		if result.Level == doctor.LevelError && result.Check == check {
			remedies = append(remedies, result.Remedy)
		}
	}
	require.Contains(t, strings.Join(remedies, "\n"), remedySubstring, "check %q in %+v", check, results)
}

// requireDoctorOK requires that every check could run, and that none found an error.
func requireDoctorOK(t *testing.T, dataDir string) {
	t.Helper()
	results := runDoctor(t, dataDir)
	require.True(t, results.OK(), "%+v", results)
	for _, result := range results {
		require.NotContains(t, result.Detail, "cannot", result.Check)
	}
}

func TestDoctor_ServerErrors(t *testing.T) {
	t.Parallel()
	mysqlServer := testserver.NewTestMySQL(t, testserver.EngineMariaDB)
	redisServer := testserver.NewTestRedis(t)
	dsn, err := mysqlServer.NewDatabase()
	require.NoError(t, err)
	dataDir := filepath.Join(t.TempDir(), "admin")
	require.NoError(t, initGroup(t, dataDir, app.Servers{MySQL: dsn, Redis: redisServer.URL()}))
	requireDoctorOK(t, dataDir)

	err = execSQL(t, dsn, "SET GLOBAL innodb_flush_log_at_trx_commit = 2, sync_binlog = 0, read_only = ON")
	require.NoError(t, err)
	execRedis(t, redisServer, "CONFIG SET maxmemory-policy allkeys-lru maxmemory 1gb")
	slowClock := func() time.Time { return time.Now().Add(-time.Hour) }
	results := doctor.RunChecks(t.Context(), dataDir, app.Options{Now: slowClock})
	requireDoctorError(t, results, "durability", "innodb_flush_log_at_trx_commit = 1")
	requireDoctorError(t, results, "durability", "sync_binlog = 1")
	requireDoctorError(t, results, "ledger", "read_only")
	requireDoctorError(t, results, "eviction", "noeviction")
	requireDoctorError(t, results, "clock", "network time")

	mysqlServer.Kill()
	redisServer.Kill()
	results = runDoctor(t, dataDir)
	requireDoctorError(t, results, "ledger", "start the server")
	requireDoctorError(t, results, "redis", "start the server")
}

func TestDoctor_DataDirErrors(t *testing.T) {
	t.Parallel()
	requireDoctorError(t, runDoctor(t, t.TempDir()), "folder", "wicket init")
	cluster := wickettest.NewCluster(t, wickettest.Options{})
	node := cluster.AddNode("W1", station.TerminalWindow)
	dataDir := node.App.Dir
	fakePrinter := printertest.Start(t).SaveSettings(dataDir)
	requireDoctorOK(t, dataDir)

	fakePrinter.RefuseConnections()
	require.NoError(t, os.Chmod(filepath.Join(dataDir, app.SettingsFile), 0o644))
	require.NoError(t, node.App.Journal.MarkAsCopy(t.Context()))
	results := runDoctor(t, dataDir)
	requireDoctorError(t, results, "printer", "power and cable")
	requireDoctorError(t, results, "files", "chmod")
	requireDoctorError(t, results, "terminal", "wicket join")

	require.NoError(t, os.Remove(filepath.Join(dataDir, app.LedgerFile)))
	requireDoctorError(t, runDoctor(t, dataDir), "ledger", "wicket restore")
}
