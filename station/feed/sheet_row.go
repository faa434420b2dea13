package feed

import (
	"cmp"
	"strings"

	"wicket/station/timetable"
)

// rowValues is the text of a row, indexed by column.
type rowValues [columnCount]string

// rowContext is what a row may inherit from the previous row.
type rowContext struct {
	values     rowValues
	isExcluded bool
}

// rowSource locates a row and its cells, for messages.
type rowSource struct {
	position sourcePosition
	header   *header
}

// getCellPosition returns the position of the row's cell in col. An absent column is named by its default heading.
func (r rowSource) getCellPosition(col column) sourcePosition {
	return r.position.withColumn(cmp.Or(r.header.headings[col], col.String()))
}

// sheetRow is a row whose cells have been assigned to columns, but not parsed yet.
type sheetRow struct {
	rowSource
	values rowValues
	cells  []cell // valid only while the row is read
}

// callKey identifies a visit of a trip.
type callKey struct {
	stopIndex  int32
	callNumber int // from 1, or 0 if the row has none
}

// ride is a parsed row.
type ride struct {
	rowSource
	from, to callKey
	departs  timetable.Seconds
	arrives  timetable.Seconds // noTime if the row has none
	rowFares
}

// readRow reads cells, a row under h. It fills in omitted values from previous, and then updates previous.
func (s *sheetParser) readRow(position sourcePosition, h *header, cells []cell, previous *rowContext) {
	row := &sheetRow{rowSource: rowSource{position: position, header: h}, cells: cells}
	filledCount, conversionErrors := s.convertCells(row, cells)
	keyText := row.values[fromColumn] + row.values[toColumn] + row.values[departsColumn] + row.values[stopColumn]
	if filledCount <= 1 || keyText == "" {
		s.warn(position, "the row names no ride; it is left out")
		return
	}
	if h.hasExtraCSVCells(cells) {
		s.fail(position,
			"the row has more cells than the header; put quotation marks around a cell that holds the separator")
		return
	}

	row.values.inheritColumns(&h.defaults, fromColumn, daysColumn)
	row.values.inheritFromPrevious(&previous.values, h.kind)
	if previous.isExcluded {
		row.values.inheritFromExcluded(&previous.values)
	}
	isExcluded, struckHeading := h.isExcluded(cells)
	*previous = rowContext{values: row.values, isExcluded: isExcluded}
	if isExcluded {
		s.recordExcludedRow(row)
		return
	}

	initialErrorCount := s.errorCount()
	if struckHeading != "" {
		s.fail(position.withColumn(struckHeading),
			"only part of the row is struck through; strike through all of it or none")
	}
	for col := range columnCount {
		if err := conversionErrors[col]; err != nil {
			s.fail(row.getCellPosition(col), "%v", err)
		}
	}
	if s.errorCount() > initialErrorCount {
		return
	}
	switch h.kind {
	case rideList:
		s.readRideRow(row)
	case callList:
		s.readCallRow(row)
	case fareList:
		s.readFareRow(row)
	}
}

// readRideRow adds the ride in row to its trip.
func (s *sheetParser) readRideRow(row *sheetRow) {
	parsedRide, ok := s.parseRide(row)
	if !ok {
		return
	}
	if trip, ok := s.findOrAddTrip(row); ok {
		trip.rides = append(trip.rides, parsedRide)
		s.mergeTripValues(trip, row, parsedRide.from.stopIndex)
	}
}

// requireValues reports whether row has a value in each of columns. Otherwise it records an error.
func (s *sheetParser) requireValues(row *sheetRow, columns ...column) bool {
	for _, col := range columns {
		if normalizeName(row.values[col]) == "" {
			s.fail(row.getCellPosition(col), "it is empty; fill it in")
			return false
		}
	}
	return true
}

