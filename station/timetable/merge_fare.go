package timetable

import (
	"slices"

	"wicket/station"
)

// findFareOwner returns the edition of the merged timetable t that prices legs of departure, and a copy of departure
// with that edition's IDs. It is the departure's own edition, unless only another source of the same bus has a fare.
func (t *Timetable) findFareOwner(departure *station.Departure, legs station.Legs) (*Timetable, station.Departure) {
	own := *departure
	edition, ownID, found := t.index.merge.findEdition(departure.TripID, departure.ID.Date())
	if !found {
		return &Timetable{}, own
	}
	own.TripID = ownID
	if len(t.index.merge.sharedTrips) == 0 {
		return edition.Timetable, own
	}
	if tripIndex, isListed := edition.index.trips[ownID]; isListed {
		for _, sharedTrip := range t.listSharedTrips(edition.firstTrip+tripIndex, departure.ID.Date()) {
			owner, translated, hasStops := t.translateDeparture(own, legs, sharedTrip)
			if _, isPriced := owner.Fare(&translated, legs); hasStops && isPriced {
				return owner, translated
			}
		}
	}
	return edition.Timetable, own
}

// listSharedTrips returns tripIndex and then, in order of rank, the trips that share a run with it and operate
// within a day of date. It returns nil if there is no such trip.
func (t *Timetable) listSharedTrips(tripIndex int32, date station.Date) []int32 {
	if t.index.merge.sharedTrips[tripIndex] == nil {
		return nil
	}
	tripIndexes := []int32{tripIndex}
	var adjacentDayIndexes []int32
	for index := 0; index < len(tripIndexes); index++ {
		for _, other := range t.index.merge.sharedTrips[tripIndexes[index]] {
			service := &t.Services[t.Trips[other].Service]
			switch {
			case slices.Contains(tripIndexes, other):
			case service.RunsOn(date):
				tripIndexes = append(tripIndexes, other)
			case service.RunsOn(date.Add(1)) || service.RunsOn(date.Add(-1)):
				adjacentDayIndexes = append(adjacentDayIndexes, other)
			}
		}
	}
	slices.Sort(tripIndexes[1:])
	return append(tripIndexes, adjacentDayIndexes...)
}

// translateDeparture returns the edition of the trip at tripIndex, and departure with that trip's ID, route and
// platforms. hasStops reports whether the trip visits both ends of legs.
func (t *Timetable) translateDeparture(
	departure station.Departure, legs station.Legs, tripIndex int32,
) (owner *Timetable, translated station.Departure, hasStops bool) {
	edition := t.index.merge.editions[t.index.merge.tripEditions[tripIndex]]
	trip := &edition.Trips[tripIndex-edition.firstTrip]
	departure.TripID = trip.ID
	departure.Route = edition.Routes[trip.Route].Name
	departure.Calls = slices.Clone(departure.Calls)
	for _, callIndex := range []int{legs.From, legs.To} {
		call := &departure.Calls[callIndex]
		visitIndex := slices.IndexFunc(trip.Visits, func(visit Visit) bool {
			return t.ParentStation(edition.Stops[visit.Stop].ID) == t.ParentStation(call.Stop)
		})
		if visitIndex < 0 {
			return edition.Timetable, departure, false
		}
		if !slices.ContainsFunc(
			trip.Visits,
			func(visit Visit) bool { return edition.Stops[visit.Stop].ID == call.Stop },
		) {
			call.Stop = edition.Stops[trip.Visits[visitIndex].Stop].ID
		}
	}
	return edition.Timetable, departure, true
}

// hasEditionTripFares is HasTripFares for a merged timetable.
func (m *mergeIndex) hasEditionTripFares(tripID string) bool {
	first, ownID, found := m.findEdition(tripID, 0)
	return found && slices.ContainsFunc(first.source.Editions, func(edition Edition) bool {
		return edition.Timetable.HasTripFares(ownID)
	})
}
