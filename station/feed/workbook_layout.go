package feed

import (
	"bytes"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/xuri/excelize/v2"
)

// sheetLayout holds the attributes of a worksheet that the row iterators of excelize do not return.
type sheetLayout struct {
	hiddenColumns [maxColumns]bool
	rows          map[int]*rowLayout // by row number, from 1
}

type rowLayout struct {
	isHidden bool
	cells    []cellLayout // by column index, below maxColumns
}

type cellLayout struct {
	styleID   int32
	isNumeric bool
}

// parseLayout scans sheetXML. A row or cell without a reference follows the previous one.
func parseLayout(sheetXML []byte) (*sheetLayout, error) {
	layout := &sheetLayout{rows: map[int]*rowLayout{}}
	decoder := xml.NewDecoder(bytes.NewReader(sheetXML))
	row := &rowLayout{}
	var rowNumber, columnNumber int
	var currentCell cellLayout
	for {
		token, err := decoder.RawToken()
		if errors.Is(err, io.EOF) {
			return layout, nil
		}
		if err != nil {
			return nil, fmt.Errorf("parse worksheet XML: %w", err)
		}
		element, isStart := token.(xml.StartElement)
		if !isStart {
			continue
		}
		switch element.Name.Local {
		case "col":
			layout.addColumnRange(element)
		case "row":
			rowNumber = getIntAttribute(element, "r", rowNumber+1)
			columnNumber = 0
			row = &rowLayout{isHidden: isHidden(element, "ht")}
		case "c":
			columnNumber = getColumnNumber(element, columnNumber+1)
			cellType := getAttribute(element, "t")
			currentCell = cellLayout{
				styleID:   int32(getIntAttribute(element, "s", 0)),
				isNumeric: cellType == "" || cellType == "n",
			}
		case "v", "is": // Only cells with a value are stored.
			if columnNumber > len(row.cells) && columnNumber <= maxColumns {
				row.cells = append(row.cells, make([]cellLayout, columnNumber-len(row.cells))...)
				row.cells[columnNumber-1] = currentCell
			}
			layout.rows[rowNumber] = row
		}
	}
}

func (l *sheetLayout) addColumnRange(element xml.StartElement) {
	first := max(getIntAttribute(element, "min", 1), 1)
	last := min(getIntAttribute(element, "max", 0), maxColumns)
	for number := first; number <= last; number++ {
		l.hiddenColumns[number-1] = isHidden(element, "width")
	}
}

// isHidden reports whether a row or column is marked as hidden, or has a sizeAttribute of zero.
func isHidden(element xml.StartElement, sizeAttribute string) bool {
	hidden := getAttribute(element, "hidden")
	return hidden == "1" || hidden == "true" || getAttribute(element, sizeAttribute) == "0"
}

func getAttribute(element xml.StartElement, name string) string {
	for _, attribute := range element.Attr {
		if attribute.Name.Local == name {
			return attribute.Value
		}
	}
	return ""
}

func getIntAttribute(element xml.StartElement, name string, fallback int) int {
	value, err := strconv.Atoi(getAttribute(element, name))
	if err != nil {
		return fallback
	}
	return value
}

func getColumnNumber(element xml.StartElement, fallback int) int {
	number, _, err := excelize.CellNameToCoordinates(getAttribute(element, "r"))
	if err != nil {
		return fallback
	}
	return number
}
