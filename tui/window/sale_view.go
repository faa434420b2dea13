package window

import (
	"fmt"
	"strings"
	"time"

	"wicket/station"
	"wicket/tui"
)

const (
	// From these sizes on, the last ticket, the destinations and the seat map have their own panels.
	ticketBesideWidth = 116
	listBesideWidth   = 150
	seatsBelowHeight  = 34

	listWidth    = 32
	gutter       = 2
	paymentLines = 3 // the least height of the payment panel
	partyLines   = 4 // the most lines of counts in it
	totalWidth   = 22
)

func (s *saleScreen) render(width, height int) tui.Lines {
	if width < ticketBesideWidth {
		return s.renderMain(width, height, false, false)
	}
	var ticket tui.Lines
	if s.lastSale != nil {
		ticket = s.lastSale.preview.renderBox(height)
	} else {
		ticket = tui.RenderBox(
			s.w.T("Last ticket"),
			tui.Lines{tui.StyleDim.Render(s.w.T("The next ticket shows here."))}.Center(previewColumns, 11),
			previewWidth,
		)
	}
	listBeside := width >= listBesideWidth
	width -= previewWidth + gutter
	if !listBeside {
		return tui.JoinHorizontal(s.renderMain(width, height, true, false), width+gutter, ticket)
	}
	width -= listWidth + gutter
	middle := tui.JoinHorizontal(s.renderMain(width, height, true, true), width+gutter, ticket)
	return tui.JoinHorizontal(s.renderList(s.w.T("Destination"), listWidth, height), listWidth+gutter, middle)
}

// renderMain draws the departure picker above the payment panel.
func (s *saleScreen) renderMain(width, height int, ticketBeside, listBeside bool) tui.Lines {
	heading := s.renderHeading(width, s.step == stepDeparture, !listBeside)
	payment := s.renderPayment(width)
	available := height - len(heading) - len(payment) - 1
	var body tui.Lines
	bus := s.getSelectedDeparture()
	switch {
	case s.isIdle() && listBeside:
		body = tui.Lines{
			tui.StyleDim.Render(s.w.T("Type a destination to see its departures.")),
		}.Center(width, available)
	case s.isIdle() && s.lastSale != nil && !ticketBeside:
		left := width - previewWidth - gutter
		body = tui.JoinHorizontal(
			s.renderList(s.w.T("Destination"), left, available),
			left+gutter,
			s.lastSale.preview.renderBox(available),
		)
	case s.isIdle():
		body = s.renderList(s.w.T("Destination"), width-previewWidth-gutter, available)
	case height >= seatsBelowHeight && bus.hasSeatCounts && !bus.IsUnreserved():
		seats := s.w.renderSeatBox(bus.Availability, s.getFirstHold().Seats, 0, width)
		body = tui.JoinVertical(s.renderTable(width, available-len(seats)-1).FitHeight(available-len(seats)), seats)
	default:
		body = s.renderTable(width, available)
	}
	return tui.JoinVertical(
		heading,
		body.FitHeight(available),
		tui.Lines{tui.NewSeparator(width)},
		payment,
	)
}

// renderPayment draws the passengers, the seats and the payment; between sales, those of the last.
func (s *saleScreen) renderPayment(width int) tui.Lines {
	w := s.w
	inputWidth := width - totalWidth - 1
	var inputs, amounts tui.Lines
	switch {
	case s.step != stepDeparture:
		inputs, amounts = s.renderCurrentSale(inputWidth)
	case s.lastSale != nil:
		inputs, amounts = s.renderLastSale()
	default: // empty prompts for the later steps
		for _, label := range []string{w.T("Tickets"), w.T("Seats"), w.T("Cash")} {
			inputs = append(inputs, renderInputLine(label, false, nil))
		}
	}
	height := max(paymentLines, len(inputs), len(amounts))
	return tui.JoinHorizontal(inputs.FitHeight(height), inputWidth, amounts.FitHeight(height))
}

