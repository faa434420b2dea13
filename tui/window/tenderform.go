package window

import (
	"slices"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/station/i18n"
	"wicket/station/ticketing"
	"wicket/tui"
)

// tenderForm takes a payment: its method, the cash, and the reference of a payment that is not cash.
type tenderForm struct {
	w         *Window
	method    station.PaymentMethod
	reference string
	// cashPart is what cash pays beside another method. handedOver then has the focus only if isOnHandedOver.
	cashPart, handedOver tui.Field
	isOnHandedOver       bool
}

func (w *Window) newTenderForm(method station.PaymentMethod) *tenderForm {
	return &tenderForm{
		w:          w,
		method:     method,
		cashPart:   tui.Field{NormalizeWidth: true},
		handedOver: tui.Field{NormalizeWidth: true},
	}
}

func (f *tenderForm) isCash() bool { return f.method == station.MethodCash }

func (f *tenderForm) isSplit() bool { return !f.isCash() && f.cashPart.Value() != "" }

func (f *tenderForm) focusedField() *tui.Field {
	if f.isCash() || f.isOnHandedOver {
		return &f.handedOver
	}
	return &f.cashPart
}

func (f *tenderForm) getInputTarget() tui.InputTarget {
	return tui.InputTarget{Accepts: f.w.acceptsAmount, DetectsTypedNumbers: true}
}

func (f *tenderForm) keyMap() tui.KeyMap {
	toggleFocus := func() tea.Cmd {
		f.isOnHandedOver = !f.isOnHandedOver
		return nil
	}
	return tui.KeyMap{
		tui.Bind("pay by", f.cycleMethod, "tab", "*"),
		tui.Bind("cash handed over", toggleFocus, "down", "up").EnabledIf(f.isSplit()),
		tui.Bind("reference", f.askReference, "f7", "ctrl+g").EnabledIf(!f.isCash()),
	}
}

func (f *tenderForm) cycleMethod() tea.Cmd {
	*f = *f.w.newTenderForm(f.w.getNextMethod(f.method))
	return nil
}

// getNextMethod returns the payment method after current, wrapping at the end.
func (w *Window) getNextMethod(current station.PaymentMethod) station.PaymentMethod {
	methods := w.catalog().Prices.Methods
	index := slices.IndexFunc(methods, func(method station.MethodDefinition) bool { return method.ID == current })
	return methods[(index+1)%len(methods)].ID
}

func (f *tenderForm) askReference() tea.Cmd {
	return f.w.askReference(f.method, f.reference, func(reference string) tea.Cmd {
		f.reference = reference
		return nil
	})
}

// askReference is a dialog of its own, so that the Enter which ends a scanned reference confirms no payment.
func (w *Window) askReference(method station.PaymentMethod, initial string, onDone func(string) tea.Cmd) tea.Cmd {
	field := &tui.Field{Label: i18n.Key("Reference"), NormalizeWidth: true}
	field.SetValue(initial)
	submit := func() tea.Cmd {
		reference, err := station.CleanName("reference", field.Value())
		if err != nil {
			return w.showError(err)
		}
		return tea.Batch(w.popScreen(), onDone(reference))
	}
	return w.pushScreen(&dialog{
		w:                  w,
		title:              w.formatMethod(method),
		body:               wrapDialogText(w.T("Type or scan the number of the transaction.")),
		form:               &tui.Form{Fields: []*tui.Field{field}},
		acceptsLongNumbers: true,
		accepts:            func(string, string) bool { return true },
		actions:            tui.KeyMap{tui.Bind("next", submit, "enter")},
	})
}

func (f *tenderForm) parse(due station.Money) (ticketing.Tender, error) {
	return ticketing.ParseTender(f.w.catalog().Prices.PaymentTerms, due, ticketing.TenderInput{
		Method: f.method, Reference: f.reference, CashPart: f.cashPart.Value(), HandedOver: f.handedOver.Value(),
	})
}

// submit calls onValid with the payment of due. If the method needs a reference and has none, it asks for that instead.
func (f *tenderForm) submit(due station.Money, onValid func(ticketing.Tender) tea.Cmd) tea.Cmd {
	tender, err := f.parse(due)
	if err != nil {
		return f.w.showError(err)
	}
	if f.reference == "" && f.w.needsReference(f.method) {
		return f.askReference()
	}
	return onValid(tender)
}

func (w *Window) needsReference(method station.PaymentMethod) bool {
	definition, _ := station.FindItem(w.catalog().Prices.Methods, method)
	return definition.NeedsReference
}

// render returns the lines of the inputs, and for each the amount to show on its right.
func (f *tenderForm) render(due station.Money) (inputs, amounts tui.Lines) {
	const amountWidth = 12
	w := f.w
	tender, err := f.parse(due)
	renderIfValid := func(label string, amount station.Money) tui.Line {
		if err != nil {
			return nil
		}
		return w.renderAmount(label, tui.StyleAccent, amount)
	}
	method := w.formatMethod(f.method)
	change := renderIfValid(w.T("Change"), tender.Change)
	if f.isCash() {
		f.handedOver.Placeholder = w.formatMoney(due.RoundTo(w.catalog().Prices.SmallestCoin))
		return tui.Lines{renderInputLine(method, true, f.handedOver.Render(queryWidth, true))}, tui.Lines{change}
	}
	f.cashPart.Placeholder = w.formatMoney(0)
	f.handedOver.Placeholder = f.cashPart.Value()
	part := tui.JoinWithSpacing(1,
		tui.StyleDim.Render(w.T("and in cash")), f.cashPart.Render(amountWidth, !f.isOnHandedOver))
	inputs = tui.Lines{renderInputLine(method, !f.isOnHandedOver, part)}
	amounts = tui.Lines{renderIfValid(method, due-(tender.Cash-tender.Change))}
	if f.isSplit() {
		handedOver := f.handedOver.Render(amountWidth, f.isOnHandedOver)
		inputs = append(inputs, renderInputLine(w.T("Handed"), f.isOnHandedOver, handedOver))
		amounts = append(amounts, change)
	}
	if f.reference != "" {
		inputs = append(inputs, renderInputLine(w.T("Reference"), false, tui.StylePlain.Render(f.reference)))
		amounts = append(amounts, nil)
	}
	return inputs, amounts
}

func (w *Window) formatMethod(method station.PaymentMethod) string {
	return i18n.Capitalize(w.formatItem(method))
}

func (w *Window) renderAmount(label string, style tui.Style, value station.Money) tui.Line {
	return renderLabeledValue(label, style.Render(w.formatMoney(value)), totalWidth)
}

// renderInputLine draws value after a prompt, which grows to fit a long label.
func renderInputLine(label string, isFocused bool, value tui.Line) tui.Line {
	prompt := tui.RenderPrompt(label, isFocused)
	return tui.Concat(prompt.FitWidth(min(max(promptWidth, prompt.Width()+1), 2*promptWidth)), value)
}

// renderPaid returns the amounts of a sale that is over: each payment that is not cash, and then any cash and change.
func (w *Window) renderPaid(tender ticketing.Tender) tui.Lines {
	var lines, cashLines tui.Lines
	for _, payment := range tender.Payments {
		if payment.Method != station.MethodCash {
			lines = append(lines, w.renderAmount(w.formatMethod(payment.Method), tui.StylePlain, payment.Amount))
			continue
		}
		cashLines = tui.Lines{
			w.renderAmount(w.formatMethod(payment.Method), tui.StylePlain, tender.Cash),
			w.renderAmount(w.T("Change"), tui.StyleAccent, tender.Change),
		}
	}
	return append(lines, cashLines...)
}
