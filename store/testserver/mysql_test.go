package testserver

import (
	"database/sql"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestMySQL_RestartRestoreAndReplicate(t *testing.T) {
	for _, engine := range []Engine{EngineMySQL84, EngineMariaDB} {
		t.Run(string(engine), func(t *testing.T) {
			t.Parallel()
			server := NewTestMySQL(t, engine)
			dsn, err := server.NewDatabase()
			require.NoError(t, err)
			require.NoError(t, server.execStatements("CREATE TABLE wicket1.items (id INT PRIMARY KEY)"))
			insertRow(t, server, 1)
			dump, err := server.Dump(dsn)
			require.NoError(t, err)
			insertRow(t, server, 2)

			server.Kill()
			require.NoError(t, server.Start())
			require.NoError(t, checkRowCount(dsn, 2))

			require.NoError(t, server.LoadDump(dsn, dump))
			require.NoError(t, checkRowCount(dsn, 1))

			replica := startTestServer(t, func(dir string) (*MySQL, error) { return server.StartReplica(dir, dsn) })
			replicaDSN, err := replica.RewriteDSN(dsn)
			require.NoError(t, err)
			insertRow(t, server, 2)
			require.NoError(t, WaitUntil(startTimeout, func() error { return checkRowCount(replicaDSN, 2) }))

			// A lagging replica is promoted without the last row.
			require.NoError(t, replica.StopReplication())
			insertRow(t, server, 3)
			require.NoError(t, replica.Promote())
			require.NoError(t, checkRowCount(replicaDSN, 2))
		})
	}
}

func insertRow(t *testing.T, server *MySQL, id int) {
	t.Helper()
	require.NoError(t, server.execStatements(fmt.Sprintf("INSERT INTO wicket1.items VALUES (%d)", id)))
}

func checkRowCount(dsn string, expected int) error {
	db, err := sql.Open("mysql", dsn)
	if err != nil {
		return err
	}
	defer db.Close()
	var actual int
	if err := db.QueryRow("SELECT COUNT(*) FROM items").Scan(&actual); err != nil {
		return err
	}
	if actual != expected {
		return fmt.Errorf("the table has %d rows, expected %d", actual, expected)
	}
	return nil
}
