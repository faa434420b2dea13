package seating

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wicket/station"
)

const testLegs = 4

func drawLegs(t *rapid.T) station.Legs {
	from := rapid.IntRange(0, testLegs-1).Draw(t, "from")
	return station.Legs{From: from, To: rapid.IntRange(from+1, testLegs).Draw(t, "to")}
}

func TestFindBestSeats_ReturnsFreeSeatsWheneverEnoughExist(t *testing.T) {
	const seatCount, blockedSeat = 8, 3
	rapid.Check(t, func(t *rapid.T) {
		departure := &station.Departure{Seats: seatCount, Blocked: []station.Seat{blockedSeat}}
		seatMap := &SeatMap{}
		var isTaken [seatCount + 1][testLegs]bool
		for range 30 {
			legs := drawLegs(t)
			request := Request{
				Ride:        station.Ride{Departure: departure, Legs: legs},
				SeatCount:   rapid.IntRange(1, 4).Draw(t, "party size"),
				StartOffset: rapid.IntRange(0, 9).Draw(t, "start offset"),
			}
			freeSeats := filterSeats(1, seatCount, seatCount, func(seat station.Seat) bool {
				return seat != blockedSeat && !slices.Contains(isTaken[seat][legs.From:legs.To], true)
			})
			actual := request.FindBestSeats(seatMap, time.Time{})
			require.Equal(t, len(freeSeats) >= request.SeatCount, actual != nil, "free seats: %v", freeSeats)
			for _, claim := range request.BuildClaims(station.Claim{Kind: station.ClaimSold}, actual) {
				require.Contains(t, freeSeats, claim.Seat)
				require.False(t, isTaken[claim.Seat][legs.From], "seat %s is chosen twice", claim.Seat)
				for leg := legs.From; leg < legs.To; leg++ {
					isTaken[claim.Seat][leg] = true
				}
				seatMap.Add(claim)
			}
		}
	})
}

func TestOrderForParty_KeepsPartyTogether(t *testing.T) {
	for _, test := range []struct{ free, expected []station.Seat }{
		{[]station.Seat{1, 2, 3, 4}, []station.Seat{1, 2}},
		{[]station.Seat{2, 3, 4, 5}, []station.Seat{3, 4}},
		{[]station.Seat{1, 4, 5, 9}, []station.Seat{4, 5}},
		{[]station.Seat{1, 3, 6, 7, 8}, []station.Seat{6, 7, 8}},
		{[]station.Seat{1, 9, 12}, []station.Seat{9, 12}},
	} {
		actual := orderForParty(test.free, len(test.expected), nil)
		require.Equal(t, test.expected, actual[:len(test.expected)], "free seats: %v", test.free)
	}
}
