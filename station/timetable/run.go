package timetable

import (
	"cmp"
	"encoding/binary"
	"hash/fnv"
	"iter"
	"slices"
	"time"

	"wicket/station"
)

// run is one start of a trip.
type run struct {
	hash  int32
	trip  int32 // an index in Timetable.Trips
	start Seconds
}

// hashPattern hashes the carrier and the stops of trip.
func (t *Timetable) hashPattern(trip *Trip) uint64 {
	parts := append(make([]string, 0, 1+len(trip.Visits)), t.Routes[trip.Route].Carrier)
	for _, visit := range trip.Visits {
		parts = append(parts, string(t.Stops[visit.Stop].ID))
	}
	digest := station.NewDigest(parts...)
	return binary.BigEndian.Uint64(digest[:])
}

// newRun computes the hash of a run. Tickets store it in their departure's ID, so it must never change.
func (t *Timetable) newRun(trip int32, start Seconds) run {
	var input [12]byte
	binary.BigEndian.PutUint32(input[:], uint32(start))
	binary.BigEndian.PutUint64(input[4:], t.index.patterns[trip])
	hash := fnv.New64a()
	_, _ = hash.Write(input[:])
	return run{hash: int32(hash.Sum64() % (station.RunKeys / OrdinalCount)), trip: trip, start: start}
}

// serviceDay is a timetable on one service date.
type serviceDay struct {
	*Timetable
	date    station.Date
	weekday time.Weekday
	origin  time.Time // noon less 12 hours, from which GTFS counts
}

func (t *Timetable) newServiceDay(date station.Date) serviceDay {
	noon := date.At(12, t.index.zone)
	return serviceDay{Timetable: t, date: date, weekday: noon.Weekday(), origin: noon.Add(-12 * time.Hour)}
}

func (d serviceDay) isOperating(trip int32) bool {
	return d.Services[d.Trips[trip].Service].runsOn(d.date, d.weekday)
}

// toInstant converts a time of the service day, by the clock of the edition of the trip at tripIndex.
func (d serviceDay) toInstant(tripIndex int32, timeOfDay Seconds) time.Time {
	edition := d.getEdition(tripIndex)
	zone := edition.index.zone
	switch {
	case edition.WallClock:
	case edition.TimeZone == d.TimeZone:
		return d.origin.Add(timeOfDay.Duration())
	default:
		return d.date.At(12, zone).Add(timeOfDay.Duration() - 12*time.Hour)
	}
	wallTime := d.date.At(0, time.UTC).Add(timeOfDay.Duration())
	year, month, day := wallTime.Date()
	instant := time.Date(year, month, day, 0, 0, int(timeOfDay%SecondsPerDay), 0, zone)
	// A time that the clocks skip must not become an earlier one, or the bus would leave before it is due.
	_, offset := instant.Zone()
	if secondsEarly := wallTime.Unix() - instant.Unix() - int64(offset); secondsEarly > 0 {
		return instant.Add(time.Duration(secondsEarly) * time.Second)
	}
	return instant
}

// iterateRunsWithHash yields the day's primary runs that have hash, with their ordinals.
func (d serviceDay) iterateRunsWithHash(hash int32) iter.Seq2[int64, run] {
	return func(yield func(int64, run) bool) {
		runs := d.index.runs
		index, _ := slices.BinarySearchFunc(runs, hash, func(r run, hash int32) int {
			return cmp.Compare(r.hash, hash)
		})
		ordinal := int64(0)
		for ; index < len(runs) && runs[index].hash == hash && ordinal < ScheduledOrdinalCount; index++ {
			if !d.isOperating(runs[index].trip) || !d.isPrimaryRun(runs[index]) {
				continue
			}
			if !yield(ordinal, runs[index]) {
				return
			}
			ordinal++
		}
	}
}

// iterateRuns yields all the day's runs, with their ordinals, in the order of their IDs.
func (d serviceDay) iterateRuns() iter.Seq2[int64, run] {
	return func(yield func(int64, run) bool) {
		for i, first := range d.index.runs {
			if i > 0 && d.index.runs[i-1].hash == first.hash {
				continue
			}
			for ordinal, r := range d.iterateRunsWithHash(first.hash) {
				if !yield(ordinal, r) {
					return
				}
			}
		}
	}
}

func (d serviceDay) newDepartureID(r run, ordinal int64) station.DepartureID {
	return station.NewDepartureID(d.date, int64(r.hash)*OrdinalCount+ordinal)
}

// buildDeparture returns r as its own source lists it.
func (d serviceDay) buildDeparture(r run, ordinal int64) *station.Departure {
	trip := &d.Trips[r.trip]
	route := &d.Routes[trip.Route]
	calls := make([]station.Call, len(trip.Visits))
	for i, visit := range trip.Visits {
		zone := d.index.stopZones[visit.Stop]
		departs := d.toInstant(r.trip, r.start+visit.Departs).In(zone)
		calls[i] = station.Call{
			Stop:      d.Stops[visit.Stop].ID,
			Arrives:   departs,
			Departs:   departs,
			NoPickup:  visit.NoPickup,
			NoDropOff: visit.NoDropOff,
		}
		if visit.Arrives != visit.Departs {
			calls[i].Arrives = d.toInstant(r.trip, r.start+visit.Arrives).In(zone)
		}
	}
	for i, gate := range trip.LaterGates {
		calls[i].Gate = gate
	}
	return &station.Departure{
		ID:      d.newDepartureID(r, ordinal),
		TripID:  trip.ID,
		Trip:    trip.Name,
		Route:   route.Name,
		Carrier: route.Carrier,
		Gate:    trip.Gate,
		Seats:   trip.Seats,
		Calls:   calls,
	}
}
