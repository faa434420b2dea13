package timetable

import (
	"cmp"
	"slices"

	"wicket/station"
)

// SharedRun says that a run of one source and a run of another are the same bus, on the dates on which both operate.
// The source that changed last stores it, so a terminal's start compares no sources.
type SharedRun struct {
	Own, Other SourceRun
	// OtherSource is a record ID. The pair applies only while that source has OtherVersion.
	OtherSource  string
	OtherVersion int
	// DayOffset is the other run's service date minus the own run's, in days.
	DayOffset int
}

// SourceRun identifies a run within a source.
type SourceRun struct {
	Edition, Trip int // indexes in Source.Editions and Timetable.Trips
	Start         Seconds
}

// runKey identifies a run within a merged timetable.
type runKey struct {
	trip  int32
	start Seconds
}

// runLink is a run on a service date that is dayOffset days after another's.
type runLink struct {
	runKey
	dayOffset int
}

// linkSharedRuns sets sharedRuns and sharedTrips from the pairs of sources that still apply.
func (m *mergeIndex) linkSharedRuns(sources Sources) {
	m.sharedRuns = map[runKey][]runLink{}
	m.sharedTrips = map[int32][]int32{}
	firstEditions := map[*Source]int{}
	for _, first := range m.firstEdition {
		firstEditions[m.editions[first].source] = first
	}
	resolveRun := func(source *Source, r SourceRun) runKey {
		return runKey{trip: m.editions[firstEditions[source]+r.Edition].firstTrip + int32(r.Trip), start: r.Start}
	}
	for _, source := range sources.List() {
		for _, shared := range source.SharedRuns {
			other := sources[shared.OtherSource]
			if other == nil || other.Version != shared.OtherVersion || !other.hasRun(shared.Other) {
				continue
			}
			ownKey := resolveRun(source, shared.Own)
			otherKey := resolveRun(other, shared.Other)
			m.addLink(ownKey, runLink{runKey: otherKey, dayOffset: shared.DayOffset})
			m.addLink(otherKey, runLink{runKey: ownKey, dayOffset: -shared.DayOffset})
		}
	}
}

func (s *Source) hasRun(r SourceRun) bool {
	return r.Edition < len(s.Editions) && r.Trip < len(s.Editions[r.Edition].Timetable.Trips)
}

func (m *mergeIndex) addLink(from runKey, to runLink) {
	m.sharedRuns[from] = append(m.sharedRuns[from], to)
	if !slices.Contains(m.sharedTrips[from.trip], to.trip) {
		m.sharedTrips[from.trip] = append(m.sharedTrips[from.trip], to.trip)
	}
}

// hasSharedRuns reports whether another source lists a run of the trip at tripIndex.
func (t *Timetable) hasSharedRuns(tripIndex int32) bool {
	return t.index.merge != nil && t.index.merge.sharedTrips[tripIndex] != nil
}

// listSameBusRuns returns r and the operating runs that are the same bus, in order of rank. The first is the
// primary run, which gives the departure its ID. It returns nil if no other source lists r on this day.
func (d serviceDay) listSameBusRuns(r run) []runLink {
	if !d.hasSharedRuns(r.trip) {
		return nil
	}
	runs := []runLink{{runKey: runKey{trip: r.trip, start: r.start}}}
	for index := 0; index < len(runs); index++ {
		for _, link := range d.index.merge.sharedRuns[runs[index].runKey] {
			link.dayOffset += runs[index].dayOffset
			isListed := slices.ContainsFunc(runs, func(listed runLink) bool { return listed.runKey == link.runKey })
			if !isListed && d.Services[d.Trips[link.trip].Service].RunsOn(d.date.Add(link.dayOffset)) {
				runs = append(runs, link)
			}
		}
	}
	if len(runs) == 1 {
		return nil
	}
	slices.SortFunc(runs, func(a, b runLink) int {
		return cmp.Or(cmp.Compare(a.trip, b.trip), cmp.Compare(a.start, b.start))
	})
	return runs
}

// findPrimaryRun returns the run that represents the bus of r, and its service day.
func (d serviceDay) findPrimaryRun(r run) (serviceDay, run) {
	runs := d.listSameBusRuns(r)
	if runs == nil {
		return d, r
	}
	return d.addDays(runs[0].dayOffset), d.newRun(runs[0].trip, runs[0].start)
}

func (d serviceDay) isPrimaryRun(r run) bool {
	runs := d.listSameBusRuns(r)
	return runs == nil || runs[0].runKey == runKey{trip: r.trip, start: r.start}
}

func (d serviceDay) addDays(dayCount int) serviceDay {
	if dayCount == 0 {
		return d
	}
	return d.newServiceDay(d.date.Add(dayCount))
}

// buildJoinedDeparture returns the departure of the primary run r, with the calls of every source that lists it.
func (d serviceDay) buildJoinedDeparture(r run, ordinal int64) *station.Departure {
	departure := d.buildDeparture(r, ordinal)
	runs := d.listSameBusRuns(r)
	if runs == nil {
		return departure
	}
	for _, link := range runs[1:] {
		d.joinDeparture(departure, d.addDays(link.dayOffset).buildDeparture(run{trip: link.trip, start: link.start}, 0))
	}
	return departure
}
