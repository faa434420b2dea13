package faulttest

import (
	"errors"
	"fmt"
	"slices"
	"sync"

	"wicket/store/testserver"
)

// faultKind is one kind of fault.
type faultKind struct {
	name   string // as in the report and in Config.ExcludedFaults
	weight int    // the relative frequency
	// getMutex returns the mutex of the fault's target, which keeps two faults off one target.
	getMutex func(faultParams) *sync.Mutex
	// inject causes the fault, waits, and repairs it.
	inject func(faultParams) error
}

func getMySQLMutex(p faultParams) *sync.Mutex { return &p.cluster.mysqlFaultMu }

func getRedisMutex(p faultParams) *sync.Mutex { return &p.cluster.redisFaultMu }

func getTerminalMutex(p faultParams) *sync.Mutex { return &p.terminal.faultMu }

// listFaultKinds returns the faults of topology, except those in excludedNames.
// Their order and their weights determine the faults that a seed gives.
func listFaultKinds(topology Topology, excludedNames []string) ([]faultKind, error) {
	topologyFaults, err := listTopologyFaults(topology)
	if err != nil {
		return nil, err
	}
	processFaults := []faultKind{
		{"terminal-kill", 45, getTerminalMutex, faultParams.killTerminal},
		{"terminal-kill-on-answer", 45, getTerminalMutex, faultParams.killTerminalAfterResponse},
		{"terminal-restart", 40, getTerminalMutex, faultParams.restartTerminal},
		{"terminal-freeze", 60, getTerminalMutex, faultParams.freezeTerminal},
		{"mysql-kill", 5, getMySQLMutex, faultParams.killMySQL},
		{"mysql-freeze", 15, getMySQLMutex, faultParams.freezeMySQL},
		{"mysql-slow", 20, getMySQLMutex, faultParams.delayMySQL},
		{"mysql-partition", 10, getMySQLMutex, faultParams.partitionMySQL},
		{"mysql-restore", 2, getMySQLMutex, faultParams.restoreLedger},
	}
	mysqlLinkFaults := listLinkFaults("mysql", 70, func(t *terminal) *serverLink { return &t.mysqlLink })
	journalFaults := []faultKind{
		{"journal-roll-back", 3, getTerminalMutex, faultParams.rollBackJournal},
		{"journal-corrupt-entry", 3, getTerminalMutex, faultParams.corruptJournalEntry},
	}
	kinds := slices.Concat(
		processFaults,
		mysqlLinkFaults,
		journalFaults,
		listCapacityFaults(),
		listPeerFaults(),
		listDispatchFaults(),
		topologyFaults,
	)
	return excludeFaults(kinds, excludedNames)
}

// listTopologyFaults returns the faults that depend on topology.
func listTopologyFaults(topology Topology) ([]faultKind, error) {
	switch topology {
	case TopologySingle:
		return listSingleRedisFaults(), nil
	case TopologyReplica:
		promotion := faultKind{"mysql-promote", 6, getMySQLMutex, faultParams.promoteReplica}
		return append([]faultKind{promotion}, listSingleRedisFaults()...), nil
	case TopologySentinel:
		return []faultKind{
			{"redis-failover", 100, getRedisMutex, faultParams.failOverRedis},
			{"redis-master-freeze", 50, getRedisMutex, faultParams.freezeRedisMaster},
		}, nil
	case TopologyCluster:
		return []faultKind{
			{"redis-node-kill", 70, getRedisMutex, faultParams.killRedisNode},
			{"redis-node-freeze", 50, getRedisMutex, faultParams.freezeRedisNode},
		}, nil
	default:
		return nil, fmt.Errorf("there is no topology %q; use one of %v", topology, Topologies)
	}
}

func listSingleRedisFaults() []faultKind {
	serverFaults := []faultKind{
		{"redis-kill", 30, getRedisMutex, faultParams.killRedis},
		{"redis-freeze", 30, getRedisMutex, faultParams.freezeRedis},
		{"redis-empty", 50, getRedisMutex, faultParams.flushRedis},
		{"redis-wrong-counter", 50, getRedisMutex, faultParams.corruptCounter},
		{"redis-roll-back", 50, getRedisMutex, faultParams.rollBackRedis},
	}
	linkFaults := listLinkFaults("redis", 40, func(t *terminal) *serverLink { return &t.redisLink })
	return append(serverFaults, linkFaults...)
}

// listLinkFaults returns the faults that disconnect only one terminal from one server, or from its peers.
func listLinkFaults(serverName string, weight int, getLink func(*terminal) *serverLink) []faultKind {
	newKind := func(name string, applyFault func(*testserver.Proxy)) faultKind {
		return faultKind{
			name:     serverName + "-link-" + name,
			weight:   weight,
			getMutex: func(p faultParams) *sync.Mutex { return &getLink(p.terminal).faultMu },
			inject:   func(p faultParams) error { return p.disruptProxy(getLink(p.terminal).proxy, applyFault) },
		}
	}
	return []faultKind{
		newKind("cut", (*testserver.Proxy).Disconnect),
		newKind("hang", (*testserver.Proxy).Stall),
		newKind("drop-replies", (*testserver.Proxy).DropResponses),
		newKind("drop-requests", (*testserver.Proxy).DropRequests),
	}
}

func excludeFaults(kinds []faultKind, names []string) ([]faultKind, error) {
	for _, name := range names {
		index := slices.IndexFunc(kinds, func(kind faultKind) bool { return kind.name == name })
		if index < 0 {
			return nil, fmt.Errorf("this topology has no fault %q; take its name from a drill's report", name)
		}
		kinds = slices.Delete(kinds, index, index+1)
	}
	if len(kinds) == 0 {
		return nil, errors.New("every fault is left out; keep at least one")
	}
	return kinds, nil
}
