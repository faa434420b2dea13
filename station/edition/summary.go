package edition

import (
	"slices"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/timetable"
)

// MaxRidesCompared limits the rides whose fares a preview compares, to bound its time on a national timetable.
const MaxRidesCompared = 1_000_000

// Summary says how a source's new timetable differs from the one that it replaces.
type Summary struct {
	Stops, Trips Difference
	// Renamed are the stops that this edition gives new IDs.
	Renamed []timetable.FormerStop
	// StopIDChanges are the stops whose IDs in the file are replaced, because of other sources.
	StopIDChanges []timetable.StopIDChange
	// SharedBuses are the runs that another source lists too.
	SharedBuses []SharedBus
	// LaterEditions are the editions of the source that follow this one.
	LaterEditions []timetable.Edition
	// UnservedTerminals are the terminals whose station no source has.
	UnservedTerminals []station.Terminal
	// First and Last are its days of service: zero and Endless where it has no limit.
	First, Last station.Date
	// StartsLater says that buses run before First, which this edition would take off sale.
	StartsLater bool

	Repriced []FareChange
	Unpriced []station.Ride
	// Overridden are the rides for which a supervisor's fare is charged. PreviousFare is the timetable's.
	Overridden []FareChange
	// AllCompared is false if the three lists stopped at MaxRidesCompared.
	AllCompared bool
}

// Difference counts an edition's stops or trips, and those that differ from the previous edition's.
type Difference struct{ Total, Added, Removed, Changed int }

// FareChange is a ride whose fare a new edition changes.
type FareChange struct {
	station.Ride
	PreviousFare station.Money
}

// SharedBus is a run of the changed source that another source lists too.
type SharedBus struct {
	Trip, OtherTrip, OtherSource string
	Start                        timetable.Seconds
}

// summarise fills in e.Summary.
func (e *Edition) summarise(snapshot *catalog.Catalog, today station.Date) {
	const lookaheadDays = 366
	date := max(today, e.From)
	previous := e.getPreviousTimetable(today)
	next := getTimetableInUse(e.Source, date)
	s := &e.Summary
	s.Stops = countDifferences(previous.StopDigests(), next.StopDigests())
	s.Trips = countDifferences(previous.TripDigests(), next.TripDigests())
	s.First = timetable.Endless
	for _, trip := range next.Trips {
		service := &next.Services[trip.Service]
		s.First = min(s.First, service.FirstDay())
		s.Last = max(s.Last, service.LastDay())
	}
	s.StartsLater = s.First != timetable.Endless && previous.RunsBetween(date, min(s.First, date.Add(lookaheadDays)))
	s.LaterEditions = e.Source.Editions[e.Source.FindEditionIndex(date)+1:]
	for _, former := range e.Timetable.FormerStops {
		if snapshot.Timetable.HasCurrentStop(former.Stop.ID) && former.Now != "" {
			s.Renamed = append(s.Renamed, former)
		}
	}
	for _, terminal := range snapshot.ListActiveTerminals() {
		if !e.Timetable.HasCurrentStop(e.Timetable.CurrentStopID(terminal.Station)) && terminal.Station != "" {
			s.UnservedTerminals = append(s.UnservedTerminals, terminal)
		}
	}
	s.SharedBuses = listSharedBuses(e.Source, e.Source.FindEditionIndex(date), snapshot.Sources)
	s.compareFares(snapshot, previous, next, date)
}

// listSharedBuses describes each shared run of the edition of source at editionIndex once.
func listSharedBuses(source *timetable.Source, editionIndex int, sources timetable.Sources) []SharedBus {
	var buses []SharedBus
	isListed := map[timetable.SourceRun]bool{}
	for _, shared := range source.SharedRuns {
		if shared.Own.Edition != editionIndex || isListed[shared.Own] {
			continue
		}
		isListed[shared.Own] = true
		other := sources[shared.OtherSource]
		buses = append(buses, SharedBus{
			Trip:        source.Editions[editionIndex].Timetable.Trips[shared.Own.Trip].Name,
			Start:       shared.Own.Start,
			OtherTrip:   other.Editions[shared.Other.Edition].Timetable.Trips[shared.Other.Trip].Name,
			OtherSource: other.Name,
		})
	}
	return buses
}

func countDifferences(previous, next timetable.Digests) Difference {
	var difference Difference
	for key, newDigests := range next {
		oldDigests := previous[key]
		unchangedCount := 0
		for _, digest := range newDigests {
			if slices.Contains(oldDigests, digest) {
				unchangedCount++
			}
		}
		difference.Total += len(newDigests)
		difference.Added += max(0, len(newDigests)-len(oldDigests))
		difference.Changed += max(0, min(len(newDigests), len(oldDigests))-unchangedCount)
	}
	for key, oldDigests := range previous {
		difference.Removed += max(0, len(oldDigests)-len(next[key]))
	}
	return difference
}
