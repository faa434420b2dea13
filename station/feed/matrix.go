package feed

import (
	"slices"
	"strings"
)

// matrixBlock is one table of a sheet, with stops down and trips across.
type matrixBlock struct {
	headings []gridRow // the rows with the trips' attributes, above or below the stops
	stopRows []gridRow
	context  matrixContext
}

// matrixContext is what the titles above a block, and the sheet's name, say about it.
type matrixContext struct {
	days    dayHeading
	hasDays bool
	season  dateSpan
	// unclearTitle is a title that mentions days in a way that cannot be read, or an empty cell.
	unclearTitle gridCell
	// needsDays says that an earlier block had several day headings, so that no days apply by default.
	needsDays bool
	// hasOwnDays says that days were named after the previous block.
	hasOwnDays bool
	// lastTitle is the latest title after the previous block, or the tab's name.
	lastTitle gridCell
}

// matrixReader reads the matrices of one sheet.
type matrixReader struct {
	*sheetParser
	sheet  sheetInfo
	legend legend

	context     matrixContext
	blocks      []*matrixBlock
	block       *matrixBlock // the one that is being read, or nil
	isAfterGap  bool         // an empty row precedes the next row of the table
	isAfterText bool         // a row of text does
	stopLabels  map[string]bool
}

// readMatrices adds the trips of the matrices in rows to s.trips, and reports whether there are any.
func (s *sheetParser) readMatrices(sheet sheetInfo, rows []gridRow) bool {
	if !hasTimeTable(rows) {
		return false
	}
	m := &matrixReader{sheetParser: s, sheet: sheet, legend: legend{}}
	rows = m.extractLegend(rows)
	layout := s.Language.T("stops down and trips across")
	direction, header := findOrientation(rows)
	if direction == stopsUnclear {
		s.fail(sheet.locate(header.cells[0]), "either the rows or the columns could be the stops; "+
			"write Stop in this cell if the rows are, or give each trip a number if the columns are")
		return true
	}
	if direction == stopsAcross {
		layout = s.Language.T("stops across and trips down")
		widest := slices.MaxFunc(rows, func(a, b gridRow) int { return len(a.cells) - len(b.cells) })
		if len(widest.cells)*len(rows) > maxGridCells {
			s.reportGridLimit(sourcePosition{file: sheet.label})
			return true
		}
		rows = transposeSections(rows)
	}
	m.context.applyTitle(gridCell{cell: cell{text: sheet.tabName}}, sheet.tabName)
	for index := range rows {
		m.scanRow(rows[index:])
	}
	m.blocks = slices.DeleteFunc(m.blocks, func(block *matrixBlock) bool { return len(block.stopRows) == 0 })
	for _, block := range m.blocks {
		m.readBlock(block)
	}
	if len(m.blocks) > 0 {
		s.addLayout(layout, sheet.label)
	}
	return len(m.blocks) > 0
}

// hasTimeTable reports whether rows have two times in one row or one column.
func hasTimeTable(rows []gridRow) bool {
	hasTime := map[int]bool{} // by column index
	for _, row := range rows {
		rowHasTime := false
		for index, c := range row.cells {
			if !isTime(c) {
				continue
			}
			if rowHasTime || hasTime[index] {
				return true
			}
			rowHasTime = true
			hasTime[index] = true
		}
	}
	return false
}

// extractLegend adds the footnotes in rows to m.legend, and returns the other rows.
func (m *matrixReader) extractLegend(rows []gridRow) []gridRow {
	usedMarks := listUsedMarks(rows)
	return slices.DeleteFunc(slices.Clone(rows), func(row gridRow) bool {
		footnotes := parseLegendRow(row, usedMarks)
		for _, note := range footnotes {
			m.legend.add(note[0], note[1])
		}
		return len(footnotes) > 0
	})
}

// rowKind is the role of a row in a matrix.
type rowKind int

const (
	textRow rowKind = iota
	headingRow
	stopRow
)

