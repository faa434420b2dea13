package report

import (
	"context"
	"slices"
	"time"

	"wicket/station"
)

// PassengerList is the passengers of a departure, as far as this terminal can know them.
type PassengerList struct {
	Tickets []station.Ticket // those that are valid for travel, by seat and then by boarding stop
	// IsOffline is set if Tickets come from journals. Sales, refunds and moves made elsewhere may then be missing.
	IsOffline bool
	// UnreportedTerminals names the terminals that may have sales which Tickets lacks.
	UnreportedTerminals []string
}

// IsComplete reports whether no sale can be missing from l.Tickets.
func (l PassengerList) IsComplete() bool { return !l.IsOffline && len(l.UnreportedTerminals) == 0 }

// ListPassengers returns the passengers of the departure id. While the ledger is unreachable or recovering, it reads
// the journals of the terminals in reach.
func (s Service) ListPassengers(ctx context.Context, id station.DepartureID) (PassengerList, error) {
	list, err := s.listLedgerPassengers(ctx, id)
	if station.GetErrorCode(station.ToUserError(err)) != station.CodeNeedsLedger {
		return list, err
	}
	tickets, unreached, err := s.Queries.ListJournalTickets(ctx, id)
	return PassengerList{Tickets: listPassengers(tickets), IsOffline: true, UnreportedTerminals: unreached}, err
}

func (s Service) listLedgerPassengers(ctx context.Context, id station.DepartureID) (PassengerList, error) {
	status, err := s.client.RefreshStatus(ctx)
	if err != nil {
		return PassengerList{}, err
	}
	if status.Recovering {
		return PassengerList{}, station.NewRecoveringError()
	}
	// This is read first, because a terminal that reports in between has sales that the tickets may lack.
	unreported, err := s.ListUnreportedTerminals(ctx, NewDayPeriod(s.client.Today()))
	if err != nil {
		return PassengerList{}, err
	}
	tickets, err := s.client.Ledger.ListDepartureTickets(ctx, id)
	if err != nil {
		return PassengerList{}, station.WrapError("list the departure's tickets", err)
	}
	return PassengerList{Tickets: listPassengers(tickets), UnreportedTerminals: unreported}, nil
}

// DriverManifest is the list of passengers that a driver takes from one stop. It has no commission.
type DriverManifest struct {
	// PassengerList has the passengers who board at the stop, and those who are aboard from earlier stops.
	PassengerList
	Departure *station.Departure
	Call      int // the index of the stop in Departure.Calls
	BuiltAt   time.Time
}

// BuildDriverManifest returns the manifest of the departure id from stop, which is empty for its first stop.
// It works offline.
func (s Service) BuildDriverManifest(
	ctx context.Context, id station.DepartureID, stop station.StopID,
) (DriverManifest, error) {
	snapshot := s.client.Catalog()
	departure, err := snapshot.FindDeparture(id)
	if err != nil {
		return DriverManifest{}, err
	}
	call, err := snapshot.RequireBoardingCall(departure, stop)
	if err != nil {
		return DriverManifest{}, err
	}
	passengers, err := s.ListPassengers(ctx, id)
	if err != nil {
		return DriverManifest{}, err
	}
	passengers.Tickets = slices.DeleteFunc(passengers.Tickets, func(ticket station.Ticket) bool {
		return !ticket.Legs.Covers(station.Legs{From: call, To: call + 1})
	})
	return DriverManifest{PassengerList: passengers, Departure: departure, Call: call, BuiltAt: s.client.Now()}, nil
}

// ManifestTotals counts the passengers of a DriverManifest.
type ManifestTotals struct {
	// JoiningCount is the passengers who board at the manifest's stop. BoardedCount of them have passed the gate.
	JoiningCount, BoardedCount int
	Fares                      station.Money // of the JoiningCount passengers
	ThroughCount               int           // the passengers from earlier stops
	AlightingCounts            []int         // of all passengers, by the index of the call at which they alight
}

// GetTotals counts the passengers of m.
func (m DriverManifest) GetTotals() ManifestTotals {
	totals := ManifestTotals{AlightingCounts: make([]int, len(m.Departure.Calls))}
	for _, ticket := range m.Tickets {
		if ticket.To != "" { // An offline gate may know only a ticket's number.
			totals.AlightingCounts[min(ticket.Legs.To, len(m.Departure.Calls)-1)]++
		}
		if ticket.Legs.From < m.Call {
			totals.ThroughCount++
			continue
		}
		totals.JoiningCount++
		totals.Fares += ticket.Fare
		if ticket.State == station.TicketBoarded {
			totals.BoardedCount++
		}
	}
	return totals
}
