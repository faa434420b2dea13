package timetable

import (
	"maps"
	"slices"

	"wicket/station"
)

// Scope limits the comparison of two editions to some dates, and to the trips that call at some stations.
type Scope struct {
	Dates    map[station.Date]bool
	Stations map[station.StopID]bool
}

// NewScope returns an empty scope.
func NewScope() Scope {
	return Scope{Dates: map[station.Date]bool{}, Stations: map[station.StopID]bool{}}
}

// Include widens the scope to every departure of next that could match departure.
func (s Scope) Include(departure *station.Departure, next *Timetable) {
	for days := -1; days <= 1; days++ { // A run near midnight may move to an adjacent service day.
		s.Dates[departure.ID.Date().Add(days)] = true
	}
	for _, call := range departure.Calls {
		s.Stations[next.ParentStation(call.Stop)] = true
	}
}

// Covers reports whether s includes all of other.
func (s Scope) Covers(other Scope) bool {
	return isSuperset(s.Dates, other.Dates) && isSuperset(s.Stations, other.Stations)
}

func isSuperset[K comparable](set, subset map[K]bool) bool {
	for key := range subset {
		if !set[key] {
			return false
		}
	}
	return true
}

// listPatterns returns the pattern of each trip of t. It is nil for a trip with fewer
// than two stations in the scope, which shares no ride with any departure in it.
func (s Scope) listPatterns(t, next *Timetable) []*tripPattern {
	isStopInScope := make([]bool, len(t.Stops))
	for i, stop := range t.Stops {
		isStopInScope[i] = s.Stations[next.ParentStation(stop.ID)]
	}
	isInScope := func(visit Visit) bool { return isStopInScope[visit.Stop] }
	day := t.newServiceDay(slices.Min(slices.Collect(maps.Keys(s.Dates))))
	patterns := make([]*tripPattern, len(t.Trips))
	for i, trip := range t.Trips {
		first := slices.IndexFunc(trip.Visits, isInScope)
		if first >= 0 && slices.ContainsFunc(trip.Visits[first+1:], isInScope) {
			patterns[i] = newTripPattern(day.buildDeparture(run{trip: int32(i), start: trip.Starts[0]}, 0), next)
		}
	}
	return patterns
}
