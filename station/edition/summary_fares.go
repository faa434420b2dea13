package edition

import (
	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/timetable"
)

// tripKey identifies the variants of a trip across editions in which their IDs differ.
type tripKey struct {
	name    string
	pattern uint64
}

// tripFinder finds the counterparts of trips in a previous edition.
type tripFinder struct {
	previous *timetable.Timetable
	variants map[tripKey][]*timetable.Trip
}

func newTripFinder(previous *timetable.Timetable) tripFinder {
	finder := tripFinder{previous: previous, variants: map[tripKey][]*timetable.Trip{}}
	for i := range previous.Trips {
		key := tripKey{previous.Trips[i].Name, previous.PatternHash(i)}
		finder.variants[key] = append(finder.variants[key], &previous.Trips[i])
	}
	return finder
}

// findTripID returns the previous edition's ID of the trip at tripIndex in next, or an empty string.
// It prefers a variant that runs on date, and then one with the same start.
func (f tripFinder) findTripID(next *timetable.Timetable, tripIndex int, date station.Date) string {
	const dateScore, startScore = 2, 1
	trip := &next.Trips[tripIndex]
	bestID := ""
	bestScore := -1
	for _, variant := range f.variants[tripKey{trip.Name, next.PatternHash(tripIndex)}] {
		score := 0
		if f.previous.Services[variant.Service].RunsOn(date) {
			score += dateScore
		}
		if variant.Starts[0] == trip.Starts[0] {
			score += startScore
		}
		if score > bestScore {
			bestID = variant.ID
			bestScore = score
		}
	}
	return bestID
}

// compareFares sets Repriced, Unpriced, Overridden and AllCompared, for the rides of next from date on.
func (s *Summary) compareFares(snapshot *catalog.Catalog, previous, next *timetable.Timetable, date station.Date) {
	finder := newTripFinder(previous)
	nextCatalog := *snapshot
	nextCatalog.Timetable = next

	isListed := map[catalog.RideKey]bool{}
	rideCount := 0
	var departure *station.Departure
	var previousDeparture station.Departure // departure, with the trip ID that the previous edition's fares name
	for tripIndex, ride := range nextCatalog.ListRideKinds(date) {
		rideCount++
		if rideCount > MaxRidesCompared {
			return
		}
		if departure != ride.Departure {
			departure = ride.Departure
			previousDeparture = *departure
			previousDeparture.TripID = finder.findTripID(next, tripIndex, departure.ID.Date())
		}
		fare, isPriced := next.Fare(departure, ride.Legs)
		isOverridden := isPriced && fare != ride.Fare
		if key := catalog.NewRideKey(ride); (isOverridden || !ride.Priced) && !isListed[key] {
			isListed[key] = true
			if isOverridden {
				s.Overridden = append(s.Overridden, FareChange{ride, fare})
			} else {
				s.Unpriced = append(s.Unpriced, ride)
			}
		}
		if previousFare, wasPriced := previous.Fare(
			&previousDeparture,
			ride.Legs,
		); wasPriced && isPriced &&
			previousFare != fare {
			ride.Fare = fare
			s.Repriced = append(s.Repriced, FareChange{ride, previousFare})
		}
	}
	s.AllCompared = true
}
