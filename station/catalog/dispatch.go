package catalog

import (
	"cmp"
	"slices"

	"wicket/station"
)

// RequireBoardingCall is FindBoardingCall for a stop that a supervisor named. An empty stop is the first call.
func (c *Catalog) RequireBoardingCall(d *station.Departure, stop station.StopID) (int, error) {
	if stop == "" || stop == d.Calls[0].Stop {
		return 0, nil
	}
	call := c.FindBoardingCall(d, stop)
	if call < 0 {
		return 0, station.Errorf(station.CodeInvalid,
			"nobody boards %s at %s; name another of its stops", d.Trip, c.StopName(stop))
	}
	return call, nil
}

// GetDispatchRide returns the ride to the last stop of d from stationID, or from its first stop if nobody boards it
// at stationID. The ride has no fare.
func (c *Catalog) GetDispatchRide(d *station.Departure, stationID station.StopID) station.Ride {
	ride := d.FullRoute()
	if stationID != "" {
		ride.Legs.From = max(c.FindBoardingCall(d, stationID), 0)
	}
	return ride
}

// FilterByStation returns those of departures that passengers board at stationID, in order of their scheduled time
// there. For an empty stationID it returns departures itself.
func (c *Catalog) FilterByStation(departures []*station.Departure, stationID station.StopID) []*station.Departure {
	if stationID == "" {
		return departures
	}
	var matches []*station.Departure
	times := map[station.DepartureID]int64{}
	for _, departure := range departures {
		if call := c.FindBoardingCall(departure, stationID); call >= 0 {
			matches = append(matches, departure)
			times[departure.ID] = departure.Calls[call].Departs.Unix()
		}
	}
	slices.SortStableFunc(matches, func(a, b *station.Departure) int { return cmp.Compare(times[a.ID], times[b.ID]) })
	return matches
}
