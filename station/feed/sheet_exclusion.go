package feed

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// essentialColumns determine what is on sale, so it is an error if a sheet has one only as a hidden column.
var essentialColumns = []column{
	tripColumn, fromColumn, toColumn, departsColumn, fareColumn, seatsColumn, daysColumn, runColumn, timeZoneColumn,
}

// readVisibleHeader parses row as a header without its hidden columns, and warns of the hidden columns that
// would have been used. It reports false if it recorded an error.
func (s *sheetParser) readVisibleHeader(position sourcePosition, tabName string, row []cell) (*header, bool) {
	headings := listCellTexts(row)
	visibleColumns := map[column]bool{}
	for index, heading := range headings {
		if row[index].isColumnHidden {
			headings[index] = ""
		} else if col, found := findColumn(heading); found {
			visibleColumns[col] = true
		}
	}
	var hiddenHeadings []string
	for _, headerCell := range row {
		col, found := findColumn(headerCell.text)
		if !found || !headerCell.isColumnHidden {
			continue
		}
		heading := sanitizeName(headerCell.text)
		if !visibleColumns[col] && slices.Contains(essentialColumns, col) {
			s.fail(position.withColumn(heading),
				"the column is hidden but decides what is on sale; unhide it or delete it")
			return nil, false
		}
		hiddenHeadings = append(hiddenHeadings, heading)
	}
	if len(hiddenHeadings) > 0 {
		s.warn(position, "these columns are hidden and are left out: %s", strings.Join(hiddenHeadings, ", "))
	}
	return s.parseHeader(position, tabName, headings)
}

// isExcluded reports whether row is hidden or struck through. It returns the heading of a struck cell
// if only part of the row is struck. A merged cell belongs to several rows, so it need not be struck.
func (h *header) isExcluded(row []cell) (isExcluded bool, struckHeading string) {
	if row[0].isRowHidden {
		return true, ""
	}
	hasPlainCell := false
	for col, filledCell := range h.selectFilledCells(row) {
		if filledCell.hasStrikethrough {
			struckHeading = cmp.Or(struckHeading, h.headings[col])
		} else if !filledCell.isMerged {
			hasPlainCell = true
		}
	}
	if hasPlainCell {
		return false, struckHeading
	}
	return struckHeading != "", ""
}

// inheritFromExcluded fills in the values that an excluded row specified for its entire trip, such as the days.
func (v *rowValues) inheritFromExcluded(excluded *rowValues) {
	isSameTrip := strings.EqualFold(v[tripColumn], excluded[tripColumn]) && v[runColumn] == excluded[runColumn]
	if !isSameTrip || v[daysColumn] != "" && v[daysColumn] != excluded[daysColumn] {
		return
	}
	v.inheritColumns(excluded, seatsColumn, daysColumn, carrierColumn, routeColumn)
	if v[fromColumn] == excluded[fromColumn] {
		v.inheritColumns(excluded, gateColumn)
	}
}

func (s *sheetParser) recordExcludedRow(row *sheetRow) {
	description := fmt.Sprintf("%d (%s)", row.position.row, sanitizeName(row.values[tripColumn]))
	s.excludedRows = append(s.excludedRows, description)
}

// reportExcludedRows warns of the excluded rows of the sheet that was just read, and resets the list.
func (s *sheetParser) reportExcludedRows(sheetName string) {
	if len(s.excludedRows) > 0 {
		s.warn(sourcePosition{file: sheetName}, "rows that are hidden or struck through are left out, %d in all: %s",
			len(s.excludedRows), strings.Join(s.excludedRows, ", "))
	}
	s.excludedRows = nil
}
