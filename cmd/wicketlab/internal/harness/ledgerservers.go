package harness

import (
	"path/filepath"

	"wicket/store/testserver"
)

// LedgerServers is the one server or the cluster of a ledger, with an empty database.
type LedgerServers struct {
	Nodes   []*testserver.MySQL
	Cluster *testserver.MySQLCluster // nil for a single server
	DSN     string                   // names every node
}

// StartLedgerServers starts the servers of engine, with their files under dir.
func StartLedgerServers(dir string, engine testserver.Engine) (*LedgerServers, error) {
	servers := &LedgerServers{}
	var err error
	dir = filepath.Join(dir, "mysql")
	if engine.IsCluster() {
		servers.Cluster, err = testserver.StartMySQLCluster(dir, engine)
		if err != nil {
			return nil, err
		}
		servers.Nodes = servers.Cluster.Nodes
		servers.DSN, err = servers.Cluster.NewDatabase()
	} else {
		servers.Nodes = make([]*testserver.MySQL, 1)
		servers.Nodes[0], err = testserver.StartMySQL(dir, engine)
		if err != nil {
			return nil, err
		}
		servers.DSN, err = servers.Nodes[0].NewDatabase()
	}
	if err != nil {
		servers.Close()
		return nil, err
	}
	return servers, nil
}

// Close stops the servers. They cannot be started again.
func (s *LedgerServers) Close() {
	if s.Cluster != nil {
		s.Cluster.Close()
		return
	}
	s.Nodes[0].Close()
}
