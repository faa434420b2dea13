package report

import (
	"context"
	"slices"
	"time"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/query"
)

// ListDepartures returns the departures of a service date, earliest first, unaffected by later imports.
// The caller must not modify the slice.
func (s Service) ListDepartures(ctx context.Context, date station.Date) ([]*station.Departure, error) {
	return s.Queries.ListDeparturesAsOperated(ctx, date)
}

// FindDeparture is Catalog.FindDeparture for reports: it finds the departure that was operated on date, whatever
// was imported since.
func (s Service) FindDeparture(ctx context.Context, text string, date station.Date) (station.DepartureID, error) {
	if id, err := station.ParseDepartureID(text); err == nil {
		return id, nil
	}
	scheduled, err := s.ListDepartures(ctx, date)
	if err != nil {
		return 0, err
	}
	dayEarnings, err := s.querySnapshot(ctx, func(ctx context.Context, snapshot Snapshot) ([]DepartureEarnings, error) {
		return snapshot.ListDepartureEarnings(ctx, NewDayPeriod(date))
	})
	if err != nil {
		return 0, err
	}

	// Format 1 did not retain replaced timetables, so a departure may be known only from its tickets.
	// It takes precedence over an empty departure of the same name in the current timetable.
	var ticketed []*station.Departure
	hasUnscheduledMatch := false
	scheduledByID := indexDepartures(scheduled)
	for _, subtotals := range groupByDeparture(dayEarnings) {
		earnings, _ := mergeSubtotals(subtotals, nil)
		departure, isScheduled := scheduledByID[earnings.Departure]
		if !isScheduled {
			departure = earnings.toDeparture(s.client.Catalog().Zone)
			hasUnscheduledMatch = hasUnscheduledMatch || departure.MatchesName(text)
		}
		ticketed = append(ticketed, departure)
	}
	candidates := scheduled
	if hasUnscheduledMatch {
		candidates = ticketed
	}
	departure, err := catalog.SelectDeparture(candidates, text, date)
	if err != nil {
		return 0, err
	}
	return departure.ID, nil
}

// LoadOccupancy returns the availability of each of departures, on the ride of Catalog.GetDispatchRide for stationID.
// Unlike a window, it fails while the ledger is unreachable, instead of falling back on one terminal's allotment.
func (s Service) LoadOccupancy(
	ctx context.Context,
	departures []*station.Departure,
	stationID station.StopID,
) ([]query.Availability, error) {
	availabilities, err := s.LoadDispatchList(ctx, departures, stationID)
	if len(availabilities) > 0 && availabilities[0].Offline {
		return nil, station.ToUserError(station.ErrUnreachable)
	}
	return availabilities, err
}

// LoadDispatchList is LoadOccupancy, except that without the ledger the results are Offline and their counts are void.
func (s Service) LoadDispatchList(
	ctx context.Context,
	departures []*station.Departure,
	stationID station.StopID,
) ([]query.Availability, error) {
	rides := make([]station.Ride, len(departures))
	for i, departure := range departures {
		rides[i] = s.client.Catalog().GetDispatchRide(departure, stationID)
	}
	return s.Queries.LoadAvailability(ctx, rides)
}

func indexDepartures(departures []*station.Departure) map[station.DepartureID]*station.Departure {
	byID := make(map[station.DepartureID]*station.Departure, len(departures))
	for _, departure := range departures {
		byID[departure.ID] = departure
	}
	return byID
}

// toDeparture reconstructs a departure whose timetable the ledger does not have, from the fields of its tickets.
func (d DepartureEarnings) toDeparture(zone *time.Location) *station.Departure {
	calls := []station.Call{{Departs: d.DepartureTime.In(zone)}}
	return &station.Departure{ID: d.Departure, Trip: d.Trip, Carrier: d.Carrier, Calls: calls}
}

// resolveDeparture returns the departure id as it was operated, or else reconstructs it from tickets.
func (s Service) resolveDeparture(
	ctx context.Context, id station.DepartureID, tickets []station.Ticket,
) (*station.Departure, error) {
	scheduled, err := s.ListDepartures(ctx, id.Date())
	if err != nil {
		return nil, err
	}
	for _, departure := range scheduled {
		if departure.ID == id {
			return departure, nil
		}
	}
	if len(tickets) == 0 {
		return nil, station.Errorf(station.CodeNotFound,
			"there is no departure %q; take its ID from the list of departures", id.String())
	}
	earliest := slices.MinFunc(tickets, func(a, b station.Ticket) int { return a.Departs.Compare(b.Departs) })
	earnings := DepartureEarnings{
		Departure:     id,
		DepartureTime: earliest.Departs,
		Trip:          earliest.Trip,
		Carrier:       earliest.Carrier,
	}
	return earnings.toDeparture(s.client.Catalog().Zone), nil
}
