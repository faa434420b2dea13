package replenish

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/sample"
	"wicket/station/seating"
	"wicket/station/stock"
	"wicket/station/timetable"
)

const (
	testSeatCount               = 45
	testFare      station.Money = 100
)

// newTestRide returns a catalog with the default rules, and a ride of testSeatCount seats from stop A.
func newTestRide(t *testing.T) (*catalog.Catalog, station.Ride) {
	t.Helper()
	encoded, err := sample.NewLineTimetable([]station.StopID{"A", "B"}, 1, testSeatCount, testFare).Encode()
	require.NoError(t, err)
	snapshot := &catalog.Catalog{Rules: station.DefaultRules()}
	snapshot.Timetable, err = timetable.Decode(encoded, time.UTC)
	require.NoError(t, err)

	dayStart := station.Date(20270301).At(0, time.UTC)
	departures := snapshot.Timetable.ListDeparturesFrom("A", dayStart, dayStart.AddDate(0, 0, 1))
	ride, found := snapshot.FindOnwardRide(departures[0], "A")
	require.True(t, found)
	return snapshot, ride
}

func listOwnedClaims(seatMap *seating.SeatMap, terminal station.TerminalID) []station.Claim {
	return slices.DeleteFunc(seatMap.AllClaims(), func(claim station.Claim) bool {
		return claim.Owner != int64(terminal)
	})
}

// applyPlans lets all of participants plan from the same seat map, and then applies each plan as the ledger would.
func applyPlans(
	t require.TestingT,
	snapshot *catalog.Catalog,
	goal target,
	seatMap *seating.SeatMap,
	participants []station.TerminalID,
) {
	var plans []*allotmentPlan
	for _, id := range participants {
		terminal := station.Terminal{ID: id, Station: "A"}
		planner := allotmentPlanner{catalog: snapshot, terminal: terminal, participants: participants}
		plans = append(plans, planner.buildPlan(goal, seatMap, listOwnedClaims(seatMap, id)))
	}
	for i, plan := range plans {
		require.Empty(t, slices.Concat(plan.lost, plan.orphaned))
		for _, claim := range plan.grants {
			require.Empty(t, seatMap.ClaimsOn(claim.Seat), "two terminals take seat %d", claim.Seat)
			seatMap.Add(claim)
		}
		for _, claim := range plan.fetches {
			if slices.Contains(seatMap.ClaimsOn(claim.Seat), claim) {
				seatMap.Remove(claim)
				claim.Owner = int64(participants[i])
				claim.Lease = claim.Lease.NextHop()
				seatMap.Add(claim)
			}
		}
		seatMap.Remove(plan.excess...)
	}
}

func countOwnedSeats(seatMap *seating.SeatMap, terminal station.TerminalID) int {
	_, seatCount := stock.New(terminal, station.ReservedResources{Seats: listOwnedClaims(seatMap, terminal)}).Count()
	return seatCount
}

func TestBuildPlan_ConvergesToEqualSharesWithoutCollisions(t *testing.T) {
	snapshot, ride := newTestRide(t)
	goal := target{ride: ride, horizon: horizonNear, demand: stationDemand{{station: "A", weight: 1}}}
	rapid.Check(t, func(t *rapid.T) {
		seatMap := &seating.SeatMap{}
		soldSeats := rapid.SliceOfDistinct(rapid.Int32Range(1, testSeatCount), rapid.ID).Draw(t, "soldSeats")
		for _, seat := range soldSeats {
			seatMap.Add(station.Claim{Seat: station.Seat(seat), Legs: ride.Legs, Kind: station.ClaimSold})
		}

		// The terminals start in waves. After each wave, every running terminal applies two plans.
		var participants []station.TerminalID
		for _, waveSize := range rapid.SliceOfN(rapid.IntRange(1, 6), 1, 4).Draw(t, "waveSizes") {
			for range waveSize {
				participants = append(participants, station.TerminalID(len(participants)+1))
			}
			applyPlans(t, snapshot, goal, seatMap, participants)
			applyPlans(t, snapshot, goal, seatMap, participants)
		}

		expectedTotal := (testSeatCount - len(soldSeats)) * snapshot.Rules.AllotPercent / 100
		actualTotal := 0
		for _, terminal := range participants {
			share := countOwnedSeats(seatMap, terminal)
			require.InDelta(t, float64(expectedTotal)/float64(len(participants)), share, 0.999, "terminal %d", terminal)
			actualTotal += share
		}
		require.Equal(t, expectedTotal, actualTotal)
	})
}

func TestBuildPlan_AdvanceSeatsGoToOneTerminal(t *testing.T) {
	snapshot, ride := newTestRide(t)
	goal := target{ride: ride, horizon: horizonAdvance, demand: stationDemand{{station: "A", weight: 1}}}
	seatMap := &seating.SeatMap{}
	participants := []station.TerminalID{1, 2, 3}

	applyPlans(t, snapshot, goal, seatMap, participants)

	holder := rotateTerminals(participants, ride.ID)[0]
	require.Equal(
		t,
		computePercent(testSeatCount, snapshot.Rules.AdvanceAllotPercent),
		countOwnedSeats(seatMap, holder),
	)
	require.Len(t, seatMap.AllClaims(), len(listOwnedClaims(seatMap, holder)))
}

func TestStationDemand_Divide(t *testing.T) {
	encoded, err := sample.NewLineTimetable([]station.StopID{"A", "B", "C", "D"}, 1, testSeatCount, testFare).Encode()
	require.NoError(t, err)
	snapshot := &catalog.Catalog{}
	snapshot.Timetable, err = timetable.Decode(encoded, time.UTC)
	require.NoError(t, err)
	dayStart := station.Date(20270301).At(0, time.UTC)
	departure := snapshot.Timetable.ListDeparturesFrom("A", dayStart, dayStart.AddDate(0, 0, 1))[0]
	stations := []station.StopID{"D", "C", "B", "A"}
	divide := func(boardings map[int]int) (parts []int) {
		demand := newStationDemand(snapshot, departure, stations, boardings)
		for _, stop := range slices.Backward(stations) {
			part, _ := demand.divide(36, stop)
			parts = append(parts, part)
		}
		return parts
	}

	require.Equal(t, []int{23, 8, 5, 0}, divide(nil), "without sales the origin comes first")
	require.Equal(t, []int{8, 27, 1, 0}, divide(map[int]int{0: 10, 1: 175}))
}

func TestPlanRefill_FreesTheFrontSeatsOfRunningTerminals(t *testing.T) {
	_, ride := newTestRide(t)
	const running, stopped = 1, 2
	isAlive := map[station.TerminalID]bool{running: true}
	seatMap := &seating.SeatMap{}
	addClaims := func(kind station.ClaimKind, owner int64, first, last station.Seat) {
		for seat := first; seat <= last; seat++ {
			seatMap.Add(station.Claim{Seat: seat, Legs: ride.Legs, Kind: kind, Owner: owner})
		}
	}
	addClaims(station.ClaimAllotted, stopped, 10, 11)
	addClaims(station.ClaimAllotted, running, 12, testSeatCount)
	require.Empty(t, planRefill(ride, seatMap, 80, isAlive, time.Now()))

	addClaims(station.ClaimSold, 0, 1, 6)

	require.Equal(
		t,
		[]station.Seat{12, 13, 14, 15, 16},
		station.ListSeats(planRefill(ride, seatMap, 80, isAlive, time.Now())),
	)
}
