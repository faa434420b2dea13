package board

import (
	"context"
	"strings"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/station/i18n"
	"wicket/tui"
	"wicket/tui/tabular"
)

func (b *Board) newRuleList() screen {
	return &list[station.Setting]{
		board:        b,
		pollInterval: fastPollInterval,
		fetch: func(context.Context, listQuery) (tabular.Document, []station.Setting, error) {
			rules := b.catalog().Rules // a copy, because the settings point into it
			settings := rules.Settings()
			return tabular.NewListDocument(b.buildRuleTable(settings)), settings, nil
		},
		buildItemKeyMap: func(setting station.Setting) tui.KeyMap {
			return tui.KeyMap{tui.Bind("edit", func() tea.Cmd { return b.openRuleForm(setting) }, "enter")}
		},
	}
}

func (b *Board) buildRuleTable(settings []station.Setting) tabular.Table {
	return tabular.Table{
		Title: i18n.Key("Rules"),
		Columns: []tabular.Column{
			tabular.RequiredColumn("meaning", i18n.Key("Rule")),
			tabular.RequiredColumn("value", i18n.Key("Value")),
			tabular.OptionalColumn("name", i18n.Key("In commands")),
		},
		Rows: tabular.MapRows(settings, func(setting station.Setting) tabular.Row {
			return tabular.Row{tabular.TranslatedCell(setting.Meaning), b.formatRuleValue(setting), setting.Name}
		}),
	}
}

// formatRuleValue returns the value of setting, with its unit where setting.Meaning does not state it.
func (b *Board) formatRuleValue(setting station.Setting) string {
	switch {
	case strings.HasSuffix(setting.Name, "_percent"):
		return setting.Value() + "%"
	case strings.HasSuffix(setting.Name, "_seconds"):
		return b.T("%s s", setting.Value())
	default:
		return setting.Value()
	}
}

// openRuleForm prompts for the value of setting, and then for a confirmation if it would erase data or is implausible.
func (b *Board) openRuleForm(setting station.Setting) tea.Cmd {
	title := b.Translate(setting.Meaning)
	submit := func(values []string) tea.Cmd {
		value := values[0]
		setRule := b.newConfirmableSubmitFunc(title, func(ctx context.Context, actor station.Actor, _ []string) error {
			return b.admin.SetRule(ctx, actor, setting.Name, value)
		})
		// SetRule reports an invalid value.
		warning, _ := b.catalog().Rules.CheckErasure(setting.Name, value, b.catalog().Group.Currency)
		if warning == nil {
			return setRule(nil)
		}
		b.popOverlay()
		return b.openConfirmation(title, setRule, b.TranslateError(warning))
	}
	return b.openForm(title, submit, newPrefilledField(i18n.Key("Value"), setting.Value()))
}
