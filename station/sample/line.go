package sample

import (
	"fmt"
	"slices"
	"strconv"

	"wicket/station"
	"wicket/station/timetable"
)

const (
	fenPerYuan = 100
	// dwellTime is the time between arrival and departure at an intermediate stop.
	dwellTime = 5 * minute
	// tripNumberStep gives the trips of one direction the even numbers, and those of the other the odd numbers.
	tripNumberStep = 2
)

// line describes one direction of a route that runs at a fixed headway for the entire day.
type line struct {
	carrier         string
	tripPrefix      string
	firstTripNumber int
	seatCount       int
	firstGate       int // at the first stop; it increases by one at each later stop
	firstStart      timetable.Seconds
	headway         timetable.Seconds
	stopIndexes     []int32
	legs            []leg // legs[i] starts at stopIndexes[i]
}

// leg is the part of a line between two consecutive stops.
type leg struct {
	minutes  int
	fareYuan station.Money
}

// reverseDirection returns the other direction of l.
func (l line) reverseDirection() line {
	l.firstTripNumber++
	l.firstGate++
	l.stopIndexes = cloneReversed(l.stopIndexes)
	l.legs = cloneReversed(l.legs)
	return l
}

func cloneReversed[T any](values []T) []T {
	reversed := slices.Clone(values)
	slices.Reverse(reversed)
	return reversed
}

// addToTimetable adds the route, fares and trips of l to target, which must already have the stops.
func (l line) addToTimetable(target *timetable.Timetable) {
	firstStop := target.Stops[l.stopIndexes[0]]
	lastStop := target.Stops[l.stopIndexes[len(l.stopIndexes)-1]]
	route := timetable.Route{
		ID:      fmt.Sprint(l.tripPrefix, l.firstTripNumber),
		Name:    firstStop.Code + "-" + lastStop.Code,
		Carrier: l.carrier,
	}
	routeIndex := len(target.Routes)
	target.Routes = append(target.Routes, route)
	target.Fares = append(target.Fares, l.buildFareRules(route.ID, target.Stops)...)
	target.Trips = append(target.Trips, l.buildTrips(routeIndex)...)
}

// buildFareRules returns a rule for each ride, whose price is the sum of the fares of its legs.
func (l line) buildFareRules(routeID string, stops []timetable.Stop) []timetable.FareRule {
	var rules []timetable.FareRule
	for firstLegIndex := range l.legs {
		rule := timetable.FareRule{Route: routeID, From: string(stops[l.stopIndexes[firstLegIndex]].ID)}
		for legIndex := firstLegIndex; legIndex < len(l.legs); legIndex++ {
			rule.To = string(stops[l.stopIndexes[legIndex+1]].ID)
			rule.Price += l.legs[legIndex].fareYuan * fenPerYuan
			rules = append(rules, rule)
		}
	}
	return rules
}

func (l line) buildTrips(routeIndex int) []timetable.Trip {
	var trips []timetable.Trip
	visits := l.buildVisits()
	for start := l.firstStart; start < timetable.SecondsPerDay; start += l.headway {
		name := fmt.Sprint(l.tripPrefix, l.firstTripNumber+len(trips)*tripNumberStep)
		trip := timetable.Trip{
			ID:     name,
			Name:   name,
			Route:  routeIndex,
			Seats:  l.seatCount,
			Starts: []timetable.Seconds{start},
			Visits: visits,
		}
		for legIndex := range l.legs {
			trip.SetGate(legIndex, strconv.Itoa(l.firstGate+legIndex))
		}
		trips = append(trips, trip)
	}
	return trips
}

func (l line) buildVisits() []timetable.Visit {
	visits := []timetable.Visit{{Stop: l.stopIndexes[0]}}
	for legIndex, leg := range l.legs {
		arrives := visits[legIndex].Departs + timetable.Seconds(leg.minutes)*minute
		visit := timetable.Visit{Stop: l.stopIndexes[legIndex+1], Arrives: arrives, Departs: arrives + dwellTime}
		visits = append(visits, visit)
	}
	lastVisit := &visits[len(visits)-1]
	lastVisit.Departs = lastVisit.Arrives
	return visits
}
