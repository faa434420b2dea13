package testserver

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"
)

// clusterEngineEnv names the cluster on which the long tests run. The cluster targets of the Makefile set it.
const clusterEngineEnv = "WICKET_TEST_CLUSTER"

// GetClusterEngine returns the engine that the environment selects for the cluster tests, or "" if they do not run.
func GetClusterEngine() Engine { return Engine(os.Getenv(clusterEngineEnv)) }

// SkipUnlessEngine skips the test unless GetClusterEngine returns one of engines.
func SkipUnlessEngine(t testing.TB, engines ...Engine) {
	t.Helper()
	for _, engine := range engines {
		if engine == GetClusterEngine() {
			return
		}
	}
	t.Skipf("runs with `make test-%s`", engines[0])
}

// NewTestMySQLCluster starts a cluster of GetClusterEngine for this test alone, or skips the test.
func NewTestMySQLCluster(t testing.TB) *MySQLCluster {
	t.Helper()
	SkipUnlessEngine(t, EngineGalera, EngineGroupReplication)
	return startTestServer(t, func(dir string) (*MySQLCluster, error) {
		return StartMySQLCluster(dir, GetClusterEngine())
	})
}

// NewTestClusterDatabase is NewTestDatabase on a shared cluster of GetClusterEngine. The DSN names all its nodes.
func NewTestClusterDatabase(t testing.TB) string {
	t.Helper()
	shared.mu.Lock()
	defer shared.mu.Unlock()
	if shared.cluster == nil {
		dir, err := os.MkdirTemp("", "wicket-cluster")
		require.NoError(t, err)
		shared.dirs = append(shared.dirs, dir)
		shared.cluster, err = StartMySQLCluster(dir, GetClusterEngine())
		require.NoError(t, err)
	}
	dsn, err := shared.cluster.NewDatabase()
	require.NoError(t, err)
	return dsn
}
