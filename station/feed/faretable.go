package feed

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"wicket/station"
	"wicket/station/timetable"
)

var (
	numberPattern = regexp.MustCompile(`^-?\d[\d.,' ]*$`)
	// pencePattern matches an amount such as 90p, and captures its digits.
	pencePattern = regexp.MustCompile(`^(\d{1,9}) ?p$`)
	// minorUnitPattern matches a title which says that the amounts are in minor units.
	minorUnitPattern = regexp.MustCompile(`(?i)\b(?:pence|cents)\b`)
	// otherTablePattern matches the title of a table that has something other than single fares.
	otherTablePattern = regexp.MustCompile(
		`(?i)\b(?:returns?|round.?trip|weekly|monthly|season|pass(?:es)?` +
			`|km|distances?|miles|mileage|minutes)\b|往返|月票|里程|公里`,
	)
)

// fareTable is a triangle or matrix in a sheet.
type fareTable struct {
	layout       string // translated
	rowCount     int
	corner       string // the text before a matrix's headings
	entries      []fareTableEntry
	strayAmounts []gridCell // left of a triangle
}

// fareTableEntry is a cell of a fareTable, with the cells that name its stops.
type fareTableEntry struct{ from, to, amount gridCell }

// isAmount reports whether c looks like a fare, even one that is invalid.
func (s *sheetParser) isAmount(c gridCell) bool {
	text := station.NormalizeWidth(c.text)
	if text == "" || c.format.hasTime || strings.Contains(text, ":") {
		return false
	}
	_, err := s.parseFare(text)
	hasCurrencySign := strings.ContainsFunc(text, func(r rune) bool { return unicode.Is(unicode.Sc, r) })
	return err == nil || numberPattern.MatchString(text) || pencePattern.MatchString(text) ||
		hasCurrencySign && hasDigit(text)
}

func (s *sheetParser) isFareStop(c gridCell) bool { return isStopName(c) && !s.isAmount(c) }

// readFareTables adds the triangles and matrices in rows to s.tableFares. It returns the other rows,
// and whether it found any table.
func (s *sheetParser) readFareTables(sheet sheetInfo, rows []gridRow) (otherRows []gridRow, found bool) {
	titleIndex := 0 // in otherRows, of the first row that may be the next table's title
	for index := 0; index < len(rows); {
		table, isTable := s.findFareMatrix(rows[index:])
		if !isTable {
			table, isTable = s.findTriangle(rows[index:], len(rows))
		}
		if !isTable {
			otherRows = append(otherRows, rows[index])
			if slices.ContainsFunc(rows[index].cells, isTime) {
				titleIndex = len(otherRows)
			}
			index++
			continue
		}
		titles := []string{table.corner}
		for _, row := range slices.Backward(otherRows[titleIndex:]) {
			titles = append(titles, row.joinTexts())
		}
		s.addFareTable(sheet, table, append(titles, sheet.tabName))
		titleIndex = len(otherRows)
		index += table.rowCount
		found = true
	}
	return otherRows, found
}

