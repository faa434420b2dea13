package journal

import (
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wicket/station"
	"wicket/station/storage"
)

func newRandomKey() station.Digest { return station.NewDigest(string(station.NewIdempotencyKey())) }

func TestFindByKey_NewestEntryNotRejected(t *testing.T) {
	path := filepath.Join(t.TempDir(), "journal.db")
	journal, err := Open(t.Context(), path)
	require.NoError(t, err)
	defer func() { _ = journal.Close() }()
	finalStates := []storage.EntryState{storage.StateCommitted, storage.StateRejected}
	var seq station.Seq
	rapid.Check(t, func(t *rapid.T) {
		sharedPrefixKey := newRandomKey()
		collidingKey := sharedPrefixKey
		collidingKey[len(collidingKey)-1]++ // Another key with the same prefix in keyIndex.
		keys := []station.Digest{newRandomKey(), sharedPrefixKey, collidingKey}

		expectedSeqs := map[station.Digest]station.Seq{}
		var appends, updates []storage.JournalWrite
		for range rapid.IntRange(1, 8).Draw(t, "entryCount") {
			seq++
			entry := &station.Entry{Metadata: station.Metadata{Seq: seq}, Key: rapid.SampledFrom(keys).Draw(t, "key")}
			finalState := rapid.SampledFrom(finalStates).Draw(t, "finalState")
			appends = append(appends, storage.JournalWrite{Entry: entry, Append: true, State: storage.StatePending})
			updates = append(updates, storage.JournalWrite{Entry: entry, State: finalState})
			if finalState != storage.StateRejected {
				expectedSeqs[entry.Key] = seq
			}
		}

		splitIndex := rapid.IntRange(0, len(appends)).Draw(t, "splitIndex")
		require.NoError(t, journal.Write(t.Context(), appends[:splitIndex]))
		if rapid.IntRange(0, 4).Draw(t, "restart") == 0 {
			require.NoError(t, journal.Close())
			journal, err = Open(t.Context(), path)
			require.NoError(t, err)
		}
		require.NoError(t, journal.Write(t.Context(), append(appends[splitIndex:], updates...)))

		for _, key := range keys {
			actual, err := journal.FindByKey(t.Context(), key)
			require.NoError(t, err)
			if expectedSeqs[key] == 0 {
				require.Nil(t, actual.Entry)
				continue
			}
			require.NotNil(t, actual.Entry)
			require.Equal(t, expectedSeqs[key], actual.Seq)
			require.Equal(t, storage.StateCommitted, actual.State)
		}
	})
}
