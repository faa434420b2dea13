package window

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/station/ticketing"
	"wicket/tui"
)

// reviewUnacknowledged asks about each operation that committed without being shown, as after a crash.
func (w *Window) reviewUnacknowledged() tea.Cmd {
	if w.topScreen() != w.sale {
		return nil
	}
	return w.runBlocking(w.sales.ListUnacknowledged, func(receipts []station.Receipt, err error) tea.Cmd {
		w.unacknowledged = receipts
		if err != nil {
			return w.showError(err)
		}
		if len(receipts) == 0 {
			return nil
		}
		return w.confirmReceipt(receipts[0])
	})
}

func (w *Window) confirmReceipt(receipt station.Receipt) tea.Cmd {
	acknowledge := func() tea.Cmd {
		return w.runWithApproval(w.actor(), func(ctx context.Context, _ station.Actor) (struct{}, error) {
			return struct{}{}, w.sales.Acknowledge(ctx, receipt.Seq)
		}, func(struct{}, station.Actor) tea.Cmd { return tea.Batch(w.goHome(), w.reviewUnacknowledged()) })
	}
	var body tui.Lines
	text := w.T(
		"This went through at %s, but the screen may not have shown it. Move the money only if you have not yet.",
		w.toLocalTime(receipt.At).Format(timeOfDayLayout),
	)
	if len(receipt.Changed) > 0 {
		body = w.renderTicketSummary(w.describeEnding(receipt), receipt.Changed)
	}
	body = append(body, w.renderExtrasSummary(receipt.EndedExtras)...)
	if len(receipt.Issued) > 0 {
		body = tui.JoinVertical(
			body,
			w.renderTicketSummary(w.T("%s %s.", formatNumbers(receipt.Issued), station.TicketIssued), receipt.Issued),
		)
	}
	body = append(body, w.renderExtrasSummary(receipt.Extras)...)
	order := station.Order{
		ID:       receipt.Order,
		Tickets:  receipt.Issued,
		Extras:   receipt.Extras,
		Payments: receipt.Payments,
	}
	void := func() tea.Cmd { return w.confirmVoid(order, ticketing.Selection{Order: order.ID}, acknowledge) }
	return w.showConfirmation(
		w.T("Please check"),
		tui.JoinVertical(wrapDialogText(text), tui.Lines{nil}, body, w.renderPayments(receipt.Payments)),
		tui.Bind(
			"reprint",
			func() tea.Cmd { return w.reprintTickets(receipt.Issued, receipt.Extras, acknowledge) },
			"f8",
		).
			EnabledIf(
				len(receipt.Issued) > 0,
			),
		tui.Bind("void it", void, "f2").EnabledIf(receipt.Kind == station.KindSale),
		tui.Bind("all is well", acknowledge, "enter"),
	)
}
