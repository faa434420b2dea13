package window

import (
	"context"
	"strconv"
	"time"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/station/timetable"
	"wicket/tui"
	"wicket/tui/internal/stopsearch"
)

// departurePicker chooses a destination, a date and a departure.
type departurePicker struct {
	stopPicker
	from          station.StopID
	date          station.Date // zero, or any past date, means today
	isListFocused bool         // the destination is chosen, and the list of departures has the focus

	offersConnections bool      // it lists connections when no bus goes direct
	notBefore         time.Time // hides the buses that leave earlier

	indexedTimetable *timetable.Timetable
	indexedFrom      station.StopID

	loadedRoute route
	departureList
	since    time.Time // fixed while a bus is being chosen, so that rows keep their numbers
	rowField tui.Field
}

func newDeparturePicker(w *Window, from station.StopID) departurePicker {
	return departurePicker{
		stopPicker: stopPicker{w: w, selectedIndex: -1, query: tui.Field{NormalizeWidth: true}},
		from:       from,
		rowField:   tui.Field{NormalizeWidth: true},
	}
}

func (p *departurePicker) today() station.Date {
	return station.NewDate(p.w.sales.Now().In(p.w.catalog().Timetable.Zone(p.from)))
}

func (p *departurePicker) getRoute() route {
	return route{p.from, p.getSelectedStop().ID, max(p.date, p.today())}
}

// ensureIndex indexes the stops that can be reached, unless that is done, and calls onDone.
func (p *departurePicker) ensureIndex(onDone func() tea.Cmd) tea.Cmd {
	schedule := p.w.catalog().Timetable
	from := p.from
	if schedule == p.indexedTimetable && from == p.indexedFrom {
		return onDone()
	}
	return p.w.runBlocking(func(context.Context) (*stopsearch.Index, error) {
		return stopsearch.NewIndex(schedule.ListReachableStops(from)), nil
	}, func(index *stopsearch.Index, _ error) tea.Cmd {
		p.index = index
		p.indexedTimetable = schedule
		p.indexedFrom = from
		indexConnections := p.indexConnectingStops()
		p.search()
		return tea.Batch(indexConnections, onDone())
	})
}

// setRoute sets a whole route, as if it had been typed, and lists its buses with one chosen.
func (p *departurePicker) setRoute(r route, bus station.DepartureID, onDone func() tea.Cmd) tea.Cmd {
	p.from = r.from
	p.date = r.date
	return p.ensureIndex(func() tea.Cmd { return p.selectDestination(r.to, bus, onDone) })
}

// selectDestination lists the buses to the stop to, with bus selected, or else the first that can be sold.
func (p *departurePicker) selectDestination(to station.StopID, bus station.DepartureID, onDone func() tea.Cmd) tea.Cmd {
	p.query.SetValue("")
	p.rowField.SetValue("")
	p.matches = []timetable.Stop{{ID: to, Name: p.w.catalog().StopName(to)}}
	p.selectedIndex = 0
	p.loadedRoute = route{}
	p.isListFocused = true
	return p.load(p.w.runBlocking[departureList], bus, onDone)
}

// getSelectedRow returns the row whose number is typed, or else the cursor's. It is -1 if there is no such row.
func (p *departurePicker) getSelectedRow() int {
	row := p.cursor
	if typed := p.rowField.Value(); typed != "" {
		number, _ := strconv.Atoi(typed) // what is not a number is row 0
		row = number - 1
	}
	if p.loadedRoute != p.getRoute() || row < 0 || row >= len(p.rides) {
		return -1
	}
	return row
}

// getSelectedDeparture returns the chosen departure. Its Departure is nil if there is none.
func (p *departurePicker) getSelectedDeparture() departureRow {
	if row := p.getSelectedRow(); row >= 0 {
		return p.getRow(row)
	}
	return departureRow{}
}

func (p *departurePicker) refresh() tea.Cmd {
	if !p.isListFocused && p.selectedIndex < 0 {
		return p.ensureIndex(func() tea.Cmd { return nil }) // there may be a new timetable
	}
	if p.isListFocused && p.connections != nil && p.loadedRoute == p.getRoute() {
		return nil // A reload could pair or number the rows differently while the clerk is using one.
	}
	var around station.DepartureID
	if bus := p.getSelectedDeparture(); bus.Departure != nil && p.isListFocused {
		around = bus.ID
	}
	return p.load(p.w.runInBackground[departureList], around, nil)
}

