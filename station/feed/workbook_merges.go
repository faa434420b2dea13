package feed

import (
	"fmt"
	"regexp"

	"github.com/xuri/excelize/v2"
)

// mergeCellPattern matches a merged range in a worksheet's XML. Its groups are the names of the first and last cells.
var mergeCellPattern = regexp.MustCompile(`mergeCell\s+ref=["']([A-Z]+\d+):([A-Z]+\d+)`)

// cellCoordinates count from 1.
type cellCoordinates struct{ columnNumber, rowNumber int }

// mergeTracker repeats the first cell of each merged range in the rows below it.
type mergeTracker struct {
	lastRowNumbers   map[cellCoordinates]int // the last row of each merged range, by its first cell
	activeMerges     [maxColumns]activeMerge // by column index
	lastColumnNumber int                     // the highest in which a range of several rows begins
}

// activeMerge is the merged range that most recently began in a column.
type activeMerge struct {
	firstCell     cell
	lastRowNumber int // 0 if firstCell is not merged
}

// parseMerges finds the merged ranges in sheetXML. It does not use excelize's GetMergeCells, which allocates
// every cell up to the last of each row: gigabytes, if rows are formatted up to their last column.
func parseMerges(sheetXML []byte) (*mergeTracker, error) {
	tracker := &mergeTracker{lastRowNumbers: map[cellCoordinates]int{}}
	for _, match := range mergeCellPattern.FindAllSubmatch(sheetXML, -1) {
		columnNumber, firstRowNumber, err := excelize.CellNameToCoordinates(string(match[1]))
		if err != nil {
			return nil, fmt.Errorf("parse start of merged range: %w", err)
		}
		_, lastRowNumber, err := excelize.CellNameToCoordinates(string(match[2]))
		if err != nil {
			return nil, fmt.Errorf("parse end of merged range: %w", err)
		}
		if lastRowNumber > firstRowNumber {
			tracker.lastColumnNumber = max(tracker.lastColumnNumber, columnNumber)
		}
		tracker.lastRowNumbers[cellCoordinates{columnNumber: columnNumber, rowNumber: firstRowNumber}] = lastRowNumber
	}
	return tracker, nil
}

// fillMergedCells replaces each cell of row that continues a merged range with the range's first cell,
// and sets isMerged. It must be called with ascending values of rowNumber.
func (m *mergeTracker) fillMergedCells(rowNumber int, row []cell) {
	for index := range row {
		merge := &m.activeMerges[index]
		if rowNumber <= merge.lastRowNumber {
			row[index] = merge.firstCell
		} else {
			merge.firstCell = row[index]
			merge.lastRowNumber = m.lastRowNumbers[cellCoordinates{columnNumber: index + 1, rowNumber: rowNumber}]
		}
		row[index].isMerged = merge.lastRowNumber > 0
	}
}
