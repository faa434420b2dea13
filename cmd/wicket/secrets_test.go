package main

import (
	"bytes"
	"database/sql"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/redis/go-redis/v9"
	"github.com/stretchr/testify/require"

	"wicket/cmd/internal/app"
	"wicket/store/testserver"
)

const (
	// passwordMarker is the part of testPassword that URL escaping does not change.
	passwordMarker = "s3cr3t"
	// testPassword has every character that is special in a DSN or a URL.
	testPassword = passwordMarker + "@:/?#% " + passwordMarker
)

var initArgs = []string{"init", "--timezone", "UTC", "--currency", "EUR"}

// newLeakCheckingRunner is newSubprocessRunner, and fails the test if any output contains passwordMarker.
func newLeakCheckingRunner(t *testing.T, dataDir string, env ...string) commandRunner {
	run := newSubprocessRunner(t, dataDir, env...)
	return func(args ...string) (string, error) {
		output, err := run(args...)
		require.NotContains(t, output, passwordMarker, "wicket %v", args)
		return output, err
	}
}

// createMySQLUser creates an account with testPassword for the database of rootDSN, and returns its name.
func createMySQLUser(t *testing.T, rootDSN string) string {
	name := path.Base(rootDSN)
	db, err := sql.Open("mysql", rootDSN+"?multiStatements=true")
	require.NoError(t, err)
	defer db.Close()
	statements := fmt.Sprintf("CREATE USER %[1]s IDENTIFIED BY '%[2]s'; GRANT ALL ON %[1]s.* TO %[1]s",
		name, testPassword)
	_, err = db.ExecContext(t.Context(), statements)
	require.NoError(t, err)
	return name
}

func setRedisPassword(t *testing.T, address string) {
	client := redis.NewClient(&redis.Options{Addr: address, Protocol: 2, DisableIdentity: true})
	defer client.Close()
	require.NoError(t, client.ConfigSet(t.Context(), "requirepass", testPassword).Err())
}

// requirePrivateFiles requires that only the owner can access anything in dir, and that no file has passwordMarker.
func requirePrivateFiles(t *testing.T, dir string) {
	require.NoError(t, filepath.Walk(dir, func(name string, info fs.FileInfo, err error) error {
		require.NoError(t, err)
		require.Zero(t, info.Mode()&0o077, "%s has mode %v", name, info.Mode())
		if !info.IsDir() {
			content, err := os.ReadFile(name)
			require.NoError(t, err)
			require.False(t, bytes.Contains(content, []byte(passwordMarker)), "%s contains the password", name)
		}
		return nil
	}))
}

func TestPasswords_NeverShownOrLeftReadable(t *testing.T) {
	rootDSN := testserver.NewTestDatabase(t, testserver.EngineMariaDB)
	user := createMySQLUser(t, rootDSN)
	proxy := testserver.NewTestDatabaseProxy(t, rootDSN)
	mysqlAddress := strings.TrimPrefix(proxy.RewriteAddress(rootDSN), "root@")
	redisServer := testserver.NewTestRedis(t)
	setRedisPassword(t, redisServer.Addr())

	tempDir := t.TempDir()
	passwordFile := filepath.Join(tempDir, "password")
	require.NoError(t, os.WriteFile(passwordFile, []byte(testPassword+"\r\n"), 0o600))
	passwordFileArgs := []string{"--mysql-password-file", passwordFile, "--redis-password-file", passwordFile}
	passwordEnv := []string{app.MySQLPasswordEnv + "=" + testPassword, app.RedisPasswordEnv + "=" + testPassword}
	serverArgs := []string{"--mysql", user + "@" + mysqlAddress, "--redis", redisServer.URL()}
	joinArgs := []string{"join", "--kind", "channel", "--name"}

	// Wrong passwords and malformed addresses.
	wicket := newLeakCheckingRunner(t, filepath.Join(tempDir, "invalid"), passwordEnv...)
	missingFile := filepath.Join(tempDir, "missing")
	for _, invalidArgs := range [][]string{
		{"--mysql", user + ":" + passwordMarker + "@" + mysqlAddress},
		{"--mysql", user + ":" + passwordMarker + mysqlAddress},
		{"--mysql", "mysql://" + user + ":" + passwordMarker + "@" + proxy.Addr() + "/" + user},
		{"--mysql-password-file", passwordMarker},
		{"--redis", "redis://" + passwordMarker + "@" + redisServer.Addr(), "--redis-password-file", missingFile},
		{"--redis", "redis://:" + passwordMarker + "@" + redisServer.Addr()},
		{"--redis", "redis://:" + testPassword + "@" + redisServer.Addr()},
	} {
		wicket.requireFailure(t, "", slices.Concat(initArgs, serverArgs, invalidArgs)...)
	}

	// Passwords in the environment.
	envDir := filepath.Join(tempDir, "variables")
	wicket = newLeakCheckingRunner(t, envDir, passwordEnv...)
	wicket.requireSuccess(t, "", slices.Concat(initArgs, serverArgs)...)
	wicket.requireSuccess(t, "", append(joinArgs, "C1")...)

	// Passwords in a file.
	fileDir := filepath.Join(tempDir, "file")
	wicket = newLeakCheckingRunner(t, fileDir)
	wicket.requireSuccess(t, "", slices.Concat(joinArgs, []string{"C2"}, passwordFileArgs, serverArgs)...)

	// Passwords in the addresses.
	addressDir := filepath.Join(tempDir, "address")
	wicket = newLeakCheckingRunner(t, addressDir)
	wicket.requireSuccess(t, "", append(joinArgs, "C3",
		"--mysql", user+":"+testPassword+"@"+mysqlAddress,
		"--redis", "redis://"+url.UserPassword("", testPassword).String()+"@"+redisServer.Addr())...)
	wicket.requireSuccess(t, user+":****@"+mysqlAddress, "servers")

	backupFile := filepath.Join(addressDir, "backup.zip")
	for _, args := range [][]string{
		{"doctor"},
		{"servers", "--json"},
		{"status"},
		{"init", "--help"},
		{"printer", "set", "file", filepath.Join(addressDir, "tickets.txt")},
		{"printer", "test"},
		{"backup", backupFile},
	} {
		newLeakCheckingRunner(t, addressDir, passwordEnv...).requireSuccess(t, "", args...)
	}
	restoredDir := filepath.Join(tempDir, "restored")
	newLeakCheckingRunner(t, restoredDir, passwordEnv...).requireSuccess(t, "", "restore", backupFile)

	proxy.Disconnect()
	for _, args := range [][]string{{"doctor"}, {"doctor", "--json"}, {"sync"}, {"audit"}, {"upgrade"}} {
		wicket.requireFailure(t, "", args...)
	}
	proxy.Restore()
	wicket.requireSuccess(t, "", append([]string{"servers", "set"}, passwordFileArgs...)...)

	for _, dataDir := range []string{envDir, fileDir, addressDir, restoredDir} {
		requirePrivateFiles(t, dataDir)
	}
}

func TestInit_RejectsSharedDirectory(t *testing.T) {
	sharedDir := t.TempDir()
	require.NoError(t, os.Chmod(sharedDir, 0o777|fs.ModeSticky))
	newLeakCheckingRunner(t, sharedDir).requireFailure(t, "shared by every user", initArgs...)
}
