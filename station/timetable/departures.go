package timetable

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"wicket/station"
)

// maxClockChange is the most by which daylight saving moves a time.
const maxClockChange = 2 * time.Hour

// maxZoneDifference is the most by which two time zones differ.
const maxZoneDifference = 26 * time.Hour

// Departure finds a scheduled departure by its ID.
func (t *Timetable) Departure(id station.DepartureID) (*station.Departure, bool) {
	if len(t.index.runs) == 0 {
		return nil, false
	}
	day := t.newServiceDay(id.Date())
	for ordinal, r := range day.iterateRunsWithHash(int32(id.Run() / OrdinalCount)) {
		if ordinal == id.Run()%OrdinalCount {
			return day.buildJoinedDeparture(r, ordinal), true
		}
	}
	return nil, false
}

// ListDepartures returns the scheduled departures of a service date, in the order of their IDs.
func (t *Timetable) ListDepartures(date station.Date) []*station.Departure {
	if len(t.index.runs) == 0 {
		return nil
	}
	var departures []*station.Departure
	day := t.newServiceDay(date)
	for ordinal, r := range day.iterateRuns() {
		departures = append(departures, day.buildJoinedDeparture(r, ordinal))
	}
	return departures
}

// ListDeparturesFrom returns the departures that are scheduled to leave origin,
// or one of its platforms, in [from, until): each once, earliest first.
func (t *Timetable) ListDeparturesFrom(origin station.StopID, from, until time.Time) []*station.Departure {
	return t.listBoardingDepartures(t.index.boardings[t.CurrentStopID(origin)], from, until)
}

// ListDeparturesBetween is ListDeparturesFrom for the departures that may go on to destination.
// At a hub, it builds far fewer of them.
func (t *Timetable) ListDeparturesBetween(
	origin, destination station.StopID, from, until time.Time,
) []*station.Departure {
	destinationIndex, found := t.index.stops[t.CurrentStopID(destination)]
	if !found {
		return nil
	}
	isDestination := func(visit Visit) bool {
		return t.index.stations[visit.Stop] == t.index.stations[destinationIndex]
	}
	var boardings []boarding
	for _, candidate := range t.index.boardings[t.CurrentStopID(origin)] {
		laterVisits := t.Trips[candidate.trip].Visits[candidate.visit+1:]
		if slices.ContainsFunc(laterVisits, isDestination) || t.hasSharedRuns(candidate.trip) {
			boardings = append(boardings, candidate)
		}
	}
	return t.listBoardingDepartures(boardings, from, until)
}

// timedDeparture is a departure with the time at which it leaves one stop.
type timedDeparture struct {
	departs   time.Time
	departure *station.Departure
}

// listBoardingDepartures returns the departures that make one of boardings in [from, until), earliest first.
func (t *Timetable) listBoardingDepartures(boardings []boarding, from, until time.Time) []*station.Departure {
	if len(boardings) == 0 {
		return nil
	}
	firstDate := station.NewDate(from.Add(-t.index.latestDeparture.Duration() - t.getClockMargin()).In(t.index.zone))
	lastDate := station.NewDate(until.Add(t.getClockMargin()).In(t.index.zone))
	var matches []timedDeparture
	for date := firstDate; date <= lastDate; date = date.Add(1) {
		matches = t.newServiceDay(date).appendDepartures(matches, boardings, from, until)
	}
	slices.SortFunc(matches, func(a, b timedDeparture) int {
		return cmp.Or(a.departs.Compare(b.departs), cmp.Compare(a.departure.ID, b.departure.ID))
	})
	departures := make([]*station.Departure, 0, len(matches))
	isListed := make(map[station.DepartureID]bool, len(matches)) // A loop or a second source repeats a departure.
	for _, match := range matches {
		if !isListed[match.departure.ID] {
			isListed[match.departure.ID] = true
			departures = append(departures, match.departure)
		}
	}
	return departures
}

// getClockMargin returns the most by which a trip's clock can differ from the timetable's.
func (t *Timetable) getClockMargin() time.Duration {
	if t.index.merge != nil && t.index.merge.hasTwoZones {
		return maxZoneDifference
	}
	return maxClockChange
}

func (d serviceDay) appendDepartures(
	matches []timedDeparture, boardings []boarding, from, until time.Time,
) []timedDeparture {
	// These bounds skip most starts without a conversion between time zones.
	minOffset := from.Sub(d.origin) - d.getClockMargin()
	maxOffset := until.Sub(d.origin) + d.getClockMargin()
	for _, candidate := range boardings {
		if !d.isOperating(candidate.trip) {
			continue
		}
		trip := &d.Trips[candidate.trip]
		for _, start := range trip.Starts {
			timeOfDay := start + trip.Visits[candidate.visit].Departs
			if timeOfDay.Duration() < minOffset || timeOfDay.Duration() > maxOffset {
				continue
			}
			departs := d.toInstant(candidate.trip, timeOfDay)
			if departs.Before(from) || !departs.Before(until) {
				continue
			}
			day, primary := d.findPrimaryRun(d.newRun(candidate.trip, start))
			for ordinal, r := range day.iterateRunsWithHash(primary.hash) {
				if r == primary {
					matches = append(matches, timedDeparture{departs, day.buildJoinedDeparture(r, ordinal)})
				}
			}
		}
	}
	return matches
}

// IterateTripsFrom yields the index in t.Trips of each trip that boards at origin or one of its platforms.
func (t *Timetable) IterateTripsFrom(origin station.StopID) iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, candidate := range t.index.boardings[t.CurrentStopID(origin)] {
			if !yield(int(candidate.trip)) {
				return
			}
		}
	}
}
