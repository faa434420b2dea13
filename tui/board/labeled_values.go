package board

import (
	"slices"

	"github.com/charmbracelet/x/ansi"

	"wicket/tui"
)

// labeledValue is a formatted value with its translated label.
type labeledValue struct{ label, value string }

// renderLabeledValues renders the non-empty values in as few columns as fit height. Long values wrap.
func renderLabeledValues(values []labeledValue, width, height int) tui.Lines {
	const columnSpacing = 3
	values = slices.DeleteFunc(slices.Clone(values), func(item labeledValue) bool { return item.value == "" })
	columnCount := max(divideRoundingUp(len(values), max(height, 1)), 1)
	columnWidth := (width+columnSpacing)/columnCount - columnSpacing
	var lines tui.Lines
	for column := range slices.Chunk(values, max(divideRoundingUp(len(values), columnCount), 1)) {
		offset := lines.Width() + min(lines.Width(), columnSpacing) // zero for the first column
		lines = tui.JoinHorizontal(lines, offset, renderLabeledColumn(column, columnWidth))
	}
	return lines
}

func renderLabeledColumn(values []labeledValue, width int) tui.Lines {
	labelWidth := 0
	for _, item := range values {
		labelWidth = max(labelWidth, ansi.StringWidth(item.label)+itemSpacing)
	}
	var lines tui.Lines
	for _, item := range values {
		label := tui.Lines{tui.StyleDim.Render(item.label)}
		value := tui.WrapText(tui.StylePlain, item.value, width-labelWidth)
		lines = append(lines, tui.JoinHorizontal(label, labelWidth, value)...)
	}
	return lines
}

// divideRoundingUp returns the ceiling of dividend/divisor, for dividend >= 0 and divisor > 0.
func divideRoundingUp(dividend, divisor int) int { return (dividend + divisor - 1) / divisor }
