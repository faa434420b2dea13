package board

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"strings"

	tea "charm.land/bubbletea/v2"

	"wicket/tui"
	"wicket/tui/tabular"
)

// bindExportKey returns the binding that writes the result of loadDocument to a workbook in the working directory.
func (b *Board) bindExportKey(loadDocument func(context.Context) (tabular.Document, error)) tui.KeyBinding {
	export := func(ctx context.Context) (path string, err error) {
		document, err := loadDocument(ctx)
		if err != nil {
			return "", err
		}
		return b.writeWorkbook(document)
	}
	showPath := func(path string) tea.Cmd {
		b.showSuccess(b.T("Wrote %s.", path))
		return nil
	}
	return tui.Bind("export", func() tea.Cmd { return b.runAction(export, showPath) }, "e")
}

// writeWorkbook writes document to a file that is named after its title and the time, and returns the absolute path.
func (b *Board) writeWorkbook(document tabular.Document) (path string, err error) {
	baseName := strings.ToLower(strings.ReplaceAll(document.Title, " ", "-"))
	path, err = filepath.Abs(baseName + b.getLocalTime().Format("-20060102-150405") + ".xlsx")
	if err != nil {
		return "", fmt.Errorf("resolve the export path: %w", err)
	}
	err = tabular.CreateFile(path, func(writer io.Writer) error {
		return b.newFormatter().Write(writer, tabular.FormatXLSX, document)
	})
	return path, err
}
