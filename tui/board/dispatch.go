package board

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/station/i18n"
	"wicket/station/query"
	"wicket/station/report"
	"wicket/station/seating"
	"wicket/tui"
)

const (
	// minWideDispatchWidth is the width from which the dispatch table has its optional columns.
	minWideDispatchWidth = 120

	narrowOccupancyBarWidth = 9
	wideOccupancyBarWidth   = 24
	statusColumnWidth       = 9
)

// dispatchScreen lists the departures of the last day of the board's period, and offers the actions on them.
type dispatchScreen struct {
	board         *Board
	searchText    string
	selectedIndex int
	// showsAllStations is set while the list is not limited to the board's station.
	showsAllStations bool

	// The result of the latest load.
	day              departureCache
	loadedSearchText string
	loadedStationID  station.StopID
	departures       []*station.Departure                       // those of day that match the two above
	availabilities   map[station.DepartureID]query.Availability // only of the departures near selectedIndex
}

func (s *dispatchScreen) isLoaded() bool {
	return s.day.date == s.board.getPeriod().Through && s.loadedSearchText == s.searchText &&
		s.loadedStationID == s.getStationID()
}

// getStationID returns the station whose departures are listed. It is empty for all stations.
func (s *dispatchScreen) getStationID() station.StopID {
	if s.showsAllStations {
		return ""
	}
	return s.board.stationID
}

// getRide returns the ride of departure that its row shows.
func (s *dispatchScreen) getRide(departure *station.Departure) station.Ride {
	return s.board.catalog().GetDispatchRide(departure, s.getStationID())
}

func (s *dispatchScreen) toggleStations() tea.Cmd {
	s.showsAllStations = !s.showsAllStations
	return s.board.reloadScreen()
}

func (s *dispatchScreen) getSelectedDeparture() (departure *station.Departure, ok bool) {
	if !s.isLoaded() || len(s.departures) == 0 {
		return nil, false
	}
	return s.departures[s.selectedIndex], true
}

// findSelection returns the index in departures of the selected departure, or else of the next to leave, or else 0.
func (s *dispatchScreen) findSelection(departures []*station.Departure) int {
	if s.selectedIndex < len(s.departures) {
		selectedID := s.departures[s.selectedIndex].ID
		for i, departure := range departures {
			if departure.ID == selectedID {
				return i
			}
		}
	}
	now := s.board.admin.Now()
	for i, departure := range departures {
		if s.getRide(departure).Departs().After(now) {
			return i
		}
	}
	return 0
}

func (s *dispatchScreen) newLoader() loader {
	b := s.board
	previous := *s // The load runs outside Update, so it reads a copy.
	date := b.getPeriod().Through
	stationID := s.getStationID()
	maxVisibleRows := max(b.Height, tui.MinHeight)
	return loader{worksOffline: true, load: func(ctx context.Context) (func(), error) {
		day, err := b.loadDepartures(ctx, previous.day, date)
		if err != nil {
			return nil, err
		}
		departures := previous.departures
		isSameDay := day.catalog == previous.day.catalog && day.date == previous.day.date
		if !isSameDay || previous.searchText != previous.loadedSearchText || stationID != previous.loadedStationID {
			departures = day.catalog.FilterByStation(day.filterByText(previous.searchText), stationID)
		}
		selectedIndex := previous.findSelection(departures)
		nearby := departures[max(selectedIndex-maxVisibleRows, 0):min(selectedIndex+maxVisibleRows, len(departures))]
		availabilities, err := b.reports.LoadOccupancy(ctx, nearby, stationID)
		if err != nil && !needsLedger(err) {
			return nil, err
		}
		return func() {
			s.selectedIndex = s.findSelection(departures) // This reads s.departures, so it comes first.
			s.day = day
			s.loadedSearchText = previous.searchText
			s.loadedStationID = stationID
			s.departures = departures
			s.availabilities = map[station.DepartureID]query.Availability{}
			for _, availability := range availabilities {
				s.availabilities[availability.ID] = availability
			}
		}, nil
	}}
}

func (s *dispatchScreen) buildKeyMap() tui.KeyMap {
	b := s.board
	var keys tui.KeyMap
	if departure, ok := s.getSelectedDeparture(); ok {
		keys = append(buildCursorKeyMap(&s.selectedIndex, len(s.departures)), b.bindManifestKey(departure.ID))
		for _, key := range slices.Concat(s.newActions(departure).buildStageKeyMap(), s.buildActionKeyMap(departure)) {
			keys = append(keys, key.Hidden()) // The screen's footer shows these instead of the key bar.
		}
	}
	keys = append(keys,
		tui.Bind("all stations", s.toggleStations, "a").EnabledIf(s.getStationID() != ""),
		tui.Bind("this station", s.toggleStations, "a").EnabledIf(s.showsAllStations),
	)
	searchKeys := b.buildSearchKeyMap(i18n.Key("a trip, stop, route or carrier"), &s.searchText)
	return slices.Concat(keys, searchKeys, b.buildPeriodKeyMap())
}

