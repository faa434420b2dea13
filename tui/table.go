package tui

// Column describes one column of a Table.
type Column struct {
	Title      string
	AlignRight bool // for numbers
	Flex       bool // takes the spare width, and shrinks first
}

// Table is rows under a heading, aligned by cells, that scroll to keep the chosen one in view.
type Table struct {
	Columns       []Column
	RowCount      int                  // how many there are
	RenderRow     func(row int) []Line // a cell for each column; called only for the rows in view
	SelectedIndex int                  // the marked row, or -1 for none
}

const (
	columnGap   = 2
	markerWidth = 2
)

// Render draws the heading and as many rows as fit in height.
func (t Table) Render(width, height int) Lines {
	shown := max(min(t.RowCount, height-1), 0)
	first := max(min(t.SelectedIndex-shown/2, t.RowCount-shown), 0)
	rows := [][]Line{make([]Line, len(t.Columns))}
	for i, column := range t.Columns {
		rows[0][i] = StyleDim.Render(column.Title)
	}
	for row := first; row < first+shown; row++ {
		rows = append(rows, t.RenderRow(row))
	}
	widths := t.computeWidths(rows, width-markerWidth-1-columnGap*(len(t.Columns)-1))
	result := Lines{t.renderLine(NewSpacer(markerWidth), rows[0], widths)}
	for i, cells := range rows[1:] {
		marker := NewSpacer(markerWidth)
		row := first + i
		switch {
		case row == t.SelectedIndex:
			result = append(
				result,
				t.renderLine(StylePlain.Render("▸ "), cells, widths).FitWidth(width).WithStyle(StyleSelected),
			)
			continue
		case i == 0 && row > 0:
			marker = StyleDim.Render("↑ ")
		case i == shown-1 && row < t.RowCount-1:
			marker = StyleDim.Render("↓ ")
		}
		result = append(result, t.renderLine(marker, cells, widths))
	}
	return result
}

// renderLine lays out a row, with one blank span between its texts, since a frame has hundreds of cells.
func (t Table) renderLine(marker Line, cells []Line, widths []int) Line {
	line := append(make(Line, 0, 2*len(cells)+2), marker...)
	blank := 0
	for i, cell := range cells {
		cell = cell.FitWidth(min(cell.Width(), widths[i]))
		before := 0
		after := widths[i] - cell.Width()
		if t.Columns[i].AlignRight {
			before, after = after, before
		}
		line = append(line, newBlankSpan(blank+before))
		line = append(line, cell...)
		blank = after + columnGap
	}
	return append(line, newBlankSpan(blank-columnGap))
}

// computeWidths gives each column what its widest cell needs, then evens out the flexible ones to fill available.
func (t Table) computeWidths(rows [][]Line, available int) []int {
	widths := make([]int, len(t.Columns))
	for i := range widths {
		widths[i] = 1
		for _, cells := range rows {
			widths[i] = max(widths[i], cells[i].Width())
		}
		available -= widths[i]
	}
	for available != 0 {
		step := max(min(available, 1), -1)
		pick := -1
		for i, column := range t.Columns {
			if column.Flex && widths[i]+step > 0 && (pick < 0 || widths[i]*step < widths[pick]*step) {
				pick = i
			}
		}
		if pick < 0 {
			break
		}
		widths[pick] = widths[pick] + step
		available = available - step
	}
	return widths
}

// MoveSelection returns selectedIndex plus offset, clamped to a list of count rows.
func MoveSelection(selectedIndex, offset, count int) int {
	return max(min(selectedIndex+offset, count-1), 0)
}
