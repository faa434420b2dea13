package window

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/station/ticketing"
	"wicket/tui"
)

// reissue asks whether to replace the selected tickets, which are lost, with new ones for the same seats.
func (o *orderScreen) reissue() tea.Cmd {
	w := o.w
	tickets := o.listSelectedTickets()
	request := ticketing.ExchangeRequest{
		Key:       station.NewIdempotencyKey(),
		Tickets:   listNumbers(tickets),
		IsReissue: true,
	}
	exchange := func(ctx context.Context, actor station.Actor) (station.Receipt, error) {
		request.Actor = actor
		return w.sales.Exchange(ctx, request)
	}
	confirm := func() tea.Cmd { return w.runMutation(w.actor(), exchange, o.reload) }
	body := tui.JoinVertical(
		w.renderTicketSummary(formatNumbers(tickets), tickets),
		tui.Lines{nil},
		wrapDialogText(w.T("The new ticket has the same seat and costs nothing. The lost one will no longer board.")),
	)
	return w.showConfirmation(w.T("Lost ticket"), body, tui.Bind("reissue", confirm, "enter", "+"))
}
