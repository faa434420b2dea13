package timetable

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"wicket/station"
)

// sourceSeparator ends the source's name in the ID of a merged trip. The default source's IDs have no prefix.
const sourceSeparator = "\x1f"

// mergeIndex relates a merged timetable to its sources.
type mergeIndex struct {
	editions     []mergedEdition
	firstEdition map[string]int // the index in editions of each source's first, by the prefix of its trip IDs
	tripEditions []int32        // by index in Trips: an index in editions
	hasTwoZones  bool

	sharedRuns  map[runKey][]runLink // in both directions
	sharedTrips map[int32][]int32    // the trips that have a shared run, in both directions
}

// mergedEdition is an edition's part of a merged timetable.
type mergedEdition struct {
	*Timetable
	source    *Source
	firstTrip int32 // the index of its first trip in the merged Trips
}

// Merge returns the indexed timetable of a group: every edition of sources, each limited to its dates.
// Stops with one ID are one stop. The result has no fare rules, because each edition prices its own trips.
func Merge(sources Sources, groupZone *time.Location) (*Timetable, error) {
	m := merger{
		result:      &Timetable{},
		index:       &mergeIndex{firstEdition: map[string]int{}},
		stopIndexes: map[station.StopID]int32{},
		groupZone:   cmp.Or(groupZone, time.UTC),
	}
	ranked := sources.List()
	m.allocateTrips(ranked)
	for _, source := range ranked {
		for editionIndex := range source.Editions {
			m.addEdition(source, editionIndex)
		}
	}
	m.addFormerStops(ranked)
	merged := m.result
	if err := merged.indexStops(groupZone); err != nil {
		return nil, err
	}
	merged.index.merge = m.index
	merged.index.patterns = m.patterns
	merged.indexRuns()
	m.index.linkSharedRuns(sources)
	return merged, nil
}

// merger holds the state of [Merge].
type merger struct {
	result      *Timetable
	index       *mergeIndex
	stopIndexes map[station.StopID]int32
	patterns    []uint64
	groupZone   *time.Location
}

func (m *merger) allocateTrips(sources []*Source) {
	tripCount := 0
	for _, source := range sources {
		for _, edition := range source.Editions {
			tripCount += len(edition.Timetable.Trips)
		}
	}
	m.result.Trips = make([]Trip, 0, tripCount)
}

// getTripIDPrefix returns what precedes the IDs of the source's trips in a merged timetable.
func (s *Source) getTripIDPrefix() string {
	if s.RecordID() == "" {
		return ""
	}
	return station.NormalizeName(s.Name) + sourceSeparator
}

func (m *merger) addEdition(source *Source, editionIndex int) {
	edition := source.Editions[editionIndex]
	schedule := edition.Timetable
	merged := m.result
	prefix := source.getTripIDPrefix()
	mergedIndex := len(m.index.editions)
	if mergedIndex == 0 {
		merged.TimeZone = schedule.TimeZone
		merged.WallClock = schedule.WallClock
	}
	if editionIndex == 0 {
		m.index.firstEdition[prefix] = mergedIndex
	}
	m.index.hasTwoZones = m.index.hasTwoZones || schedule.TimeZone != merged.TimeZone
	m.index.editions = append(m.index.editions,
		mergedEdition{Timetable: schedule, source: source, firstTrip: int32(len(merged.Trips))})

	stopIndexes, keepsIndexes := m.addStops(schedule)
	for _, trip := range schedule.Trips {
		trip.ID = prefix + trip.ID
		trip.Route += len(merged.Routes)
		trip.Service += len(merged.Services)
		if !keepsIndexes {
			trip.Visits = slices.Clone(trip.Visits)
			for index := range trip.Visits {
				trip.Visits[index].Stop = stopIndexes[trip.Visits[index].Stop]
			}
		}
		merged.Trips = append(merged.Trips, trip)
		m.index.tripEditions = append(m.index.tripEditions, int32(mergedIndex))
	}
	for _, frame := range schedule.Timeframes {
		frame.Service += len(merged.Services)
		merged.Timeframes = append(merged.Timeframes, frame)
	}
	for _, service := range schedule.Services {
		merged.Services = append(merged.Services, service.LimitDates(edition.From, source.getEditionEnd(editionIndex)))
	}
	m.addFareTypes(schedule)
	merged.Routes = append(merged.Routes, schedule.Routes...)
	m.patterns = append(m.patterns, schedule.index.patterns...)
}

