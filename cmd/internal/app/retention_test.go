package app_test

import (
	"bytes"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/ticketing"
	"wicket/store/sqldb"
)

const day = 24 * time.Hour

// pastStartTime lets a test advance a cluster's clock by years without passing the servers' clock.
var pastStartTime = time.Date(2020, 3, 2, 0, 10, 0, 0, time.UTC)

// personalDataPattern matches, in every stored form, the data of a newPersonalSale whose tag begins with 7.
var personalDataPattern = regexp.MustCompile(`(?i)(passenger|buyer) ?x7\d{3}|19955507\d{3}|\*{4}7\d{3}|"rider":`)

// readAllStorage returns the raw files of dataDir, followed by every non-integer column on the cluster's server.
func readAllStorage(t *testing.T, cluster *wickettest.Cluster, dataDir string) []byte {
	var content bytes.Buffer
	paths, err := filepath.Glob(filepath.Join(dataDir, "*"))
	require.NoError(t, err)
	for _, path := range paths {
		fileContent, err := os.ReadFile(path)
		require.NoError(t, err)
		content.Write(fileContent)
	}
	if cluster.DSN == "" {
		return content.Bytes()
	}
	db, err := sql.Open("mysql", cluster.DSN)
	require.NoError(t, err)
	defer db.Close()
	columnQueries, err := sqldb.QueryColumn[string](t.Context(), db, `
		SELECT CONCAT('SELECT CAST(', column_name, ' AS BINARY) FROM ', table_name)
		FROM information_schema.columns WHERE table_schema = DATABASE() AND data_type NOT LIKE '%int'`)
	require.NoError(t, err)
	for _, columnQuery := range columnQueries {
		values, err := sqldb.QueryColumn[[]byte](t.Context(), db, columnQuery)
		require.NoError(t, err)
		fmt.Fprintf(&content, "%s", values)
	}
	return content.Bytes()
}

func countTicketsWithPersonalData(cluster *wickettest.Cluster) int {
	count := 0
	for _, ticket := range cluster.ListTickets() {
		if ticket.Name != "" || ticket.MaskedID != "" || !ticket.PassengerIDHash.IsZero() {
			count++
		}
	}
	return count
}

func TestRetentionJob_ErasesOnlyExpiredPersonalData(t *testing.T) {
	wickettest.RunOnEachBackend(t, wickettest.Backends, func(t *testing.T, backend wickettest.Backend) {
		ctx := t.Context()
		cluster := wickettest.NewCluster(t, wickettest.Options{Backend: backend, StartTime: pastStartTime})
		node := cluster.AddNode("K1", station.TerminalKiosk)
		seedBusinessDay(t, cluster, node)
		seedConflict(t, cluster)
		cluster.SetRule("personal_days", 7)
		ordersToArchive := findOrders(t, cluster.AdminApp, station.OrderQuery{Phone: "19955507002", Limit: 1})
		require.NoError(t, cluster.AdminApp.Ledger.ArchiveOrders(ctx, ordersToArchive))

		// This order is exchanged for a later ride, so the retention period of both its tickets starts then.
		const retainedTicketCount = 2
		cluster.AdvanceClock(2 * day)
		retainedOrder, err := node.Sell(ctx, newPersonalSale(cluster.FindRide("A", "C", 3*time.Hour), "8001"))
		require.NoError(t, err)
		_, err = node.Exchange(ctx, ticketing.ExchangeRequest{
			Key:       station.NewIdempotencyKey(),
			Tickets:   selectFirstTicket(retainedOrder),
			Departure: cluster.FindRide("A", "C", 9*day).ID,
		})
		require.NoError(t, err)

		// A clock that is wrong by years erases nothing.
		cluster.AdvanceClock(1000 * day)
		require.NoError(t, node.App.NewRetentionJob().RunOnce(ctx))
		require.Equal(t, seededTicketCount+retainedTicketCount, countTicketsWithPersonalData(cluster))

		cluster.AdvanceClock(-991 * day)
		node.MustSell(cluster.FindRide("A", "C", day), 1)
		cluster.AdvanceClock(day)
		auditBefore := runAudit(t, cluster.AdminApp)
		node.Restart()
		wickettest.WaitUntil(t, "the erasure", func() bool {
			return countTicketsWithPersonalData(cluster) == retainedTicketCount
		})
		require.NoError(t, node.App.NewRetentionJob().RunOnce(ctx))

		auditAfter := requireCleanAudit(t, cluster.AdminApp)
		require.Equal(t, auditBefore.Net, auditAfter.Net)
		require.Equal(t, auditBefore.TicketCount, auditAfter.TicketCount)
		require.Len(t, findOrders(t, cluster.AdminApp, station.OrderQuery{Phone: "19955508001", Limit: 5}), 1)
		require.Equal(t, retainedTicketCount, countTicketsWithPersonalData(cluster))

		require.NoError(t, node.App.Close())
		require.NoError(t, cluster.AdminApp.Close())
		content := readAllStorage(t, cluster, node.App.Dir)
		var excerpts []string
		for _, match := range personalDataPattern.FindAllIndex(content, 5) {
			excerpts = append(excerpts, string(content[max(match[0]-60, 0):min(match[1]+20, len(content))]))
		}
		require.Empty(t, excerpts, "personal data is still stored")
		require.True(t, bytes.Contains(content, []byte("Passenger x8001")), "the retained name is missing")
	})
}
