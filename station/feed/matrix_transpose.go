package feed

import (
	"slices"
	"unicode"
	"unicode/utf8"
)

// maxCodeLetters is the most letters in a code such as K102 or Sch.
const maxCodeLetters = 3

// isTripCode reports whether c looks like a trip's name or days, and not like a stop's name.
func isTripCode(c gridCell) bool {
	_, isDays := parseDayHeading(c.text)
	return isDays ||
		hasDigit(c.text) && utf8.RuneCountInString(extractLetters(c.text, unicode.Letter)) <= maxCodeLetters
}

// isPlaceName reports whether c, a heading or a label, looks like a stop's name.
func isPlaceName(c gridCell) bool {
	return isStopName(c) && !isTripCode(c) && findAttribute(c.text) == noAttribute && !periodPattern.MatchString(c.text)
}

// isMarkerRow reports whether all the text in row says "arrives" or "departs".
func isMarkerRow(row gridRow) bool {
	return !slices.ContainsFunc(
		row.cells,
		func(c gridCell) bool { return c.text != "" && parseMarker(c.text) == bothSides },
	) &&
		!slices.ContainsFunc(row.cells, func(c gridCell) bool { return isSingleLetter(c.text) })
}

func countCells(cells []gridCell, matches func(gridCell) bool) int {
	count := 0
	for _, c := range cells {
		if matches(c) {
			count++
		}
	}
	return count
}

// isStopHeader reports whether row could name the stops of a table that has them across.
func isStopHeader(row gridRow) bool {
	return countCells(row.cells, isPlaceName) >= minVisits && !slices.ContainsFunc(row.cells, isTime) &&
		!isMarkerRow(row)
}

// orientation is the direction in which the stops of a table are listed.
type orientation int

const (
	stopsDown orientation = iota
	stopsAcross
	stopsUnclear
)

// findOrientation returns the orientation of the first table of rows and, unless it is stopsDown, its header.
func findOrientation(rows []gridRow) (orientation, gridRow) {
	firstIndex := slices.IndexFunc(rows, func(row gridRow) bool { return countCells(row.cells, isTime) >= minVisits })
	headerIndex := firstIndex - 1
	for headerIndex >= 0 && (isMarkerRow(rows[headerIndex]) || len(rows[headerIndex].listFilledIndexes()) == 1) {
		headerIndex--
	}
	if headerIndex < 0 || !isStopHeader(rows[headerIndex]) {
		return stopsDown, gridRow{}
	}
	header := rows[headerIndex]
	timeRows := rows[firstIndex:]
	cornerKind := findAttribute(header.getFirstFilledCell().text)
	hasHeadingAbove := headerIndex > 0 && len(rows[headerIndex-1].listFilledIndexes()) > minVisits &&
		findAttribute(rows[headerIndex-1].getFirstFilledCell().text) != noAttribute
	isLongName := func(c gridCell) bool { return isPlaceName(c) && len(c.text) > maxCodeLetters }
	switch {
	case cornerKind == stopAttribute:
		return stopsDown, gridRow{}
	case !hasNamedRows(timeRows):
		return stopsAcross, header
	// From here on, both the rows and the columns have names.
	case hasHeadingAbove, cornerKind == notesAttribute, !isStopHeaderUnique(header),
		!slices.ContainsFunc(header.cells, isLongName), parseStopLabel(timeRows[0], -1, nil).side != bothSides:
		return stopsDown, gridRow{}
	default:
		return compareFirstTimes(timeRows), header
	}
}

// hasNamedRows reports whether most of the first rows that have times begin with a name of their own, as stops do.
func hasNamedRows(rows []gridRow) bool {
	names := map[string]bool{}
	rowCount := 0
	for _, row := range rows {
		timeIndex := row.findFirstIndex(isTime)
		if timeIndex < 0 {
			break
		}
		rowCount++
		if nameIndex := slices.IndexFunc(row.cells[:timeIndex], isPlaceName); nameIndex >= 0 {
			names[parseStopLabel(row, timeIndex, nil).name] = true
		}
	}
	return len(names) >= minVisits && 2*len(names) >= rowCount
}

// isStopHeaderUnique reports whether the names in header all differ, as those of a trip's stops nearly always do.
func isStopHeaderUnique(header gridRow) bool {
	names := map[string]bool{}
	for _, c := range header.cells {
		if isPlaceName(c) {
			names[c.text] = true
		}
	}
	return len(names) == countCells(header.cells, isPlaceName)
}

// compareFirstTimes returns the direction in which the first time of rows is followed by a later one, if there is
// only one such direction.
func compareFirstTimes(rows []gridRow) orientation {
	index := rows[0].findFirstIndex(isTime)
	isEarlier := func(c gridCell) bool { return c.isTime && c.time.value < rows[0].cells[index].time.value }
	isEarlierRight := isEarlier(rows[0].getCell(index + 1))
	switch isEarlierBelow := isEarlier(rows[min(1, len(rows)-1)].getCell(index)); {
	case isEarlierBelow == isEarlierRight:
		return stopsUnclear
	case isEarlierBelow:
		return stopsAcross
	default:
		return stopsDown
	}
}

// transposeSections converts each table of rows from stops across to stops down. Titles keep their order,
// and one between the trips of a table divides it.
func transposeSections(rows []gridRow) []gridRow {
	var result, header, trips []gridRow
	flushTrips := func() {
		if len(trips) > 0 {
			result = append(result, transposeTable(header, trips)...)
		}
		trips = nil
	}
	for _, row := range rows {
		switch {
		case isStopHeader(row) && countCells(row.cells, hasDigitCell) <= countCells(row.cells, isPlaceName):
			flushTrips()
			header = []gridRow{row}
		case isMarkerRow(row) && len(header) == 1 && len(trips) == 0:
			header = append(header, row)
		case len(header) > 0 && (len(row.listFilledIndexes()) > 1 || isTime(row.getFirstFilledCell())):
			trips = append(trips, row)
		default:
			flushTrips()
			result = append(result, row)
		}
	}
	flushTrips()
	return result
}

func hasDigitCell(c gridCell) bool { return hasDigit(c.text) }

// transposeTable returns the columns of a table as rows, with those of the trips' attributes first.
func transposeTable(header, trips []gridRow) []gridRow {
	rows := slices.Concat(header, trips)
	width := 0
	for _, row := range rows {
		width = max(width, len(row.cells))
	}
	var attributeRows, stopRows []gridRow
	for index := range width {
		var column gridRow
		for _, row := range rows {
			column.cells = append(column.cells, row.getCell(index))
		}
		switch {
		case !slices.ContainsFunc(column.cells[len(header):], func(c gridCell) bool { return !isSkipped(c) }):
		case classifyRow(column, false) == stopRow, isPlaceName(column.cells[0]) && len(stopRows) > 0:
			stopRows = append(stopRows, column)
		default:
			attributeRows = append(attributeRows, column)
		}
	}
	opening := gridRow{cells: []gridCell{rows[0].getCell(width)}, beginsBlock: true}
	return slices.Concat([]gridRow{opening}, attributeRows, stopRows)
}
