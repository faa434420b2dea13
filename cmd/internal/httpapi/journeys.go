package httpapi

import (
	"context"

	"wicket/station"
	"wicket/station/query"
	"wicket/station/seating"
	"wicket/station/ticketing"
)

// Journey is one ride of an order. Every passenger of the order takes it.
type Journey struct {
	Departure string   `json:"departure"`
	From      string   `json:"from"`
	To        string   `json:"to"`
	Seats     []string `json:"seats,omitempty" doc:"These seats or none"`
	Hold      string   `json:"hold,omitempty"`
}

func (j Journey) parse() (ticketing.Journey, error) {
	departure, err := parseRide(j.Departure, j.From, j.To)
	if err != nil {
		return ticketing.Journey{}, err
	}
	seats, err := parseSlice(j.Seats, station.ParseSeat)
	return ticketing.Journey{
		Departure: departure,
		From:      station.StopID(j.From),
		To:        station.StopID(j.To),
		Seats:     seats,
		Hold:      seating.HoldID(j.Hold),
	}, err
}

// Connection is two rides with a change of bus between them.
type Connection struct {
	Via             string       `json:"via" doc:"The stop at which the passenger changes"`
	TransferMinutes int          `json:"transfer_minutes"`
	Fare            string       `json:"fare" doc:"The sum of the two full fares"`
	Departures      [2]Departure `json:"departures" doc:"To via, and from via"`
}

// Connections is the result of a search for connections between two stops.
type Connections struct {
	Connections []Connection `json:"connections" nullable:"false"`
}

// PresentConnections converts the results of a search for connections.
func (p Presenter) PresentConnections(connections []query.Connection) Connections {
	return Connections{Connections: mapSlice(connections, func(connection query.Connection) Connection {
		return Connection{
			Via:             string(connection.Via),
			TransferMinutes: int(connection.Second.Departs().Sub(connection.First.Arrives()).Minutes()),
			Fare:            p.formatMoney(connection.GetFare()),
			Departures:      [2]Departure{p.presentDeparture(connection.First), p.presentDeparture(connection.Second)},
		}
	})}
}

type listConnectionsInput struct {
	JourneyQuery
	Date string `query:"date" example:"2027-02-01" doc:"The calendar date on which the passenger leaves; today if left out"`
}

func (s *server) listConnections(
	ctx context.Context, caller principal, input *listConnectionsInput,
) (Connections, error) {
	date, err := ParseTravelDate(s.sales.Queries, input.From, input.Date)
	if err != nil {
		return Connections{}, err
	}
	connections, err := s.sales.Queries.ListConnections(ctx, input.From, input.To, date, s.sales.LoadAvailability)
	if err != nil {
		return Connections{}, err
	}
	return s.newPresenter(caller).PresentConnections(connections), nil
}

// parseRides returns a request that has only the ride, or the journeys, of r.
func (r *OrderRequest) parseRides() (ticketing.SaleRequest, error) {
	if len(r.Journeys) == 0 {
		ride, err := Journey{Departure: r.Departure, From: r.From, To: r.To, Seats: r.Seats, Hold: r.Hold}.parse()
		return ticketing.SaleRequest{
			Departure: ride.Departure, From: ride.From, To: ride.To, Seats: ride.Seats, Hold: ride.Hold,
		}, err
	}
	if r.Departure != "" || r.From != "" || r.To != "" || len(r.Seats) > 0 || r.Hold != "" {
		return ticketing.SaleRequest{}, ticketing.NewMixedRidesError()
	}
	journeys, err := parseSlice(r.Journeys, Journey.parse)
	return ticketing.SaleRequest{Journeys: journeys}, err
}
