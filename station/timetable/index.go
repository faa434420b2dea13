package timetable

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/gob"
	"fmt"
	"slices"
	"time"

	"wicket/station"
)

// The first byte of a timetable's record says what the gzipped gob after it holds.
const (
	timetableFormat = 1 // a Timetable
	sourceFormat    = 2 // a Source
)

type timetableIndex struct {
	zone            *time.Location
	stops           map[station.StopID]int32
	former          map[station.StopID]FormerStop
	stopZones       []*time.Location              // by index in Stops
	stations        []int32                       // by index in Stops: the stop's station, or itself
	boardings       map[station.StopID][]boarding // under both the platform and its station
	trips           map[string]int32              // by ID
	patterns        []uint64                      // by index in Trips: the hash of its carrier and stops
	runs            []run                         // ordered by hash, then as their ordinals count
	latestDeparture Seconds                       // the last time at which anything leaves a stop
	fares           fareIndex
	merge           *mergeIndex // nil unless Merge built the timetable
}

// boarding is a visit from which a trip goes on.
type boarding struct{ trip, visit int32 }

// Encode returns the timetable as a record of format 1, which [DecodeSource] reads as the default source.
func (t *Timetable) Encode() ([]byte, error) { return encodeRecord(timetableFormat, t) }

func encodeRecord(format byte, value any) ([]byte, error) {
	data := bytes.NewBuffer([]byte{format})
	compressor := gzip.NewWriter(data)
	if err := gob.NewEncoder(compressor).Encode(value); err != nil {
		return nil, fmt.Errorf("encode the timetable: %w", err)
	}
	if err := compressor.Close(); err != nil {
		return nil, fmt.Errorf("compress the timetable: %w", err)
	}
	return data.Bytes(), nil
}

// decodeRecord reads data, which is not empty, into target.
func decodeRecord(data []byte, format byte, target any) error {
	if data[0] != format {
		return station.Errorf(
			station.CodeInvalid,
			"the timetable was imported by a newer Wicket; upgrade this terminal",
		)
	}
	decompressor, err := gzip.NewReader(bytes.NewReader(data[1:]))
	if err == nil {
		err = gob.NewDecoder(decompressor).Decode(target)
	}
	if err != nil {
		return station.Errorf(station.CodeInvalid, "the stored timetable is damaged (%v); import it again", err)
	}
	return nil
}

// Decode reads what [Timetable.Encode] wrote and indexes it. No data is an empty
// timetable. The group's zone applies where the timetable names none.
func Decode(data []byte, groupZone *time.Location) (*Timetable, error) {
	t := &Timetable{}
	if len(data) > 0 {
		if err := decodeRecord(data, timetableFormat, t); err != nil {
			return nil, err
		}
	}
	if err := t.BuildIndex(groupZone); err != nil {
		return nil, err
	}
	return t, nil
}

// BuildIndex readies a timetable that was just built, as Decode does a stored one.
func (t *Timetable) BuildIndex(groupZone *time.Location) error {
	if err := t.indexStops(groupZone); err != nil {
		return err
	}
	t.indexPatterns()
	t.indexRuns()
	t.indexFares()
	return nil
}

func (t *Timetable) indexStops(groupZone *time.Location) (err error) {
	zones := zoneCache{"": cmp.Or(groupZone, time.UTC)}
	zones[""], err = zones.load(t.TimeZone)
	if err != nil {
		return err
	}
	index := &t.index
	*index = timetableIndex{zone: zones[""], stops: make(map[station.StopID]int32, len(t.Stops))}
	for i, stop := range t.Stops {
		index.stops[stop.ID] = int32(i)
	}
	index.former = make(map[station.StopID]FormerStop, len(t.FormerStops))
	for _, former := range t.FormerStops {
		index.former[former.Stop.ID] = former
	}
	for i, stop := range t.Stops {
		stationIndex, isPlatform := index.stops[stop.Parent]
		if !isPlatform {
			stationIndex = int32(i)
		}
		zone, err := zones.load(t.Stops[stationIndex].TimeZone)
		if err != nil {
			return err
		}
		index.stations = append(index.stations, stationIndex)
		index.stopZones = append(index.stopZones, zone)
	}
	return nil
}

