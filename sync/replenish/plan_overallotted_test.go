package replenish

import (
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/seating"
)

// An extra bus that was added offline has all of its seats at one terminal.
func TestBuildPlan_FullyAllottedBusOpensSeats(t *testing.T) {
	snapshot, ride := newTestRide(t)
	demand := stationDemand{{station: "A", weight: 1}, {station: "B", weight: 1}}
	goal := target{ride: ride, horizon: horizonNear, demand: demand}
	bus := station.OfflineExtraBus{Departure: ride.Departure, Holder: 1, Lease: station.NewLease()}
	seatMap := &seating.SeatMap{}
	seatMap.Add(bus.ListClaims()...)

	applyPlans(t, snapshot, goal, seatMap, []station.TerminalID{2, 1})

	require.Positive(t, countOwnedSeats(seatMap, 1))
	require.Less(t, countOwnedSeats(seatMap, 1), testSeatCount/2)
}
