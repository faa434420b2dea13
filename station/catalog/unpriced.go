package catalog

import (
	"iter"
	"slices"

	"wicket/station"
	"wicket/station/timetable"
)

// RideKey identifies a route and a pair of stops.
type RideKey struct {
	route    string
	from, to station.StopID
}

// NewRideKey returns the key of ride.
func NewRideKey(ride station.Ride) RideKey { return RideKey{ride.Route, ride.From(), ride.To()} }

// ListUnpricedRides yields the rides from today on that have no fare: one for each route and pair of stops.
func (c *Catalog) ListUnpricedRides(today station.Date) iter.Seq[station.Ride] {
	return func(yield func(station.Ride) bool) {
		listed := map[RideKey]bool{}
		for _, ride := range c.ListRideKinds(today) {
			if ride.Priced || listed[NewRideKey(ride)] {
				continue
			}
			listed[NewRideKey(ride)] = true
			if !yield(ride) {
				return
			}
		}
	}
}

// ListRideKinds yields a trip's index and each of its rides, for one trip of each kind that fare rules distinguish.
// It omits trips whose service has ended, unless all have.
func (c *Catalog) ListRideKinds(today station.Date) iter.Seq2[int, station.Ride] {
	return func(yield func(int, station.Ride) bool) {
		for _, tripIndex := range c.listDistinctTrips(today) {
			start := c.Timetable.Trips[tripIndex].Starts[0]
			departure := c.Timetable.RepresentativeDeparture(tripIndex, start, today)
			for legs := range departure.AllRideLegs() {
				ride := station.Ride{Departure: departure, Legs: legs}
				ride.Fare, ride.Priced = c.FindFare(ride)
				if !yield(tripIndex, ride) {
					return
				}
			}
		}
	}
}

// tripKind is what fare rules can depend on, apart from a trip's ID.
type tripKind struct {
	route   int
	pattern uint64
	start   timetable.Seconds
}

// listDistinctTrips returns the indexes of the trips that ListRideKinds covers.
func (c *Catalog) listDistinctTrips(today station.Date) []int {
	schedule := c.Timetable
	isCurrent := func(trip timetable.Trip) bool { return schedule.Services[trip.Service].LastDay() >= today }
	hasCurrentTrips := slices.ContainsFunc(schedule.Trips, isCurrent)
	seen := map[tripKind]bool{}
	var indexes []int
	for i, trip := range schedule.Trips {
		if hasCurrentTrips && !isCurrent(trip) {
			continue
		}
		kind := tripKind{route: trip.Route, pattern: schedule.PatternHash(i)}
		if len(schedule.Timeframes) > 0 {
			kind.start = trip.Starts[0]
		}
		switch {
		case schedule.HasTripFares(trip.ID):
			indexes = append(indexes, i)
		case !seen[kind]:
			seen[kind] = true
			indexes = append(indexes, i)
		}
	}
	return indexes
}