func (p *departurePicker) focusedField() *tui.Field {
	if p.isListFocused {
		return &p.rowField
	}
	return &p.query
}

func (p *departurePicker) handleEdit() tea.Cmd {
	if !p.isListFocused {
		p.search()
	}
	return p.loadIfNeeded()
}

// loadIfNeeded loads whatever the choice now needs and lacks.
func (p *departurePicker) loadIfNeeded() tea.Cmd {
	row := p.getSelectedRow()
	switch {
	case p.getRoute() != p.loadedRoute && p.isListFocused:
		return p.load(p.w.runBlocking[departureList], 0, nil)
	case p.getRoute() != p.loadedRoute:
		return p.load(p.w.runInBackground[departureList], 0, nil)
	case row >= 0 && !p.isRangeLoaded(row, p.countVisibleRows()):
		return p.refresh()
	}
	return nil
}

func (p *departurePicker) getInputTarget() tui.InputTarget {
	if p.isListFocused {
		return tui.InputTarget{DetectsTypedNumbers: true}
	}
	return p.newInputTarget(p.loadIfNeeded)
}

func (p *departurePicker) getBackKeys() []string {
	if p.isListFocused {
		return []string{"esc", "-"}
	}
	return p.stopPicker.getBackKeys()
}

// keyMap returns the picker's keys. Enter on a departure calls onDone.
func (p *departurePicker) keyMap(onDone func() tea.Cmd) tui.KeyMap {
	return tui.KeyMap{
		tui.Bind("next", func() tea.Cmd { return p.advance(onDone) }, "enter", "+").EnabledIf(p.selectedIndex >= 0),
		tui.Bind("back", p.focusDestination, "esc", "-").EnabledIf(p.isListFocused),
		tui.Bind("next", func() tea.Cmd { return p.advance(onDone) }, "enter", "+").Hidden(),
		tui.Bind("up", func() tea.Cmd { return p.moveCursor(-1) }, "up").Hidden(),
		tui.Bind("down", func() tea.Cmd { return p.moveCursor(1) }, "down").Hidden(),
		tui.Bind("day before", func() tea.Cmd { return p.moveDate(-1) }, "pgup").Hidden(),
		tui.Bind("day after", func() tea.Cmd { return p.moveDate(1) }, "pgdown").Hidden(),
	}
}

func (p *departurePicker) advance(onDone func() tea.Cmd) tea.Cmd {
	switch {
	case p.selectedIndex < 0 && p.query.Value() == "":
		return nil
	case p.selectedIndex < 0:
		return p.w.showError(
			station.Errorf(station.CodeNotFound, "no bus from here goes to %q; try fewer letters", p.query.Value()),
		)
	case !p.isListFocused:
		p.isListFocused = true
		return p.loadIfNeeded()
	case p.getSelectedRow() < 0:
		p.rowField.SetValue("")
		return p.w.showError(
			station.Errorf(
				station.CodeNotFound,
				"there is no such departure; type a row's number, or press PgDn for the next day",
			),
		)
	}
	p.cursor = p.getSelectedRow()
	p.rowField.SetValue("")
	return onDone()
}

func (p *departurePicker) focusDestination() tea.Cmd {
	p.isListFocused = false
	p.rowField.SetValue("")
	return nil
}

func (p *departurePicker) moveCursor(offset int) tea.Cmd {
	if p.isListFocused {
		p.cursor = tui.MoveSelection(max(p.getSelectedRow(), 0), offset, len(p.rides))
		p.rowField.SetValue("")
	} else {
		p.moveSelection(offset)
	}
	return p.loadIfNeeded()
}

func (p *departurePicker) moveDate(offset int) tea.Cmd {
	firstDate := station.NewDate(p.notBefore)
	p.date = min(max(p.getRoute().date.Add(offset), firstDate), p.today().Add(p.w.catalog().Rules.SaleOpensDays))
	p.rowField.SetValue("")
	return p.loadIfNeeded()
}
