package httpapi

import (
	"context"

	"wicket/station"
)

func (s *server) registerOrderOperations() {
	s.register(operation{
		id: "getOrder", pattern: "GET /v1/orders/{id}", summary: "Show an order", allowsCarriers: true,
	}, s.getOrder)
	s.register(operation{
		id: "getTicket", pattern: "GET /v1/tickets/{number}", summary: "Show a ticket",
	}, s.getTicket)
	s.register(operation{
		id: "listOrders", pattern: "GET /v1/orders", summary: "List a buyer's or a carrier's orders, newest first",
		allowsCarriers: true,
	}, s.listOrders)
	s.register(operation{
		id: "listEvents", pattern: "GET /v1/events", summary: "Follow what happens to your orders",
		allowsCarriers: true,
	}, s.listEvents)
}

func (s *server) getOrder(ctx context.Context, caller principal, input *OrderPath) (Order, error) {
	orderID, err := parsePathOrderID(input.ID)
	if err != nil {
		return Order{}, err
	}
	var order station.Order
	if caller.isCarrier() {
		order, err = s.sales.Queries.GetCarrierOrder(ctx, caller.Carrier, orderID)
	} else {
		order, err = s.sales.Queries.GetOrder(ctx, caller.actor(), orderID)
	}
	if err != nil {
		return Order{}, err
	}
	return s.newPresenter(caller).PresentOrder(order), nil
}

type getTicketInput struct {
	Number string `path:"number"`
}

func (s *server) getTicket(ctx context.Context, caller principal, input *getTicketInput) (Ticket, error) {
	number, err := parsePathTicketNumber(input.Number)
	if err != nil {
		return Ticket{}, err
	}
	ticket, _, err := s.sales.Queries.GetTicket(ctx, caller.actor(), number)
	if err != nil {
		return Ticket{}, err
	}
	return s.newPresenter(caller).PresentTicket(ticket), nil
}

// OrderFilter selects a page of orders.
type OrderFilter struct {
	Phone  string `query:"phone" doc:"The buyer's"`
	Name   string `query:"name" doc:"The buyer's or a passenger's"`
	Before string `query:"before" doc:"The next of the page before"`
	Limit  int    `query:"limit" minimum:"1" maximum:"200" default:"50"`
}

// Parse validates the filter's syntax, and returns it as a query that is not yet limited to a seller or a carrier.
func (f OrderFilter) Parse() (station.OrderQuery, error) {
	if f.Limit < 1 || f.Limit > station.MaxPageSize {
		return station.OrderQuery{}, station.Errorf(station.CodeInvalid,
			"a page has from 1 to %d orders", station.MaxPageSize)
	}
	orderQuery := station.OrderQuery{Name: station.NormalizeName(f.Name), Limit: f.Limit}
	var err error
	if f.Phone != "" {
		orderQuery.Phone, err = station.ParsePhone(f.Phone)
		if err != nil {
			return station.OrderQuery{}, err
		}
	}
	if f.Before != "" {
		orderQuery.Before, err = station.ParseOrderID(f.Before)
		if err != nil {
			return station.OrderQuery{}, err
		}
	}
	return orderQuery, nil
}

// OrderPage is a page of orders, newest first.
type OrderPage struct {
	Orders []Order `json:"orders" nullable:"false"`
	Next   string  `json:"next,omitempty" doc:"Send it as before, for the next page. Left out on the last"`
}

// PresentOrderPage converts the orders that a query with limit returned. It sets Next if the page is full.
func (p Presenter) PresentOrderPage(orders []station.Order, limit int) OrderPage {
	page := OrderPage{Orders: mapSlice(orders, p.PresentOrder)}
	if limit > 0 && len(orders) == limit {
		page.Next = orders[limit-1].ID.String()
	}
	return page
}

func (s *server) listOrders(ctx context.Context, caller principal, input *OrderFilter) (OrderPage, error) {
	orderQuery, err := input.Parse()
	if err != nil {
		return OrderPage{}, err
	}
	if err := restrictOrderQuery(&orderQuery, caller); err != nil {
		return OrderPage{}, err
	}
	orders, err := s.sales.Queries.FindOrders(ctx, orderQuery)
	if err != nil {
		return OrderPage{}, err
	}
	if caller.isCarrier() {
		orders = mapSlice(orders, func(order station.Order) station.Order {
			return order.FilterForCarrier(caller.Carrier)
		})
	}
	return s.newPresenter(caller).PresentOrderPage(orders, orderQuery.Limit), nil
}

// restrictOrderQuery limits orderQuery to the orders of caller. A seller must search by phone or name, and a
// carrier must not.
func restrictOrderQuery(orderQuery *station.OrderQuery, caller principal) error {
	searchesByPerson := orderQuery.Phone != "" || orderQuery.Name != ""
	switch {
	case caller.isCarrier() && searchesByPerson:
		return station.Errorf(station.CodeForbidden,
			"a carrier's token cannot search by a person; leave out phone and name")
	case caller.isCarrier():
		orderQuery.Carrier = caller.Carrier
	case searchesByPerson:
		orderQuery.Seller = caller.Seller
	default:
		return station.Errorf(station.CodeInvalid,
			"give a buyer's phone or name; /v1/events has all of a seller's orders")
	}
	return nil
}
