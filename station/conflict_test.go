package station

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestConflict_AllowedResolutions(t *testing.T) {
	const reseat, refund, accept = ResolutionReseat, ResolutionRefund, ResolutionAccept
	cases := []struct {
		conflict Conflict
		expected []Resolution
	}{
		{Conflict{Kind: ConflictSeatLost, Amount: 100}, []Resolution{reseat, refund}},
		{Conflict{Kind: ConflictCancelled, Amount: 100}, []Resolution{reseat, refund}},
		{Conflict{Kind: ConflictDuplicateID, Amount: 100}, []Resolution{reseat, refund, accept}},
		{Conflict{Kind: ConflictNotBooked, Amount: 100}, []Resolution{refund}},
		{Conflict{Kind: ConflictNotBooked}, []Resolution{refund, accept}},
		{Conflict{Kind: ConflictEntriesLost}, []Resolution{accept}},
	}
	for _, testCase := range cases {
		require.Equal(t, testCase.expected, testCase.conflict.AllowedResolutions(), "%+v", testCase.conflict)
	}
}
