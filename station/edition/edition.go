// Package edition plans a change to one source of the timetable, so that departures with tickets keep their identity.
package edition

import (
	"context"
	"time"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/storage"
	"wicket/station/timetable"
)

// Action is what an Edition does to its source. The values are actions of the audit log.
type Action string

// The actions.
const (
	ActionImport Action = "timetable_import"
	ActionUndo   Action = "timetable_undo"
	ActionRemove Action = "timetable_remove"
)

// Edition is a new state of one source, checked against the timetable in use and ready to replace it.
type Edition struct {
	Action Action
	Source *timetable.Source
	// Timetable is the group's, with Source in it.
	Timetable *timetable.Timetable
	// From is the first service date that changes, or zero if the change applies at once.
	From station.Date
	// Unchanged says that the source has this timetable already. Only Summary.Overridden is filled in then.
	Unchanged bool
	Summary   Summary
	// Affected lists the departures with tickets that it changes for their passengers, earliest first.
	Affected []AffectedDeparture
	// UnsoldIDs are the departures without tickets that it must store, because they have claims or had tickets.
	UnsoldIDs []station.DepartureID

	previous       *timetable.Timetable
	previousSource *timetable.Source
	bookings       storage.BookingReader
	sourceRecords  []station.Record // the cached result of buildSourceRecords
	matches        timetable.Matches
}

// Planner prepares changes to the sources of a catalog at one time.
type Planner struct {
	Bookings storage.BookingReader
	Catalog  *catalog.Catalog
	Now      time.Time
}

func (p Planner) getToday() station.Date { return p.Catalog.BusinessDay(p.Now) }

// newEdition returns an Edition whose Source follows the one called sourceName, and has no editions yet.
func (p Planner) newEdition(action Action, sourceName string) *Edition {
	previous := p.Catalog.Sources.Get(sourceName)
	next := &timetable.Source{Name: previous.Name, Rank: previous.Rank, Version: previous.Version + 1}
	if previous.IsEmpty() {
		for _, other := range p.Catalog.Sources {
			next.Rank = max(next.Rank, other.Rank+1)
		}
	}
	return &Edition{
		Action:         action,
		Source:         next,
		Timetable:      p.Catalog.Timetable,
		previous:       p.Catalog.Timetable,
		previousSource: previous,
		bookings:       p.Bookings,
	}
}

// completeEdition merges e.Source, whose editions are final, with the other sources, and works out what changes.
func (p Planner) completeEdition(ctx context.Context, e *Edition) (err error) {
	today := p.getToday()
	// Until a terminal has joined, nothing can name a stop.
	e.Source.InheritFormerStops(e.previousSource, today, len(p.Catalog.Terminals) > 0)
	if err := e.Source.BuildIndex(p.Catalog.Zone); err != nil {
		return err
	}
	e.Source.SharedRuns = timetable.FindSharedRuns(e.Source, p.Catalog.Sources, today)
	e.Timetable, err = timetable.Merge(p.Catalog.Sources.With(e.Source), p.Catalog.Zone)
	if err != nil {
		return err
	}
	if err := e.Timetable.CheckOrdinalLimit(); err != nil {
		return err
	}
	e.summarise(p.Catalog, today)
	_, err = e.migrateDepartures(ctx, p.Catalog, p.Now)
	return err
}

// BuildRecords returns the records that put the edition into use in snapshot, and updates e.Affected.
// It caches its comparison of the two timetables, so a second call costs little.
func (e *Edition) BuildRecords(
	ctx context.Context, snapshot *catalog.Catalog, now time.Time,
) ([]station.Record, error) {
	if snapshot.Timetable != e.previous {
		return nil, station.Errorf(station.CodeWrongState, "another timetable was imported meanwhile; "+
			"nothing changed. Import this one again to see what it would change now")
	}
	records, err := e.migrateDepartures(ctx, snapshot, now)
	if err != nil {
		return nil, err
	}
	if e.sourceRecords == nil {
		e.sourceRecords, err = e.buildSourceRecords(snapshot, now)
		if err != nil {
			return nil, err
		}
	}
	return append(records, e.sourceRecords...), nil
}

// buildSourceRecords returns the records of the source and of the state that it replaces, for reports and for an undo.
func (e *Edition) buildSourceRecords(snapshot *catalog.Catalog, now time.Time) ([]station.Record, error) {
	e.Source.ChangedAt = now.UTC().Truncate(time.Microsecond)
	if !e.Source.ChangedAt.After(e.previousSource.ChangedAt) { // Each past edition needs its own ID.
		e.Source.ChangedAt = e.previousSource.ChangedAt.Add(time.Microsecond)
	}
	var records []station.Record
	// A new source needs a past state only if buses of other sources may have run without it.
	if !e.previousSource.ChangedAt.IsZero() || !e.previousSource.IsEmpty() ||
		len(snapshot.Terminals) > 0 && len(e.previous.Trips) > 0 {
		previousBody, err := e.previousSource.Encode()
		if err != nil {
			return nil, err
		}
		id := station.NewPastEditionID(e.Source.ChangedAt, e.Source.RecordID())
		records = append(records, station.Record{Kind: station.RecordPastEdition, ID: string(id), Body: previousBody})
		if e.Action != ActionUndo {
			e.Source.Previous = id
		}
	}
	body, err := e.Source.Encode()
	if err != nil {
		return nil, err
	}
	return append(records, station.Record{Kind: station.RecordTimetable, ID: e.Source.RecordID(), Body: body}), nil
}
