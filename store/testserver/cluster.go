package testserver

import (
	"fmt"
	"path/filepath"
)

const (
	clusterNodeCount = 3
	clusterSlotCount = 16384
)

// Cluster is a Redis Cluster of three masters without replicas. A node that is killed and restarted
// keeps its slots and loses its keys.
type Cluster struct {
	Nodes    []*Redis
	busPorts []*Port // the cluster bus port of each node
}

// StartCluster starts the nodes in dir, and waits until each of them knows the owner of every slot.
func StartCluster(dir string) (*Cluster, error) {
	cluster := &Cluster{}
	if err := cluster.startNodes(dir); err != nil {
		cluster.Close()
		return nil, err
	}
	return cluster, nil
}

func (c *Cluster) startNodes(dir string) error {
	for index := range clusterNodeCount {
		if err := c.addNode(filepath.Join(dir, fmt.Sprint("node", index)), index); err != nil {
			return fmt.Errorf("add cluster node %d: %w", index, err)
		}
	}
	for _, node := range c.Nodes {
		if err := node.waitForResponse("cluster_state:ok", "CLUSTER", "INFO"); err != nil {
			return err
		}
	}
	return nil
}

func (c *Cluster) addNode(dir string, index int) error {
	busPort, err := ReservePort()
	if err != nil {
		return err
	}
	c.busPorts = append(c.busPorts, busPort)
	node, err := startRedisWithArgs(dir, "--save", "",
		"--cluster-enabled", "yes", "--cluster-port", busPort.String(), "--cluster-node-timeout", "1000")
	if err != nil {
		return err
	}
	c.Nodes = append(c.Nodes, node)
	firstSlot := index * clusterSlotCount / clusterNodeCount
	lastSlot := (index+1)*clusterSlotCount/clusterNodeCount - 1
	if err := node.runCommand("CLUSTER", "ADDSLOTSRANGE", firstSlot, lastSlot).Err(); err != nil {
		return fmt.Errorf("assign slots %d to %d: %w", firstSlot, lastSlot, err)
	}
	return node.runCommand("CLUSTER", "MEET", loopback, c.Nodes[0].port.String(), c.busPorts[0].String()).Err()
}

// URL returns the address as `wicket init --redis` takes it.
func (c *Cluster) URL() string { return "redis-cluster://" + joinAddrs(c.Nodes) }

// Close kills every node and releases its ports.
func (c *Cluster) Close() {
	closeServers(c.Nodes)
	for _, busPort := range c.busPorts {
		busPort.Release()
	}
}
