package feed

import (
	"errors"
	"fmt"
	"io"

	"github.com/xuri/excelize/v2"

	"wicket/station"
)

const (
	// maxWorkbookRows keeps an exported workbook within maxWorkbookBytes.
	maxWorkbookRows = 50_000
	// textFormatID is the ID of Excel's built-in number format "@".
	textFormatID = 49
	// exportColumnWidth is in characters.
	exportColumnWidth = 16
)

// WriteWorkbook writes the export to output as an xlsx workbook.
// Its columns are formatted as text, so that Excel does not convert input such as 0012 or 1-5.
func (e *Export) WriteWorkbook(output io.Writer) (err error) {
	if e.rowCount > maxWorkbookRows {
		return station.Errorf(station.CodeInvalid,
			"the timetable has %d rides and a workbook may have %d; export it as .csv", e.rowCount, maxWorkbookRows)
	}
	workbook := excelize.NewFile()
	defer func() { err = errors.Join(err, station.WrapError("close workbook", workbook.Close())) }()
	if err := e.writeWorksheet(workbook); err != nil {
		return err
	}
	return station.WrapError("write workbook", workbook.Write(output))
}

// writeWorksheet writes all rows to the first worksheet of workbook.
func (e *Export) writeWorksheet(workbook *excelize.File) error {
	styleID, err := workbook.NewStyle(&excelize.Style{NumFmt: textFormatID})
	if err != nil {
		return fmt.Errorf("create text style: %w", err)
	}
	writer, err := workbook.NewStreamWriter(workbook.GetSheetName(0))
	if err != nil {
		return fmt.Errorf("create worksheet writer: %w", err)
	}
	if err := e.formatWorksheet(writer, styleID); err != nil {
		return err
	}
	rowNumber := 0
	for row := range e.generateRows() {
		cells := make([]any, len(row))
		for index, text := range row {
			cells[index] = excelize.Cell{StyleID: styleID, Value: escapeCell(text, workbookEscapedPrefixes)}
		}
		rowNumber++
		firstCellName, _ := excelize.CoordinatesToCellName(1, rowNumber) // maxWorkbookRows is below Excel's limit.
		if err := writer.SetRow(firstCellName, cells); err != nil {
			return fmt.Errorf("write worksheet row %d: %w", rowNumber, err)
		}
	}
	return station.WrapError("flush worksheet", writer.Flush())
}

// formatWorksheet sets the style and width of all columns, and freezes the header row.
func (e *Export) formatWorksheet(writer *excelize.StreamWriter, styleID int) error {
	if err := writer.SetColStyle(1, e.countColumns(), styleID); err != nil {
		return fmt.Errorf("set column style: %w", err)
	}
	if err := writer.SetColWidth(1, e.countColumns(), exportColumnWidth); err != nil {
		return fmt.Errorf("set column width: %w", err)
	}
	panes := &excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}
	return station.WrapError("freeze header row", writer.SetPanes(panes))
}
