package feed

import (
	"cmp"
	"slices"
	"strconv"

	"wicket/station"
)

// callRow is a parsed row of a list that has a row for each call.
type callRow struct {
	listedCall
	rowSource
	sequence int // 0 if the row has none
	fares    rowFares
}

// readCallRow adds the call in row to its trip.
func (s *sheetParser) readCallRow(row *sheetRow) {
	initialErrorCount := s.errorCount()
	timeColumn := departsColumn
	if isBlank(row.values[departsColumn]) && row.header.hasColumn(arrivesColumn) {
		timeColumn = arrivesColumn
	}
	if !s.requireValues(row, tripColumn, stopColumn, timeColumn) {
		return
	}
	call := &callRow{
		listedCall: listedCall{
			position: row.getCellPosition(timeColumn),
			stopIndex: s.findOrAddStop(
				row.getCellPosition(stopColumn),
				row.values[stopColumn],
				row.values[stopNameColumn],
			),
			arrives: s.parseOptionalValue(row, arrivesColumn, noTime, parseClockTime),
			departs: s.parseOptionalValue(row, departsColumn, noTime, parseClockTime),
		},
		rowSource: row.rowSource,
		fares:     s.parseRowFares(row),
	}
	if row.header.hasColumn(sequenceColumn) {
		call.sequence = s.parseValue(row, sequenceColumn, parseSequence)
	}
	if call.arrives == noTime && call.departs == noTime {
		s.fail(call.listedCall.position, "it is empty; fill it in")
	}
	s.readTimeZone(row)
	if s.errorCount() > initialErrorCount {
		return
	}
	if trip, ok := s.findOrAddTrip(row); ok {
		trip.callRows = append(trip.callRows, call)
		s.mergeTripValues(trip, row, call.stopIndex)
	}
}

// parseSequence returns one more than the number in text, so that no row that has a number gets 0.
func parseSequence(text string) (int, error) {
	number, err := strconv.ParseUint(station.NormalizeWidth(text), 10, 30)
	if err != nil {
		return 0, station.Errorf(station.CodeInvalid, "%q is not a stop's place in its trip; count from 1", text)
	}
	return int(number) + 1, nil
}

// convertCallRows sets trip.calls, and trip.rides for the fares, from trip.callRows.
// It reports false if it recorded an error.
func (s *sheetParser) convertCallRows(trip *sheetTrip) bool {
	rows := trip.callRows
	if len(trip.rides) > 0 {
		s.fail(rows[0].getCellPosition(tripColumn),
			"trip %s has rows for rides and rows for calls; keep one kind", trip.name)
		return false
	}
	slices.SortStableFunc(rows, func(a, b *callRow) int { return cmp.Compare(a.sequence, b.sequence) })
	if len(rows) < minVisits {
		s.fail(
			rows[0].getCellPosition(tripColumn),
			"trip %s has only one stop; add a row for each of its stops",
			trip.name,
		)
		return false
	}
	for index, row := range rows {
		if !s.checkCallRowOrder(trip.name, rows, index) {
			return false
		}
		trip.calls = append(trip.calls, row.listedCall)
	}
	return s.completeListedCalls(trip.name, trip.calls) && s.addCumulativeFares(trip)
}

// checkCallRowOrder reports false, after it recorded an error, if the row at index seems to begin another bus.
func (s *sheetParser) checkCallRowOrder(tripName string, rows []*callRow, index int) bool {
	row := rows[index]
	isRepeat := func(earlier *callRow) bool {
		if row.sequence != 0 {
			return earlier.sequence == row.sequence
		}
		closesLoop := earlier == rows[0] && index == len(rows)-1 && index > 1
		return earlier.stopIndex == row.stopIndex && !closesLoop
	}
	if earlierIndex := slices.IndexFunc(rows[max(0, index-maxVisits):index], isRepeat); earlierIndex >= 0 {
		s.fail(row.getCellPosition(stopColumn),
			"trip %s has this call in row %d too; give another bus its own trip, or number a loop's calls in a "+
				"column headed sequence", tripName, rows[max(0, index-maxVisits)+earlierIndex].rowSource.position.row)
		return false
	}
	return true
}

// addCumulativeFares adds a ride from the first stop of trip to each later call that has a fare.
// It reports false, after it recorded an error, if the fares cannot be from the first stop.
func (s *sheetParser) addCumulativeFares(trip *sheetTrip) bool {
	origin := trip.callRows[0]
	var previousFare station.Money
	for _, row := range trip.callRows {
		if !row.fares.hasFare {
			continue
		}
		if row == origin && row.fares.fare > 0 || row.fares.fare < previousFare {
			s.fail(
				row.getCellPosition(fareColumn),
				"a call's fare must be the fare from the trip's first stop; "+
					"correct it, or give the fares in a triangle",
			)
			return false
		}
		previousFare = row.fares.fare
		if row != origin {
			trip.rides = append(trip.rides, &ride{
				rowSource: row.rowSource,
				rowFares:  row.fares,
				from:      callKey{stopIndex: origin.stopIndex},
				to:        callKey{stopIndex: row.stopIndex},
			})
		}
	}
	return true
}
