package feed

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"wicket/station/timetable"
)

// The values of pickup_type and drop_off_type in stop_times.txt.
const (
	boardingTypeNone = 1
	maxBoardingType  = 3
)

// maxInterpolationDistance excludes infinite and implausible values of shape_dist_traveled.
const maxInterpolationDistance = 1e12

// stopTime is a row of stop_times.txt. The times of its Visit are relative to the service date, or noTime.
// The fields have 32 bits because a feed may have maxStopTimes rows.
type stopTime struct {
	timetable.Visit
	sequence  int32
	rowNumber int32
	distance  float32
}

// getPosition returns the position of a cell of the row, or of the entire row if columnName is empty.
func (s stopTime) getPosition(columnName string) sourcePosition {
	return sourcePosition{file: "stop_times.txt", row: int(s.rowNumber), column: columnName}
}

func (g *gtfsParser) readStopTimes() {
	for row := range g.scanRecords("stop_times.txt", "trip_id", "stop_id", "stop_sequence") {
		trip, found := g.findTrip(row)
		if !found || !trip.hasService {
			continue
		}
		if row.getText("start_pickup_drop_off_window") != "" {
			g.warn(row.sourcePosition, "service on demand has no fixed time to sell; the row is left out")
			continue
		}
		stopID := row.getText("stop_id")
		stopIndex, found := g.stopIndexes[stopID]
		if !found {
			g.fail(row.withColumn("stop_id"), "stops.txt has no stop %q; add it there, or correct the ID", stopID)
			continue
		}
		if row.getText("stop_sequence") == "" {
			g.fail(row.withColumn("stop_sequence"), "it is empty; number the trip's stops in order")
		}
		trip.stopTimes = append(trip.stopTimes, parseStopTime(row, stopIndex))
	}
}

func parseStopTime(row *record, stopIndex int32) stopTime {
	call := stopTime{
		Visit: timetable.Visit{
			Stop:      stopIndex,
			Arrives:   row.parseTime("arrival_time"),
			Departs:   row.parseTime("departure_time"),
			NoPickup:  row.parseInt("pickup_type", maxBoardingType) == boardingTypeNone,
			NoDropOff: row.parseInt("drop_off_type", maxBoardingType) == boardingTypeNone,
		},
		sequence:  int32(row.parseInt("stop_sequence", math.MaxInt32)),
		rowNumber: int32(row.row),
	}
	if text := row.getText("shape_dist_traveled"); text != "" {
		distance, _ := strconv.ParseFloat(text, 32) // Without valid distances, times are interpolated evenly.
		call.distance = float32(distance)
	}
	return call
}

// sortStopTimes returns the stop times of trip in order of sequence, without duplicates. It modifies trip.stopTimes.
func (g *gtfsParser) sortStopTimes(trip *rawTrip) []stopTime {
	slices.SortStableFunc(trip.stopTimes, func(a, b stopTime) int { return cmp.Compare(a.sequence, b.sequence) })
	return slices.CompactFunc(trip.stopTimes, func(a, b stopTime) bool {
		if a.sequence != b.sequence {
			return false
		}
		g.reportDuplicateSequence(trip.ID, a, b)
		return true
	})
}

// reportDuplicateSequence reports two rows with the same stop_sequence: as a warning if their visits are equal,
// otherwise as an error.
func (g *gtfsParser) reportDuplicateSequence(tripID string, first, second stopTime) {
	if first.rowNumber > second.rowNumber {
		first, second = second, first
	}
	if first.Visit == second.Visit {
		g.warn(second.getPosition(""), "the row repeats an earlier one; it is left out")
		return
	}
	g.fail(second.getPosition("stop_sequence"), "trip %q has %d in row %d too; number its stops in order",
		tripID, first.sequence, first.rowNumber)
}

// normalizeTimes fills in the missing times of calls, and makes the times non-decreasing.
// If that is impossible, it records an error and reports false.
func (g *gtfsParser) normalizeTimes(calls []stopTime) bool {
	lastTimedIndex := 0
	var previousDeparture timetable.Seconds
	for index := range calls {
		call := &calls[index]
		isLast := index == len(calls)-1
		call.Departs = coalesceTime(call.Departs, call.Arrives)
		call.Arrives = coalesceTime(call.Arrives, call.Departs)
		if call.Departs == noTime && (index == 0 || isLast) {
			g.fail(call.getPosition("departure_time"), "a trip's first and last stops need a time; fill it in")
			return false
		}
		if call.Departs == noTime {
			continue
		}
		if !g.normalizeCallTimes(call, previousDeparture, isLast) {
			return false
		}
		interpolateTimes(calls[lastTimedIndex : index+1])
		lastTimedIndex = index
		previousDeparture = call.Departs
	}
	return true
}

// normalizeCallTimes ensures that previousDeparture <= call.Arrives <= call.Departs.
// If the call departs before previousDeparture, it records an error and reports false.
func (g *gtfsParser) normalizeCallTimes(call *stopTime, previousDeparture timetable.Seconds, isLast bool) bool {
	call.Arrives = g.correctMidnightRollover(call.getPosition(""), call.Arrives, previousDeparture)
	call.Departs = g.correctMidnightRollover(call.getPosition(""), call.Departs, call.Arrives)
	if isLast {
		call.Departs = max(call.Departs, call.Arrives)
	}
	if call.Departs < previousDeparture {
		g.fail(call.getPosition("departure_time"),
			"%s is before the bus leaves the previous stop, at %s; correct the time or stop_sequence",
			call.Departs, previousDeparture)
		return false
	}
	if clampedArrival := min(max(call.Arrives, previousDeparture), call.Departs); clampedArrival != call.Arrives {
		g.warn(call.getPosition("arrival_time"), "%s does not lie between the departures around it; %s is used",
			call.Arrives, clampedArrival)
		call.Arrives = clampedArrival
	}
	return true
}

// correctMidnightRollover returns value, moved to the next day if it is more than half a day before previous.
func (g *gtfsParser) correctMidnightRollover(
	position sourcePosition, value, previous timetable.Seconds,
) timetable.Seconds {
	if value >= previous-halfDay {
		return value
	}
	corrected := value + timetable.SecondsPerDay
	g.warn(position, "%s is taken as the next day's; GTFS writes it %s", value, corrected)
	return corrected
}

// interpolateTimes sets the times of the calls between the first and the last of calls:
// in proportion to their distances if those are usable, otherwise evenly.
func interpolateTimes(calls []stopTime) {
	lastIndex := len(calls) - 1
	first, last := calls[0], calls[lastIndex]
	totalDistance := last.distance - first.distance
	hasDistances := last.distance > first.distance && totalDistance < maxInterpolationDistance
	for index := 1; index <= lastIndex; index++ {
		hasDistances = hasDistances && calls[index].distance >= calls[index-1].distance
	}
	for index := 1; index < lastIndex; index++ {
		call := &calls[index]
		fraction := float64(index) / float64(lastIndex)
		if hasDistances {
			fraction = float64(call.distance-first.distance) / float64(totalDistance)
		}
		call.Arrives = first.Departs + timetable.Seconds(fraction*float64(last.Arrives-first.Departs))
		call.Departs = call.Arrives
	}
}
