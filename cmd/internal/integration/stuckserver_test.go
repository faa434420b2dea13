package integration

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wicket/cmd/internal/app"
	"wicket/cmd/internal/doctor"
	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/store/sqldb"
	"wicket/store/testserver"
)

// serverFault makes a server unable to commit, until repair is called.
type serverFault struct {
	name   string
	inject func(t *testing.T, group *remoteGroup) (repair func())
	// remedy is a part of what the doctor advises. If it is empty, the doctor is not run.
	remedy string
}

func newLockFault(statement, remedy string) serverFault {
	return serverFault{name: statement, remedy: remedy, inject: func(t *testing.T, group *remoteGroup) func() {
		release, err := testserver.HoldLocks(group.cluster.DSN, statement)
		require.NoError(t, err)
		return func() { require.NoError(t, release()) }
	}}
}

// newSettingFault returns the fault of a global variable. If needsReconnect, it applies only to new connections.
func newSettingFault(assignment, original, remedy string, needsReconnect bool) serverFault {
	return serverFault{name: assignment, remedy: remedy, inject: func(t *testing.T, group *remoteGroup) func() {
		require.NoError(t, group.server.SetGlobal(assignment))
		if needsReconnect {
			db := openDatabase(t, group.cluster)
			defer db.Close()
			conn, err := db.Conn(t.Context())
			require.NoError(t, err)
			defer conn.Close()
			killRemoteConnections(t, conn)
		}
		return func() { require.NoError(t, group.server.SetGlobal(original)) }
	}}
}

func killRemoteConnections(t *testing.T, conn *sql.Conn) {
	const query = "SELECT id FROM information_schema.processlist WHERE user = 'remote'"
	ids, err := sqldb.QueryColumn[int64](t.Context(), conn, query)
	require.NoError(t, err)
	for _, id := range ids {
		_, _ = conn.ExecContext(t.Context(), fmt.Sprint("KILL ", id)) // The connection may have ended meanwhile.
	}
}

// exhaustConnections lowers max_connections to its minimum, and opens that many connections.
func exhaustConnections(t *testing.T, group *remoteGroup) (repair func()) {
	const minMaxConnections = 10
	db := openDatabase(t, group.cluster)
	var conns []*sql.Conn
	for range minMaxConnections {
		conn, err := db.Conn(t.Context())
		require.NoError(t, err)
		conns = append(conns, conn)
	}
	execute := func(statement string) { require.NoError(t, getError(conns[0].ExecContext(t.Context(), statement))) }
	execute(fmt.Sprint("SET GLOBAL max_connections = ", minMaxConnections))
	killRemoteConnections(t, conns[0])
	return func() {
		execute("SET GLOBAL max_connections = 151")
		for _, conn := range conns {
			require.NoError(t, conn.Close())
		}
		require.NoError(t, db.Close())
	}
}

var serverFaults = []serverFault{
	newLockFault("FLUSH TABLES WITH READ LOCK", "--single-transaction"),
	newLockFault("LOCK TABLES payments READ", ""),
	newSettingFault("read_only = ON", "read_only = OFF", "turn read_only off", false),
	newSettingFault("binlog_format = STATEMENT", "binlog_format = ROW", "binlog_format = ROW", true),
	{name: "out of connections", inject: exhaustConnections, remedy: "raise max_connections"},
}

// logBuffer is a bytes.Buffer for concurrent use.
type logBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *logBuffer) Write(data []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(data)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}

func TestSell_ServerCannotCommit(t *testing.T) {
	wickettest.RunOnEachBackend(t, wickettest.ServerBackends, func(t *testing.T, backend wickettest.Backend) {
		group := newRemoteGroup(t, backend)
		kiosk := group.kiosk
		// Neither of these may keep a terminal offline.
		require.NoError(t, group.server.SetGlobal("sql_safe_updates = 1"))
		require.NoError(t, group.server.SetGlobal("sql_select_limit = 1"))
		require.NoError(t, kiosk.App.Close())
		log := &logBuffer{}
		options := group.cluster.AppOptions("K1")
		options.Log = slog.New(slog.NewTextHandler(log, nil))
		kiosk.StartWithOptions(kiosk.App.Dir, options)
		kiosk.WaitForSeats(group.ride, kioskSeatCount)
		require.NoError(t, group.server.SetGlobal("sql_select_limit = DEFAULT"))

		var orders []station.Order
		for _, fault := range serverFaults {
			repair := fault.inject(t, group)
			orders = append(orders, kiosk.MustSell(group.ride, 1))
			require.Equal(t, station.ModeOffline, kiosk.Mode(), fault.name)
			if fault.remedy != "" {
				report := doctor.RunChecks(t.Context(), kiosk.App.Dir, app.Options{})
				require.Contains(t, fmt.Sprint(report), fault.remedy, fault.name)
				err := app.SetServers(t.Context(), kiosk.App.Dir, app.Servers{MySQL: kiosk.App.Settings.MySQL})
				require.Error(t, err, fault.name)
			}
			require.Equal(t, station.ModeOffline, kiosk.Mode(), fault.name)
			repair()
			group.waitForSync(t)
		}

		requireLedgerMatches(t, group.cluster, orders...)
		requireAuditPasses(t, group.cluster)
		const maxLinesPerFault = 5
		require.LessOrEqual(t, strings.Count(log.String(), "\n"), maxLinesPerFault*len(serverFaults), log.String())
	})
}

func TestProbe_FrozenServerCountsNoConnectError(t *testing.T) {
	t.Parallel()
	group := newRemoteGroup(t, wickettest.BackendMariaDB)
	countAbortedHandshakes := func() (count int) {
		db := openDatabase(t, group.cluster)
		defer db.Close()
		require.NoError(t, db.QueryRow("SHOW GLOBAL STATUS LIKE 'Aborted_connects'").Scan(new(string), &count))
		return count
	}
	expected := countAbortedHandshakes()

	group.server.Suspend()
	group.kiosk.WaitForMode(station.ModeOffline)
	for range 5 {
		ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
		assert.Error(t, group.kiosk.App.Ledger.Ping(ctx))
		cancel()
	}
	group.server.Resume()
	group.waitForSync(t)

	require.Equal(t, expected, countAbortedHandshakes())
}
