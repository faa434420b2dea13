// Package ticketing has the requests that change tickets, and the rules that turn each into an entry.
// Its functions are pure: they do no I/O, and read the time from their metadata.
package ticketing

import (
	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/seating"
)

// Draft is an entry that has passed the rules. Its new tickets have no numbers or seats yet.
type Draft struct {
	Entry *station.Entry
	// Seats has a request for each departure on which Entry takes seats.
	Seats []*seating.Request
	// SkipLedger queues Entry for upload even if the ledger is reachable.
	SkipLedger bool
}

// newSeatRequest returns the request for the seats of tickets, which are on ride. hold and seats are optional.
func newSeatRequest(
	snapshot *catalog.Catalog, ride station.Ride, tickets []station.Ticket, hold seating.HoldID, seats []station.Seat,
) (*seating.Request, error) {
	request := snapshot.NewSeatRequest(ride, station.ListFareTypes(tickets)...)
	if err := request.ConfirmHold(hold); err != nil {
		return nil, err
	}
	if err := request.RequireSeats(seats); err != nil {
		return nil, err
	}
	return &request, nil
}
