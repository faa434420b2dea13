package tabular

import (
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/xuri/excelize/v2"

	"wicket/station"
)

const (
	// textNumberFormat is the ID of Excel's built-in format "@".
	textNumberFormat = 49
	xlsxColumnWidth  = 20
	headerRowNumber  = 1
)

// workbook builds an xlsx file. It stores text cells as strings, so none is evaluated as a formula.
type workbook struct {
	formatter    Formatter
	file         *excelize.File
	textStyleID  int
	moneyStyleID int
	sheetCount   int
}

func (f Formatter) writeXLSX(writer io.Writer, document Document) error {
	w := &workbook{formatter: f, file: excelize.NewFile()}
	if err := w.writeDocument(writer, document); err != nil {
		_ = w.file.Close() // The first error is the more useful one.
		return err
	}
	return station.WrapError("close workbook", w.file.Close())
}

func (w *workbook) writeDocument(writer io.Writer, document Document) error {
	if err := w.addStyles(); err != nil {
		return err
	}
	for _, table := range document.flattenToTables() {
		if err := w.addTable(table); err != nil {
			return err
		}
	}
	return station.WrapError("write workbook", w.file.Write(writer))
}

func (w *workbook) addStyles() (err error) {
	w.textStyleID, err = w.file.NewStyle(&excelize.Style{NumFmt: textNumberFormat})
	if err != nil {
		return fmt.Errorf("add text style: %w", err)
	}
	w.moneyStyleID, err = w.file.NewStyle(&excelize.Style{CustomNumFmt: new(w.formatter.Currency.Format(0))})
	return station.WrapError("add money style", err)
}

// addTable writes table to a new worksheet, and continues on another after every excelize.TotalRows rows.
func (w *workbook) addTable(table Table) error {
	title := w.formatter.Language.Translate(table.Title)
	sheet, err := w.startSheet(title, table)
	if err != nil {
		return err
	}
	partNumber := 1
	rowNumber := headerRowNumber
	for row, err := range table.Rows {
		if err != nil {
			return err
		}
		if rowNumber == excelize.TotalRows {
			if err := sheet.Flush(); err != nil {
				return fmt.Errorf("flush worksheet: %w", err)
			}
			partNumber++
			sheet, err = w.startSheet(fmt.Sprintf("%s %d", title, partNumber), table)
			if err != nil {
				return err
			}
			rowNumber = headerRowNumber
		}
		rowNumber++
		if err := w.writeRow(sheet, rowNumber, row); err != nil {
			return err
		}
	}
	return station.WrapError("flush worksheet", sheet.Flush())
}

// startSheet adds the worksheet name, with the header of table as its frozen first row.
func (w *workbook) startSheet(name string, table Table) (*excelize.StreamWriter, error) {
	if err := w.addSheet(name); err != nil {
		return nil, fmt.Errorf("add worksheet %q: %w", name, err)
	}
	sheet, err := w.file.NewStreamWriter(name)
	if err != nil {
		return nil, fmt.Errorf("open worksheet %q: %w", name, err)
	}
	if err := sheet.SetColWidth(1, len(table.Columns), xlsxColumnWidth); err != nil {
		return nil, fmt.Errorf("set column width: %w", err)
	}
	panes := &excelize.Panes{Freeze: true, YSplit: headerRowNumber, TopLeftCell: "A2", ActivePane: "bottomLeft"}
	if err := sheet.SetPanes(panes); err != nil {
		return nil, fmt.Errorf("freeze header row: %w", err)
	}
	if err := w.writeRow(sheet, headerRowNumber, table.buildHeaderRow()); err != nil {
		return nil, err
	}
	return sheet, nil
}

// addSheet adds an empty worksheet. The first call renames the one that a new file has.
func (w *workbook) addSheet(name string) error {
	w.sheetCount++
	if w.sheetCount == 1 {
		return w.file.SetSheetName(w.file.GetSheetName(0), name)
	}
	_, err := w.file.NewSheet(name)
	return err
}

func (w *workbook) writeRow(sheet *excelize.StreamWriter, rowNumber int, row Row) error {
	cells := make([]any, len(row))
	for i, cell := range row {
		cells[i] = w.convertCell(cell)
	}
	if err := sheet.SetRow("A"+strconv.Itoa(rowNumber), cells); err != nil {
		return fmt.Errorf("write row %d: %w", rowNumber, err)
	}
	return nil
}

func (w *workbook) convertCell(cell any) any {
	switch value := cell.(type) {
	case nil, int:
		return value
	case station.Money:
		return excelize.Cell{StyleID: w.moneyStyleID, Value: float64(value) / math.Pow10(w.formatter.Currency.Digits)}
	default:
		return excelize.Cell{StyleID: w.textStyleID, Value: w.formatter.FormatCell(cell)}
	}
}
