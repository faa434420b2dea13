package timetable

import (
	"slices"

	"wicket/station"
)

// RepresentativeDeparture returns a trip's departure at one of its starts, on its next day of
// service from today or else its last. It represents the trip and has no run key.
func (t *Timetable) RepresentativeDeparture(trip int, start Seconds, today station.Date) *station.Departure {
	date := t.Services[t.Trips[trip].Service].findNearestDate(today)
	return t.newServiceDay(date).buildDeparture(run{trip: int32(trip), start: start}, 0)
}

// findNearestDate returns the service's first date from today, or failing that its end, or today if it has none.
func (s *Service) findNearestDate(today station.Date) station.Date {
	next, _ := slices.BinarySearch(s.Added, today)
	date := max(today, s.First)
	for range 7 * (1 + len(s.Removed)) {
		if s.RunsOn(date) {
			return date
		}
		date = date.Add(1)
	}
	if next < len(s.Added) {
		return s.Added[next]
	}
	if last := s.LastDay(); last != 0 && last < today {
		return last
	}
	return today
}

// Endless is the last day of a service that has no end.
const Endless station.Date = 99991231

// LastDay returns a date after which the service never runs: zero if it never does, or Endless.
func (s *Service) LastDay() station.Date {
	var last station.Date
	if s.Weekdays != 0 {
		if s.Last == 0 {
			return Endless
		}
		last = s.Last
	}
	if len(s.Added) > 0 {
		last = max(last, s.Added[len(s.Added)-1])
	}
	return last
}

// FirstDay returns a date before which the service never runs: zero if it has no limit, or Endless.
func (s *Service) FirstDay() station.Date {
	first := Endless
	if s.Weekdays != 0 {
		first = s.First
	}
	if len(s.Added) > 0 {
		first = min(first, s.Added[0])
	}
	return first
}

// RunsBetween reports whether any service runs in [from, until).
func (t *Timetable) RunsBetween(from, until station.Date) bool {
	for date := from; date < until; date = date.Add(1) {
		if slices.ContainsFunc(t.Services, func(service Service) bool { return service.RunsOn(date) }) {
			return true
		}
	}
	return false
}

// HasCommonDate reports whether there is a date on which both services run.
func (s *Service) HasCommonDate(other *Service) bool {
	if slices.ContainsFunc(s.Added, other.RunsOn) || slices.ContainsFunc(other.Added, s.RunsOn) {
		return true
	}
	if s.Weekdays&other.Weekdays == 0 {
		return false
	}
	const minSearchDate station.Date = 20000101 // for services that have no first date
	date := max(s.First, other.First, minSearchDate)
	// Each removed date delays the first common date by at most one week.
	for range 7 * (1 + len(s.Removed) + len(other.Removed)) {
		if s.RunsOn(date) && other.RunsOn(date) {
			return true
		}
		date = date.Add(1)
	}
	return false
}