func (s *dispatchScreen) render(width, height int) tui.Lines {
	b := s.board
	dayTitle := b.renderPeriodTitle(report.NewDayPeriod(b.getPeriod().Through))
	var stationTitle tui.Line
	if stationID := s.getStationID(); stationID != "" {
		stationTitle = tui.StyleStrong.Render(b.catalog().StopName(stationID))
	}
	heading := tui.Lines{tui.JoinWithSpacing(itemSpacing, dayTitle, stationTitle, renderSearchText(s.searchText))}
	if !s.isLoaded() {
		return append(heading, b.renderLoading())
	}
	selected, ok := s.getSelectedDeparture()
	if !ok {
		return append(heading, tui.StyleDim.Render(b.T("There is nothing here.")))
	}
	isWide := width >= minWideDispatchWidth
	table := tui.Table{
		Columns:       s.buildColumns(isWide),
		RowCount:      len(s.departures),
		SelectedIndex: s.selectedIndex,
		RenderRow:     func(index int) []tui.Line { return s.renderRow(s.departures[index], isWide) },
	}
	footer := tui.Lines{
		tui.NewSeparator(width),
		s.renderDetails(selected),
		b.renderProgress(s.newActions(selected).ride),
		s.newActions(selected).buildStageKeyMap().RenderBar(b.Language, width),
		s.buildActionKeyMap(selected).RenderBar(b.Language, width),
	}
	tableHeight := height - len(heading) - len(footer)
	return tui.JoinVertical(heading, table.Render(width, tableHeight).FitHeight(tableHeight), footer)
}

func (s *dispatchScreen) buildColumns(isWide bool) []tui.Column {
	b := s.board
	columns := []tui.Column{{Title: b.T("Leaves")}, {Title: b.T("Trip")}}
	if s.getStationID() == "" {
		columns = append(columns, tui.Column{Title: b.T("From"), Flex: true})
	}
	columns = append(columns,
		tui.Column{Title: b.T("To"), Flex: true},
		tui.Column{Title: b.T("Carrier"), Flex: true},
		tui.Column{Title: b.T("Gate")},
		tui.Column{Title: b.T("Sold")}, // the occupancy bar
		tui.Column{AlignRight: true},   // the occupancy count
	)
	if !isWide {
		return columns
	}
	return append(columns,
		tui.Column{Title: b.T("State")},
		tui.Column{Title: b.T("Vehicle"), Flex: true},
		tui.Column{Title: b.T("Driver"), Flex: true},
	)
}

func (s *dispatchScreen) renderRow(departure *station.Departure, isWide bool) []tui.Line {
	b := s.board
	ride := s.getRide(departure)
	style := tui.StylePlain
	if ride.Departs().Before(b.admin.Now()) || ride.HasLeft(ride.Legs.From) {
		style = tui.StyleDim
	}
	barWidth := narrowOccupancyBarWidth
	if isWide {
		barWidth = wideOccupancyBarWidth
	}
	occupancyBar := tui.NewSpacer(barWidth)
	occupancyCount := tui.NewSpacer(1)
	if availability, ok := s.availabilities[departure.ID]; ok {
		occupancyBar = renderOccupancyBar(availability, barWidth)
		occupancyCount = renderOccupancyCount(availability)
	}
	status := b.renderDepartureStatus(ride)
	if !isWide && status != nil {
		occupancyBar = status // A narrow table has no status column.
	}
	cells := []tui.Line{
		style.Render(departure.Calls[ride.Legs.From].Departs.Format(timeOfDayLayout)),
		style.Render(departure.Trip),
	}
	if s.getStationID() == "" {
		cells = append(cells, style.Render(b.catalog().StopName(ride.From())))
	}
	cells = append(cells,
		style.Render(b.catalog().StopName(ride.To())),
		style.Render(departure.Carrier),
		style.Render(departure.GateAt(ride.Legs.From)),
		occupancyBar,
		occupancyCount,
	)
	if !isWide {
		return cells
	}
	return append(cells,
		status.FitWidth(statusColumnWidth),
		style.Render(departure.Vehicle),
		style.Render(departure.Driver),
	)
}

// renderDetails renders the gates and the seat counts of departure in one line.
func (s *dispatchScreen) renderDetails(departure *station.Departure) tui.Line {
	b := s.board
	availability, hasCounts := s.availabilities[departure.ID]
	counts := availability.Counts
	parts := []tui.Line{
		tui.StyleStrong.Render(departure.Trip),
		tui.StylePlain.Render(b.T("Gate %s", b.formatGates(departure))),
	}
	if hasCounts && !departure.IsCancelled() && !departure.IsUnreserved() {
		text := b.T("%d free, %d held, %d allotted", counts.Sellable, counts.Held, counts.Allotted)
		parts = append(parts, tui.StylePlain.Render(text))
	}
	if counts.Stranded > 0 {
		parts = append(parts, tui.StyleWarning.Render(b.T("%d stranded", counts.Stranded)))
	}
	if len(departure.Blocked) > 0 {
		parts = append(parts, tui.StylePlain.Render(b.T("Blocked")+" "+seating.FormatSeats(departure.Blocked)))
	}
	return tui.JoinWithSpacing(itemSpacing, parts...)
}
