package testserver

import "fmt"

// StartReplica starts a server in dir with a copy of the database at dsn, which then replicates m asynchronously.
func (m *MySQL) StartReplica(dir, dsn string) (*MySQL, error) {
	replica, err := StartMySQL(dir, m.installation.engine)
	if err != nil {
		return nil, err
	}
	if err := replica.startReplication(m, dsn); err != nil {
		replica.Close()
		return nil, fmt.Errorf("start replication: %w", err)
	}
	return replica, nil
}

func (m *MySQL) startReplication(source *MySQL, dsn string) error {
	setSourceFormat := "CHANGE REPLICATION SOURCE TO SOURCE_HOST='%s', SOURCE_PORT=%s, SOURCE_USER='root'"
	positionOption := "--source-data" // makes the dump set the binary log position
	if m.installation.engine == EngineMariaDB {
		setSourceFormat = "CHANGE MASTER TO MASTER_HOST='%s', MASTER_PORT=%s, MASTER_USER='root'"
		positionOption = "--master-data"
	}
	if err := m.execStatements(fmt.Sprintf(setSourceFormat, loopback, source.port)); err != nil {
		return err
	}
	dump, err := source.dumpWithOptions(dsn, positionOption, "--databases")
	if err != nil {
		return err
	}
	if err := m.LoadDump(m.DSN("mysql"), dump); err != nil {
		return err
	}
	return m.execStatements("START REPLICA")
}

// RewriteDSN rewrites another server's DSN to name the same database on this one.
func (m *MySQL) RewriteDSN(dsn string) (string, error) {
	database, err := parseDatabaseName(dsn)
	if err != nil {
		return "", err
	}
	return m.DSN(database), nil
}

// StopReplication stops a replica's replication threads.
func (m *MySQL) StopReplication() error {
	// The applier stops first, or it may wait a minute for the rest of a transaction.
	return m.execStatements("STOP REPLICA SQL_THREAD", "STOP REPLICA IO_THREAD")
}

// Promote makes a replica a primary, with the transactions that it has applied.
func (m *MySQL) Promote() error { return m.execStatements("STOP REPLICA", "RESET REPLICA ALL") }
