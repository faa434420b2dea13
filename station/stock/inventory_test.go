package stock

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wicket/station"
	"wicket/station/seating"
)

const (
	seatCount = 3
	legCount  = 4
)

func TestTakeSeats_AllocatesEachLegAtMostOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		departure := &station.Departure{ID: 1, Seats: seatCount}
		fullRoute := seating.Request{Ride: station.Ride{Departure: departure, Legs: station.Legs{To: legCount}}}
		allotment := fullRoute.BuildClaims(station.Claim{Kind: station.ClaimAllotted}, []station.Seat{2, 3})
		inventory := New(1, station.ReservedResources{Seats: allotment})
		var taken []station.Claim
		for range 10 {
			request := seating.Request{Ride: station.Ride{Departure: departure, Legs: drawLegs(t)}, SeatCount: 1}
			taken = append(taken, inventory.TakeSeats(&request, station.Claim{}, time.Time{})...)
		}
		remaining := inventory.RemoveSeats(departure.ID, time.Time{}, func(station.Claim) bool { return true })

		var countBySeatAndLeg [seatCount + 1][legCount]int
		for _, claim := range append(taken, remaining...) {
			for leg := claim.Legs.From; leg < claim.Legs.To; leg++ {
				countBySeatAndLeg[claim.Seat][leg]++
			}
		}
		eachLegOnce := [legCount]int{1, 1, 1, 1}
		expected := [seatCount + 1][legCount]int{2: eachLegOnce, 3: eachLegOnce}
		require.Equal(t, expected, countBySeatAndLeg)
		require.Empty(t, inventory.Departures())
	})
}

func drawLegs(t *rapid.T) station.Legs {
	from := rapid.IntRange(0, legCount-1).Draw(t, "from")
	return station.Legs{From: from, To: rapid.IntRange(from+1, legCount).Draw(t, "to")}
}

func TestRemoveSeats_FutureTimeKeepsHoldsOnOtherSeats(t *testing.T) {
	now := time.Date(2027, 3, 1, 8, 0, 0, 0, time.UTC)
	departure := &station.Departure{ID: 1, Seats: 2}
	request := seating.Request{Ride: station.Ride{Departure: departure, Legs: station.Legs{To: 1}}, SeatCount: 1}
	allotment := request.BuildClaims(station.Claim{Kind: station.ClaimAllotted}, []station.Seat{1, 2})
	inventory := New(1, station.ReservedResources{Seats: allotment})
	hold := station.Claim{Kind: station.ClaimHeld, Owner: 7, ExpiresAtMillis: now.Add(time.Minute).UnixMilli()}
	held := inventory.TakeSeats(&request, hold, now)
	require.Len(t, held, 1)

	isOtherSeat := func(claim station.Claim) bool { return claim.Seat != held[0].Seat }
	require.Len(t, inventory.RemoveSeats(departure.ID, now.Add(time.Hour), isOtherSeat), 1)
	require.Nil(t, inventory.TakeSeats(&request, station.Claim{}, now), "the remaining seat is still held")
}
