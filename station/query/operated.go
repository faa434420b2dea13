package query

import (
	"context"
	"fmt"
	"slices"
	"time"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/timetable"
)

// ListDeparturesAsOperated returns the departures of a service date, earliest first, unaffected by later imports.
// A departure that is not stored comes from the edition that was in use when it reached its last stop.
func (s *Service) ListDeparturesAsOperated(ctx context.Context, date station.Date) ([]*station.Departure, error) {
	snapshot := s.Catalog()
	if cached, found := snapshot.OperatedCache().Load(date); found {
		return cached, nil
	}
	departures, err := s.loadDeparturesAsOperated(ctx, snapshot, date)
	if err != nil {
		return nil, station.ToUserError(err)
	}
	snapshot.OperatedCache().Store(date, departures)
	return departures, nil
}

func (s *Service) loadDeparturesAsOperated(
	ctx context.Context, snapshot *catalog.Catalog, date station.Date,
) ([]*station.Departure, error) {
	if err := snapshot.LoadStoredDepartures(date); err != nil {
		return nil, err
	}
	editionIDs, err := s.editions.ListPastEditions(ctx)
	if err != nil {
		return nil, fmt.Errorf("list past timetables: %w", err)
	}
	slices.SortFunc(editionIDs, func(a, b station.PastEditionID) int { return a.ReplacedAt().Compare(b.ReplacedAt()) })

	// The margin of a day on each side covers other time zones and starts after midnight.
	dayStart, dayEnd := date.Add(-1).At(0, snapshot.Zone), date.Add(2).At(0, snapshot.Zone)
	day := newOperatedDay(snapshot, date)
	pastSources := map[station.PastEditionID]*timetable.Source{}
	for index, id := range editionIDs {
		if id.ReplacedAt().Before(dayStart) {
			continue
		}
		pastEdition, err := s.mergePastTimetable(ctx, snapshot, editionIDs[index:], pastSources)
		if err != nil {
			return nil, err
		}
		unfinishedCount := day.addEdition(pastEdition, id.ReplacedAt())
		if unfinishedCount == 0 && id.ReplacedAt().After(dayEnd) {
			return catalog.SortDepartures(day.departures), nil
		}
	}
	day.addEdition(snapshot.Timetable, timetable.Endless.At(0, time.UTC))
	return catalog.SortDepartures(day.departures), nil
}

// mergePastTimetable returns the group's timetable as it was before the changes laterIDs, which are sorted by time.
// It caches the sources that it loads in pastSources.
func (s *Service) mergePastTimetable(
	ctx context.Context, snapshot *catalog.Catalog, laterIDs []station.PastEditionID,
	pastSources map[station.PastEditionID]*timetable.Source,
) (*timetable.Timetable, error) {
	sources := snapshot.Sources
	isRestored := map[string]bool{}
	for _, id := range laterIDs {
		if isRestored[id.SourceID()] {
			continue
		}
		isRestored[id.SourceID()] = true
		if pastSources[id] == nil {
			source, err := s.LoadPastSource(ctx, id)
			if err != nil {
				return nil, err
			}
			pastSources[id] = source
		}
		sources = sources.With(pastSources[id])
	}
	return timetable.Merge(sources, snapshot.Zone)
}

// LoadPastSource returns a source of the timetable as it was before the change id.
func (s *Service) LoadPastSource(ctx context.Context, id station.PastEditionID) (*timetable.Source, error) {
	body, err := s.editions.ReadPastEdition(ctx, id)
	if err != nil {
		return nil, fmt.Errorf("read past timetable %s: %w", id, err)
	}
	source, err := timetable.DecodeSource(body, s.Catalog().Zone)
	if err != nil {
		return nil, fmt.Errorf("decode past timetable %s: %w", id, err)
	}
	return source, nil
}

// operatedDay collects the departures of one service date from consecutive editions, oldest first.
type operatedDay struct {
	catalog      *catalog.Catalog
	date         station.Date
	departures   []*station.Departure
	listedIDs    map[station.DepartureID]bool
	editionStart time.Time // when the next edition to be added came into use
}

func newOperatedDay(snapshot *catalog.Catalog, date station.Date) *operatedDay {
	day := &operatedDay{catalog: snapshot, date: date, listedIDs: map[station.DepartureID]bool{}}
	for _, stored := range snapshot.ListStoredDepartures(date) {
		day.add(stored)
	}
	return day
}

func (day *operatedDay) add(departure *station.Departure) {
	day.departures = append(day.departures, departure)
	day.listedIDs[departure.ID] = true
}

// addEdition adds the departures that arrived while schedule was in use. It counts those that arrived later.
func (day *operatedDay) addEdition(schedule *timetable.Timetable, replacedAt time.Time) (unfinishedCount int) {
	storedCopies := day.findStoredCopies(schedule)
	for _, departure := range schedule.ListDepartures(day.date) {
		id := departure.ID
		arrival := departure.FullRoute().Arrives()
		switch {
		case !arrival.Before(replacedAt):
			unfinishedCount++
		case arrival.Before(day.editionStart), day.listedIDs[id], day.catalog.IsReplaced(id):
		case storedCopies[newBusKey(departure)]:
		default:
			day.add(departure)
		}
	}
	day.editionStart = replacedAt
	return unfinishedCount
}

// busKey identifies a bus across editions in which its departure IDs differ.
type busKey struct {
	trip, carrier string
	origin        station.StopID
	startUnix     int64
}

func newBusKey(d *station.Departure) busKey {
	return busKey{trip: d.Trip, carrier: d.Carrier, origin: d.Calls[0].Stop, startUnix: d.Calls[0].Departs.Unix()}
}

// findStoredCopies returns the stored departures that a past timetable may have under another ID.
// Their Replaces cannot tell, because each import points it at the newest edition.
func (day *operatedDay) findStoredCopies(schedule *timetable.Timetable) map[busKey]bool {
	copies := map[busKey]bool{}
	if schedule == day.catalog.Timetable {
		return copies
	}
	for _, stored := range day.catalog.ListStoredDepartures(day.date) {
		if _, hasSameID := schedule.Departure(stored.ID); !hasSameID {
			copies[newBusKey(stored)] = true
		}
	}
	return copies
}
