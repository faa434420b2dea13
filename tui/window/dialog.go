package window

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/station/i18n"
	"wicket/tui"
)

// dialogWidth is the width inside a dialog's border.
const dialogWidth = 56

// dialog is a box with some text, perhaps a form, and keys.
type dialog struct {
	baseScreen
	w                  *Window
	title              string
	body               tui.Lines
	form               *tui.Form
	acceptsLongNumbers bool                               // long runs of digits are its own input, and not a scan
	accepts            func(fieldValue, text string) bool // replaces the field's AcceptsText, if set
	actions            tui.KeyMap
}

func (d *dialog) keyMap() tui.KeyMap {
	keys := append(tui.KeyMap{}, d.actions...)
	if d.form != nil {
		keys = append(keys, d.form.KeyMap()...)
	}
	backKeys := []string{"esc", "-"}
	if d.acceptsLongNumbers && d.focusedField().Value() != "" {
		backKeys = backKeys[:1] // an operator's ID may have a hyphen
	}
	return append(keys, tui.Bind("back", d.w.popScreen, backKeys...).EnabledIf(len(d.w.stack) > 1))
}

func (d *dialog) focusedField() *tui.Field {
	if d.form == nil {
		return nil
	}
	return d.form.FocusedField()
}

func (d *dialog) getInputTarget() tui.InputTarget {
	target := tui.InputTarget{Accepts: d.accepts, DetectsTypedNumbers: !d.acceptsLongNumbers}
	if d.accepts == nil && d.form != nil {
		target.Accepts = d.focusedField().AcceptsText
	}
	return target
}

func (d *dialog) render(width, height int) tui.Lines {
	body := tui.JoinVertical(tui.Lines{nil}, d.body)
	if d.form != nil {
		body = tui.JoinVertical(body, tui.Lines{nil}, d.form.Render(d.w.Language, dialogWidth))
	} else {
		body = tui.JoinVertical(body, tui.Lines{nil, d.keyMap().RenderBar(d.w.Language, dialogWidth)})
	}
	return tui.RenderBox(d.title, append(body, nil).Indent(1), dialogWidth+6).Center(width, height)
}

func wrapDialogText(text string) tui.Lines { return tui.WrapText(tui.StylePlain, text, dialogWidth) }

// showConfirmation opens a confirmation dialog. It discards queued keys, which cannot be an answer to it.
func (w *Window) showConfirmation(title string, body tui.Lines, actions ...tui.KeyBinding) tea.Cmd {
	w.Input.DiscardPending()
	return w.pushScreen(&dialog{w: w, title: title, body: body, actions: actions})
}

// newAmountDialog asks for an amount. An empty field stands for hint, if there is one.
func (w *Window) newAmountDialog(title, text, hint string, onDone func(station.Money) tea.Cmd) *dialog {
	field := &tui.Field{Label: i18n.Key("Amount"), Placeholder: hint, NormalizeWidth: true}
	submit := func() tea.Cmd {
		typed := field.Value()
		if typed == "" {
			typed = hint
		}
		amount, err := w.catalog().Group.Currency.Parse(typed)
		if err != nil {
			return w.showError(err)
		}
		return onDone(amount)
	}
	return &dialog{
		w: w, title: title, body: wrapDialogText(text), form: &tui.Form{Fields: []*tui.Field{field}},
		accepts: w.acceptsAmount, actions: tui.KeyMap{tui.Bind("next", submit, "enter", "+")},
	}
}

// newPINDialog asks for an operator and a PIN, and calls onDone once check has accepted them.
func (w *Window) newPINDialog(
	title string,
	body tui.Lines,
	operator string,
	check func(id, pin string) (station.Operator, error),
	onDone func(station.Operator) tea.Cmd,
) *dialog {
	form := tui.NewSignInForm(operator)
	submit := func() tea.Cmd {
		if !form.FocusNext() || form.FocusedField().Value() == "" {
			return nil
		}
		id, pin := form.ConsumeCredentials()
		signIn := func(context.Context) (station.Operator, error) { return check(id, pin) }
		return w.runBlocking(signIn, func(operator station.Operator, err error) tea.Cmd {
			if err != nil {
				return w.showError(err)
			}
			return onDone(operator)
		})
	}
	return &dialog{
		w:                  w,
		title:              title,
		body:               body,
		form:               &form.Form,
		acceptsLongNumbers: true,
		actions:            tui.KeyMap{tui.Bind("next", submit, "enter", "+")},
	}
}

func (w *Window) newSignInScreen() screen {
	title := w.T("Sign in")
	text := w.T("Type your operator ID and your PIN.")
	shift, open := w.sales.Shifts.Current()
	if open {
		title = w.T("Locked")
		text = w.T("%s has a shift open here. Sign in to go on.", w.getOperatorName(shift.Operator))
	}
	return w.newPINDialog(
		title,
		wrapDialogText(text),
		shift.Operator,
		w.authenticator.SignIn,
		func(operator station.Operator) tea.Cmd {
			w.operator = operator
			return tea.Batch(w.goHome(), w.reviewUnacknowledged(), w.showReadiness())
		},
	)
}

// signOut locks the screen. The shift stays open.
func (w *Window) signOut() tea.Cmd {
	w.operator = station.Operator{}
	return tea.Batch(w.sale.clear(), w.goHome())
}

// askApproval asks a supervisor to allow one action that was refused.
func (w *Window) askApproval(cause error, onDone func(station.Actor) tea.Cmd) tea.Cmd {
	supervisor := ""
	if w.operator.Role == station.RoleSupervisor {
		supervisor = w.operator.ID
	}
	w.Input.DiscardPending()
	body := tui.WrapText(tui.StyleWarning, w.FormatErrorSentence(cause), dialogWidth)
	onApproved := func(approver station.Operator) tea.Cmd {
		w.popScreen()
		return onDone(station.Actor{Operator: w.operator.ID, Approver: approver.ID})
	}
	title := w.T("Supervisor's approval")
	return w.pushScreen(w.newPINDialog(title, body, supervisor, w.authenticator.SignInSupervisor, onApproved))
}

func (w *Window) getOperatorName(id string) string {
	if operator, _ := w.catalog().FindOperator(id); operator.Name != "" {
		return operator.Name
	}
	return id
}
