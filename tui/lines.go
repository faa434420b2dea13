package tui

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
	"github.com/rivo/uniseg"

	"wicket/station"
)

// Lines is a rectangular area of text, from the top down.
type Lines []Line

// JoinVertical puts groups of lines one below another.
func JoinVertical(blocks ...Lines) Lines { return slices.Concat(blocks...) }

// WrapText breaks text into lines of at most width cells, by Unicode's rules, since Chinese has no spaces to break at.
func WrapText(style Style, text string, width int) Lines {
	width = max(width, 2)
	var result Lines
	row := ""
	piece := ""
	for rest, state := station.ReplaceControls(text), -1; rest != ""; {
		var segment string
		segment, rest, _, state = uniseg.FirstLineSegmentInString(rest, state)
		piece += segment
		if rest != "" && strings.ContainsAny(piece[len(piece)-1:], "-/") {
			continue // a flag, a path or a range of numbers stays whole
		}
		if row != "" && ansi.StringWidth(strings.TrimRight(row+piece, " ")) > width {
			result = append(result, hardWrap(style, row, width)...)
			row = ""
		}
		row = row + piece
		piece = ""
	}
	return append(result, hardWrap(style, row, width)...)
}

func hardWrap(style Style, text string, width int) Lines {
	var result Lines
	for row := range strings.SplitSeq(ansi.Hardwrap(strings.TrimRight(text, " "), width, true), "\n") {
		result = append(result, style.Render(row))
	}
	return result
}

// WithStyle returns all the lines in one style.
func (ls Lines) WithStyle(style Style) Lines {
	styled := make(Lines, len(ls))
	for i, line := range ls {
		styled[i] = line.WithStyle(style)
	}
	return styled
}

// MeasureContent returns how many lines there are up to the last with any text, and the common left margin.
func (ls Lines) MeasureContent() (height, margin int) {
	for i, line := range ls {
		text := line.String()
		if blank := len(text) - len(strings.TrimLeft(text, " ")); blank < len(text) {
			if height == 0 || blank < margin {
				margin = blank
			}
			height = i + 1
		}
	}
	return height, margin
}

// Width returns the width of the widest line.
func (ls Lines) Width() int {
	width := 0
	for _, line := range ls {
		width = max(width, line.Width())
	}
	return width
}

// FitHeight pads or cuts the lines to exactly height lines.
func (ls Lines) FitHeight(height int) Lines {
	fitted := make(Lines, max(height, 0))
	copy(fitted, ls)
	return fitted
}

// Indent moves the lines to the right.
func (ls Lines) Indent(cells int) Lines {
	if cells <= 0 {
		return ls
	}
	return JoinHorizontal(nil, cells, ls)
}

// Center puts the lines in the middle of an area.
func (ls Lines) Center(width, height int) Lines {
	return JoinVertical(make(Lines, max(height-len(ls), 0)/2), ls.Indent((width-ls.Width())/2)).FitHeight(height)
}

// JoinHorizontal puts right next to left, which takes exactly leftWidth cells.
func JoinHorizontal(left Lines, leftWidth int, right Lines) Lines {
	joined := make(Lines, max(len(left), len(right)))
	copy(joined, left)
	for i, line := range joined {
		spare := leftWidth - line.Width()
		switch {
		case i >= len(right) || len(right[i]) == 0:
			joined[i] = line.FitWidth(leftWidth)
		case spare >= 0:
			joined[i] = Concat(line, NewSpacer(spare), right[i])
		default:
			joined[i] = Concat(line.FitWidth(leftWidth), right[i])
		}
	}
	return joined
}

// RenderBox draws a border, width cells wide, around body. The body has width-4 cells.
func RenderBox(title string, body Lines, width int) Lines {
	top := StyleDim.Render("╭─")
	if title != "" {
		heading := StyleStrong.Render(title)
		top = Concat(top, NewSpacer(1), heading.FitWidth(min(heading.Width(), width-6)), NewSpacer(1))
	}
	box := Lines{Concat(top, NewSeparator(width-1-top.Width()), StyleDim.Render("╮"))}
	for _, line := range body {
		box = append(box, Concat(StyleDim.Render("│ "), line.FitWidth(width-4), StyleDim.Render(" │")))
	}
	return append(box, Concat(StyleDim.Render("╰"), NewSeparator(width-2), StyleDim.Render("╯")))
}

// String returns the text without its styles.
func (ls Lines) String() string {
	rows := make([]string, len(ls))
	for i, line := range ls {
		rows[i] = strings.TrimRight(line.String(), " ")
	}
	return strings.Join(rows, "\n")
}