// convertCells sets row.values from cells, and returns the number of non-empty values. A cell that cannot be
// converted keeps its displayed text. Its error is returned and not recorded, because the row may be excluded.
func (s *sheetParser) convertCells(row *sheetRow, cells []cell) (filledCount int, errs [columnCount]error) {
	for col, source := range row.header.selectFilledCells(cells) {
		value, err := s.convertCell(row.getCellPosition(col), source, col)
		if err != nil {
			value = source.text
		}
		row.values[col] = value
		errs[col] = err
		filledCount++
	}
	return filledCount, errs
}

// inheritFromPrevious fills in the values that a row omits because it continues the trip of the previous row.
func (v *rowValues) inheritFromPrevious(previous *rowValues, kind listKind) {
	if v[tripColumn] == "" {
		v.inheritColumns(previous, tripColumn, runColumn)
	}
	if v[tripColumn] != previous[tripColumn] || kind == callList {
		return
	}
	v.inheritColumns(previous, fromColumn)
	if v[fromColumn] == previous[fromColumn] {
		v.inheritColumns(previous, departsColumn)
	}
}

// inheritColumns copies from source each of columns that is empty in v.
func (v *rowValues) inheritColumns(source *rowValues, columns ...column) {
	for _, col := range columns {
		v[col] = cmp.Or(v[col], source[col])
	}
}

// parseRide parses the values of row that describe its ride. It reports false if it recorded an error.
func (s *sheetParser) parseRide(row *sheetRow) (*ride, bool) {
	initialErrorCount := s.errorCount()
	if !s.requireValues(row, requiredColumns[rideList]...) {
		return nil, false
	}
	parsedRide := &ride{
		rowSource: row.rowSource,
		from:      s.parseCallKey(row, fromColumn, fromNameColumn, fromCallColumn),
		to:        s.parseCallKey(row, toColumn, toNameColumn, toCallColumn),
		departs:   s.parseValue(row, departsColumn, parseClockTime),
		arrives:   s.parseOptionalValue(row, arrivesColumn, noTime, parseClockTime),
		rowFares:  s.parseRowFares(row),
	}
	s.readTimeZone(row)
	return parsedRide, s.errorCount() == initialErrorCount
}

// parseCallKey parses the origin or the destination of row, and adds its stop to the timetable if that is new.
func (s *sheetParser) parseCallKey(row *sheetRow, idColumn, nameColumn, callColumn column) callKey {
	return callKey{
		stopIndex:  s.findOrAddStop(row.getCellPosition(idColumn), row.values[idColumn], row.values[nameColumn]),
		callNumber: s.parseOptionalValue(row, callColumn, 0, parseCallNumber),
	}
}

// readTimeZone gives the timetable the time zone of row, if it has one. All rows must agree.
func (s *sheetParser) readTimeZone(row *sheetRow) {
	timeZone := row.values[timeZoneColumn]
	if timeZone == "" || timeZone == s.timetable.TimeZone {
		return
	}
	if s.timetable.TimeZone != "" || !isValidTimeZone(timeZone) {
		s.fail(row.getCellPosition(timeZoneColumn),
			"%q cannot be used; give one zone for the whole file, such as Asia/Shanghai", timeZone)
	}
	s.timetable.TimeZone = cmp.Or(s.timetable.TimeZone, strings.Clone(timeZone))
}

// parseValue applies parse to the value of row in col, and records any error.
func (s *sheetParser) parseValue[T any](row *sheetRow, col column, parse func(string) (T, error)) T {
	value, err := parse(row.values[col])
	if err != nil {
		s.fail(row.getCellPosition(col), "%v", err)
	}
	return value
}

// parseOptionalValue is parseValue, but returns defaultValue for a blank cell.
func (s *sheetParser) parseOptionalValue[T any](
	row *sheetRow, col column, defaultValue T, parse func(string) (T, error),
) T {
	if isBlank(row.values[col]) {
		return defaultValue
	}
	return s.parseValue(row, col, parse)
}
