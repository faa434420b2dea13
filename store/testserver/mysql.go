package testserver

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"github.com/go-sql-driver/mysql"
)

// MySQL is a running MySQL or MariaDB server that syncs every commit to disk.
type MySQL struct {
	*Process
	installation  installation
	port          *Port
	databaseCount atomic.Int64
}

// StartMySQL starts a server that keeps its files in dir, and is empty unless dir already has a server's files.
// The options follow the default arguments, and so override them. See ResolveEngine for a missing engine.
func StartMySQL(dir string, engine Engine, options ...string) (*MySQL, error) {
	installed, err := findInstallation(engine)
	if err != nil {
		return nil, err
	}
	if installed.engine != engine {
		fmt.Fprintln(os.Stderr, describeSubstitution(engine, installed.engine))
	}
	dataDir, err := filepath.Abs(filepath.Join(dir, "data"))
	if err != nil {
		return nil, fmt.Errorf("resolve the data directory: %w", err)
	}
	if !pathExists(dataDir) {
		if err := installed.copyTemplate(dataDir); err != nil {
			return nil, err
		}
	}
	port, err := ReservePort()
	if err != nil {
		return nil, err
	}
	server := &MySQL{installation: installed, port: port}
	args := append(installed.buildServerArgs(dataDir, port), options...)
	server.Process = NewProcess(filepath.Join(dir, "mysql.log"), server.ping, installed.serverPath, args...)
	if err := server.Start(); err != nil {
		server.Close()
		return nil, err
	}
	return server, nil
}

// Addr returns host:port.
func (m *MySQL) Addr() string { return m.port.Addr() }

// Version returns what the server program prints for --version.
func (m *MySQL) Version() string { return m.installation.version }

// DSN returns the address of database, for the user root.
func (m *MySQL) DSN(database string) string {
	return fmt.Sprintf("root@tcp(%s)/%s", m.Addr(), database)
}

// NewDatabase creates an empty database and returns its DSN.
func (m *MySQL) NewDatabase() (dsn string, err error) {
	name := fmt.Sprintf("wicket%d", m.databaseCount.Add(1))
	return m.DSN(name), m.execStatements("CREATE DATABASE " + name)
}

// dumpOptions are those that docs/outages.md gives mysqldump.
var dumpOptions = []string{"--single-transaction", "--hex-blob", "--no-tablespaces", "--loose-set-gtid-purged=OFF"}

// Dump returns a consistent copy of the database at dsn, made by mysqldump.
func (m *MySQL) Dump(dsn string) ([]byte, error) { return m.dumpWithOptions(dsn) }

func (m *MySQL) dumpWithOptions(dsn string, options ...string) ([]byte, error) {
	database, err := parseDatabaseName(dsn)
	if err != nil {
		return nil, err
	}
	args := m.buildClientArgs(slices.Concat(options, dumpOptions, []string{database})...)
	return runProgram(nil, m.installation.findClient("mysqldump", "mariadb-dump"), args...)
}

// LoadDump replaces the tables of the database at dsn with those of dump, through the mysql client.
func (m *MySQL) LoadDump(dsn string, dump []byte) error {
	database, err := parseDatabaseName(dsn)
	if err != nil {
		return err
	}
	_, err = runProgram(dump, m.installation.findClient("mysql", "mariadb"), m.buildClientArgs(database)...)
	return err
}

// Close kills the server and releases its port.
func (m *MySQL) Close() {
	m.Kill()
	m.port.Release()
}

func (m *MySQL) buildClientArgs(args ...string) []string {
	connectionArgs := []string{
		"--no-defaults", "--protocol=tcp", "--host=" + loopback, "--port=" + m.port.String(), "--user=root",
	}
	return append(connectionArgs, args...)
}

func (m *MySQL) ping() error { return m.execStatements("DO 1") }

func (m *MySQL) execStatements(statements ...string) error {
	db, err := sql.Open("mysql", m.DSN("")+"?timeout=10s&readTimeout=60s")
	if err != nil {
		return fmt.Errorf("open a connection pool: %w", err)
	}
	defer db.Close()
	for _, statement := range statements {
		if _, err := db.Exec(statement); err != nil {
			return fmt.Errorf("%s: %w", statement, err)
		}
	}
	return nil
}

func parseDatabaseName(dsn string) (string, error) {
	config, err := mysql.ParseDSN(dsn)
	if err != nil {
		return "", fmt.Errorf("parse the DSN: %w", err)
	}
	return config.DBName, nil
}
