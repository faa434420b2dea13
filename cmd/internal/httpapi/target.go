package httpapi

import (
	"github.com/danielgtaylor/huma/v2"

	"wicket/station"
)

// The path parameters that name an order and a ticket.
const (
	orderParameter  = "id"
	ticketParameter = "number"
)

// OrderPath is the order ID in a path.
type OrderPath struct {
	ID string `path:"id"`
}

// TargetPath is the ticket number or the order ID in a path. It lets one handler serve both paths.
type TargetPath struct {
	ticketNumber string
	orderID      string
}

// Resolve implements huma.Resolver.
func (p *TargetPath) Resolve(ctx huma.Context) []error {
	p.ticketNumber = ctx.Param(ticketParameter)
	p.orderID = ctx.Param(orderParameter)
	return nil
}

// selectTickets combines the path with bodyTickets, the numbers in the request body. On a ticket's path the order
// ID is zero. On an order's path, no numbers stand for all of its valid tickets.
func (p TargetPath) selectTickets(bodyTickets []string) (station.OrderID, []station.TicketNumber, error) {
	if p.ticketNumber == "" {
		return selectOrderTickets(p.orderID, bodyTickets)
	}
	if bodyTickets != nil {
		return 0, nil, station.Errorf(station.CodeInvalid,
			"this path names one ticket; for several, use the order's path")
	}
	number, err := parsePathTicketNumber(p.ticketNumber)
	if err != nil {
		return 0, nil, err
	}
	return 0, []station.TicketNumber{number}, nil
}

func selectOrderTickets(pathID string, bodyTickets []string) (station.OrderID, []station.TicketNumber, error) {
	orderID, err := parsePathOrderID(pathID)
	if err != nil {
		return 0, nil, err
	}
	// An empty list is not an omitted one: a form with no box ticked must not refund the whole order.
	if bodyTickets != nil && len(bodyTickets) == 0 {
		return 0, nil, station.Errorf(station.CodeInvalid, "tickets is empty; name some, or leave it out for all")
	}
	numbers, err := ParseTicketNumbers(bodyTickets)
	if err != nil {
		return 0, nil, err
	}
	return orderID, numbers, nil
}

func parsePathOrderID(text string) (station.OrderID, error) {
	orderID, err := station.ParseOrderID(text)
	if err != nil {
		return 0, toNotFoundError(err)
	}
	if orderID == 0 {
		return 0, station.Errorf(station.CodeNotFound, "there is no order %s; check the ID", text)
	}
	return orderID, nil
}

func parsePathTicketNumber(text string) (station.TicketNumber, error) {
	number, err := station.ParseTicketNumber(text)
	if err != nil {
		return 0, toNotFoundError(err)
	}
	return number, nil
}

// toNotFoundError converts the parse error of a path parameter: a malformed path names no resource.
func toNotFoundError(err error) error {
	return station.Errorf(station.CodeNotFound, "%v", err)
}
