package feed

import (
	"slices"
	"strings"
	"unicode/utf8"
)

// blockLayout is the meaning of a block's rows and columns.
type blockLayout struct {
	context     matrixContext
	tripIndexes []int // the columns that have times
	stops       []stopLabel
	// attributes has, for each attribute, the cell that applies to each of tripIndexes.
	attributes [attributeCount][]gridCell
	noteRows   [][]gridCell
}

// getAttribute returns the cell with the attribute kind of the trip at tripIndex. It is empty if there is none.
func (l *blockLayout) getAttribute(kind attribute, tripIndex int) gridCell {
	if l.attributes[kind] == nil {
		return gridCell{}
	}
	return l.attributes[kind][tripIndex]
}

// readBlock adds the trips of block to m.trips.
func (m *matrixReader) readBlock(block *matrixBlock) {
	initialErrorCount := m.errorCount()
	m.promoteNumberRow(block)
	block.stopRows = slices.DeleteFunc(block.stopRows, m.excludeRow)
	isIgnored := m.findIgnoredColumns(block)
	layout := &blockLayout{context: block.context, tripIndexes: findTripColumns(block.stopRows, isIgnored)}
	if len(layout.tripIndexes) == 0 {
		return
	}
	m.readStopLabels(block, layout, isIgnored)
	for _, heading := range block.headings {
		if !m.excludeRow(heading) {
			m.readHeading(layout, heading)
		}
	}
	if unclear := layout.context.unclearTitle; unclear.text != "" {
		m.fail(m.sheet.locate(unclear), "%q does not name days, or could mean two things; "+
			"write daily, Mon-Fri, 1,3,5, 2027-02-01 or 2027-02-01..2027-02-28, and perhaps except 2027-02-06",
			sanitizeName(unclear.text))
	}
	if m.errorCount() == initialErrorCount {
		m.readTrips(block, layout)
	}
}

// promoteNumberRow makes the first row of block a heading if it has plain numbers, where the others have
// times with a separator or a leading zero.
func (m *matrixReader) promoteNumberRow(block *matrixBlock) {
	first := block.stopRows[0]
	isPadded := func(c gridCell) bool { return isExplicitTime(c) || isTime(c) && strings.HasPrefix(c.text, "0") }
	if len(block.stopRows) < 2 || slices.ContainsFunc(first.cells, isPadded) {
		return
	}
	const paddedLength = 4
	hasShortNumber := slices.ContainsFunc(
		first.cells,
		func(c gridCell) bool { return isTime(c) && len(c.text) < paddedLength },
	)
	if slices.ContainsFunc(block.stopRows[1].cells, isExplicitTime) ||
		hasShortNumber && slices.ContainsFunc(block.stopRows[1].cells, isPadded) {
		block.headings = append(block.headings, first)
		block.stopRows = block.stopRows[1:]
	}
}

// excludeRow reports whether every filled cell of row is hidden or struck through, and records the row if so.
func (m *matrixReader) excludeRow(row gridRow) bool {
	if slices.ContainsFunc(row.cells, func(c gridCell) bool { return !isSkipped(c) && !c.isExcluded() }) {
		return false
	}
	first := row.getFirstFilledCell()
	if kind := findAttribute(first.text); kind == daysAttribute || kind == notesAttribute || kind == seatsAttribute {
		m.fail(
			m.sheet.locate(first),
			"it is hidden or struck through but decides what is on sale; restore it or delete it",
		)
	}
	m.warn(m.sheet.locate(first), "%q is hidden or struck through, and is left out", sanitizeName(first.text))
	return true
}

// findIgnoredColumns returns the columns whose heading, such as "km", says that they have neither names nor times.
func (m *matrixReader) findIgnoredColumns(block *matrixBlock) map[int]bool {
	isIgnored := map[int]bool{}
	for _, heading := range block.headings {
		hasStopHeading := slices.ContainsFunc(
			heading.cells,
			func(c gridCell) bool { return findAttribute(c.text) == stopAttribute },
		)
		firstIndex := heading.findFirstIndex(func(c gridCell) bool { return c.text != "" })
		for index, c := range heading.cells {
			kind := findAttribute(c.text)
			hasValues := slices.ContainsFunc(
				block.stopRows,
				func(row gridRow) bool { return row.getCell(index).text != "" },
			)
			isColumnHeading := index > firstIndex || hasStopHeading ||
				!slices.ContainsFunc(block.stopRows, func(row gridRow) bool { return isStopName(row.getCell(index)) })
			if (kind == unusedAttribute || kind == gateAttribute || kind == notesAttribute) && hasValues &&
				isColumnHeading {
				isIgnored[index] = true
				m.warn(m.sheet.locate(c), "Wicket does not use these columns: %s", sanitizeName(c.text))
			}
		}
	}
	for _, heading := range block.headings {
		for index := range heading.cells {
			if isIgnored[index] {
				heading.cells[index].text = ""
			}
		}
	}
	return isIgnored
}