func (s *saleScreen) renderCurrentSale(inputWidth int) (inputs, amounts tui.Lines) {
	w := s.w
	isCounting := s.step == stepPassengers
	quote := s.quoteParty()
	inputs = renderInputLines(
		w.T("Tickets"),
		isCounting,
		s.counts.render(inputWidth-promptWidth, partyLines, isCounting),
	)
	inputs = append(inputs, renderInputLine(w.T("Seats"), false, s.renderSeats()))
	inputs = append(inputs, s.renderFurtherRides(inputWidth)...)
	amounts = tui.Lines{w.renderAmount(w.T("Total"), tui.StyleStrong, quote.Total)}
	if len(quote.Extras) > 0 {
		amounts = append(amounts, w.renderAmount(w.T("with extras of"), tui.StyleDim, station.SumExtras(quote.Extras)))
	}
	amounts = amounts.FitHeight(len(inputs))
	if !isCounting {
		tenderInputs, tenderAmounts := s.tender.render(quote.Total)
		return append(inputs, tenderInputs...), append(amounts, tenderAmounts...)
	}
	if s.lastSale != nil {
		amounts = append(amounts, w.renderAmount(w.T("Last change"), tui.StyleDim, s.lastSale.tender.Change))
	}
	return append(inputs, renderInputLine(w.T("Cash"), false, nil)), amounts
}

func (s *saleScreen) renderLastSale() (inputs, amounts tui.Lines) {
	w := s.w
	order := s.lastSale.order
	if len(order.Tickets) == 0 {
		inputs = tui.Lines{renderInputLine(w.T("Sold"), false, tui.StyleSuccess.Render("✓ "+order.ID.String()))}
	} else {
		inputs = tui.Lines{
			renderInputLine(w.T("Sold"), false, tui.StyleSuccess.Render("✓ "+formatNumbers(order.Tickets))),
			renderInputLine(w.T("Seats"), false, tui.StylePlain.Render(formatJourneySeats(w, order.Tickets))),
		}
	}
	if len(order.Extras) > 0 {
		inputs = append(
			inputs,
			renderInputLine(w.T("Extras"), false, tui.StylePlain.Render(w.formatExtras(order.Extras))),
		)
	}
	amounts = tui.Lines{w.renderAmount(w.T("Total"), tui.StylePlain, order.Total)}
	return inputs, append(amounts, w.renderPaid(s.lastSale.tender)...)
}

func (s *saleScreen) renderSeats() tui.Line {
	w := s.w
	hold := s.getFirstHold()
	left := hold.Expires.Sub(w.sales.Now()).Round(time.Second)
	switch {
	case s.itinerary[0].IsUnreserved():
		return tui.StyleDim.Render(w.T("any"))
	case s.step == stepPassengers && s.seats == nil:
		return tui.StyleDim.Render(w.T("together"))
	case s.step == stepPassengers:
		return tui.StyleStrong.Render(formatSeats(w, s.seats))
	case left <= 0:
		return tui.JoinWithSpacing(
			2,
			tui.StyleStrong.Render(formatSeats(w, hold.Seats)),
			tui.StyleWarning.Render(w.T("no longer held")),
		)
	default:
		clock := fmt.Sprintf("%d:%02d", left/time.Minute, left%time.Minute/time.Second)
		return tui.JoinWithSpacing(
			2,
			tui.StyleStrong.Render(formatSeats(w, hold.Seats)),
			tui.StyleDim.Render(w.T("held %s", clock)),
		)
	}
}

func listSeats(tickets []station.Ticket) []station.Seat {
	var seats []station.Seat
	for _, ticket := range tickets {
		if ticket.Seat != 0 && !ticket.Seat.IsChildPlace() {
			seats = append(seats, ticket.Seat)
		}
	}
	return seats
}

func formatSeats(w *Window, seats []station.Seat) string {
	if len(seats) == 0 {
		return w.T("any")
	}
	return strings.Trim(fmt.Sprint(seats), "[]")
}

func listNumbers(tickets []station.Ticket) []station.TicketNumber {
	numbers := make([]station.TicketNumber, len(tickets))
	for i, ticket := range tickets {
		numbers[i] = ticket.Number
	}
	return numbers
}

func formatNumbers(tickets []station.Ticket) string {
	return strings.Trim(fmt.Sprint(station.MergeRanges(listNumbers(tickets))), "[]")
}
