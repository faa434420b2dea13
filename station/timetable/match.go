package timetable

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"wicket/station"
)

// Matches says which departure of a new edition is the same bus as each departure of the previous one.
type Matches struct {
	Scope Scope
	// ByScheduledID leaves out the departures that keep their ID and name. It is zero for one without a match.
	ByScheduledID map[station.DepartureID]station.DepartureID
	// ByStoredID is the same for stored departures that the previous edition did not have.
	ByStoredID map[station.DepartureID]station.DepartureID
}

// departureKey is the part of a departure that matching compares.
type departureKey struct {
	*tripPattern
	id            station.DepartureID
	start         int64 // Unix seconds
	isStored      bool
	hasUniqueName bool // among the departures of its date
	isMatched     bool
}

// tripPattern is what all the runs of a trip share. Its stations have their IDs of the new edition.
type tripPattern struct {
	name, carrier string
	stations      []station.StopID
	offsets       []Seconds      // from the start to the departure from each of stations
	path          station.Digest // of stations
}

type matchKey struct {
	name, carrier string
	path          station.Digest
}

// matchRule is one way to be the same bus: equal in the chosen fields, and leaving within a time of each other.
type matchRule struct {
	name, carrier, path bool
	maxShift            time.Duration
	maxShiftIfUnique    time.Duration // applies if both departures have a unique name
}

// matchRules are tried in order. Those that keep the passengers' time come before those that keep the name.
var matchRules = []matchRule{
	{name: true, carrier: true, path: true},
	{carrier: true, path: true},
	{name: true, path: true},
	{name: true, carrier: true},
	{name: true, path: true, maxShift: time.Hour, maxShiftIfUnique: 24 * time.Hour},
	{name: true, carrier: true, maxShift: time.Hour, maxShiftIfUnique: 24 * time.Hour},
	{path: true},
	{carrier: true, path: true, maxShift: 30 * time.Minute},
	{name: true, maxShift: time.Hour},
	{carrier: true},
}

// MatchDepartures compares two editions within scope. unscheduled are the stored departures that previous lacks.
func MatchDepartures(previous, next *Timetable, scope Scope, unscheduled []*station.Departure) Matches {
	matches := Matches{
		Scope:         scope,
		ByScheduledID: map[station.DepartureID]station.DepartureID{},
		ByStoredID:    map[station.DepartureID]station.DepartureID{},
	}
	previousPatterns := scope.listPatterns(previous, next)
	nextPatterns := scope.listPatterns(next, next)
	var oldKeys, newKeys []*departureKey
	for _, date := range slices.Sorted(maps.Keys(scope.Dates)) {
		nextDayKeys := listDepartureKeys(next.newServiceDay(date), nextPatterns, next)
		for _, oldKey := range listDepartureKeys(previous.newServiceDay(date), previousPatterns, next) {
			if unchanged := findUnchanged(oldKey, nextDayKeys); unchanged != nil {
				unchanged.isMatched = true
				continue
			}
			oldKeys = append(oldKeys, oldKey)
			matches.ByScheduledID[oldKey.id] = 0
		}
		newKeys = append(newKeys, removeMatched(nextDayKeys)...)
	}
	for _, departure := range unscheduled {
		oldKeys = append(oldKeys, &departureKey{
			tripPattern: newTripPattern(departure, next),
			id:          departure.ID,
			start:       departure.Calls[0].Departs.Unix(),
			isStored:    true,
		})
	}
	slices.SortStableFunc(newKeys, func(a, b *departureKey) int { return cmp.Compare(a.start, b.start) })
	for _, rule := range matchRules {
		for matches.applyRule(rule, oldKeys, newKeys) {
			oldKeys = removeMatched(oldKeys)
			newKeys = removeMatched(newKeys)
		}
	}
	return matches
}

// findUnchanged returns the one of keys, which are sorted by ID, that has target's ID, name, path and start, or nil.
func findUnchanged(target *departureKey, keys []*departureKey) *departureKey {
	index, found := slices.BinarySearchFunc(keys, target.id, func(key *departureKey, id station.DepartureID) int {
		return cmp.Compare(key.id, id)
	})
	if found && keys[index].name == target.name && keys[index].path == target.path &&
		keys[index].start == target.start {
		return keys[index]
	}
	return nil
}

func removeMatched(keys []*departureKey) []*departureKey {
	return slices.DeleteFunc(keys, func(key *departureKey) bool { return key.isMatched })
}

