package ledger

import (
	"math/rand/v2"
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/storage"
)

func TestApply_TransfersAndSalesInAnyOrder(t *testing.T) {
	runOnEachEngine(t, func(t *testing.T, l *testLedger) {
		const hopCount = 4
		rng := rand.New(rand.NewPCG(1, 2))
		for round := range 8 {
			departure := station.NewDepartureID(20270301, int64(round))
			granted := station.Claim{
				Departure: departure, Seat: 1, Legs: station.Legs{To: 2},
				Kind: station.ClaimAllotted, Owner: 100, Lease: station.NewLease(),
			}
			grant := l.newEntry(station.KindStock)
			grant.AddedClaims = []station.Claim{granted}
			require.NoError(t, l.applyEntries(grant))

			var entries []*station.Entry
			addEntry := func(transfers, removed []station.Claim) {
				entry := l.newEntry(station.KindStock)
				entry.Transfers = transfers
				entry.RemovedClaims = removed
				entries = append(entries, entry)
			}
			current := granted
			for range hopCount {
				current.Owner++
				current.Lease = current.Lease.NextHop()
				addEntry([]station.Claim{current}, nil) // the sender's
				addEntry([]station.Claim{current}, nil) // the receiver's
			}
			firstLeg := current
			firstLeg.Legs.To = 1
			addEntry(nil, []station.Claim{firstLeg})
			otherGrant := current
			otherGrant.Lease = station.NewLease().NextHop()
			addEntry([]station.Claim{otherGrant}, nil)
			addEntry(nil, []station.Claim{otherGrant})
			for _, index := range rng.Perm(len(entries)) {
				require.NoError(t, l.applyEntries(entries[index]))
			}
			staleRelease := l.newEntry(station.KindStock)
			staleRelease.RemovedClaims = []station.Claim{granted}
			require.NoError(t, l.applyEntries(staleRelease))

			expected := current
			expected.Legs.From = 1
			actual, err := l.ListClaims(t.Context(), []station.DepartureID{departure})
			require.NoError(t, err)
			require.Equal(t, []station.Claim{expected}, actual)
		}
		counts, err := l.CountAllotments(t.Context(), 20270301)
		require.NoError(t, err)
		require.Equal(t, []storage.AllotmentCount{{Terminal: 100 + hopCount, Date: 20270301, SeatCount: 8}}, counts)
	})
}
