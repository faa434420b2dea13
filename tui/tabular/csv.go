package tabular

import (
	"encoding/csv"
	"fmt"
	"io"
	"strings"

	"wicket/station"
)

const (
	// byteOrderMark makes Excel read the file as UTF-8.
	byteOrderMark = "\ufeff"
	// formulaPrefixes are the first characters that make a spreadsheet evaluate a cell.
	formulaPrefixes = "=+-@"
)

// writeCSV writes the tables of document, separated by empty lines.
func (f Formatter) writeCSV(writer io.Writer, document Document) error {
	for i, table := range document.flattenToTables() {
		prefix := "\n"
		if i == 0 {
			prefix = byteOrderMark
		}
		if _, err := io.WriteString(writer, prefix); err != nil {
			return fmt.Errorf("write CSV: %w", err)
		}
		if err := f.writeCSVTable(writer, table); err != nil {
			return err
		}
	}
	return nil
}

func (f Formatter) writeCSVTable(writer io.Writer, table Table) error {
	csvWriter := csv.NewWriter(writer)
	defer csvWriter.Flush() // Formatter.Write reports a write error when it flushes its own buffer.
	record := make([]string, len(table.Columns))
	for i, column := range table.Columns {
		record[i] = column.Key
	}
	if err := csvWriter.Write(record); err != nil {
		return fmt.Errorf("write CSV header: %w", err)
	}
	for row, err := range table.Rows {
		if err != nil {
			return err
		}
		for i, cell := range row {
			record[i] = f.formatRawCell(cell)
			if !IsNumeric(cell) {
				record[i] = escapeFormula(record[i])
			}
		}
		if err := csvWriter.Write(record); err != nil {
			return fmt.Errorf("write CSV row: %w", err)
		}
	}
	return nil
}

// escapeFormula replaces control characters, and prefixes an apostrophe if a spreadsheet would evaluate text.
func escapeFormula(text string) string {
	text = station.ReplaceControls(text)
	normalized := station.NormalizeWidth(text)
	if normalized != "" && strings.IndexByte(formulaPrefixes, normalized[0]) >= 0 {
		return "'" + text
	}
	return text
}
