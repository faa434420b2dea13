package station

import "slices"

// OrderState sums up an order's tickets.
type OrderState string

// The states of an order.
const (
	OrderPaid      OrderState = "paid"
	OrderCollected OrderState = "collected"
	OrderRefunded  OrderState = "refunded"
	OrderVoid      OrderState = "void"
)

// Order is the tickets and extras of one sale, and any that replaced them.
type Order struct {
	ID     OrderID `json:"id"`
	Total  Money   `json:"total"` // the fares and extras of the sale, before any rounding of cash
	Buyer  Buyer   `json:"buyer,omitzero"`
	Pickup Pickup  `json:"pickup,omitzero"`

	// These come from the entries that made and changed the order.
	Sold      Metadata  `json:"-"`
	Collected Metadata  `json:"-"` // zero until the tickets are picked up
	Tickets   []Ticket  `json:"-"`
	Extras    []Extra   `json:"-"` // by line
	Payments  []Payment `json:"-"` // of the sale
}

// State derives the order's state from its tickets, or from its extras if it has none.
func (o Order) State() OrderState {
	switch {
	case len(o.Tickets) == 0 && slices.ContainsFunc(o.Extras, func(x Extra) bool { return x.State == TicketIssued }):
		return OrderPaid
	case len(o.Tickets) == 0 && slices.ContainsFunc(o.Extras, func(x Extra) bool { return x.State == TicketRefunded }):
		return OrderRefunded
	case !slices.ContainsFunc(o.Tickets, func(t Ticket) bool { return t.State != TicketVoid }):
		return OrderVoid
	case !slices.ContainsFunc(o.Tickets, func(t Ticket) bool { return t.State.IsValidForTravel() }):
		return OrderRefunded
	case !o.Collected.At.IsZero():
		return OrderCollected
	}
	return OrderPaid
}

// Ticket returns the order's ticket with that number.
func (o Order) Ticket(number TicketNumber) (Ticket, bool) {
	for _, ticket := range o.Tickets {
		if ticket.Number == number {
			return ticket, true
		}
	}
	return Ticket{}, false
}

// RequireTicket returns the order's ticket with number, or the error for a number that was not found.
func (o Order) RequireTicket(number TicketNumber) (Ticket, error) {
	ticket, found := o.Ticket(number)
	if !found {
		return ticket, Errorf(CodeNotFound,
			"there is no ticket %s; check the number. One sold offline appears when its terminal has synced",
			number.String())
	}
	return ticket, nil
}

// FilterForCarrier returns as much of the order as a carrier may see: its own tickets, and no one's personal data.
func (o Order) FilterForCarrier(carrier string) Order {
	visible := Order{ID: o.ID, Sold: Metadata{At: o.Sold.At}, Collected: Metadata{At: o.Collected.At}}
	for _, ticket := range o.Tickets {
		if ticket.Carrier != carrier {
			continue
		}
		ticket.anonymise()
		if _, isVisible := visible.Ticket(ticket.Replaces); !isVisible {
			ticket.Replaces = 0
			visible.Total += ticket.Fare
		}
		visible.Tickets = append(visible.Tickets, ticket)
	}
	return visible
}

// IsAwaitingPickup reports whether the order has a pickup code and valid tickets that have not been collected.
func (o Order) IsAwaitingPickup() bool { return o.Pickup.Code != "" && o.State() == OrderPaid }
