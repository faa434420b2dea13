// Package tui holds what the clerk's window and the supervisor's board share.
//
// A screen is a [Lines] of plain text in styles. Only a [Renderer] writes escape
// sequences, so nothing in a name can control the terminal.
package tui

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"wicket/station"
)

// Style says what text means. The theme decides how it looks.
type Style uint8

// The styles.
const (
	StylePlain Style = iota
	StyleDim
	StyleStrong
	StyleAccent
	StyleSuccess
	StyleWarning
	StyleError
	StyleSelected    // the chosen row
	StyleBannerOK    // a banner that is read from a distance
	StyleBannerError // its opposite
	StyleQRCode      // black on white whatever the theme, for a QR code
	styleCount
)

type span struct {
	text     string
	cells    int32
	style    Style
	hasCaret bool // the terminal's cursor stands before this span
}

// Line is one row of text. The zero value is an empty row.
type Line []span

// Render returns text in this style, made safe to show.
func (s Style) Render(text string) Line {
	text = station.ReplaceControls(text)
	return Line{{text: text, cells: int32(ansi.StringWidth(text)), style: s}}
}

// NewSpacer returns that many blank cells.
func NewSpacer(cells int) Line {
	return Line{newBlankSpan(cells)}
}

func newBlankSpan(cells int) span {
	cells = max(cells, 0)
	return span{text: strings.Repeat(" ", cells), cells: int32(cells)}
}

// NewSeparator returns a horizontal line.
func NewSeparator(cells int) Line {
	cells = max(cells, 0)
	return Line{{text: strings.Repeat("─", cells), cells: int32(cells), style: StyleDim}}
}

// Concat puts parts one after another.
func Concat(parts ...Line) Line { return slices.Concat(parts...) }

// JoinWithSpacing joins the parts that are not empty, with that many cells between them.
func JoinWithSpacing(cells int, parts ...Line) Line {
	spans := 0
	for _, part := range parts {
		spans += len(part) + 1
	}
	line := make(Line, 0, spans)
	for _, part := range parts {
		if len(part) == 0 {
			continue
		}
		if len(line) > 0 {
			line = append(line, newBlankSpan(cells))
		}
		line = append(line, part...)
	}
	return slices.Clip(line)
}

// Justify puts left and right at the two ends of width. Left is truncated if both do not fit.
func Justify(left, right Line, width int) Line {
	if right.Width() == 0 {
		return left.FitWidth(width)
	}
	return Concat(left.FitWidth(width-right.Width()-1), NewSpacer(1), right).FitWidth(width)
}

// Width returns how many cells the line takes. A Chinese character takes two.
func (l Line) Width() int {
	cells := 0
	for _, s := range l {
		cells += int(s.cells)
	}
	return cells
}

// FitWidth pads the line, or cuts it with an ellipsis, to exactly width cells.
func (l Line) FitWidth(width int) Line {
	if width <= 0 {
		return nil
	}
	spare := width - l.Width()
	if spare == 0 {
		return slices.Clip(l)
	}
	if spare > 0 {
		return Concat(l, NewSpacer(spare))
	}
	var cut Line
	available := width - 1
	for _, s := range l {
		if int(s.cells) > available {
			cut = append(cut, s.style.Render(ansi.Truncate(s.text, available, "")+"…")...)
			break
		}
		cut = append(cut, s)
		available = available - int(s.cells)
	}
	return Concat(cut, NewSpacer(width-cut.Width()))
}

// AlignRight is FitWidth with the padding on the left.
func (l Line) AlignRight(width int) Line {
	return Concat(NewSpacer(width-l.Width()), l).FitWidth(width)
}

// AlignCenter is FitWidth with the padding on both sides.
func (l Line) AlignCenter(width int) Line {
	return Concat(NewSpacer((width-l.Width())/2), l).FitWidth(width)
}

// WithStyle returns the whole line in one style.
func (l Line) WithStyle(style Style) Line {
	styled := slices.Clone(l)
	for i := range styled {
		styled[i].style = style
	}
	return styled
}

// String returns the text without its styles.
func (l Line) String() string {
	var text strings.Builder
	for _, s := range l {
		text.WriteString(s.text)
	}
	return text.String()
}
