package board

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/station/i18n"
	"wicket/tui"
	"wicket/tui/reportview"
	"wicket/tui/tabular"
)

func (b *Board) newOperatorList() screen {
	addClerk := func() tea.Cmd { return b.openNewOperatorForm(b.T("New clerk"), station.RoleClerk) }
	addSupervisor := func() tea.Cmd { return b.openNewOperatorForm(b.T("New supervisor"), station.RoleSupervisor) }
	return &list[station.Operator]{
		board:        b,
		pollInterval: fastPollInterval,
		fetch: func(context.Context, listQuery) (tabular.Document, []station.Operator, error) {
			catalog := b.catalog()
			return tabular.NewListDocument(reportview.BuildOperatorTable(catalog)), catalog.ListOperators(), nil
		},
		buildItemKeyMap: b.buildOperatorKeyMap,
		staticKeys: tui.KeyMap{
			tui.Bind("add clerk", addClerk, "a"),
			tui.Bind("add supervisor", addSupervisor, "s"),
		},
	}
}

func newPINFields() []*tui.Field {
	return []*tui.Field{
		{Label: i18n.Key("PIN"), Masked: true, NormalizeWidth: true},
		{Label: i18n.Key("PIN again"), Masked: true, NormalizeWidth: true},
	}
}

func (b *Board) openNewOperatorForm(title string, role station.Role) tea.Cmd {
	submit := b.newSubmitFunc(func(ctx context.Context, actor station.Actor, values []string) error {
		id := values[0]
		name := values[1]
		pin := values[2]
		repeatedPIN := values[3]
		if err := station.CheckPINsMatch(pin, repeatedPIN); err != nil {
			return err
		}
		return b.admin.AddOperator(ctx, actor, station.Operator{ID: id, Name: name, Role: role}, pin)
	})
	fields := []*tui.Field{{Label: i18n.Key("Operator"), NormalizeWidth: true}, {Label: i18n.Key("Name")}}
	return b.openForm(title, submit, append(fields, newPINFields()...)...)
}

func (b *Board) buildOperatorKeyMap(operator station.Operator) tui.KeyMap {
	newAccessHandler := func(role station.Role, isDisabled bool, question string) func() tea.Cmd {
		return func() tea.Cmd { return b.confirmAccessChange(operator, role, isDisabled, question) }
	}
	disable := newAccessHandler(operator.Role, true, b.T("Stop this operator from signing in?"))
	enable := newAccessHandler(operator.Role, false, b.T("Let this operator sign in again?"))
	promote := newAccessHandler(station.RoleSupervisor, operator.Disabled, b.T("Make this clerk a supervisor?"))
	demote := newAccessHandler(station.RoleClerk, operator.Disabled, b.T("Make this supervisor a clerk?"))
	return tui.KeyMap{
		tui.Bind("rename", func() tea.Cmd { return b.openRenameForm(operator) }, "enter").Hidden(),
		tui.Bind("new PIN", func() tea.Cmd { return b.openPINForm(operator) }, "p"),
		tui.Bind("disable", disable, "x").EnabledIf(!operator.Disabled),
		tui.Bind("enable", enable, "x").EnabledIf(operator.Disabled),
		tui.Bind("role", promote, "r").EnabledIf(operator.Role == station.RoleClerk),
		tui.Bind("role", demote, "r").EnabledIf(operator.Role == station.RoleSupervisor),
	}
}

func (b *Board) openRenameForm(operator station.Operator) tea.Cmd {
	submit := b.newOperatorSubmitFunc(operator.ID, func(stored *station.Operator, values []string) error {
		stored.Name = values[0]
		return nil
	})
	return b.openForm(formatOperatorTitle(operator), submit, newPrefilledField(i18n.Key("Name"), operator.Name))
}

func (b *Board) openPINForm(operator station.Operator) tea.Cmd {
	submit := b.newOperatorSubmitFunc(operator.ID, func(stored *station.Operator, values []string) error {
		pin := values[0]
		repeatedPIN := values[1]
		if err := station.CheckPINsMatch(pin, repeatedPIN); err != nil {
			return err
		}
		return stored.SetPIN(pin)
	})
	return b.openForm(formatOperatorTitle(operator), submit, newPINFields()...)
}

// confirmAccessChange shows question, and then sets the Role and Disabled fields of operator.
func (b *Board) confirmAccessChange(
	operator station.Operator, role station.Role, isDisabled bool, question string,
) tea.Cmd {
	submit := b.newOperatorSubmitFunc(operator.ID, func(stored *station.Operator, _ []string) error {
		stored.Role = role
		stored.Disabled = isDisabled
		return nil
	})
	return b.openConfirmation(formatOperatorTitle(operator), submit, question)
}

// newOperatorSubmitFunc returns a submitFunc that applies update to the stored operator operatorID.
func (b *Board) newOperatorSubmitFunc(
	operatorID string, update func(stored *station.Operator, values []string) error,
) submitFunc {
	return b.newSubmitFunc(func(ctx context.Context, actor station.Actor, values []string) error {
		return b.admin.UpdateOperator(ctx, actor, operatorID, func(stored *station.Operator) error {
			return update(stored, values)
		})
	})
}

func formatOperatorTitle(operator station.Operator) string {
	if operator.Name == "" {
		return operator.ID
	}
	return operator.ID + " · " + operator.Name
}
