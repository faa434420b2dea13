package tabular

import (
	"bufio"
	"io"
	"strconv"
	"strings"
	"time"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/i18n"
)

// Format is an output format.
type Format string

// The output formats.
const (
	FormatTable Format = "table"
	FormatJSON  Format = "json"
	FormatCSV   Format = "csv"
	FormatXLSX  Format = "xlsx"
)

const (
	writeBufferBytes  = 64 << 10
	displayTimeLayout = "2006-01-02 15:04"
)

var documentWriters = map[Format]func(Formatter, io.Writer, Document) error{
	FormatTable: Formatter.writeText,
	FormatJSON:  Formatter.writeJSON,
	FormatCSV:   Formatter.writeCSV,
	FormatXLSX:  Formatter.writeXLSX,
}

// ParseFormat returns the format called name, ignoring case.
func ParseFormat(name string) (Format, error) {
	format := Format(strings.ToLower(name))
	if _, ok := documentWriters[format]; !ok {
		return "", station.Errorf(station.CodeInvalid, "%q is not a format; use table, json, csv or xlsx", name)
	}
	return format, nil
}

// Formatter converts cells to text and writes documents.
type Formatter struct {
	Language i18n.Language
	Currency station.Currency
	Zone     *time.Location
}

// NewFormatter returns a Formatter with the currency and time zone of snapshot.
func NewFormatter(snapshot *catalog.Catalog, language i18n.Language) Formatter {
	return Formatter{Language: language, Currency: snapshot.Group.Currency, Zone: snapshot.Zone}
}

// Write writes document to writer in format. Its memory use does not grow with the number of rows.
func (f Formatter) Write(writer io.Writer, format Format, document Document) error {
	buffered := bufio.NewWriterSize(writer, writeBufferBytes)
	if err := documentWriters[format](f, buffered, document); err != nil {
		_ = buffered.Flush() // The output before the error is still written.
		return err
	}
	return station.WrapError("write document", buffered.Flush())
}

// FormatCell returns the text of cell for display.
func (f Formatter) FormatCell(cell any) string {
	switch value := cell.(type) {
	case TranslatedCell:
		return f.Language.Translate(string(value))
	case station.Item[string]:
		return f.Language.FormatItem(value)
	case time.Time:
		return f.formatTime(value, displayTimeLayout)
	}
	return station.ReplaceControls(f.formatRawCell(cell))
}

// formatRawCell returns the machine-readable text of cell.
func (f Formatter) formatRawCell(cell any) string {
	switch value := cell.(type) {
	case string:
		return value
	case TranslatedCell:
		return string(value)
	case station.Item[string]:
		return value.ID
	case int:
		return strconv.Itoa(value)
	case station.Money:
		return f.Currency.Format(value)
	case time.Time:
		return f.formatTime(value, time.RFC3339)
	}
	return ""
}

func (f Formatter) formatTime(timestamp time.Time, layout string) string {
	if timestamp.IsZero() {
		return ""
	}
	return timestamp.In(f.Zone).Format(layout)
}
