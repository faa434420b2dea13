package window

import (
	"strconv"
	"time"

	"wicket/station"
	"wicket/tui"
)

const (
	queryWidth  = 24
	promptWidth = 11
	// lowSeatThreshold is the number of seats from which the count is highlighted.
	lowSeatThreshold = 5
	timeOfDayLayout  = "15:04"
)

// renderHeading draws the two lines above the departures. focused is false once a bus has been chosen.
func (p *departurePicker) renderHeading(width int, focused, withOthers bool) tui.Lines {
	w := p.w
	typing := focused && !p.isListFocused
	p.query.Placeholder = ""
	to := tui.StyleAccent.Render(p.getSelectedStop().Name)
	if p.selectedIndex < 0 {
		p.query.Placeholder = w.T("name, code or pinyin")
		to = nil
	}
	if typing {
		to = tui.JoinWithSpacing(2, p.query.Render(queryWidth, true), to)
	}
	if p.from != w.sales.Terminal.Station {
		to = tui.JoinWithSpacing(2, to, tui.StyleWarning.Render(w.T("from %s", w.catalog().StopName(p.from))))
	}
	date := tui.StylePlain.Render(w.T("Today, %s", w.FormatDate(p.getRoute().date)))
	if p.date > p.today() {
		date = tui.StyleWarning.Render(w.FormatDate(p.getRoute().date))
	}
	if focused {
		date = tui.Concat(tui.StyleDim.Render("PgUp/PgDn  "), date)
	}
	first := tui.Justify(tui.Concat(tui.RenderPrompt(w.T("To"), typing).FitWidth(promptWidth), to), date, width-1)
	bus := p.getSelectedDeparture()
	switch {
	case !focused && bus.Departure != nil:
		return tui.Lines{
			first,
			tui.Concat(
				tui.RenderPrompt(w.T("Bus"), false).FitWidth(promptWidth),
				tui.StyleStrong.Render(bus.Departs().Format(timeOfDayLayout)+"  "+bus.Trip),
			).FitWidth(width),
		}
	case p.isListFocused:
		p.rowField.Placeholder = strconv.Itoa(p.cursor + 1)
		return tui.Lines{
			first,
			tui.Concat(
				tui.RenderPrompt(w.T("Bus"), focused).FitWidth(promptWidth),
				p.rowField.Render(queryWidth, focused),
			),
		}
	case p.selectedIndex >= 0 && withOthers:
		return tui.Lines{first, tui.Concat(tui.NewSpacer(promptWidth), p.renderOtherMatches()).FitWidth(width)}
	}
	return tui.Lines{first, nil}
}

func (p *departurePicker) renderTable(width, height int) tui.Lines {
	w := p.w
	switch {
	case p.selectedIndex < 0 && p.query.Value() != "":
		return tui.Lines{nil, tui.StyleDim.Render(w.T("No destination matches."))}.Indent(promptWidth)
	case p.loadedRoute != p.getRoute():
		return nil
	case p.connections != nil:
		return p.renderConnections(width, height)
	case len(p.rides) == 0:
		return tui.Lines{
			nil,
			tui.StyleDim.Render(w.T("No more departures on this day. PgDn shows the next.")),
		}.Indent(promptWidth)
	}
	return tui.Table{
		Columns: []tui.Column{
			{Title: " #", AlignRight: true}, {Title: w.T("Leaves")}, {Title: w.T("Arrives")}, {Title: w.T("Trip")},
			{Title: w.T("Carrier"), Flex: true}, {Title: w.T("Gate"), AlignRight: true},
			{Title: w.T("Seats left"), AlignRight: true}, {Title: "  " + w.T("Fare"), AlignRight: true},
		},
		RowCount: len(p.rides), SelectedIndex: p.getSelectedRow(), RenderRow: p.renderRow,
	}.Render(width, height)
}

func (p *departurePicker) renderRow(row int) []tui.Line {
	const tripWidth = 16
	bus := p.getRow(row)
	style := tui.StylePlain
	if bus.hasSeatCounts && !bus.isSellable() {
		style = tui.StyleDim
	}
	departureTime := style.Render(bus.Departs().Format(timeOfDayLayout))
	fare := "-"
	if bus.Delay > 0 {
		departureTime = tui.Concat(departureTime, tui.StyleWarning.Render(" "+p.w.T("late")))
	}
	if bus.Priced {
		fare = p.w.formatMoney(bus.Fare)
	}
	trip := style.Render(bus.Trip)
	return []tui.Line{
		tui.StyleDim.Render(
			strconv.Itoa(row + 1),
		),
		departureTime,
		style.Render(formatArrival(bus.Departs(), bus.Arrives())),
		trip.FitWidth(min(trip.Width(), tripWidth)),
		style.Render(bus.Carrier),
		style.Render(bus.GateAt(bus.Legs.From)),
		p.renderSeatsLeft(bus),
		style.Render(fare),
	}
}

func (p *departurePicker) renderSeatsLeft(bus departureRow) tui.Line {
	w := p.w
	switch {
	case !bus.hasSeatCounts:
		return tui.StyleDim.Render("…")
	case bus.IsCancelled():
		return tui.StyleError.Render(w.T("cancelled"))
	case bus.Status == station.DepartureStopped:
		return tui.StyleWarning.Render(w.T("stopped"))
	case station.GetErrorCode(bus.Closed) == station.CodeNoFare:
		return tui.StyleDim.Render(w.T("no fare"))
	case bus.Closed != nil:
		return tui.StyleDim.Render(w.T("closed"))
	case bus.IsUnreserved():
		return tui.StylePlain.Render(w.T("any"))
	case bus.SeatsLeft == 0 && bus.Offline:
		return tui.StyleDim.Render(w.T("none here"))
	case bus.SeatsLeft == 0:
		return tui.StyleDim.Render(w.T("sold out"))
	case bus.SeatsLeft <= lowSeatThreshold:
		return tui.StyleWarning.Render(strconv.Itoa(bus.SeatsLeft))
	}
	return tui.StylePlain.Render(strconv.Itoa(bus.SeatsLeft))
}

// formatArrival returns the time of day of arrives, with the number of days since departs if that is not zero.
func formatArrival(departs, arrives time.Time) string {
	text := arrives.Format(timeOfDayLayout)
	elapsed := station.NewDate(arrives).At(0, time.UTC).Sub(station.NewDate(departs).At(0, time.UTC))
	if elapsed != 0 {
		text += "+" + strconv.Itoa(int(elapsed/(24*time.Hour)))
	}
	return text
}