// findTriangle parses a table at the start of rows whose stops are on its diagonal. A row's stop is the origin.
// sheetRowCount tells a table of two stops from a title above a numbered footnote.
func (s *sheetParser) findTriangle(rows []gridRow, sheetRowCount int) (table fareTable, found bool) {
	const maxSheetRowsForTwoStops = 5
	firstIndex := rows[0].findFirstIndex(s.isFareStop)
	if firstIndex < 0 {
		return fareTable{}, false
	}
	var stops []gridCell
	for offset, row := range rows {
		name := row.getCell(firstIndex + offset)
		if !s.isFareStop(name) {
			break
		}
		stops = append(stops, name)
	}
	table = fareTable{layout: s.Language.T("a fare triangle"), rowCount: len(stops)}
	amountCount := 0
	for rowOffset, row := range rows[:len(stops)] {
		if index := slices.IndexFunc(row.cells[:firstIndex], s.isAmount); index >= 0 {
			table.strayAmounts = append(table.strayAmounts, row.cells[index])
		}
		for index := firstIndex; index < len(row.cells); index++ {
			c := row.cells[index]
			if index-firstIndex == rowOffset || isSkipped(c) {
				continue
			}
			if index-firstIndex >= len(stops) || strings.Contains(c.text, ":") && isTime(c) {
				return fareTable{}, false
			}
			if s.isAmount(c) {
				amountCount++
			}
			table.entries = append(
				table.entries,
				fareTableEntry{from: stops[rowOffset], to: stops[index-firstIndex], amount: c},
			)
		}
	}
	isLongEnough := len(stops) > minVisits ||
		len(stops) == minVisits && (s.readsOnlyFares || sheetRowCount <= maxSheetRowsForTwoStops)
	return table, isLongEnough && amountCount > 0 && 2*amountCount >= len(table.entries)
}

// findFareMatrix parses a table at the start of rows that has origins down and destinations across.
// Outside a file of fares, at least half of its origins must be destinations too.
func (s *sheetParser) findFareMatrix(rows []gridRow) (table fareTable, found bool) {
	header := rows[0]
	if len(rows) < 2 || slices.ContainsFunc(header.cells, s.isAmount) {
		return fareTable{}, false
	}
	labelIndex := rows[1].findFirstIndex(s.isFareStop)
	isDestination := map[string]bool{}
	for _, c := range header.cells[min(labelIndex+1, len(header.cells)):] {
		if s.isFareStop(c) {
			isDestination[timetable.FoldName(c.text)] = true
		}
	}
	if labelIndex < 0 || len(isDestination) == 0 {
		return fareTable{}, false
	}
	table = fareTable{layout: s.Language.T("a fare matrix"), rowCount: 1, corner: header.getCell(labelIndex).text}
	matchCount := 0
	amountCount := 0
	for _, row := range rows[1:] {
		origin := row.getCell(labelIndex)
		isKnown := isDestination[timetable.FoldName(origin.text)]
		rowAmountCount := countCells(row.cells[min(labelIndex+1, len(row.cells)):], s.isAmount)
		if !s.isFareStop(origin) || rowAmountCount == 0 && !isKnown {
			break
		}
		if isKnown {
			matchCount++
		}
		amountCount += rowAmountCount
		table.rowCount++
		table.entries = appendMatrixEntries(table.entries, header, row, labelIndex)
	}
	isSquare := matchCount > 0 && 2*matchCount >= table.rowCount-1
	return table, amountCount > 0 && len(table.entries) > 0 && (isSquare || s.readsOnlyFares)
}

// appendMatrixEntries appends the filled cells of row after labelIndex, except the one for its own stop.
func appendMatrixEntries(entries []fareTableEntry, header, row gridRow, labelIndex int) []fareTableEntry {
	origin := row.cells[labelIndex]
	for index := labelIndex + 1; index < len(row.cells); index++ {
		destination := header.getCell(index)
		isDiagonal := timetable.FoldName(destination.text) == timetable.FoldName(origin.text)
		if !isDiagonal && !isSkipped(row.cells[index]) {
			entries = append(entries, fareTableEntry{from: origin, to: destination, amount: row.cells[index]})
		}
	}
	return entries
}

