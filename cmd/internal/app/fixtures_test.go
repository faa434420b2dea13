package app_test

import (
	"archive/zip"
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/internal/app"
	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/report"
	"wicket/station/ticketing"
)

// lastReleasedFormat is the newest format that has fixtures. They are written once, at its release.
const lastReleasedFormat = 1

// The members of a format's fixture archive.
const (
	standaloneFixture = "standalone" // a data directory
	kioskFixture      = "kiosk"      // a data directory with offline sales that dumpFile lacks
	dumpFile          = "ledger.sql" // the ledger of kioskFixture
	expectationsFile  = "facts.json" // the fixtureExpectations of each data directory, by name
)

// fixtureExpectations describe a fixture's ledger after its whole journal has been uploaded.
type fixtureExpectations struct {
	Now           time.Time            `json:"Now"`
	Token         string               `json:"Token"`
	UnsyncedCount int                  `json:"Unsynced"` // before the upload
	TicketCount   int                  `json:"Tickets"`
	ConflictCount int                  `json:"Conflicts"`
	Net           station.Money        `json:"Net"`
	NextNumber    station.TicketNumber `json:"Next"`
}

func getFixturePath(format int) string { return fmt.Sprintf("testdata/format-%d.zip", format) }

// openZip opens the archive at path until the test ends.
func openZip(t *testing.T, path string) fs.FS {
	t.Helper()
	archive, err := zip.OpenReader(path)
	require.NoError(t, err)
	t.Cleanup(func() { _ = archive.Close() })
	return archive
}

func writeZip(t *testing.T, path string, files fs.FS) {
	t.Helper()
	var buffer bytes.Buffer
	archive := zip.NewWriter(&buffer)
	require.NoError(t, archive.AddFS(files))
	require.NoError(t, archive.Close())
	require.NoError(t, os.WriteFile(path, buffer.Bytes(), 0o644))
}

// extractFixture copies the data directory called name from the fixtures of format to a temporary directory.
func extractFixture(t *testing.T, format int, name string) (dataDir string) {
	t.Helper()
	files, err := fs.Sub(openZip(t, getFixturePath(format)), name)
	require.NoError(t, err)
	dataDir = t.TempDir()
	require.NoError(t, os.CopyFS(dataDir, files))
	return dataDir
}

func readFixtureFile(t *testing.T, format int, name string) []byte {
	t.Helper()
	content, err := fs.ReadFile(openZip(t, getFixturePath(format)), name)
	require.NoError(t, err)
	return content
}

func readExpectations(t *testing.T, format int, name string) fixtureExpectations {
	t.Helper()
	var expectationsByName map[string]fixtureExpectations
	require.NoError(t, json.Unmarshal(readFixtureFile(t, format, expectationsFile), &expectationsByName))
	return expectationsByName[name]
}

// requireFixtureUsable opens dataDir, compares its contents with expected, and then sells and refunds a ticket.
func requireFixtureUsable(t *testing.T, dataDir string, expected fixtureExpectations) {
	ctx := t.Context()
	clockOffset := time.Until(expected.Now)
	application, err := app.Open(dataDir, app.Options{Now: func() time.Time { return time.Now().Add(clockOffset) }})
	require.NoError(t, err)
	defer application.Close()
	unsyncedCount, err := application.Journal.CountUnsynced(ctx)
	require.NoError(t, err)
	require.Equal(t, expected.UnsyncedCount, unsyncedCount)

	sales, err := application.StartOneShotSales()
	require.NoError(t, err)
	auditReport := requireCleanAudit(t, application)
	require.Equal(t, expected.TicketCount, auditReport.TicketCount)
	require.Equal(t, expected.Net, auditReport.Net)
	require.Equal(t, expected.ConflictCount, auditReport.OpenConflictCount)
	_, err = sales.Authenticate(ctx, expected.Token)
	require.NoError(t, err)
	requireSeededOperator(t, application)

	rides, err := application.Client.Catalog().ListRides("A", "B", application.Client.Today().Add(2))
	require.NoError(t, err)
	order, err := sales.Sell(ctx, wickettest.NewSaleRequest(rides[0], 1))
	require.NoError(t, err)
	require.Equal(t, expected.NextNumber, order.Tickets[0].Number)
	require.EqualValues(t, 4000, order.Total, "the stored fare override applies")

	passengerName := station.NormalizeName("Passenger x7001")
	oldOrders := findOrders(t, application, station.OrderQuery{Name: passengerName, Limit: 2})
	require.Len(t, oldOrders, 1)
	_, err = sales.Refund(ctx, ticketing.RefundRequest{
		Key: station.NewIdempotencyKey(), Tickets: selectFirstTicket(oldOrders[0]),
	})
	require.NoError(t, err)
	requireCleanAudit(t, application)
}

func TestOpen_ReleasedFormats(t *testing.T) {
	wickettest.RunOnEachBackend(t, wickettest.Backends, func(t *testing.T, backend wickettest.Backend) {
		name := kioskFixture
		if backend == wickettest.BackendSQLite {
			name = standaloneFixture
		}
		for format := 1; format <= lastReleasedFormat; format++ {
			dataDir := extractFixture(t, format, name)
			if name == kioskFixture {
				servers := newEmptyServers(t, backend)
				require.NoError(t, execSQL(t, servers.MySQL, string(readFixtureFile(t, format, dumpFile))))
				require.NoError(t, app.SetServers(t.Context(), dataDir, servers))
				_, err := app.UpgradeLedger(t.Context(), dataDir, app.Servers{})
				require.NoError(t, err)
			}
			requireFixtureUsable(t, dataDir, readExpectations(t, format, name))
		}
	})
}

func TestRestore_Format1Backup(t *testing.T) {
	t.Parallel()
	expected := readExpectations(t, 1, standaloneFixture)
	backupPath := filepath.Join(t.TempDir(), "backup.zip")
	writeZip(t, backupPath, os.DirFS(extractFixture(t, 1, standaloneFixture)))

	dataDir := t.TempDir()
	scope, err := app.RestoreBackup(t.Context(), dataDir, backupPath, expected.NextNumber-1, app.Options{})
	require.NoError(t, err)
	require.Equal(t, app.RestoreScopeBoth, scope)
	requireFixtureUsable(t, dataDir, expected)
}

func TestScanAuditLog_Format1TicketChanges(t *testing.T) {
	t.Parallel()
	application, err := app.Open(extractFixture(t, 1, standaloneFixture), app.Options{})
	require.NoError(t, err)
	defer application.Close()

	auditQuery := report.AuditQuery{
		Period: report.NewDayPeriod(20270301), Actions: []string{"refund", "exchange", "void"},
	}
	var actual [][]string
	for record, err := range application.Reports.ScanAuditLog(t.Context(), auditQuery, false) {
		require.NoError(t, err)
		terminal := application.Client.Catalog().Terminal(record.Terminal)
		actual = append(actual, []string{record.Action, record.Subject, record.Operator, terminal.Name})
	}
	expected := [][]string{
		{"refund", "00000002", "07", "K1"},
		{"void", "00000003", "07", "K1"},
		{"exchange", "00000004", "07", "K1"},
		{"void", "00000007", "", "K1"},
	}
	require.Equal(t, expected, actual)
}