// findTripColumns returns the indexes of the columns that have a time after a row's name, in ascending order.
func findTripColumns(rows []gridRow, isIgnored map[int]bool) []int {
	nameIndex := -1
	for _, row := range rows {
		if index := row.findFirstIndex(isStopName); index >= 0 && (nameIndex < 0 || index < nameIndex) {
			nameIndex = index
		}
	}
	var indexes []int
	for _, row := range rows {
		for index, c := range row.cells {
			if index > nameIndex && !isIgnored[index] && isTime(c) {
				indexes = append(indexes, index)
			}
		}
	}
	slices.Sort(indexes)
	return slices.Compact(indexes)
}

// readStopLabels sets layout.stops, and checks the cells beside them.
func (m *matrixReader) readStopLabels(block *matrixBlock, layout *blockLayout, isIgnored map[int]bool) {
	firstTripIndex := layout.tripIndexes[0]
	for rowIndex, row := range block.stopRows {
		label := parseStopLabel(row, firstTripIndex, isIgnored)
		if rowIndex > 0 && label.continues(layout.stops[rowIndex-1]) {
			label.name = layout.stops[rowIndex-1].name
		}
		label.name = strings.TrimLeft(label.name, dittoCharacters)
		if label.name == "" {
			m.fail(m.sheet.locate(label.cell), "these times have no stop; write its name beside or above them")
		}
		layout.stops = append(layout.stops, label)
		m.checkTimeCells(row, label, layout.tripIndexes, isIgnored)
	}
}

// dittoCharacters may precede a stop's name, in place of the town of the stop above.
const dittoCharacters = "-– "

// continues reports whether l is the departure row of previous, and omits all or the start of its name.
func (l stopLabel) continues(previous stopLabel) bool {
	name := strings.TrimLeft(l.name, dittoCharacters)
	isAbbreviated := name == "" || name != l.name && strings.HasSuffix(previous.name, name)
	return isAbbreviated && l.side == departureSide && previous.side == arrivalSide
}

// checkTimeCells records an error for each cell of row that is among the times but is not one.
func (m *matrixReader) checkTimeCells(row gridRow, label stopLabel, tripIndexes []int, isIgnored map[int]bool) {
	for index, c := range row.cells {
		if c.isTime || isSkipped(c) || isIgnored[index] || c.isExcluded() {
			continue
		}
		_, isTripColumn := slices.BinarySearch(tripIndexes, index)
		isLabel := parseMarker(c.text) != bothSides || c.text == label.cell.text ||
			index < tripIndexes[0] && !isMistypedTime(c)
		if isTripColumn || !isLabel {
			m.fail(m.sheet.locate(c), "%v", newInvalidTimeError(c.text))
		} else if hasDigit(c.text) && !isStopName(c) && c.columnNumber > label.cell.columnNumber {
			m.warn(m.sheet.locate(c), "%q is neither a name nor a time, and is not used", c.text)
		}
	}
}

// isMistypedTime reports whether c, which is not a time, has the digits and the colon of one.
func isMistypedTime(c gridCell) bool { return hasDigit(c.text) && strings.Contains(c.text, ":") }

