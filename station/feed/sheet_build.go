package feed

import (
	"wicket/station"
	"wicket/station/timetable"
)

// buildTrip validates source and adds it to the timetable, with its route and fares.
func (s *sheetParser) buildTrip(source *sheetTrip) {
	if len(source.callRows) > 0 && !s.convertCallRows(source) {
		return
	}
	if len(source.calls) > 0 {
		s.buildListedTrip(source)
		return
	}
	calls, ok := s.buildCalls(source)
	if !ok {
		return
	}
	start := calls[0].departs
	trip := s.newTrip(source, calls[0].stopIndex, calls[len(calls)-1].stopIndex, start)
	trip.Visits = make([]timetable.Visit, len(calls))
	for index, call := range calls {
		trip.Visits[index] = timetable.Visit{
			Stop:      call.stopIndex,
			Arrives:   call.arrives - start,
			Departs:   call.departs - start,
			NoPickup:  call.boardingRide == nil && index < len(calls)-1,
			NoDropOff: call.alightingRide == nil && index > 0,
		}
		if call.boardingRide != nil {
			trip.SetGate(index, source.gates[call.stopIndex])
		}
	}
	s.timetable.Trips = append(s.timetable.Trips, trip)
	s.addFareRules(trip.ID, source.rides)
}

// buildTripID returns the name of trip, followed by its run if it has one, and by a digest of its days if it
// has other variants.
func (s *sheetParser) buildTripID(trip *sheetTrip) string {
	tripID := trip.name
	if trip.run != "" {
		tripID += "\t" + trip.run
	}
	if len(s.tripVariants[trip.key()]) > 1 {
		tripID += "\n" + station.NewDigest(formatDays(s.timetable.Services[trip.serviceIndex])).String()
	}
	return tripID
}

// findOrAddRoute returns the index of route in the timetable.
func (s *sheetParser) findOrAddRoute(route timetable.Route) int {
	routeIndex, found := s.routeIndexes[route]
	if !found {
		routeIndex = len(s.timetable.Routes)
		s.routeIndexes[route] = routeIndex
		s.timetable.Routes = append(s.timetable.Routes, route)
	}
	return routeIndex
}

// buildDefaultRouteName returns the name of a route for which the spreadsheet specifies none.
func buildDefaultRouteName(source *timetable.Timetable, firstStopIndex, lastStopIndex int32) string {
	return sanitizeName(source.Stops[firstStopIndex].Name + " - " + source.Stops[lastStopIndex].Name)
}

// addFareRules adds a rule for each of rides that has a fare, and reports duplicate rides.
func (s *sheetParser) addFareRules(tripID string, rides []*ride) {
	type rideKey struct{ from, to callKey }
	firstRides := map[rideKey]*ride{}
	for _, r := range rides {
		key := rideKey{from: r.from, to: r.to}
		if first, isDuplicate := firstRides[key]; isDuplicate {
			s.reportDuplicateRide(first, r)
			continue
		}
		firstRides[key] = r
		rule := timetable.FareRule{
			Trip:  tripID,
			From:  string(s.timetable.Stops[r.from.stopIndex].ID),
			To:    string(s.timetable.Stops[r.to.stopIndex].ID),
			Price: r.fare,
		}
		if r.hasFare {
			s.timetable.Fares = append(s.timetable.Fares, rule)
		}
		for _, fare := range r.typeFares {
			rule.Price = fare.amount
			addFareRule(s.timetable, fare.fareType, rule)
		}
	}
}

// reportDuplicateRide records a warning if duplicate has the same fare as first, and otherwise an error.
func (s *sheetParser) reportDuplicateRide(first, duplicate *ride) {
	if first.fare == duplicate.fare && first.hasFare == duplicate.hasFare {
		s.warn(duplicate.position, "the row repeats row %d; it is left out", first.position.row)
		return
	}
	s.fail(duplicate.getCellPosition(fareColumn),
		"row %d gives this ride another fare; remove one of the rows", first.position.row)
}
