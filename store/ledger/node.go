package ledger

import (
	"context"
	"database/sql/driver"
	"errors"
	"fmt"
	"io"
	"strconv"
	"sync/atomic"
	"time"
)

// The roles of a node.
const (
	roleWritable       = "writable server"
	roleReadOnly       = "read-only server"
	roleGalera         = "Galera node"
	roleGaleraReadOnly = "read-only Galera node"
	roleGaleraNoQuorum = "Galera node without quorum"
	roleGaleraJoining  = "Galera node that is catching up"
	roleGroupPrimary   = "Group Replication primary"
	roleGroupReadOnly  = "read-only Group Replication member"
)

const (
	// The SHOW statements need no privilege, and a node without quorum answers them too.
	showNodeVariables = "SHOW GLOBAL VARIABLES WHERE Variable_name IN ('read_only', 'wsrep_on'," +
		" 'group_replication_group_name', 'group_replication_single_primary_mode', 'spider_internal_xa')"
	showGaleraStatus = "SHOW GLOBAL STATUS WHERE Variable_name IN" +
		" ('wsrep_ready', 'wsrep_cluster_status', 'wsrep_local_state_comment')"

	// With these settings, a transaction first waits until its node has applied every commit of the cluster.
	// A node that lags or has no quorum therefore hangs or fails, and never returns an old state of the ledger.
	enableGaleraConsistency = "SET SESSION wsrep_sync_wait = 1"
	enableGroupConsistency  = "SET SESSION group_replication_consistency = 'BEFORE'"
	waitForCluster          = "BEGIN; ROLLBACK"
	// requireGroupMajority fails unless the node is an online member in the majority. Unlike the tables of
	// performance_schema, the function needs no privilege.
	requireGroupMajority = "DO group_replication_get_communication_protocol()"

	selectLastHeartbeat = "SELECT 'seen_ms', COALESCE(MAX(seen_ms), 0) FROM presences"
)

// node is one of the servers that a DSN names.
type node struct {
	index     int // in the order of preference
	address   string
	connector driver.Connector
	// abandonedCount is the number of connection attempts that are still running after their nodeRace has ended.
	abandonedCount atomic.Int32
}

// driverConn is what the MySQL driver's connections implement.
type driverConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.ConnPrepareContext
	driver.ExecerContext
	driver.QueryerContext
	driver.NamedValueChecker
	driver.Pinger
	driver.SessionResetter
	driver.Validator
}

// nodeConn is a connection to a node, with what the node reported when the connection was opened.
type nodeConn struct {
	driverConn
	node *node

	role            string
	isWritable      bool
	isGalera        bool
	isGroupMember   bool
	isSinglePrimary bool
	isSpiderHead    bool
	// lastHeartbeat is set by confirmWritable, and only for a server outside a cluster.
	lastHeartbeat time.Time
}

// connect opens a connection to n, whatever its role, and makes its reads consistent if n is in a cluster.
func (n *node) connect(ctx context.Context) (*nodeConn, error) {
	rawConn, err := n.connector.Connect(ctx)
	if err != nil {
		return nil, err // The caller of the pool adds its operation.
	}
	conn := &nodeConn{driverConn: rawConn.(driverConn), node: n}
	if err := conn.initialize(ctx); err != nil {
		return nil, fmt.Errorf("read the server's role: %w", errors.Join(err, conn.Close()))
	}
	return conn, nil
}

func (c *nodeConn) isClustered() bool { return c.isGalera || c.isGroupMember }

// initialize sets the fields that describe the node, and the session's consistency level.
func (c *nodeConn) initialize(ctx context.Context) error {
	variables, err := c.queryPairs(ctx, showNodeVariables)
	if err != nil {
		return err
	}
	c.isWritable = variables["read_only"] == "OFF"
	c.isGalera = variables["wsrep_on"] == "ON"
	c.isGroupMember = variables["group_replication_group_name"] != ""
	c.isSinglePrimary = c.isGroupMember && variables["group_replication_single_primary_mode"] == "ON"
	c.isSpiderHead = variables["spider_internal_xa"] != ""
	switch {
	case c.isGalera:
		return c.initializeGalera(ctx)
	case c.isGroupMember:
		return c.initializeGroupMember(ctx)
	}
	c.setRole(roleWritable, roleReadOnly)
	return nil
}

