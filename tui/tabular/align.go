package tabular

import (
	"bufio"
	"fmt"
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"wicket/station"
)

const columnSeparator = "  "

// WriteAligned writes rows as left-aligned columns, with control characters replaced.
func WriteAligned(writer io.Writer, rows [][]string) error {
	cellRows := make([]Row, len(rows))
	for i, row := range rows {
		for _, text := range row {
			cellRows[i] = append(cellRows[i], text)
		}
	}
	buffered := bufio.NewWriter(writer)
	if err := newAligner(Formatter{}, buffered).writeRows(cellRows); err != nil {
		return err
	}
	return station.WrapError("write table", buffered.Flush())
}

// aligner pads cells by their width on a terminal. Its columns never narrow between calls of writeRows.
type aligner struct {
	formatter Formatter
	writer    io.Writer
	columns   []columnLayout
}

type columnLayout struct {
	width          int
	isRightAligned bool // it has a numeric cell
}

func newAligner(formatter Formatter, writer io.Writer) *aligner {
	return &aligner{formatter: formatter, writer: writer}
}

func (a *aligner) writeRows(rows []Row) error {
	formattedRows := make([][]string, len(rows))
	for i, row := range rows {
		formattedRows[i] = a.formatAndMeasure(row)
	}
	for _, texts := range formattedRows {
		for i, text := range texts {
			texts[i] = a.columns[i].pad(text)
		}
		line := strings.TrimRight(strings.Join(texts, columnSeparator), " ")
		if _, err := io.WriteString(a.writer, line+"\n"); err != nil {
			return fmt.Errorf("write table: %w", err)
		}
	}
	return nil
}

// formatAndMeasure returns the text of each cell of row, and widens the columns to fit it.
func (a *aligner) formatAndMeasure(row Row) []string {
	texts := make([]string, len(row))
	for i, cell := range row {
		if i == len(a.columns) {
			a.columns = append(a.columns, columnLayout{})
		}
		texts[i] = a.formatter.FormatCell(cell)
		column := &a.columns[i]
		column.width = max(column.width, ansi.StringWidth(texts[i]))
		column.isRightAligned = column.isRightAligned || IsNumeric(cell)
	}
	return texts
}

func (c columnLayout) pad(text string) string {
	padding := strings.Repeat(" ", c.width-ansi.StringWidth(text))
	if c.isRightAligned {
		return padding + text
	}
	return text + padding
}
