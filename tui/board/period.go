package board

import (
	"cmp"

	tea "charm.land/bubbletea/v2"

	"wicket/station/i18n"
	"wicket/station/report"
	"wicket/tui"
)

func (b *Board) getTodayPeriod() report.Period { return report.NewDayPeriod(b.admin.Today()) }

// getPeriod returns the period that the pages show.
func (b *Board) getPeriod() report.Period { return cmp.Or(b.selectedPeriod, b.getTodayPeriod()) }

// selectPeriod makes the pages show period. If period is today or zero, they follow the current business day.
func (b *Board) selectPeriod(period report.Period) tea.Cmd {
	if period == b.getTodayPeriod() {
		period = report.Period{}
	}
	b.selectedPeriod = period
	return b.reloadScreen()
}

// shiftPeriod moves the period by delta times its length.
func (b *Board) shiftPeriod(delta int) tea.Cmd {
	period := b.getPeriod()
	return b.selectPeriod(period.AddDays(delta * period.Len()))
}

func (b *Board) buildPeriodKeyMap() tui.KeyMap {
	selectToday := func() tea.Cmd { return b.selectPeriod(report.Period{}) }
	return tui.KeyMap{
		tui.Bind("earlier", func() tea.Cmd { return b.shiftPeriod(-1) }, "pgup", "["),
		tui.Bind("later", func() tea.Cmd { return b.shiftPeriod(1) }, "pgdown", "]").Hidden(),
		tui.Bind("dates", b.openPeriodForm, "d"),
		tui.Bind("today", selectToday, "t").EnabledIf(b.selectedPeriod != report.Period{}),
	}
}

func (b *Board) openPeriodForm() tea.Cmd {
	today := b.admin.Today()
	submit := func(values []string) tea.Cmd {
		firstDay := values[0]
		lastDay := values[1]
		period, err := report.ParsePeriod(firstDay, cmp.Or(lastDay, firstDay), today)
		if err != nil {
			b.showError(err)
			return nil
		}
		b.popOverlay()
		return b.selectPeriod(period)
	}
	return b.openForm(b.T("Dates"), submit,
		&tui.Field{Label: i18n.Key("First day"), Placeholder: today.String(), NormalizeWidth: true},
		&tui.Field{Label: i18n.Key("Last day"), Placeholder: b.T("the same"), NormalizeWidth: true},
	)
}

func (b *Board) renderPeriodTitle(period report.Period) tui.Line {
	switch {
	case period == b.getTodayPeriod():
		return tui.StyleStrong.Render(b.T("Today, %s", b.FormatDate(period.From)))
	case period.From == period.Through:
		return tui.StyleStrong.Render(b.FormatDate(period.From) + " · " + period.From.String())
	default:
		return tui.StyleStrong.Render(period.From.String() + " – " + period.Through.String())
	}
}
