package board

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/i18n"
	"wicket/tui"
	"wicket/tui/reportview"
	"wicket/tui/tabular"
)

func (b *Board) newFareList() screen {
	addFare := func() tea.Cmd { return b.openFareForm(station.FareOverride{}, false) }
	addScopedFare := func() tea.Cmd { return b.openFareForm(station.FareOverride{}, true) }
	return &list[station.FareOverride]{
		board:        b,
		pollInterval: fastPollInterval,
		emptyText:    i18n.Key("Every fare is the timetable's. Press a to set one."),
		fetch: func(context.Context, listQuery) (tabular.Document, []station.FareOverride, error) {
			catalog := b.catalog()
			return tabular.NewListDocument(reportview.BuildFareTable(catalog)), catalog.ListFareOverrides(), nil
		},
		buildItemKeyMap: func(override station.FareOverride) tui.KeyMap {
			return tui.KeyMap{
				tui.Bind("edit", func() tea.Cmd { return b.openFareForm(override, !override.IsPlain()) }, "enter"),
				tui.Bind("clear", func() tea.Cmd { return b.confirmClearFare(override) }, "x"),
			}
		},
		staticKeys: tui.KeyMap{
			tui.Bind("set a fare", addFare, "a"),
			tui.Bind("for dates or a carrier", addScopedFare, "d"),
		},
	}
}

// openFareForm prompts for a fare override, with the stops of initial filled in.
// If isScoped, it also asks for a carrier and dates.
func (b *Board) openFareForm(initial station.FareOverride, isScoped bool) tea.Cmd {
	title := b.T("Full fare, in this direction")
	submit := b.newConfirmableSubmitFunc(title, func(ctx context.Context, actor station.Actor, values []string) error {
		scope := catalog.FareScope{From: values[0], To: values[1]}
		if isScoped {
			scope.Carrier = values[3]
			scope.Dates = values[4]
		}
		override, err := b.catalog().ParseFareOverride(scope, values[2])
		if err != nil {
			return err
		}
		return b.admin.SetFare(ctx, actor, override)
	})
	fields := []*tui.Field{
		b.newStopField(i18n.Key("From"), initial.From),
		b.newStopField(i18n.Key("To"), initial.To),
		{Label: i18n.Key("Fare"), Placeholder: b.T("an amount, or a percentage like 120%%"), NormalizeWidth: true},
	}
	if isScoped {
		fields[0].Placeholder = b.T("empty for all")
		fields[1].Placeholder = b.T("empty for all")
		carrier := newPrefilledField(i18n.Key("Carrier"), initial.Carrier)
		carrier.Placeholder = b.T("empty for all")
		dates := newPrefilledField(i18n.Key("Dates"), initial.FormatDates())
		dates.Placeholder = station.FareOverride{
			FirstDate: b.admin.Today(),
			LastDate:  b.admin.Today().Add(1),
		}.FormatDates()
		fields = append(fields, carrier, dates)
	}
	return b.openForm(title, submit, fields...)
}

func (b *Board) newStopField(label string, stopID station.StopID) *tui.Field {
	field := newPrefilledField(label, string(stopID))
	field.Placeholder = b.T("a stop's ID, code or name")
	return field
}

func (b *Board) confirmClearFare(override station.FareOverride) tea.Cmd {
	submit := b.newSubmitFunc(func(ctx context.Context, actor station.Actor, _ []string) error {
		return b.admin.ClearFare(ctx, actor, override)
	})
	return b.openConfirmation(override.Label(), submit, b.T("Go back to the timetable's fares?"))
}
