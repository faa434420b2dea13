package board

import (
	"context"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/station/query"
	"wicket/station/report"
	"wicket/tui"
	"wicket/tui/reportview"
	"wicket/tui/tabular"
)

const (
	daysPerWeek = 7
	// upcomingReservedHeight is the part of the board's height that cannot show upcoming departures.
	upcomingReservedHeight = 8
)

// salesScreen shows the totals of the board's period, a chart by hour, breakdowns and the upcoming departures.
type salesScreen struct {
	board          *Board
	dimensionIndex int // the index in report.Dimensions of the breakdown that has the cursor
	selectedIndex  int

	// The result of the latest load.
	daily        report.Daily
	previousWeek report.Aggregate // of the same period, one week earlier
	today        departureCache
	upcoming     []query.Availability
}

func (s *salesScreen) isLoaded() bool { return s.daily.Period == s.board.getPeriod() }

func (s *salesScreen) getSelectedDimension() report.Dimension {
	return report.Dimensions[s.dimensionIndex]
}

func (s *salesScreen) newLoader() loader {
	b := s.board
	cached := *s // The load runs outside Update, so it uses a copy.
	period := b.getPeriod()
	maxUpcomingCount := max(b.Height, tui.MinHeight) - upcomingReservedHeight
	return loader{load: func(ctx context.Context) (func(), error) {
		if cached.daily.Period != period {
			previousWeek, err := b.reports.BuildDaily(ctx, period.AddDays(-daysPerWeek))
			if err != nil {
				return nil, err
			}
			cached.previousWeek = previousWeek.Aggregate
			cached.daily = report.Daily{Period: period}
		}
		daily, err := b.reports.RefreshDaily(ctx, cached.daily)
		if err != nil {
			return nil, err
		}
		now := b.getLocalTime()
		today, err := b.loadDepartures(ctx, cached.today, station.NewDate(now))
		if err != nil {
			return nil, err
		}
		departures := slices.DeleteFunc(slices.Clone(today.departures), func(departure *station.Departure) bool {
			return departure.FullRoute().Departs().Before(now)
		})
		upcoming, err := b.reports.LoadOccupancy(ctx, departures[:min(len(departures), maxUpcomingCount)], "")
		if err != nil {
			return nil, err
		}
		return func() {
			s.daily = daily
			s.previousWeek = cached.previousWeek
			s.today = today
			s.upcoming = upcoming
		}, nil
	}}
}

// buildSelectableRows returns the rows that the cursor moves over: the total, and then the selected breakdown.
func (s *salesScreen) buildSelectableRows() []report.BreakdownRow {
	totalRow := report.BreakdownRow{Name: s.board.T("Total"), Totals: s.daily.Total}
	rows := s.daily.BuildBreakdown(s.getSelectedDimension(), s.board.catalog())
	return append([]report.BreakdownRow{totalRow}, rows...)
}

func (s *salesScreen) buildKeyMap() tui.KeyMap {
	b := s.board
	if !s.isLoaded() {
		return b.buildPeriodKeyMap()
	}
	daily := s.daily // The export runs outside Update, so it uses a copy.
	buildDocument := func(context.Context) (tabular.Document, error) {
		return reportview.BuildDailyDocument(daily, b.catalog()), nil
	}
	return slices.Concat(
		tui.KeyMap{
			tui.Bind("tickets", s.openSelectedTickets, "enter"),
			tui.Bind("group by", func() tea.Cmd { return s.switchDimension(1) }, "right", "tab"),
			tui.Bind("extras and tax", s.openPriceTables, "t").Hidden(),
			tui.Bind("previous list", func() tea.Cmd { return s.switchDimension(-1) }, "left", "shift+tab").Hidden(),
		},
		b.buildPeriodKeyMap(),
		tui.KeyMap{
			tui.Bind("close day", s.confirmDayClose, "c").EnabledIf(daily.Len() == 1 && len(daily.DayCloses) == 0),
			b.bindExportKey(buildDocument),
		},
		buildCursorKeyMap(&s.selectedIndex, len(s.buildSelectableRows())),
	)
}

func (s *salesScreen) switchDimension(delta int) tea.Cmd {
	s.dimensionIndex = wrapIndex(s.dimensionIndex+delta, len(report.Dimensions))
	s.selectedIndex = 0
	return nil
}

func (s *salesScreen) confirmDayClose() tea.Cmd {
	b := s.board
	day := s.daily.From
	warnings := []string{
		b.T("Close %s? This cannot be undone.", day),
		b.T("Its net is %s. What comes in later shows as an adjustment.", b.formatMoney(s.daily.Total.Net())),
	}
	if names := s.daily.UnreportedTerminals; len(names) > 0 {
		warnings = append(warnings, b.T("Not reported yet: %s", strings.Join(names, ", ")))
	}
	submit := b.newSubmitFunc(func(ctx context.Context, actor station.Actor, _ []string) error {
		return b.reports.CloseDay(ctx, actor, day)
	})
	listOpenWindows := func(ctx context.Context) ([]string, error) { return b.reports.ListOpenShiftWindows(ctx, day) }
	return b.runAction(listOpenWindows, func(windowNames []string) tea.Cmd {
		if len(windowNames) > 0 {
			warnings = append(warnings, b.T("Shifts still open: %s", strings.Join(windowNames, ", ")))
		}
		return b.openConfirmation(b.FormatDate(day), submit, warnings...)
	})
}

func (s *salesScreen) openSelectedTickets() tea.Cmd {
	rows := s.buildSelectableRows()
	row := rows[clampIndex(s.selectedIndex, len(rows))]
	filter := report.TicketFilter{Period: s.daily.Period}
	if row.Keys != nil { // The total has no keys.
		filter.Dimension = s.getSelectedDimension()
		filter.Keys = row.Keys
	}
	return s.board.openFilteredTickets(s.board.Translate(row.Name), filter, 0)
}

// openPriceTables opens the period's breakdowns by extra and by tax rate.
func (s *salesScreen) openPriceTables() tea.Cmd {
	b := s.board
	return b.openOverlay(&readOnlyList{
		board:     b,
		title:     b.T("Extras and tax"),
		hasPeriod: true,
		fetch: func(ctx context.Context, query listQuery) (tabular.Document, []struct{}, error) {
			daily, err := b.reports.BuildDaily(ctx, query.period)
			return tabular.Document{Tables: []tabular.Table{
				reportview.BuildTaxTable(daily.Taxes),
				reportview.BuildDimensionTable(daily, b.catalog(), report.DimensionExtra),
			}}, nil, err
		},
	})
}
