package feed

import (
	"bytes"
	"fmt"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"wicket/station"
	"wicket/station/timetable"
)

const (
	testSheet     = "Sheet1"
	testSheetPath = "xl/worksheets/sheet1.xml"
)

// newWorkbook returns a workbook with the columns of sheetHeader, and rows from row 2.
func newWorkbook(t *testing.T, rows ...[]any) *excelize.File {
	t.Helper()
	workbook := excelize.NewFile()
	require.NoError(t, workbook.SetSheetRow(testSheet, "A1", new(strings.Split(strings.TrimSpace(sheetHeader), ","))))
	for index, row := range rows {
		require.NoError(t, workbook.SetSheetRow(testSheet, fmt.Sprint("A", index+2), &row))
	}
	return workbook
}

func setStyle(t *testing.T, workbook *excelize.File, firstCell, lastCell string, style excelize.Style) {
	t.Helper()
	styleID, err := workbook.NewStyle(&style)
	require.NoError(t, err)
	require.NoError(t, workbook.SetCellStyle(testSheet, firstCell, lastCell, styleID))
}

func encodeWorkbook(t *testing.T, workbook *excelize.File) []byte {
	t.Helper()
	buffer, err := workbook.WriteToBuffer()
	require.NoError(t, err)
	return buffer.Bytes()
}

// importWorkbook returns the timetable and the warnings of workbook, which must be valid.
func importWorkbook(t *testing.T, workbook *excelize.File) (*timetable.Timetable, []string) {
	t.Helper()
	return importBytes(t, "t.xlsx", encodeWorkbook(t, workbook), defaultOptions)
}

// readWithCell reads a workbook of one ride, with value in the cell cellName. An empty format is General.
func readWithCell(t *testing.T, currencyCode, cellName string, value any, format string) (*Result, error) {
	t.Helper()
	workbook := newWorkbook(t, []any{"K1", "A", "B", "08:00", nil, 45, 40})
	require.NoError(t, workbook.SetCellValue(testSheet, cellName, value))
	if format != "" {
		setStyle(t, workbook, cellName, cellName, excelize.Style{CustomNumFmt: &format})
	}
	currency, err := station.ParseCurrency(currencyCode)
	require.NoError(t, err)
	return readBytes("t.xlsx", encodeWorkbook(t, workbook), Options{Currency: currency})
}

func TestReadWorkbook_NumericFare(t *testing.T) {
	for _, test := range []struct {
		currencyCode string
		value        any
		format       string
		expected     station.Money
	}{
		{"CNY", 48.9125, "0.00", 4891}, {"CNY", 1.005, "", 101}, {"CNY", 12.345, "", 1235},
		{"JPY", 459.375, "", 459}, {"JPY", 1200, `#,##0" yen"`, 1200}, {"KWD", 1.25, "", 1250},
		{"EUR", 1234, `[$€-407] #,##0`, 123400}, {"VND", "15.000", "", 15000},
	} {
		result, err := readWithCell(t, test.currencyCode, "F2", test.value, test.format)
		require.NoError(t, err, test)
		require.Equal(t, test.expected, result.Timetable.Fares[0].Price, test)
	}
}

func TestReadWorkbook_NumericTime(t *testing.T) {
	for _, test := range []struct {
		value            float64
		format, expected string
	}{
		{0.3, "0.00", "00:30"}, {22.3, "0.00", "22:30"}, {8, "00.00", "08:00"}, {8.15, "", "08:15"},
		{805, "", "08:05"}, {30, "0000", "00:30"}, {30, `00":"00`, "00:30"}, {0.375, "", "09:00"},
		{0.3, "h:mm", "07:12"}, {0.3, "hh.mm", "07:12"}, {1.25, "[h]:mm", "30:00"}, {46400.75, "h:mm AM/PM", "18:00"},
	} {
		result, err := readWithCell(t, "CNY", "D2", test.value, test.format)
		require.NoError(t, err, test)
		require.Equal(t, test.expected, result.Timetable.Trips[0].Starts[0].String(), test)
	}
}

func TestReadWorkbook_AmbiguousNumber(t *testing.T) {
	for _, test := range []struct {
		cellName       string
		value          float64
		format, column string
	}{
		{"D2", 0.3, "", "departs"}, {"D2", 8.5, "", "departs"}, {"D2", 8.75, "0.00", "departs"},
		{"D2", 805, "h:mm", "departs"}, {"F2", 46146, "d-mmm", "fare"}, {"F2", 0.5, "0%", "fare"},
		{"F2", -5, "0;(0)", "fare"}, {"G2", 39.5, "0", "seats"}, {"H2", 46392, "m-d", "days"},
	} {
		_, err := readWithCell(t, "CNY", test.cellName, test.value, test.format)
		require.ErrorContains(t, err, "row 2, column "+test.column, test)
	}
}

