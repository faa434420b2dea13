package testserver

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

const (
	sentinelMasterName = "wicket"
	sentinelCount      = 3
	monitoredNodeCount = 2
)

// sentinelConfigFormat takes the master's name, host and port.
const sentinelConfigFormat = `sentinel monitor %[1]s %[2]s %[3]s 2
sentinel down-after-milliseconds %[1]s 1000
sentinel failover-timeout %[1]s 3000
`

// Sentinel is a Redis master and its replica, monitored by three sentinels.
type Sentinel struct {
	nodes     []*Redis
	sentinels []*Redis
}

// StartSentinel starts the five servers in dir, and waits until the sentinels have a quorum for a failover.
func StartSentinel(dir string) (*Sentinel, error) {
	deployment := &Sentinel{}
	if err := deployment.startServers(dir); err != nil {
		deployment.Close()
		return nil, err
	}
	return deployment, nil
}

func (s *Sentinel) startServers(dir string) error {
	for index := range monitoredNodeCount {
		nodeDir := filepath.Join(dir, fmt.Sprint("node", index))
		node, err := startRedisWithArgs(nodeDir, "--save", "", "--repl-diskless-sync-delay", "0")
		if err != nil {
			return err
		}
		s.nodes = append(s.nodes, node)
	}
	master, replica := s.nodes[0], s.nodes[1]
	if err := replica.startReplication(master); err != nil {
		return err
	}
	for index := range sentinelCount {
		sentinel, err := startSentinelProcess(filepath.Join(dir, fmt.Sprint("sentinel", index)), master)
		if err != nil {
			return err
		}
		s.sentinels = append(s.sentinels, sentinel)
	}
	return WaitUntil(startTimeout, func() error {
		return s.sentinels[0].runCommand("SENTINEL", "CKQUORUM", sentinelMasterName).Err()
	})
}

func startSentinelProcess(dir string, master *Redis) (*Redis, error) {
	if err := os.MkdirAll(dir, dirMode); err != nil {
		return nil, fmt.Errorf("create the sentinel's directory: %w", err)
	}
	configPath := filepath.Join(dir, "sentinel.conf")
	config := fmt.Sprintf(sentinelConfigFormat, sentinelMasterName, loopback, master.port)
	if err := os.WriteFile(configPath, []byte(config), fileMode); err != nil {
		return nil, fmt.Errorf("write the sentinel's configuration: %w", err)
	}
	return startRedisWithArgs(dir, configPath, "--sentinel")
}

// URL returns the address as `wicket init --redis` takes it.
func (s *Sentinel) URL() string {
	return "redis-sentinel://" + joinAddrs(s.sentinels) + "/" + sentinelMasterName
}

// GetMaster returns the node that the sentinels report as the master.
func (s *Sentinel) GetMaster() (*Redis, error) {
	response := s.sentinels[0].runCommand("SENTINEL", "GET-MASTER-ADDR-BY-NAME", sentinelMasterName)
	hostAndPort, err := response.StringSlice()
	if err != nil {
		return nil, fmt.Errorf("get the master's address: %w", err)
	}
	addr := strings.Join(hostAndPort, ":")
	for _, node := range s.nodes {
		if node.Addr() == addr {
			return node, nil
		}
	}
	return nil, fmt.Errorf("the sentinels report an unknown master, %s", addr)
}

// Failover kills the master, waits until the sentinels have promoted its replica, and restarts the
// previous master as a replica of the new one.
func (s *Sentinel) Failover() error {
	previousMaster, err := s.GetMaster()
	if err != nil {
		return err
	}
	previousMaster.Kill()
	var newMaster *Redis
	err = WaitUntil(startTimeout, func() (err error) {
		newMaster, err = s.GetMaster()
		if newMaster == previousMaster {
			return errors.New("the sentinels have promoted no replica")
		}
		return err
	})
	if err != nil {
		return err
	}
	if err := previousMaster.Start(); err != nil {
		return err
	}
	return previousMaster.startReplication(newMaster)
}

// Close kills every server and releases its port.
func (s *Sentinel) Close() {
	closeServers(s.sentinels)
	closeServers(s.nodes)
}

// startReplication makes r a replica of master, and waits until it has synchronized.
func (r *Redis) startReplication(master *Redis) error {
	if err := r.runCommand("REPLICAOF", loopback, master.port.String()).Err(); err != nil {
		return fmt.Errorf("start replication from %s: %w", master.Addr(), err)
	}
	return r.waitForResponse("master_link_status:up", "INFO", "replication")
}
