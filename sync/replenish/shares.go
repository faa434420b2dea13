package replenish

import (
	"math"
	"slices"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/timetable"
)

const (
	// minAdvanceSeats lets each station sell one party on a departure that is days away.
	minAdvanceSeats = 4
	// weightExponent is below 1, because the demand at a small station varies more, relative to its mean.
	weightExponent = 0.8
	// weightScale keeps two decimals of a weight in an integer.
	weightScale = 100
)

// priorPassengers are added to the recent passengers of the first stations on the way, and the last
// value to those of any further one. They decide alone while a bus has no sales.
var priorPassengers = []int{24, 6, 4, 2}

// horizon says how a departure's seats are allotted.
type horizon int

const (
	horizonNone    horizon = iota // the terminal keeps none
	horizonNear                   // within allot_hours: allot_percent, over all running terminals
	horizonAdvance                // later: advance_allot_percent, with one terminal of each station
	horizonStandby                // the station has closed: standby_percent, with the terminal that stopped last
)

// stationDemand is the weight of each station on a departure's way that has terminals, in the order of their calls.
type stationDemand []stationWeight

type stationWeight struct {
	station station.StopID
	call    int
	weight  int
}

// newStationDemand weights those of stations at which departure boards by boardings, each call's recent passengers.
func newStationDemand(
	snapshot *catalog.Catalog, departure *station.Departure, stations []station.StopID, boardings map[int]int,
) stationDemand {
	var demand stationDemand
	for _, stop := range stations {
		if ride, boardsThere := snapshot.FindOnwardRide(departure, stop); boardsThere {
			call := ride.Legs.From
			demand = append(demand, stationWeight{station: stop, call: call})
		}
	}
	slices.SortFunc(demand, func(a, b stationWeight) int { return a.call - b.call })
	for i := range demand {
		passengerCount := priorPassengers[min(i, len(priorPassengers)-1)] + boardings[demand[i].call]
		demand[i].weight = int(weightScale * math.Pow(float64(passengerCount), weightExponent))
	}
	return demand
}

// divide returns the part of quota that stop gets, and the sum of the parts of the stations after it.
// The parts add up to quota, and rounding favours the earlier stations.
func (d stationDemand) divide(quota int, stop station.StopID) (part, laterParts int) {
	totalWeight := 0
	for _, entry := range d {
		totalWeight += entry.weight
	}
	laterWeight := 0
	for _, entry := range slices.Backward(d) {
		if entry.station == stop {
			laterParts = quota * laterWeight / totalWeight
			return quota*(laterWeight+entry.weight)/totalWeight - laterParts, laterParts
		}
		laterWeight += entry.weight
	}
	return 0, 0
}

// rotateTerminals returns terminals in an order that differs between departures, and is the same on every terminal.
func rotateTerminals(terminals []station.TerminalID, departure station.DepartureID) []station.TerminalID {
	offset := int(departure.Run() / timetable.OrdinalCount % int64(len(terminals)))
	return slices.Concat(terminals[offset:], terminals[:offset])
}

// computePercent returns percent of count, rounded up.
func computePercent(count, percent int) int { return (count*percent + 99) / 100 }
