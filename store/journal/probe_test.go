package journal

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/store/sqldb"
)

func TestProbeWrite_SucceedsAndLeavesNoEntry(t *testing.T) {
	journal, err := Open(t.Context(), filepath.Join(t.TempDir(), "journal.db"))
	require.NoError(t, err)
	defer func() { require.NoError(t, journal.Close()) }()

	require.NoError(t, journal.ProbeWrite(t.Context()))

	entryCount, err := sqldb.QueryValue[int](t.Context(), journal.db.Reader, "SELECT COUNT(*) FROM entries")
	require.NoError(t, err)
	require.Zero(t, entryCount)
}
