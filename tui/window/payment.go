package window

import (
	"context"
	"slices"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/station/ticketing"
	"wicket/tui"
)

func (s *saleScreen) holdSeats() tea.Cmd {
	party := s.counts.readParty()
	passengers, err := party.ListPassengers(s.w.catalog(), listRides(s.itinerary)...)
	if err == nil && s.w.sales.Mode() == station.ModeOffline {
		err = party.CheckOffline(s.w.catalog()) // The clerk must know before taking any money.
	}
	if err != nil {
		return s.w.showError(err)
	}
	chosenSeats := s.seats
	if len(s.seats) != party.CountSeats(s.w.catalog()) {
		s.seats = nil
	}
	s.counts.setParty(party)
	return s.runIfOnSale(s.itinerary[0].Ride, s.actor, func() tea.Cmd {
		requests := make([]ticketing.HoldRequest, len(s.itinerary))
		for i, ride := range s.itinerary {
			requests[i] = ticketing.HoldRequest{
				Actor:     s.actor,
				Departure: ride.ID,
				From:      ride.from,
				To:        ride.to,
				Count:     party.CountSeats(s.w.catalog()),
			}
		}
		requests[0].Seats = s.seats
		replaceHold := func(ctx context.Context) ([]ticketing.Hold, error) { return s.w.holds.replace(ctx, requests) }
		return s.w.runBlocking(replaceHold, func(holds []ticketing.Hold, err error) tea.Cmd {
			if err != nil {
				s.step = stepPassengers
				if _, isStranded := station.FindStrandedHolder(err); !isStranded {
					s.seats = nil
				}
				return tea.Batch(s.w.showErrorOrReclaim(err, s.holdSeats), s.refresh())
			}
			s.w.notice = notice{tui.StyleWarning, s.w.describeSeatChange(chosenSeats, holds[0].Seats)}
			return s.startPaying(holds, passengers)
		})
	})
}

func (s *saleScreen) startPaying(holds []ticketing.Hold, passengers []ticketing.Passenger) tea.Cmd {
	for i := range min(len(passengers), len(s.passengers)) { // names survive a step back
		passengers[i].Name = s.passengers[i].Name
		passengers[i].ID = s.passengers[i].ID
	}
	s.step = stepPayment
	for i, hold := range holds {
		s.itinerary[i].hold = hold
	}
	s.passengers = passengers
	s.key = station.NewIdempotencyKey()
	s.tender = s.w.newTenderForm(station.MethodCash)
	if err := s.checkPassengers(passengers); err != nil {
		s.askNames()
		s.w.notice = notice{tui.StylePlain, s.w.FormatErrorSentence(err)}
	}
	return s.refresh()
}

// quoteParty returns the price of the counts. It is zero if they have none, which holdSeats reports.
func (s *saleScreen) quoteParty() ticketing.Quote {
	quote, _ := s.counts.readParty().Quote(s.w.catalog(), listRides(s.itinerary)...)
	return quote
}

// sell submits the sale with the payment that is on the screen.
func (s *saleScreen) sell() tea.Cmd {
	return s.tender.submit(s.quoteParty().Total, func(tender ticketing.Tender) tea.Cmd {
		return s.runIfOnSale(s.itinerary[0].Ride, s.actor, func() tea.Cmd { return s.submitSale(tender) })
	})
}

func (s *saleScreen) submitSale(tender ticketing.Tender) tea.Cmd {
	w := s.w
	request := s.buildRequest()
	request.Payments = tender.Payments
	completed := &completedSale{route: s.loadedRoute, rides: s.itinerary, party: s.counts.readParty(), tender: tender}
	sellAndPrint := func(ctx context.Context) (printJob, error) {
		order, err := w.sales.Sell(ctx, request)
		if err != nil {
			return printJob{}, err
		}
		w.holds.markConfirmed()
		return w.printSale(order, completed), nil
	}
	return w.runBlocking(sellAndPrint, func(job printJob, err error) tea.Cmd {
		if err != nil {
			s.reloadRides()
			return w.showError(err)
		}
		w.salesByStop[completed.route.to] += len(completed.order.Tickets)
		completed.seatWarning = w.describeSeatChange(s.listHeldSeats(), listSeats(completed.order.Tickets))
		s.lastSale = completed
		s.reset()
		return tea.Batch(w.watchPrintJob(job), s.refresh())
	})
}

// printSale prints the tickets of order, and stores it with its preview in completed. It runs in a command.
func (w *Window) printSale(order station.Order, completed *completedSale) printJob {
	job := w.printTickets(order.Tickets, order.Extras, order.Payments)
	completed.order = order
	completed.preview = w.buildTicketPreview(order.Tickets[len(order.Tickets)-1], order.Extras)
	completed.preview.title = w.T("Last ticket")
	return job
}

// describeSeatChange returns a warning if the actual seats differ from the expected ones, and otherwise "".
func (w *Window) describeSeatChange(expected, actual []station.Seat) string {
	if len(expected) == 0 ||
		slices.Equal(slices.Sorted(slices.Values(expected)), slices.Sorted(slices.Values(actual))) {
		return ""
	}
	return "! " + w.T(
		"The seats changed from %s to %s. Tell the passenger.",
		formatSeats(w, expected),
		formatSeats(w, actual),
	)
}
