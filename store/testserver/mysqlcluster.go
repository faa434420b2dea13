package testserver

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
)

// The clusters that Wicket supports. StartMySQLCluster takes them, and StartMySQL does not.
const (
	EngineGalera           Engine = "galera"
	EngineGroupReplication Engine = "group-replication"
)

const (
	mysqlClusterSize = 3
	// repairTimeout limits the wait for every node to be a full member.
	repairTimeout = 4 * time.Minute
	// healthCheckInterval is longer than pollInterval, because each check logs in to the nodes.
	healthCheckInterval = 200 * time.Millisecond
	smallBufferPool     = "--innodb-buffer-pool-size=256M"
)

// IsCluster reports whether e is one of the engines of StartMySQLCluster.
func (e Engine) IsCluster() bool { return e == EngineGalera || e == EngineGroupReplication }

// replicationProtocol is what differs between the clusters. Its methods take the index of a node.
type replicationProtocol interface {
	// startNode starts a node for the first time. Node 0 founds the cluster, and starts before the others.
	startNode(index int, dir string) (*MySQL, error)
	// restartNode starts a node that was killed.
	restartNode(index int, node *MySQL) error
	// setIsolated cuts a node off from the other nodes, or ends that. Clients still reach it.
	setIsolated(index int, node *MySQL, isIsolated bool) error
	// ensureMember returns nil if a running node is a full member of a complete cluster. It may start a join.
	ensureMember(index int, node *MySQL) error
	// preferFirstNode makes node 0 of a complete cluster writable.
	preferFirstNode(node *MySQL) error
	close()
}

// MySQLCluster is three nodes of Galera or Group Replication. Only one goroutine at a time may inject faults.
type MySQLCluster struct {
	Engine     Engine
	Nodes      []*MySQL
	protocol   replicationProtocol
	isIsolated [mysqlClusterSize]bool
}

// StartMySQLCluster starts the nodes of engine in dir, and waits until all are members and node 0 is writable.
func StartMySQLCluster(dir string, engine Engine) (*MySQLCluster, error) {
	cluster := &MySQLCluster{Engine: engine, Nodes: make([]*MySQL, mysqlClusterSize)}
	var err error
	switch engine {
	case EngineGalera:
		cluster.protocol, err = newGalera()
	case EngineGroupReplication:
		cluster.protocol, err = newGroupReplication()
	default:
		err = fmt.Errorf("there is no cluster engine %q; use %s or %s", engine, EngineGalera, EngineGroupReplication)
	}
	if err != nil {
		return nil, err
	}
	if err := cluster.startNodes(dir); err != nil {
		cluster.Close()
		return nil, fmt.Errorf("start the %s cluster: %w", engine, err)
	}
	return cluster, nil
}

func (c *MySQLCluster) startNodes(dir string) error {
	startNode := func(index int) (err error) {
		c.Nodes[index], err = c.protocol.startNode(index, filepath.Join(dir, fmt.Sprint("node", index)))
		return err
	}
	if err := startNode(0); err != nil {
		return err
	}
	var joiners errgroup.Group
	for index := 1; index < mysqlClusterSize; index++ {
		joiners.Go(func() error { return startNode(index) })
	}
	if err := joiners.Wait(); err != nil {
		return err
	}
	return c.Repair()
}

// requireEngine returns an error unless engine itself is installed, because the other one cannot substitute for it.
func requireEngine(engine Engine) error {
	actual, err := ResolveEngine(engine)
	if err == nil && actual != engine {
		return fmt.Errorf("%s is not installed: run `make install-clusters`", engine)
	}
	return err
}

// NewDatabase creates an empty database, and returns its DSN with the addresses of all nodes.
func (c *MySQLCluster) NewDatabase() (string, error) {
	dsn, err := c.Nodes[0].NewDatabase()
	return c.AppendOtherNodes(dsn), err
}

// AppendOtherNodes adds the addresses of all nodes but the first to dsn, which has one address.
func (c *MySQLCluster) AppendOtherNodes(dsn string) string {
	var addresses strings.Builder
	for _, node := range c.Nodes[1:] {
		addresses.WriteString("," + node.Addr())
	}
	return strings.Replace(dsn, ")/", addresses.String()+")/", 1)
}

// IsolateNode cuts the node at index off from the other nodes, until Reconnect or Repair. Clients still reach it.
func (c *MySQLCluster) IsolateNode(index int) error {
	c.isIsolated[index] = true
	return c.protocol.setIsolated(index, c.Nodes[index], true)
}

// Reconnect ends every IsolateNode, and does not wait for the nodes to rejoin.
func (c *MySQLCluster) Reconnect() error {
	for index, node := range c.Nodes {
		if !c.isIsolated[index] {
			continue
		}
		c.isIsolated[index] = false
		if err := c.protocol.setIsolated(index, node, false); err != nil {
			return fmt.Errorf("reconnect node %d: %w", index, err)
		}
	}
	return nil
}

// Repair restarts, resumes and reconnects the nodes, and waits until all are members and node 0 is writable.
func (c *MySQLCluster) Repair() error {
	for _, node := range c.Nodes {
		node.Resume()
	}
	if err := c.Reconnect(); err != nil {
		return err
	}
	err := WaitUntil(repairTimeout, func() error {
		time.Sleep(healthCheckInterval)
		var errs []error
		for index := range c.Nodes {
			errs = append(errs, c.repairNode(index))
		}
		if err := errors.Join(errs...); err != nil {
			return err
		}
		return c.protocol.preferFirstNode(c.Nodes[0])
	})
	if err != nil {
		return fmt.Errorf("repair the cluster: %w", err)
	}
	return nil
}

func (c *MySQLCluster) repairNode(index int) error {
	node := c.Nodes[index]
	if node.Pid() == 0 {
		if err := c.protocol.restartNode(index, node); err != nil {
			return fmt.Errorf("restart node %d: %w", index, err)
		}
	}
	if err := c.protocol.ensureMember(index, node); err != nil {
		return fmt.Errorf("node %d: %w", index, err)
	}
	return nil
}

// Close kills every node and releases its ports.
func (c *MySQLCluster) Close() {
	for _, node := range slices.Backward(c.Nodes) {
		if node != nil {
			node.Close()
		}
	}
	c.protocol.close()
}

// QueryText returns the single value that query selects, on a new connection of the user root.
// Statements without a result may precede the SELECT.
func (m *MySQL) QueryText(ctx context.Context, query string) (string, error) {
	db, err := sql.Open("mysql", m.DSN("")+"?timeout=10s&readTimeout=60s&multiStatements=true")
	if err != nil {
		return "", fmt.Errorf("open a connection pool: %w", err)
	}
	defer db.Close()
	var value sql.NullString
	if err := db.QueryRowContext(ctx, query).Scan(&value); err != nil {
		return "", fmt.Errorf("%s: %w", query, err)
	}
	return value.String, nil
}

// reservePorts reserves portCount ports, or none.
func reservePorts(portCount int) ([]*Port, error) {
	var ports []*Port
	for range portCount {
		port, err := ReservePort()
		if err != nil {
			releasePorts(ports)
			return nil, err
		}
		ports = append(ports, port)
	}
	return ports, nil
}

func releasePorts(ports []*Port) {
	for _, port := range ports {
		port.Release()
	}
}

func joinPortAddrs(ports []*Port) string {
	addresses := make([]string, len(ports))
	for i, port := range ports {
		addresses[i] = port.Addr()
	}
	return strings.Join(addresses, ",")
}
