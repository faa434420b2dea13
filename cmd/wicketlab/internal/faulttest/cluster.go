package faulttest

import (
	"bytes"
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"sync"

	"wicket/cmd/wicketlab/internal/harness"
	"wicket/store/testserver"
)

// Topology is the layout of the servers.
type Topology string

// The topologies.
const (
	TopologySingle   Topology = "single"   // one Redis, one MySQL
	TopologySentinel Topology = "sentinel" // a Redis master and replica under three sentinels
	TopologyCluster  Topology = "cluster"  // three Redis masters
	TopologyReplica  Topology = "replica"  // MySQL with a replica that lags and is promoted
)

// Topologies lists every Topology.
var Topologies = []Topology{TopologySingle, TopologySentinel, TopologyCluster, TopologyReplica}

const (
	seatsPerDeparture = 45
	// Today has one departure for each salesPerDeparture of Config.MinSales, and at least minDeparturesPerDay.
	salesPerDeparture   = 400
	minDeparturesPerDay = 12
	// Each later day also has one for each faultsPerDeparture of Config.MinFaults.
	faultsPerDeparture = 3
	// allotHours covers today only. Each start of a kiosk reads every seat within it, and a run has hundreds.
	allotHours       = 6
	skipGraceSeconds = 2
)

// cluster is the servers and terminals of a run. Each terminal connects through its own proxies.
// All connections to MySQL then pass through sharedProxy, where one fault affects every terminal.
type cluster struct {
	dir      string
	faultLog *log.Logger // timestamps the faults, for comparison with the terminals' logs

	mysql        *testserver.MySQL
	mysqlCluster *testserver.MySQLCluster // nil unless mysql is its node 0
	directDSN    string                   // bypasses the proxies
	sharedProxy  *testserver.Proxy
	upstreamDSN  string           // the ledger's address as sharedProxy's upstream
	serverLink   *testserver.Link // between sharedProxy and a single server

	// Exactly one of these three is set, depending on the Topology.
	redis        *testserver.Redis
	sentinel     *testserver.Sentinel
	redisCluster *testserver.Cluster
	redisURL     string

	group     *harness.Group
	terminals []*terminal

	// A fault on a server holds that server's mutex.
	mysqlFaultMu sync.Mutex
	redisFaultMu sync.Mutex

	cleanups harness.CleanupStack
}

// terminal is a running terminal and its connections.
type terminal struct {
	*harness.Terminal
	name      string
	kind      harness.TerminalKind
	stopIndex int // in harness.Stops

	network   stationLink
	peerLink  serverLink // carries the other terminals' calls to this one
	mysqlLink serverLink
	redisLink serverLink // has no proxy under Sentinel and Cluster, where the client discovers the addresses

	faultMu sync.Mutex // held by a fault on the process
	// successSignal is unbuffered. It wakes a fault that is waiting for a successful response.
	successSignal chan struct{}
}

// serverLink is the network path from one terminal to one server.
type serverLink struct {
	proxy   *testserver.Proxy
	faultMu sync.Mutex // held by a fault on proxy
}

// start starts the servers and the terminals, and waits until all are online.
// The caller must run c.cleanups, even after an error.
func (c *cluster) start(ctx context.Context, config Config) error {
	c.dir = config.Dir
	logFile, err := os.Create(filepath.Join(c.dir, "faults.log"))
	if err != nil {
		return fmt.Errorf("create the fault log: %w", err)
	}
	c.cleanups.Push(func() { logFile.Close() })
	c.faultLog = log.New(logFile, "", log.Lmicroseconds)
	if err := c.startMySQL(config.Engine); err != nil {
		return err
	}
	if err := c.startRedis(config.Topology); err != nil {
		return err
	}
	if err := c.createGroup(ctx, config); err != nil {
		return err
	}
	terminals := []*terminal{
		{name: "K1", kind: harness.TerminalKiosk},
		{name: "K2", kind: harness.TerminalKiosk},
		{name: "K3", kind: harness.TerminalKiosk, stopIndex: 1},
		{name: "K4", kind: harness.TerminalKiosk},
		{name: "C1", kind: harness.TerminalChannel},
		{name: "C2", kind: harness.TerminalChannel},
	}
	for _, terminal := range terminals {
		if err := c.startTerminal(ctx, terminal); err != nil {
			return err
		}
	}
	return c.waitUntilQuiescent(ctx)
}

func (c *cluster) startMySQL(engine testserver.Engine) error {
	if engine.IsCluster() {
		return c.startMySQLCluster(engine)
	}
	var err error
	c.mysql, err = testserver.StartMySQL(filepath.Join(c.dir, "mysql"), engine)
	if err != nil {
		return err
	}
	c.cleanups.Push(func() { c.mysql.Close() }) // A closure, because a promotion replaces c.mysql.
	c.directDSN, err = c.mysql.NewDatabase()
	if err != nil {
		return err
	}
	c.serverLink = c.newLink()
	var upstream string
	upstream, c.upstreamDSN, err = c.routeFromRemoteHost(c.mysql)
	if err != nil {
		return err
	}
	c.sharedProxy, err = c.cleanups.StartProxy(upstream)
	return err
}

