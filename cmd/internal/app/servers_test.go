package app_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/cmd/internal/app"
	"wicket/cmd/wickettest"
	"wicket/station"
	"wicket/store/testserver"
)

func TestSetServers_RequiresSameGroup(t *testing.T) {
	t.Parallel()
	cluster := wickettest.NewCluster(t, wickettest.Options{Backend: wickettest.BackendMariaDB, FirstNumber: 500})
	otherCluster := wickettest.NewCluster(t, wickettest.Options{Backend: wickettest.BackendMariaDB})
	emptyDSN := testserver.NewTestDatabase(t, testserver.EngineMariaDB)
	node := cluster.AddNode("K1", station.TerminalKiosk)
	node.DisconnectLedger()
	node.RedisProxy.Disconnect()
	setServers := func(changes app.Servers) error { return app.SetServers(t.Context(), node.App.Dir, changes) }

	wickettest.RequireErrorCode(t, setServers(app.Servers{MySQL: otherCluster.DSN}), station.CodeInvalid)
	wickettest.RequireErrorCode(t, setServers(app.Servers{MySQL: emptyDSN}), station.CodeNotFound)
	require.NoError(t, setServers(app.Servers{MySQL: cluster.DSN}))
	require.NoError(t, setServers(app.Servers{Redis: otherCluster.Redis.URL()}))
	node.Restart()
	node.WaitForMode(station.ModeOnline)
	require.EqualValues(t, 500, node.MustSell(cluster.FindRide("A", "C", time.Hour), 1).Tickets[0].Number)
	requireAuditCounts(t, node.App, 1, 0)
}

func TestInitGroup_InvalidServers(t *testing.T) {
	valid := newEmptyServers(t, wickettest.BackendMariaDB)
	closedPort, err := testserver.ReservePort()
	require.NoError(t, err)
	defer closedPort.Release()
	dataDir := filepath.Join(t.TempDir(), "new")
	for _, servers := range []app.Servers{
		{MySQL: valid.MySQL},
		{MySQL: "nonsense", Redis: valid.Redis},
		{MySQL: valid.MySQL + "x", Redis: valid.Redis},
		{MySQL: "root@tcp(" + closedPort.Addr() + ")/w", Redis: valid.Redis},
		{MySQL: valid.MySQL, Redis: "nonsense"},
		{MySQL: valid.MySQL, Redis: "redis://" + closedPort.Addr()},
	} {
		err := initGroup(t, dataDir, servers)
		require.Error(t, err, "%+v", servers)
		require.NotEqual(t, station.CodeInternal, station.GetErrorCode(err), "%+v: %v", servers, err)
		require.False(t, app.IsInitialized(dataDir), "%+v", servers)
	}
	require.NoError(t, initGroup(t, dataDir, valid))
}
