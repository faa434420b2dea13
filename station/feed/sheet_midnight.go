package feed

import "wicket/station/timetable"

// maxImplicitOvernightDuration limits a trip that passes midnight without marking the next day's times.
// A longer one is more likely to be a typing error.
const maxImplicitOvernightDuration = 18 * secondsPerHour

// resolveMidnightRollover moves times of graph to the next day so that no ride's times decrease and the trip is
// as short as possible. If there is no such assignment, it records an error and reports false.
func (s *sheetParser) resolveMidnightRollover(graph *callGraph) bool {
	start, found := graph.findStartTime()
	if !found {
		invalidRide := graph.findDecreasingRide()
		s.fail(invalidRide.position,
			"the times of trip %s go backwards at %s; correct them, or write a time on the next day like 07:10+1",
			graph.trip.name, s.getStopName(invalidRide.to.stopIndex))
		return false
	}
	for _, call := range graph.calls {
		call.arrives = applyRollover(start, call.arrives)
		call.departs = applyRollover(start, call.departs)
	}
	return true
}

// findStartTime returns the departure time that gives the shortest valid trip, among the calls where no ride ends.
func (g *callGraph) findStartTime() (start timetable.Seconds, found bool) {
	var minDuration timetable.Seconds
	for _, call := range g.calls {
		if call.alightingRide != nil {
			continue
		}
		duration, hasRollover, ok := g.measureDuration(call.departs, g.trip.rides...)
		if !ok || hasRollover && duration > maxImplicitOvernightDuration {
			continue
		}
		if !found || duration < minDuration {
			start = call.departs
			minDuration = duration
			found = true
		}
	}
	return start, found
}

// applyRollover returns value, moved to the next day if it is before start.
func applyRollover(start, value timetable.Seconds) timetable.Seconds {
	if value != noTime && value < start {
		return value + timetable.SecondsPerDay
	}
	return value
}

// measureDuration returns the duration of rides on a trip that begins at start, and whether applyRollover moved
// any of their times. ok is false if the times of a ride decrease even so.
func (g *callGraph) measureDuration(
	start timetable.Seconds, rides ...*ride,
) (duration timetable.Seconds, hasRollover, ok bool) {
	for _, r := range rides {
		origin := g.callsByKey[r.from]
		destination := g.callsByKey[r.to]
		previous := start
		for _, original := range [...]timetable.Seconds{origin.departs, destination.arrives, destination.departs} {
			if original == noTime {
				continue
			}
			adjusted := applyRollover(start, original)
			if adjusted < previous {
				return 0, false, false
			}
			hasRollover = hasRollover || adjusted != original
			previous = adjusted
		}
		duration = max(duration, previous-start)
	}
	return duration, hasRollover, true
}

// findDecreasingRide returns the first ride whose times decrease, or the trip's first ride if there is none.
func (g *callGraph) findDecreasingRide() *ride {
	for _, r := range g.trip.rides {
		if _, hasRollover, ok := g.measureDuration(g.callsByKey[r.from].departs, r); hasRollover || !ok {
			return r
		}
	}
	return g.trip.rides[0]
}