func TestReadWorkbook_ExcludedRows(t *testing.T) {
	workbook := newWorkbook(t,
		[]any{"K1", "A", "B", "08:00", "09:00", 10, 40},
		[]any{"K2", "A", "B", "10:00", "11:00", 10, 30, "Mon"},
		[]any{nil, nil, "C", nil, "12:00", 20},
		[]any{"K3", "A", "B", "12:00", "13:00", "withdrawn", 40},
	)
	require.NoError(t, workbook.SetRowVisible(testSheet, 3, false))
	strikethrough := excelize.Style{Font: &excelize.Font{Strike: true}}
	setStyle(t, workbook, "A5", "G5", strikethrough)
	schedule, warnings := importWorkbook(t, workbook)
	require.Equal(t, "08:00-09:00 10.00", describeRides(schedule, "A", "B", monday))
	require.Equal(t, "10:00-12:00 20.00", describeRides(schedule, "A", "C", monday))
	require.Empty(t, describeRides(schedule, "A", "C", monday.Add(1)), "the hidden row's days apply to its trip")
	requireWarning(t, warnings, "2 in all: 3 (K2), 5 (K3)")

	setStyle(t, workbook, "F2", "F2", strikethrough)
	_, err := readBytes("t.xlsx", encodeWorkbook(t, workbook), defaultOptions)
	require.ErrorContains(t, err, "row 2, column fare: only part of the row is struck through")
}

func TestReadWorkbook_HiddenColumns(t *testing.T) {
	workbook := newWorkbook(t, []any{"K1", "A", "B", "08:00", "09:00", 10, 40, "Mon", nil, nil, 12})
	require.NoError(t, workbook.SetCellValue(testSheet, "K1", "price"))
	require.NoError(t, workbook.SetColVisible(testSheet, "F", false))
	schedule, warnings := importWorkbook(t, workbook)
	require.Equal(t, "08:00-09:00 12.00", describeRides(schedule, "A", "B", monday))
	requireWarning(t, warnings, "hidden and are left out: fare")

	require.NoError(t, workbook.SetColVisible(testSheet, "H", false))
	_, err := readBytes("t.xlsx", encodeWorkbook(t, workbook), defaultOptions)
	require.ErrorContains(t, err, "column days: the column is hidden")
}

func TestReadWorkbook_NativeValuesAndMergedCells(t *testing.T) {
	toDayFraction := func(hours, minutes float64) float64 { return (hours*minutesPerHour + minutes) / minutesPerDay }
	extraTripDate := time.Date(2027, 3, 2, 0, 0, 0, 0, time.UTC)
	workbook := excelize.NewFile()
	for index, row := range [][]any{
		{"Timetable"},
		{},
		{"trip", "from", "to", "departs", "arrives", "fare", "seats", "days", "carrier", "gate"},
		{"K1", "东站", "杭州", toDayFraction(8, 5), toDayFraction(10, 0), 45.5, 39, "Mon-Fri", "Blue", 4},
		{nil, nil, "Port", nil, toDayFraction(13, 30), 1200.0000000000002},
		{nil, "杭州", "Port", "10:10", toDayFraction(13, 30), 30, nil, nil, nil, 7},
		{"N2", "东站", "Port", toDayFraction(23, 30), toDayFraction(25, 10), 96, 45, "daily", nil, 2},
		{"X3", "Port", "东站", toDayFraction(9, 0), toDayFraction(10, 0), 1, 45, extraTripDate},
	} {
		require.NoError(t, workbook.SetSheetRow(testSheet, fmt.Sprint("A", index+1), &row))
	}
	setStyle(t, workbook, "D4", "D8", excelize.Style{NumFmt: 18}) // h:mm AM/PM
	setStyle(t, workbook, "E4", "E8", excelize.Style{NumFmt: 20}) // h:mm
	setStyle(t, workbook, "F4", "F8", excelize.Style{NumFmt: 3})  // #,##0
	setStyle(t, workbook, "H8", "H8", excelize.Style{NumFmt: 14}) // mm-dd-yy
	require.NoError(t, workbook.MergeCell(testSheet, "I4", "I7"))
	_, err := workbook.NewSheet("Notes")
	require.NoError(t, err)
	require.NoError(t, workbook.SetCellValue("Notes", "A1", "Ask the office"))

	actual, _ := importWorkbook(t, workbook)
	require.Equal(t, describeWeek(importCSV(t, canonicalSheet)), describeWeek(actual))
	require.Equal(t, "09:00-10:00 1.00", describeRides(actual, "Port", "东站", 20270302))
}

func TestReadWorkbook_MemoryWithFullyFormattedRows(t *testing.T) {
	var buffer bytes.Buffer
	require.NoError(t, NewExport(importCSV(t, canonicalSheet), yuan, monday).WriteWorkbook(&buffer))
	members := unzipFiles(t, buffer.Bytes())
	for rowNumber := 10; rowNumber < 50; rowNumber++ {
		rowXML := fmt.Sprintf(`<row r="%d"><c r="XFD%[1]d" s="1"/></row>`, rowNumber) // XFD is the last column.
		members[testSheetPath] = strings.Replace(members[testSheetPath], "</sheetData>", rowXML+"</sheetData>", 1)
	}

	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	_, err := readBytes("t.xlsx", zipFiles(t, members), defaultOptions)
	runtime.ReadMemStats(&after)
	require.NoError(t, err)
	require.LessOrEqual(t, after.TotalAlloc-before.TotalAlloc, uint64(50*mebibyte))
}
