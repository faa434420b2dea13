// Package sample generates timetables and sales for the demo, tests and benchmarks.
//
// The timetables have no time zone, so the group's applies. They are not indexed; encode one to import it.
package sample

import (
	"fmt"

	"wicket/station"
	"wicket/station/timetable"
)

const minute timetable.Seconds = 60

// The validity of the demo timetable, relative to today.
const (
	demoPastDays   = 366
	demoFutureDays = 3653
)

// The indexes of the demo's stops in Timetable.Stops.
const (
	east int32 = iota
	port
	hangzhou
	shaoxing
	suzhou
	huzhou
)

var demoLines = []line{
	{
		carrier: "Blue Coach", tripPrefix: "K", firstTripNumber: 100, seatCount: 45, firstGate: 4,
		firstStart: 25 * minute, headway: 30 * minute,
		stopIndexes: []int32{east, hangzhou},
		legs:        []leg{{minutes: 135, fareYuan: 68}},
	},
	{
		carrier: "River Lines", tripPrefix: "K", firstTripNumber: 200, seatCount: 39, firstGate: 6,
		firstStart: 10 * minute, headway: 60 * minute,
		stopIndexes: []int32{east, hangzhou, shaoxing, port},
		legs:        []leg{{minutes: 150, fareYuan: 59}, {minutes: 55, fareYuan: 26}, {minutes: 80, fareYuan: 42}},
	},
	{
		carrier: "Blue Coach", tripPrefix: "K", firstTripNumber: 300, seatCount: 45, firstGate: 2,
		firstStart: 15 * minute, headway: 40 * minute,
		stopIndexes: []int32{east, port},
		legs:        []leg{{minutes: 170, fareYuan: 96}},
	},
	{
		carrier: "Lake Express", tripPrefix: "T", firstTripNumber: 400, seatCount: 33, firstGate: 8,
		firstStart: 5 * minute, headway: 45 * minute,
		stopIndexes: []int32{east, suzhou, huzhou, hangzhou},
		legs:        []leg{{minutes: 80, fareYuan: 38}, {minutes: 75, fareYuan: 35}, {minutes: 70, fareYuan: 32}},
	},
	{
		carrier: "Lake Express", tripPrefix: "T", firstTripNumber: 500, seatCount: 19, firstGate: 9,
		firstStart: 50 * minute, headway: 120 * minute,
		stopIndexes: []int32{suzhou, huzhou, shaoxing, port},
		legs:        []leg{{minutes: 75, fareYuan: 35}, {minutes: 110, fareYuan: 54}, {minutes: 80, fareYuan: 42}},
	},
}

// NewDemoTimetable returns a timetable of six stations and three carriers, with fares in CNY.
// Buses run 24 hours a day, from one year before today until ten years after it.
func NewDemoTimetable(today station.Date) *timetable.Timetable {
	result := &timetable.Timetable{
		Stops: []timetable.Stop{
			east:     newStop("EAST", "ES", "East Station 东站"),
			port:     newStop("PORT", "NB", "Ningbo Port 宁波港"),
			hangzhou: newStop("HANGZHOU", "HZ", "Hangzhou 杭州"),
			shaoxing: newStop("SHAOXING", "SX", "Shaoxing 绍兴"),
			suzhou:   newStop("SUZHOU", "SZ", "Suzhou 苏州"),
			huzhou:   newStop("HUZHOU", "HU", "Huzhou 湖州"),
		},
		Services: []timetable.Service{
			{Weekdays: timetable.EveryDay, First: today.Add(-demoPastDays), Last: today.Add(demoFutureDays)},
		},
		WallClock: true,
	}
	for _, outbound := range demoLines {
		outbound.addToTimetable(result)
		outbound.reverseDirection().addToTimetable(result)
	}
	return result
}

// NewLineTimetable returns a timetable of tripCount daily trips, spread evenly over the day, that call at stopIDs
// in order and 30 minutes apart. Each bus has seatCount seats, and each leg costs legFare.
func NewLineTimetable(stopIDs []station.StopID, tripCount, seatCount int, legFare station.Money) *timetable.Timetable {
	const legDuration = 30 * minute
	result := &timetable.Timetable{
		Routes:   []timetable.Route{{ID: "line", Name: "Line", Carrier: "Blue Coach"}},
		Services: []timetable.Service{{Weekdays: timetable.EveryDay}},
	}
	var visits []timetable.Visit
	for stopIndex, stopID := range stopIDs {
		result.Stops = append(result.Stops, newStop(stopID, "", string(stopID)))
		offset := timetable.Seconds(stopIndex) * legDuration
		visits = append(visits, timetable.Visit{Stop: int32(stopIndex), Arrives: offset, Departs: offset})
		for originIndex, originID := range stopIDs[:stopIndex] {
			result.Fares = append(result.Fares, timetable.FareRule{
				From:  string(originID),
				To:    string(stopID),
				Price: legFare * station.Money(stopIndex-originIndex),
			})
		}
	}
	for tripIndex := range tripCount {
		name := fmt.Sprintf("L%d", tripIndex+1)
		start := timetable.Seconds(int64(tripIndex) * int64(timetable.SecondsPerDay) / int64(tripCount))
		result.Trips = append(result.Trips, timetable.Trip{
			ID: name, Name: name, Gate: "1", Seats: seatCount, Starts: []timetable.Seconds{start}, Visits: visits,
		})
	}
	return result
}

// newStop returns a stop whose only fare zone is its ID.
func newStop(id station.StopID, code, name string) timetable.Stop {
	return timetable.Stop{ID: id, Code: code, Name: name, FareZones: []string{string(id)}}
}
