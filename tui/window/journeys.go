package window

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"wicket/station"
	"wicket/station/ticketing"
	"wicket/tui"
)

// saleRide is one ride of a sale.
type saleRide struct {
	station.Ride
	from, to station.StopID // as the clerk selected them; the ride's own may be platforms of these
	isReturn bool
	hold     ticketing.Hold // from stepPayment on
}

// listSelectedRides returns the ride of the selected row, or both rides of a connection. A row must be selected.
func (p *departurePicker) listSelectedRides() []saleRide {
	row := p.getSelectedRow()
	r := p.loadedRoute
	if p.connections == nil {
		return []saleRide{{Ride: p.getRow(row).Ride, from: r.from, to: r.to}}
	}
	connection := p.connections[row]
	return []saleRide{
		{Ride: connection.First.Ride, from: r.from, to: connection.Via},
		{Ride: connection.Second.Ride, from: connection.Via, to: r.to},
	}
}

func listRides(rides []saleRide) []station.Ride {
	result := make([]station.Ride, len(rides))
	for i, ride := range rides {
		result[i] = ride.Ride
	}
	return result
}

// listHeldSeats returns the held seats of all rides.
func (s *saleScreen) listHeldSeats() []station.Seat {
	var seats []station.Seat
	for _, ride := range s.itinerary {
		seats = append(seats, ride.hold.Seats...)
	}
	return seats
}

// getFirstHold returns the hold on the first ride, which is the one on the seat map. It is zero before stepPayment.
func (s *saleScreen) getFirstHold() ticketing.Hold {
	if !s.hasHold() {
		return ticketing.Hold{}
	}
	return s.itinerary[0].hold
}

// buildRequest returns the sale that is on the screen, without payments.
func (s *saleScreen) buildRequest() ticketing.SaleRequest {
	request := ticketing.SaleRequest{
		Actor: s.actor, Key: s.key, Passengers: slices.Clone(s.passengers), Extras: s.counts.readParty().Extras,
	}
	for _, ride := range s.itinerary {
		journey := ticketing.Journey{Departure: ride.ID, From: ride.from, To: ride.to, Hold: ride.hold.ID}
		request.Journeys = append(request.Journeys, journey)
	}
	request.Journeys[0].Seats = s.seats
	return request
}

// checkPassengers returns an error if one of the rides does not take passengers, as without their names.
func (s *saleScreen) checkPassengers(passengers []ticketing.Passenger) error {
	for _, ride := range s.itinerary {
		if _, _, err := ticketing.PriceTickets(s.w.catalog(), ride.Ride, passengers); err != nil {
			return err
		}
	}
	return nil
}

// reloadRides reads the rides from the catalog again, because a supervisor may have changed their fares or times.
func (s *saleScreen) reloadRides() {
	for i, previous := range s.itinerary {
		if ride, err := s.w.catalog().FindRide(previous.ID, previous.from, previous.to); err == nil {
			s.itinerary[i].Ride = ride
		}
	}
}

func (s *saleScreen) hasReturn() bool { return s.itinerary[len(s.itinerary)-1].isReturn }

func (s *saleScreen) removeReturn() tea.Cmd {
	s.itinerary = slices.DeleteFunc(s.itinerary, func(ride saleRide) bool { return ride.isReturn })
	return nil
}

// renderFurtherRides draws a line for each ride after the first.
func (s *saleScreen) renderFurtherRides(width int) tui.Lines {
	w := s.w
	var lines tui.Lines
	for i, ride := range s.itinerary[1:] {
		label := w.T("Then")
		if ride.isReturn && !s.itinerary[i].isReturn {
			label = w.T("Return")
		}
		var seats tui.Line
		if s.hasHold() {
			seats = tui.StyleStrong.Render(formatSeats(w, ride.hold.Seats))
		}
		departs := w.formatDateTime(ride.Departs())
		line := tui.JoinWithSpacing(2,
			tui.StylePlain.Render(departs+"  "+ride.Trip), seats, tui.StyleDim.Render(w.catalog().StopName(ride.to)))
		lines = append(lines, renderInputLine(label, false, line).FitWidth(width))
	}
	return lines
}

// returnScreen selects the departure, or the connection, by which the passengers of a sale come back.
type returnScreen struct {
	departurePicker
	sale *saleScreen
}

// openReturn lists the buses that leave the destination once the passengers have arrived there.
func (s *saleScreen) openReturn() tea.Cmd {
	first, last := s.itinerary[0], s.itinerary[len(s.itinerary)-1]
	screen := &returnScreen{departurePicker: newDeparturePicker(s.w, last.to), sale: s}
	screen.offersConnections = true
	screen.notBefore = last.Arrives()
	screen.date = station.NewDate(last.Arrives())
	return screen.selectDestination(first.from, 0, func() tea.Cmd { return s.w.pushScreen(screen) })
}

func (r *returnScreen) keyMap() tui.KeyMap {
	return append(tui.KeyMap{
		tui.Bind("next", func() tea.Cmd { return r.advance(r.addReturn) }, "enter", "+"),
		tui.Bind("back", r.w.popScreen, "esc", "-"),
	}, r.departurePicker.keyMap(r.addReturn)...)
}

func (r *returnScreen) addReturn() tea.Cmd {
	snapshot := r.w.catalog()
	rides := slices.Clone(r.sale.itinerary)
	for _, ride := range r.listSelectedRides() {
		if err := snapshot.CheckOnSale(ride.Ride, r.w.sales.Now(), r.sale.actor); err != nil {
			return r.w.showError(err)
		}
		if err := ticketing.CheckNextRide(snapshot, listRides(rides), ride.Ride); err != nil {
			return r.w.showError(err)
		}
		ride.isReturn = true
		rides = append(rides, ride)
	}
	r.sale.itinerary = rides
	return r.w.popScreen()
}

func (r *returnScreen) render(width, height int) tui.Lines {
	arrival := r.w.formatDateTime(r.notBefore)
	title := tui.StyleStrong.Render(r.w.T("Return, after arriving on %s", arrival))
	top := tui.JoinVertical(
		tui.Lines{title}.Indent(2),
		tui.Lines{tui.NewSeparator(width)},
		r.renderHeading(width, true, false),
	)
	return tui.JoinVertical(top, r.renderTable(width, height-len(top)))
}

// formatJourneySeats lists the seats of tickets, with a slash between journeys.
func formatJourneySeats(w *Window, tickets []station.Ticket) string {
	var texts []string
	for _, journey := range station.GroupByJourney(tickets) {
		texts = append(texts, formatSeats(w, listSeats(journey)))
	}
	return strings.Join(texts, " / ")
}