// classifyRow returns the role of row. followsStop says that the previous row is a stop's.
func classifyRow(row gridRow, followsStop bool) rowKind {
	values := slices.DeleteFunc(slices.Clone(row.cells), isSkipped)
	if len(values) == 0 {
		return textRow
	}
	label := values[0]
	if len(values) == 1 {
		// One word right of the first column is the heading of the trip below it.
		isHeading := label.columnNumber > 1 && len(row.listFilledIndexes()) == 1 && !strings.Contains(label.text, " ")
		if _, isDays := parseDayHeading(label.text); isHeading || isDays && label.columnNumber > 1 {
			return headingRow
		}
		return textRow
	}
	kind := findAttribute(label.text)
	isMarker := func(c gridCell) bool { return parseMarker(c.text) != bothSides }
	nameIndex := slices.IndexFunc(values, func(c gridCell) bool { return isStopName(c) || isMarker(c) })
	hasNamedTimes := nameIndex >= 0 && slices.ContainsFunc(values[nameIndex+1:], isTime)
	hasOnlyMarkers := countCells(values[1:], isMarker) == len(values)-1 // as at a stop at which no trip calls
	hasDate := label.columnNumber == 1 && dateRangePattern.MatchString(strings.ToLower(values[1].text))
	switch {
	case slices.ContainsFunc(values, isExplicitTime) && kind != unusedAttribute:
		return stopRow
	case hasNamedTimes && (kind == noAttribute || kind == stopAttribute && followsStop):
		return stopRow
	case kind == noAttribute && label.columnNumber == 1 && hasOnlyMarkers, kind == noAttribute && hasDate:
		return textRow
	default:
		return headingRow
	}
}

// scanRow adds the first of rows to the current block, or begins another with it.
func (m *matrixReader) scanRow(rows []gridRow) {
	row := rows[0]
	m.isAfterGap = m.isAfterGap || row.isAfterGap
	hasStops := m.block != nil && len(m.block.stopRows) > 0
	if row.beginsBlock {
		m.block = nil
		return
	}
	switch classifyRow(row, hasStops && !m.isAfterGap) {
	case textRow:
		m.scanText(row)
		return
	case headingRow:
		if hasStops && !m.isTrailingHeading(rows) {
			m.endBlock()
		}
		m.beginBlock()
		m.block.headings = append(m.block.headings, row)
	case stopRow:
		label := parseStopLabel(row, row.findFirstIndex(isExplicitTime), nil)
		isRestart := m.stopLabels[strings.ToLower(label.name)] && label.side != departureSide
		if hasStops && (m.isAfterGap && m.isAfterText || (m.isAfterGap || m.isAfterText) && isRestart) {
			m.endBlock()
		}
		m.beginBlock()
		if len(m.block.stopRows) == 0 {
			m.block.context = m.context
			m.context.hasOwnDays = false
			m.context.lastTitle = gridCell{}
		}
		m.block.stopRows = append(m.block.stopRows, row)
		m.stopLabels[strings.ToLower(label.name)] = true
	}
	m.isAfterGap = false
	m.isAfterText = false
}

func (m *matrixReader) beginBlock() {
	if m.block == nil {
		m.block = &matrixBlock{}
		m.blocks = append(m.blocks, m.block)
		m.stopLabels = map[string]bool{}
	}
}

// endBlock ends the current block. Its days apply to the next one too, if it has a single heading for them.
func (m *matrixReader) endBlock() {
	for _, heading := range m.block.headings {
		dayCells := slices.DeleteFunc(slices.Clone(heading.cells), func(c gridCell) bool {
			_, isDays := parseDayHeading(c.text)
			return !isDays
		})
		if len(dayCells) == 0 || findAttribute(heading.getFirstFilledCell().text) == notesAttribute {
			continue
		}
		if len(dayCells) == 1 && findAttribute(heading.getFirstFilledCell().text) != daysAttribute {
			m.context.applyTitle(dayCells[0], dayCells[0].text)
			m.context.hasOwnDays = false
			m.context.lastTitle = gridCell{}
		} else {
			m.context.needsDays = true
		}
	}
	m.block = nil
}