type zoneCache map[string]*time.Location

func (c zoneCache) load(name string) (*time.Location, error) {
	if c[name] == nil {
		zone, err := time.LoadLocation(name)
		if err != nil {
			return nil, station.Errorf(station.CodeInvalid,
				"this machine does not know the timetable's time zone %q; upgrade Wicket", name)
		}
		c[name] = zone
	}
	return c[name], nil
}

func (t *Timetable) indexPatterns() {
	t.index.trips = make(map[string]int32, len(t.Trips))
	t.index.patterns = make([]uint64, len(t.Trips))
	for i := range t.Trips {
		t.index.trips[t.Trips[i].ID] = int32(i)
		t.index.patterns[i] = t.hashPattern(&t.Trips[i])
	}
}

// indexRuns sets runs, latestDeparture and boardings. The stops and patterns must be indexed.
func (t *Timetable) indexRuns() {
	index := &t.index
	index.runs = make([]run, 0, t.CountRuns())
	for i := range t.Trips {
		trip := &t.Trips[i]
		lastBoarding := trip.Visits[len(trip.Visits)-2].Departs
		for _, start := range trip.Starts {
			index.runs = append(index.runs, t.newRun(int32(i), start))
			index.latestDeparture = max(index.latestDeparture, start+lastBoarding)
		}
	}
	slices.SortFunc(index.runs, t.compareRuns)
	t.indexBoardings()
}

// compareRuns orders runs by hash, and then as their ordinals count. A later source never displaces an earlier one's.
func (t *Timetable) compareRuns(a, b run) int {
	if a.hash != b.hash {
		return cmp.Compare(a.hash, b.hash)
	}
	if t.getEdition(a.trip) != t.getEdition(b.trip) {
		return cmp.Compare(a.trip, b.trip)
	}
	return cmp.Or(cmp.Compare(t.Trips[a.trip].Name, t.Trips[b.trip].Name),
		cmp.Compare(a.trip, b.trip), cmp.Compare(a.start, b.start))
}

// indexBoardings counts each stop's boardings first, so that it allocates each list once.
func (t *Timetable) indexBoardings() {
	counts := make([]int, len(t.Stops))
	t.visitBoardings(func(stopIndex int32, _ boarding) { counts[stopIndex]++ })
	boardings := make([][]boarding, len(t.Stops))
	for i, count := range counts {
		boardings[i] = make([]boarding, 0, count)
	}
	t.visitBoardings(
		func(stopIndex int32, entry boarding) { boardings[stopIndex] = append(boardings[stopIndex], entry) },
	)
	t.index.boardings = make(map[station.StopID][]boarding, len(t.Stops))
	for i, stop := range t.Stops {
		t.index.boardings[stop.ID] = boardings[i]
	}
}

// visitBoardings calls add for each boarding with its stop, and again with the station if that is a platform.
func (t *Timetable) visitBoardings(add func(stopIndex int32, entry boarding)) {
	for i := range t.Trips {
		visits := t.Trips[i].Visits
		for visitIndex, visit := range visits[:len(visits)-1] {
			entry := boarding{int32(i), int32(visitIndex)}
			add(visit.Stop, entry)
			if stationIndex := t.index.stations[visit.Stop]; stationIndex != visit.Stop {
				add(stationIndex, entry)
			}
		}
	}
}

// HasCurrentStop reports whether id is a stop of this edition, and not only a former one.
func (t *Timetable) HasCurrentStop(id station.StopID) bool {
	_, found := t.index.stops[id]
	return found
}

// PatternHash returns the hash of the carrier and the stops of the trip at tripIndex.
func (t *Timetable) PatternHash(tripIndex int) uint64 { return t.index.patterns[tripIndex] }
