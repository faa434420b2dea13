package timetable

import (
	"bytes"
	"cmp"
	"encoding/gob"
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"wicket/station"
)

// DefaultSourceName is the source of an import that names none, and of a timetable in format 1.
const DefaultSourceName = "default"

// maxSourceNameLength is the most characters in a source's name.
const maxSourceNameLength = 40

// Source is the part of a group's timetable that one station or carrier imports. It is stored as one record, and
// must not change after [Source.BuildIndex] or [DecodeSource]. The names of its fields are the stored format.
type Source struct {
	Name string
	// Rank orders the sources by their first import. Where two disagree, the lower rank takes precedence.
	Rank int
	// Version counts the changes to the source.
	Version int
	// Editions are sorted by From. A removed source has none.
	Editions []Edition
	// FormerStops are the stops of replaced editions, which tickets and terminals may still name.
	FormerStops []FormerStop
	// SharedRuns are the runs that other sources listed too, when this one last changed.
	SharedRuns []SharedRun

	// ChangedAt is the time of the last change. It is zero for a timetable in format 1.
	ChangedAt time.Time
	// Previous holds the source as it was before its last import. It is empty if that was the first.
	Previous station.PastEditionID

	body []byte // the record from which it was decoded
}

// Edition is one imported file of a source. It applies from a service date until the next edition's.
type Edition struct {
	From       station.Date // zero for no limit
	FileName   string
	ImportedAt time.Time
	Timetable  *Timetable
}

// ParseSourceName validates the name of a source. Empty text is DefaultSourceName.
func ParseSourceName(text string) (string, error) {
	name := station.NormalizeWidth(text)
	if utf8.RuneCountInString(name) > maxSourceNameLength || station.ReplaceControls(name) != name {
		return "", station.Errorf(station.CodeInvalid,
			"a source's name has at most %d printable characters; choose another", maxSourceNameLength)
	}
	return cmp.Or(name, DefaultSourceName), nil
}

// SourceRecordID returns the ID of the record of the source called name, in any letter case.
// It is empty for the default source, as in format 1.
func SourceRecordID(name string) string {
	normalized := station.NormalizeName(name)
	if normalized == DefaultSourceName {
		return ""
	}
	return station.NewDigest(normalized).String()
}

// RecordID returns the ID of the source's record.
func (s *Source) RecordID() string { return SourceRecordID(s.Name) }

// IsEmpty reports whether the source has no edition, because it is new or was removed.
func (s *Source) IsEmpty() bool { return len(s.Editions) == 0 }

// FindEditionIndex returns the index of the edition that applies on date, or -1 if none has begun.
func (s *Source) FindEditionIndex(date station.Date) int {
	index := len(s.Editions) - 1
	for index >= 0 && s.Editions[index].From > date {
		index--
	}
	return index
}

// GetTimetable returns the timetable that applies on date, or else the first. It is empty for an empty source.
func (s *Source) GetTimetable(date station.Date) *Timetable {
	if s.IsEmpty() {
		return &Timetable{}
	}
	return s.Editions[max(0, s.FindEditionIndex(date))].Timetable
}

// getEditionEnd returns the first date after the edition at index, or Endless.
func (s *Source) getEditionEnd(index int) station.Date {
	if index+1 < len(s.Editions) {
		return s.Editions[index+1].From
	}
	return Endless
}

// Encode returns the source as the ledger stores it.
func (s *Source) Encode() ([]byte, error) {
	if s.body != nil {
		return s.body, nil
	}
	return encodeRecord(sourceFormat, s)
}

// DecodeSource reads what [Source.Encode] or [Timetable.Encode] wrote, and indexes it.
// The latter becomes the default source.
func DecodeSource(data []byte, groupZone *time.Location) (*Source, error) {
	source := &Source{Name: DefaultSourceName, body: data}
	switch {
	case len(data) == 0:
	case data[0] == sourceFormat:
		if err := decodeRecord(data, sourceFormat, source); err != nil {
			return nil, err
		}
	default:
		schedule := &Timetable{}
		if err := decodeRecord(data, timetableFormat, schedule); err != nil {
			return nil, err
		}
		source.FormerStops = schedule.FormerStops
		schedule.FormerStops = nil
		if len(schedule.Stops) > 0 {
			source.Editions = []Edition{{Timetable: schedule}}
		}
	}
	if err := source.BuildIndex(groupZone); err != nil {
		return nil, err
	}
	return source, nil
}

// BuildIndex indexes the stops, patterns and fares of a copy of each edition. Only [Merge] indexes departures.
func (s *Source) BuildIndex(groupZone *time.Location) error {
	s.Editions = slices.Clone(s.Editions)
	for index := range s.Editions {
		schedule := *s.Editions[index].Timetable
		if err := schedule.indexStops(groupZone); err != nil {
			return err
		}
		for _, former := range s.FormerStops {
			if !schedule.HasCurrentStop(former.Stop.ID) {
				schedule.index.former[former.Stop.ID] = former
			}
		}
		schedule.indexPatterns()
		schedule.indexFares()
		s.Editions[index].Timetable = &schedule
	}
	return nil
}

// Equal reports whether two timetables have the same stored fields.
func (t *Timetable) Equal(other *Timetable) (bool, error) {
	var encodings [2]bytes.Buffer
	for index, schedule := range []*Timetable{t, other} {
		if err := gob.NewEncoder(&encodings[index]).Encode(schedule); err != nil {
			return false, fmt.Errorf("encode the timetable: %w", err)
		}
	}
	return bytes.Equal(encodings[0].Bytes(), encodings[1].Bytes()), nil
}

// CountRuns returns the number of starts of all trips.
func (t *Timetable) CountRuns() int {
	runCount := 0
	for _, trip := range t.Trips {
		runCount += len(trip.Starts)
	}
	return runCount
}

// Sources are a group's sources, by record ID.
type Sources map[string]*Source

// Get returns the source called name. It is empty if there is none.
func (s Sources) Get(name string) *Source {
	if source, found := s[SourceRecordID(name)]; found {
		return source
	}
	return &Source{Name: name}
}

// List returns the sources in order of rank, including removed ones.
func (s Sources) List() []*Source {
	sources := make([]*Source, 0, len(s))
	for _, source := range s {
		sources = append(sources, source)
	}
	slices.SortFunc(sources, func(a, b *Source) int {
		return cmp.Or(cmp.Compare(a.Rank, b.Rank), cmp.Compare(a.Name, b.Name))
	})
	return sources
}

// ListActive returns the sources that have an edition, in order of rank.
func (s Sources) ListActive() []*Source { return slices.DeleteFunc(s.List(), (*Source).IsEmpty) }

// With returns a copy of s in which source replaces the one of its name.
func (s Sources) With(source *Source) Sources {
	updated := make(Sources, len(s)+1)
	for id, existing := range s {
		updated[id] = existing
	}
	updated[source.RecordID()] = source
	return updated
}
