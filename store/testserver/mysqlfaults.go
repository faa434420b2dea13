package testserver

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
)

// CreateRemoteUser creates an account that may connect from any host, and has every privilege on the database
// at dsn and no other. Unlike root, it is subject to read_only and max_connections. It returns that account's DSN.
func (m *MySQL) CreateRemoteUser(dsn string) (string, error) {
	database, err := parseDatabaseName(dsn)
	if err != nil {
		return "", err
	}
	const user = "remote"
	for _, host := range []string{"%", "localhost"} { // MariaDB's anonymous account would precede the first.
		account := fmt.Sprintf("%s@'%s'", user, host)
		err := m.execStatements("CREATE USER IF NOT EXISTS "+account, "GRANT ALL ON "+database+".* TO "+account)
		if err != nil {
			return "", err
		}
	}
	return strings.Replace(dsn, "root@", user+"@", 1), nil
}

// SetGlobal assigns a global variable, as in "read_only = ON".
func (m *MySQL) SetGlobal(assignment string) error {
	return m.execStatements("SET GLOBAL " + assignment)
}

// HoldLocks runs statements, such as FLUSH TABLES WITH READ LOCK, in a session on
// the database at dsn. The session keeps its locks until release is called.
func HoldLocks(dsn string, statements ...string) (release func() error, err error) {
	db, err := sql.Open("mysql", dsn)
	if err != nil {
		return nil, fmt.Errorf("open a connection pool: %w", err)
	}
	ctx := context.Background()
	conn, err := db.Conn(ctx)
	if err != nil {
		return nil, errors.Join(fmt.Errorf("connect: %w", err), db.Close())
	}
	release = func() error { return errors.Join(conn.Close(), db.Close()) }
	for _, statement := range statements {
		if _, err := conn.ExecContext(ctx, statement); err != nil {
			return nil, errors.Join(fmt.Errorf("%s: %w", statement, err), release())
		}
	}
	return release, nil
}
