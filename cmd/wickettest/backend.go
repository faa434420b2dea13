package wickettest

import (
	"fmt"
	"testing"

	"wicket/store/testserver"
)

// Backend is the database that holds a group's ledger.
type Backend string

// The backends. A group on BackendSQLite is standalone.
const (
	BackendSQLite  Backend = "sqlite"
	BackendMySQL   Backend = "mysql"
	BackendMariaDB Backend = "mariadb"
)

var (
	// Backends lists all backends.
	Backends = []Backend{BackendSQLite, BackendMySQL, BackendMariaDB}
	// ServerBackends lists the backends that use a database server and Redis.
	ServerBackends = []Backend{BackendMySQL, BackendMariaDB}
)

var enginesByBackend = map[Backend]testserver.Engine{
	BackendMySQL:   testserver.EngineMySQL84,
	BackendMariaDB: testserver.EngineMariaDB,
}

// RunOnEachBackend runs test as a parallel subtest for each of backends. It marks t as parallel, so the caller
// must not. A subtest is named after the engine that runs, such as "mysql" or "mariadb_instead_of_mysql".
func RunOnEachBackend(t *testing.T, backends []Backend, test func(t *testing.T, backend Backend)) {
	t.Helper()
	t.Parallel()
	for _, backend := range backends {
		t.Run(getSubtestName(backend), func(t *testing.T) {
			t.Parallel()
			test(t, backend)
		})
	}
}

func getSubtestName(backend Backend) string {
	requested, usesServers := enginesByBackend[backend]
	if !usesServers || testing.Short() {
		return string(backend)
	}
	actual, err := testserver.ResolveEngine(requested)
	if err != nil || actual == requested {
		return string(backend) // The subtest reports err when it starts the server.
	}
	return fmt.Sprintf("%s_instead_of_%s", actual, requested)
}
