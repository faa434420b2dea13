package tabular

import (
	"encoding/json/jsontext"
	"fmt"
	"io"
	"time"
)

// writeJSON writes a list as one object for each line, and a form as one object with an array for each table.
// An object's members are in the order of their columns.
func (f Formatter) writeJSON(writer io.Writer, document Document) error {
	encoder := jsonEncoder{
		formatter: f,
		encoder: jsontext.NewEncoder(writer,
			jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true), jsontext.EscapeForJS(true)),
	}
	if len(document.Fields) == 0 {
		return encoder.writeRows(document.Tables[0])
	}
	return encoder.writeForm(document)
}

type jsonEncoder struct {
	formatter Formatter
	encoder   *jsontext.Encoder
}

func (e jsonEncoder) writeForm(document Document) error {
	if err := e.writeTokens(jsontext.BeginObject); err != nil {
		return err
	}
	for _, field := range document.Fields {
		if err := e.writeMember(field.Key, field.Value); err != nil {
			return err
		}
	}
	for _, table := range document.Tables {
		if err := e.writeTokens(jsontext.String(table.Key), jsontext.BeginArray); err != nil {
			return err
		}
		if err := e.writeRows(table); err != nil {
			return err
		}
		if err := e.writeTokens(jsontext.EndArray); err != nil {
			return err
		}
	}
	return e.writeTokens(jsontext.EndObject)
}

func (e jsonEncoder) writeRows(table Table) error {
	for row, err := range table.Rows {
		if err != nil {
			return err
		}
		if err := e.writeRow(table.Columns, row); err != nil {
			return err
		}
	}
	return nil
}

func (e jsonEncoder) writeRow(columns []Column, row Row) error {
	if err := e.writeTokens(jsontext.BeginObject); err != nil {
		return err
	}
	for i, cell := range row {
		if err := e.writeMember(columns[i].Key, cell); err != nil {
			return err
		}
	}
	return e.writeTokens(jsontext.EndObject)
}

func (e jsonEncoder) writeMember(key string, cell any) error {
	return e.writeTokens(jsontext.String(key), e.convertCell(cell))
}

// convertCell returns a number for an int, null for nil and the zero time, and otherwise a string.
func (e jsonEncoder) convertCell(cell any) jsontext.Token {
	switch value := cell.(type) {
	case nil:
		return jsontext.Null
	case int:
		return jsontext.Int(int64(value))
	case time.Time:
		if value.IsZero() {
			return jsontext.Null
		}
	}
	return jsontext.String(e.formatter.formatRawCell(cell))
}

func (e jsonEncoder) writeTokens(tokens ...jsontext.Token) error {
	for _, token := range tokens {
		if err := e.encoder.WriteToken(token); err != nil {
			return fmt.Errorf("write JSON: %w", err)
		}
	}
	return nil
}
