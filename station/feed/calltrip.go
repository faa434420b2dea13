package feed

import (
	"cmp"

	"wicket/station/timetable"
)

// maxImplicitOvernightLeg limits the time between two calls that pass midnight without marking the next day.
// A longer one is more likely to be an afternoon time on the 12-hour clock, or a typing error.
const maxImplicitOvernightLeg = halfDay

// listedCall is a call of a trip whose calls the spreadsheet lists in order.
type listedCall struct {
	position            sourcePosition
	stopIndex           int32
	arrives, departs    timetable.Seconds // at most one is noTime
	noPickup, noDropOff bool
}

// completeListedCalls fills in the missing times of calls, and moves those after midnight to the next day.
// If they do not form a trip, it records an error and reports false.
func (s *sheetParser) completeListedCalls(tripName string, calls []listedCall) bool {
	if len(calls) > maxVisits {
		s.fail(calls[maxVisits].position, "trip %s has more than the limit of %d stops; split it", tripName, maxVisits)
		return false
	}
	// The wait before the first departure and after the last arrival is no part of the trip.
	first := &calls[0]
	first.arrives = coalesceTime(first.departs, first.arrives)
	last := &calls[len(calls)-1]
	last.departs = coalesceTime(last.arrives, last.departs)
	previous := first.arrives
	for index := range calls {
		call := &calls[index]
		call.arrives = coalesceTime(call.arrives, call.departs)
		call.departs = coalesceTime(call.departs, call.arrives)
		for _, value := range []*timetable.Seconds{&call.arrives, &call.departs} {
			adjusted, isValid := advanceTime(previous, *value)
			if !isValid {
				s.fail(
					call.position,
					"the times of trip %s go backwards at %s; correct them, "+
						"or write a time on the next day like 07:10+1",
					tripName,
					s.timetable.Stops[call.stopIndex].ID,
				)
				return false
			}
			*value = adjusted
			previous = adjusted
		}
	}
	return true
}

// advanceTime returns value on the first day on which it is not before previous, and whether that is plausible.
func advanceTime(previous, value timetable.Seconds) (adjusted timetable.Seconds, isValid bool) {
	adjusted = value
	for adjusted < previous {
		adjusted += timetable.SecondsPerDay
	}
	isPlausible := adjusted == value || adjusted-previous < maxImplicitOvernightLeg
	return adjusted, isPlausible && adjusted < maxTripDays*timetable.SecondsPerDay
}

// buildListedTrip adds source, whose calls are complete, to the timetable.
func (s *sheetParser) buildListedTrip(source *sheetTrip) {
	calls := source.calls
	start := calls[0].departs
	trip := s.newTrip(source, calls[0].stopIndex, calls[len(calls)-1].stopIndex, start)
	trip.Visits = make([]timetable.Visit, len(calls))
	for index, call := range calls {
		trip.Visits[index] = timetable.Visit{
			Stop:      call.stopIndex,
			Arrives:   call.arrives - start,
			Departs:   call.departs - start,
			NoPickup:  call.noPickup,
			NoDropOff: call.noDropOff,
		}
		if index < len(calls)-1 {
			trip.SetGate(index, source.gates[call.stopIndex])
		}
	}
	s.timetable.Trips = append(s.timetable.Trips, trip)
	s.addFareRules(trip.ID, source.rides)
}

// newTrip returns source as a trip of the timetable, without its visits.
func (s *sheetParser) newTrip(source *sheetTrip, firstStop, lastStop int32, start timetable.Seconds) timetable.Trip {
	defaultRouteName := buildDefaultRouteName(s.timetable, firstStop, lastStop)
	trip := timetable.Trip{
		ID:   s.buildTripID(source),
		Name: source.name,
		Route: s.findOrAddRoute(
			timetable.Route{Carrier: source.carrier, Name: cmp.Or(source.route, defaultRouteName)},
		),
		Service: source.serviceIndex,
		Starts:  []timetable.Seconds{start},
	}
	if source.busSize != nil {
		trip.Seats = source.busSize.Seats
	} else {
		trip.Seats = s.requireDefaultSeatCount(source.seatsPosition)
	}
	return trip
}
