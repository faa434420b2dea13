package app_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/admin"
	"wicket/station/catalog"
	"wicket/station/ticketing"
	"wicket/store/ledger"
	"wicket/store/testserver"
)

var writeFixtures = flag.Bool("write-fixtures", false, "write the fixtures of the current format")

func TestWriteFixtures(t *testing.T) {
	if !*writeFixtures {
		t.Skip("runs only with -write-fixtures")
	}
	outputDir := t.TempDir()
	expectations, err := json.MarshalIndent(map[string]fixtureExpectations{
		standaloneFixture: writeFixture(t, outputDir, standaloneFixture, wickettest.BackendSQLite),
		kioskFixture:      writeFixture(t, outputDir, kioskFixture, wickettest.BackendMySQL),
	}, "", "  ")
	require.NoError(t, err)
	require.NoError(t, os.WriteFile(filepath.Join(outputDir, expectationsFile), expectations, 0o600))
	require.NoError(t, os.MkdirAll("testdata", 0o755))
	writeZip(t, getFixturePath(ledger.CurrentFormat), os.DirFS(outputDir))
}

// writeFixture writes a data directory called name to outputDir, and dumpFile if backend uses a server.
func writeFixture(t *testing.T, outputDir, name string, backend wickettest.Backend) fixtureExpectations {
	cluster := wickettest.NewCluster(t, wickettest.Options{Backend: backend})
	node := cluster.AddNode("K1", station.TerminalKiosk)
	ride := cluster.FindRide("A", "C", time.Hour)
	expected := fixtureExpectations{Token: seedBusinessDay(t, cluster, node), NextNumber: seededTicketCount + 1}
	seedConflict(t, cluster)
	usesServers := backend != wickettest.BackendSQLite
	if usesServers {
		seedRefusalEntry(t, cluster, ride)
		seedInDoubtSale(t, cluster, node, ride, station.KindUndo)
		seedInDoubtSale(t, cluster, node, ride, station.KindTombstone)
		expected.NextNumber = node.MustSell(ride, 1).Tickets[0].Number + 1
		expected.UnsyncedCount = seedOfflineSales(t, node, ride)
		dump := testserver.DumpDatabase(t, testserver.EngineMySQL84, cluster.DSN)
		require.NoError(t, os.WriteFile(filepath.Join(outputDir, dumpFile), dump, 0o600))
	}
	backupPath := filepath.Join(t.TempDir(), "backup.zip")
	require.NoError(t, node.App.Backup(t.Context(), backupPath))
	require.NoError(t, os.CopyFS(filepath.Join(outputDir, name), openZip(t, backupPath)))
	if usesServers {
		node.Reconnect()
	}
	auditReport := runAudit(t, cluster.AdminApp)
	expected.Now = cluster.Now().UTC()
	expected.TicketCount = auditReport.TicketCount
	expected.ConflictCount = auditReport.OpenConflictCount
	expected.Net = auditReport.Net
	return expected
}

// seedRefusalEntry adds a KindRefusal entry to the ledger, by requesting a sold seat on a channel.
func seedRefusalEntry(t *testing.T, cluster *wickettest.Cluster, ride station.Ride) {
	channel := cluster.AddNode("C1", station.TerminalChannel)
	request := wickettest.NewSaleRequest(ride, 1)
	request.Seats = []station.Seat{channel.MustSell(ride, 1).Tickets[0].Seat}
	_, err := channel.Sell(t.Context(), request)
	wickettest.RequireErrorCode(t, err, station.CodeSeatTaken)
	require.NoError(t, channel.App.Close())
}

// seedInDoubtSale blocks a sale at its fence with a catalog transaction, and drops the ledger's responses.
// For KindUndo it unblocks the sale at once, so that it commits. For KindTombstone it lets the lock wait time out.
func seedInDoubtSale(
	t *testing.T, cluster *wickettest.Cluster, node *wickettest.Node, ride station.Ride, expectedKind station.EntryKind,
) {
	const (
		allotmentDelay = 3 * time.Second        // until no allotment is in flight
		fenceDelay     = 300 * time.Millisecond // until the sale's transaction waits at its fence
		timeoutDelay   = 3 * time.Second        // until that wait has timed out
	)
	node.WaitForSeats(ride, 3)
	node.MustSell(ride, 1)
	time.Sleep(allotmentDelay)
	saleErrors := make(chan error, 1)
	err := cluster.AdminApp.Admin.UpdateCatalog(t.Context(), station.Actor{}, func(*catalog.Catalog, *admin.Tx) error {
		go func() {
			_, err := node.Sell(t.Context(), wickettest.NewSaleRequest(ride, 1))
			saleErrors <- err
		}()
		wickettest.WaitUntil(t, "the commit to be sent", func() bool { return !node.Pipeline.IsIdle() })
		time.Sleep(fenceDelay)
		node.MySQLProxy.DropResponses()
		if expectedKind == station.KindTombstone {
			time.Sleep(timeoutDelay)
		}
		return nil
	})
	require.NoError(t, err)
	require.NoError(t, <-saleErrors)
	node.MySQLProxy.Disconnect()
	node.Reconnect()
	dump := testserver.DumpDatabase(t, testserver.EngineMySQL84, cluster.DSN)
	require.True(t, bytes.Contains(dump, fmt.Appendf(nil, ",'%s',", expectedKind)),
		"the ledger has no %s entry; run this again on an idle machine", expectedKind)
}

// seedOfflineSales disconnects node, and makes sales that only its journal has. It returns their count.
func seedOfflineSales(t *testing.T, node *wickettest.Node, ride station.Ride) int {
	node.WaitForSeats(ride, 3)
	node.DisconnectLedger()
	requests := []ticketing.SaleRequest{newPersonalSale(ride, "7007"), wickettest.NewSaleRequest(ride, 2)}
	for _, request := range requests {
		_, err := node.Sell(t.Context(), request)
		require.NoError(t, err)
	}
	return len(requests)
}
