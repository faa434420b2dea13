package timetable

import (
	"cmp"
	"encoding/binary"
	"strings"

	"wicket/station"
)

// ListFormerStops returns the stops that next lacks, each with its new ID if it has one. The stops
// that next removes are listed only if mayBeReferenced, which means that something may store their IDs.
func ListFormerStops(previous, next *Timetable, mayBeReferenced bool) []FormerStop {
	isInNext := map[station.StopID]bool{}
	for _, stop := range next.Stops {
		isInNext[stop.ID] = true
	}
	newIDs := matchRenamedStops(previous, next, isInNext)
	var formerStops []FormerStop
	for _, former := range previous.FormerStops {
		if !isInNext[former.Now] {
			former.Now = newIDs[former.Now]
		}
		if !isInNext[former.Stop.ID] {
			formerStops = append(formerStops, former)
		}
	}
	for _, stop := range previous.Stops {
		if mayBeReferenced && !isInNext[stop.ID] {
			formerStops = append(formerStops, FormerStop{Stop: stop, Now: newIDs[stop.ID]})
		}
	}
	return formerStops
}

// matchRenamedStops maps removed stops to added ones: by their position in trips
// that are otherwise the same, or else by a name that only one added stop has.
func matchRenamedStops(previous, next *Timetable, isInNext map[station.StopID]bool) map[station.StopID]station.StopID {
	type nameKey struct {
		name      string
		isStation bool
	}
	newNameKey := func(stop Stop) nameKey { return nameKey{strings.ToLower(stop.Name), stop.Parent == ""} }
	byName := uniqueMap[nameKey, station.StopID]{}
	for _, stop := range next.Stops {
		if !previous.HasCurrentStop(stop.ID) {
			byName.put(newNameKey(stop), stop.ID)
		}
	}
	if len(byName) == 0 {
		return nil
	}
	byPosition := uniqueMap[station.StopID, station.StopID]{}
	nextTrips := groupTripsByTiming(next)
	for timing, previousTrip := range groupTripsByTiming(previous) {
		nextTrip := nextTrips[timing]
		if previousTrip == nil || nextTrip == nil {
			continue
		}
		for i, visit := range previousTrip.Visits {
			oldID := previous.Stops[visit.Stop].ID
			newID := next.Stops[nextTrip.Visits[i].Stop].ID
			if !isInNext[oldID] && !previous.HasCurrentStop(newID) {
				byPosition.put(oldID, newID)
			}
		}
	}
	newIDs := map[station.StopID]station.StopID{}
	for _, stop := range previous.Stops {
		if !isInNext[stop.ID] {
			newIDs[stop.ID] = cmp.Or(byPosition[stop.ID], byName[newNameKey(stop)])
		}
	}
	return newIDs
}

// uniqueMap maps each key to the value that was put for it, or to zero once two values have differed.
type uniqueMap[K, V comparable] map[K]V

func (m uniqueMap[K, V]) put(key K, value V) {
	if existing, found := m[key]; found && existing != value {
		var zero V
		value = zero
	}
	m[key] = value
}

// groupTripsByTiming keys the trips of t by name and times. A key that trips over different stops share maps to nil.
func groupTripsByTiming(t *Timetable) map[station.Digest]*Trip {
	trips := map[station.Digest]*Trip{}
	patterns := uniqueMap[station.Digest, uint64]{}
	for i := range t.Trips {
		trip := &t.Trips[i]
		key := station.NewDigest(trip.Name, trip.Starts[0].String(), trip.encodeTiming())
		patterns.put(key, t.hashPattern(trip))
		if patterns[key] == 0 {
			trip = nil
		}
		trips[key] = trip
	}
	return trips
}

// encodeTiming returns a key of the times, from the trip's start, at which each leg begins and ends.
func (t *Trip) encodeTiming() string {
	var key []byte
	for leg, destination := range t.Visits[1:] {
		key = binary.AppendVarint(key, int64(t.Visits[leg].Departs))
		key = binary.AppendVarint(key, int64(destination.Arrives))
	}
	return string(key)
}

// ParentStation returns the station that a stop of any edition now belongs to, or the stop itself.
func (t *Timetable) ParentStation(id station.StopID) station.StopID {
	id = t.CurrentStopID(id)
	stop, _ := t.Stop(id)
	return cmp.Or(t.CurrentStopID(stop.Parent), id)
}

// InheritFormerStops sets s.FormerStops from previous, the indexed state of the source that s replaces.
// mayBeReferenced is as for [ListFormerStops].
func (s *Source) InheritFormerStops(previous *Source, today station.Date, mayBeReferenced bool) {
	formerStops := previous.FormerStops
	for _, edition := range previous.Editions {
		replaced := *edition.Timetable
		replaced.FormerStops = formerStops
		formerStops = ListFormerStops(&replaced, s.GetTimetable(max(today, edition.From)), mayBeReferenced)
	}
	isListed := map[station.StopID]bool{}
	for _, edition := range s.Editions {
		for _, stop := range edition.Timetable.Stops {
			isListed[stop.ID] = true
		}
	}
	s.FormerStops = nil
	for _, former := range formerStops {
		if !isListed[former.Stop.ID] {
			isListed[former.Stop.ID] = true
			s.FormerStops = append(s.FormerStops, former)
		}
	}
}
