package testserver

import (
	"context"
	"fmt"
	"slices"
	"strings"
)

const replicationGroupName = "7769636b-6574-11f0-8000-000000000002"

// groupReplication implements replicationProtocol for MySQL Group Replication with a single primary.
type groupReplication struct{ network *peerNetwork }

func newGroupReplication() (*groupReplication, error) {
	if err := requireEngine(EngineMySQL84); err != nil {
		return nil, err
	}
	network, err := newPeerNetwork()
	if err != nil {
		return nil, err
	}
	return &groupReplication{network: network}, nil
}

func (g *groupReplication) startNode(index int, dir string) (*MySQL, error) {
	// With start-on-boot off, a restarted node is writable and outdated until it joins, which terminals must detect.
	node, err := StartMySQL(dir, EngineMySQL84, smallBufferPool,
		"--gtid-mode=ON", "--enforce-gtid-consistency=ON", "--report-host="+loopback,
		"--plugin-load-add=group_replication.so",
		"--group-replication-group-name="+replicationGroupName,
		"--group-replication-communication-stack=MYSQL",
		"--group-replication-local-address="+g.network.ports[index].Addr(),
		"--group-replication-group-seeds="+joinPortAddrs(g.network.ports),
		"--group-replication-paxos-single-leader=ON",
		"--group-replication-start-on-boot=OFF", "--group-replication-autorejoin-tries=0")
	if err != nil {
		return nil, err
	}
	if err := g.configureNode(index, node); err != nil {
		node.Close()
		return nil, err
	}
	return node, nil
}

func (g *groupReplication) configureNode(index int, node *MySQL) error {
	if err := g.network.startRelay(index, node.Addr()); err != nil {
		return err
	}
	statements := []string{"SET sql_log_bin = 0"}
	for peerIndex := range mysqlClusterSize {
		user := formatPeerUser(peerIndex)
		statements = append(statements, "CREATE USER "+user,
			"GRANT REPLICATION SLAVE, CONNECTION_ADMIN, BACKUP_ADMIN, GROUP_REPLICATION_STREAM ON *.* TO "+user)
	}
	statements = append(statements, "CHANGE REPLICATION SOURCE TO SOURCE_USER = '"+formatPeerUser(index)+
		"' FOR CHANNEL 'group_replication_recovery'")
	if index == 0 {
		statements = append(statements, "SET GLOBAL group_replication_bootstrap_group = ON",
			"START GROUP_REPLICATION", "SET GLOBAL group_replication_bootstrap_group = OFF")
	}
	return node.execStatements(statements...)
}

func (*groupReplication) restartNode(_ int, node *MySQL) error { return node.Start() }

func (g *groupReplication) setIsolated(index int, _ *MySQL, isIsolated bool) error {
	g.network.setIsolated(index, isIsolated)
	return nil
}

func (*groupReplication) ensureMember(_ int, node *MySQL) error {
	const query = "SELECT GROUP_CONCAT(member_state) FROM performance_schema.replication_group_members"
	states, err := node.QueryText(context.Background(), query)
	switch {
	case err != nil:
		return err
	case states == strings.Join(slices.Repeat([]string{"ONLINE"}, mysqlClusterSize), ","):
		return nil
	case states == "" || states == "OFFLINE" || states == "ERROR":
		if err := node.execStatements("STOP GROUP_REPLICATION", "START GROUP_REPLICATION"); err != nil {
			return err
		}
	}
	return fmt.Errorf("the states of its group's members are %q", states)
}

func (*groupReplication) preferFirstNode(node *MySQL) error {
	isReadOnly, err := node.QueryText(context.Background(), "SELECT @@super_read_only")
	if err != nil || isReadOnly == "0" {
		return err
	}
	if err := node.execStatements("SELECT group_replication_set_as_primary(@@server_uuid)"); err != nil {
		return err
	}
	return fmt.Errorf("%s is not the primary yet", node.Addr())
}

func (g *groupReplication) close() { g.network.close() }
