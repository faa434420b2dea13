package timetable

import "wicket/station"

// A run key is a hash of the run's carrier, stops and start time, followed by a two-digit ordinal that tells apart
// a date's runs with the same hash. Trip IDs play no part, because publishers change them with each edition.
const (
	// OrdinalCount is how many ordinals one hash has.
	OrdinalCount = 100
	// ScheduledOrdinalCount is how many of them the timetable uses. The others are for extra buses.
	ScheduledOrdinalCount = 90
)

// CheckOrdinalLimit rejects a timetable in which more runs of one day share a hash than there are ordinals.
func (t *Timetable) CheckOrdinalLimit() error {
	runs := t.index.runs
	for first, end := 0, 0; first < len(runs); first = end {
		for end < len(runs) && runs[end].hash == runs[first].hash {
			end++
		}
		if end-first > ScheduledOrdinalCount && t.countMaxRunsPerDay(runs[first:end]) > ScheduledOrdinalCount {
			return station.Errorf(station.CodeInvalid,
				"more than %d trips like %s have the same carrier, stops and time on one day; remove the repeats",
				ScheduledOrdinalCount, t.Trips[runs[first].trip].Name)
		}
	}
	return nil
}

// countMaxRunsPerDay returns an upper bound on how many of runs operate on one date. It ignores removed dates.
func (t *Timetable) countMaxRunsPerDay(runs []run) int {
	// The maximum falls on an added date, or on the first date of a weekly service.
	addedCounts := map[station.Date]int{}
	var weeklyServices []*Service
	for _, r := range runs {
		service := &t.Services[t.Trips[r.trip].Service]
		for _, date := range service.Added {
			addedCounts[date]++
		}
		if service.Weekdays != 0 {
			weeklyServices = append(weeklyServices, service)
			addedCounts[service.First] += 0 // This creates the key.
		}
	}
	maxCount := 0
	for date, count := range addedCounts {
		for _, service := range weeklyServices {
			if service.First <= date && (service.Last == 0 || date <= service.Last) {
				count++
			}
		}
		maxCount = max(maxCount, count)
	}
	return maxCount
}

// ReassignShadowedIDs returns a copy, under an unused ID, of each scheduled departure
// whose own ID belongs to one of stored that is a different bus.
func (t *Timetable) ReassignShadowedIDs(stored []*station.Departure) []*station.Departure {
	isUsed := map[station.DepartureID]bool{}
	isReplaced := map[station.DepartureID]bool{}
	for _, departure := range stored {
		isUsed[departure.ID] = true
		isReplaced[departure.Replaces] = true
	}
	var copies []*station.Departure
	for _, departure := range stored {
		shadowed, exists := t.Departure(departure.ID)
		if !exists || isReplaced[departure.ID] {
			continue
		}
		isSameTrip := departure.Replaces == 0 && departure.TripID == shadowed.TripID
		if isSameTrip && departure.Status != station.DepartureWithdrawn {
			continue
		}
		if id, found := t.findUnusedID(departure.ID, isUsed); found {
			shadowed.ID = id
			shadowed.Replaces = departure.ID
			isUsed[id] = true
			copies = append(copies, shadowed)
		}
	}
	return copies
}

// findUnusedID returns the highest ID above id, with the same hash, that is neither scheduled nor in isUsed.
func (t *Timetable) findUnusedID(
	id station.DepartureID, isUsed map[station.DepartureID]bool,
) (station.DepartureID, bool) {
	for candidate := id - id%OrdinalCount + ScheduledOrdinalCount - 1; candidate > id; candidate-- {
		if _, isScheduled := t.Departure(candidate); !isScheduled && !isUsed[candidate] {
			return candidate, true
		}
	}
	return 0, false
}
