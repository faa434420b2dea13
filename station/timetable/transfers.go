package timetable

import "wicket/station"

// markReachable sets reached[i] for the index of each station to which a trip takes passengers from the stop from.
func (t *Timetable) markReachable(from station.StopID, reached []bool) {
	for _, boarding := range t.index.boardings[t.CurrentStopID(from)] {
		visits := t.Trips[boarding.trip].Visits[boarding.visit:]
		if visits[0].NoPickup {
			continue
		}
		for _, visit := range visits[1:] {
			if !visit.NoDropOff {
				reached[t.index.stations[visit.Stop]] = true
			}
		}
	}
}

// ListConnectingStops returns the stations that no trip from the stop from serves, and that one change reaches.
func (t *Timetable) ListConnectingStops(from station.StopID) []Stop {
	direct := make([]bool, len(t.Stops))
	t.markReachable(from, direct)
	connecting := make([]bool, len(t.Stops))
	for index, stop := range t.Stops {
		if direct[index] {
			t.markReachable(stop.ID, connecting)
		}
	}
	var stops []Stop
	for index, stop := range t.Stops {
		if connecting[index] && !direct[index] && !t.Covers(stop.ID, from) {
			stops = append(stops, stop)
		}
	}
	return stops
}
