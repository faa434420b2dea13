package feed

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"path"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"

	"wicket/station"
)

// maxColumns is the number of columns of a worksheet that are read.
const maxColumns = 1000

// worksheet reads the rows of one sheet of a workbook.
type worksheet struct {
	workbook *excelize.File
	archive  fs.FS // the workbook's zip members
	name     string
	styles   map[int32]cellStyle // cached results of getStyle

	// loadMetadata sets these.
	layout        *sheetLayout
	merges        *mergeTracker
	uses1904Dates bool

	err error // scanRows sets it
}

func newWorksheet(workbook *excelize.File, archive fs.FS, name string) *worksheet {
	return &worksheet{workbook: workbook, archive: archive, name: name, styles: map[int32]cellStyle{}}
}

// scanRows yields the number and the cells of each non-empty row. The caller must check w.err afterwards.
// A vertically merged cell is repeated in each of its rows.
func (w *worksheet) scanRows(p *parser, position sourcePosition) iter.Seq2[int, []cell] {
	return func(yield func(int, []cell) bool) { w.err = w.yieldRows(p, position, yield) }
}

func (w *worksheet) yieldRows(p *parser, position sourcePosition, yield func(int, []cell) bool) (err error) {
	if err := w.loadMetadata(); err != nil {
		return err
	}
	// An excelize iterator returns either the displayed text or the stored value of a cell, so two run in parallel.
	textRows, err := w.workbook.Rows(w.name)
	if err != nil {
		return fmt.Errorf("open rows: %w", err)
	}
	defer func() {
		err = errors.Join(err,
			station.WrapError("read rows", textRows.Error()), station.WrapError("close rows", textRows.Close()))
	}()
	valueRows, err := w.workbook.Rows(w.name)
	if err != nil {
		return fmt.Errorf("open rows: %w", err)
	}
	defer func() { err = errors.Join(err, station.WrapError("close rows", valueRows.Close())) }()

	for rowNumber := 1; textRows.Next() && valueRows.Next(); rowNumber++ {
		position.row = rowNumber
		if p.hasMaxErrors() || !p.checkProgress(position, rowNumber-1, excelize.TotalRows) {
			return nil
		}
		texts, err := textRows.Columns()
		if err != nil {
			return fmt.Errorf("read text of row %d: %w", rowNumber, err)
		}
		values, err := valueRows.Columns(excelize.Options{RawCellValue: true})
		if err != nil {
			return fmt.Errorf("read values of row %d: %w", rowNumber, err)
		}
		trimCells(texts)
		if isEmptyRow(texts) {
			continue
		}
		if !yield(rowNumber, w.buildRow(rowNumber, texts, values)) {
			return nil
		}
	}
	return nil
}

// loadMetadata reads the attributes that the row iterators of excelize do not return.
func (w *worksheet) loadMetadata() error {
	sheetXML, err := w.readXML()
	if err != nil {
		return err
	}
	w.merges, err = parseMerges(sheetXML)
	if err != nil {
		return err
	}
	w.layout, err = parseLayout(sheetXML)
	if err != nil {
		return err
	}
	properties, err := w.workbook.GetWorkbookProps()
	if err != nil {
		return fmt.Errorf("read workbook properties: %w", err)
	}
	w.uses1904Dates = properties.Date1904 != nil && *properties.Date1904
	return nil
}

// readXML returns the zip member that holds the worksheet.
func (w *worksheet) readXML() ([]byte, error) {
	data, err := fs.ReadFile(w.archive, "xl/_rels/workbook.xml.rels")
	if err != nil {
		return nil, fmt.Errorf("read workbook relationships: %w", err)
	}
	var document struct {
		Relationships []struct {
			ID     string `xml:"Id,attr"`
			Target string `xml:"Target,attr"`
		} `xml:"Relationship"`
	}
	if err := xml.Unmarshal(data, &document); err != nil {
		return nil, fmt.Errorf("parse workbook relationships: %w", err)
	}
	for _, sheet := range w.workbook.WorkBook.Sheets.Sheet {
		for _, relationship := range document.Relationships {
			if sheet.Name == w.name && relationship.ID == sheet.ID {
				memberPath := path.Join("xl", strings.TrimPrefix(relationship.Target, "/xl/"))
				sheetXML, err := fs.ReadFile(w.archive, memberPath)
				return sheetXML, station.WrapError("read worksheet XML", err)
			}
		}
	}
	return nil, fmt.Errorf("find worksheet XML: %w", fs.ErrNotExist)
}

// buildRow returns at most maxColumns cells from the displayed texts and the stored values of a row.
func (w *worksheet) buildRow(rowNumber int, texts, values []string) []cell {
	layout := cmp.Or(w.layout.rows[rowNumber], &rowLayout{})
	row := make([]cell, min(max(len(texts), w.merges.lastColumnNumber), maxColumns))
	for index, text := range texts[:min(len(texts), maxColumns)] {
		row[index] = cell{text: text, isInWorkbook: true, uses1904Dates: w.uses1904Dates}
		if index >= len(layout.cells) || index >= len(values) {
			continue
		}
		row[index].cellStyle = w.getStyle(layout.cells[index].styleID)
		if number, err := strconv.ParseFloat(values[index], 64); err == nil && layout.cells[index].isNumeric {
			row[index].number = number
			row[index].isNumeric = true
		}
	}
	w.merges.fillMergedCells(rowNumber, row)
	for index := range row {
		row[index].isRowHidden = layout.isHidden
		row[index].isColumnHidden = w.layout.hiddenColumns[index]
	}
	return row
}

// cellStyle is the part of a style that affects the meaning of a cell.
type cellStyle struct {
	format           numberFormat
	hasStrikethrough bool
}

// getStyle looks up styleID, once for each worksheet. It returns the default style for an undefined styleID.
func (w *worksheet) getStyle(styleID int32) cellStyle {
	if style, isCached := w.styles[styleID]; isCached {
		return style
	}
	var style cellStyle
	if definition, err := w.workbook.GetStyle(int(styleID)); err == nil {
		style.format = parseNumberFormat(definition)
		style.hasStrikethrough = definition.Font != nil && definition.Font.Strike
	}
	w.styles[styleID] = style
	return style
}