// isTrailingHeading reports whether the first of rows, a heading after some stops, belongs to those stops.
func (m *matrixReader) isTrailingHeading(rows []gridRow) bool {
	kind := findAttribute(rows[0].getFirstFilledCell().text)
	isRepeated := slices.ContainsFunc(m.block.headings, func(heading gridRow) bool {
		return findAttribute(heading.getFirstFilledCell().text) == kind
	})
	for _, row := range rows[1:min(len(rows), maxTitleRows)] {
		switch classifyRow(row, false) {
		case stopRow:
			// A row without a known label among the stops is one of them, with invalid times.
			isInvalidStop := kind == noAttribute && rows[0].cells[0].text != "" && !m.isAfterGap && !m.isAfterText &&
				!m.stopLabels[strings.ToLower(parseStopLabel(row, row.findFirstIndex(isExplicitTime), nil).name)]
			return isInvalidStop && hasDigit(rows[0].joinTexts())
		case textRow:
			return !m.isAfterGap && !m.isAfterText && !isRepeated && kind != noAttribute
		case headingRow:
			if row.isAfterGap || findAttribute(row.getFirstFilledCell().text) == nameAttribute {
				return !m.isAfterGap && !m.isAfterText && !isRepeated && kind != noAttribute && kind != nameAttribute
			}
		}
	}
	return true
}

// scanText applies a row of text to the blocks after it. Days end the current block.
func (m *matrixReader) scanText(row gridRow) {
	first := row.getFirstFilledCell()
	if first.isExcluded() || findAttribute(first.text) != noAttribute {
		return
	}
	isStopWithoutTimes := len(row.listFilledIndexes()) > 1 &&
		!slices.ContainsFunc(row.cells[first.columnNumber:], isStopName) &&
		!dateRangePattern.MatchString(row.joinTexts())
	m.isAfterText = m.isAfterText || !isStopWithoutTimes
	parsed := parseTitle(row.joinTexts())
	if parsed.hasDays && m.block != nil && len(m.block.stopRows) > 0 {
		m.endBlock()
	}
	m.context.applyTitle(first, row.joinTexts())
	isUnderstood := parsed.hasDays || parsed.season != dateSpan{}
	if !isUnderstood && len(m.blocks) > 0 && len(m.blocks[0].stopRows) > 0 && first.text != "" {
		m.warn(m.sheet.locate(first), "%q has no times, and is not used", sanitizeName(row.joinTexts()))
	}
}

// applyTitle updates x with text, which is in c.
func (x *matrixContext) applyTitle(c gridCell, text string) {
	parsed := parseTitle(text)
	if parsed.hasDays {
		if parsed.days.isException && x.hasDays {
			parsed.days.service = intersectServices(parsed.days.service, x.days.service)
		}
		*x = matrixContext{days: parsed.days, hasDays: true, hasOwnDays: true, season: x.season}
	}
	if parsed.season != (dateSpan{}) {
		x.season = parsed.season
	}
	c.text = text
	if text != "" {
		x.lastTitle = c
	}
	if parsed.isUnclear {
		x.unclearTitle = c
	}
}

// stopLabel is the cells before the times of a stop's row.
type stopLabel struct {
	name string // empty if the row continues the stop above
	side callSide
	cell gridCell
}

// parseStopLabel parses the cells of row before endIndex, or all if that is negative, except the ignored columns.
// Several names, such as a town's and a stop's, are joined.
func parseStopLabel(row gridRow, endIndex int, isIgnored map[int]bool) stopLabel {
	label := stopLabel{cell: row.getFirstFilledCell()}
	var names []string
	for index, c := range row.cells {
		isInLabel := endIndex < 0 || index < endIndex
		side := parseMarker(c.text)
		switch {
		case isIgnored[index]:
		case isInLabel && isStopName(c) && (side == bothSides || len(names) == 0):
			name, nameSide := splitMarker(c.text)
			names = append(names, name)
			label.side = max(label.side, nameSide)
			label.cell = c
		case side != bothSides:
			label.side = side
		}
	}
	label.name = strings.Join(slices.Compact(names), ", ")
	return label
}