func (c *cluster) startRedis(topology Topology) error {
	var deployment interface {
		URL() string
		Close()
	}
	var err error
	dir := filepath.Join(c.dir, "redis")
	switch topology {
	case TopologySentinel:
		c.sentinel, err = testserver.StartSentinel(dir)
		deployment = c.sentinel
	case TopologyCluster:
		c.redisCluster, err = testserver.StartCluster(dir)
		deployment = c.redisCluster
	default:
		c.redis, err = testserver.StartRedis(dir)
		deployment = c.redis
	}
	if err != nil {
		return err
	}
	c.cleanups.Push(deployment.Close)
	c.redisURL = deployment.URL()
	return nil
}

func (c *cluster) createGroup(ctx context.Context, config Config) error {
	departuresToday := max(minDeparturesPerDay, config.MinSales/salesPerDeparture)
	if config.Engine.IsCluster() {
		departuresToday += windowDepartureCount
	}
	size := harness.TimetableSize{
		DeparturesToday:        departuresToday,
		DeparturesPerFutureDay: max(departuresToday, config.MinFaults/faultsPerDeparture),
		SeatCount:              seatsPerDeparture,
		LegCount:               harness.MaxLegCount,
	}
	servers := harness.Servers{MySQL: c.getGroupDSN(), Redis: c.redisURL}
	var err error
	c.group, err = harness.CreateGroup(ctx, config.Binary, c.dir, servers, size)
	if err != nil {
		return err
	}
	if err := c.group.SetRule(ctx, "exchange_fee", int(exchangeFee/centsPerUnit)); err != nil {
		return err
	}
	if err := c.defineExtras(ctx); err != nil {
		return err
	}
	if err := c.group.SetRule(ctx, "allot_hours", allotHours); err != nil {
		return err
	}
	return c.group.SetRule(ctx, "skip_grace_seconds", skipGraceSeconds)
}

// startTerminal joins and starts terminal, whose name, kind and stopIndex are set.
func (c *cluster) startTerminal(ctx context.Context, terminal *terminal) error {
	terminal.successSignal = make(chan struct{})
	servers := c.group.Servers
	var err error
	terminal.network.Link = c.newLink()
	terminal.mysqlLink.proxy, servers.MySQL, err = c.startProxyOverLink(
		terminal.network.Link, c.sharedProxy.Addr(), servers.MySQL)
	if err != nil {
		return err
	}
	if c.redis != nil {
		terminal.redisLink.proxy, servers.Redis, err = c.startProxyOverLink(
			terminal.network.Link, c.redis.Addr(), servers.Redis)
		if err != nil {
			return err
		}
	}
	dataDir, err := c.group.AddTerminal(ctx, terminal.name, harness.Stops[terminal.stopIndex], terminal.kind, servers)
	if err != nil {
		return err
	}
	token, err := c.getOrCreateToken(ctx, terminal, dataDir)
	if err != nil {
		return err
	}
	terminal.Terminal, terminal.peerLink.proxy, err = dataDir.StartTerminalBehindProxy(token, &c.cleanups)
	if err != nil {
		return err
	}
	c.terminals = append(c.terminals, terminal)
	return nil
}

// getOrCreateToken returns the API token of terminal's peers, or of a new seller if it has none.
func (c *cluster) getOrCreateToken(ctx context.Context, terminal *terminal, dataDir harness.DataDir) (string, error) {
	if peers := c.listPeers(terminal); len(peers) > 0 {
		return peers[0].Token, nil
	}
	return dataDir.AddToken(ctx, "seller-"+terminal.name)
}

// listPeers returns the started terminals that share the seller and the idempotency keys of target:
// every channel for a channel, and only target itself for a kiosk.
func (c *cluster) listPeers(target *terminal) []*terminal {
	var peers []*terminal
	for _, other := range c.terminals {
		if other == target || (target.isChannel() && other.isChannel()) {
			peers = append(peers, other)
		}
	}
	return peers
}

func (t *terminal) isChannel() bool { return t.kind == harness.TerminalChannel }

// signalSuccess wakes a fault that is waiting on t.successSignal, if there is one.
func (t *terminal) signalSuccess() {
	select {
	case t.successSignal <- struct{}{}:
	default:
	}
}

func (t *terminal) newNotSyncedError(status harness.Status) error {
	return fmt.Errorf("%s is %s with %d unsynced", t.name, status.Mode, status.Unsynced)
}

func (c *cluster) waitUntilQuiescent(ctx context.Context) error {
	return testserver.WaitUntil(quiesceTimeout, func() error { return c.checkQuiescent(ctx) })
}

// checkQuiescent returns nil if every terminal is online and has nothing left to upload.
func (c *cluster) checkQuiescent(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, responseTimeout)
	defer cancel()
	for _, terminal := range c.terminals {
		status, err := terminal.GetStatus(ctx)
		if err != nil {
			return fmt.Errorf("%s: %w", terminal.name, err)
		}
		if status.Mode != "online" || status.Unsynced > 0 {
			return terminal.newNotSyncedError(status)
		}
	}
	return nil
}

// reportCrashes adds a violation to report for each terminal log that shows a panic or a data race.
func (c *cluster) reportCrashes(report *Report) {
	const maxExcerptBytes = 1500
	for _, terminal := range c.terminals {
		output, err := os.ReadFile(terminal.LogPath)
		if err != nil {
			report.addViolation(ViolationCrash, "%s: %v", terminal.name, err)
		}
		for _, marker := range []string{"panic", "fatal error:", "DATA RACE"} {
			if index := bytes.Index(output, []byte(marker)); index >= 0 {
				excerpt := output[index:min(len(output), index+maxExcerptBytes)]
				report.addViolation(ViolationCrash, "%s logged: %s", terminal.name, excerpt)
			}
		}
	}
}
