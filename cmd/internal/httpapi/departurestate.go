package httpapi

import (
	"cmp"
	"context"
	"time"

	"wicket/station"
	"wicket/station/query"
)

// statusNotServed is the departure status of a ticket whose bus runs, but no longer serves one of its two stops.
const statusNotServed = "not_served"

// DepartureState is the current state of a ticket's departure. It is empty unless the departure has been changed.
type DepartureState struct {
	DepartureStatus string `json:"departure_status,omitempty" enum:"running,cancelled,withdrawn,not_served" doc:"Left out, with the next four, until a supervisor or an import changes the departure"`
	DelayMinutes    *int   `json:"delay_minutes,omitempty"`
	Gate            string `json:"gate,omitempty"`
	ArrivalTime     string `json:"arrives,omitempty" format:"date-time" doc:"With any delay"`
	SoldDeparture   string `json:"departs_as_sold,omitempty" format:"date-time" doc:"As scheduled when the ticket was sold or last moved"`
}

// addDepartureState updates view with what has changed about the departure of ticket. Only a stored departure can
// have changed, so the usual sale costs one map lookup.
func (p Presenter) addDepartureState(view *Ticket, ticket station.Ticket) {
	if !ticket.State.IsValidForTravel() {
		return
	}
	departure := p.FindStoredDeparture(ticket.Departure)
	if departure == nil {
		return
	}
	ride := station.Ride{Departure: departure, Legs: ticket.Legs}
	view.SoldDeparture = view.DepartureTime
	view.DelayMinutes = new(int(departure.Delay.Minutes()))
	switch {
	case departure.IsCancelled():
		view.DepartureStatus = string(departure.Status)
	case !departure.HasLegs(ticket.Legs) || !ride.IsServed():
		view.DepartureStatus = statusNotServed
	default:
		view.DepartureStatus = formatStatus(station.DepartureRunning) // A pause of sales does not affect a ticket.
		view.DepartureTime = ride.Departs().In(p.Timetable.Zone(ticket.From)).Format(time.RFC3339)
		view.ArrivalTime = ride.Arrives().In(p.Timetable.Zone(ticket.To)).Format(time.RFC3339)
		view.Gate = departure.GateAt(ticket.Legs.From)
	}
}

func formatStatus(status station.DepartureStatus) string { return cmp.Or(string(status), "running") }

// PresentOnwardDepartures converts the departures from one stop. Each names its destination and its delay.
func (p Presenter) PresentOnwardDepartures(availabilities []query.Availability) Departures {
	return Departures{Departures: mapSlice(availabilities, func(availability query.Availability) Departure {
		view := p.presentDeparture(availability)
		view.To = availability.To()
		view.ToName = p.StopName(availability.To())
		view.DelayMinutes = new(int(availability.Delay.Minutes()))
		return view
	})}
}

func (s *server) listOnwardDepartures(
	ctx context.Context, caller principal, from station.StopID, date station.Date,
) (Departures, error) {
	rides, err := s.sales.Catalog().ListOnwardRidesOn(from, date)
	if err != nil {
		return Departures{}, err
	}
	availabilities, err := s.sales.LoadAvailability(ctx, rides)
	if err != nil {
		return Departures{}, err
	}
	return s.newPresenter(caller).PresentOnwardDepartures(availabilities), nil
}
