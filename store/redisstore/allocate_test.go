package redisstore

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/seating"
	"wicket/station/storage"
)

// The script caches a failure for the rest of a batch. That must affect only
// identical requests, and only until a seat is freed.
func TestAllocate_CachedFailureInBatch(t *testing.T) {
	const departure station.DepartureID = 1
	store := openTestStore(t)
	now := time.Now()
	_, err := store.ReloadClaims(t.Context(), now, []station.DepartureID{departure}, nil)
	require.NoError(t, err)

	steps := []struct {
		name          string
		kind          station.ClaimKind
		leg           int
		seat          station.Seat
		confirmedHold int64
		expected      []station.Seat
	}{
		{name: "hold", kind: station.ClaimHeld, seat: 1, expected: []station.Seat{1}},
		{name: "held seat", kind: station.ClaimSelling, seat: 1},
		{name: "held seat again", kind: station.ClaimSelling, seat: 1},
		{name: "another leg", kind: station.ClaimSelling, leg: 1, seat: 1, expected: []station.Seat{1}},
		{
			name: "hold confirmed on another seat", kind: station.ClaimSelling, seat: 2, confirmedHold: 1,
			expected: []station.Seat{2},
		},
		{name: "freed seat", kind: station.ClaimSelling, seat: 1, expected: []station.Seat{1}},
	}
	var requests []storage.AllocateRequest
	for i, step := range steps {
		requests = append(requests, storage.AllocateRequest{
			Claim: station.Claim{
				Departure:       departure,
				Legs:            station.Legs{From: step.leg, To: step.leg + 1},
				Kind:            step.kind,
				Owner:           int64(i + 1),
				ExpiresAtMillis: now.Add(time.Minute).UnixMilli(),
			},
			Candidates:    []seating.Candidates{{Count: 1, Seats: []station.Seat{step.seat}}},
			ConfirmedHold: step.confirmedHold,
		})
	}

	results, err := store.Allocate(t.Context(), now, requests)
	require.NoError(t, err)
	for i, step := range steps {
		require.Equal(t, step.expected, results[i].Seats, step.name)
	}
}
