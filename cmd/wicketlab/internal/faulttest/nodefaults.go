package faulttest

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"wicket/store/testserver"
)

const (
	// quorumLossDuration is longer than the 5 s after which both engines suspect a node, and shorter than the 10 s
	// after which Group Replication would expel it. A group that has expelled its majority needs an administrator.
	quorumLossDuration = 7 * time.Second
	// failoverTimeout ends a fault from which the cluster or the seller does not recover.
	failoverTimeout   = time.Minute
	nodePollInterval  = 100 * time.Millisecond
	nodeStatusTimeout = time.Second
	commitProbeTable  = "drill.commits"
)

// nodeFault is a fault of a MySQL cluster. Terminals use node 0 before each one.
// It overlaps no other fault, so that the time until terminals sell again is its effect alone.
type nodeFault struct {
	name   string
	inject func(*testserver.MySQLCluster) error
	// survivors has the indexes of the nodes that can commit during the fault. It is empty for a loss of quorum.
	survivors []int
}

var nodeFaults = []nodeFault{
	{"node-kill", func(c *testserver.MySQLCluster) error { return killNode(c, 0) }, []int{1, 2}},
	{"node-freeze", freezeFirstNode, []int{1, 2}},
	{"node-partition", func(c *testserver.MySQLCluster) error { return c.IsolateNode(0) }, []int{1, 2}},
	{"node-kill-unused", func(c *testserver.MySQLCluster) error { return killNode(c, 1) }, []int{0, 2}},
	{"node-quorum-loss", isolateAllNodes, nil},
}

func killNode(cluster *testserver.MySQLCluster, index int) error {
	cluster.Nodes[index].Kill()
	return nil
}

func freezeFirstNode(cluster *testserver.MySQLCluster) error {
	cluster.Nodes[0].Suspend()
	return nil
}

func isolateAllNodes(cluster *testserver.MySQLCluster) error {
	return errors.Join(cluster.IsolateNode(1), cluster.IsolateNode(2))
}

// listNodeFaults returns the faults of the cluster of config.Engine, and config.ExcludedFaults without their names.
func listNodeFaults(config Config) (faults []nodeFault, otherExcludedNames []string, err error) {
	if !config.Engine.IsCluster() {
		return nil, config.ExcludedFaults, nil
	}
	if config.Topology == TopologyReplica {
		return nil, nil, fmt.Errorf("the topology %s needs a single server, not %s", config.Topology, config.Engine)
	}
	otherExcludedNames = slices.Clone(config.ExcludedFaults)
	for _, fault := range nodeFaults {
		if index := slices.Index(otherExcludedNames, fault.name); index >= 0 {
			otherExcludedNames = slices.Delete(otherExcludedNames, index, index+1)
		} else {
			faults = append(faults, fault)
		}
	}
	return faults, otherExcludedNames, nil
}

// isSingleServerFault reports whether kind acts on the MySQL server itself, and not on a link to it.
func isSingleServerFault(kind faultKind) bool {
	isLinkFault := strings.HasPrefix(kind.name, "mysql-link-") ||
		kind.name == "mysql-slow" || kind.name == "mysql-partition"
	return strings.HasPrefix(kind.name, "mysql-") && !isLinkFault
}

// startMySQLCluster is startMySQL for a cluster. Only the links to node 0 pass through proxies.
func (c *cluster) startMySQLCluster(engine testserver.Engine) error {
	var err error
	c.mysqlCluster, err = testserver.StartMySQLCluster(filepath.Join(c.dir, "mysql"), engine)
	if err != nil {
		return err
	}
	c.cleanups.Push(c.mysqlCluster.Close)
	c.mysql = c.mysqlCluster.Nodes[0]
	c.directDSN, err = c.mysql.NewDatabase()
	if err != nil {
		return err
	}
	c.upstreamDSN = c.directDSN
	_, err = c.mysql.QueryText(context.Background(),
		"CREATE DATABASE drill; CREATE TABLE "+commitProbeTable+" (id SERIAL PRIMARY KEY); SELECT 1")
	if err != nil {
		return err
	}
	c.sharedProxy, err = c.cleanups.StartProxy(c.mysql.Addr())
	return err
}

// getGroupDSN returns the ledger's address behind sharedProxy.
func (c *cluster) getGroupDSN() string {
	dsn := c.sharedProxy.RewriteAddress(c.upstreamDSN)
	if c.mysqlCluster == nil {
		return dsn
	}
	return c.mysqlCluster.AppendOtherNodes(dsn)
}

