package timetable

import (
	"cmp"
	"slices"

	"wicket/station"
)

// joinedCall is a call with the properties that its position in its own departure implied.
type joinedCall struct {
	station.Call
	isUntimed bool // its source gave no arrival time
}

// joinDeparture adds to primary what other, the same bus in another source, has in addition.
// Of two seat counts it keeps the lower, so that the bus is never oversold.
func (t *Timetable) joinDeparture(primary, other *station.Departure) {
	calls := t.interleaveCalls(listJoinedCalls(primary), listJoinedCalls(other))
	primary.Calls = make([]station.Call, len(calls))
	for index, call := range calls {
		if index > 0 && (call.isUntimed || call.Arrives.Before(primary.Calls[index-1].Departs)) {
			call.Arrives = primary.Calls[index-1].Departs.In(call.Arrives.Location())
		}
		if call.Departs.Before(call.Arrives) {
			call.Departs = call.Arrives
		}
		primary.Calls[index] = call.Call
	}
	primary.Gate = primary.Calls[0].Gate
	primary.Calls[0].Gate = ""
	primary.Calls[0].NoDropOff = false
	primary.Calls[len(calls)-1].NoPickup = false
	primary.Carrier = cmp.Or(primary.Carrier, other.Carrier)
	if primary.IsUnreserved() || !other.IsUnreserved() && other.Seats < primary.Seats {
		primary.Seats = other.Seats
	}
}

func listJoinedCalls(departure *station.Departure) []joinedCall {
	calls := make([]joinedCall, len(departure.Calls))
	for index, call := range departure.Calls {
		call.Gate = departure.GateAt(index)
		call.NoDropOff = call.NoDropOff || index == 0
		call.NoPickup = call.NoPickup || index == len(calls)-1
		isUntimed := index > 0 && call.NoPickup && call.Arrives.Equal(departure.Calls[index-1].Departs)
		calls[index] = joinedCall{Call: call, isUntimed: isUntimed}
	}
	return calls
}

// interleaveCalls merges two lists of calls. Each keeps its order, and calls at a common station become one.
func (t *Timetable) interleaveCalls(primary, other []joinedCall) []joinedCall {
	hasStation := func(calls []joinedCall, target joinedCall) bool {
		return slices.ContainsFunc(calls, func(call joinedCall) bool { return t.isSameStation(call, target) })
	}
	var calls []joinedCall
	for len(primary) > 0 && len(other) > 0 {
		switch {
		case t.isSameStation(primary[0], other[0]):
			calls = append(calls, combineCalls(primary[0], other[0]))
			primary = primary[1:]
			other = other[1:]
		case hasStation(primary, other[0]), !hasStation(other, primary[0]) && !other[0].precedes(primary[0]):
			calls = append(calls, primary[0])
			primary = primary[1:]
		default:
			calls = append(calls, other[0])
			other = other[1:]
		}
	}
	return slices.Concat(calls, primary, other)
}

func (t *Timetable) isSameStation(a, b joinedCall) bool {
	return a.Stop == b.Stop || t.ParentStation(a.Stop) == t.ParentStation(b.Stop)
}

// precedes reports whether c is certainly earlier than other. A call without a time counts as the latest.
func (c joinedCall) precedes(other joinedCall) bool {
	return !c.isUntimed && (other.isUntimed || c.Departs.Before(other.Departs))
}

// combineCalls returns primary, with the times that only other has, and with what either lets passengers do.
func combineCalls(primary, other joinedCall) joinedCall {
	if primary.isUntimed || primary.NoDropOff && !other.NoDropOff && !other.isUntimed {
		primary.Arrives = other.Arrives
	}
	if primary.isUntimed || primary.NoPickup && !other.NoPickup {
		primary.Departs = other.Departs
	}
	if primary.Departs.Before(primary.Arrives) {
		primary.Arrives = primary.Departs
	}
	primary.isUntimed = primary.isUntimed && other.isUntimed
	primary.NoPickup = primary.NoPickup && other.NoPickup
	primary.NoDropOff = primary.NoDropOff && other.NoDropOff
	primary.Gate = cmp.Or(primary.Gate, other.Gate)
	return primary
}
