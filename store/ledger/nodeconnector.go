package ledger

import (
	"context"
	"database/sql/driver"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-sql-driver/mysql"

	"wicket/store/internal/link"
)

// defaultFailbackInterval is the time between checks for a preferred node, while another one is in use.
const defaultFailbackInterval = 5 * time.Second

// nodeConnector is the driver.Connector below the ledger's pools. With several nodes, it keeps all connections on the
// first one that is writable. Every terminal applies that rule to the same list, so they agree without coordination.
type nodeConnector struct {
	nodes            []*node
	monitor          link.Monitor
	failbackInterval time.Duration
	selection        atomic.Pointer[nodeSelection] // nil before the first connection, and with a single node
}

// nodeSelection is one period in which a node is in use. The connections of an earlier period are invalid.
type nodeSelection struct {
	node *node
	// connectDuration is how long the period's first connection took to open.
	connectDuration time.Duration
	// isFinal means that no preferred node can be writable at the same time as this one.
	isFinal bool
	// nextFailback is the time of the next check for a preferred node. It is nil during a check.
	nextFailback atomic.Pointer[time.Time]
}

// newNodeConnector returns the connector for the one or more addresses in dsn.
func newNodeConnector(dsn string) (*nodeConnector, error) {
	nodeDSNs, err := splitDSN(dsn)
	if err != nil {
		return nil, err
	}
	c := &nodeConnector{failbackInterval: defaultFailbackInterval}
	for index, nodeDSN := range nodeDSNs {
		config, err := parseMySQLConfig(nodeDSN)
		if err != nil {
			return nil, err
		}
		config.DialFunc = c.monitor.Dial
		connector, err := mysql.NewConnector(config)
		if err != nil {
			return nil, fmt.Errorf("create MySQL connector: %w", err)
		}
		c.nodes = append(c.nodes, &node{index: index, address: config.Addr, connector: connector})
	}
	return c, nil
}

// Driver implements driver.Connector.
func (c *nodeConnector) Driver() driver.Driver { return c.nodes[0].connector.Driver() }

// Connect opens a connection to the node in use, or selects another if that one is no longer writable.
// A single node need not be writable, because it may be a replica.
func (c *nodeConnector) Connect(ctx context.Context) (driver.Conn, error) {
	if len(c.nodes) == 1 {
		conn, err := c.nodes[0].connect(ctx)
		if err != nil {
			return nil, err
		}
		return conn, nil
	}
	for {
		previous := c.selection.Load()
		winner, err := raceNodes(ctx, c.nodes, previous)
		if err != nil {
			return nil, err
		}
		if selection := c.selectNode(previous, winner); selection != nil {
			return &selectedConn{nodeConn: winner.conn, connector: c, selection: selection}, nil
		}
		_ = winner.conn.Close()
	}
}

// selectNode makes the node of winner the one in use, and returns its selection. It returns nil if the selection is
// no longer previous, and has another node.
func (c *nodeConnector) selectNode(previous *nodeSelection, winner nodeAttempt) *nodeSelection {
	if previous == nil || previous.node != winner.node {
		selection := &nodeSelection{
			node:            winner.node,
			connectDuration: winner.duration,
			isFinal:         winner.node.index == 0 || winner.conn.isSinglePrimary,
		}
		selection.nextFailback.Store(new(time.Now().Add(c.failbackInterval)))
		c.selection.CompareAndSwap(previous, selection)
	}
	if current := c.selection.Load(); current.node == winner.node {
		return current
	}
	return nil
}

// startFailbackIfDue repeats the choice of a node in the background, at most once in each failbackInterval.
func (c *nodeConnector) startFailbackIfDue(selection *nodeSelection) {
	due := selection.nextFailback.Load()
	if selection.isFinal || due == nil || time.Now().Before(*due) || !selection.nextFailback.CompareAndSwap(due, nil) {
		return
	}
	go func() {
		// An error leaves the selection as it is: the next Connect finds out whether its node has failed.
		if winner, err := raceNodes(context.Background(), c.nodes, nil); err == nil {
			c.selectNode(selection, winner)
			_ = winner.conn.Close()
		}
		selection.nextFailback.Store(new(time.Now().Add(c.failbackInterval)))
	}()
}

// selectedConn is a connection that is valid only while its selection is the connector's.
type selectedConn struct {
	*nodeConn
	connector *nodeConnector
	selection *nodeSelection
}

// IsValid implements driver.Validator. It does no I/O.
func (c *selectedConn) IsValid() bool {
	return c.connector.selection.Load() == c.selection && c.nodeConn.IsValid()
}

// ResetSession implements driver.SessionResetter. The pool calls it before each reuse of the connection.
func (c *selectedConn) ResetSession(ctx context.Context) error {
	if !c.IsValid() {
		return driver.ErrBadConn
	}
	c.connector.startFailbackIfDue(c.selection)
	return c.nodeConn.ResetSession(ctx)
}

// NodeStatus describes one of the servers in the ledger's address.
type NodeStatus struct {
	Address    string
	Role       string // in English; empty if the server is unreachable
	IsWritable bool
	IsInUse    bool
	// Err says why the server is unreachable, or why it cannot commit although its role is a writable one.
	Err error
}

// InspectNodes connects to each server of a MySQL ledger, and returns their statuses in the order of preference.
func (l *Ledger) InspectNodes(ctx context.Context) ([]NodeStatus, error) {
	if l.nodes == nil {
		return nil, fmt.Errorf("inspect nodes: a %s ledger has no servers", l.dialect.name)
	}
	statuses := make([]NodeStatus, len(l.nodes.nodes))
	selection := l.nodes.selection.Load()
	var inspections sync.WaitGroup
	for i, node := range l.nodes.nodes {
		inspections.Go(func() {
			statuses[i] = node.inspect(ctx)
			statuses[i].IsInUse = len(statuses) == 1 || (selection != nil && selection.node == node)
		})
	}
	inspections.Wait()
	return statuses, nil
}

func (n *node) inspect(ctx context.Context) NodeStatus {
	conn, err := n.connect(ctx)
	if err != nil {
		return NodeStatus{Address: n.address, Err: err}
	}
	defer conn.Close()
	status := NodeStatus{Address: n.address, Role: conn.role}
	if conn.isWritable {
		status.Err = conn.confirmWritable(ctx)
		status.IsWritable = status.Err == nil
	}
	return status
}
