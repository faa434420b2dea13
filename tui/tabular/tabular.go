// Package tabular streams rows as an aligned text table, JSON, CSV or xlsx.
package tabular

import (
	"iter"

	"wicket/station"
)

// Column describes a column of a Table.
type Column struct {
	Key      string // its name in JSON and CSV
	Title    string // its English heading, which is translated for display
	Optional bool   // a narrow screen omits it
}

// RequiredColumn returns a column that is always shown.
func RequiredColumn(key, title string) Column { return Column{Key: key, Title: title} }

// OptionalColumn returns a column that a narrow screen omits.
func OptionalColumn(key, title string) Column { return Column{Key: key, Title: title, Optional: true} }

// TranslatedCell is a cell that is translated for display, and written unchanged in JSON and CSV.
type TranslatedCell string

// Row has a cell for each column: a string, TranslatedCell, int, station.Money, time.Time or nil, or a
// station.Item[string], which is displayed by its name and written by its ID.
// Only int and station.Money are numeric, so IDs and ticket numbers keep every digit.
type Row []any

// IsNumeric reports whether cell is an int or a station.Money.
func IsNumeric(cell any) bool {
	switch cell.(type) {
	case int, station.Money:
		return true
	}
	return false
}

// Table is a titled sequence of rows.
type Table struct {
	Key, Title string
	Columns    []Column
	Rows       iter.Seq2[Row, error]
	Vertical   bool // FormatTable writes a line for each cell, because a row is too wide for one line
}

func (t Table) buildHeaderRow() Row {
	row := make(Row, len(t.Columns))
	for i, column := range t.Columns {
		row[i] = TranslatedCell(column.Title)
	}
	return row
}

// Field is a single labeled value of a Document.
type Field struct {
	Column
	Value any
}

// BuildFields pairs each cell of row with its column.
func BuildFields(columns []Column, row Row) []Field {
	fields := make([]Field, len(row))
	for i, value := range row {
		fields[i] = Field{Column: columns[i], Value: value}
	}
	return fields
}

// Document is either a list, which has one table and no fields, or a form, which has fields and any number of tables.
type Document struct {
	Title  string
	Fields []Field
	Tables []Table
}

// NewListDocument returns a document that has only table.
func NewListDocument(table Table) Document {
	return Document{Title: table.Title, Tables: []Table{table}}
}

// flattenToTables returns d.Tables, preceded by d.Fields as a table of one row if there are any.
func (d Document) flattenToTables() []Table {
	if len(d.Fields) == 0 {
		return d.Tables
	}
	fieldTable := Table{Title: d.Title}
	var row Row
	for _, field := range d.Fields {
		fieldTable.Columns = append(fieldTable.Columns, field.Column)
		row = append(row, field.Value)
	}
	fieldTable.Rows = IterateSlice([]Row{row})
	return append([]Table{fieldTable}, d.Tables...)
}
