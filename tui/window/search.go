package window

import (
	"cmp"
	"context"
	"strconv"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/ticketing"
	"wicket/tui"
)

// searchScreen finds an order or a reservation by a number, a code, a name or a phone number.
type searchScreen struct {
	baseScreen
	w            *Window
	isForRefund  bool
	query        tui.Field
	searchedText string
	searchResults
	selectedIndex int
	shiftOrders   []station.Order // the rows while the query is empty
}

// searchResults are the rows of a search: the reservations, and then the orders.
type searchResults struct {
	reservations []*station.Reservation
	orders       []station.Order
}

func (r searchResults) countRows() int { return len(r.reservations) + len(r.orders) }

func newSearchScreen(w *Window, toRefund bool) *searchScreen {
	return &searchScreen{w: w, isForRefund: toRefund}
}

func (s *searchScreen) keyMap() tui.KeyMap {
	return tui.KeyMap{
		tui.Bind("open", s.openSelectedRow, "enter", "+").
			EnabledIf(s.countRows() > 0),
		tui.Bind("find", s.search, "enter"),
		tui.Bind("find", s.search, "+").EnabledIf(s.query.Value() != "").Hidden(),
		tui.Bind("back", s.w.popScreen, "esc"),
		tui.Bind("back", s.w.popScreen, "-").EnabledIf(s.query.Value() == "").Hidden(),
		tui.Bind("up", func() tea.Cmd {
			s.selectedIndex = tui.MoveSelection(s.selectedIndex, -1, s.countRows())
			return nil
		}, "up").Hidden(),
		tui.Bind("down", func() tea.Cmd {
			s.selectedIndex = tui.MoveSelection(s.selectedIndex, 1, s.countRows())
			return nil
		}, "down").Hidden(),
	}
}

func (s *searchScreen) focusedField() *tui.Field { return &s.query }

func (s *searchScreen) handleEdit() tea.Cmd {
	s.searchResults = searchResults{}
	s.selectedIndex = 0
	if s.query.Value() == "" {
		s.orders = s.shiftOrders
	}
	return nil
}

// loadShiftOrders lists the open shift's sales, without delaying the clerk's typing.
func (s *searchScreen) loadShiftOrders() tea.Cmd {
	shift, isOpen := s.w.sales.Shifts.Current()
	if !isOpen {
		return nil
	}
	load := func(ctx context.Context) ([]station.Order, error) {
		return s.w.sales.Queries.ListShiftOrders(ctx, shift.ID)
	}
	return s.w.runInBackground(load, func(orders []station.Order, err error) tea.Cmd {
		if err != nil {
			return s.w.showError(err)
		}
		s.shiftOrders = orders
		if s.query.Value() == "" {
			s.orders = orders
		}
		return nil
	})
}

// openShiftOrder opens a row of s.shiftOrders in its present state, which another terminal may have changed.
func (s *searchScreen) openShiftOrder(id station.OrderID) tea.Cmd {
	load := func(ctx context.Context) (station.Order, error) {
		return s.w.sales.Queries.GetOrder(ctx, station.Actor{}, id)
	}
	return s.w.runBlocking(load, func(order station.Order, err error) tea.Cmd {
		if err != nil {
			return s.w.showError(err)
		}
		return s.openResult(order)
	})
}

// getInputTarget takes a long number for a new search, unless it continues text that is yet to be searched for.
func (s *searchScreen) getInputTarget() tui.InputTarget {
	accepts := func(fieldValue, text string) bool {
		return !tui.IsLongNumber(text) || fieldValue != "" && fieldValue != s.searchedText
	}
	return tui.InputTarget{Accepts: accepts, DetectsTypedNumbers: true}
}

func (s *searchScreen) handleScan(code string) tea.Cmd {
	s.query.SetValue(code)
	s.searchResults = searchResults{}
	return s.search()
}

func (s *searchScreen) search() tea.Cmd {
	w := s.w
	text := s.query.Value()
	s.searchedText = text
	if text == "" {
		return nil
	}
	find := func(ctx context.Context) (searchResults, error) { return s.findResults(ctx, text) }
	return w.runBlocking(find, func(results searchResults, err error) tea.Cmd {
		switch {
		case err != nil:
			return w.showError(err)
		case results.countRows() == 0:
			return w.showError(station.Errorf(station.CodeNotFound,
				"nothing matches %q; check it, or try the name or the phone", text))
		}
		s.searchResults = results
		s.selectedIndex = 0
		if results.countRows() > 1 {
			return nil
		}
		w.popScreen() // there is no list to come back to
		return s.openSelectedRow()
	})
}

func (s *searchScreen) findResults(ctx context.Context, text string) (results searchResults, err error) {
	isTicketCode := catalog.LooksLikeTicketCode(text)
	if isTicketCode {
		if _, err := s.w.catalog().ParseTicketCode(text); err != nil {
			return results, err
		}
	}
	queries := s.w.sales.Queries
	results.orders, err = queries.Search(ctx, text)
	if err != nil || s.isForRefund || isTicketCode {
		return results, err
	}
	results.reservations, err = queries.SearchReservations(ctx, station.Actor{}, text)
	if station.GetErrorCode(err) == station.CodeNeedsLedger && len(results.orders) > 0 {
		return results, nil // The orders were found without the ledger.
	}
	return results, err
}

