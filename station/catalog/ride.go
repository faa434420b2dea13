package catalog

import (
	"cmp"
	"slices"
	"time"

	"wicket/station"
	"wicket/station/seating"
)

// GetDepartureTime returns when a ticket's bus leaves, with any delay, and whether it is cancelled.
func (c *Catalog) GetDepartureTime(ticket station.Ticket) (at time.Time, isCancelled bool) {
	at = ticket.Departs.In(c.Timetable.Zone(ticket.From))
	departure, err := c.FindDeparture(ticket.Departure)
	if err != nil {
		return at, false
	}
	if ride, ok := c.FindRideOn(departure, ticket.From, ticket.To); ok {
		at = ride.Departs()
	}
	return at, departure.IsCancelled()
}

// ListRides returns the rides that leave from on a calendar date, earliest first.
func (c *Catalog) ListRides(from, to station.StopID, date station.Date) ([]station.Ride, error) {
	if err := c.CheckJourney(from, to); err != nil {
		return nil, err
	}
	zone := c.Timetable.Zone(from)
	var rides []station.Ride
	// An hour's margin covers days whose midnight a clock change skips.
	begin, end := date.At(-1, zone), date.At(25, zone)
	scheduled := c.Timetable.ListDeparturesBetween(from, to, begin, end)
	for _, departure := range c.overlayStored(scheduled, from, begin, end) {
		ride, isServed := c.FindRideOn(departure, from, to)
		if isServed && station.NewDate(ride.Calls[ride.Legs.From].Departs) == date {
			rides = append(rides, ride)
		}
	}
	slices.SortFunc(
		rides,
		func(a, b station.Ride) int { return cmp.Or(a.Departs().Compare(b.Departs()), cmp.Compare(a.ID, b.ID)) },
	)
	return rides, nil
}

// FindRide returns the ride between two stops on a departure.
func (c *Catalog) FindRide(id station.DepartureID, from, to station.StopID) (station.Ride, error) {
	if err := c.CheckJourney(from, to); err != nil {
		return station.Ride{}, err
	}
	departure, err := c.FindDeparture(id)
	if err != nil {
		return station.Ride{}, err
	}
	ride, ok := c.FindRideOn(departure, from, to)
	if !ok {
		return station.Ride{}, station.Errorf(
			station.CodeInvalid,
			"%s does not take passengers from %s to %s; choose another departure",
			departure.Trip,
			c.StopName(from),
			c.StopName(to),
		)
	}
	return ride, nil
}

// CheckJourney returns an error unless from and to are two different stops of the timetable.
func (c *Catalog) CheckJourney(from, to station.StopID) error {
	if from == to && from != "" {
		return station.Errorf(station.CodeInvalid, "from and to are the same stop; choose a destination")
	}
	if err := c.CheckStop(from); err != nil {
		return err
	}
	return c.CheckStop(to)
}

// FindRideOn finds the ride between two stops. On a loop that offers several, it is the first, at its shortest.
func (c *Catalog) FindRideOn(departure *station.Departure, from, to station.StopID) (station.Ride, bool) {
	boardingIndex := -1
	for i, call := range departure.Calls {
		if boardingIndex >= 0 && !call.NoDropOff && c.Timetable.Covers(to, call.Stop) {
			ride := station.Ride{Departure: departure, Legs: station.Legs{From: boardingIndex, To: i}}
			ride.Fare, ride.Priced = c.FindFare(ride)
			return ride, true
		}
		if !call.NoPickup && c.Timetable.Covers(from, call.Stop) {
			boardingIndex = i
		}
	}
	return station.Ride{}, false
}

// FindOnwardRide returns the ride from departure's first pickup at from to its last stop. It counts as priced.
func (c *Catalog) FindOnwardRide(departure *station.Departure, from station.StopID) (ride station.Ride, found bool) {
	legs := station.Legs{From: c.FindBoardingCall(departure, from), To: len(departure.Calls) - 1}
	return station.Ride{Departure: departure, Legs: legs, Priced: true}, legs.From >= 0
}

// NewSeatRequest returns a request for the best seats for passengers of the given fare types.
func (c *Catalog) NewSeatRequest(ride station.Ride, fareTypes ...station.FareType) seating.Request {
	request := seating.Request{Ride: ride, ChildPlaces: c.Rules.ChildPlaces(ride.Departure)}
	for _, fareType := range fareTypes {
		switch {
		case ride.IsUnreserved():
		case c.IsSeatless(fareType):
			request.ChildCount++
			request.SeatlessTypes = append(request.SeatlessTypes, fareType)
		default:
			request.SeatCount++
		}
	}
	return request
}
