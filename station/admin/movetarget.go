package admin

import (
	"slices"

	"wicket/station"
	"wicket/station/query"
)

// SuggestMoveTarget returns the default target of MovePassengers for source. The candidates are the departures after
// source that are on its route, serve its first and last stops, and are not cancelled. It returns the first that has
// a free seat for every passenger of source or, if none has, the first candidate.
//
// The departures must be in chronological order. A departure that is missing from availabilities counts as having
// no passengers and no free seats.
func (s *Service) SuggestMoveTarget(
	source *station.Departure,
	departures []*station.Departure,
	availabilities map[station.DepartureID]query.Availability,
) (target *station.Departure, found bool) {
	snapshot := s.Catalog()
	ride := source.FullRoute()
	passengerCount := availabilities[source.ID].Counts.Sold
	var firstCandidate *station.Departure
	for _, departure := range departures[slices.Index(departures, source)+1:] {
		_, servesRide := snapshot.FindRideOn(departure, ride.From(), ride.To())
		if !servesRide || departure.Route != source.Route || departure.IsCancelled() {
			continue
		}
		if departure.IsUnreserved() || availabilities[departure.ID].SeatsLeft >= passengerCount {
			return departure, true
		}
		if firstCandidate == nil {
			firstCandidate = departure
		}
	}
	return firstCandidate, firstCandidate != nil
}
