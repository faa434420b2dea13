package recovery

import (
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/storage"
)

func TestDropTransientAllotments_KeepsLegsThatNoLaterEntryRemoves(t *testing.T) {
	newAllotment := func(from, to int) station.Claim {
		legs := station.Legs{From: from, To: to}
		return station.Claim{Departure: 1, Seat: 5, Legs: legs, Kind: station.ClaimAllotted, Owner: 7}
	}
	sold := station.Claim{Departure: 1, Seat: 5, Legs: station.Legs{From: 2, To: 3}, Kind: station.ClaimSold, Owner: 1}
	grant := &station.Entry{AddedClaims: []station.Claim{newAllotment(0, 5)}}
	sale := &station.Entry{RemovedClaims: []station.Claim{newAllotment(2, 3)}, AddedClaims: []station.Claim{sold}}
	void := &station.Entry{RemovedClaims: []station.Claim{sold}, AddedClaims: []station.Claim{newAllotment(2, 3)}}

	dropTransientAllotments([]storage.Replay{{Entry: grant}, {Entry: sale}, {Entry: void}})

	require.Equal(t, []station.Claim{newAllotment(0, 2), newAllotment(3, 5)}, grant.AddedClaims)
	require.Equal(t, []station.Claim{sold}, sale.AddedClaims)
	require.Equal(t, []station.Claim{newAllotment(2, 3)}, void.AddedClaims)
}
