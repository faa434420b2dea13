package board

import (
	"cmp"
	"strconv"
	"strings"

	"wicket/station"
	"wicket/station/report"
	"wicket/tui"
	"wicket/tui/reportview"
)

// minWideSalesWidth is the width from which the upcoming departures have a sidebar of full height.
const minWideSalesWidth = 150

func (s *salesScreen) render(width, height int) tui.Lines {
	switch {
	case !s.isLoaded():
		return tui.Lines{s.board.renderPeriodTitle(s.board.getPeriod()), s.board.renderLoading()}
	case width < minWideSalesWidth:
		return s.renderNarrowLayout(width, height)
	default:
		return s.renderWideLayout(width, height)
	}
}

// renderNarrowLayout puts the upcoming departures beside the chart, which takes a third of height.
func (s *salesScreen) renderNarrowLayout(width, height int) tui.Lines {
	const hourWidth, minChartHeight = 2, 6
	chart := s.renderChart(hourWidth, max(height/3, minChartHeight))
	upcomingOffset := chart.Width() + itemSpacing
	upcoming := s.renderUpcoming(width-upcomingOffset, len(chart))
	top := tui.JoinVertical(s.renderSummary(width), tui.JoinHorizontal(chart, upcomingOffset, upcoming))
	return tui.JoinVertical(top, s.renderBreakdowns(width, height-len(top)))
}

// renderWideLayout puts the upcoming departures in a sidebar. The chart takes a quarter of height.
func (s *salesScreen) renderWideLayout(width, height int) tui.Lines {
	const hourWidth, sidebarWidth, sidebarSpacing = 4, 50, 3
	sidebarOffset := width - sidebarWidth
	mainWidth := sidebarOffset - sidebarSpacing
	top := tui.JoinVertical(s.renderSummary(mainWidth), s.renderChart(hourWidth, height/4), tui.Lines{nil})
	mainPane := tui.JoinVertical(top, s.renderBreakdowns(mainWidth, height-len(top)))
	return tui.JoinHorizontal(mainPane, sidebarOffset, s.renderUpcoming(sidebarWidth, height))
}

func (s *salesScreen) renderChart(hourWidth, height int) tui.Lines {
	return renderHourChart(s.board.Language, s.daily.Aggregate, s.previousWeek, hourWidth, height)
}

// renderSummary renders the period, the main totals under their labels, and the warnings.
func (s *salesScreen) renderSummary(width int) tui.Lines {
	// totalSpacing separates the totals. Each is slack cells narrower than an equal share of width, unless its
	// text is wider.
	const totalSpacing, slack = 3, 5
	b := s.board
	totals := s.daily.Total
	items := []labeledValue{
		{label: b.T("Sold"), value: strconv.Itoa(totals.Sold.Tickets)},
		{label: b.T("Refunded"), value: strconv.Itoa(totals.Refunded.Tickets)},
		{label: b.T("Voided"), value: strconv.Itoa(totals.Voided.Tickets)},
		{label: b.T("Takings"), value: b.formatMoney(totals.Sold.Amount)},
		{label: b.T("Fees"), value: b.formatMoney(totals.Fees)},
	}
	if totals.Extras != 0 {
		items = append(items, labeledValue{label: b.T("Extras"), value: b.formatMoney(totals.Extras)})
	}
	net := b.formatMoney(totals.Net()) + " " + b.catalog().Group.Currency.Code
	items = append(items, labeledValue{label: b.T("Net"), value: net})
	var labels, values []tui.Line
	for _, item := range items {
		label := tui.StyleDim.Render(item.label)
		value := tui.StyleStrong.Render(item.value)
		itemWidth := max(label.Width(), value.Width(), width/len(items)-slack)
		labels = append(labels, label.FitWidth(itemWidth))
		values = append(values, value.FitWidth(itemWidth))
	}
	return tui.Lines{
		tui.Justify(b.renderPeriodTitle(s.daily.Period), s.renderDayClose(), width),
		tui.JoinWithSpacing(totalSpacing, labels...),
		tui.JoinWithSpacing(totalSpacing, values...),
		s.renderWarnings().FitWidth(width),
	}
}

func (s *salesScreen) renderWarnings() tui.Line {
	b := s.board
	var warnings []tui.Line
	if names := s.daily.UnreportedTerminals; len(names) > 0 {
		text := b.T("Not reported yet: %s", strings.Join(names, ", "))
		warnings = append(warnings, tui.StyleWarning.Render("! "+text))
	}
	if s.daily.UnbookedAmount != 0 {
		text := b.T("In drawers but not booked: %s", b.formatMoney(s.daily.UnbookedAmount))
		warnings = append(warnings, tui.StyleWarning.Render("! "+text))
	}
	return tui.JoinWithSpacing(itemSpacing, warnings...)
}

