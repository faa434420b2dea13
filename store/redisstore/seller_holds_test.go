package redisstore

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/station"
)

func TestListSellerHolds_CorruptIndex(t *testing.T) {
	const tag station.SellerTag = 1
	store := openTestStore(t)
	key := store.sellerHoldsKey(tag)
	for _, corruptingCommand := range [][]any{{"SET", key, "abc"}, {"HSET", key, "7", "abc"}} {
		require.NoError(t, store.client.Do(t.Context(), corruptingCommand...).Err())
		actual, err := store.ListSellerHolds(t.Context(), time.Now(), tag, nil)
		require.NoError(t, err)
		require.Empty(t, actual)
		require.Zero(t, store.client.Exists(t.Context(), key).Val())
	}
}
