package httpapi_test

import (
	"database/sql"
	"net/http"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/internal/app"
	"wicket/cmd/wickettest"
	"wicket/station"
)

func TestHealth_NoOfflineNumbers(t *testing.T) {
	t.Parallel()
	client := startKioskCluster(t, wickettest.Options{Backend: wickettest.BackendMySQL})
	ride := client.cluster.FindRide("A", "C", time.Hour)
	client.node.WaitForSeats(ride, allottedSeatCount)
	client.node.DisconnectLedger()
	client.node.Inventory.RemoveNumbers(func(station.TicketNumber) bool { return true })
	client.postOrder(ride, cardSaleFields).requireProblem(503, "no_numbers")
	client.get("/healthz").requireProblem(503, "no_numbers", "offline")
	client.node.Reconnect()
	client.waitForStatus("/healthz", http.StatusOK)
}

func TestHealth_SequenceEnded(t *testing.T) {
	t.Parallel()
	client := startKioskCluster(t, wickettest.Options{FirstNumber: station.LastTicketNumber})
	client.get("/healthz").requireOK()
	client.mustSell(client.cluster.FindRide("A", "C", tomorrow), cardSaleFields)
	client.waitForStatus("/healthz", http.StatusServiceUnavailable).requireProblem(503, "no_numbers", "sequence")
}

func TestHealth_JournalNotWritable(t *testing.T) {
	t.Parallel()
	client := startKioskCluster(t, wickettest.Options{})
	db, err := sql.Open("sqlite", filepath.Join(client.node.App.Dir, app.JournalFile)+"?_pragma=busy_timeout(10000)")
	require.NoError(t, err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(),
		"CREATE TRIGGER fail_writes BEFORE INSERT ON entries BEGIN SELECT RAISE(ABORT, 'injected'); END")
	require.NoError(t, err)
	client.waitForStatus("/healthz", http.StatusServiceUnavailable).
		requireProblem(503, "disk_failed", "journal").requireNotContains("injected")

	_, err = db.ExecContext(t.Context(), "DROP TRIGGER fail_writes")
	require.NoError(t, err)
	client.waitForStatus("/healthz", http.StatusOK)
	client.mustSell(client.cluster.FindRide("A", "C", tomorrow), cardSaleFields)
}
