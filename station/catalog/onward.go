package catalog

import (
	"cmp"
	"slices"
	"time"

	"wicket/station"
)

// ListOnwardRides returns, for each departure that is scheduled to leave origin in [from, until), the ride to its
// destination. They are in the order of their scheduled times, and include the cancelled ones.
func (c *Catalog) ListOnwardRides(origin station.StopID, from, until time.Time) []station.Ride {
	var rides []station.Ride
	for _, departure := range c.ListDeparturesFrom(origin, from, until) {
		for index, call := range departure.Calls {
			isInRange := !call.Departs.Before(from) && call.Departs.Before(until)
			if call.NoPickup || !isInRange || !c.Timetable.Covers(origin, call.Stop) {
				continue
			}
			if ride, found := c.findRideToDestination(departure, index); found {
				rides = append(rides, ride)
			}
		}
	}
	slices.SortFunc(rides, func(a, b station.Ride) int {
		byTime := a.Calls[a.Legs.From].Departs.Compare(b.Calls[b.Legs.From].Departs)
		return cmp.Or(byTime, cmp.Compare(a.Trip, b.Trip), cmp.Compare(a.ID, b.ID))
	})
	return rides
}

// ListOnwardRidesOn is ListOnwardRides for a calendar date in the time zone of origin.
func (c *Catalog) ListOnwardRidesOn(origin station.StopID, date station.Date) ([]station.Ride, error) {
	if err := c.CheckStop(origin); err != nil {
		return nil, err
	}
	zone := c.Timetable.Zone(origin)
	// An hour's margin covers days whose midnight a clock change skips.
	rides := c.ListOnwardRides(origin, date.At(-1, zone), date.At(25, zone))
	return slices.DeleteFunc(rides, func(ride station.Ride) bool {
		return station.NewDate(ride.Calls[ride.Legs.From].Departs) != date
	}), nil
}

// findRideToDestination returns the ride from the call at index to the last drop-off before the bus ends its run
// or returns to the same station.
func (c *Catalog) findRideToDestination(departure *station.Departure, index int) (ride station.Ride, found bool) {
	origin := c.Timetable.ParentStation(departure.Calls[index].Stop)
	ride = station.Ride{Departure: departure, Legs: station.Legs{From: index}}
	for next := index + 1; next < len(departure.Calls); next++ {
		call := departure.Calls[next]
		if c.Timetable.ParentStation(call.Stop) == origin {
			break
		}
		if !call.NoDropOff {
			ride.Legs.To = next
		}
	}
	if ride.Legs.To == 0 {
		return station.Ride{}, false
	}
	ride.Fare, ride.Priced = c.FindFare(ride)
	return ride, true
}