// renderDayClose renders the closed net amount and its adjustment. It returns nil unless the period is one closed day.
func (s *salesScreen) renderDayClose() tui.Line {
	b := s.board
	if s.daily.Len() > 1 || len(s.daily.DayCloses) == 0 {
		return nil
	}
	dayClose := s.daily.DayCloses[0]
	closedNet := b.formatMoney(dayClose.ClosedTotals.Net())
	if dayClose.Adjustment == (report.Totals{}) {
		return tui.StyleSuccess.Render(b.T("closed at %s", closedNet))
	}
	adjustment := b.formatMoney(dayClose.Adjustment.Net())
	return tui.StyleWarning.Render(b.T("closed at %s, adjusted by %s", closedNet, adjustment))
}

// renderBreakdowns renders the selected breakdown, and as many of the following ones as fit in height.
func (s *salesScreen) renderBreakdowns(width, height int) tui.Lines {
	const headerHeight = 1
	blankLine := tui.Lines{nil}
	titles := make([]string, len(report.Dimensions))
	for i, dimension := range report.Dimensions {
		titles[i] = s.board.Translate(reportview.GetDimensionTitle(dimension))
	}
	selector := tui.Lines{renderSelector(titles, s.dimensionIndex, width)}

	cursorGrid := s.newBreakdownGrid(s.getSelectedDimension(), s.buildSelectableRows(), width)
	grids := []*grid{cursorGrid}
	remainingHeight := height - len(selector) - headerHeight - len(cursorGrid.rows)
	for _, dimension := range report.Dimensions[s.dimensionIndex+1:] {
		rows := s.daily.BuildBreakdown(dimension, s.board.catalog())
		remainingHeight -= len(blankLine) + headerHeight + len(rows)
		if remainingHeight < 0 {
			break
		}
		grids = append(grids, s.newBreakdownGrid(dimension, rows, width))
	}
	alignGrids(grids)

	selectedIndex := clampIndex(s.selectedIndex, len(cursorGrid.rows))
	lines := tui.JoinVertical(selector, cursorGrid.render(width, height-len(selector), selectedIndex))
	for _, grid := range grids[1:] {
		lines = tui.JoinVertical(lines, blankLine, grid.render(width, height, noSelection))
	}
	return lines
}

// newBreakdownGrid returns the grid of rows, whose names it replaces with display names. The name column takes at
// least a quarter of width.
func (s *salesScreen) newBreakdownGrid(dimension report.Dimension, rows []report.BreakdownRow, width int) *grid {
	b := s.board
	for i, row := range rows {
		name := row.Name
		if clerk, found := b.catalog().FindOperator(name); found && dimension == report.DimensionClerk {
			name += " " + clerk.Name
		}
		rows[i].Name = cmp.Or(name, b.T("none"))
	}
	table := reportview.BuildBreakdownTable(b.catalog(), dimension, rows)
	grid, _ := newGrid(b.newFormatter(), 0, table) // The rows are in memory, so reading them cannot fail.
	grid.columns[0].width = max(grid.columns[0].width, width/4)
	return grid
}

// renderUpcoming renders the next departures with their occupancy, or with their status if they are not on sale.
func (s *salesScreen) renderUpcoming(width, height int) tui.Lines {
	const (
		tripWidth               = 12
		destinationWidth        = 18
		countWidth              = 6
		minWidthWithDestination = 40
	)
	b := s.board
	lines := tui.Lines{tui.StyleDim.Render(b.T("Next departures"))}
	for _, availability := range s.upcoming[:min(len(s.upcoming), height-1)] {
		trip := availability.Departs().Format(timeOfDayLayout) + " " + availability.Trip
		line := tui.StylePlain.Render(trip).FitWidth(tripWidth)
		if width >= minWidthWithDestination {
			destination := tui.StyleDim.Render(b.catalog().StopName(availability.To()))
			line = tui.Concat(line, destination.FitWidth(destinationWidth), tui.NewSpacer(1))
		}
		if availability.Status == station.DepartureRunning && !availability.HasLeft(0) {
			bar := renderOccupancyBar(availability, width-line.Width()-countWidth)
			line = tui.Concat(line, bar, renderOccupancyCount(availability).AlignRight(countWidth))
		} else {
			line = tui.Concat(line, b.renderDepartureStatus(availability.Ride))
		}
		lines = append(lines, line)
	}
	return lines
}
