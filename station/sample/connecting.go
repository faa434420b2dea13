package sample

import (
	"slices"
	"strconv"

	"wicket/station"
	"wicket/station/timetable"
)

// NewConnectingTimetable returns a timetable of the stops A, B and C, in which no bus goes from A to C. One leaves
// A for B on every hour, and takes 30 minutes. One leaves B for C at 40 minutes past, and takes as long.
func NewConnectingTimetable(seatCount int, legFare station.Money) *timetable.Timetable {
	const tripCount, onwardOffset = 24, 40 * minute
	result := NewLineTimetable([]station.StopID{"A", "B", "C"}, tripCount, seatCount, legFare)
	for i, first := range result.Trips {
		onward := first
		onward.ID = "M" + strconv.Itoa(i+1)
		onward.Name = onward.ID
		onward.Starts = []timetable.Seconds{first.Starts[0] + onwardOffset}
		onward.Visits = slices.Clone(first.Visits[:2])
		onward.Visits[0].Stop++
		onward.Visits[1].Stop++
		result.Trips[i].Visits = first.Visits[:2]
		result.Trips = append(result.Trips, onward)
	}
	return result
}

// AddBranchLine adds to the demo timetable a station that only buses from the port serve,
// so that every other station needs a connection to it.
func AddBranchLine(demo *timetable.Timetable) {
	branch := line{
		carrier: "River Lines", tripPrefix: "K", firstTripNumber: 600, seatCount: 19, firstGate: 3,
		firstStart: 35 * minute, headway: 60 * minute,
		stopIndexes: []int32{port, int32(len(demo.Stops))},
		legs:        []leg{{minutes: 70, fareYuan: 33}},
	}
	demo.Stops = append(demo.Stops, newStop("PUTUO", "PT", "Putuo 普陀"))
	branch.addToTimetable(demo)
	branch.reverseDirection().addToTimetable(demo)
}
