package edition

import (
	"context"
	"slices"

	"wicket/station"
	"wicket/station/timetable"
)

// Import is a timetable that was just read, and where it belongs.
type Import struct {
	SourceName string
	// From is the first service date of the timetable. Zero replaces the edition in use at once.
	From      station.Date
	FileName  string
	Timetable *timetable.Timetable
}

// PrepareImport works out what request would change. Editions of its source that begin later stay.
func (p Planner) PrepareImport(ctx context.Context, request Import) (*Edition, error) {
	today := p.getToday()
	if request.From != 0 && request.From < today {
		return nil, station.Errorf(
			station.CodeInvalid,
			"%s is in the past; give a later date, or none to put the timetable into use at once",
			request.From.String(),
		)
	}
	e := p.newEdition(ActionImport, request.SourceName)
	e.From = request.From
	e.Source.Editions = listKeptEditions(e.previousSource, request.From, today)
	replaced := e.getPreviousTimetable(today)
	e.Summary.StopIDChanges = timetable.ShareStops(
		request.Timetable,
		replaced,
		p.listOtherEditions(e.Source),
		e.Source.Name,
	)

	isEqual, err := request.Timetable.Equal(replaced)
	if err != nil {
		return nil, err
	}
	if isEqual {
		e.Unchanged = true
		e.Summary.compareFares(p.Catalog, replaced, replaced, max(today, e.From))
		return e, nil
	}
	imported := timetable.Edition{
		From: request.From, FileName: request.FileName, ImportedAt: p.Now.UTC(), Timetable: request.Timetable,
	}
	e.Source.Editions = slices.Insert(e.Source.Editions, e.Source.FindEditionIndex(request.From)+1, imported)
	if err := p.completeEdition(ctx, e); err != nil {
		return nil, err
	}
	return e, nil
}

// listKeptEditions returns the editions of source that an import from that date does not replace.
// It drops those whose last departures have arrived, which reports read from the past editions.
func listKeptEditions(source *timetable.Source, from, today station.Date) []timetable.Edition {
	if from == 0 {
		return slices.Clone(source.Editions[source.FindEditionIndex(today)+1:])
	}
	firstNeeded := max(0, source.FindEditionIndex(today.Add(-timetable.MaxTripDays-1)))
	return slices.DeleteFunc(slices.Clone(source.Editions[firstNeeded:]), func(edition timetable.Edition) bool {
		return edition.From == from
	})
}

// listOtherEditions returns the editions of every source, with those of source in place of its stored ones.
func (p Planner) listOtherEditions(source *timetable.Source) []*timetable.Timetable {
	var editions []*timetable.Timetable
	for _, other := range p.Catalog.Sources.With(source).List() {
		for _, edition := range other.Editions {
			editions = append(editions, edition.Timetable)
		}
	}
	return editions
}

// getPreviousTimetable returns what the source had on the first date that e changes.
func (e *Edition) getPreviousTimetable(today station.Date) *timetable.Timetable {
	return getTimetableInUse(e.previousSource, max(today, e.From))
}

// getTimetableInUse returns the edition of source that applies on date, or an empty timetable.
func getTimetableInUse(source *timetable.Source, date station.Date) *timetable.Timetable {
	if source.FindEditionIndex(date) < 0 {
		return &timetable.Timetable{}
	}
	return source.GetTimetable(date)
}

// PrepareRemoval works out what removing the source called sourceName would change.
func (p Planner) PrepareRemoval(ctx context.Context, sourceName string) (*Edition, error) {
	return p.prepareRestore(ctx, p.newEdition(ActionRemove, sourceName), &timetable.Source{})
}

// PrepareUndo works out what returning to restored, an earlier state of a source, would change.
func (p Planner) PrepareUndo(ctx context.Context, restored *timetable.Source) (*Edition, error) {
	e := p.newEdition(ActionUndo, restored.Name)
	e.Source.Previous = restored.Previous
	return p.prepareRestore(ctx, e, restored)
}

// prepareRestore gives e.Source the editions of restored.
func (p Planner) prepareRestore(ctx context.Context, e *Edition, restored *timetable.Source) (*Edition, error) {
	today := p.getToday()
	others := p.listOtherEditions(e.Source)
	for _, edition := range restored.Editions {
		schedule := *edition.Timetable
		timetable.ShareStops(
			&schedule,
			getTimetableInUse(e.previousSource, max(today, edition.From)),
			others,
			e.Source.Name,
		)
		edition.Timetable = &schedule
		e.Source.Editions = append(e.Source.Editions, edition)
	}
	firstChange, err := findFirstChange(e.previousSource, e.Source, today)
	if err != nil {
		return nil, err
	}
	if firstChange > today {
		e.From = firstChange
	}
	if err := p.completeEdition(ctx, e); err != nil {
		return nil, err
	}
	return e, nil
}

// findFirstChange returns the first date from today on which two states of a source have different timetables.
func findFirstChange(previous, next *timetable.Source, today station.Date) (station.Date, error) {
	dates := []station.Date{today}
	for _, edition := range slices.Concat(previous.Editions, next.Editions) {
		dates = append(dates, max(today, edition.From))
	}
	slices.Sort(dates)
	for _, date := range slices.Compact(dates) {
		isEqual, err := getTimetableInUse(previous, date).Equal(getTimetableInUse(next, date))
		if err != nil || !isEqual {
			return date, err
		}
	}
	return today, nil
}