func (s *searchScreen) openSelectedRow() tea.Cmd {
	if s.selectedIndex < len(s.reservations) {
		return s.w.openReservation(s.reservations[s.selectedIndex])
	}
	if s.query.Value() == "" {
		return s.openShiftOrder(s.orders[s.selectedIndex].ID)
	}
	return s.openResult(s.orders[s.selectedIndex-len(s.reservations)])
}

func (s *searchScreen) openResult(order station.Order) tea.Cmd {
	number, _ := s.w.catalog().ParseNumberOrCode(s.query.Value()) // zero unless a ticket was named
	return s.w.openOrder(order, s.matchTicket(order), func(o *orderScreen) tea.Cmd {
		if _, named := order.Ticket(number); s.isForRefund && (named || len(order.Tickets) == 1) {
			return o.refund()
		}
		return nil
	})
}

// matchTicket returns the ticket of order that the query names by number, code or passenger, or 0.
func (s *searchScreen) matchTicket(order station.Order) station.TicketNumber {
	number, _ := s.w.catalog().ParseNumberOrCode(s.query.Value())
	if _, found := order.Ticket(number); found {
		return number
	}
	byID := station.OrderQuery{PassengerID: ticketing.HashPassengerID(s.w.catalog().Group, s.query.Value())}
	for _, ticket := range order.Tickets {
		if byID.MatchesTicket(ticket) && ticket.State.IsValidForTravel() {
			return ticket.Number
		}
	}
	return order.MatchPassenger(s.query.Value())
}

func (s *searchScreen) render(width, height int) tui.Lines {
	w := s.w
	label := s.w.T("Find")
	if s.isForRefund {
		label = w.T("Refund")
	}
	top := tui.Lines{
		tui.Concat(tui.RenderPrompt(label, true).FitWidth(promptWidth), s.query.Render(width-promptWidth, true)),
		nil,
	}
	if s.countRows() == 0 || s.query.Value() == "" {
		hint := w.T(
			"Scan a ticket, or type its number (1234 finds 00001234), " +
				"an order ID or its last digits, a pickup code, part of a name, a phone or ID number, " +
				"a payment's reference or a trip.",
		)
		top = tui.JoinVertical(top, tui.WrapText(tui.StyleDim, hint, dialogWidth).Indent(promptWidth), tui.Lines{nil})
	}
	if s.countRows() == 0 {
		return top
	}
	if s.query.Value() == "" {
		top = append(top, tui.StyleStrong.Render(w.T("This shift's latest sales")))
	}
	return tui.JoinVertical(top, tui.Table{
		Columns: []tui.Column{
			{
				Title: w.T("Ticket"),
			},
			{Title: w.T("Leaves")},
			{Title: w.T("To"), Flex: true},
			{Title: w.T("Name"), Flex: true},
			{Title: w.T("Total"), AlignRight: true},
			{Title: w.T("State")},
		},
		RowCount: s.countRows(), SelectedIndex: s.selectedIndex, RenderRow: s.renderRow,
	}.Render(width, height-len(top)))
}

func (s *searchScreen) renderRow(row int) []tui.Line {
	w := s.w
	if row < len(s.reservations) {
		return w.renderReservationRow(s.reservations[row])
	}
	order := s.orders[row-len(s.reservations)]
	if len(order.Tickets) == 0 {
		return []tui.Line{
			nil, nil, tui.StylePlain.Render(w.formatExtras(order.Extras)), tui.StylePlain.Render(order.Buyer.Name),
			tui.StylePlain.Render(w.formatMoney(order.Total)), tui.StylePlain.Render(w.T("%s", order.State())),
		}
	}
	ticket, matched := order.Ticket(s.matchTicket(order))
	if !matched {
		ticket = order.Tickets[0]
	}
	number := ticket.Number.String()
	if more := len(order.Tickets) - 1; more > 0 {
		number += " +" + strconv.Itoa(more)
	}
	departureTime, _ := w.catalog().GetDepartureTime(ticket)
	return []tui.Line{
		tui.StylePlain.Render(
			number,
		),
		tui.StylePlain.Render(departureTime.Format("01-02 15:04")),
		tui.StylePlain.Render(w.catalog().StopName(ticket.To)),
		tui.StylePlain.Render(
			cmp.Or(ticket.Name, order.Buyer.Name),
		),
		tui.StylePlain.Render(w.formatMoney(order.Total)),
		tui.StylePlain.Render(w.T("%s", order.State())),
	}
}

// openScanned shows a scanned ticket in place of whatever was open. A sale in progress waits underneath.
func (w *Window) openScanned(code string) tea.Cmd {
	number, err := w.catalog().ParseNumberOrCode(code)
	if err != nil {
		return w.showError(err)
	}
	return w.openTicket(number, nil)
}

// openLastSale shows the newest sale, with all its tickets marked.
func (w *Window) openLastSale() tea.Cmd {
	if last := w.sale.lastSale; last != nil && len(last.order.Tickets) == 0 {
		return w.openOrder(last.order, 0, (*orderScreen).reload)
	}
	return w.openTicket(w.status.LastNumber, (*orderScreen).markAll)
}

func (w *Window) openTicket(number station.TicketNumber, onDone func(*orderScreen) tea.Cmd) tea.Cmd {
	return w.runBlocking(func(ctx context.Context) (station.Order, error) {
		_, order, err := w.sales.Queries.GetTicket(ctx, station.Actor{}, number)
		return order, err
	}, func(order station.Order, err error) tea.Cmd {
		if err != nil {
			return w.showError(err)
		}
		w.stack = w.stack[:1]
		return w.openOrder(order, number, onDone)
	})
}
