package window

import (
	"context"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/station/ticketing"
	"wicket/tui"
)

// mutationFunc is a refund, a void or an exchange. It runs again under the same key if its outcome is in doubt.
type mutationFunc func(context.Context, station.Actor) (station.Receipt, error)

// runMutation runs the mutation that the top dialog confirmed, and shows its payments.
func (w *Window) runMutation(actor station.Actor, mutate mutationFunc, onDone func() tea.Cmd) tea.Cmd {
	type mutationResult struct {
		receipt station.Receipt
		job     printJob
	}
	return w.runWithApproval(actor, func(ctx context.Context, actor station.Actor) (mutationResult, error) {
		receipt, err := mutate(ctx, actor)
		if err != nil {
			return mutationResult{}, err
		}
		return mutationResult{receipt, w.printMutation(receipt)}, nil
	}, func(result mutationResult, _ station.Actor) tea.Cmd {
		w.popScreen()
		w.printing.removeTickets(result.receipt.Changed)
		w.Input.DiscardPending() // Otherwise a doubled Enter would clear the amount from the screen.
		w.notice = notice{tui.StyleAccent, w.describeReceipt(result.receipt)}
		return tea.Batch(w.watchPrintJob(result.job), onDone())
	})
}

func (w *Window) describeReceipt(receipt station.Receipt) string {
	text := "✓ " + w.describeEnding(receipt)
	if len(receipt.Issued) > 0 {
		text += " " + w.T("%s %s.", formatNumbers(receipt.Issued), station.TicketIssued)
	}
	for _, payment := range receipt.Payments {
		label, amount := w.describePayment(payment)
		text += "  " + label + " " + amount
	}
	return text
}

// describeEnding says which tickets receipt ended and how, or which extras if it ended no ticket.
func (w *Window) describeEnding(receipt station.Receipt) string {
	if len(receipt.Changed) == 0 {
		return w.T("%s %s.", w.formatExtras(receipt.EndedExtras), receipt.EndedExtras[0].State)
	}
	return w.T("%s %s.", formatNumbers(receipt.Changed), receipt.Changed[0].State)
}

// describePayment returns a payment's direction and amount.
func (w *Window) describePayment(payment station.Payment) (label, amount string) {
	if payment.Amount < 0 {
		return w.T("Pay back (%s)", w.formatItem(payment.Method)), w.formatMoney(-payment.Amount)
	}
	return w.T("Take (%s)", w.formatItem(payment.Method)), w.formatMoney(payment.Amount)
}

func (w *Window) renderPayments(payments []station.Payment) tui.Lines {
	lines := tui.Lines{tui.NewSeparator(dialogWidth)}
	for _, payment := range payments {
		label, amount := w.describePayment(payment)
		lines = append(lines, tui.Justify(tui.StyleStrong.Render(label), tui.StyleAccent.Render(amount), dialogWidth))
	}
	if len(payments) == 0 {
		lines = append(lines, tui.StyleStrong.Render(w.T("No money changes hands.")))
	}
	return lines
}

// renderFee renders the fee of quote, and says so if a delay has waived it.
func (w *Window) renderFee(quote station.Receipt) tui.Lines {
	label := w.T("Fee")
	isDelayed := func(change station.TicketChange) bool { return change.Reason == station.RefundDelayed }
	if quote.Fee == 0 && slices.ContainsFunc(quote.Changes, isDelayed) {
		label += " (" + w.T("the bus was delayed") + ")"
	}
	return tui.Lines{nil, renderLabeledValue(label, tui.StylePlain.Render(w.formatMoney(quote.Fee)), dialogWidth)}
}

// renderTicketSummary identifies tickets: their ride, their total fare and the passenger names that fit on one line.
func (w *Window) renderTicketSummary(heading string, tickets []station.Ticket) tui.Lines {
	if len(tickets) == 0 {
		return nil
	}
	lines := tui.Lines{
		tui.Justify(
			tui.StyleStrong.Render(heading),
			tui.StylePlain.Render(w.formatMoney(sumFares(tickets))),
			dialogWidth,
		),
	}
	for _, journey := range station.GroupByJourney(tickets) {
		departureTime, _ := w.catalog().GetDepartureTime(journey[0])
		ride := w.catalog().StopName(journey[0].To) + "  " + journey[0].Trip
		lines = append(lines, tui.StyleDim.Render(w.formatDateTime(departureTime)+"  "+ride))
	}
	var passengers []string
	for _, ticket := range tickets {
		if ticket.Name != "" {
			passengers = append(passengers, ticket.Number.String()+" "+ticket.Name)
		}
	}
	if len(passengers) == 0 {
		return lines
	}
	return append(lines, tui.StylePlain.Render(strings.Join(passengers, ", ")).FitWidth(dialogWidth))
}

func sumFares(tickets []station.Ticket) (sum station.Money) {
	for _, ticket := range tickets {
		sum += ticket.Fare
	}
	return sum
}

// refund shows the fee first, and never charges more than it showed.
func (o *orderScreen) refund() tea.Cmd {
	w := o.w
	selection := o.buildSelection()
	request := ticketing.RefundRequest{
		Key:        station.NewIdempotencyKey(),
		Order:      selection.Order,
		Tickets:    selection.Numbers,
		ExtraLines: selection.ExtraLines,
	}
	return w.runWithApproval(w.actor(), func(ctx context.Context, actor station.Actor) (station.Receipt, error) {
		request.Actor = actor
		return w.sales.QuoteRefund(ctx, request)
	}, func(quote station.Receipt, actor station.Actor) tea.Cmd {
		request.MaxFee = &quote.Fee
		refund := func(ctx context.Context, actor station.Actor) (station.Receipt, error) {
			request.Actor = actor
			return w.sales.Refund(ctx, request)
		}
		return w.showConfirmation(
			w.T("Refund"),
			tui.JoinVertical(
				w.renderTicketSummary(formatNumbers(quote.Changed), quote.Changed),
				w.renderExtrasSummary(quote.EndedExtras),
				w.renderFee(quote),
				w.renderPayments(quote.Payments),
			),
			tui.Bind("refund", func() tea.Cmd { return w.runMutation(actor, refund, o.reload) }, "enter", "+"),
		)
	})
}

func (o *orderScreen) void() tea.Cmd { return o.w.confirmVoid(o.order, o.buildSelection(), o.reload) }

func (w *Window) confirmVoid(order station.Order, selection ticketing.Selection, onDone func() tea.Cmd) tea.Cmd {
	quote, err := ticketing.QuoteVoid(w.catalog(), order, selection)
	if err != nil {
		return w.showError(err)
	}
	request := ticketing.VoidRequest{
		Key:        station.NewIdempotencyKey(),
		Order:      selection.Order,
		Tickets:    selection.Numbers,
		ExtraLines: selection.ExtraLines,
	}
	void := func(ctx context.Context, actor station.Actor) (station.Receipt, error) {
		request.Actor = actor
		return w.sales.Void(ctx, request)
	}
	body := tui.JoinVertical(
		w.renderTicketSummary(formatNumbers(quote.Changed), quote.Changed),
		w.renderExtrasSummary(quote.EndedExtras),
		tui.Lines{nil},
		wrapDialogText(w.T("A void undoes a mistake, without a fee. Keep the paper for the supervisor.")),
		w.renderPayments(quote.Payments),
	)
	return w.showConfirmation(
		w.T("Void"),
		body,
		tui.Bind("void it", func() tea.Cmd { return w.runMutation(w.actor(), void, onDone) }, "enter", "+"),
	)
}
