package board

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"wicket/station"
	"wicket/tui"
	"wicket/tui/tabular"
)

const (
	// maxGridRows is the most rows of a table that the board shows. An export has all of them.
	maxGridRows = 2000

	gridColumnSpacing = 2
	gridMargin        = 1
	// maxFixedColumnWidth is the width above which any column is flexible.
	maxFixedColumnWidth = 20
)

// lowPriorityColumnKeys are the keys of the columns that matter more to programs than to people.
var lowPriorityColumnKeys = []string{"departure", "order", "shift", "day"}

// alertCell is a cell that needs the supervisor's attention.
type alertCell string

// grid is a table whose rows have been read and whose columns have been measured.
type grid struct {
	formatter   tabular.Formatter
	impliedDay  station.Date // the day that the screen's heading shows, and that cells therefore omit; or zero
	columns     []gridColumn
	rows        []tabular.Row
	isTruncated bool // the table has more than maxGridRows rows
}

type gridColumn struct {
	tabular.Column     // with a translated Title
	cellIndex      int // the index of the column's cell in a row
	width          int
	isNumeric      bool
	hasContent     bool // at least one cell is not empty
}

// newGrid reads up to maxGridRows rows of table. It fails only if reading a row does.
func newGrid(formatter tabular.Formatter, impliedDay station.Date, table tabular.Table) (*grid, error) {
	g := &grid{formatter: formatter, impliedDay: impliedDay}
	for i, column := range table.Columns {
		column.Title = formatter.Language.Translate(column.Title)
		g.columns = append(g.columns, gridColumn{Column: column, cellIndex: i, width: ansi.StringWidth(column.Title)})
	}
	for row, err := range table.Rows {
		if err != nil {
			return nil, err
		}
		if len(g.rows) == maxGridRows {
			g.isTruncated = true
			break
		}
		g.addRow(row)
	}
	return g, nil
}

func (g *grid) addRow(row tabular.Row) {
	g.rows = append(g.rows, row)
	for i, cell := range row {
		column := &g.columns[i]
		cellWidth := g.renderCell(column.Column, cell).Width()
		column.width = max(column.width, cellWidth)
		column.isNumeric = column.isNumeric || tabular.IsNumeric(cell)
		column.hasContent = column.hasContent || cellWidth > 0
	}
}

func (g *grid) renderCell(column tabular.Column, cell any) tui.Line {
	switch value := cell.(type) {
	case alertCell:
		return tui.StyleWarning.Render(string(value))
	case time.Time:
		localTime := value.In(g.formatter.Zone)
		if station.NewDate(localTime) == g.impliedDay {
			return tui.StylePlain.Render(localTime.Format(timeOfDayLayout))
		}
		if !localTime.IsZero() {
			return tui.StylePlain.Render(localTime.Format("01-02 " + timeOfDayLayout))
		}
	case string:
		if column.Key == "day" && column.Optional && value == g.impliedDay.String() {
			return nil
		}
	case station.Money:
		if column.Key == "difference" && value != 0 {
			return tui.StyleError.Render(g.formatter.FormatCell(cell))
		}
	}
	return tui.StylePlain.Render(formatCell(g.formatter, cell))
}

// fitColumns returns the columns to show in availableWidth, and the width that they take. It omits the empty optional
// columns. While the rest do not fit, it omits optional columns from the right, those of low priority first.
func (g *grid) fitColumns(availableWidth int) (columns []gridColumn, width int) {
	columns = slices.DeleteFunc(slices.Clone(g.columns), func(column gridColumn) bool {
		return column.Optional && !column.hasContent
	})
	width = gridMargin
	for _, column := range columns {
		width += column.width + gridColumnSpacing
	}
	omitOptionalColumns := func(match func(gridColumn) bool) {
		for i := len(columns) - 1; i >= 0 && width > availableWidth; i-- {
			if columns[i].Optional && match(columns[i]) {
				width -= columns[i].width + gridColumnSpacing
				columns = slices.Delete(columns, i, i+1)
			}
		}
	}
	omitOptionalColumns(func(column gridColumn) bool { return slices.Contains(lowPriorityColumnKeys, column.Key) })
	omitOptionalColumns(func(gridColumn) bool { return true })
	return columns, min(width, availableWidth)
}

// render renders the grid with the cursor at selectedIndex, which may be noSelection.
func (g *grid) render(availableWidth, height, selectedIndex int) tui.Lines {
	columns, width := g.fitColumns(availableWidth)
	table := tui.Table{
		RowCount:      len(g.rows),
		SelectedIndex: selectedIndex,
		RenderRow: func(rowIndex int) []tui.Line {
			cells := make([]tui.Line, len(columns))
			for i, column := range columns {
				cells[i] = g.renderCell(column.Column, g.rows[rowIndex][column.cellIndex])
			}
			return cells
		},
	}
	widest := slices.MaxFunc(columns, func(a, b gridColumn) int { return cmp.Compare(a.width, b.width) })
	for _, column := range columns {
		if column.isNumeric { // A title of the column's full width keeps the column in position during scrolling.
			column.Title = strings.Repeat(" ", column.width-ansi.StringWidth(column.Title)) + column.Title
		}
		table.Columns = append(table.Columns, tui.Column{
			Title:      column.Title,
			AlignRight: column.isNumeric,
			Flex:       column == widest || column.width > maxFixedColumnWidth,
		})
	}
	return table.Render(width, height)
}

// formatRowDetails returns every cell of the row at rowIndex, labeled with its column's title.
func (g *grid) formatRowDetails(rowIndex int) []labeledValue {
	var values []labeledValue
	for i, cell := range g.rows[rowIndex] {
		values = append(values, labeledValue{label: g.columns[i].Title, value: formatCell(g.formatter, cell)})
	}
	return values
}

// alignGrids gives the columns of grids that have the same key the same width. It skips each grid's first column.
func alignGrids(grids []*grid) {
	widthsByKey := map[string]int{}
	for _, grid := range grids {
		for _, column := range grid.columns[1:] {
			widthsByKey[column.Key] = max(widthsByKey[column.Key], column.width)
		}
	}
	for _, grid := range grids {
		for i := 1; i < len(grid.columns); i++ {
			grid.columns[i].width = widthsByKey[grid.columns[i].Key]
		}
	}
}
