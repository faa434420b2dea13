package feed

import (
	"slices"
	"strings"
	"unicode"

	"github.com/xuri/excelize/v2"
)

// maxGridCells limits a sheet that is not a list, because all of it is held in memory.
const maxGridCells = 1_000_000

// gridCell is a cell with its location in the sheet.
type gridCell struct {
	cell
	rowNumber, columnNumber int        // from 1
	time                    markedTime // if isTime
	isTime                  bool
}

func newGridCell(source cell, rowNumber, columnNumber int) gridCell {
	c := gridCell{cell: source, rowNumber: rowNumber, columnNumber: columnNumber}
	if hasDigit(source.text) {
		parsed, err := parseMarkedTime(source)
		c.time = parsed
		c.isTime = err == nil
	}
	return c
}

// isExcluded reports whether the cell is hidden or struck through.
func (c gridCell) isExcluded() bool { return c.isRowHidden || c.isColumnHidden || c.hasStrikethrough }

// gridRow is a row of a sheet that is not empty, or a column after a transposition.
type gridRow struct {
	cells       []gridCell // the last is not empty
	isAfterGap  bool       // an empty row precedes it
	beginsBlock bool       // it is empty, and only separates two tables
}

// sheetGrid is a sheet that is not a list.
type sheetGrid struct {
	sheet sheetInfo
	rows  []gridRow
}

// appendGridRow copies cells into grid. If they exceed a limit, it records an error and reports false.
func (s *sheetParser) appendGridRow(grid *sheetGrid, rowNumber int, cells []cell) bool {
	length := len(cells)
	for length > 1 && cells[length-1].text == "" {
		length--
	}
	s.gridCellCount += length
	if length >= maxColumns || s.gridCellCount > maxGridCells {
		s.reportGridLimit(sourcePosition{file: grid.sheet.label, row: rowNumber})
		return false
	}
	row := gridRow{cells: make([]gridCell, length)}
	if len(grid.rows) > 0 {
		row.isAfterGap = rowNumber > grid.rows[len(grid.rows)-1].cells[0].rowNumber+1
	}
	for index, source := range cells[:length] {
		row.cells[index] = newGridCell(source, rowNumber, index+1)
	}
	grid.rows = append(grid.rows, row)
	return true
}

func (s *sheetParser) reportGridLimit(position sourcePosition) {
	s.fail(
		position,
		"a table without a list's header may have %d columns, and a file %d such cells; split it",
		maxColumns-1,
		maxGridCells,
	)
}

// getCell returns the cell at index, which is empty beyond the row's end.
func (r gridRow) getCell(index int) gridCell {
	if index >= 0 && index < len(r.cells) {
		return r.cells[index]
	}
	return gridCell{rowNumber: r.cells[0].rowNumber, columnNumber: index + 1}
}

// listFilledIndexes returns the indexes of the cells that have text.
func (r gridRow) listFilledIndexes() []int {
	var indexes []int
	for index, c := range r.cells {
		if c.text != "" {
			indexes = append(indexes, index)
		}
	}
	return indexes
}

// findFirstIndex returns the index of the first cell for which matches is true, or -1.
func (r gridRow) findFirstIndex(matches func(gridCell) bool) int {
	return slices.IndexFunc(r.cells, matches)
}

// getFirstFilledCell returns the first cell that has text, or an empty cell.
func (r gridRow) getFirstFilledCell() gridCell {
	return r.getCell(r.findFirstIndex(func(c gridCell) bool { return c.text != "" }))
}

// joinTexts returns the texts of the row's cells, separated by spaces.
func (r gridRow) joinTexts() string {
	texts := make([]string, len(r.cells))
	for index, c := range r.cells {
		texts[index] = c.text
	}
	return collapseWhitespace(strings.Join(texts, " "))
}

// sheetInfo names the sheet that is being read.
type sheetInfo struct {
	label   string // the file and the tab, for messages
	tabName string // empty for a CSV file
}

// locate returns the position of c, with its column's letters.
func (i sheetInfo) locate(c gridCell) sourcePosition {
	letters, _ := excelize.ColumnNumberToName(c.columnNumber) // A number out of range leaves the column unnamed.
	return sourcePosition{file: i.label, row: c.rowNumber, column: letters}
}

func hasLetter(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }

func hasDigit(text string) bool { return strings.ContainsFunc(text, unicode.IsDigit) }

// readGrids reads the fare tables and then the matrices of s.grids, and reports whether there are any.
// hasList says that another sheet is a list, beside which an unlabelled table is more likely to be a remark.
func (s *sheetParser) readGrids(hasList bool) (hasTable bool) {
	for _, grid := range s.grids {
		rows, hasFareTable := s.readFareTables(grid.sheet, grid.rows)
		mayHaveMatrix := !s.readsOnlyFares && (!hasList || hasMatrixLabel(rows))
		hasMatrix := mayHaveMatrix && s.readMatrices(grid.sheet, rows)
		switch {
		case hasMatrix:
		case hasFareTable:
			s.rejectUnreadAmounts(grid.sheet, rows)
		default:
			s.warn(sourcePosition{file: grid.sheet.label}, "no row names the columns; the sheet is left out")
		}
		hasTable = hasTable || hasFareTable || hasMatrix
	}
	return hasTable
}

// hasMatrixLabel reports whether rows have a label for stops or trips, and a time that cannot be an amount.
func hasMatrixLabel(rows []gridRow) bool {
	hasLabel := func(row gridRow) bool {
		kind := findAttribute(row.getFirstFilledCell().text)
		return kind == stopAttribute || kind == nameAttribute
	}
	hasColonTime := func(row gridRow) bool {
		return slices.ContainsFunc(
			row.cells,
			func(c gridCell) bool { return c.isTime && strings.Contains(c.text, ":") },
		)
	}
	return slices.ContainsFunc(rows, hasLabel) && slices.ContainsFunc(rows, hasColonTime)
}
