package sqldb

import (
	"database/sql"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestOpenSQLite_FlushesDriveCache(t *testing.T) {
	db, err := OpenSQLite(filepath.Join(t.TempDir(), "test.db"))
	require.NoError(t, err)
	defer db.Close()
	// Readers need the pragmas too, because the last connection to close runs a checkpoint.
	for _, pool := range []*sql.DB{db.Writer, db.Reader} {
		for pragma, expected := range map[string]int{"synchronous": 2, "fullfsync": 1, "checkpoint_fullfsync": 1} {
			actual, err := QueryValue[int](t.Context(), pool, "PRAGMA "+pragma)
			require.NoError(t, err)
			require.Equal(t, expected, actual, pragma)
		}
	}
}
