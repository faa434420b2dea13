package testserver

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"sync"
)

// installation is an engine's programs on this machine.
type installation struct {
	engine     Engine
	serverPath string
	version    string // the output of serverPath --version
	cacheDir   string
	userName   string // of the account that runs the server
}

var listInstallationsOnce = sync.OnceValues(listInstallations)

// listInstallations returns the installed servers in order of preference.
func listInstallations() ([]installation, error) {
	userCacheDir, err := os.UserCacheDir()
	if err != nil {
		return nil, fmt.Errorf("find the cache directory: %w", err)
	}
	cacheDir := filepath.Join(userCacheDir, "wicket")
	account, err := user.Current()
	if err != nil {
		return nil, fmt.Errorf("find the current user: %w", err)
	}
	var installations []installation
	for _, candidate := range []string{
		filepath.Join(cacheDir, "mysql", "bin", "mysqld"),
		"mariadbd", "/usr/sbin/mariadbd", "/usr/libexec/mariadbd", "mysqld", "/usr/sbin/mysqld",
	} {
		serverPath, err := exec.LookPath(candidate)
		if err != nil {
			continue
		}
		output, err := runProgram(nil, serverPath, "--no-defaults", "--version")
		if err != nil {
			return nil, err
		}
		version := strings.TrimSpace(string(output))
		engine := EngineMySQL84
		if strings.Contains(version, "MariaDB") {
			engine = EngineMariaDB
		}
		installations = append(installations, installation{
			engine: engine, serverPath: serverPath, version: version, cacheDir: cacheDir, userName: account.Username,
		})
	}
	return installations, nil
}

// findClient returns the client program that has mysqlName in MySQL and mariaDBName in MariaDB.
// It prefers the one in the server's directory to the one on PATH.
func (i installation) findClient(mysqlName, mariaDBName string) string {
	name := mysqlName
	if i.engine == EngineMariaDB {
		name = mariaDBName
	}
	if path, err := exec.LookPath(filepath.Join(filepath.Dir(i.serverPath), name)); err == nil {
		return path
	}
	return name
}

// ensureTemplate returns an initialized data directory. It creates one for each server version,
// because copying a data directory is several times faster than initializing it.
func (i installation) ensureTemplate() (string, error) {
	versionHash := sha256.Sum256([]byte(i.version))
	parentDir := filepath.Join(i.cacheDir, "templates")
	templateDir := filepath.Join(parentDir, fmt.Sprintf("%s-%x", i.engine, versionHash[:6]))
	if pathExists(templateDir) {
		return templateDir, nil
	}
	if err := os.MkdirAll(parentDir, dirMode); err != nil {
		return "", fmt.Errorf("create the templates directory: %w", err)
	}
	tempDir, err := os.MkdirTemp(parentDir, "draft")
	if err != nil {
		return "", fmt.Errorf("create a temporary template: %w", err)
	}
	defer os.RemoveAll(tempDir)
	if err := i.initDataDir(tempDir); err != nil {
		return "", fmt.Errorf("initialize the template: %w", err)
	}
	// Another test process may have created the template in the meantime.
	if err := os.Rename(tempDir, templateDir); err != nil && !pathExists(templateDir) {
		return "", fmt.Errorf("publish the template: %w", err)
	}
	return templateDir, nil
}

func (i installation) initDataDir(dataDir string) error {
	program := i.serverPath
	args := []string{"--no-defaults", "--datadir=" + dataDir, "--user=" + i.userName}
	if i.engine == EngineMariaDB {
		program = "mariadb-install-db"
		args = append(args, "--auth-root-authentication-method=normal", "--skip-test-db")
	} else {
		args = append(args, "--initialize-insecure")
	}
	if _, err := runProgram(nil, program, args...); err != nil {
		return err
	}
	// auto.cnf holds the server's UUID, which a replica must not share with its source.
	return os.RemoveAll(filepath.Join(dataDir, "auto.cnf"))
}

func (i installation) buildServerArgs(dataDir string, port *Port) []string {
	args := []string{
		"--no-defaults", "--datadir=" + dataDir, "--tmpdir=" + filepath.Dir(dataDir), "--user=" + i.userName,
		"--bind-address=" + loopback, "--port=" + port.String(), "--server-id=" + port.String(),
		"--socket=server.sock", // Relative, because a socket's path is limited to about 100 bytes.
		"--innodb-flush-log-at-trx-commit=1", "--log-bin=binlog", "--binlog-format=ROW", "--sync-binlog=1",
		"--relay-log=relay", "--innodb-buffer-pool-size=1G", "--max-connections=2000", "--performance-schema=OFF",
	}
	if i.engine == EngineMySQL84 {
		args = append(args, "--loose-mysqlx=OFF")
	}
	return args
}

// copyTemplate creates dataDir with the files of an empty server.
func (i installation) copyTemplate(dataDir string) error {
	templateDir, err := i.ensureTemplate()
	if err != nil {
		return err
	}
	if err := os.CopyFS(dataDir, os.DirFS(templateDir)); err != nil {
		return fmt.Errorf("copy the template: %w", err)
	}
	return nil
}
