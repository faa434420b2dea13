package window

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/station/ticketing"
	"wicket/tui"
)

// exchangeScreen chooses the departure that some tickets are exchanged for.
type exchangeScreen struct {
	departurePicker
	order   *orderScreen
	tickets []station.Ticket
}

func (o *orderScreen) exchange() tea.Cmd {
	previous := o.listSelectedTickets()[0]
	e := &exchangeScreen{
		departurePicker: newDeparturePicker(o.w, previous.From),
		order:           o,
		tickets:         o.listSelectedTickets(),
	}
	departureTime, _ := o.w.catalog().GetDepartureTime(previous)
	return e.setRoute(
		route{previous.From, previous.To, station.NewDate(departureTime)},
		previous.Departure,
		func() tea.Cmd { return o.w.pushScreen(e) },
	)
}

func (e *exchangeScreen) keyMap() tui.KeyMap {
	return append(tui.KeyMap{
		tui.Bind("next", func() tea.Cmd { return e.advance(e.quoteExchange) }, "enter", "+"),
		tui.Bind("back", e.w.popScreen, e.getBackKeys()...),
		tui.Bind("another destination", e.focusDestination, "tab").EnabledIf(e.isListFocused),
	}, e.departurePicker.keyMap(e.quoteExchange)...)
}

func (e *exchangeScreen) quoteExchange() tea.Cmd {
	request := ticketing.ExchangeRequest{
		Actor:     e.w.actor(),
		Key:       station.NewIdempotencyKey(),
		Tickets:   listNumbers(e.tickets),
		Departure: e.getSelectedDeparture().ID,
		From:      e.loadedRoute.from,
		To:        e.loadedRoute.to,
	}
	if _, err := e.w.catalog().Prices.FindMethod(e.order.order.Payments[0].Method); err != nil {
		request.Payment.Method = station.MethodCash // The order's method has been removed.
	}
	return e.showQuote(request)
}

// showQuote quotes request, and asks for its confirmation.
func (e *exchangeScreen) showQuote(request ticketing.ExchangeRequest) tea.Cmd {
	w := e.w
	return w.runWithApproval(request.Actor, func(ctx context.Context, actor station.Actor) (station.Receipt, error) {
		request.Actor = actor
		return w.sales.QuoteExchange(ctx, request)
	}, func(quote station.Receipt, _ station.Actor) tea.Cmd {
		request.MaxFee = &quote.Fee
		body := tui.JoinVertical(
			w.renderTicketSummary(formatNumbers(e.tickets), e.tickets),
			tui.Lines{nil},
			w.renderTicketSummary(w.T("becomes"), quote.Issued),
		)
		if quote.Fee != 0 {
			body = tui.JoinVertical(body, w.renderFee(quote))
		}
		body = tui.JoinVertical(body, w.renderPayments(quote.Payments))
		if reference := request.Payment.Reference; reference != "" {
			body = append(body, renderLabeledValue(w.T("Reference"), tui.StylePlain.Render(reference), dialogWidth))
		}
		return w.showConfirmation(w.T("Exchange"), body, e.bindQuoteKeys(request, quote.Payments)...)
	})
}

// bindQuoteKeys returns the keys that confirm request, and that change how the customer pays a difference.
func (e *exchangeScreen) bindQuoteKeys(request ticketing.ExchangeRequest, payments []station.Payment) tui.KeyMap {
	w := e.w
	var method station.PaymentMethod // empty unless the customer pays
	if station.SumPayments(payments) > 0 {
		method = payments[0].Method
	}
	changePayment := func(method station.PaymentMethod, reference string) tea.Cmd {
		changed := request
		changed.Payment = station.Payment{Method: method, Reference: reference}
		return tea.Batch(w.popScreen(), e.showQuote(changed))
	}
	askReference := func() tea.Cmd {
		return w.askReference(method, request.Payment.Reference, func(reference string) tea.Cmd {
			return changePayment(method, reference)
		})
	}
	exchange := func(ctx context.Context, actor station.Actor) (station.Receipt, error) {
		request.Actor = actor
		return w.sales.Exchange(ctx, request)
	}
	confirm := func() tea.Cmd {
		if request.Payment.Reference == "" && w.needsReference(method) {
			return askReference()
		}
		return w.runMutation(
			request.Actor,
			exchange,
			func() tea.Cmd { return tea.Batch(w.popScreen(), e.order.reload()) },
		)
	}
	return tui.KeyMap{
		tui.Bind("exchange", confirm, "enter", "+"),
		tui.Bind("pay by", func() tea.Cmd { return changePayment(w.getNextMethod(method), "") }, "tab", "*").
			EnabledIf(method != ""),
		tui.Bind("reference", askReference, "f7", "ctrl+g").EnabledIf(method != "" && method != station.MethodCash),
	}
}

func (e *exchangeScreen) render(width, height int) tui.Lines {
	heading := e.renderHeading(width, true, true)
	previous := e.w.renderTicketSummary(
		e.w.T("Exchange %s for another departure", formatNumbers(e.tickets)),
		e.tickets,
	).Indent(2)
	available := height - len(heading) - len(previous) - 1
	return tui.JoinVertical(previous, tui.Lines{tui.NewSeparator(width)}, heading, e.renderTable(width, available))
}
