package faulttest

import (
	"strings"
	"sync"
	"time"

	"wicket/store/testserver"
)

// shapeDurationFactor lengthens the faults of a link's speed, so that they cover handshakes and timeouts.
const shapeDurationFactor = 3

var (
	slowRoundTrips = []time.Duration{80 * time.Millisecond, 250 * time.Millisecond, 600 * time.Millisecond}
	thinLinkShape  = testserver.LinkShape{RoundTrip: 40 * time.Millisecond, BitsPerSecond: 1_000_000}

	lockStatements = []string{"FLUSH TABLES WITH READ LOCK", "LOCK TABLES tickets READ", "LOCK TABLES seats WRITE"}
)

// stationLink is one terminal's network, which carries its connections to both servers.
type stationLink struct {
	*testserver.Link
	faultMu sync.Mutex // held by a fault of its speed
}

// listCapacityFaults returns the faults in which the servers respond, but slowly or without committing.
func listCapacityFaults() []faultKind {
	getLinkMutex := func(p faultParams) *sync.Mutex { return &p.terminal.network.faultMu }
	return []faultKind{
		{"link-slow", 20, getLinkMutex, faultParams.slowDownLink},
		{"link-thin", 20, getLinkMutex, func(p faultParams) error { return p.shapeLink(thinLinkShape) }},
		{"mysql-lock", 10, getMySQLMutex, faultParams.lockMySQL},
		{"mysql-read-only", 10, getMySQLMutex, faultParams.makeMySQLReadOnly},
	}
}

func (p faultParams) slowDownLink() error {
	return p.shapeLink(testserver.LinkShape{RoundTrip: slowRoundTrips[p.randomValue%len(slowRoundTrips)]})
}

func (p faultParams) shapeLink(shape testserver.LinkShape) error {
	p.terminal.network.SetShape(shape)
	time.Sleep(shapeDurationFactor * p.duration)
	p.terminal.network.SetShape(testserver.LinkShape{})
	return nil
}

func (p faultParams) lockMySQL() error {
	release, err := testserver.HoldLocks(p.cluster.directDSN, lockStatements[p.randomValue%len(lockStatements)])
	if err != nil {
		return err
	}
	time.Sleep(p.duration)
	return release()
}

func (p faultParams) makeMySQLReadOnly() error {
	if err := p.cluster.mysql.SetGlobal("read_only = ON"); err != nil {
		return err
	}
	time.Sleep(p.duration)
	return p.cluster.mysql.SetGlobal("read_only = OFF")
}

func (c *cluster) newLink() *testserver.Link {
	link := testserver.NewLink()
	c.cleanups.Push(link.Close)
	return link
}

// startProxyOverLink starts a proxy that reaches upstream (host:port) over link.
// The returned address is serverAddress, a DSN or URL of upstream, rewritten to use the proxy.
func (c *cluster) startProxyOverLink(
	link *testserver.Link, upstream, serverAddress string,
) (proxy *testserver.Proxy, address string, err error) {
	route, err := link.AddRoute(upstream)
	if err != nil {
		return nil, "", err
	}
	proxy, err = c.cleanups.StartProxy(route.Addr())
	if err != nil {
		return nil, "", err
	}
	return proxy, strings.Replace(serverAddress, upstream, proxy.Addr(), 1), nil
}

// routeFromRemoteHost returns an address of server for sharedProxy, and a DSN of the ledger at that address. They
// connect from testserver.RemoteAddress with an account without global privileges, as real terminals do.
func (c *cluster) routeFromRemoteHost(server *testserver.MySQL) (address, dsn string, err error) {
	dsn, err = server.CreateRemoteUser(c.directDSN)
	if err != nil {
		return "", "", err
	}
	route, err := c.serverLink.AddRoute(server.Addr())
	if err != nil {
		return "", "", err
	}
	return route.Addr(), strings.Replace(dsn, server.Addr(), route.Addr(), 1), nil
}
