package feed

import (
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"wicket/station"
	"wicket/station/timetable"
)

const (
	maxIDBytes     = 255
	gtfsDateLayout = "20060102"
)

// record is the current row of a GTFS file. Its methods record an error for a cell that is invalid.
type record struct {
	*diagnostics
	sourcePosition
	columnIndexes map[string]int // by column name in lower case
	cells         []string
}

// scanRecords yields the rows after the header of the file fileName, or none if the feed has no such file.
// It reuses the record. The header is checked for requiredColumns only if the file has other rows.
func (g *gtfsParser) scanRecords(fileName string, requiredColumns ...string) iter.Seq[*record] {
	return func(yield func(*record) bool) {
		if !g.hasFile(fileName) {
			return
		}
		current := &record{diagnostics: &g.diagnostics, sourcePosition: sourcePosition{file: fileName}}
		file, err := g.files.Open(g.filePaths[fileName])
		if err != nil {
			g.fail(current.sourcePosition, "it cannot be read (%v); unpack the feed and import its directory", err)
			return
		}
		defer func() { _ = file.Close() }()
		isHeaderChecked := false
		for rowNumber, cells := range g.scanCSVRows(fileName, file, ',', getMaxRowCount(fileName)) {
			if current.columnIndexes == nil {
				current.columnIndexes = indexColumns(cells)
				continue
			}
			if !isHeaderChecked && !current.checkColumns(requiredColumns) {
				return
			}
			isHeaderChecked = true
			current.row = rowNumber
			current.cells = cells
			if !yield(current) {
				return
			}
		}
	}
}

func getMaxRowCount(fileName string) int {
	if fileName == "stop_times.txt" || fileName == "calendar_dates.txt" {
		return maxStopTimes
	}
	return maxRows
}

// indexColumns maps each of columnNames, in lower case, to the index of its first occurrence.
func indexColumns(columnNames []string) map[string]int {
	indexes := map[string]int{}
	for index, name := range slices.Backward(columnNames) {
		indexes[strings.ToLower(name)] = index
	}
	return indexes
}

func (r *record) hasColumn(columnName string) bool {
	_, found := r.columnIndexes[columnName]
	return found
}

// checkColumns reports whether the header has all of columnNames. Otherwise it records an error.
func (r *record) checkColumns(columnNames []string) bool {
	missingNames := slices.DeleteFunc(slices.Clone(columnNames), r.hasColumn)
	if len(missingNames) > 0 {
		r.fail(sourcePosition{file: r.file},
			"its first row does not name %s; GTFS needs that, with commas between the columns",
			strings.Join(missingNames, ", "))
	}
	return len(missingNames) == 0
}

// getText returns a cell, or an empty string if the file lacks the column or the row is too short.
// The result shares the row's buffer, so use getID or getName for a value that is stored.
func (r *record) getText(columnName string) string {
	if index, found := r.columnIndexes[columnName]; found && index < len(r.cells) {
		return r.cells[index]
	}
	return ""
}

// getName returns a sanitized copy of a cell.
func (r *record) getName(columnName string) string { return sanitizeName(r.getText(columnName)) }

// getID returns a copy of a cell of at most maxIDBytes, which may be empty.
func (r *record) getID(columnName string) string {
	id := r.getText(columnName)
	if len(id) > maxIDBytes {
		r.fail(r.withColumn(columnName), "the ID is longer than the limit of %d bytes; shorten it", maxIDBytes)
		return ""
	}
	return strings.Clone(id)
}

// requireID is getID for a cell that must not be empty.
func (r *record) requireID(columnName string) string {
	if r.getText(columnName) == "" {
		r.fail(r.withColumn(columnName), "it is empty; give the row an ID")
	}
	return r.getID(columnName)
}

// parseInt parses an integer from 0 to maxValue. An empty cell is 0.
func (r *record) parseInt(columnName string, maxValue uint64) int {
	text := r.getText(columnName)
	if text == "" {
		return 0
	}
	value, err := strconv.ParseUint(strings.TrimSuffix(text, ".0"), 10, 32)
	if err != nil || value > maxValue {
		r.fail(r.withColumn(columnName), "%q is not a whole number from 0 to %d; correct it", text, maxValue)
		return 0
	}
	return int(value)
}

// parseDate parses YYYYMMDD or YYYY-MM-DD.
func (r *record) parseDate(columnName string) station.Date {
	text := r.getText(columnName)
	midnight, err := time.Parse(gtfsDateLayout, strings.ReplaceAll(text, "-", ""))
	if err != nil {
		r.fail(r.withColumn(columnName), "%q is not a date; write it like 20270201", text)
	}
	return station.NewDate(midnight)
}

// parseTime parses H:MM:SS or H:MM. An empty cell is noTime.
func (r *record) parseTime(columnName string) timetable.Seconds {
	text := r.getText(columnName)
	if text == "" {
		return noTime
	}
	hours, rest, _ := strings.Cut(text, ":")
	minutes, seconds, hasSeconds := strings.Cut(rest, ":")
	if !hasSeconds {
		seconds = "0"
	}
	value, ok := parseTimeFields(hours, minutes, seconds)
	if !ok {
		r.fail(r.withColumn(columnName), "%q is not a time within %d days; write it like 08:05:00", text, maxTripDays)
	}
	return value
}

// reportDuplicateID reports an ID that a previous row defined: as a warning if hasSameValues, otherwise as an error.
func (r *record) reportDuplicateID(columnName string, hasSameValues bool) {
	position := r.withColumn(columnName)
	id := r.getText(columnName)
	if hasSameValues {
		r.warn(position, "%q is listed twice; the repeat is left out", id)
	} else {
		r.fail(position, "an earlier row gives %q other values; give each its own ID", id)
	}
}
