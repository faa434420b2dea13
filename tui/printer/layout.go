package printer

import (
	"strings"

	"wicket/station"
)

// layout wraps and aligns rows.
type layout struct {
	columnCount int
	// runeWidth is a parameter because some characters differ in width between a printer and a terminal.
	runeWidth func(rune) int
	// reorder, if not nil, puts each wrapped text into visual order.
	reorder func(string) string
}

func (l layout) renderDocument(document Document) []Line {
	var lines []Line
	for _, row := range document.Rows {
		lines = append(lines, l.renderLines(row)...)
	}
	return lines
}

func (l layout) renderLines(row Row) []Line {
	var lines []Line
	for _, text := range l.renderRow(row) {
		lines = append(lines, Line{Text: strings.TrimRight(text, " "), Large: row.Large})
	}
	return lines
}

func (l layout) reorderText(text string) string {
	if l.reorder == nil {
		return text
	}
	return l.reorder(text)
}

func (l layout) renderRow(row Row) []string {
	if row.Separator {
		return []string{strings.Repeat("-", l.columnCount)}
	}
	left, right := station.ReplaceControls(row.Left), station.ReplaceControls(row.Right)
	if gap := l.columnCount - l.measureWidth(left) - l.measureWidth(right); gap > 0 && right != "" {
		return []string{l.reorderText(left) + strings.Repeat(" ", gap) + l.reorderText(right)}
	}
	var lines []string
	for _, line := range l.wrapText(left) {
		if row.Centered {
			line = strings.Repeat(" ", (l.columnCount-l.measureWidth(line))/2) + line
		}
		lines = append(lines, line)
	}
	for _, line := range l.wrapText(right) {
		lines = append(lines, strings.Repeat(" ", l.columnCount-l.measureWidth(line))+line)
	}
	return lines
}

func (l layout) measureWidth(text string) int {
	width := 0
	for _, r := range text {
		width += l.runeWidth(r)
	}
	return width
}

func (l layout) wrapText(text string) []string {
	var lines []string
	for text != "" {
		end := l.findLineEnd(text)
		lines = append(lines, l.reorderText(text[:end]))
		text = strings.TrimLeft(text[end:], " ")
	}
	return lines
}

// findLineEnd returns the byte length of the first line of text. A line that overflows ends at
// its last space, or else before the first character that does not fit.
func (l layout) findLineEnd(text string) int {
	width := 0
	for i, r := range text {
		width += l.runeWidth(r)
		if width <= l.columnCount {
			continue
		}
		if spaceIndex := strings.LastIndexByte(text[:i+1], ' '); spaceIndex > 0 {
			return spaceIndex
		}
		return i
	}
	return len(text)
}
