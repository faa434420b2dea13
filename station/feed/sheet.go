package feed

import (
	"io"
	"iter"

	"wicket/station/timetable"
)

const (
	// maxTitleRows is the number of rows that may precede the header.
	maxTitleRows = 50
	// csvSeparators are the separators that a CSV file may use, in order of preference.
	csvSeparators = ",;\t|，"
)

// cell is a cell of a spreadsheet. A CSV cell has only text.
type cell struct {
	cellStyle
	text           string  // as displayed
	number         float64 // the stored value, if isNumeric
	isNumeric      bool
	isInWorkbook   bool
	uses1904Dates  bool // the workbook counts dates from 1904, not 1900
	isMerged       bool // it spans several rows
	isRowHidden    bool
	isColumnHidden bool
}

func listCellTexts(row []cell) []string {
	texts := make([]string, len(row))
	for index := range row {
		texts[index] = row[index].text
	}
	return texts
}

// sheetParser builds a timetable from the rows of one spreadsheet file, which may have several sheets.
type sheetParser struct {
	*parser

	// These map to indexes in the timetable's slices.
	stopIndexes    map[string]int32 // by ID, and by ID in lower case
	serviceIndexes map[string]int   // by the text of a days cell, and by the result of formatDays
	routeIndexes   map[timetable.Route]int

	stopIDsBySpelling map[string]string // by the result of timetable.FoldName
	trips             []*sheetTrip
	tripVariants      map[tripKey][]*sheetTrip // the variant that received the latest row is last

	grids         []sheetGrid // the sheets that are not lists, which are read last
	gridCellCount int
	blockEnds     map[blockKey]timetable.Seconds // the last start of the latest matrix between two stops

	excludedRows []string // descriptions of the excluded rows of the current sheet
}

// newSheetParser returns a parser that adds to p.timetable.
func newSheetParser(p *parser) *sheetParser {
	return &sheetParser{
		parser:            p,
		stopIndexes:       map[string]int32{},
		serviceIndexes:    map[string]int{},
		routeIndexes:      map[timetable.Route]int{},
		stopIDsBySpelling: map[string]string{},
		blockEnds:         map[blockKey]timetable.Seconds{},
		tripVariants:      map[tripKey][]*sheetTrip{},
	}
}

// readCSV parses file as a spreadsheet with one sheet.
func (p *parser) readCSV(fileName string, file *io.SectionReader) {
	textRows := p.scanCSVRows(fileName, io.NewSectionReader(file, 0, file.Size()), p.detectSeparator(file), maxRows)
	s := newSheetParser(p)
	hasList := s.readSheet(sheetInfo{label: fileName}, convertToCells(textRows))
	s.buildTimetable(fileName, hasList)
}

// convertToCells yields each of textRows as cells. It reuses the slice.
func convertToCells(textRows iter.Seq2[int, []string]) iter.Seq2[int, []cell] {
	return func(yield func(int, []cell) bool) {
		var row []cell
		for rowNumber, texts := range textRows {
			row = row[:0]
			for _, text := range texts {
				row = append(row, cell{text: text})
			}
			if !yield(rowNumber, row) {
				return
			}
		}
	}
}

// readSheet reads rows if they are a list, and reports whether they have its header, even an invalid one.
// Otherwise it adds them to s.grids.
func (s *sheetParser) readSheet(sheet sheetInfo, rows iter.Seq2[int, []cell]) (isList bool) {
	defer s.reportExcludedRows(sheet.label)
	var currentHeader *header
	var previous rowContext
	grid := sheetGrid{sheet: sheet}
	for rowNumber, row := range rows {
		position := sourcePosition{file: sheet.label, row: rowNumber}
		switch {
		case currentHeader != nil && !currentHeader.isRepeatedHeader(row):
			s.readRow(position, currentHeader, row, &previous)
		case len(grid.rows) <= maxTitleRows && isHeader(listCellTexts(row)):
			var isValid bool
			currentHeader, isValid = s.readVisibleHeader(position, sheet.tabName, row)
			if !isValid {
				return true
			}
			s.addLayout(s.describeList(currentHeader), sheet.label)
		case !s.appendGridRow(&grid, rowNumber, row):
			return false
		}
	}
	if currentHeader == nil && len(grid.rows) > 0 {
		s.grids = append(s.grids, grid)
	}
	return currentHeader != nil
}

// buildTimetable reads s.grids, and adds the trips and fares of all sheets to the timetable.
// hasList is true if any sheet was a list.
func (s *sheetParser) buildTimetable(fileName string, hasList bool) {
	hasGridTable := s.readGrids(hasList)
	switch {
	case s.hasErrors():
	case s.readsOnlyFares && len(s.tableFares.fares) == 0:
		s.reportMissingFareTable(fileName)
	case s.readsOnlyFares:
		s.applyTableFares(ownFileTablePriority)
	case !hasList && !hasGridTable:
		s.fail(sourcePosition{file: fileName}, "no row names the columns trip, from, to and departs, and there is no "+
			"table of stops and times; wicket import --template writes an example")
	case len(s.trips) == 0 && len(s.tableFares.fares) > 0:
		s.adoptReplacedTimetable(fileName)
		s.applyTableFares(ownFileTablePriority)
	default:
		s.timetable.WallClock = true
		s.copyCurrentStopFields()
		s.describeDays()
		for _, trip := range s.trips {
			s.buildTrip(trip)
		}
		s.applyTableFares(sameFileTablePriority)
	}
}
