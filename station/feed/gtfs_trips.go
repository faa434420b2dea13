package feed

import (
	"cmp"
	"slices"

	"wicket/station/timetable"
)

const (
	minVisits         = 2
	maxHeadwaySeconds = uint64(maxTripDays * timetable.SecondsPerDay)
)

// rawTrip is a trip whose stop times have not been sorted or validated yet.
type rawTrip struct {
	timetable.Trip
	rowNumber      int  // in trips.txt
	hasService     bool // false if no calendar defines its service_id
	hasFrequencies bool // frequencies.txt defines its Starts
	stopTimes      []stopTime
}

func (g *gtfsParser) readTrips() {
	for row := range g.scanRecords("trips.txt", "trip_id", "route_id", "service_id") {
		routeID := row.getText("route_id")
		routeIndex, hasRoute := g.routeIndexes[routeID]
		if !hasRoute {
			g.fail(row.withColumn("route_id"), "routes.txt has no route %q; add it there, or correct the ID", routeID)
			continue
		}
		serviceID := row.getText("service_id")
		serviceIndex, hasService := g.serviceIndexes[serviceID]
		if !hasService {
			g.warn(row.withColumn("service_id"), "no calendar has the service %q, so the trip never runs", serviceID)
		}
		tripID := row.requireID("trip_id")
		if previous := g.tripsByID[tripID]; previous != nil {
			row.reportDuplicateID("trip_id", previous.Route == routeIndex && previous.Service == serviceIndex)
			continue
		}
		name := cmp.Or(row.getName("trip_short_name"), g.timetable.Routes[routeIndex].Name)
		trip := &rawTrip{
			Trip:       timetable.Trip{ID: tripID, Name: name, Route: routeIndex, Service: serviceIndex},
			rowNumber:  row.row,
			hasService: hasService,
		}
		g.tripsByID[tripID] = trip
		g.trips = append(g.trips, trip)
	}
}

// findTrip returns the trip that row's trip_id refers to. If there is none, it records a warning.
func (g *gtfsParser) findTrip(row *record) (*rawTrip, bool) {
	tripID := row.getText("trip_id")
	trip, found := g.tripsByID[tripID]
	if !found {
		g.warn(row.withColumn("trip_id"), "trips.txt has no trip %q; the row is left out", tripID)
	}
	return trip, found
}

// readFrequencies expands each row of frequencies.txt into the Starts of its trip.
func (g *gtfsParser) readFrequencies() {
	runCount := 0
	for row := range g.scanRecords("frequencies.txt", "trip_id", "start_time", "end_time", "headway_secs") {
		trip, found := g.findTrip(row)
		if !found {
			continue
		}
		startTime := row.parseTime("start_time")
		endTime := row.parseTime("end_time")
		headway := timetable.Seconds(row.parseInt("headway_secs", maxHeadwaySeconds))
		if startTime == noTime || endTime == noTime || headway == 0 {
			g.fail(row.sourcePosition, "start_time, end_time and a headway_secs above 0 are all needed; fill them in")
			continue
		}
		if endTime < startTime {
			g.warn(row.withColumn("end_time"), "it is before start_time, and is taken as the next day's")
			endTime += timetable.SecondsPerDay
		}
		trip.hasFrequencies = true
		for start := startTime; start < endTime; start += headway {
			runCount++
			if runCount > maxRuns {
				g.fail(row.sourcePosition, "there are more than the limit of %d runs; check headway_secs", maxRuns)
				return
			}
			trip.Starts = append(trip.Starts, start)
		}
	}
}

// buildTrips validates g.trips and adds them to the timetable.
func (g *gtfsParser) buildTrips() {
	seatCount := g.requireDefaultSeatCount(sourcePosition{file: "trips.txt"})
	runs := newRunIndex(g.timetable)
	for _, trip := range g.trips {
		if !trip.hasService || g.isOtherMode[trip.Route] && !g.SellsAllModes {
			continue
		}
		calls := g.sortStopTimes(trip)
		trip.stopTimes = nil // Allows them to be garbage collected after this iteration.
		position := sourcePosition{file: "trips.txt", row: trip.rowNumber}
		switch {
		case len(calls) < minVisits:
			g.warn(position, "trip %q has fewer than two stop times; it is left out", trip.ID)
		case len(calls) > maxVisits:
			g.fail(position, "trip %q has more than the limit of %d stops; split it", trip.ID, maxVisits)
		case trip.hasFrequencies && len(trip.Starts) == 0:
			g.warn(position, "frequencies.txt gives trip %q no runs; it is left out", trip.ID)
		default:
			if g.normalizeTimes(calls) {
				trip.Seats = seatCount
				trip.setSchedule(calls, g.gates)
				g.addDistinctRuns(position, runs, trip.Trip)
			}
		}
	}
}

// setSchedule sets the trip's Starts, Visits and gates from calls, whose times must be normalized.
// gates is by stop index.
func (t *rawTrip) setSchedule(calls []stopTime, gates []string) {
	start := calls[0].Departs
	if !t.hasFrequencies {
		t.Starts = []timetable.Seconds{start}
	}
	slices.Sort(t.Starts)
	t.Starts = slices.Compact(t.Starts)
	t.Visits = make([]timetable.Visit, len(calls))
	for index, call := range calls {
		visit := call.Visit
		visit.Arrives -= start
		visit.Departs -= start
		t.Visits[index] = visit
		if index < len(calls)-1 {
			t.SetGate(index, gates[visit.Stop])
		}
	}
}
