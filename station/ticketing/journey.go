package ticketing

import (
	"slices"
	"time"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/seating"
)

// MaxJourneys is the most rides in one order: a return with two changes each way.
const MaxJourneys = 6

// Journey is one ride of an order. Every passenger of the order takes it. Its JSON is part of a stored fingerprint.
type Journey struct {
	Departure station.DepartureID `json:"Departure"`
	From      station.StopID      `json:"From"`
	To        station.StopID      `json:"To"`
	Seats     []station.Seat      `json:"Seats,omitempty"` // optional
	Hold      seating.HoldID      `json:"Hold,omitempty"`  // optional
}

// ListJourneys returns the request's journeys, whichever of its two forms it uses.
func (r SaleRequest) ListJourneys() ([]Journey, error) {
	hasRide := r.Departure != 0 || r.From != "" || r.To != "" || len(r.Seats) > 0 || r.Hold != ""
	switch {
	case len(r.Journeys) == 0:
		return []Journey{{Departure: r.Departure, From: r.From, To: r.To, Seats: r.Seats, Hold: r.Hold}}, nil
	case hasRide:
		return nil, NewMixedRidesError()
	case len(r.Journeys) > MaxJourneys:
		return nil, station.Errorf(station.CodeInvalid, "an order has at most %d journeys; split it", MaxJourneys)
	}
	return r.Journeys, nil
}

// NewMixedRidesError returns the error of an order that has both journeys and a ride of its own.
func NewMixedRidesError() error {
	return station.Errorf(station.CodeInvalid,
		"an order with journeys has no departure, from, to, seats or hold of its own; put them in each journey")
}

// itinerary is the priced tickets of an order, and the seats that they need.
type itinerary struct {
	tickets []station.Ticket   // journey by journey, each in the order of the passengers
	seats   []*seating.Request // one for each journey
	total   station.Money      // of tickets
}

// buildItinerary checks the journeys and passengers of request at the time now, and prices their tickets.
func buildItinerary(snapshot *catalog.Catalog, request SaleRequest, now time.Time) (itinerary, error) {
	journeys, err := request.ListJourneys()
	if err != nil {
		return itinerary{}, err
	}
	if err := checkPassengerCount(
		snapshot.Rules.GetPassengerLimit(request.Actor),
		len(request.Passengers),
	); err != nil {
		return itinerary{}, err
	}
	var result itinerary
	for _, journey := range journeys {
		ride, err := snapshot.FindRideOnSale(journey.Departure, journey.From, journey.To, now, request.Actor)
		if err != nil {
			return itinerary{}, err
		}
		if err := CheckNextRide(snapshot, result.listRides(), ride); err != nil {
			return itinerary{}, err
		}
		if err := result.addJourney(snapshot, journey, ride, request.Passengers); err != nil {
			return itinerary{}, err
		}
	}
	return result, nil
}

func (it *itinerary) addJourney(
	snapshot *catalog.Catalog, journey Journey, ride station.Ride, passengers []Passenger,
) error {
	tickets, total, err := PriceTickets(snapshot, ride, passengers)
	if err != nil {
		return err
	}
	for i := range tickets {
		tickets[i].From = journey.From
		tickets[i].To = journey.To
	}
	seats, err := newSeatRequest(snapshot, ride, tickets, journey.Hold, journey.Seats)
	if err != nil {
		return err
	}
	it.tickets = append(it.tickets, tickets...)
	it.seats = append(it.seats, seats)
	it.total += total
	return nil
}

func (it *itinerary) listRides() []station.Ride {
	rides := make([]station.Ride, len(it.seats))
	for i, request := range it.seats {
		rides[i] = request.Ride
	}
	return rides
}

// CheckNextRide returns an error if next cannot follow the earlier rides of one order:
// it is on the same departure as one of them, or it leaves the last one's destination before that ride arrives.
func CheckNextRide(snapshot *catalog.Catalog, earlier []station.Ride, next station.Ride) error {
	if len(earlier) == 0 {
		return nil
	}
	if slices.ContainsFunc(earlier, func(ride station.Ride) bool { return ride.ID == next.ID }) {
		return station.Errorf(station.CodeInvalid,
			"two journeys are on %s; an order has one journey on each departure", next.Trip)
	}
	last := earlier[len(earlier)-1]
	isOnward := snapshot.Timetable.ParentStation(last.To()) == snapshot.Timetable.ParentStation(next.From())
	if isOnward && next.Departs().Before(last.Arrives()) {
		return station.Errorf(station.CodeInvalid, "%s leaves before %s arrives at %s; choose a later departure",
			next.Trip, last.Trip, snapshot.FormatTime(last.Arrives()))
	}
	return nil
}

// checkOneJourney returns an error if tickets of order were sold for journeys between different stops.
func checkOneJourney(order station.Order, tickets []station.Ticket) error {
	first := findOriginal(order, tickets[0])
	for _, ticket := range tickets[1:] {
		if original := findOriginal(order, ticket); original.From != first.From || original.To != first.To {
			return station.Errorf(station.CodeInvalid,
				"tickets %s and %s are for different journeys; exchange the tickets of one journey at a time",
				tickets[0].Number.String(), ticket.Number.String())
		}
	}
	return nil
}

// findOriginal returns the ticket of order's sale from which ticket came, through any number of exchanges.
func findOriginal(order station.Order, ticket station.Ticket) station.Ticket {
	for ticket.Replaces != 0 {
		ticket, _ = order.Ticket(ticket.Replaces)
	}
	return ticket
}
