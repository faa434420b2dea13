package feed

import (
	"io"
	"regexp"
	"slices"
	"strings"

	"wicket/station"
)

// listKind is what each row of a sheet with a header describes.
type listKind int

const (
	rideList listKind = iota
	callList
	fareList
)

var (
	// genericTabPattern matches the name of a tab that cannot be a station's.
	genericTabPattern = regexp.MustCompile(
		`(?i)^(?:sheet|tabelle|feuil|hoja|foglio|blad|table|page|data|all|工作表|总表)?\s*\d*$`,
	)
	// tabWordPattern matches the words that accompany a station's name on its tab.
	tabWordPattern = regexp.MustCompile(
		`(?i)^(?:departures )?from\s+|[\s_-]*(?:\b(?:departures|timetable|schedule)|(?:发车|班次)?时刻表|班次表?|发车|始发)$`,
	)
	// valuePattern matches a cell that has one time or amount.
	valuePattern = regexp.MustCompile(`^[^\d,;|\t]{0,3}\d+(?:[.,:h]\d+){0,2}[^\d,;|\t]{0,4}$`)
)

// layoutUse is a layout and the sheets that have it.
type layoutUse struct {
	layout      string
	sheetLabels []string
}

// addLayout records that the sheet with sheetLabel was read in layout, which is translated.
func (p *parser) addLayout(layout, sheetLabel string) {
	index := slices.IndexFunc(p.layouts, func(use layoutUse) bool { return use.layout == layout })
	if index < 0 {
		index = len(p.layouts)
		p.layouts = append(p.layouts, layoutUse{layout: layout})
	}
	if use := &p.layouts[index]; !slices.Contains(use.sheetLabels, sheetLabel) {
		use.sheetLabels = append(use.sheetLabels, sheetLabel)
	}
}

// formatLayouts returns the lines of Result.Layouts.
func (p *parser) formatLayouts() []string {
	var lines []string
	for _, use := range p.layouts {
		labels := truncateText(strings.Join(use.sheetLabels, "; "), maxArgumentLength)
		lines = append(lines, station.ReplaceControls(p.Language.T("Layout: %s (%s)", use.layout, labels)))
	}
	return append(lines, p.notes...)
}

// describeList returns the translated name of the layout of a sheet with h.
func (s *sheetParser) describeList(h *header) string {
	hasFares := h.hasColumn(fareColumn)
	switch {
	case h.kind == fareList:
		return s.Language.T("a row for each fare")
	case h.kind == callList && hasFares:
		return s.Language.T("a row for each call, with fares from the first stop")
	case h.kind == callList:
		return s.Language.T("a row for each call")
	case h.defaults[fromColumn] != "":
		return s.Language.T("a tab for each station, named after the stop that its rides leave")
	case !hasFares:
		return s.Language.T("a row for each ride, without fares")
	default:
		return s.Language.T("a row for each ride")
	}
}

// describeDays adds a note that counts the trips of each service, if a matrix gave any trip its days.
func (s *sheetParser) describeDays() {
	const maxListed = 6
	tripCounts := make([]int, len(s.timetable.Services))
	for _, trip := range s.trips {
		if len(trip.calls) > 0 && len(trip.callRows) == 0 {
			tripCounts[trip.serviceIndex]++
		}
	}
	var parts []string
	for index, count := range tripCounts {
		if count > 0 {
			parts = append(parts, s.Language.T("%s (%d)", sanitizeName(formatDays(s.timetable.Services[index])), count))
		}
	}
	if len(parts) > maxListed {
		parts = append(parts[:maxListed], "…")
	}
	if len(parts) > 0 {
		s.notes = append(s.notes, s.Language.T("Trips by days: %s", strings.Join(parts, ", ")))
	}
}

// applyTabName gives h the days or the origin that the name of its sheet's tab supplies in place of a column.
func (h *header) applyTabName(tabName string) {
	if _, isDays := parseDayHeading(tabName); isDays {
		if _, err := parseDays(tabName); err == nil && !h.hasColumn(daysColumn) {
			h.defaults[daysColumn] = tabName
		}
		return
	}
	stationName := tabWordPattern.ReplaceAllString(strings.TrimSpace(tabName), "")
	if h.kind == rideList && !h.hasColumn(fromColumn) && !genericTabPattern.MatchString(stationName) {
		h.defaults[fromColumn] = stationName
	}
}

// detectSeparator returns the first of csvSeparators with which file has a list's header, or else the one that
// yields the most times and amounts. A comma loses a tie, because it may be a decimal separator.
func (p *parser) detectSeparator(file *io.SectionReader) rune {
	bestSeparator := ','
	bestCount := 0
	for _, separator := range csvSeparators {
		probe := newParser(p.ctx, Options{Encoding: p.Encoding}) // Its diagnostics are discarded.
		valueCount := 0
		for _, row := range probe.scanCSVRows("", io.NewSectionReader(file, 0, file.Size()), separator, maxTitleRows) {
			if isHeader(row) {
				return separator
			}
			for _, text := range row {
				if len(row) > 1 && valuePattern.MatchString(text) {
					valueCount++
				}
			}
		}
		if valueCount > 0 && valueCount >= bestCount {
			bestSeparator = separator
			bestCount = valueCount
		}
	}
	return bestSeparator
}
