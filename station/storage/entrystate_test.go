package storage

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"
)

// allStates is indexed by the stored value of each state.
var allStates = []EntryState{
	StateNew, StatePending, StateAbandoned, StateQueued, StateSent, StateUnacknowledged,
	StateCommitted, StateReverted, StateRejected, StateQuarantined, StateKeyOnly,
}

func filterStates(isMatch func(EntryState) bool) []EntryState {
	return slices.DeleteFunc(slices.Clone(allStates), func(state EntryState) bool { return !isMatch(state) })
}

func TestEntryState_StoredValues(t *testing.T) {
	for expected, state := range allStates {
		require.Equal(t, expected, int(state))
	}
}

func TestCanBecome_TransitionTable(t *testing.T) {
	expected := map[EntryState][]EntryState{
		StateNew:            {StatePending, StateQueued, StateSent, StateKeyOnly},
		StatePending:        {StateAbandoned, StateUnacknowledged, StateCommitted, StateRejected, StateQuarantined},
		StateAbandoned:      {StateReverted, StateRejected, StateQuarantined},
		StateQueued:         {StateSent, StateQuarantined},
		StateSent:           {StateCommitted, StateQuarantined},
		StateUnacknowledged: {StateCommitted, StateQuarantined},
		StateCommitted:      {StateQuarantined},
		StateReverted:       {StateQuarantined},
		StateRejected:       {StateQuarantined},
		StateQuarantined:    {StateQuarantined},
		StateKeyOnly:        {StateQuarantined},
	}
	for _, state := range allStates {
		require.Equal(t, expected[state], filterStates(state.CanBecome), "successors of state %d", state)
	}
}

// An effective entry may have been given to a passenger, so only corruption may take it out of the totals.
func TestCanBecome_EffectiveEntryStaysEffective(t *testing.T) {
	for _, state := range filterStates(EntryState.IsEffective) {
		for _, next := range filterStates(state.CanBecome) {
			require.True(t, next.IsEffective() || next == StateQuarantined, "state %d can become %d", state, next)
		}
	}
}

func TestIsEffective_AllStates(t *testing.T) {
	expected := []EntryState{StateQueued, StateSent, StateUnacknowledged, StateCommitted}
	require.Equal(t, expected, filterStates(EntryState.IsEffective))
}

func TestIsInDoubt_AllStates(t *testing.T) {
	require.Equal(t, []EntryState{StatePending, StateAbandoned}, filterStates(EntryState.IsInDoubt))
}
