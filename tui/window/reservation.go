package window

import (
	"context"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/station/i18n"
	"wicket/station/ticketing"
	"wicket/tui"
)

// askBuyer turns the sale on the screen into a reservation, once the clerk has typed a name or a phone number.
func (s *saleScreen) askBuyer() tea.Cmd {
	w := s.w
	deadline, err := ticketing.FindReservationDeadline(w.catalog(), listRides(s.itinerary), w.sales.Now())
	if err != nil {
		return w.showError(err)
	}
	name := &tui.Field{Label: i18n.Key("Name")}
	phone := &tui.Field{Label: i18n.Key("Phone"), NormalizeWidth: true}
	name.SetValue(s.passengers[0].Name)
	form := &tui.Form{Fields: []*tui.Field{name, phone}}
	request := ticketing.ReservationRequest{SaleRequest: s.buildRequest()}
	request.Key += ":reserve" // The same key on each try, and not the sale's.
	submit := func() tea.Cmd {
		if !form.FocusNext() {
			return nil
		}
		request.Buyer = station.Buyer{Name: name.Value(), Phone: phone.Value()}
		return s.submitReservation(request)
	}
	accepts := func(fieldValue, text string) bool {
		if form.FocusedField() == phone {
			return strings.Trim(text, "0123456789+-(). ") == ""
		}
		return name.AcceptsText(fieldValue, text)
	}
	return w.pushScreen(&dialog{
		w:     w,
		title: w.T("Reserve"),
		body: wrapDialogText(
			w.T("The seats are kept, unpaid, until %s.", w.formatDateTime(w.toLocalTime(deadline))),
		),
		form:               form,
		acceptsLongNumbers: true,
		accepts:            accepts,
		actions:            tui.KeyMap{tui.Bind("next", submit, "enter")},
	})
}

func (s *saleScreen) submitReservation(request ticketing.ReservationRequest) tea.Cmd {
	w := s.w
	reserve := func(ctx context.Context) (*station.Reservation, error) {
		reservation, err := w.sales.Reserve(ctx, request)
		if err == nil {
			w.holds.markConfirmed()
		}
		return reservation, err
	}
	return w.runBlocking(reserve, func(reservation *station.Reservation, err error) tea.Cmd {
		if err != nil {
			return w.showError(err)
		}
		s.reset()
		w.Input.DiscardPending() // Otherwise a doubled Enter would clear the reservation's ID from the screen.
		text := w.T("Reservation %s has seats %s. Pay %s by %s.", reservation.ID.String(),
			formatJourneySeats(w, reservation.Tickets), w.formatMoney(reservation.Total),
			w.formatDateTime(w.toLocalTime(reservation.Expires)))
		return tea.Batch(w.popScreen(), w.showSuccess(text), s.refresh())
	})
}

// formatDateTime returns the date and the time of day of at, in its own time zone.
func (w *Window) formatDateTime(at time.Time) string {
	return w.FormatDate(station.NewDate(at)) + " " + at.Format(timeOfDayLayout)
}

// reservationScreen shows an unpaid reservation, and takes its payment or releases it.
type reservationScreen struct {
	baseScreen
	w           *Window
	reservation *station.Reservation
	tender      *tenderForm
	key         station.IdempotencyKey
}

func (w *Window) openReservation(reservation *station.Reservation) tea.Cmd {
	w.Input.DiscardPending() // Otherwise a doubled Enter would take the payment.
	return w.pushScreen(&reservationScreen{
		w: w, reservation: reservation, tender: w.newTenderForm(station.MethodCash), key: station.NewIdempotencyKey(),
	})
}

func (r *reservationScreen) keyMap() tui.KeyMap {
	return append(tui.KeyMap{
		tui.Bind("sell", func() tea.Cmd { return r.tender.submit(r.reservation.Total, r.submitPayment) }, "enter", "+"),
		tui.Bind("back", r.w.popScreen, "esc", "-"),
		tui.Bind("release", r.confirmRelease, "f2"),
	}, r.tender.keyMap()...)
}

func (r *reservationScreen) focusedField() *tui.Field { return r.tender.focusedField() }

func (r *reservationScreen) getInputTarget() tui.InputTarget { return r.tender.getInputTarget() }

