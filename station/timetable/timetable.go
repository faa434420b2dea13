// Package timetable has the sources of the schedule and fares, their merge and index, and the matching of two editions.
package timetable

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"wicket/station"
)

// MaxTripDays bounds how long after its service date a departure can still be running.
const MaxTripDays = 4

// Timetable is stops, trips and fares: one edition of a source, or the [Merge] of a group's sources. Its methods
// answer only after [Timetable.BuildIndex] or [Decode]; from then on it must not
// change, and goroutines may share it. The names of its fields, and of their
// fields, are the stored format.
type Timetable struct {
	Stops      []Stop
	Routes     []Route
	Services   []Service
	Trips      []Trip
	Fares      []FareRule
	Timeframes []Timeframe
	// TypeFares has the fares of fare types other than the full fare, each type at most once.
	TypeFares []TypeFares
	// FormerStops are the stops of earlier editions, which tickets and terminals may still name.
	FormerStops []FormerStop

	// TimeZone is the zone of the trips' times. Empty means the group's.
	TimeZone string
	// WallClock says that times are what clocks show, as in a spreadsheet. GTFS
	// counts from noon less 12 hours, which differs on the night that clocks change.
	WallClock bool
	// UsualSeats is what the import gave to trips whose file named no seats, if it was told.
	UsualSeats *BusSize

	index timetableIndex
}

// BusSize is a number of seats. Zero is an unreserved service.
type BusSize struct{ Seats int }

// Stop is a station, one of a station's platforms, or a stop by the road.
type Stop struct {
	ID         station.StopID
	Code, Name string
	Parent     station.StopID // the station, if this is a platform
	TimeZone   string         // empty for the timetable's
	FareZones  []string       // what fare rules call it
	Location   Location
}

// FormerStop is a stop that has left the timetable.
type FormerStop struct {
	Stop Stop
	Now  station.StopID // the same stop under its new ID, if it has one
}

// Route is a group of trips that passengers know as one line.
type Route struct {
	ID, Name string
	Carrier  string
	Agency   string // the carrier's ID, for fare rules
	Network  string // a group of routes, for fare rules
}

// Seconds is a time within a service day, which may pass 24 hours, or a time since a trip's start.
type Seconds int32

// SecondsPerDay is the length of a day on which clocks do not change.
const SecondsPerDay Seconds = 24 * 60 * 60

// Duration converts s.
func (s Seconds) Duration() time.Duration { return time.Duration(s) * time.Second }

// String writes s as 08:05 or, when it has seconds, as 08:05:30.
func (s Seconds) String() string {
	if s%60 == 0 {
		return fmt.Sprintf("%02d:%02d", s/3600, s/60%60)
	}
	return fmt.Sprintf("%02d:%02d:%02d", s/3600, s/60%60, s%60)
}

// Trip is a series of stops that a bus makes at each start on each day of a service.
type Trip struct {
	ID, Name   string
	Route      int       // an index in Timetable.Routes
	Service    int       // an index in Timetable.Services
	Gate       string    // at its first stop
	LaterGates []string  // by visit, if any later stop has one
	Seats      int       // zero for an unreserved service
	Starts     []Seconds // when it leaves its first stop, ascending
	Visits     []Visit   // at least two
}

// SetGate gives the gate at one of the trip's visits.
func (t *Trip) SetGate(visit int, gate string) {
	switch {
	case visit == 0:
		t.Gate = gate
	case gate != "":
		t.LaterGates = append(t.LaterGates, make([]string, len(t.Visits)-len(t.LaterGates))...)
		t.LaterGates[visit] = gate
	}
}

// Visit is a trip's halt at a stop. Its times count from the trip's start and never go back.
type Visit struct {
	Stop                int32 // an index in Timetable.Stops
	Arrives, Departs    Seconds
	NoPickup, NoDropOff bool
}

// Weekdays is a set of days of the week.
type Weekdays uint8

// EveryDay has all seven days.
const EveryDay Weekdays = 1<<7 - 1

// With returns the set with day added.
func (w Weekdays) With(day time.Weekday) Weekdays { return w | 1<<day }

// Has reports whether day is in the set.
func (w Weekdays) Has(day time.Weekday) bool { return w&(1<<day) != 0 }

// Service is the dates on which trips run.
type Service struct {
	Weekdays       Weekdays
	First, Last    station.Date   // zero for no limit
	Added, Removed []station.Date // ascending
}

// RunsOn reports whether date is one of the service's.
func (s *Service) RunsOn(date station.Date) bool { return s.runsOn(date, date.Weekday()) }

func (s *Service) runsOn(date station.Date, weekday time.Weekday) bool {
	if s.Weekdays.Has(weekday) && s.First <= date && (s.Last == 0 || date <= s.Last) {
		_, removed := slices.BinarySearch(s.Removed, date)
		return !removed
	}
	_, added := slices.BinarySearch(s.Added, date)
	return added
}

// Stop finds a stop, or a former stop, by its ID.
func (t *Timetable) Stop(id station.StopID) (Stop, bool) {
	index, found := t.index.stops[id]
	if !found {
		former, found := t.index.former[id]
		return former.Stop, found
	}
	return t.Stops[index], true
}

// CurrentStopID returns a stop's ID in this edition.
func (t *Timetable) CurrentStopID(id station.StopID) station.StopID {
	return cmp.Or(t.index.former[id].Now, id)
}

// Covers reports whether stop is parent or one of its platforms.
func (t *Timetable) Covers(parent, stop station.StopID) bool {
	parent = t.CurrentStopID(parent)
	stop = t.CurrentStopID(stop)
	if parent == stop {
		return true
	}
	platform, _ := t.Stop(stop)
	return parent != "" && t.CurrentStopID(platform.Parent) == parent
}

// Zone returns the zone in which a stop's times are shown.
func (t *Timetable) Zone(stop station.StopID) *time.Location {
	if index, found := t.index.stops[t.CurrentStopID(stop)]; found {
		return t.index.stopZones[index]
	}
	if t.index.zone == nil {
		return time.UTC
	}
	return t.index.zone
}

// ListReachableStops lists where some trip goes from a stop, naming stations and not their platforms.
func (t *Timetable) ListReachableStops(from station.StopID) []Stop {
	reached := make([]bool, len(t.Stops))
	t.markReachable(from, reached)
	var stops []Stop
	for index, stop := range t.Stops {
		if reached[index] && !t.Covers(stop.ID, from) {
			stops = append(stops, stop)
		}
	}
	return stops
}