// readHeading adds the attribute in row to layout.
func (m *matrixReader) readHeading(layout *blockLayout, row gridRow) {
	firstTripIndex := layout.tripIndexes[0]
	kind := noAttribute
	var leadingValue gridCell // the last text before the trips that is not a label
	for _, c := range row.cells[:min(len(row.cells), firstTripIndex)] {
		switch labelKind := findAttribute(c.text); {
		case labelKind != noAttribute && (kind == noAttribute || kind == stopAttribute):
			kind = labelKind
		case labelKind == noAttribute && !isSkipped(c):
			leadingValue = c
		}
	}
	values := slices.DeleteFunc(slices.Clone(row.cells[min(len(row.cells), firstTripIndex):]), isSkipped)
	if kind == noAttribute || kind == stopAttribute {
		layout.context.applyTitle(leadingValue, leadingValue.text)
		if len(values) == 0 {
			return
		}
		kind = m.inferAttribute(layout, values, leadingValue)
		leadingValue = gridCell{}
	}
	cells := selectTripCells(layout, row, kind, leadingValue)
	switch {
	case kind == noAttribute, kind == unusedAttribute:
	case kind == notesAttribute, kind == daysAttribute && layout.attributes[kind] != nil:
		layout.noteRows = append(layout.noteRows, selectTripCells(layout, row, notesAttribute, gridCell{}))
	case kind == nameAttribute && layout.attributes[kind] != nil && layout.attributes[routeAttribute] == nil:
		layout.attributes[routeAttribute] = layout.attributes[kind]
		layout.attributes[kind] = cells
	default:
		layout.attributes[kind] = cells
	}
}

// inferAttribute returns the attribute of a row without a known label, from its values. unknownLabel may be empty.
// If the row cannot be understood, it records an error and returns noAttribute.
func (m *matrixReader) inferAttribute(layout *blockLayout, values []gridCell, unknownLabel gridCell) attribute {
	areAll := func(matches func(gridCell) bool) bool { return countCells(values, matches) == len(values) }
	isDays := func(c gridCell) bool { return parseTitle(c.text).hasDays }
	isMark := func(c gridCell) bool { return m.legend[c.text] != "" }
	isShort := func(c gridCell) bool { return utf8.RuneCountInString(c.text) <= maxMarkLength }
	mentionsDays := func(c gridCell) bool { return isDays(c) || parseTitle(c.text).isUnclear }
	isComplete := len(values) >= len(layout.tripIndexes)
	switch {
	case areAll(isMark):
		return notesAttribute
	case slices.ContainsFunc(values, mentionsDays):
		return daysAttribute
	case areAll(func(c gridCell) bool { return periodPattern.MatchString(c.text) }):
		return periodAttribute
	case slices.ContainsFunc(values, isMistypedTime):
		invalid := values[slices.IndexFunc(values, isMistypedTime)]
		m.fail(m.sheet.locate(invalid), "%v", newInvalidTimeError(invalid.text))
		return noAttribute
	case areAll(func(c gridCell) bool { return parseMarker(c.text) != bothSides && len(c.text) > 1 }):
	case isComplete && layout.attributes[nameAttribute] == nil:
		return nameAttribute
	case unknownLabel.text == "" && areAll(isShort):
		return notesAttribute
	case len(values) == 1 && unknownLabel.text == "":
		return unusedAttribute // a title above the times
	}
	m.fail(
		m.sheet.locate(values[0]),
		"it is not clear what %q says about a trip; "+
			"label its row or column Trip, Days, Notes, Seats, Carrier, Gate or Route, or delete it",
		sanitizeName(values[0].text),
	)
	return noAttribute
}

// selectTripCells returns the cell of row that applies to each trip. A heading for days or AM and PM spans the
// trips up to the next heading. So does the only value of a row, unless it is a name or a note.
func selectTripCells(layout *blockLayout, row gridRow, kind attribute, leadingValue gridCell) []gridCell {
	firstTripIndex := layout.tripIndexes[0]
	valueCount := countCells(
		row.cells[min(len(row.cells), firstTripIndex):],
		func(c gridCell) bool { return c.text != "" },
	)
	isSingleValue := valueCount == 0 || valueCount == 1 && row.getCell(firstTripIndex).text != ""
	// Under a title with days, a row that is labelled Days has exceptions for single trips.
	hasExceptions := layout.context.hasDays && findAttribute(row.getFirstFilledCell().text) == daysAttribute
	spans := kind == daysAttribute && !hasExceptions || kind == periodAttribute ||
		isSingleValue && kind != notesAttribute && kind != daysAttribute
	cells := make([]gridCell, len(layout.tripIndexes))
	current := leadingValue
	nextIndex := firstTripIndex
	for tripIndex, columnIndex := range layout.tripIndexes {
		for ; nextIndex <= columnIndex; nextIndex++ {
			if c := row.getCell(nextIndex); c.text != "" || !spans {
				current = c
			}
		}
		if !isSkipped(current) {
			cells[tripIndex] = current
		}
	}
	return cells
}
