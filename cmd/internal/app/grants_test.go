package app_test

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/internal/app"
	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/station/ticketing"
	"wicket/store/testserver"
)

// The account that docs/security.md creates.
const (
	documentedUser     = "till"
	documentedPassword = "choose-a-password"
)

// readDocumentedGrants returns the first code block in language from docs/security.md.
func readDocumentedGrants(t *testing.T, language string) string {
	page, err := os.ReadFile("../../../docs/security.md")
	require.NoError(t, err)
	_, remainder, _ := strings.Cut(string(page), "```"+language+"\n")
	block, _, _ := strings.Cut(remainder, "```")
	return block
}

// createDocumentedAccounts creates the accounts of docs/security.md on the cluster's servers, and returns their
// addresses. The MySQL user is named after the database, because tests share the server.
func createDocumentedAccounts(t *testing.T, cluster *wickettest.Cluster) app.Servers {
	database := path.Base(cluster.DSN)
	replacer := strings.NewReplacer("wicket.", database+".", "'"+documentedUser+"'", "'"+database+"'")
	require.NoError(t, execSQL(t, cluster.DSN, replacer.Replace(readDocumentedGrants(t, "sql"))))
	execRedis(t, cluster.Redis, readDocumentedGrants(t, "redis"))
	return app.Servers{
		MySQL: strings.Replace(cluster.DSN, "root@", database+":"+documentedPassword+"@", 1),
		Redis: fmt.Sprintf("redis://%s:%s@%s", documentedUser, documentedPassword, cluster.Redis.Addr()),
	}
}

func TestGrants_DocumentedPrivileges(t *testing.T) {
	wickettest.RunOnEachBackend(t, wickettest.ServerBackends, func(t *testing.T, backend wickettest.Backend) {
		ctx := t.Context()
		cluster := wickettest.NewCluster(t, wickettest.Options{Backend: backend, StartTime: pastStartTime})
		restricted := createDocumentedAccounts(t, cluster)
		adminDir := filepath.Join(t.TempDir(), "O1")
		params := app.JoinParams{Servers: restricted, Name: "O1", Kind: station.TerminalOffice, Station: "A"}
		_, err := app.JoinGroup(ctx, adminDir, params, cluster.AppOptions("O1"))
		require.NoError(t, err)
		cluster.AdminApp = cluster.OpenApp(adminDir)
		node := cluster.AddNode("K1", station.TerminalKiosk)
		require.NoError(t, app.SetServers(ctx, node.App.Dir, app.Servers{
			MySQL: node.MySQLProxy.RewriteAddress(restricted.MySQL),
			Redis: node.RedisProxy.RewriteAddress(restricted.Redis),
		}))
		node.Restart()
		restoreLedger := testserver.BackupDatabase(t, engineByBackend[backend], cluster.DSN)
		seedBusinessDay(t, cluster, node)
		ride := cluster.FindRide("A", "C", time.Hour)

		// One sale after Redis has lost its data, one without Redis, and one offline. Then a recovery.
		require.NoError(t, cluster.Redis.Flush())
		node.MustSell(ride, 1)
		requireNoRedisDenials(t, cluster.Redis)
		node.RedisProxy.Disconnect()
		_, err = node.HoldSeats(ctx, ticketing.HoldRequest{Departure: ride.ID, From: "A", To: "C", Count: 1})
		require.NoError(t, err)
		node.MustSell(ride, 1)
		node.WaitForSeats(ride, 1)
		node.DisconnectLedger()
		node.MustSell(ride, 1)
		restoreLedger()
		node.Reconnect()
		wickettest.WaitUntil(t, "the recovery", func() bool {
			return len(cluster.ListTickets()) == seededTicketCount+3 && node.Mode() == station.ModeOnline
		})
		requireAuditCounts(t, cluster.AdminApp, seededTicketCount+3, 0)
		requireDoctorOK(t, node.App.Dir)

		boardOfflineByCode(t, cluster, node, ride)
		seedConflict(t, cluster)
		_, err = cluster.AdminApp.NewRetentionJob().EraseBefore(ctx, 29991231)
		require.NoError(t, err)
		require.NoError(t, node.App.Close())
		require.NoError(t, cluster.AdminApp.Admin.RetireTerminal(ctx, station.Actor{}, "K1"))
		requireNoRedisDenials(t, cluster.Redis)

		for _, statement := range []string{
			"DELETE FROM payments",
			"UPDATE payments SET amount = 0",
			"UPDATE tickets SET fare = 0",
			"UPDATE changes SET refunded = 0",
			"DROP TABLE notes",
		} {
			require.ErrorContains(t, execSQL(t, restricted.MySQL, statement), "denied", statement)
		}
	})
}

// boardOfflineByCode boards another terminal's ticket at gate while gate is offline. The entry has only what the
// ticket code has, so the ledger must look up the order.
func boardOfflineByCode(t *testing.T, cluster *wickettest.Cluster, gate *wickettest.Node, ride station.Ride) {
	ticket := cluster.AddNode("K2", station.TerminalKiosk).MustSell(ride, 1).Tickets[0]
	gate.DisconnectLedger()
	_, err := gate.Board(t.Context(), ticketing.BoardRequest{Code: gate.Catalog().EncodeTicketCode(ticket)})
	require.NoError(t, err)
	gate.Reconnect()
	wickettest.WaitUntil(t, "the boarding", func() bool {
		current, _, err := cluster.AdminApp.Queries.GetTicket(t.Context(), station.Actor{}, ticket.Number)
		return err == nil && current.State == station.TicketBoarded
	})
}

// requireNoRedisDenials reads the ACL log, because a denied command fails no sale: the terminal sells without Redis.
func requireNoRedisDenials(t *testing.T, server *testserver.Redis) {
	t.Helper()
	require.Empty(t, execRedis(t, server, "ACL LOG"))
}
