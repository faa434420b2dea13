// Package seating tracks the claims on a departure's seats, and chooses the seats for a party. It does no I/O.
package seating

import (
	"slices"
	"time"

	"wicket/station"
)

// SeatMap is the claims on one departure's seats.
type SeatMap struct {
	seats       [][]station.Claim
	childPlaces [][]station.Claim
}

// GroupByDeparture groups claims by departure. Every one of departures gets a map.
func GroupByDeparture(departures []station.DepartureID, claims ...[]station.Claim) map[station.DepartureID]*SeatMap {
	seatMaps := make(map[station.DepartureID]*SeatMap, len(departures))
	for _, id := range departures {
		seatMaps[id] = &SeatMap{}
	}
	for _, list := range claims {
		for _, claim := range list {
			seatMaps[claim.Departure].Add(claim)
		}
	}
	return seatMaps
}

// locateSeat returns the table that holds the claims on seat, and the seat's index in it.
func (m *SeatMap) locateSeat(seat station.Seat) (*[][]station.Claim, int) {
	if seat.IsChildPlace() {
		return &m.childPlaces, int(seat - station.MaxSeats)
	}
	return &m.seats, int(seat)
}

// ClaimsOn returns the claims on a seat.
func (m *SeatMap) ClaimsOn(seat station.Seat) []station.Claim {
	table, i := m.locateSeat(seat)
	if i < len(*table) {
		return (*table)[i]
	}
	return nil
}

// AllClaims returns every claim.
func (m *SeatMap) AllClaims() []station.Claim {
	return slices.Concat(slices.Concat(m.seats...), slices.Concat(m.childPlaces...))
}

// Add adds claims.
func (m *SeatMap) Add(claims ...station.Claim) {
	for _, claim := range claims {
		table, i := m.locateSeat(claim.Seat)
		for i >= len(*table) {
			*table = append(*table, nil)
		}
		(*table)[i] = append((*table)[i], claim)
	}
}

// Remove deletes the claims that one of claims matches, with all of their legs.
func (m *SeatMap) Remove(claims ...station.Claim) {
	for _, removed := range claims {
		table, i := m.locateSeat(removed.Seat)
		if i < len(*table) {
			(*table)[i] = slices.DeleteFunc(
				(*table)[i],
				removed.Matches,
			)
		}
	}
}

// HasAllotments reports whether a terminal has any seat or child's place.
func (m *SeatMap) HasAllotments() bool {
	isAllotted := func(claim station.Claim) bool { return claim.Kind == station.ClaimAllotted }
	hasAllotment := func(claims []station.Claim) bool { return slices.ContainsFunc(claims, isAllotted) }
	return slices.ContainsFunc(m.seats, hasAllotment) || slices.ContainsFunc(m.childPlaces, hasAllotment)
}

// ListAllotmentsOn returns the allotments that take any of legs on seats.
func (m *SeatMap) ListAllotmentsOn(seats []station.Seat, legs station.Legs) []station.Claim {
	var allotments []station.Claim
	for _, seat := range seats {
		for _, claim := range m.ClaimsOn(seat) {
			if claim.Kind == station.ClaimAllotted && claim.Legs.Overlaps(legs) {
				allotments = append(allotments, claim)
			}
		}
	}
	return allotments
}

// IsFree reports whether no claim takes the seat on those legs, ignoring those for which canDisplace is true.
func (m *SeatMap) IsFree(seat station.Seat, legs station.Legs, canDisplace func(*station.Claim) bool) bool {
	claims := m.ClaimsOn(seat)
	for i := range claims {
		if claims[i].Legs.Overlaps(legs) && !canDisplace(&claims[i]) {
			return false
		}
	}
	return true
}

// SeatState is the state of a seat for one ride.
type SeatState string

// The states of a seat.
const (
	SeatFree     SeatState = "free"
	SeatAllotted SeatState = "allotted" // kept by a terminal for outages, and on sale all the same
	SeatStranded SeatState = "stranded" // allotted to a terminal that cannot be reached
	SeatHeld     SeatState = "held"
	SeatSold     SeatState = "sold"
	SeatBlocked  SeatState = "blocked"
)

// seatStatesByRank orders the states: a seat shows the last that applies on any leg.
var seatStatesByRank = []SeatState{SeatFree, SeatAllotted, SeatStranded, SeatHeld, SeatBlocked, SeatSold}

// States returns the state of each seat for a ride, from seat 1 on.
func (m *SeatMap) States(ride station.Ride, now time.Time, isReachable func(station.TerminalID) bool) []SeatState {
	states := make([]SeatState, ride.Seats)
	for i := range states {
		seat := station.Seat(i + 1)
		states[i] = SeatFree
		if slices.Contains(ride.Blocked, seat) {
			states[i] = SeatBlocked
		}
		for _, claim := range m.ClaimsOn(seat) {
			if !claim.Legs.Overlaps(ride.Legs) || claim.IsExpired(now) {
				continue
			}
			state := getSeatState(claim, isReachable)
			if slices.Index(seatStatesByRank, state) > slices.Index(seatStatesByRank, states[i]) {
				states[i] = state
			}
		}
	}
	return states
}

func getSeatState(c station.Claim, isReachable func(station.TerminalID) bool) SeatState {
	switch {
	case c.Kind == station.ClaimSold:
		return SeatSold
	case c.Kind != station.ClaimAllotted:
		return SeatHeld
	case isReachable(station.TerminalID(c.Owner)):
		return SeatAllotted
	}
	return SeatStranded
}

// SeatCounts divides a departure's seats for one ride. The six add up to its seats.
type SeatCounts struct {
	Sellable int `json:"sellable"`
	Allotted int `json:"allotted"`
	Stranded int `json:"stranded"`
	Held     int `json:"held"`
	Sold     int `json:"sold"`
	Blocked  int `json:"blocked"`
}

// CountSeats counts seats by state.
func CountSeats(states []SeatState) SeatCounts {
	var counts SeatCounts
	for _, state := range states {
		switch state {
		case SeatFree:
			counts.Sellable++
		case SeatAllotted:
			counts.Allotted++
		case SeatStranded:
			counts.Stranded++
		case SeatHeld:
			counts.Held++
		case SeatSold:
			counts.Sold++
		case SeatBlocked:
			counts.Blocked++
		}
	}
	return counts
}
