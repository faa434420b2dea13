package ledger

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/station"
)

// The claims cross the boundaries of the masks, for seats and for legs.
func TestSummarizeClaims_MatchesRandomClaims(t *testing.T) {
	runOnEachEngine(t, func(t *testing.T, l *testLedger) {
		type cell struct {
			seat station.Seat
			leg  int
		}
		type state struct {
			kind            station.ClaimKind
			expiresAtMillis int64
			isOwnerAlive    bool
		}
		listStates := func(claims []station.Claim, isAlive map[station.TerminalID]bool) map[cell]state {
			states := map[cell]state{}
			for _, claim := range claims {
				isOwnerAlive := claim.Kind == station.ClaimAllotted && isAlive[station.TerminalID(claim.Owner)]
				for leg := claim.Legs.From; leg < claim.Legs.To; leg++ {
					states[cell{claim.Seat, leg}] = state{claim.Kind, claim.ExpiresAtMillis, isOwnerAlive}
				}
			}
			return states
		}
		templates := []station.Claim{
			{Kind: station.ClaimSold, Owner: int64(testTerminal)},
			{Kind: station.ClaimHeld, Owner: 5, ExpiresAtMillis: testTime.UnixMilli()},
			{Kind: station.ClaimAllotted, Owner: int64(testTerminal), Lease: 1},
			{Kind: station.ClaimAllotted, Owner: int64(testTerminal), Lease: 2},
			{Kind: station.ClaimAllotted, Owner: int64(testTerminal) - 1, Lease: 3},
		}
		rng := rand.New(rand.NewPCG(1, 1))
		var claims []station.Claim
		for seat := range station.Seat(130) {
			claim := templates[rng.IntN(len(templates))]
			claim.Departure = testDeparture
			claim.Seat = seat + 1
			claim.Legs = station.Legs{From: bitsPerMask - 1 - rng.IntN(3), To: bitsPerMask + rng.IntN(3)}
			claims = append(claims, claim)
		}
		require.NoError(t, l.UpdateHolds(t.Context(), nil, claims))
		require.NoError(t, l.SaveHeartbeat(t.Context(), station.Heartbeat{Terminal: testTerminal, Running: true}))

		summary, err := l.SummarizeClaims(t.Context(), []station.DepartureID{testDeparture, testDeparture + 1})

		require.NoError(t, err)
		expected := listStates(claims, map[station.TerminalID]bool{testTerminal: true})
		require.Equal(t, expected, listStates(summary.Claims, summary.IsAlive))
	})
}
