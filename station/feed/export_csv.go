package feed

import (
	"encoding/csv"
	"fmt"
	"io"
	"iter"

	"wicket/station"
	"wicket/station/catalog"
)

const byteOrderMark = "\ufeff"

// WriteCSV writes the export to output as UTF-8 CSV with a byte order mark, which Excel needs to detect the encoding.
func (e *Export) WriteCSV(output io.Writer) error {
	if e.rowCount > maxRows {
		return station.Errorf(station.CodeInvalid,
			"the timetable has %d rides and a spreadsheet holds %d; edit its GTFS feed instead", e.rowCount, maxRows)
	}
	return writeCSV(output, e.generateRows())
}

// WriteUnpricedRides writes the rides of source that have no fare to output as CSV.
func WriteUnpricedRides(output io.Writer, source *catalog.Catalog, today station.Date) error {
	return writeCSV(output, func(yield func([]string) bool) {
		if !yield([]string{"route", "from", "to", "from name", "to name"}) {
			return
		}
		for ride := range source.ListUnpricedRides(today) {
			from, to := ride.From(), ride.To()
			if !yield([]string{ride.Route, string(from), string(to), source.StopName(from), source.StopName(to)}) {
				return
			}
		}
	})
}

// writeCSV writes rows to output. It escapes, in place, the cells that a spreadsheet would evaluate as formulas.
func writeCSV(output io.Writer, rows iter.Seq[[]string]) error {
	if _, err := io.WriteString(output, byteOrderMark); err != nil {
		return fmt.Errorf("write CSV: %w", err)
	}
	writer := csv.NewWriter(output)
	for row := range rows {
		for index, text := range row {
			row[index] = escapeCell(text, csvEscapedPrefixes)
		}
		if err := writer.Write(row); err != nil {
			return fmt.Errorf("write CSV: %w", err)
		}
	}
	writer.Flush()
	return station.WrapError("write CSV", writer.Error())
}
