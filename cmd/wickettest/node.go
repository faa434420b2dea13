package wickettest

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/cmd/internal/app"
	"wicket/station"
	"wicket/station/commit"
	"wicket/station/pos"
	"wicket/station/stock"
	"wicket/store/testserver"
)

// Node is a running terminal, which connects to the servers through its own proxies.
type Node struct {
	*pos.Service
	App       *app.App
	Pipeline  *commit.Pipeline
	Session   *commit.Session
	Inventory *stock.Inventory
	// MySQLProxy and RedisProxy are nil if the group is standalone.
	MySQLProxy *testserver.Proxy
	RedisProxy *testserver.Proxy

	t       testing.TB
	cluster *Cluster
}

// AddNode joins and starts a terminal at the first stop. A standalone group can have only one.
func (c *Cluster) AddNode(name string, kind station.TerminalKind) *Node {
	c.t.Helper()
	return c.AddNodeAt(name, kind, c.AdminApp.Client.Catalog().Timetable.Stops[0].ID)
}

// AddNodeAt joins and starts a terminal at stopID.
func (c *Cluster) AddNodeAt(name string, kind station.TerminalKind, stopID station.StopID) *Node {
	c.t.Helper()
	node := &Node{t: c.t, cluster: c}
	dataDir := c.AdminApp.Dir
	params := app.JoinParams{Name: name, Kind: kind, Station: stopID}
	if c.DSN != "" {
		node.MySQLProxy = testserver.NewTestDatabaseProxy(c.t, c.DSN)
		node.RedisProxy = testserver.NewTestProxy(c.t, c.Redis.Addr())
		params.Servers = app.Servers{
			MySQL: node.MySQLProxy.RewriteAddress(c.DSN),
			Redis: node.RedisProxy.RewriteAddress(c.Redis.URL()),
		}
		dataDir = filepath.Join(c.t.TempDir(), name)
	}
	_, err := app.JoinGroup(c.t.Context(), dataDir, params, c.AppOptions(name))
	require.NoError(c.t, err)
	node.Start(dataDir)
	return node
}

// Start opens dataDir and starts sales. It replaces every field of n except the proxies.
func (n *Node) Start(dataDir string) {
	n.t.Helper()
	n.StartWithOptions(dataDir, n.cluster.AppOptions(filepath.Base(dataDir)))
}

// StartWithOptions is Start with other options than the cluster's.
func (n *Node) StartWithOptions(dataDir string, options app.Options) {
	n.t.Helper()
	n.App = n.cluster.openAppWithOptions(dataDir, options)
	service, err := n.App.StartSales()
	require.NoError(n.t, err)
	n.Service = service
	n.Pipeline = n.App.Seller.Pipeline
	n.Session = n.Pipeline.Session
	n.Inventory = n.App.Seller.Inventory
}

// Restart shuts the terminal down gracefully and starts it again.
func (n *Node) Restart() {
	n.t.Helper()
	require.NoError(n.t, n.App.Close())
	n.Start(n.App.Dir)
}

// MustSell sells passengerCount full fares for cash, and fails the test on an error.
func (n *Node) MustSell(ride station.Ride, passengerCount int) station.Order {
	n.t.Helper()
	order, err := n.Sell(n.t.Context(), NewSaleRequest(ride, passengerCount))
	require.NoError(n.t, err)
	return order
}

// WaitForMode waits until the terminal is in mode.
func (n *Node) WaitForMode(mode station.Mode) {
	n.t.Helper()
	WaitUntil(n.t, n.Terminal.Name+" to be "+string(mode), func() bool { return n.Mode() == mode })
}

// WaitForSeats waits until the terminal's allotment on the departure of ride has at least minSeatCount seats.
// Places for children without a seat do not count.
func (n *Node) WaitForSeats(ride station.Ride, minSeatCount int) {
	n.t.Helper()
	WaitUntil(n.t, n.Terminal.Name+" to be allotted seats", func() bool {
		seatCount := 0
		for _, claim := range n.Inventory.Seats(ride.ID) {
			if !claim.Seat.IsChildPlace() {
				seatCount++
			}
		}
		return seatCount >= minSeatCount
	})
}

// DisconnectLedger disconnects the terminal from MySQL and waits until it is offline.
func (n *Node) DisconnectLedger() {
	n.t.Helper()
	n.MySQLProxy.Disconnect()
	n.WaitForMode(station.ModeOffline)
}

// Reconnect restores both proxies, and waits until the terminal is online and has uploaded its backlog.
func (n *Node) Reconnect() {
	n.t.Helper()
	n.MySQLProxy.Restore()
	n.RedisProxy.Restore()
	n.WaitForMode(station.ModeOnline)
	WaitUntil(n.t, n.Terminal.Name+" to sync", func() bool { return n.Status().Unsynced == 0 })
}
