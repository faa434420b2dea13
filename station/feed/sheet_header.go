package feed

import (
	"iter"
	"slices"
	"strings"

	"wicket/station"
)

// minHeaderColumns is the number of recognized columns that distinguishes a header from a title. It is less than
// a list of rides needs, so that an incomplete header is recognized and its missing column is reported.
const minHeaderColumns = 3

// requiredColumns are the columns that each kind of list needs.
var requiredColumns = map[listKind][]column{
	rideList: {tripColumn, fromColumn, toColumn, departsColumn},
	callList: {tripColumn, stopColumn},
	fareList: {fromColumn, toColumn, fareColumn},
}

// header maps columns to the cells of a sheet's rows.
type header struct {
	cellNumbers [columnCount]int    // from 1, or 0 if the column is absent
	headings    [columnCount]string // as in the sheet
	cellCount   int
	kind        listKind
	typeColumns []typeColumn
	defaults    rowValues // the values that the name of the sheet's tab supplies
}

func (h *header) hasColumn(col column) bool { return h.cellNumbers[col] != 0 }

// findFilledCell returns the cell of row in col, unless it is absent or empty.
func (h *header) findFilledCell(row []cell, col column) (cell, bool) {
	index := h.cellNumbers[col] - 1
	if index < 0 || index >= len(row) || row[index].text == "" {
		return cell{}, false
	}
	return row[index], true
}

// selectFilledCells yields the non-empty cells of row that belong to a column, in column order.
func (h *header) selectFilledCells(row []cell) iter.Seq2[column, cell] {
	return func(yield func(column, cell) bool) {
		for col := range columnCount {
			if filledCell, found := h.findFilledCell(row, col); found && !yield(col, filledCell) {
				return
			}
		}
	}
}

// hasExtraCSVCells reports whether row is from a CSV file and has text after the header's last cell.
func (h *header) hasExtraCSVCells(row []cell) bool {
	extraCells := row[min(h.cellCount, len(row)):]
	return slices.ContainsFunc(extraCells, func(extra cell) bool { return extra.text != "" && !extra.isInWorkbook })
}

// isRepeatedHeader reports whether row is another header, such as one at the top of each printed page.
// It first tests the departure cell for digits, which is cheaper than isHeader.
func (h *header) isRepeatedHeader(row []cell) bool {
	departsCell, found := h.findFilledCell(row, departsColumn)
	return found && !strings.ContainsAny(departsCell.text, "0123456789") && isHeader(listCellTexts(row))
}

// isHeader reports whether texts are the headings of at least minHeaderColumns different columns,
// of which one has a ride's stop or a time. A matrix has none of those.
func isHeader(texts []string) bool {
	columns := map[column]bool{}
	for _, text := range texts {
		if col, found := findColumn(text); found {
			columns[col] = true
		}
	}
	hasListColumn := columns[fromColumn] || columns[toColumn] || columns[departsColumn] || columns[arrivesColumn]
	return len(columns) >= minHeaderColumns && hasListColumn
}

// parseHeader parses the headings of a header row. It reports false if it recorded an error.
func (s *sheetParser) parseHeader(position sourcePosition, tabName string, headings []string) (*header, bool) {
	initialErrorCount := s.errorCount()
	h := &header{cellCount: len(headings)}
	var unknownHeadings []string
	for index, heading := range headings {
		fareType, isTypeColumn := parseTypeHeading(heading)
		isNewType := !slices.ContainsFunc(
			h.typeColumns,
			func(c typeColumn) bool { return c.fareType.id == fareType.id },
		)
		switch col, found := findColumn(heading); {
		case isTypeColumn && isNewType:
			h.typeColumns = append(
				h.typeColumns,
				typeColumn{fareType: fareType, cellIndex: index, heading: sanitizeName(heading)},
			)
			s.checkFareHeading(position, heading)
		case isTypeColumn, !found && heading != "":
			unknownHeadings = append(unknownHeadings, sanitizeName(heading))
		case found && h.hasColumn(col):
			s.fail(position, "%q and %q both give the %s; rename or remove one",
				h.headings[col], heading, col.getHeading(s.Language))
		case found:
			h.cellNumbers[col] = index + 1
			h.headings[col] = sanitizeName(heading)
		}
	}
	unknownHeadings = append(unknownHeadings, h.resolveKind()...)
	if len(unknownHeadings) > 0 {
		s.warn(position, "Wicket does not use these columns: %s", strings.Join(unknownHeadings, ", "))
	}
	h.applyTabName(tabName)
	s.checkHeader(position, h)
	return h, s.errorCount() == initialErrorCount
}

// resolveKind sets h.kind from its columns. It removes those that the kind does not use, and returns their headings.
func (h *header) resolveKind() (unusedHeadings []string) {
	if !h.hasColumn(stopColumn) {
		h.moveColumn(stopNameColumn, stopColumn)
	}
	isViaHeading := strings.ContainsAny(h.headings[stopColumn], "停经")
	if h.hasColumn(toColumn) && !h.hasColumn(fromColumn) && !isViaHeading {
		h.moveColumn(stopColumn, fromColumn)
	}
	hasRideStop := h.hasColumn(fromColumn) || h.hasColumn(toColumn)
	switch {
	case h.hasColumn(stopColumn) && !hasRideStop:
		h.kind = callList
		return nil
	case h.hasColumn(fareColumn) && !h.hasColumn(tripColumn) && !h.hasColumn(departsColumn):
		h.kind = fareList
	}
	for _, col := range []column{stopColumn, stopNameColumn, sequenceColumn} {
		if h.hasColumn(col) {
			unusedHeadings = append(unusedHeadings, h.headings[col])
			h.cellNumbers[col] = 0
		}
	}
	return unusedHeadings
}

// moveColumn gives the cells of source to destination.
func (h *header) moveColumn(source, destination column) {
	h.cellNumbers[destination] = h.cellNumbers[source]
	h.headings[destination] = h.headings[source]
	h.cellNumbers[source] = 0
}

// checkHeader records an error for each column that h lacks or that cannot be used.
func (s *sheetParser) checkHeader(position sourcePosition, h *header) {
	for _, col := range requiredColumns[h.kind] {
		if !h.hasColumn(col) && h.defaults[col] == "" {
			s.fail(position, "no column is headed %q; add it (wicket import --template writes an example)",
				col.getHeading(s.Language))
		}
	}
	if s.readsOnlyFares && h.kind != fareList {
		s.fail(position, "these are trips, but the file should have only fares; import it as the timetable")
	}
	if h.kind == fareList && (h.hasColumn(daysColumn) || h.hasColumn(routeColumn) || h.hasColumn(carrierColumn)) {
		s.fail(position, "a fare table applies to every trip on every day; "+
			"delete its columns for days, routes and carriers, or write the fares in a row for each ride")
	}
	if days := h.defaults[daysColumn]; days != "" && h.kind != fareList {
		s.warn(sourcePosition{file: position.file}, "the tab's name, %q, is taken as the days of its trips", days)
	}
	s.checkFareHeading(position, h.headings[fareColumn])
}

// checkFareHeading records an error if heading is annotated with a foreign currency, as in "Fare (USD)".
func (s *sheetParser) checkFareHeading(position sourcePosition, heading string) {
	match := annotationPattern.FindStringSubmatch(station.NormalizeWidth(heading))
	if match != nil && s.isForeignCurrency(match[1]) {
		s.rejectCurrency(position.withColumn(heading), match[1])
	}
}
