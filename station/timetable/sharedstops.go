package timetable

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"unicode"

	"wicket/station"
)

// maxStationMeters is the greatest distance between two locations of one station.
const maxStationMeters = 1000

// Location is a stop's position in degrees. The zero value is unknown.
type Location struct{ Latitude, Longitude float32 }

// measureDistance returns the approximate meters between two locations, and whether both are known.
func (l Location) measureDistance(other Location) (meters float64, isKnown bool) {
	const metersPerDegree = 111_200
	north := float64(l.Latitude - other.Latitude)
	east := float64(l.Longitude-other.Longitude) * math.Cos(float64(l.Latitude)*math.Pi/180)
	return math.Hypot(north, east) * metersPerDegree, l != Location{} && other != Location{}
}

// FoldName returns name as sources compare it: without letter case, width, spaces and punctuation.
func FoldName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPunct(r) || unicode.IsSpace(r) {
			return -1
		}
		return unicode.ToLower(r)
	}, station.NormalizeWidth(name))
}

// StopIDChange is a stop whose ID in the group differs from its ID in the imported file.
type StopIDChange struct {
	Name            string
	FileID, GroupID station.StopID
	// IsCollision says that FileID belongs to a different stop. Otherwise GroupID is the same stop.
	IsCollision bool
}

// ShareStops gives each stop of next the ID that it has in others, the editions that stay in use beside it.
// A stop whose ID belongs to a different stop there gets sourceName as a prefix. previous is the indexed
// edition that next replaces. next must not be indexed.
func ShareStops(next, previous *Timetable, others []*Timetable, sourceName string) []StopIDChange {
	if len(others) == 0 {
		return nil
	}
	resolver := newStopResolver(next, previous, others, sourceName)
	newIDs := map[station.StopID]station.StopID{}
	var changes []StopIDChange
	for _, stop := range next.Stops {
		id, isCollision := resolver.resolveID(stop)
		if id != stop.ID {
			resolver.isInNext[id] = true
			newIDs[stop.ID] = id
			changes = append(
				changes,
				StopIDChange{Name: stop.Name, FileID: stop.ID, GroupID: id, IsCollision: isCollision},
			)
		}
	}
	next.Stops = slices.Clone(next.Stops)
	for index := range next.Stops {
		stop := &next.Stops[index]
		stop.ID = cmp.Or(newIDs[stop.ID], stop.ID)
		stop.Parent = cmp.Or(newIDs[stop.Parent], stop.Parent)
	}
	return changes
}

// stopResolver holds the indexes of [ShareStops].
type stopResolver struct {
	sourceName  string
	previous    *Timetable
	otherStops  map[station.StopID]Stop
	otherByName uniqueMap[string, station.StopID] // stations only
	nextByName  uniqueMap[string, station.StopID]
	previousIDs uniqueMap[station.StopID, station.StopID] // of the stops that next renames, by their new IDs
	isInNext    map[station.StopID]bool
}

func newStopResolver(next, previous *Timetable, others []*Timetable, sourceName string) *stopResolver {
	r := &stopResolver{
		sourceName:  sourceName,
		previous:    previous,
		otherStops:  map[station.StopID]Stop{},
		otherByName: uniqueMap[string, station.StopID]{},
		nextByName:  uniqueMap[string, station.StopID]{},
		previousIDs: uniqueMap[station.StopID, station.StopID]{},
		isInNext:    map[station.StopID]bool{},
	}
	for _, other := range slices.Backward(others) {
		for _, stop := range other.Stops {
			r.otherStops[stop.ID] = stop
			if stop.Parent == "" {
				r.otherByName.put(FoldName(stop.Name), stop.ID)
			}
		}
	}
	for _, stop := range next.Stops {
		r.isInNext[stop.ID] = true
		if stop.Parent == "" {
			r.nextByName.put(FoldName(stop.Name), stop.ID)
		}
	}
	for oldID, newID := range matchRenamedStops(previous, next, r.isInNext) {
		r.previousIDs.put(newID, oldID)
	}
	return r
}

// resolveID returns the ID of stop in the group, and whether that is only to avoid a collision.
func (r *stopResolver) resolveID(stop Stop) (id station.StopID, isCollision bool) {
	prefixedID := station.StopID(station.NormalizeName(r.sourceName)) + ":" + stop.ID
	other, isIDUsed := r.otherStops[stop.ID]
	switch {
	case r.previous.HasCurrentStop(prefixedID) && !r.isInNext[prefixedID]:
		return prefixedID, true
	case isIDUsed && r.isSameStop(stop, other), !isIDUsed && r.previous.HasCurrentStop(stop.ID):
		return stop.ID, false
	}
	if previousID := r.previousIDs[stop.ID]; r.otherStops[previousID].ID != "" && !r.isInNext[previousID] {
		return previousID, false
	}
	name := FoldName(stop.Name)
	if namesake := r.otherStops[r.otherByName[name]]; namesake.ID != "" && r.nextByName[name] == stop.ID {
		meters, isKnown := stop.Location.measureDistance(namesake.Location)
		if !r.isInNext[namesake.ID] && (!isKnown || meters <= maxStationMeters) {
			return namesake.ID, false
		}
	}
	if isIDUsed {
		return prefixedID, true
	}
	return stop.ID, false
}

// isSameStop reports whether two stops with one ID are the same stop. They are if the source shared that ID before.
func (r *stopResolver) isSameStop(stop, other Stop) bool {
	if meters, isKnown := stop.Location.measureDistance(other.Location); isKnown {
		return meters <= maxStationMeters || r.previous.HasCurrentStop(stop.ID)
	}
	return FoldName(stop.Name) == FoldName(other.Name) || r.previous.HasCurrentStop(stop.ID)
}