// injectNextNodeFault injects the next of r.nodeFaults, in an order that is shuffled for each round.
// No other fault may be active. It does nothing once ctx has ended.
func (r *runner) injectNextNodeFault(ctx context.Context, rng *rand.Rand) error {
	if ctx.Err() != nil {
		return nil
	}
	index := len(r.report.Failovers) % len(r.nodeFaults)
	if index == 0 {
		rng.Shuffle(
			len(r.nodeFaults),
			func(i, j int) { r.nodeFaults[i], r.nodeFaults[j] = r.nodeFaults[j], r.nodeFaults[i] },
		)
	}
	fault := r.nodeFaults[index]
	if err := r.waitUntilAgreed(ctx); err != nil {
		return fmt.Errorf("before %s: %w", fault.name, err)
	}
	if err := r.waitForAllotment(ctx); err != nil {
		return fmt.Errorf("before %s: %w", fault.name, err)
	}
	r.cluster.faultLog.Printf("%s begins", fault.name)
	r.faultCounts.increment(fault.name)
	failover, err := r.measureFailover(ctx, fault)
	if err != nil {
		return fmt.Errorf("%s: %w", fault.name, err)
	}
	r.cluster.faultLog.Printf("%s is over: %+v", fault.name, failover)
	r.report.addFailover(r.Engine, failover)
	return r.waitUntilAgreed(ctx)
}

// measureFailover injects fault until a seller sells again, and repairs the cluster. A window sells throughout.
func (r *runner) measureFailover(ctx context.Context, fault nodeFault) (Failover, error) {
	cluster := r.cluster.mysqlCluster
	failover := Failover{Fault: fault.name, isQuorumLoss: len(fault.survivors) == 0}
	stopWindow := r.startWindowProbe(ctx)
	defer stopWindow()
	start := time.Now()
	if err := fault.inject(cluster); err != nil {
		return failover, err
	}
	writableNodes := fault.survivors
	if failover.isQuorumLoss {
		time.Sleep(quorumLossDuration)
		if err := cluster.Reconnect(); err != nil {
			return failover, err
		}
		writableNodes = []int{0, 1, 2}
	}
	ctx, cancel := context.WithTimeout(ctx, failoverTimeout)
	defer cancel()
	writableDelay := make(chan time.Duration)
	go func() {
		r.cluster.waitUntilWritable(ctx, writableNodes)
		writableDelay <- time.Since(start)
	}()
	r.sellOnline(ctx)
	failover.SellerDelay = time.Since(start)
	failover.WritableDelay = min(<-writableDelay, failover.SellerDelay)
	r.cluster.faultLog.Printf("%s is being repaired", fault.name)
	err := cluster.Repair()
	failover.WindowSaleCount, failover.LongestWindowWait = stopWindow()
	return failover, err
}

// waitUntilWritable returns when one of the nodes at indexes has committed a row, or ctx ends.
func (c *cluster) waitUntilWritable(ctx context.Context, indexes []int) {
	query := "INSERT INTO " + commitProbeTable + " () VALUES (); SELECT 1"
	for {
		for _, index := range indexes {
			queryCtx, cancel := context.WithTimeout(ctx, nodeStatusTimeout)
			_, err := c.mysqlCluster.Nodes[index].QueryText(queryCtx, query)
			cancel()
			if err == nil {
				return
			}
		}
		if !sleepContext(ctx, nodePollInterval) {
			return
		}
	}
}

// waitUntilAgreed waits until every terminal is online, and none has a connection to another node than node 0.
func (r *runner) waitUntilAgreed(ctx context.Context) error {
	query := "SELECT COUNT(*) FROM information_schema.processlist WHERE user = 'root' AND db = '" +
		path.Base(r.cluster.directDSN) + "'"
	ctx = context.WithoutCancel(ctx)
	return testserver.WaitUntil(quiesceTimeout, func() error {
		time.Sleep(nodePollInterval)
		for _, node := range r.cluster.mysqlCluster.Nodes[1:] {
			connectionCount, err := node.QueryText(ctx, query)
			if err != nil {
				return err
			}
			if connectionCount != "0" {
				return fmt.Errorf("terminals still have %s connections to %s", connectionCount, node.Addr())
			}
		}
		return r.cluster.checkQuiescent(ctx)
	})
}

// checkNoRecovery reports a recovery on a cluster. No fault there loses a commit, so only an old read can cause one.
func (r *runner) checkNoRecovery(ctx context.Context) error {
	if r.cluster.mysqlCluster == nil {
		return nil
	}
	epoch, err := r.cluster.mysql.QueryText(ctx, "SELECT epoch FROM "+path.Base(r.cluster.directDSN)+".meta")
	if err == nil && epoch != "0" {
		r.report.addViolation(ViolationFalseRecovery, "a terminal began the recovery %s", epoch)
	}
	return err
}
