package catalog

import (
	"cmp"
	"slices"
	"time"

	"wicket/station"
)

// maxOnwardRides is how many onward rides ListConnections offers for one first ride, in case the earliest is full.
const maxOnwardRides = 3

// Connection is two rides with a change of bus between them.
type Connection struct {
	First, Second station.Ride
	Via           station.StopID // the station of the change
}

// ListConnections returns the ways to leave from on a calendar date and reach to with one change, within the rules
// transfer_minutes and transfer_max_minutes. Both rides are on sale at the time now. Each element has the
// alternatives that begin with one departure, earliest arrival first, and the elements are in order of departure.
func (c *Catalog) ListConnections(from, to station.StopID, date station.Date, now time.Time) ([][]Connection, error) {
	if err := c.CheckJourney(from, to); err != nil {
		return nil, err
	}
	finder := connectionFinder{
		catalog: c,
		from:    from,
		to:      to,
		date:    date,
		now:     now,
		onward:  map[onwardKey][]station.Ride{},
	}
	zone := c.Timetable.Zone(from)
	var connections [][]Connection
	for _, departure := range c.ListDeparturesFrom(from, date.At(-1, zone), date.At(25, zone)) {
		if alternatives := finder.listAlternatives(departure); len(alternatives) > 0 {
			connections = append(connections, alternatives)
		}
	}
	slices.SortStableFunc(connections, func(a, b []Connection) int {
		return a[0].First.Departs().Compare(b[0].First.Departs())
	})
	return connections, nil
}

// connectionFinder is the state of one call of ListConnections.
type connectionFinder struct {
	catalog  *Catalog
	from, to station.StopID
	date     station.Date
	now      time.Time
	onward   map[onwardKey][]station.Ride // the rides to the destination, listed once for each key
}

type onwardKey struct {
	via  station.StopID
	date station.Date
}

func (f *connectionFinder) isOnSale(ride station.Ride) bool {
	return f.catalog.CheckOnSale(ride, f.now, station.Actor{}) == nil
}

// listAlternatives returns the best connections that begin with departure. There are none if it goes direct.
func (f *connectionFinder) listAlternatives(departure *station.Departure) []Connection {
	if _, isDirect := f.catalog.FindRideOn(departure, f.from, f.to); isDirect {
		return nil
	}
	var alternatives []Connection
	for _, call := range departure.Calls[f.catalog.FindBoardingCall(departure, f.from)+1:] {
		via := f.catalog.Timetable.ParentStation(call.Stop)
		first, isServed := f.catalog.FindRideOn(departure, f.from, via)
		if !isServed || station.NewDate(first.Calls[first.Legs.From].Departs) != f.date || !f.isOnSale(first) {
			continue
		}
		for _, second := range f.listOnwardRides(first, via) {
			alternatives = append(alternatives, Connection{First: first, Second: second, Via: via})
		}
	}
	slices.SortStableFunc(alternatives, func(a, b Connection) int {
		byFare := cmp.Compare(a.First.Fare+a.Second.Fare, b.First.Fare+b.Second.Fare)
		return cmp.Or(a.Second.Arrives().Compare(b.Second.Arrives()), byFare)
	})
	// Two buses that share several stops are one alternative.
	alternatives = slices.CompactFunc(alternatives, func(a, b Connection) bool { return a.Second.ID == b.Second.ID })
	return alternatives[:min(len(alternatives), maxOnwardRides)]
}

// listOnwardRides returns the rides on sale from via to the destination that a passenger of first can change to.
func (f *connectionFinder) listOnwardRides(first station.Ride, via station.StopID) []station.Ride {
	rules := &f.catalog.Rules
	earliest := first.Arrives().Add(station.Minutes(rules.TransferMinutes))
	latest := first.Arrives().Add(station.Minutes(rules.TransferMaxMinutes))
	var rides []station.Ride
	// ListRides goes by the scheduled time, and a delayed bus may have been due the day before.
	for date := station.NewDate(earliest.Add(-station.MaxDelay)); date <= station.NewDate(latest); date = date.Add(1) {
		key := onwardKey{via: via, date: date}
		candidates, isListed := f.onward[key]
		if !isListed {
			candidates, _ = f.catalog.ListRides(
				via,
				f.to,
				date,
			) // An error means that via is the destination, or has left the timetable.
			f.onward[key] = candidates
		}
		for _, ride := range candidates {
			isInTime := !ride.Departs().Before(earliest) && !ride.Departs().After(latest)
			if isInTime && ride.ID != first.ID && f.isOnSale(ride) {
				rides = append(rides, ride)
			}
		}
	}
	return rides
}
