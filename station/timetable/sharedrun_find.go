package timetable

import (
	"slices"
	"time"

	"wicket/station"
)

// FindSharedRuns returns the runs of source that another of sources lists too. All must be indexed.
func FindSharedRuns(source *Source, sources Sources, today station.Date) []SharedRun {
	others := slices.DeleteFunc(sources.ListActive(), func(other *Source) bool {
		return other.RecordID() == source.RecordID()
	})
	if len(others) == 0 {
		return nil
	}
	comparison := newSourceComparison(append(slices.Clone(others), source), today)
	var sharedRuns []SharedRun
	for editionIndex := range source.Editions {
		index := newListingIndex(comparison.listTrips(source, editionIndex, nil))
		for _, other := range others {
			for otherIndex := range other.Editions {
				for _, shared := range index.findSharedRuns(comparison.listTrips(other, otherIndex, index)) {
					shared.Own.Edition = editionIndex
					shared.Other.Edition = otherIndex
					shared.OtherSource = other.RecordID()
					shared.OtherVersion = other.Version
					sharedRuns = append(sharedRuns, shared)
				}
			}
		}
	}
	return sharedRuns
}

// sourceComparison numbers the stations of several sources.
type sourceComparison struct {
	parents        map[station.StopID]station.StopID
	stationNumbers map[station.StopID]int32
	reference      time.Time // the instant at which the offsets of time zones are compared
}

func newSourceComparison(sources []*Source, today station.Date) *sourceComparison {
	c := &sourceComparison{
		parents:        map[station.StopID]station.StopID{},
		stationNumbers: map[station.StopID]int32{},
		reference:      today.At(12, time.UTC),
	}
	for _, source := range sources {
		for _, edition := range source.Editions {
			for _, stop := range edition.Timetable.Stops {
				if stop.Parent != "" {
					c.parents[stop.ID] = stop.Parent
				}
			}
		}
	}
	return c
}

func (c *sourceComparison) getStationNumber(id station.StopID) int32 {
	if parent, isPlatform := c.parents[id]; isPlatform {
		id = parent
	}
	number, found := c.stationNumbers[id]
	if !found {
		number = int32(len(c.stationNumbers))
		c.stationNumbers[id] = number
	}
	return number
}

// listedTrip is a trip in the terms that all sources share.
type listedTrip struct {
	*Trip
	index         int
	name, carrier string // as FoldName returns them
	hasUniqueName bool   // no other run of its edition has its name on a common date
	service       *Service
	stations      []int32 // the station number of each stop of its edition
	utcOffset     Seconds
}

// listTrips returns the trips of an edition. If filter is not nil, it omits those that cannot match any of filter's.
func (c *sourceComparison) listTrips(source *Source, editionIndex int, filter *listingIndex) []*listedTrip {
	edition := source.Editions[editionIndex]
	schedule := edition.Timetable
	stations := make([]int32, len(schedule.Stops))
	for index, stop := range schedule.Stops {
		stations[index] = c.getStationNumber(stop.ID)
	}
	services := make([]Service, len(schedule.Services))
	for index, service := range schedule.Services {
		services[index] = service.LimitDates(edition.From, source.getEditionEnd(editionIndex))
	}
	carriers := make([]string, len(schedule.Routes))
	for index, route := range schedule.Routes {
		carriers[index] = FoldName(route.Carrier)
	}
	_, utcOffset := c.reference.In(schedule.index.zone).Zone()
	var trips []*listedTrip
	for index := range schedule.Trips {
		trip := &schedule.Trips[index]
		if filter != nil && !filter.visitsAnyStation(trip, stations) {
			continue
		}
		trips = append(trips, &listedTrip{
			Trip: trip, index: index, name: FoldName(trip.Name), carrier: carriers[trip.Route],
			service: &services[trip.Service], stations: stations, utcOffset: Seconds(utcOffset),
		})
	}
	markUniqueNames(trips)
	return trips
}

// markUniqueNames sets hasUniqueName.
func markUniqueNames(trips []*listedTrip) {
	const maxVariants = 50
	byName := map[string][]*listedTrip{}
	for _, trip := range trips {
		byName[trip.name] = append(byName[trip.name], trip)
	}
	for _, trip := range trips {
		variants := byName[trip.name]
		overlaps := func(other *listedTrip) bool { return other != trip && trip.service.HasCommonDate(other.service) }
		trip.hasUniqueName = len(trip.Starts) == 1 && len(variants) <= maxVariants &&
			!slices.ContainsFunc(variants, overlaps)
	}
}

// listedRun is one start of a listedTrip.
type listedRun struct {
	*listedTrip
	start Seconds
}

// stationTime is a station's number and a time of day in UTC.
type stationTime struct {
	station int32
	time    Seconds
}

// getStationTime returns the station of visit and the time at offset from the run's start.
func (r listedRun) getStationTime(visit Visit, offset Seconds) stationTime {
	utcTime := r.start + offset - r.utcOffset + SecondsPerDay
	return stationTime{station: r.stations[visit.Stop], time: utcTime % SecondsPerDay}
}

// listingIndex finds the runs of one edition that may be the same bus as a run of another.
type listingIndex struct {
	byStationTime map[stationTime][]listedRun
	byUniqueName  map[string][]listedRun
	isVisited     []bool // by station number
	names         map[string]bool
	carriers      map[string]bool
}

