package tabular

import (
	"fmt"
	"io"
)

// alignmentBatchSize is how many rows are buffered before they are aligned and written.
const alignmentBatchSize = 1000

// writeText writes document in FormatTable.
func (f Formatter) writeText(writer io.Writer, document Document) error {
	if len(document.Fields) > 0 {
		if err := f.writeFields(writer, document.Title, document.Fields); err != nil {
			return err
		}
	}
	for i, table := range document.Tables {
		if i > 0 {
			if _, err := io.WriteString(writer, "\n"); err != nil {
				return fmt.Errorf("write table: %w", err)
			}
		}
		writeTable := f.writeHorizontalTable
		if table.Vertical {
			writeTable = f.writeVerticalTable
		}
		if err := writeTable(writer, table); err != nil {
			return err
		}
	}
	return nil
}

// writeFields writes title, a line for each field that has a value, and an empty line.
func (f Formatter) writeFields(writer io.Writer, title string, fields []Field) error {
	rows := []Row{{TranslatedCell(title)}}
	for _, field := range fields {
		if text := f.FormatCell(field.Value); text != "" {
			rows = append(rows, Row{"  " + f.Language.Translate(field.Title), text})
		}
	}
	return newAligner(f, writer).writeRows(append(rows, Row{}))
}

func (f Formatter) writeVerticalTable(writer io.Writer, table Table) error {
	for row, err := range table.Rows {
		if err != nil {
			return err
		}
		if err := f.writeFields(writer, table.Title, BuildFields(table.Columns, row)); err != nil {
			return err
		}
	}
	return nil
}

func (f Formatter) writeHorizontalTable(writer io.Writer, table Table) error {
	tableAligner := newAligner(f, writer)
	batch := []Row{table.buildHeaderRow()}
	for row, err := range table.Rows {
		if err != nil {
			return err
		}
		if len(batch) == alignmentBatchSize {
			if err := tableAligner.writeRows(batch); err != nil {
				return err
			}
			batch = batch[:0]
		}
		batch = append(batch, row)
	}
	return tableAligner.writeRows(batch)
}
