package httpapi

import (
	"context"

	"wicket/station"
	"wicket/station/query"
	"wicket/station/seating"
	"wicket/station/timetable"
)

func (s *server) registerQueryOperations() {
	s.register(operation{
		id: "getStatus", pattern: "GET /v1/status", summary: "Show the terminal's mode and reserves",
		allowsCarriers: true,
	}, s.getStatus)
	s.register(operation{
		id: "listStops", pattern: "GET /v1/stops", summary: "List the stops", allowsCarriers: true,
	}, s.listStops)
	s.register(operation{
		id: "listDepartures", pattern: "GET /v1/departures", summary: "List a day's departures from a stop",
	}, s.listDepartures)
	s.register(operation{
		id: "getSeatMap", pattern: "GET /v1/departures/{id}/seats",
		summary: "Show a departure's seats between two stops",
	}, s.getSeatMap)
}

type status struct {
	Mode           station.Mode `json:"mode" enum:"online,no-redis,offline,standalone"`
	Unsynced       int          `json:"unsynced"`
	OfflineNumbers int          `json:"offline_numbers"`
	OfflineSeats   int          `json:"offline_seats"`
	Terminal       string       `json:"terminal"`
	Station        string       `json:"station"`
	Warning        string       `json:"warning,omitempty" doc:"What a person should know or do"`
}

func (s *server) getStatus(context.Context, principal, *struct{}) (status, error) {
	current := s.sales.Status()
	view := status{
		Mode:           current.Mode,
		Unsynced:       current.Unsynced,
		OfflineNumbers: current.OfflineNumbers,
		OfflineSeats:   current.OfflineSeats,
		Terminal:       s.sales.Terminal.Name,
		Station:        string(s.sales.Terminal.Station),
	}
	if current.Warning != nil {
		view.Warning = current.Warning.Error()
	}
	return view, nil
}

// Stop is a stop of the timetable.
type Stop struct {
	ID      station.StopID `json:"id"`
	Name    string         `json:"name"`
	Station station.StopID `json:"station,omitempty" doc:"The station that it is a platform of"`
}

// Stops lists the timetable's stops.
type Stops struct {
	Stops []Stop `json:"stops" nullable:"false"`
}

// PresentStops converts the timetable's stops.
func (p Presenter) PresentStops() Stops {
	return Stops{Stops: mapSlice(p.Timetable.Stops, func(stop timetable.Stop) Stop {
		return Stop{ID: stop.ID, Name: stop.Name, Station: stop.Parent}
	})}
}

func (s *server) listStops(_ context.Context, caller principal, _ *struct{}) (Stops, error) {
	return s.newPresenter(caller).PresentStops(), nil
}

// JourneyQuery is the query parameters that name the first and the last stop of a ride.
type JourneyQuery struct {
	From station.StopID `query:"from" required:"true"`
	To   station.StopID `query:"to" required:"true"`
}

// ParseTravelDate parses the date on which a passenger leaves the stop from. If date is empty, it returns the
// current date in that stop's time zone.
func ParseTravelDate(queries *query.Service, from station.StopID, date string) (station.Date, error) {
	if date == "" {
		zone := queries.Catalog().Timetable.Zone(from)
		return station.NewDate(queries.Now().In(zone)), nil
	}
	return station.ParseDate(date)
}

type listDeparturesInput struct {
	From station.StopID `query:"from" required:"true"`
	To   station.StopID `query:"to" doc:"Leave it out for every departure from the stop"`
	Date string         `query:"date" example:"2027-02-01" doc:"The calendar date on which the passenger leaves; today if left out"`
}

func (s *server) listDepartures(ctx context.Context, caller principal, input *listDeparturesInput) (Departures, error) {
	date, err := ParseTravelDate(s.sales.Queries, input.From, input.Date)
	if err != nil {
		return Departures{}, err
	}
	if input.To == "" {
		return s.listOnwardDepartures(ctx, caller, input.From, date)
	}
	availabilities, err := s.sales.ListAvailability(ctx, input.From, input.To, date)
	if err != nil {
		return Departures{}, err
	}
	return s.newPresenter(caller).PresentDepartures(availabilities), nil
}

type seat struct {
	Seat  string            `json:"seat"`
	State seating.SeatState `json:"state" enum:"free,allotted,stranded,held,sold,blocked" doc:"Free and allotted seats are on sale"`
}

type seatMap struct {
	Departure
	Seats []seat `json:"seats" nullable:"false"`
}

type getSeatMapInput struct {
	ID string `path:"id"`
	JourneyQuery
}

func (s *server) getSeatMap(ctx context.Context, caller principal, input *getSeatMapInput) (seatMap, error) {
	departureID, err := station.ParseDepartureID(input.ID)
	if err != nil {
		return seatMap{}, err
	}
	availability, err := s.sales.GetAvailability(ctx, departureID, input.From, input.To)
	if err != nil {
		return seatMap{}, err
	}
	seats := make([]seat, len(availability.SeatStates))
	for i, state := range availability.SeatStates {
		seats[i] = seat{Seat: station.Seat(i + 1).String(), State: state}
	}
	return seatMap{Departure: s.newPresenter(caller).presentDeparture(availability), Seats: seats}, nil
}