// addFareTypes lists the new fare types of schedule, without their rules.
func (m *merger) addFareTypes(schedule *Timetable) {
	for _, fares := range schedule.TypeFares {
		isSameType := func(listed TypeFares) bool { return listed.FareType == fares.FareType }
		if !slices.ContainsFunc(m.result.TypeFares, isSameType) {
			m.result.TypeFares = append(m.result.TypeFares, TypeFares{FareType: fares.FareType, Name: fares.Name})
		}
	}
}

// addStops adds the new stops of schedule. It returns the merged index of each, and whether all keep their index.
func (m *merger) addStops(schedule *Timetable) (stopIndexes []int32, keepsIndexes bool) {
	keepsIndexes = true
	for index, stop := range schedule.Stops {
		mergedIndex, exists := m.stopIndexes[stop.ID]
		if exists {
			existing := &m.result.Stops[mergedIndex]
			existing.Code = cmp.Or(existing.Code, stop.Code)
			existing.Parent = cmp.Or(existing.Parent, stop.Parent)
		} else {
			if schedule.TimeZone != m.result.TimeZone {
				stop.TimeZone = cmp.Or(stop.TimeZone, schedule.TimeZone, m.groupZone.String())
			}
			mergedIndex = int32(len(m.result.Stops))
			m.stopIndexes[stop.ID] = mergedIndex
			m.result.Stops = append(m.result.Stops, stop)
		}
		stopIndexes = append(stopIndexes, mergedIndex)
		keepsIndexes = keepsIndexes && int(mergedIndex) == index
	}
	return stopIndexes, keepsIndexes
}

// addFormerStops adds the former stops of sources that no edition has.
func (m *merger) addFormerStops(sources []*Source) {
	formerIndexes := map[station.StopID]int{}
	for _, source := range sources {
		for _, former := range source.FormerStops {
			if _, isCurrent := m.stopIndexes[former.Stop.ID]; isCurrent {
				continue
			}
			if index, isListed := formerIndexes[former.Stop.ID]; isListed {
				m.result.FormerStops[index].Now = cmp.Or(m.result.FormerStops[index].Now, former.Now)
				continue
			}
			formerIndexes[former.Stop.ID] = len(m.result.FormerStops)
			m.result.FormerStops = append(m.result.FormerStops, former)
		}
	}
}

// LimitDates returns the service without its dates outside [from, until).
func (s *Service) LimitDates(from, until station.Date) Service {
	limited := *s
	if from == 0 && until == Endless {
		return limited
	}
	limited.First = max(s.First, from)
	if until != Endless && (s.Last == 0 || s.Last >= until) {
		limited.Last = until.Add(-1)
	}
	if limited.Last != 0 && limited.Last < limited.First {
		limited.Weekdays = 0
	}
	limited.Added = slices.DeleteFunc(slices.Clone(s.Added), func(date station.Date) bool {
		return date < from || date >= until
	})
	return limited
}

// getEdition returns the timetable that the trip at tripIndex comes from.
func (t *Timetable) getEdition(tripIndex int32) *Timetable {
	if t.index.merge == nil {
		return t
	}
	return t.index.merge.editions[t.index.merge.tripEditions[tripIndex]].Timetable
}

// findEdition returns the edition of date in the source of a merged tripID, and the trip's ID in that source.
func (m *mergeIndex) findEdition(tripID string, date station.Date) (edition mergedEdition, ownID string, found bool) {
	prefixLength := strings.Index(tripID, sourceSeparator) + 1
	first, found := m.firstEdition[tripID[:prefixLength]]
	if !found {
		return mergedEdition{}, "", false
	}
	return m.editions[first+max(0, m.editions[first].source.FindEditionIndex(date))], tripID[prefixLength:], true
}
