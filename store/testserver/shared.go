package testserver

import (
	"os"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"
)

// shared holds the database servers that all tests of one binary use.
var shared struct {
	mu      sync.Mutex
	servers map[Engine]*MySQL // by requested engine
	cluster *MySQLCluster
	dirs    []string
}

// RunTests runs a package's tests, stops the servers that NewTestDatabase started, and exits. Call it from TestMain.
func RunTests(m *testing.M) {
	exitCode := m.Run()
	StopSharedServers()
	os.Exit(exitCode)
}

// StopSharedServers stops the servers that NewTestDatabase started, for a TestMain that cannot call RunTests.
func StopSharedServers() {
	shared.mu.Lock()
	defer shared.mu.Unlock()
	for _, server := range shared.servers {
		server.Close()
	}
	if shared.cluster != nil {
		shared.cluster.Close()
	}
	for _, dir := range shared.dirs {
		_ = os.RemoveAll(dir)
	}
	shared.servers = nil
	shared.cluster = nil
	shared.dirs = nil
}

// NewTestDatabase returns the DSN of an empty database, on a server that the test binary shares.
// A test that kills or suspends its server uses NewTestMySQL instead.
func NewTestDatabase(t testing.TB, engine Engine) string {
	t.Helper()
	server := requireSharedServer(t, engine)
	logSubstitution(t, engine, server)
	dsn, err := server.NewDatabase()
	require.NoError(t, err)
	return dsn
}

// BackupDatabase dumps a database that NewTestDatabase returned. Each call of restore loads that dump over it.
func BackupDatabase(t testing.TB, engine Engine, dsn string) (restore func()) {
	t.Helper()
	dump := DumpDatabase(t, engine, dsn)
	return func() {
		t.Helper()
		require.NoError(t, requireSharedServer(t, engine).LoadDump(dsn, dump))
	}
}

// DumpDatabase returns the output of mysqldump for a database that NewTestDatabase returned.
func DumpDatabase(t testing.TB, engine Engine, dsn string) []byte {
	t.Helper()
	dump, err := requireSharedServer(t, engine).Dump(dsn)
	require.NoError(t, err)
	return dump
}

// requireSharedServer returns the shared server for engine, and starts it at the first call.
func requireSharedServer(t testing.TB, engine Engine) *MySQL {
	t.Helper()
	SkipIfShort(t)
	shared.mu.Lock()
	defer shared.mu.Unlock()
	if server := shared.servers[engine]; server != nil {
		return server
	}
	dir, err := os.MkdirTemp("", "wicket-"+string(engine))
	require.NoError(t, err)
	shared.dirs = append(shared.dirs, dir)
	server, err := StartMySQL(dir, engine)
	require.NoError(t, err)
	if shared.servers == nil {
		shared.servers = map[Engine]*MySQL{}
	}
	shared.servers[engine] = server
	return server
}
