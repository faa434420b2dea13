package app_test

import (
	"database/sql"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"wicket/cmd/internal/app"
	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/store/testserver"
	"wicket/sync/audit"
)

func TestMain(m *testing.M) { testserver.RunTests(m) }

var engineByBackend = map[wickettest.Backend]testserver.Engine{
	wickettest.BackendMySQL:   testserver.EngineMySQL84,
	wickettest.BackendMariaDB: testserver.EngineMariaDB,
}

// newEmptyServers returns a new database and a new Redis server, without a group.
func newEmptyServers(t *testing.T, backend wickettest.Backend) app.Servers {
	return app.Servers{
		MySQL: testserver.NewTestDatabase(t, engineByBackend[backend]),
		Redis: testserver.NewTestRedis(t).URL(),
	}
}

func initGroup(t *testing.T, dataDir string, servers app.Servers) error {
	return app.InitGroup(t.Context(), dataDir, app.InitParams{Servers: servers, Timezone: "UTC", Currency: "CNY"})
}

// execSQL executes statements on the MySQL database at dsn.
func execSQL(t *testing.T, dsn, statements string) error {
	t.Helper()
	db, err := sql.Open("mysql", dsn+"?multiStatements=true")
	require.NoError(t, err)
	defer db.Close()
	_, err = db.ExecContext(t.Context(), statements)
	return err
}

// execRedis executes command, whose arguments are separated by white space, and returns the reply.
func execRedis(t *testing.T, server *testserver.Redis, command string) any {
	t.Helper()
	client := redis.NewClient(&redis.Options{Addr: server.Addr(), Protocol: 2, DisableIdentity: true})
	defer client.Close()
	var args []any
	for arg := range strings.FieldsSeq(command) {
		args = append(args, arg)
	}
	reply, err := client.Do(t.Context(), args...).Result()
	require.NoError(t, err)
	return reply
}

func runAudit(t *testing.T, application *app.App) *audit.Report {
	t.Helper()
	auditReport, err := audit.Auditor{Client: application.Client, Ledger: application.Ledger}.Run(t.Context())
	require.NoError(t, err)
	return auditReport
}

// requireCleanAudit audits the ledger of application, requires no violation, and returns the report.
func requireCleanAudit(t *testing.T, application *app.App) *audit.Report {
	t.Helper()
	auditReport := runAudit(t, application)
	require.True(t, auditReport.OK(), "%+v", auditReport)
	return auditReport
}

// requireAuditCounts requires a clean audit with these counts of tickets and of skipped number ranges.
func requireAuditCounts(t *testing.T, application *app.App, expectedTickets, expectedSkippedRanges int) {
	t.Helper()
	auditReport := requireCleanAudit(t, application)
	require.Equal(t, expectedTickets, auditReport.TicketCount)
	require.Len(t, auditReport.Skipped, expectedSkippedRanges)
}

func findOrders(t *testing.T, application *app.App, orderQuery station.OrderQuery) []station.Order {
	t.Helper()
	orders, err := application.Queries.FindOrders(t.Context(), orderQuery)
	require.NoError(t, err)
	return orders
}

// selectFirstTicket returns the Tickets field of a request that changes only the first ticket of order.
func selectFirstTicket(order station.Order) []station.TicketNumber {
	return []station.TicketNumber{order.Tickets[0].Number}
}

// requireSeededOperator checks that the catalog of application has the operator that seedBusinessDay added.
func requireSeededOperator(t *testing.T, application *app.App) {
	t.Helper()
	operator, _ := application.Client.Catalog().FindOperator(seededOperatorID)
	require.True(t, operator.HasPIN(seededPIN))
}
