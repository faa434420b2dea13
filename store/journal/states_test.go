package journal

import (
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/station/storage"
)

func TestStateLiterals_MatchEntryStates(t *testing.T) {
	for literal, expected := range map[string]storage.EntryState{
		firstState:       storage.StatePending,
		firstClosedState: storage.StateCommitted,
		lastState:        storage.StateKeyOnly,
	} {
		require.Equal(t, strconv.Itoa(int(expected)), literal)
	}
}
