package ticketing

import (
	"slices"

	"wicket/station"
	"wicket/station/catalog"
)

// Print is a ticket to print.
type Print struct {
	station.Ticket
	Extras []station.Extra
	Copy   bool
}

// SelectPrints returns the tickets of order with those numbers, or with no numbers all that are valid for travel.
func SelectPrints(
	snapshot *catalog.Catalog,
	order station.Order,
	numbers []station.TicketNumber,
) (prints []Print, err error) {
	for _, ticket := range order.Tickets {
		isNamed := slices.Contains(numbers, ticket.Number)
		switch {
		case isNamed && !ticket.State.IsValidForTravel():
			return nil, CheckIssued(snapshot, ticket)
		case isNamed || len(numbers) == 0 && ticket.State.IsValidForTravel():
			prints = append(prints, Print{Ticket: ticket, Extras: order.ListTicketExtras(ticket.Number)})
		}
	}
	switch {
	case len(order.Tickets) == 0:
		return nil, newTicketlessError(order)
	case len(prints) < len(numbers):
		return nil, station.Errorf(
			station.CodeInvalid,
			"name each ticket once, and only tickets of order %s",
			order.ID.String(),
		)
	case len(prints) == 0:
		return nil, CheckIssued(snapshot, order.Tickets[len(order.Tickets)-1])
	}
	return prints, nil
}
