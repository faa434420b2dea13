package feed

import (
	"cmp"
	"slices"

	"wicket/station"
	"wicket/station/timetable"
)

// loopEndCallNumber is the call number of the last call of a circular trip. It sorts after all others.
const loopEndCallNumber = maxVisits + 1

// sheetCall is a visit, derived from the rides that start or end there.
type sheetCall struct {
	callKey
	arrives, departs timetable.Seconds // noTime if no ride specifies it
	boardingRide     *ride             // the first ride from here, or nil
	alightingRide    *ride             // the first ride to here, preferring one with an arrival time, or nil
	netInDegree      int               // the number of rides to here, minus the number of rides from here
	maxFare          station.Money     // of the rides to here
	index            int               // in the trip, after sorting
}

// callGraph is a trip as a graph, with the calls as its nodes and the rides as its edges.
type callGraph struct {
	trip       *sheetTrip
	calls      []*sheetCall
	callsByKey map[callKey]*sheetCall
}

func (g *callGraph) findOrAddCall(key callKey) *sheetCall {
	call := g.callsByKey[key]
	if call == nil {
		call = &sheetCall{callKey: key, arrives: noTime, departs: noTime}
		g.callsByKey[key] = call
		g.calls = append(g.calls, call)
	}
	return call
}

// buildCalls returns the calls of trip in order. If its rides do not form one journey,
// it records an error and reports false.
func (s *sheetParser) buildCalls(trip *sheetTrip) ([]*sheetCall, bool) {
	splitLoopOrigin(trip.rides)
	graph := &callGraph{trip: trip, callsByKey: map[callKey]*sheetCall{}}
	for _, r := range trip.rides {
		if !s.addRideToGraph(graph, r) {
			return nil, false
		}
	}
	if !s.checkConnected(trip) || !s.resolveMidnightRollover(graph) {
		return nil, false
	}
	latestTime := graph.sortCalls()
	if !s.completeCallTimes(graph, latestTime) || !s.checkRideDirections(graph) {
		return nil, false
	}
	return graph.calls, true
}

// splitLoopOrigin gives a trip that ends at its origin a second call there.
func splitLoopOrigin(rides []*ride) {
	isDestination := map[callKey]bool{}
	for _, r := range rides {
		isDestination[r.to] = true
	}
	if len(rides) == 1 || slices.ContainsFunc(rides, func(r *ride) bool { return !isDestination[r.from] }) {
		return
	}
	origin := slices.MinFunc(rides, func(a, b *ride) int { return cmp.Compare(a.departs, b.departs) }).from
	for _, r := range rides {
		if r.to == origin {
			r.to.callNumber = loopEndCallNumber
		}
	}
}

// addRideToGraph updates the two calls of r. If r contradicts them, it records an error and reports false.
func (s *sheetParser) addRideToGraph(graph *callGraph, r *ride) bool {
	tripName := graph.trip.name
	origin := graph.findOrAddCall(r.from)
	destination := graph.findOrAddCall(r.to)
	switch {
	case origin == destination:
		s.fail(r.getCellPosition(toColumn), "the ride ends where it starts; correct the stop")
		return false
	case areConflictingTimes(origin.departs, r.departs):
		s.fail(r.getCellPosition(departsColumn),
			"trip %s leaves %s at %s in row %d; correct the time, or give another bus its own trip",
			tripName, s.getStopName(origin.stopIndex), origin.departs, origin.boardingRide.position.row)
		return false
	case areConflictingTimes(destination.arrives, r.arrives):
		s.fail(r.getCellPosition(arrivesColumn),
			"trip %s reaches %s at %s in row %d; correct the time, or give another bus its own trip",
			tripName, s.getStopName(destination.stopIndex), destination.arrives, destination.alightingRide.position.row)
		return false
	case len(graph.calls) > maxVisits:
		s.fail(r.position, "trip %s has more than the limit of %d stops; split it", tripName, maxVisits)
		return false
	}

	origin.boardingRide = cmp.Or(origin.boardingRide, r)
	origin.departs = max(origin.departs, r.departs)
	origin.netInDegree--

	if destination.alightingRide == nil || destination.arrives == noTime && r.arrives != noTime {
		destination.alightingRide = r
	}
	destination.arrives = max(destination.arrives, r.arrives)
	destination.netInDegree++
	destination.maxFare = max(destination.maxFare, r.fare)
	return true
}

