package board

import (
	"cmp"
	"context"
	"strings"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/station/i18n"
	"wicket/station/report"
	"wicket/tui"
	"wicket/tui/reportview"
	"wicket/tui/tabular"
)

func (b *Board) newStatementList() screen {
	return &list[station.Statement]{
		board:     b,
		emptyText: i18n.Key("No statement was issued yet. Press n to issue one."),
		fetch: func(ctx context.Context, _ listQuery) (tabular.Document, []station.Statement, error) {
			statements, err := b.reports.ListStatements(ctx, "")
			return tabular.NewListDocument(reportview.BuildStatementTable(statements)), statements, err
		},
		buildItemKeyMap: func(statement station.Statement) tui.KeyMap {
			isOpen := statement.GetClosing().State == station.StatementIssued
			return tui.KeyMap{
				tui.Bind("statement", func() tea.Cmd { return b.openStatement(statement.Label) }, "enter"),
				tui.Bind("mark paid", func() tea.Cmd { return b.openPaymentForm(statement) }, "p").EnabledIf(isOpen),
				tui.Bind(
					"cancel",
					func() tea.Cmd { return b.confirmCancelStatement(statement) },
					"x",
				).EnabledIf(
					isOpen,
				),
			}
		},
		staticKeys: tui.KeyMap{b.bindIssueKey("")},
	}
}

// openStatement opens the statement with label, with one row for each line.
func (b *Board) openStatement(label string) tea.Cmd {
	return b.openOverlay(&readOnlyList{
		board: b,
		title: b.T("Statement") + " " + label,
		fetch: func(ctx context.Context, _ listQuery) (tabular.Document, []struct{}, error) {
			statement, err := b.reports.GetStatement(ctx, label)
			return reportview.BuildStatementDocument(statement, b.catalog()), nil, err
		},
	})
}

// bindIssueKey returns the binding that opens the form for a statement of carrier, which may be empty.
func (b *Board) bindIssueKey(carrier string) tui.KeyBinding {
	return tui.Bind("issue a statement", func() tea.Cmd { return b.openIssueForm(carrier) }, "n")
}

// openIssueForm prompts for the carrier and the period of a statement, and then shows its total for confirmation.
func (b *Board) openIssueForm(carrier string) tea.Cmd {
	today := b.admin.Today()
	lastDay := b.getPeriod().Through
	submit := func(values []string) tea.Cmd {
		carrier := values[0]
		fromText := values[1]
		throughText := cmp.Or(values[2], lastDay.String())
		draftStatement := func(ctx context.Context) (report.StatementDraft, error) {
			period, err := report.ParseStatementPeriod(fromText, throughText, today)
			if err != nil {
				return report.StatementDraft{}, err
			}
			return b.reports.DraftStatement(ctx, carrier, period)
		}
		return b.runAction(draftStatement, b.confirmIssue)
	}
	return b.openForm(b.T("Issue a statement"), submit,
		newPrefilledField(i18n.Key("Carrier"), carrier),
		&tui.Field{Label: i18n.Key("First day"), Placeholder: b.T("after its last statement"), NormalizeWidth: true},
		&tui.Field{Label: i18n.Key("Last day"), Placeholder: lastDay.String(), NormalizeWidth: true},
	)
}

// confirmIssue replaces the form of openIssueForm with the totals of draft, and issues it once they are confirmed.
func (b *Board) confirmIssue(draft report.StatementDraft) tea.Cmd {
	title := b.T("Issue a statement")
	issue := func(ctx context.Context, actor station.Actor) (report.ItemizedStatement, error) {
		return b.reports.IssueStatement(ctx, actor, draft)
	}
	showIssued := func(issued report.ItemizedStatement) tea.Cmd {
		b.popOverlay()
		b.showSuccess(reportview.FormatIssueNotice(b.Language, b.catalog(), issued.Statement))
		return b.openStatement(issued.Label)
	}
	warnings := []string{
		b.T("%s, %s to %s. Departures: %d.", draft.Carrier, draft.From, draft.Through, len(draft.Lines)),
		b.T("Payable: %s, with adjustments of %s.",
			b.formatMoney(draft.Total.Payable()), b.formatMoney(draft.Adjustments.Payable())),
	}
	if len(draft.UnreportedTerminals) > 0 {
		names := strings.Join(draft.UnreportedTerminals, ", ")
		warnings = append(warnings, b.T("Sales of %s may be missing. They go on the next statement.", names))
	}
	b.popOverlay()
	submit := func([]string) tea.Cmd { return b.runConfirmableAction(title, issue, showIssued) }
	return b.openConfirmation(title, submit, warnings...)
}

// openPaymentForm prompts for the reference of the payment of statement, and then for a confirmation.
func (b *Board) openPaymentForm(statement station.Statement) tea.Cmd {
	title := b.T("Statement") + " " + statement.Label
	submit := func(values []string) tea.Cmd {
		reference := values[0]
		pay := b.newSubmitFunc(func(ctx context.Context, actor station.Actor, _ []string) error {
			return b.reports.PayStatement(ctx, actor, statement.Label, reference)
		})
		b.popOverlay()
		return b.openConfirmation(title, pay, reportview.FormatPaymentQuestion(b.Language, b.catalog(), statement))
	}
	return b.openForm(title, submit, &tui.Field{Label: i18n.Key("Reference"), Placeholder: b.T("of the bank transfer")})
}

func (b *Board) confirmCancelStatement(statement station.Statement) tea.Cmd {
	cancel := b.newSubmitFunc(func(ctx context.Context, actor station.Actor, _ []string) error {
		return b.reports.CancelStatement(ctx, actor, statement.Label)
	})
	return b.openConfirmation(b.T("Statement")+" "+statement.Label, cancel,
		b.T("Cancel it? Its lines go on the next statement."))
}