// listDepartureKeys returns, sorted by ID, the day's runs of the trips that have an element in patterns.
func listDepartureKeys(day serviceDay, patterns []*tripPattern, next *Timetable) []*departureKey {
	var keys []*departureKey
	nameCounts := map[string]int{}
	for ordinal, r := range day.iterateRuns() {
		pattern := patterns[r.trip]
		if pattern == nil {
			continue
		}
		start := day.toInstant(r.trip, r.start)
		if day.hasSharedRuns(r.trip) {
			joined := day.buildJoinedDeparture(r, ordinal)
			pattern = newTripPattern(joined, next)
			start = joined.Calls[0].Departs
		}
		keys = append(
			keys,
			&departureKey{tripPattern: pattern, id: day.newDepartureID(r, ordinal), start: start.Unix()},
		)
		nameCounts[pattern.name]++
	}
	for _, key := range keys {
		key.hasUniqueName = nameCounts[key.name] == 1
	}
	return keys
}

func newTripPattern(departure *station.Departure, next *Timetable) *tripPattern {
	pattern := &tripPattern{name: departure.Trip, carrier: departure.Carrier}
	var path []string
	for _, call := range departure.Calls {
		stationID := next.ParentStation(call.Stop)
		path = append(path, string(stationID))
		pattern.stations = append(pattern.stations, stationID)
		pattern.offsets = append(pattern.offsets, Seconds(call.Departs.Unix()-departure.Calls[0].Departs.Unix()))
	}
	pattern.path = station.NewDigest(path...)
	return pattern
}

func (r matchRule) newMatchKey(departure *departureKey) matchKey {
	var key matchKey
	if r.name {
		key.name = departure.name
	}
	if r.carrier {
		key.carrier = departure.carrier
	}
	if r.path {
		key.path = departure.path
	}
	return key
}

func (r matchRule) allowsShift(oldKey, newKey *departureKey, shift time.Duration) bool {
	areUnique := oldKey.hasUniqueName && newKey.hasUniqueName && oldKey.id.Date() == newKey.id.Date()
	return shift <= r.maxShift || areUnique && shift <= r.maxShiftIfUnique
}

// applyRule matches departures by rule, the nearest in time first, and reports whether it matched any.
// newKeys are sorted by start.
func (m Matches) applyRule(rule matchRule, oldKeys, newKeys []*departureKey) bool {
	const neighbourCount = 4 // on each side, which keeps the work in proportion to the timetable
	type candidate struct {
		oldKey, newKey *departureKey
		shift          time.Duration
	}
	groups := map[matchKey][]*departureKey{}
	for _, newKey := range newKeys {
		key := rule.newMatchKey(newKey)
		groups[key] = append(groups[key], newKey)
	}
	var candidates []candidate
	for _, oldKey := range oldKeys {
		group := groups[rule.newMatchKey(oldKey)]
		index, _ := slices.BinarySearchFunc(group, oldKey.start, func(key *departureKey, start int64) int {
			return cmp.Compare(key.start, start)
		})
		for _, newKey := range group[max(0, index-neighbourCount):min(len(group), index+neighbourCount)] {
			shift, sharesRide := oldKey.measureShift(newKey)
			if sharesRide && rule.allowsShift(oldKey, newKey, shift) {
				candidates = append(candidates, candidate{oldKey: oldKey, newKey: newKey, shift: shift})
			}
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int { return cmp.Compare(a.shift, b.shift) })
	for _, pair := range candidates {
		if pair.oldKey.isMatched || pair.newKey.isMatched {
			continue
		}
		pair.oldKey.isMatched = true
		pair.newKey.isMatched = true
		if pair.oldKey.isStored {
			m.ByStoredID[pair.oldKey.id] = pair.newKey.id
		} else {
			m.ByScheduledID[pair.oldKey.id] = pair.newKey.id
		}
	}
	return len(candidates) > 0
}

// measureShift returns how far apart the two departures leave the origin of the first ride that both offer.
func (k *departureKey) measureShift(other *departureKey) (shift time.Duration, sharesRide bool) {
	for index, origin := range k.stations {
		otherIndex := slices.Index(other.stations, origin)
		isServedByOther := func(destination station.StopID) bool {
			return slices.Contains(other.stations[otherIndex+1:], destination)
		}
		if otherIndex >= 0 && slices.ContainsFunc(k.stations[index+1:], isServedByOther) {
			seconds := other.start + int64(other.offsets[otherIndex]) - k.start - int64(k.offsets[index])
			return (time.Duration(seconds) * time.Second).Abs(), true
		}
	}
	return 0, false
}
