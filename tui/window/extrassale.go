package window

import (
	"context"
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/station/ticketing"
	"wicket/tui"
)

// extrasScreen sells extras without a ticket.
type extrasScreen struct {
	baseScreen
	sale      *saleScreen
	departure *station.Departure // that the extras are for; it may be nil
	counts    *partyForm

	// These are set once the counts are confirmed.
	tender *tenderForm
	key    station.IdempotencyKey
}

// openExtras starts a sale of extras alone, for the selected departure if the list has the focus.
func (s *saleScreen) openExtras() tea.Cmd {
	e := &extrasScreen{sale: s, counts: s.w.newPartyForm(s.w.listPartyItems(nil))}
	if s.isListFocused {
		e.departure = s.getSelectedDeparture().Departure
	}
	return s.w.pushScreen(e)
}

func (e *extrasScreen) keyMap() tui.KeyMap {
	if e.tender == nil {
		return append(tui.KeyMap{
			tui.Bind("next", e.startPaying, "enter", "+"),
			tui.Bind("back", e.sale.w.popScreen, "esc", "-"),
			tui.Bind("next field", e.counts.NewFocusHandler(1), "tab", "right", "*"),
			tui.Bind("previous field", e.counts.NewFocusHandler(-1), "shift+tab", "left").Hidden(),
		}, e.counts.bindLetters()...)
	}
	stopPaying := func() tea.Cmd {
		e.tender = nil
		return nil
	}
	return append(tui.KeyMap{
		tui.Bind("sell", func() tea.Cmd { return e.tender.submit(e.getTotal(), e.submitSale) }, "enter", "+"),
		tui.Bind("back", stopPaying, "esc", "-"),
	}, e.tender.keyMap()...)
}

func (e *extrasScreen) focusedField() *tui.Field {
	if e.tender == nil {
		return e.counts.FocusedField()
	}
	return e.tender.focusedField()
}

func (e *extrasScreen) getInputTarget() tui.InputTarget {
	if e.tender == nil {
		return tui.InputTarget{DetectsTypedNumbers: true}
	}
	return e.tender.getInputTarget()
}

func (e *extrasScreen) buildRequest() ticketing.SaleRequest {
	request := ticketing.SaleRequest{Actor: e.sale.w.actor(), Key: e.key, Extras: e.counts.readParty().Extras}
	if e.departure != nil {
		request.Departure = e.departure.ID
	}
	return request
}

func (e *extrasScreen) getTotal() station.Money {
	quote, _ := e.counts.readParty().Quote(e.sale.w.catalog()) // startPaying shows an error.
	return quote.Total
}

func (e *extrasScreen) startPaying() tea.Cmd {
	w := e.sale.w
	request := e.buildRequest()
	if !request.IsTicketless() {
		return w.showError(station.Errorf(station.CodeInvalid, "type how many, or the letter of an extra"))
	}
	if _, err := ticketing.QuoteSale(w.catalog(), request, w.sales.Now()); err != nil {
		return w.showError(err)
	}
	e.tender = w.newTenderForm(station.MethodCash)
	e.key = station.NewIdempotencyKey()
	return nil
}

func (e *extrasScreen) submitSale(tender ticketing.Tender) tea.Cmd {
	w := e.sale.w
	request := e.buildRequest()
	request.Payments = tender.Payments
	completed := &completedSale{tender: tender}
	sellAndPrint := func(ctx context.Context) (printJob, error) {
		order, err := w.sales.Sell(ctx, request)
		if err != nil {
			return printJob{}, err
		}
		completed.order = order
		completed.preview = w.buildReceiptPreview(order)
		return w.printDocument(w.buildReceiptDocument(order), order.Payments), nil
	}
	return w.runBlocking(sellAndPrint, func(job printJob, err error) tea.Cmd {
		if err != nil {
			return w.showError(err)
		}
		e.sale.lastSale = completed
		return tea.Batch(w.popScreen(), e.sale.clear(), w.watchPrintJob(job))
	})
}

func (e *extrasScreen) render(width, height int) tui.Lines {
	const innerWidth, maxCountLines = 70, 8
	w := e.sale.w
	title := w.T("Extras without a ticket")
	if e.departure != nil {
		title = w.T("Extras for %s", w.catalog().FormatDeparture(e.departure))
	}
	inputWidth := innerWidth - totalWidth - 1
	inputs := renderInputLines(w.T("Extras"), e.tender == nil,
		e.counts.render(inputWidth-promptWidth, maxCountLines, e.tender == nil))
	amounts := tui.Lines{w.renderAmount(w.T("Total"), tui.StyleStrong, e.getTotal())}.FitHeight(len(inputs))
	if e.tender != nil {
		tenderInputs, tenderAmounts := e.tender.render(e.getTotal())
		inputs = append(inputs, tenderInputs...)
		amounts = append(amounts, tenderAmounts...)
	}
	body := tui.JoinVertical(tui.Lines{nil}, tui.JoinHorizontal(inputs, inputWidth, amounts), tui.Lines{nil})
	return tui.RenderBox(title, body, innerWidth+4).Center(width, height)
}

// renderInputLines draws values, the first of them after a prompt.
func renderInputLines(label string, isFocused bool, values tui.Lines) tui.Lines {
	return append(tui.Lines{renderInputLine(label, isFocused, values[0])}, values[1:].Indent(promptWidth)...)
}

// formatExtras lists extras by name, with the count of each kind.
func (w *Window) formatExtras(extras []station.Extra) string {
	var ids []station.ExtraID
	counts := map[station.ExtraID]int{}
	for _, extra := range extras {
		if counts[extra.ID] == 0 {
			ids = append(ids, extra.ID)
		}
		counts[extra.ID] += extra.Count
	}
	texts := make([]string, len(ids))
	for i, id := range ids {
		texts[i] = fmt.Sprintf("%s ×%d", w.formatItem(id), counts[id])
	}
	return strings.Join(texts, ", ")
}

// renderExtrasSummary identifies extras in a dialog, with their amount. It is empty if there are none.
func (w *Window) renderExtrasSummary(extras []station.Extra) tui.Lines {
	if len(extras) == 0 {
		return nil
	}
	amount := tui.StylePlain.Render(w.formatMoney(station.SumExtras(extras)))
	names := tui.StylePlain.Render(w.formatExtras(extras)).FitWidth(dialogWidth - amount.Width() - 1)
	return tui.Lines{tui.Justify(names, amount, dialogWidth)}
}
