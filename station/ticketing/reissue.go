package ticketing

import (
	"time"

	"wicket/station"
	"wicket/station/catalog"
)

// maxReissueDelay is how long after its bus has left a ticket can be reissued without a supervisor.
const maxReissueDelay = 30 * time.Minute

// buildReissue returns the draft that exchanges each of tickets for one with the same seat and fare, so that the
// codes of the old ones no longer board. No money moves.
func buildReissue(
	snapshot *catalog.Catalog, order station.Order, tickets []station.Ticket, metadata station.Metadata,
) (Draft, error) {
	entry := station.NewEntry(station.KindExchange, metadata)
	for _, ticket := range tickets {
		departureTime, isCancelled := snapshot.GetDepartureTime(ticket)
		switch {
		case isCancelled:
			return Draft{}, station.Errorf(station.CodeWrongState,
				"the bus of ticket %s is cancelled; refund or exchange the ticket", ticket.Number.String())
		case metadata.At.After(departureTime.Add(maxReissueDelay)) && metadata.Approver == "":
			return Draft{}, station.Errorf(
				station.CodeTooLate,
				"the bus of ticket %s left at %s, so it needs no new ticket",
				ticket.Number.String(),
				snapshot.FormatTime(departureTime),
			)
		}
		replacement := ticket
		replacement.Replaces = ticket.Number
		replacement.State = station.TicketIssued
		replacement.Version = 1
		entry.EndTicket(ticket, station.TicketExchanged, ticket.Fare, 0)
		entry.Tickets = append(entry.Tickets, replacement)
	}
	transferExtras(entry, order)
	return Draft{Entry: entry}, nil
}