// addFareTable adds the fares of table to s.tableFares. titles are the texts that describe it, the nearest first.
func (s *sheetParser) addFareTable(sheet sheetInfo, table fareTable, titles []string) {
	titles = slices.DeleteFunc(titles, func(text string) bool { return text == "" })
	if len(titles) > 0 && (isOtherTableTitle(titles[0]) || isOtherTableTitle(sheet.tabName)) {
		s.warnEach(
			sheet.locate(table.entries[0].amount),
			"the table %q does not have single fares, and is left out",
			sanitizeName(titles[0]),
		)
		return
	}
	allTitles := strings.Join(titles, " ")
	for _, match := range annotationPattern.FindAllStringSubmatch(station.NormalizeWidth(allTitles), -1) {
		if s.isForeignCurrency(match[1]) {
			s.rejectCurrency(sheet.locate(table.entries[0].amount), match[1])
		}
	}
	for _, c := range table.strayAmounts {
		s.warn(sheet.locate(c), "%q is left of the triangle's first stop, and is not used", c.text)
	}
	fareType := findTableFareType(titles)
	isInMinorUnits := s.HasMinorUnitFares || minorUnitPattern.MatchString(allTitles)
	for _, entry := range table.entries {
		position := sheet.locate(entry.amount)
		switch {
		case entry.to.text == "":
			s.fail(position, "this fare has no stop above it; name the stop, or delete the fare")
		case entry.amount.isExcluded():
			s.warn(position, "%q is hidden or struck through, and is left out", entry.amount.text)
		default:
			if amount, ok := s.parseTableAmount(position, entry.amount.cell, isInMinorUnits); ok {
				from := fareStop{name: parseName(entry.from.text), position: sheet.locate(entry.from)}
				to := fareStop{name: parseName(entry.to.text), position: sheet.locate(entry.to)}
				s.addTableFare(tableFare{position: position, fareType: fareType, from: from, to: to, amount: amount})
			}
		}
	}
	s.addLayout(table.layout, sheet.label)
}

var singleFarePattern = regexp.MustCompile(`(?i)\b(?:single|one.?way)\b|单程`)

func isOtherTableTitle(text string) bool {
	return otherTablePattern.MatchString(text) && !singleFarePattern.MatchString(text) && !strings.Contains(text, "票价")
}

var fullFareTitlePattern = regexp.MustCompile(`(?i)\b(?:adults?|full)\b|成人|全票|全价`)

// findTableFareType returns the fare type that the first of titles to name one names.
func findTableFareType(titles []string) fareTypeName {
	const maxTitleWords = 5 // A longer text is a remark, such as "Children under 5 travel free of charge".
	for _, text := range titles {
		if fullFareTitlePattern.MatchString(text) {
			break
		}
		if fareType, found := findPassengerKind(
			text,
		); found && len(strings.Fields(text)) <= maxTitleWords &&
			!hasRemarkWord(text) {
			return fareType
		}
	}
	return fareTypeName{}
}

var remarkWordPattern = regexp.MustCompile(`(?i)\b(?:free|pay|pays|travel|are|is)\b|%|half price|免|儿童半|折`)

func hasRemarkWord(text string) bool { return remarkWordPattern.MatchString(text) }

// parseTableAmount parses a cell of a fare table. If that is invalid, it records an error and reports false.
func (s *sheetParser) parseTableAmount(position sourcePosition, c cell, isInMinorUnits bool) (station.Money, bool) {
	digits := station.NormalizeWidth(c.text)
	if match := pencePattern.FindStringSubmatch(digits); match != nil && s.Currency.Code == "GBP" {
		digits = match[1]
	} else if !isInMinorUnits || digits != "" && hasLetter(digits) {
		return s.parseFareCell(position, c)
	}
	amount, err := station.Currency{Code: s.Currency.Code}.Parse(digits)
	if err != nil {
		s.fail(position, "%v", err)
	}
	return amount, err == nil
}

// rejectUnreadAmounts records an error for each of rows, which are outside every fare table, that has several amounts.
func (s *sheetParser) rejectUnreadAmounts(sheet sheetInfo, rows []gridRow) {
	for _, row := range rows {
		if countCells(row.cells, s.isAmount) > 1 {
			s.fail(sheet.locate(row.cells[row.findFirstIndex(s.isAmount)]),
				"these fares are outside the table; give their row a stop, on the diagonal or in the first column")
		}
	}
}
