package report

import (
	"cmp"
	"context"
	"slices"

	"wicket/station"
)

// Manifest is a departure sheet: the passengers of a departure, and its earnings.
type Manifest struct {
	DepartureEarnings
	DepartureRecord *station.Departure
	Tickets         []station.Ticket // the tickets that are valid for travel, by seat and then by boarding stop
}

// BuildManifest returns the manifest of the departure id.
func (s Service) BuildManifest(ctx context.Context, id station.DepartureID) (Manifest, error) {
	tickets, err := s.client.Ledger.ListDepartureTickets(ctx, id)
	if err != nil {
		return Manifest{}, station.ToUserError(err)
	}
	departure, err := s.resolveDeparture(ctx, id, tickets)
	if err != nil {
		return Manifest{}, err
	}
	var history termsHistory
	var subtotals []DepartureEarnings
	err = s.readSnapshot(ctx, func(ctx context.Context, snapshot Snapshot) (err error) {
		history, err = s.readTermsHistory(ctx, snapshot, NewDayPeriod(id.Date()))
		if err != nil {
			return err
		}
		subtotals, err = snapshot.ListDepartureSubtotals(ctx, id)
		return err
	})
	if err != nil {
		return Manifest{}, err
	}

	scheduledStart := departure.Calls[0].Departs
	manifest := Manifest{
		DepartureRecord: departure,
		DepartureEarnings: DepartureEarnings{
			Departure:     id,
			DepartureTime: scheduledStart.Add(departure.Delay),
			Trip:          departure.Trip,
			Carrier:       departure.Carrier,
		},
	}
	for _, subtotal := range subtotals {
		manifest.Earnings = manifest.add(subtotal.Earnings)
	}
	manifest.Tickets = listPassengers(tickets)
	manifest.applyTerms(history, departure, scheduledStart)
	return manifest, nil
}

// listPassengers returns those of tickets that are valid for travel, by seat and then by boarding stop.
func listPassengers(tickets []station.Ticket) []station.Ticket {
	var passengers []station.Ticket
	for _, ticket := range tickets {
		if ticket.State.IsValidForTravel() {
			passengers = append(passengers, ticket)
		}
	}
	slices.SortStableFunc(passengers, func(a, b station.Ticket) int {
		return cmp.Or(cmp.Compare(a.Seat, b.Seat), cmp.Compare(a.Legs.From, b.Legs.From))
	})
	return passengers
}
