package feed

import (
	"slices"
	"strings"
)

// blockKey identifies the tables that have the same first and last stops.
type blockKey struct{ firstStop, lastStop string }

// checkBlockMeaning reports false, after it recorded an error, if the block of trips may mean something else.
func (m *matrixReader) checkBlockMeaning(layout *blockLayout, trips []*matrixTrip) bool {
	last := layout.stops[len(layout.stops)-1]
	isDepartureList := last.side == departureSide || strings.HasPrefix(strings.ToLower(last.name), "from ")
	if len(layout.stops) == minVisits && isDepartureList {
		m.fail(m.sheet.locate(last.cell),
			"these seem to be the departures from two stops, and not trips from one to the other; "+
				"write a table for each direction, with its arrivals")
		return false
	}
	// A table that covers the same stops and hours again is for other days, if its title is in an unknown language.
	key := blockKey{firstStop: layout.stops[0].name, lastStop: last.name}
	previousEnd, isRepeated := m.blockEnds[key]
	m.blockEnds[key] = trips[len(trips)-1].times[0].value
	context := layout.context
	hasDays := context.hasOwnDays || layout.attributes[daysAttribute] != nil
	if isRepeated && !hasDays && context.lastTitle.text != "" && trips[0].times[0].value < previousEnd {
		m.fail(
			m.sheet.locate(context.lastTitle),
			"the table under %q has the stops and hours of an earlier one; "+
				"write its days above it, even if they are daily",
			sanitizeName(context.lastTitle.text),
		)
		return false
	}
	return true
}

// checkNotation reports false, after it recorded an error, if the times of trips could mean two things.
func (m *matrixReader) checkNotation(trips []*matrixTrip) bool {
	var times []matrixTime
	for _, trip := range trips {
		times = append(times, trip.times...)
	}
	isDotted := func(t matrixTime) bool { return dottedTimePattern.MatchString(t.cell.text) }
	// Among times with a colon, or among fractions of a day, 12.50 or 0.25 is a distance, a fare or a fraction.
	dottedIndex := slices.IndexFunc(times, isDotted)
	isOtherNotation := func(t matrixTime) bool {
		return strings.Contains(t.cell.text, ":") || dayFractionPattern.MatchString(t.cell.text)
	}
	if dottedIndex >= 0 && slices.ContainsFunc(times, isOtherNotation) {
		m.fail(m.sheet.locate(times[dottedIndex].cell), "%v", newInvalidTimeError(times[dottedIndex].cell.text))
		return false
	}
	isOn24HourClock := func(t matrixTime) bool {
		return t.value >= halfDay+secondsPerHour && !t.hasPeriod || strings.HasPrefix(t.cell.text, "0")
	}
	if slices.ContainsFunc(times, isOn24HourClock) {
		return true
	}
	const maxOvertaking = 2 * secondsPerHour
	for index, trip := range trips[min(1, len(trips)):] {
		previous := trips[index]
		first := trip.times[0]
		continuesDay := trip.getAttribute(daysAttribute).text == previous.getAttribute(daysAttribute).text
		if continuesDay && !first.hasPeriod && first.value < previous.times[0].value-maxOvertaking {
			m.fail(m.sheet.locate(first.cell),
				"%q could be in the morning or the afternoon; use the 24-hour clock, or add AM and PM", first.cell.text)
			return false
		}
	}
	return true
}