func (c *nodeConn) setRole(writableRole, readOnlyRole string) {
	c.role = readOnlyRole
	if c.isWritable {
		c.role = writableRole
	}
}

// initializeGroupMember rejects a node that is outside its group, such as one that has just restarted.
// The consistency level has no effect there, so it would serve an old state of the ledger.
func (c *nodeConn) initializeGroupMember(ctx context.Context) error {
	c.setRole(roleGroupPrimary, roleGroupReadOnly)
	if err := c.execute(ctx, requireGroupMajority+";"+enableGroupConsistency); err != nil {
		return fmt.Errorf("it is outside its replication group, or has no quorum: %w", err)
	}
	return nil
}

func (c *nodeConn) initializeGalera(ctx context.Context) error {
	role, err := c.queryGaleraRole(ctx)
	if err != nil {
		return err
	}
	c.setRole(roleGalera, roleGaleraReadOnly)
	if role != roleGalera {
		c.role = role
		c.isWritable = false
	}
	return c.execute(ctx, enableGaleraConsistency)
}

// queryGaleraRole returns roleGalera, roleGaleraNoQuorum or roleGaleraJoining.
func (c *nodeConn) queryGaleraRole(ctx context.Context) (string, error) {
	status, err := c.queryPairs(ctx, showGaleraStatus)
	state := status["wsrep_local_state_comment"]
	switch {
	case err != nil:
		return "", err
	case status["wsrep_cluster_status"] != "Primary":
		return roleGaleraNoQuorum, nil
	case status["wsrep_ready"] != "ON", state != "Synced" && state != "Donor/Desynced":
		return roleGaleraJoining, nil
	}
	return roleGalera, nil
}

// confirmWritable returns nil if the node accepts writes and, in a cluster, has a quorum and every commit.
// A node's own status is not enough: it notices only after several seconds that it has been cut off.
func (c *nodeConn) confirmWritable(ctx context.Context) error {
	if !c.isWritable {
		return errors.New(c.role)
	}
	if c.isClustered() {
		if err := c.execute(ctx, waitForCluster); err != nil {
			return fmt.Errorf("it lags or has no quorum: %w", err)
		}
		return nil
	}
	// A database without a group has no heartbeats, and any other error recurs in the caller's first query.
	row, _ := c.queryPairs(ctx, selectLastHeartbeat)
	unixMillis, _ := strconv.ParseInt(row["seen_ms"], 10, 64)
	c.lastHeartbeat = time.UnixMilli(unixMillis)
	return nil
}

// Ping fails or hangs while the node's cluster cannot commit.
func (c *nodeConn) Ping(ctx context.Context) error {
	if c.isClustered() {
		return c.execute(ctx, waitForCluster)
	}
	return c.driverConn.Ping(ctx)
}

// ExecContext implements driver.ExecerContext.
func (c *nodeConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	execute := c.driverConn.ExecContext
	if c.isGalera {
		execute = c.executeOnGalera
	}
	result, err := execute(ctx, query, args)
	if c.isSpiderHead {
		return result, translateShardError(err)
	}
	return result, err
}

// QueryContext fails on a node that has left its replication group since the connection was opened.
// The check is in the query's packet, and the driver skips its empty result.
func (c *nodeConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	if c.isGroupMember {
		query = requireGroupMajority + ";" + query
	}
	rows, err := c.driverConn.QueryContext(ctx, query, args)
	switch {
	case !c.isSpiderHead:
		return rows, err
	case err != nil:
		return nil, translateShardError(err)
	}
	return spiderRows{rows}, nil
}

func (c *nodeConn) execute(ctx context.Context, query string) error {
	_, err := c.driverConn.ExecContext(ctx, query, nil)
	return err
}

// queryPairs runs a query of two columns, and maps the first to the second.
func (c *nodeConn) queryPairs(ctx context.Context, query string) (map[string]string, error) {
	rows, err := c.QueryContext(ctx, query, nil)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	pairs := map[string]string{}
	row := make([]driver.Value, 2)
	for {
		err := rows.Next(row)
		if errors.Is(err, io.EOF) {
			return pairs, nil
		}
		if err != nil {
			return nil, err
		}
		pairs[formatValue(row[0])] = formatValue(row[1])
	}
}

func formatValue(value driver.Value) string {
	if text, isText := value.([]byte); isText {
		return string(text)
	}
	return fmt.Sprint(value)
}