func (r *reservationScreen) submitPayment(tender ticketing.Tender) tea.Cmd {
	w := r.w
	request := ticketing.PaymentRequest{Key: r.key, Reservation: r.reservation.ID, Payments: tender.Payments}
	completed := &completedSale{tender: tender}
	return w.runWithApproval(w.actor(), func(ctx context.Context, actor station.Actor) (printJob, error) {
		request.Actor = actor
		order, err := w.sales.PayReservation(ctx, request)
		if err != nil {
			return printJob{}, err
		}
		return w.printSale(order, completed), nil
	}, func(job printJob, _ station.Actor) tea.Cmd {
		completed.seatWarning = w.describeSeatChange(
			listSeats(r.reservation.Tickets),
			listSeats(completed.order.Tickets),
		)
		w.sale.lastSale = completed
		return tea.Batch(w.goHome(), w.sale.clear(), w.watchPrintJob(job))
	})
}

func (r *reservationScreen) confirmRelease() tea.Cmd {
	w := r.w
	id := r.reservation.ID
	release := func() tea.Cmd {
		return w.runWithApproval(w.actor(), func(ctx context.Context, actor station.Actor) (struct{}, error) {
			return struct{}{}, w.sales.ReleaseReservation(ctx, actor, id)
		}, func(struct{}, station.Actor) tea.Cmd {
			return tea.Batch(w.goHome(), w.showSuccess(w.T("Reservation %s is released.", id.String())))
		})
	}
	return w.showConfirmation(w.T("Reservation %s", id.String()),
		wrapDialogText(w.T("Put its seats back on sale?")), tui.Bind("release", release, "enter", "+"))
}

func (r *reservationScreen) render(width, height int) tui.Lines {
	const innerWidth = 72
	w := r.w
	reservation := r.reservation
	details := tui.Lines{renderInputLine(w.T("Buyer"), false, tui.StyleStrong.Render(reservation.Buyer.String()))}
	for _, tickets := range station.GroupByJourney(reservation.Tickets) {
		details = append(details, renderInputLine(w.T("Bus"), false, r.renderJourney(tickets)).FitWidth(innerWidth))
	}
	if len(reservation.Extras) > 0 {
		extras := tui.StylePlain.Render(w.formatExtras(reservation.Extras))
		details = append(details, renderInputLine(w.T("Extras"), false, extras))
	}
	expiry := tui.StylePlain.Render(w.formatDateTime(w.toLocalTime(reservation.Expires)))
	if reservation.GetState(w.sales.Now()) == station.ReservationExpired {
		expiry = tui.JoinWithSpacing(2, expiry, tui.StyleError.Render(w.T("expired")))
	}
	inputs, amounts := r.tender.render(reservation.Total)
	inputs = append(tui.Lines{renderInputLine(w.T("Expires"), false, expiry)}, inputs...)
	amounts = append(tui.Lines{w.renderAmount(w.T("Total"), tui.StyleStrong, reservation.Total)}, amounts...)
	body := tui.JoinVertical(tui.Lines{nil}, details, tui.Lines{nil},
		tui.JoinHorizontal(inputs, innerWidth-totalWidth-1, amounts), tui.Lines{nil})
	return tui.RenderBox(w.T("Reservation %s", reservation.ID.String()), body, innerWidth+4).Center(width, height)
}

// renderJourney draws the departure and the seats of tickets, which are for one ride.
func (r *reservationScreen) renderJourney(tickets []station.Ticket) tui.Line {
	w := r.w
	ticket := tickets[0]
	departureTime, isCancelled := w.catalog().GetDepartureTime(ticket)
	var status tui.Line
	if isCancelled {
		status = tui.StyleError.Render(w.T("cancelled"))
	}
	return tui.JoinWithSpacing(2,
		tui.StylePlain.Render(w.formatDateTime(departureTime)+"  "+ticket.Trip),
		status,
		tui.StylePlain.Render(w.catalog().StopName(ticket.To)),
		tui.StyleStrong.Render(w.T("Seats")+" "+formatSeats(w, listSeats(tickets))))
}

// renderReservationRow draws reservation in the columns of the search screen.
func (w *Window) renderReservationRow(reservation *station.Reservation) []tui.Line {
	ticket := reservation.Tickets[0]
	departureTime, _ := w.catalog().GetDepartureTime(ticket)
	state := w.T("reserved")
	if reservation.GetState(w.sales.Now()) == station.ReservationExpired {
		state = w.T("expired")
	}
	return []tui.Line{
		tui.StylePlain.Render(reservation.ID.String()),
		tui.StylePlain.Render(departureTime.Format("01-02 15:04")),
		tui.StylePlain.Render(w.catalog().StopName(ticket.To)),
		tui.StylePlain.Render(reservation.Buyer.String()),
		tui.StylePlain.Render(w.formatMoney(reservation.Total)),
		tui.StyleWarning.Render(state),
	}
}
