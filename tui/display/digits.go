package display

import (
	"strings"

	"wicket/tui"
)

// digitHeight is the number of lines that renderDigits returns.
const digitHeight = 3

// digitGlyphs draws each character in half blocks, which the Linux console's fonts have too.
var digitGlyphs = map[rune][digitHeight]string{
	'0': {"█▀█", "█ █", "▀▀▀"},
	'1': {"▄█ ", " █ ", "▀▀▀"},
	'2': {"▀▀█", "█▀▀", "▀▀▀"},
	'3': {"▀▀█", " ▀█", "▀▀▀"},
	'4': {"█ █", "▀▀█", "  ▀"},
	'5': {"█▀▀", "▀▀█", "▀▀▀"},
	'6': {"█▀▀", "█▀█", "▀▀▀"},
	'7': {"▀▀█", "  █", "  ▀"},
	'8': {"█▀█", "█▀█", "▀▀▀"},
	'9': {"█▀█", "▀▀█", "▀▀▀"},
	':': {"▄", "▄", " "},
}

// renderDigits draws text digitHeight lines high. If it has another character, or is wider than width, the
// result is text itself.
func renderDigits(style tui.Style, text string, width int) tui.Lines {
	var rows [digitHeight][]string
	for _, character := range text {
		glyph, isKnown := digitGlyphs[character]
		if !isKnown {
			return tui.Lines{style.Render(text)}
		}
		for i := range rows {
			rows[i] = append(rows[i], glyph[i])
		}
	}
	var lines tui.Lines
	for _, row := range rows {
		lines = append(lines, style.Render(strings.Join(row, " ")))
	}
	if lines.Width() > width {
		return tui.Lines{style.Render(text)}
	}
	return lines
}
