package recovery

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wicket/station"
	"wicket/station/storage"
)

func TestSortReplays_KeepsJournalOrderForAnyTimestamps(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var staged []storage.Replay
		for seq := range station.Seq(20) {
			metadata := station.Metadata{
				Terminal: station.TerminalID(rapid.Int32Range(1, 3).Draw(t, "terminal")),
				Seq:      seq,
				At:       time.Unix(rapid.Int64Range(0, 9).Draw(t, "timestamp"), 0),
			}
			staged = append(staged, storage.Replay{Entry: &station.Entry{Metadata: metadata}})
		}

		sorted, _ := sortReplays(rapid.Permutation(staged).Draw(t, "staged"))

		require.Len(t, sorted, len(staged))
		seqsByTerminal := map[station.TerminalID][]station.Seq{}
		for _, attempt := range sorted {
			seqsByTerminal[attempt.Terminal] = append(seqsByTerminal[attempt.Terminal], attempt.Seq)
		}
		for terminal, seqs := range seqsByTerminal {
			require.IsIncreasing(t, seqs, "terminal %d", terminal)
		}
	})
}
