package feed

import (
	"slices"
	"strings"
	"unicode/utf8"

	"wicket/station"
)

// truncateText limits text to maxLength runes. If it removes any, the last rune is an ellipsis.
func truncateText(text string, maxLength int) string {
	runeCount := 0
	for offset := range text {
		runeCount++
		if runeCount == maxLength && utf8.RuneCountInString(text[offset:]) > 1 {
			return text[:offset] + "…"
		}
	}
	return text
}

// collapseWhitespace trims text, and replaces each run of spaces and control characters with one space.
func collapseWhitespace(text string) string {
	return strings.Join(strings.Fields(station.ReplaceControls(text)), " ")
}

// sanitizeName makes text safe to display. It returns a copy, which does not retain the buffer of the source row.
func sanitizeName(text string) string {
	return strings.Clone(truncateText(collapseWhitespace(text), station.MaxNameLength))
}

// trimCells removes the leading and trailing whitespace of each of cells, in place.
func trimCells(cells []string) {
	for index, text := range cells {
		cells[index] = strings.TrimSpace(text)
	}
}

func isEmptyRow(cells []string) bool {
	return !slices.ContainsFunc(cells, func(text string) bool { return text != "" })
}

// checkStopID records an error if stopID is too long or has control characters.
func (p *parser) checkStopID(position sourcePosition, stopID string) {
	if utf8.RuneCountInString(stopID) > station.MaxNameLength || station.ReplaceControls(stopID) != stopID {
		p.fail(position, "%q cannot name a stop; use at most %d printable characters", stopID, station.MaxNameLength)
	}
}
