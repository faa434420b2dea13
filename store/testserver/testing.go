package testserver

import (
	"testing"

	"github.com/go-sql-driver/mysql"
	"github.com/stretchr/testify/require"
)

// SkipIfShort skips the test under go test -short. Every function of this package that takes a testing.TB and
// needs a server calls it, so only a test that starts a server in another way has to.
func SkipIfShort(t testing.TB) {
	t.Helper()
	if testing.Short() {
		t.Skip("needs a MySQL, MariaDB or Redis server, which -short does not start")
	}
}

// NewTestMySQL starts a database server for this test alone.
func NewTestMySQL(t testing.TB, engine Engine) *MySQL {
	t.Helper()
	return startTestMySQL(t, engine)
}

func startTestMySQL(t testing.TB, engine Engine, options ...string) *MySQL {
	t.Helper()
	server := startTestServer(t, func(dir string) (*MySQL, error) { return StartMySQL(dir, engine, options...) })
	logSubstitution(t, engine, server)
	return server
}

// NewTestRedis starts a Redis server for this test alone.
func NewTestRedis(t testing.TB) *Redis {
	t.Helper()
	return startTestServer(t, StartRedis)
}

// NewTestSentinel starts a Redis master, its replica and their sentinels for this test alone.
func NewTestSentinel(t testing.TB) *Sentinel {
	t.Helper()
	return startTestServer(t, StartSentinel)
}

// NewTestCluster starts a Redis Cluster for this test alone.
func NewTestCluster(t testing.TB) *Cluster {
	t.Helper()
	return startTestServer(t, StartCluster)
}

// NewTestProxy starts a proxy to upstream (host:port), and closes it when the test ends.
func NewTestProxy(t testing.TB, upstream string) *Proxy {
	t.Helper()
	proxy, err := NewProxy(upstream)
	require.NoError(t, err)
	t.Cleanup(proxy.Close)
	return proxy
}

// NewTestDatabaseProxy is NewTestProxy for the server that dsn names.
func NewTestDatabaseProxy(t testing.TB, dsn string) *Proxy {
	t.Helper()
	config, err := mysql.ParseDSN(dsn)
	require.NoError(t, err)
	return NewTestProxy(t, config.Addr)
}

// startTestServer calls start with a temporary directory, and closes the server when the test ends.
func startTestServer[S interface{ Close() }](t testing.TB, start func(dir string) (S, error)) S {
	t.Helper()
	SkipIfShort(t)
	server, err := start(t.TempDir())
	require.NoError(t, err)
	t.Cleanup(server.Close)
	return server
}

// logSubstitution writes to the test's log if server does not run the requested engine.
func logSubstitution(t testing.TB, requested Engine, server *MySQL) {
	t.Helper()
	if actual := server.installation.engine; actual != requested {
		t.Log(describeSubstitution(requested, actual))
	}
}
