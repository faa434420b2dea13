package board

import (
	"fmt"
	"strings"

	"wicket/station/i18n"
	"wicket/station/query"
	"wicket/station/report"
	"wicket/tui"
)

const (
	hoursPerDay = 24
	// hoursPerAxisLabel is the distance between the labels of the chart's axis.
	hoursPerAxisLabel = 3
	// levelsPerCell is the vertical resolution of the block characters.
	levelsPerCell = 8
	// highOccupancyPercent is the occupancy from which a bar has the warning style.
	highOccupancyPercent = 90
)

// barBlocks has the character for each level of a cell, from 0 through levelsPerCell.
var barBlocks = []rune(" ▁▂▃▄▅▆▇█")

// renderHourChart renders the tickets sold in each hour of current and of previousWeek, as two bars in hourWidth
// cells. The bars differ in shape, so they are distinguishable without colour.
func renderHourChart(language i18n.Language, current, previousWeek report.Aggregate, hourWidth, height int) tui.Lines {
	peak := 1
	for hour := range hoursPerDay {
		peak = max(peak, current.CountSoldInHour(hour), previousWeek.CountSoldInHour(hour))
	}
	legend := tui.Concat(
		tui.StyleAccent.Render("█ "),
		tui.StyleDim.Render(language.T("tickets by hour")+"  ░ "+language.T("a week before")),
	)
	lines := tui.Lines{tui.Justify(legend, tui.StyleDim.Render(language.T("top %d", peak)), hoursPerDay*hourWidth)}

	rowCount := height - 2 // The legend and the axis take one line each.
	// computeLevel returns the level of a bar in row, counted from the bottom. It rounds up, so that any sale shows.
	computeLevel := func(soldCount, row int) int {
		barHeight := divideRoundingUp(soldCount*rowCount*levelsPerCell, peak)
		return min(max(barHeight-row*levelsPerCell, 0), levelsPerCell)
	}
	for row := rowCount - 1; row >= 0; row-- {
		var line tui.Line
		for hour := range hoursPerDay {
			currentBlock := barBlocks[computeLevel(current.CountSoldInHour(hour), row)]
			currentBar := tui.StyleAccent.Render(strings.Repeat(string(currentBlock), hourWidth/2))
			previousBlock := " "
			if computeLevel(previousWeek.CountSoldInHour(hour), row) >= levelsPerCell/2 {
				previousBlock = "░"
			}
			line = append(line, tui.Concat(currentBar, tui.StyleDim.Render(previousBlock)).FitWidth(hourWidth)...)
		}
		lines = append(lines, line)
	}
	return append(lines, renderHourAxis(hourWidth))
}

func renderHourAxis(hourWidth int) tui.Line {
	var axis tui.Line
	for hour := 0; hour < hoursPerDay; hour += hoursPerAxisLabel {
		label := tui.StyleDim.Render(fmt.Sprintf("%02d", hour))
		axis = append(axis, label.FitWidth(hoursPerAxisLabel*hourWidth)...)
	}
	return axis
}

// renderOccupancyBar renders the share of the unblocked seats that is sold.
func renderOccupancyBar(availability query.Availability, width int) tui.Line {
	capacity := availability.Seats - availability.Counts.Blocked
	if capacity <= 0 || width <= 0 {
		return tui.NewSpacer(width)
	}
	soldCount := availability.Counts.Sold
	style := tui.StyleSuccess
	if soldCount*100 >= capacity*highOccupancyPercent {
		style = tui.StyleWarning
	}
	filledWidth := min(divideRoundingUp(soldCount*width, capacity), width)
	return tui.Concat(
		style.Render(strings.Repeat("■", filledWidth)),
		tui.StyleDim.Render(strings.Repeat("·", width-filledWidth)),
	)
}

// renderOccupancyCount renders the sold and the unblocked seats, as in "2/45".
func renderOccupancyCount(availability query.Availability) tui.Line {
	if availability.IsUnreserved() {
		return tui.StyleDim.Render("–")
	}
	capacity := availability.Seats - availability.Counts.Blocked
	return tui.StylePlain.Render(fmt.Sprintf("%d/%d", availability.Counts.Sold, capacity))
}
