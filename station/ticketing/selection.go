package ticketing

import (
	"slices"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/internal/sliceutil"
)

// Selection names tickets of one order: by their numbers, or all that can still be ended.
type Selection struct {
	Actor   station.Actor
	Order   station.OrderID
	Numbers []station.TicketNumber
	// ExtraLines names extras of the order. With them, an empty Numbers means no ticket.
	ExtraLines []int
}

// OrderQuery returns the query that finds the selection's order.
func (s Selection) OrderQuery() station.OrderQuery {
	if s.Order != 0 {
		return station.OrderQuery{ID: s.Order, Seller: s.Actor.Seller, Limit: 1}
	}
	return station.OrderQuery{Ticket: sliceutil.First(s.Numbers), Seller: s.Actor.Seller, Limit: 1}
}

// IsRefundable reports whether ticket is issued, or has boarded a bus that was then cancelled.
func IsRefundable(snapshot *catalog.Catalog, ticket station.Ticket) bool {
	if ticket.State != station.TicketBoarded {
		return ticket.State == station.TicketIssued
	}
	_, isCancelled := snapshot.GetDepartureTime(ticket)
	return isCancelled
}

// resolveNumbers returns the selected numbers, given what the selection's query found.
func (s Selection) resolveNumbers(snapshot *catalog.Catalog, order station.Order) ([]station.TicketNumber, error) {
	switch {
	case s.Order == 0:
		_, err := order.RequireTicket(sliceutil.First(s.Numbers))
		return s.Numbers, err
	case order.ID == 0:
		return nil, station.NewOrderNotFoundError(s.Order)
	case len(s.Numbers) > 0:
		return s.Numbers, nil
	case len(order.Tickets) == 0:
		return nil, newTicketlessError(order)
	}
	var issued []station.TicketNumber
	for _, ticket := range order.Tickets {
		if IsRefundable(snapshot, ticket) {
			issued = append(issued, ticket.Number)
		}
	}
	if issued == nil { // the newest ticket's state says why
		issued = append(issued, order.Tickets[len(order.Tickets)-1].Number)
	}
	return issued, nil
}

// SelectTickets returns the selected tickets, if all can be ended together.
func SelectTickets(snapshot *catalog.Catalog, order station.Order, selection Selection) ([]station.Ticket, error) {
	numbers, err := selection.resolveNumbers(snapshot, order)
	if err != nil {
		return nil, err
	}
	var selected, remaining []station.Ticket
	for _, ticket := range order.Tickets {
		switch {
		case !slices.Contains(numbers, ticket.Number):
			remaining = append(remaining, ticket)
		case !IsRefundable(snapshot, ticket):
			return nil, CheckIssued(snapshot, ticket)
		default:
			selected = append(selected, ticket)
		}
	}
	if len(selected) != len(numbers) {
		return nil, station.Errorf(
			station.CodeInvalid,
			"name each ticket once, and only tickets of order %s",
			order.ID.String(),
		)
	}
	// A supervisor's move or refund may have separated a child from its adult already.
	if CheckChildren(remaining) != nil && CheckChildren(order.Tickets) == nil {
		return nil, station.Errorf(
			station.CodeWrongState,
			"that would leave a free child without an adult; include the child's ticket",
		)
	}
	return selected, nil
}

func newTicketlessError(order station.Order) error {
	return station.Errorf(station.CodeInvalid, "order %s has only extras, and no tickets", order.ID.String())
}
