package feed

import (
	"io"
	"io/fs"

	"github.com/xuri/excelize/v2"
)

// readWorkbook parses every visible worksheet of the xlsx workbook in file. archive is the same file, opened as a zip.
func (p *parser) readWorkbook(fileName string, file io.Reader, archive fs.FS) {
	defer func() {
		if cause := recover(); cause != nil { // excelize panics on some corrupt files.
			p.reportUnreadableWorkbook(fileName, cause)
		}
	}()
	limits := excelize.Options{UnzipSizeLimit: maxWorkbookBytes, UnzipXMLSizeLimit: maxWorkbookBytes}
	workbook, err := excelize.OpenReader(file, limits)
	if err != nil {
		p.reportUnreadableWorkbook(fileName, err)
		return
	}
	defer func() { _ = workbook.Close() }()

	s := newSheetParser(p)
	hasList := false
	for _, sheetName := range workbook.GetSheetList() {
		position := sourcePosition{file: fileName + p.Language.T(", sheet %s", sanitizeName(sheetName))}
		if isVisible, _ := workbook.GetSheetVisible(sheetName); !isVisible {
			p.warn(position, "the sheet is hidden; it is left out")
			continue
		}
		sheet := newWorksheet(workbook, archive, sheetName)
		isList := s.readSheet(sheetInfo{label: position.file, tabName: sheetName}, sheet.scanRows(p, position))
		if sheet.err != nil {
			p.reportUnreadableWorkbook(fileName, sheet.err)
		}
		hasList = hasList || isList
	}
	s.buildTimetable(fileName, hasList)
}

func (p *parser) reportUnreadableWorkbook(fileName string, cause any) {
	p.fail(sourcePosition{file: fileName},
		"the workbook cannot be read (%v); open it and save it again as .xlsx", cause)
}
