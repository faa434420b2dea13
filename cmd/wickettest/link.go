package wickettest

import (
	"path/filepath"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"

	"wicket/cmd/internal/app"
	"wicket/station"
	"wicket/store/testserver"
)

// AddRemoteNode joins and starts a terminal at the first stop, which reaches the servers over link. It has no
// proxies. dsn is the group's database, with an account that may connect from testserver.RemoteAddress.
func (c *Cluster) AddRemoteNode(name string, kind station.TerminalKind, link *testserver.Link, dsn string) *Node {
	c.t.Helper()
	config, err := mysql.ParseDSN(dsn)
	require.NoError(c.t, err)
	params := app.JoinParams{Name: name, Kind: kind, Station: c.AdminApp.Client.Catalog().Timetable.Stops[0].ID}
	params.Servers = app.Servers{
		MySQL: link.RouteAddress(c.t, config.Addr, dsn),
		Redis: link.RouteAddress(c.t, c.Redis.Addr(), c.Redis.URL()),
	}
	dataDir := filepath.Join(c.t.TempDir(), name)
	_, err = app.JoinGroup(c.t.Context(), dataDir, params, c.AppOptions(name))
	require.NoError(c.t, err)
	node := &Node{t: c.t, cluster: c}
	node.Start(dataDir)
	return node
}