// areConflictingTimes reports whether a and b are both specified and are different times of day.
func areConflictingTimes(a, b timetable.Seconds) bool {
	return a != noTime && b != noTime && (a-b)%timetable.SecondsPerDay != 0
}

// disjointSets is a union-find structure. It maps a key to its parent. A key without an entry is a root.
type disjointSets map[callKey]callKey

func (d disjointSets) findRoot(key callKey) callKey {
	parent, hasParent := d[key]
	if !hasParent || parent == key {
		return key
	}
	root := d.findRoot(parent)
	d[key] = root
	return root
}

func (d disjointSets) mergeSets(a, b callKey) { d[d.findRoot(b)] = d.findRoot(a) }

// checkConnected reports whether every ride without a call number is connected to the first ride of trip.
// Otherwise it records an error, because the rides are two buses with one name.
func (s *sheetParser) checkConnected(trip *sheetTrip) bool {
	components := disjointSets{}
	for _, r := range trip.rides {
		components.mergeSets(r.from, r.to)
	}
	firstRide := trip.rides[0]
	for _, r := range trip.rides {
		if r.from.callNumber == 0 && components.findRoot(r.from) != components.findRoot(firstRide.from) {
			s.fail(r.getCellPosition(tripColumn),
				"no ride of trip %s links this row with row %d; add one, or give another bus its own trip",
				trip.name, firstRide.position.row)
			return false
		}
	}
	return true
}

// sortCalls completes the calls that have only one of their two times, sorts all calls, and returns the latest time.
//
// Calls without a time sort last, so that their passengers' seats stay reserved for as long as they could be needed.
// Among those, a higher fare is assumed to mean a longer distance.
func (g *callGraph) sortCalls() (latestTime timetable.Seconds) {
	latestTime = noTime
	for _, call := range g.calls {
		call.arrives = coalesceTime(call.arrives, call.departs)
		call.departs = coalesceTime(call.departs, call.arrives)
		latestTime = max(latestTime, call.departs)
		if call.departs == noTime {
			call.netInDegree = 0 // Leaves the order to maxFare.
		}
	}
	slices.SortStableFunc(g.calls, func(a, b *sheetCall) int {
		return cmp.Or(
			cmp.Compare(a.callNumber, b.callNumber),
			cmp.Compare(coalesceTime(a.arrives, latestTime+1), coalesceTime(b.arrives, latestTime+1)),
			cmp.Compare(a.departs, b.departs),
			cmp.Compare(a.netInDegree, b.netInDegree),
			cmp.Compare(a.maxFare, b.maxFare),
		)
	})
	for index, call := range g.calls {
		call.index = index
	}
	return latestTime
}

// completeCallTimes assigns latestTime to the sorted calls that have no time. If a call arrives before
// the previous one departs, it records an error and reports false.
func (s *sheetParser) completeCallTimes(graph *callGraph, latestTime timetable.Seconds) bool {
	var previous *sheetCall
	for _, call := range graph.calls {
		if call.arrives == noTime {
			s.warn(call.alightingRide.getCellPosition(arrivesColumn),
				"no arrival time is given; the trip's last known time is shown instead")
			call.arrives = latestTime
			call.departs = latestTime
		}
		if previous != nil && call.arrives < previous.departs {
			s.fail(cmp.Or(call.alightingRide, call.boardingRide).position,
				"trip %s is at %s at %s, before it leaves %s at %s; correct the times", graph.trip.name,
				s.getStopName(call.stopIndex), call.arrives, s.getStopName(previous.stopIndex), previous.departs)
			return false
		}
		previous = call
	}
	return true
}

// checkRideDirections reports whether every ride's origin sorts before its destination. Otherwise it records an error.
func (s *sheetParser) checkRideDirections(graph *callGraph) bool {
	for _, r := range graph.trip.rides {
		if graph.callsByKey[r.from].index >= graph.callsByKey[r.to].index {
			s.fail(r.position, "trip %s does not reach %s after %s; correct the stops or the times",
				graph.trip.name, s.getStopName(r.to.stopIndex), s.getStopName(r.from.stopIndex))
			return false
		}
	}
	return true
}
