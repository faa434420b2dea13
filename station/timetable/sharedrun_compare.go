package timetable

import (
	"math"
	"slices"
	"strings"

	"wicket/station"
)

const (
	// maxListingShift is how far the times of a uniquely named bus may differ between two sources.
	maxListingShift Seconds = 30 * 60
	// maxUntimedShift replaces maxListingShift where a source gives no time at the only common station.
	maxUntimedShift Seconds = 6 * 60 * 60
	// minDistinctiveNumberLength is the digits that a trip's name needs to be more than a position in a list.
	minDistinctiveNumberLength = 3
)

// isSameCarrier reports whether two folded names are not empty, and one contains the other.
func isSameCarrier(a, b string) bool {
	return a != "" && b != "" && (strings.Contains(a, b) || strings.Contains(b, a))
}

// isSameBus reports whether two runs of different sources are one bus, and how many days later the service date of
// other is.
func isSameBus(own, other listedRun) (dayOffset int, isSame bool) {
	hasSameCarrier := isSameCarrier(own.carrier, other.carrier)
	hasSameName := own.name == other.name
	if !hasSameCarrier && (!hasSameName || own.carrier != "" && other.carrier != "") {
		return 0, false
	}
	overlap := measureOverlap(own, other)
	areUnique := hasSameName && own.hasUniqueName && other.hasUniqueName
	isDistinctive := areUnique && own.hasDistinctiveName()
	switch {
	case overlap.stationCount == 0 || !overlap.isInOrder:
		return 0, false
	case !hasSameName: // One lists all of the other's stations, at the same times.
		isSame = overlap.stationCount == min(len(own.Visits), len(other.Visits)) && overlap.maxShift == 0
	case overlap.timedCount == 0:
		isSame = isDistinctive && overlap.sharesLeg && overlap.untimedShift > 0 &&
			overlap.untimedShift <= maxUntimedShift
	case overlap.stationCount > 1:
		isSame = overlap.minShift == 0 || areUnique && overlap.minShift <= maxListingShift
	default:
		isSame = isDistinctive && overlap.sharesLeg && overlap.minShift == 0
	}
	return overlap.dayOffset, isSame
}

// hasDistinctiveName reports whether the run's name is more than its position in a list, or its time.
func (r listedRun) hasDistinctiveName() bool {
	return !station.IsAllDigits(r.name) ||
		len(r.name) >= minDistinctiveNumberLength && r.name != FoldName((r.start%SecondsPerDay).String())
}

// runOverlap describes the stations that two runs have in common.
type runOverlap struct {
	stationCount int
	isInOrder    bool // both visit them in the same order
	sharesLeg    bool // both arrive at, or both leave, one of them

	timedCount         int     // the stations at which both have a time
	minShift, maxShift Seconds // between their times there
	untimedShift       Seconds // between their last known times, where one has no time
	dayOffset          int
}

func measureOverlap(own, other listedRun) runOverlap {
	overlap := runOverlap{isInOrder: true, minShift: math.MaxInt32}
	nextIndex := 0
	for ownIndex, visit := range own.Visits {
		isAtStation := func(candidate Visit) bool { return other.stations[candidate.Stop] == own.stations[visit.Stop] }
		offset := slices.IndexFunc(other.Visits[nextIndex:], isAtStation)
		if offset < 0 {
			// A loop returns to a station that has been matched already.
			isRevisit := slices.ContainsFunc(own.Visits[:ownIndex], func(earlier Visit) bool {
				return own.stations[earlier.Stop] == own.stations[visit.Stop]
			})
			overlap.isInOrder = overlap.isInOrder && (isRevisit || !slices.ContainsFunc(other.Visits, isAtStation))
			continue
		}
		overlap.addStation(own, other, ownIndex, nextIndex+offset)
		nextIndex += offset + 1
	}
	return overlap
}

// addStation adds the visits at ownIndex and otherIndex, which are at one station.
func (o *runOverlap) addStation(own, other listedRun, ownIndex, otherIndex int) {
	ownVisit := own.Visits[ownIndex]
	otherVisit := other.Visits[otherIndex]
	bothLeave := ownIndex < len(own.Visits)-1 && otherIndex < len(other.Visits)-1
	o.sharesLeg = o.sharesLeg || bothLeave || ownIndex > 0 && otherIndex > 0
	difference := own.start - own.utcOffset - other.start + other.utcOffset
	if bothLeave {
		difference += ownVisit.Departs - otherVisit.Departs
	} else {
		difference += ownVisit.Arrives - otherVisit.Arrives
	}
	dayOffset := int(math.Round(float64(difference) / float64(SecondsPerDay)))
	shift := difference - Seconds(dayOffset)*SecondsPerDay
	shift = max(shift, -shift)
	if o.stationCount == 0 {
		o.dayOffset = dayOffset
	}
	o.stationCount++
	if own.isUntimed(ownIndex) || other.isUntimed(otherIndex) {
		o.untimedShift = max(o.untimedShift, shift)
		return
	}
	o.timedCount++
	o.minShift = min(o.minShift, shift)
	o.maxShift = max(o.maxShift, shift)
}

// isUntimed reports whether the visit at index was imported without an arrival time.
func (t *Trip) isUntimed(index int) bool {
	return index > 0 && t.Visits[index].Arrives == t.Visits[index-1].Departs &&
		(t.Visits[index].NoPickup || index == len(t.Visits)-1)
}