func newListingIndex(trips []*listedTrip) *listingIndex {
	index := &listingIndex{
		byStationTime: map[stationTime][]listedRun{},
		byUniqueName:  map[string][]listedRun{},
		names:         map[string]bool{},
		carriers:      map[string]bool{},
	}
	for _, trip := range trips {
		index.names[trip.name] = true
		index.carriers[trip.carrier] = true
		if trip.hasUniqueName {
			index.byUniqueName[trip.name] = append(index.byUniqueName[trip.name], listedRun{trip, trip.Starts[0]})
		}
		for _, start := range trip.Starts {
			index.addRun(listedRun{trip, start})
		}
	}
	return index
}

func (x *listingIndex) addRun(r listedRun) {
	for _, visit := range r.Visits {
		key := r.getStationTime(visit, visit.Departs)
		x.byStationTime[key] = append(x.byStationTime[key], r)
		if arrivalKey := r.getStationTime(visit, visit.Arrives); arrivalKey != key {
			x.byStationTime[arrivalKey] = append(x.byStationTime[arrivalKey], r)
		}
		if missingCount := int(key.station) + 1 - len(x.isVisited); missingCount > 0 {
			x.isVisited = append(x.isVisited, make([]bool, missingCount)...)
		}
		x.isVisited[key.station] = true
	}
}

func (x *listingIndex) visitsAnyStation(trip *Trip, stations []int32) bool {
	return slices.ContainsFunc(trip.Visits, func(visit Visit) bool { return x.hasStation(stations[visit.Stop]) })
}

func (x *listingIndex) hasStation(number int32) bool {
	return int(number) < len(x.isVisited) && x.isVisited[number]
}

// hasCarrier reports whether an indexed trip has a carrier that isSameCarrier as carrier. It caches the result.
func (x *listingIndex) hasCarrier(carrier string, cache map[string]bool) bool {
	if _, isCached := cache[carrier]; !isCached {
		cache[carrier] = false
		for indexed := range x.carriers {
			cache[carrier] = cache[carrier] || isSameCarrier(carrier, indexed)
		}
	}
	return cache[carrier]
}

// listCandidates returns the indexed runs that have the unique name of other, or are at a station at its time.
func (x *listingIndex) listCandidates(other listedRun) []listedRun {
	var candidates []listedRun
	addRuns := func(runs []listedRun) {
		for _, r := range runs {
			if !slices.Contains(candidates, r) {
				candidates = append(candidates, r)
			}
		}
	}
	if other.hasUniqueName {
		addRuns(x.byUniqueName[other.name])
	}
	for _, visit := range other.Visits {
		if !x.hasStation(other.stations[visit.Stop]) {
			continue
		}
		addRuns(x.byStationTime[other.getStationTime(visit, visit.Departs)])
		if visit.Arrives != visit.Departs {
			addRuns(x.byStationTime[other.getStationTime(visit, visit.Arrives)])
		}
	}
	return candidates
}

// runPair is an indexed run and a run of another source that are the same bus.
type runPair struct {
	own, other listedRun
	dayOffset  int
}

// findSharedRuns pairs the runs of otherTrips with indexed ones. The results lack their editions and source.
func (x *listingIndex) findSharedRuns(otherTrips []*listedTrip) []SharedRun {
	var pairs []runPair
	carrierCache := map[string]bool{}
	for _, trip := range otherTrips {
		if x.names[trip.name] || x.hasCarrier(trip.carrier, carrierCache) {
			pairs = x.appendPairs(pairs, trip)
		}
	}
	var sharedRuns []SharedRun
	for _, pair := range selectPairs(pairs) {
		sharedRuns = append(sharedRuns, SharedRun{
			Own:       SourceRun{Trip: pair.own.index, Start: pair.own.start},
			Other:     SourceRun{Trip: pair.other.index, Start: pair.other.start},
			DayOffset: pair.dayOffset,
		})
	}
	return sharedRuns
}

// countDifferences ranks the pairs of one run. The fewer differences a pair has, the likelier it is one bus.
func (p runPair) countDifferences() int {
	const nameWeight = 4
	count := 0
	if p.own.name != p.other.name {
		count += nameWeight
	}
	for _, isEqual := range []bool{
		p.own.start-p.own.utcOffset == p.other.start-p.other.utcOffset,
		len(p.own.Visits) == len(p.other.Visits),
		p.own.service.Weekdays == p.other.service.Weekdays,
	} {
		if !isEqual {
			count++
		}
	}
	return count
}

// selectPairs gives no run two partners that are on the same leg on the same date, because one source's runs are
// different buses. It prefers the partner with fewer differences.
func selectPairs(pairs []runPair) []runPair {
	slices.SortStableFunc(pairs, func(a, b runPair) int { return a.countDifferences() - b.countDifferences() })
	partners := map[listedRun][]listedRun{}
	hasRival := func(r, candidate listedRun) bool {
		return slices.ContainsFunc(partners[r], func(partner listedRun) bool {
			return partner.service.HasCommonDate(candidate.service) && measureOverlap(partner, candidate).sharesLeg
		})
	}
	var selected []runPair
	for _, pair := range pairs {
		if !hasRival(pair.own, pair.other) && !hasRival(pair.other, pair.own) {
			partners[pair.own] = append(partners[pair.own], pair.other)
			partners[pair.other] = append(partners[pair.other], pair.own)
			selected = append(selected, pair)
		}
	}
	return selected
}

func (x *listingIndex) appendPairs(pairs []runPair, otherTrip *listedTrip) []runPair {
	for _, start := range otherTrip.Starts {
		other := listedRun{otherTrip, start}
		for _, own := range x.listCandidates(other) {
			dayOffset, isSame := isSameBus(own, other)
			if isSame && (dayOffset != 0 || own.service.HasCommonDate(other.service)) {
				pairs = append(pairs, runPair{own: own, other: other, dayOffset: dayOffset})
			}
		}
	}
	return pairs
}
