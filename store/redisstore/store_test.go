package redisstore

import (
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/store/testserver"
)

func openTestStore(t *testing.T) *Store {
	t.Helper()
	store, err := Open(testserver.NewTestRedis(t).URL(), "g")
	require.NoError(t, err)
	t.Cleanup(func() { _ = store.Close() })
	return store
}
