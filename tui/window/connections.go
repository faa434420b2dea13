package window

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	tea "charm.land/bubbletea/v2"

	"wicket/station/pos"
	"wicket/station/query"
	"wicket/tui"
	"wicket/tui/internal/stopsearch"
)

// loadConnections fills list, which has no direct ride, with a row for each connection.
func (q departureQuery) loadConnections(ctx context.Context, sales *pos.Service, list *departureList) error {
	connections, err := sales.Queries.ListConnections(
		ctx,
		q.route.from,
		q.route.to,
		q.route.date,
		sales.LoadAvailability,
	)
	if err != nil {
		return err
	}
	list.rides = nil // It was a subslice of the day's shared rides.
	for _, connection := range connections {
		if !connection.First.Departs().Before(q.since) {
			list.connections = append(list.connections, connection)
			list.rides = append(list.rides, connection.First.Ride)
			list.availabilities = append(list.availabilities, connection.First)
		}
	}
	list.cursor = list.findRow(q.around)
	if list.cursor < 0 {
		list.cursor = max(slices.IndexFunc(list.connections, query.Connection.HasSeats), 0)
	}
	return nil
}

// indexConnectingStops adds the stops that one change reaches to the search. It runs in the background,
// because a large timetable has many more of them than direct ones.
func (p *departurePicker) indexConnectingStops() tea.Cmd {
	schedule := p.indexedTimetable
	from := p.indexedFrom
	p.secondaryIndex = nil
	if !p.offersConnections {
		return nil
	}
	return p.w.runInBackground(func(context.Context) (*stopsearch.Index, error) {
		return stopsearch.NewIndex(schedule.ListConnectingStops(from)), nil
	}, func(index *stopsearch.Index, _ error) tea.Cmd {
		if schedule != p.indexedTimetable || from != p.indexedFrom {
			return nil
		}
		p.secondaryIndex = index
		if p.selectedIndex >= 0 {
			return nil
		}
		p.search()
		return p.loadIfNeeded()
	})
}

func (p *departurePicker) renderConnections(width, height int) tui.Lines {
	w := p.w
	table := tui.Table{
		Columns: []tui.Column{
			{Title: " #", AlignRight: true}, {Title: w.T("Leaves")}, {Title: w.T("Arrives")}, {Title: w.T("Trip")},
			{Title: w.T("Change at"), Flex: true}, {Title: w.T("Wait"), AlignRight: true},
			{Title: w.T("Seats left"), AlignRight: true}, {Title: "  " + w.T("Fare"), AlignRight: true},
		},
		RowCount: len(p.connections), SelectedIndex: p.getSelectedRow(), RenderRow: p.renderConnectionRow,
	}
	hint := tui.StyleWarning.Render(w.T("No bus goes direct. These have one change."))
	return tui.JoinVertical(tui.Lines{hint}.Indent(promptWidth), table.Render(width, height-1))
}

func (p *departurePicker) renderConnectionRow(row int) []tui.Line {
	const tripsWidth = 18
	connection := p.connections[row]
	first, second := connection.First, connection.Second
	style := tui.StylePlain
	if !connection.HasSeats() {
		style = tui.StyleDim
	}
	fuller := first
	if first.IsUnreserved() || !second.IsUnreserved() && second.SeatsLeft < first.SeatsLeft {
		fuller = second
	}
	wait := second.Departs().Sub(first.Arrives())
	trips := style.Render(first.Trip + " " + second.Trip)
	return []tui.Line{
		tui.StyleDim.Render(strconv.Itoa(row + 1)),
		style.Render(first.Departs().Format(timeOfDayLayout)),
		style.Render(formatArrival(first.Departs(), second.Arrives())),
		trips.FitWidth(min(trips.Width(), tripsWidth)),
		style.Render(p.w.catalog().StopName(connection.Via)),
		style.Render(fmt.Sprintf("%d:%02d", wait/time.Hour, wait%time.Hour/time.Minute)),
		p.renderSeatsLeft(departureRow{fuller, true}),
		style.Render(p.w.formatMoney(connection.GetFare())),
	}
}
