package board

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/i18n"
	"wicket/tui"
	"wicket/tui/tabular"
)

// newTermsList lists the carriers with the terms that matter most.
func (b *Board) newTermsList() screen {
	return &list[string]{
		board:        b,
		pollInterval: fastPollInterval,
		fetch: func(context.Context, listQuery) (tabular.Document, []string, error) {
			snapshot := b.catalog()
			carriers := snapshot.ListCarriers()
			return tabular.NewListDocument(buildTermsTable(snapshot, carriers)), carriers, nil
		},
		buildItemKeyMap: func(carrier string) tui.KeyMap {
			return tui.KeyMap{tui.Bind("edit", func() tea.Cmd { return b.openCarrierRules(carrier) }, "enter")}
		},
	}
}

func buildTermsTable(snapshot *catalog.Catalog, carriers []string) tabular.Table {
	return tabular.Table{
		Title: i18n.Key("Terms"),
		Columns: []tabular.Column{
			tabular.RequiredColumn("carrier", i18n.Key("Carrier")),
			tabular.RequiredColumn(station.CommissionRule, i18n.Key("Commission")),
			tabular.RequiredColumn(station.DepartureChargeRule, i18n.Key("Departure charge")),
			tabular.RequiredColumn("own_rules", i18n.Key("Own rules")),
		},
		Rows: tabular.MapRows(carriers, func(carrier string) tabular.Row {
			rules := snapshot.GetCarrierRules(carrier)
			return tabular.Row{
				carrier,
				rules.CommissionPercent.String() + "%",
				snapshot.Group.Currency.ToMoney(rules.DepartureCharge),
				len(snapshot.GetCarrierTerms(carrier).GetValues()),
			}
		}),
	}
}

// openCarrierRules lists the rules that carrier can have, and whose value applies.
func (b *Board) openCarrierRules(carrier string) tea.Cmd {
	return b.openOverlay(&list[catalog.CarrierSetting]{
		board:        b,
		title:        carrier,
		pollInterval: fastPollInterval,
		fetch: func(context.Context, listQuery) (tabular.Document, []catalog.CarrierSetting, error) {
			settings := b.catalog().ListCarrierSettings(carrier)
			return tabular.NewListDocument(b.buildCarrierRuleTable(settings)), settings, nil
		},
		buildItemKeyMap: func(setting catalog.CarrierSetting) tui.KeyMap {
			edit := func() tea.Cmd { return b.openCarrierRuleForm(carrier, setting.Setting) }
			clearValue := func() tea.Cmd { return b.confirmClearCarrierRule(carrier, setting.Setting) }
			return tui.KeyMap{
				tui.Bind("edit", edit, "enter"),
				tui.Bind("clear", clearValue, "x").EnabledIf(setting.IsOwn),
			}
		},
	})
}

func (b *Board) buildCarrierRuleTable(settings []catalog.CarrierSetting) tabular.Table {
	return tabular.Table{
		Title: i18n.Key("Terms"),
		Columns: []tabular.Column{
			tabular.RequiredColumn("meaning", i18n.Key("Rule")),
			tabular.RequiredColumn("value", i18n.Key("Value")),
			tabular.RequiredColumn("source", i18n.Key("Set for")),
			tabular.OptionalColumn("name", i18n.Key("In commands")),
		},
		Rows: tabular.MapRows(settings, func(setting catalog.CarrierSetting) tabular.Row {
			source := i18n.Key("group")
			if setting.IsOwn {
				source = i18n.Key("this carrier")
			}
			return tabular.Row{
				tabular.TranslatedCell(setting.Meaning),
				b.formatRuleValue(setting.Setting),
				tabular.TranslatedCell(source),
				setting.Name,
			}
		}),
	}
}

func (b *Board) openCarrierRuleForm(carrier string, setting station.Setting) tea.Cmd {
	title := carrier + " · " + b.Translate(setting.Meaning)
	setRule := b.newConfirmableSubmitFunc(title, func(ctx context.Context, actor station.Actor, values []string) error {
		return b.admin.SetCarrierRule(ctx, actor, carrier, setting.Name, values[0])
	})
	submit := func(values []string) tea.Cmd {
		if values[0] == "" {
			return b.closeOverlay()
		}
		return setRule(values)
	}
	return b.openForm(title, submit, &tui.Field{Label: i18n.Key("Value"), Placeholder: setting.Value()})
}

func (b *Board) confirmClearCarrierRule(carrier string, setting station.Setting) tea.Cmd {
	submit := b.newSubmitFunc(func(ctx context.Context, actor station.Actor, _ []string) error {
		return b.admin.ClearCarrierRule(ctx, actor, carrier, setting.Name)
	})
	return b.openConfirmation(carrier+" · "+b.Translate(setting.Meaning), submit, b.T("Go back to the group's value?"))
}
