package faulttest

import (
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"wicket/store/testserver"
)

const slowResponseDelay = 40 * time.Millisecond

// faultParams is the cluster, and the random parameters of one fault.
type faultParams struct {
	runner   *runner
	cluster  *cluster
	terminal *terminal // the target of a fault on a terminal, a link or a journal
	duration time.Duration
	// randomValue is non-negative. It selects among a fault's alternatives, and makes file names unique.
	randomValue int
}

func (p faultParams) killProcess(process *testserver.Process) error {
	process.Kill()
	time.Sleep(p.duration / 4) // The start-up time makes up the rest of the outage.
	return process.Start()
}

func (p faultParams) freezeProcess(process *testserver.Process) error {
	process.Suspend()
	time.Sleep(p.duration)
	process.Resume()
	return nil
}

func (p faultParams) disruptProxy(proxy *testserver.Proxy, applyFault func(*testserver.Proxy)) error {
	applyFault(proxy)
	time.Sleep(p.duration)
	proxy.Restore()
	return nil
}

func (p faultParams) killTerminal() error { return p.killProcess(p.terminal.Process) }

func (p faultParams) freezeTerminal() error { return p.freezeProcess(p.terminal.Process) }

// killTerminalAfterResponse kills the terminal just after a successful response,
// when its journal may not have recorded the outcome yet.
func (p faultParams) killTerminalAfterResponse() error {
	select {
	case <-p.terminal.successSignal:
	case <-time.After(maxFaultDuration):
	}
	return p.killTerminal()
}

// restartTerminal stops the terminal gracefully, which releases its allotted seats, and starts it again.
func (p faultParams) restartTerminal() error {
	if err := p.terminal.Stop(); err != nil {
		return err
	}
	return p.terminal.Start()
}

func (p faultParams) killMySQL() error { return p.killProcess(p.cluster.mysql.Process) }

func (p faultParams) freezeMySQL() error { return p.freezeProcess(p.cluster.mysql.Process) }

func (p faultParams) delayMySQL() error {
	addDelay := func(proxy *testserver.Proxy) { proxy.DelayResponses(slowResponseDelay) }
	return p.disruptProxy(p.cluster.sharedProxy, addDelay)
}

func (p faultParams) partitionMySQL() error {
	return p.disruptProxy(p.cluster.sharedProxy, (*testserver.Proxy).Stall)
}

// restoreLedger loses the last seconds of sales, without notifying any terminal. As in the
// documented procedure, the terminals are disconnected while the dump is being loaded.
func (p faultParams) restoreLedger() error {
	cluster := p.cluster
	dump, err := cluster.mysql.Dump(cluster.directDSN)
	if err != nil {
		return err
	}
	time.Sleep(maxFaultDuration)
	cluster.sharedProxy.Disconnect()
	defer cluster.sharedProxy.Restore()
	return cluster.mysql.LoadDump(cluster.directDSN, dump)
}

// promoteReplica replaces the MySQL server with a replica that lacks its last seconds of commits.
func (p faultParams) promoteReplica() error {
	cluster := p.cluster
	replicaDir := filepath.Join(cluster.dir, fmt.Sprint("mysql-", p.randomValue))
	replica, err := cluster.mysql.StartReplica(replicaDir, cluster.directDSN)
	if err != nil {
		return err
	}
	// Complete the switch-over even if a step fails, so that the cluster's cleanup closes the replica.
	time.Sleep(p.duration)
	stopErr := replica.StopReplication()
	time.Sleep(maxFaultDuration)
	cluster.mysql.Close()
	upstream, _, routeErr := cluster.routeFromRemoteHost(replica)
	cluster.sharedProxy.Redirect(upstream)
	defer cluster.sharedProxy.Restore()
	cluster.mysql = replica
	var rewriteErr error
	cluster.directDSN, rewriteErr = replica.RewriteDSN(cluster.directDSN)
	promoteErr := replica.Promote()
	return errors.Join(stopErr, routeErr, rewriteErr, promoteErr)
}
