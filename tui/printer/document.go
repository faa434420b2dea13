package printer

import (
	"strings"

	"github.com/mattn/go-runewidth"

	"wicket/station"
)

const dateTimeLayout = "2006-01-02 15:04"

// Document is one ticket or sheet, independent of the output device.
type Document struct {
	Rows []Row
	QR   string // the content of a QR code below the rows, if any
	// Currency is that of the amounts in Rows. A printer that lacks its symbol prints its code.
	Currency station.Currency
}

// Row is a left-aligned and a right-aligned text. Either may be empty.
type Row struct {
	Left, Right string
	Centered    bool // centers Left
	Large       bool
	Separator   bool // a horizontal line instead of text
}

func (r Row) mapText(convert func(string) string) Row {
	r.Left = convert(r.Left)
	r.Right = convert(r.Right)
	return r
}

var separatorRow = Row{Separator: true}

// Line is one output line. A Row that does not fit is wrapped into several.
type Line struct {
	Text  string
	Large bool
}

// RenderLines lays the document out in columnCount columns, for a screen or a text file.
func (d Document) RenderLines(columnCount int) []Line {
	return layout{columnCount: columnCount, runeWidth: (&runewidth.Condition{}).RuneWidth}.renderDocument(d)
}

// RenderText returns the document as plain text. The last line is the content of its QR code, if it has one.
func (d Document) RenderText(columnCount int) string {
	var text strings.Builder
	for _, line := range d.RenderLines(columnCount) {
		text.WriteString(line.Text + "\n")
	}
	if d.QR != "" {
		text.WriteString(station.ReplaceControls(d.QR) + "\n")
	}
	return text.String()
}
