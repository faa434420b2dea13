package display

import (
	"time"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/tui"
)

const (
	margin     = 1
	clockWidth = 17 // of a time that renderDigits draws
	// frameHeight is the header, the headings, the line below them and the footer.
	frameHeight = digitHeight + 3

	// From this size on, the terminal's characters are too small to read from afar, so times and gates are drawn large.
	largeMinWidth  = 140
	largeMinHeight = 36
)

// The indexes of the columns.
const (
	timeColumn = iota
	destinationColumn
	carrierColumn
	gateColumn
	seatsColumn
	statusColumn
	columnCount
)

// layout is the geometry of a page. It does not depend on the content, so no column moves between frames.
type layout struct {
	isLarge     bool
	width       int
	columnGap   int
	widths      [columnCount]int
	rowHeight   int // with the line that separates rows
	rowsPerPage int
}

func (d *Display) newLayout() layout {
	l := layout{
		isLarge:   d.Width >= largeMinWidth && d.Height >= largeMinHeight,
		width:     max(d.Width, tui.MinWidth) - 2*margin,
		columnGap: 2,
		widths:    [columnCount]int{timeColumn: 5, gateColumn: 6, seatsColumn: 10, statusColumn: 13},
		rowHeight: 3,
	}
	if l.isLarge {
		l.columnGap = 4
		l.widths[timeColumn] = clockWidth
		l.widths[gateColumn] = 11
		l.rowHeight = digitHeight + 1
	}
	spare := l.width - l.columnGap*(columnCount-1)
	for _, width := range l.widths {
		spare -= width
	}
	l.widths[carrierColumn] = spare / 3
	l.widths[destinationColumn] = spare - l.widths[carrierColumn]
	l.rowsPerPage = (max(d.Height, tui.MinHeight) - frameHeight) / l.rowHeight
	return l
}

// joinCells puts cells side by side, each in its column.
func (l layout) joinCells(cells [columnCount]tui.Lines, height int) tui.Lines {
	lines := make(tui.Lines, height)
	for column, cell := range cells {
		for i, line := range cell.FitHeight(height) {
			if column > 0 {
				lines[i] = tui.Concat(lines[i], tui.NewSpacer(l.columnGap))
			}
			lines[i] = tui.Concat(lines[i], line.FitWidth(l.widths[column]))
		}
	}
	return lines
}

// View implements [tea.Model].
func (d *Display) View() tea.View {
	return d.Render(func() tui.Lines {
		l := d.newLayout()
		now := d.config.Queries.Now().In(d.snapshot.Timetable.Zone(d.config.Station))
		return tui.JoinVertical(
			d.renderHeader(l, now),
			d.renderHeadings(l),
			tui.Lines{tui.NewSeparator(l.width)},
			d.renderPage(l, now).FitHeight(d.Height-frameHeight),
			tui.Lines{d.renderFooter(l)},
		).Indent(margin)
	})
}

func (d *Display) renderHeader(l layout, now time.Time) tui.Lines {
	title := tui.Lines{
		tui.JoinWithSpacing(2,
			tui.StyleAccent.Render(d.T("DEPARTURES")), tui.StyleStrong.Render(d.snapshot.StopName(d.config.Station))),
		tui.StylePlain.Render(d.FormatDate(station.NewDate(now))),
	}
	return tui.JoinHorizontal(
		title,
		l.width-clockWidth,
		renderDigits(tui.StyleAccent, now.Format(timeLayout), clockWidth),
	)
}

func (d *Display) renderHeadings(l layout) tui.Lines {
	var cells [columnCount]tui.Lines
	for column, heading := range [columnCount]string{
		timeColumn: d.T("Time"), destinationColumn: d.T("Destination"), carrierColumn: d.T("Carrier"),
		gateColumn: d.T("Gate"), seatsColumn: d.T("Seats left"), statusColumn: " " + d.T("Status"),
	} {
		cells[column] = tui.Lines{tui.StyleDim.Render(heading)}
	}
	return l.joinCells(cells, 1)
}

func (d *Display) renderPage(l layout, now time.Time) tui.Lines {
	rides := d.listShownRides()
	if len(rides) == 0 {
		message := tui.Lines{tui.StyleStrong.Render(d.T("No bus leaves in the next 24 hours."))}
		return message.Center(l.width, d.Height-frameHeight)
	}
	first := min(d.pageIndex*l.rowsPerPage, len(rides))
	var lines tui.Lines
	for _, ride := range rides[first:min(first+l.rowsPerPage, len(rides))] {
		lines = append(lines, d.renderRow(l, ride, now)...)
	}
	return lines
}

func (d *Display) renderRow(l layout, ride station.Ride, now time.Time) tui.Lines {
	style := tui.StyleStrong
	if ride.IsCancelled() || ride.HasLeft(ride.Legs.From) {
		style = tui.StyleDim
	}
	scheduled := getScheduledTime(ride).Format(timeLayout)
	status, statusDetail := d.renderStatus(ride, now)
	destination := tui.WrapText(style, d.formatStop(ride.To()), l.widths[destinationColumn])
	if via := d.formatVia(ride); via != "" {
		destination = append(destination, tui.StyleDim.Render(via))
	}
	cells := [columnCount]tui.Lines{
		timeColumn:        {style.Render(scheduled)},
		destinationColumn: destination,
		carrierColumn:     {tui.StylePlain.Render(ride.Carrier), tui.StyleDim.Render(ride.Trip)},
		gateColumn:        tui.WrapText(tui.StyleAccent, formatGate(ride), l.widths[gateColumn]),
		seatsColumn:       {d.renderSeats(ride, now)},
		statusColumn:      {status, statusDetail},
	}
	if !l.isLarge {
		return append(l.joinCells(cells, l.rowHeight-1), nil)
	}
	cells[timeColumn] = renderDigits(style, scheduled, l.widths[timeColumn])
	cells[gateColumn] = renderDigits(tui.StyleAccent, formatGate(ride), l.widths[gateColumn])
	cells[carrierColumn][1] = tui.StyleDim.Render(ride.Trip + " · " + scheduled) // as the ticket has them
	return append(l.joinCells(cells, l.rowHeight-1), tui.NewSeparator(l.width))
}

func (d *Display) renderFooter(l layout) tui.Line {
	var notice, page tui.Line
	if d.seats.isOutOfDate() {
		notice = tui.StyleWarning.Render(d.T("Please ask at a window for seats and the latest changes."))
	}
	if pageCount := d.countPages(); pageCount > 1 {
		page = tui.StylePlain.Render(d.T("Page %d of %d", d.pageIndex+1, pageCount))
	}
	return tui.Justify(notice, page, l.width)
}
