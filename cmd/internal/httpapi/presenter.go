package httpapi

import (
	"time"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/query"
)

// Presenter converts domain values to the API's JSON types, in the currency and time zones of its Catalog.
type Presenter struct {
	*catalog.Catalog
	omitsTicketCodes bool
}

// PresentDepartures converts the results of a search.
func (p Presenter) PresentDepartures(availabilities []query.Availability) Departures {
	return Departures{Departures: mapSlice(availabilities, p.presentDeparture)}
}

func (p Presenter) presentDeparture(availability query.Availability) Departure {
	view := Departure{
		ID:               availability.ID.String(),
		DepartureTime:    availability.Departs().Format(time.RFC3339),
		ArrivalTime:      availability.Arrives().Format(time.RFC3339),
		Currency:         p.Group.Currency.Code,
		Trip:             availability.Trip,
		Route:            availability.Route,
		Carrier:          availability.Carrier,
		Gate:             availability.GateAt(availability.Legs.From),
		Status:           formatStatus(availability.Status),
		Stage:            string(availability.GetStage(availability.Legs.From)),
		OnSale:           availability.Closed == nil,
		RequiresRealName: p.Rules.RequiresRealName(availability.Departure),
		Counts:           availability.Counts,
		Fares:            p.presentFares(availability.Ride),
	}
	if !availability.IsUnreserved() {
		view.SeatsLeft = new(availability.SeatsLeft)
	}
	if availability.Delay != 0 {
		view.DelayMinutes = new(int(availability.Delay.Minutes()))
	}
	if availability.Priced {
		view.Fare = new(p.formatMoney(availability.Fare))
	}
	if availability.Closed != nil {
		view.NotOnSaleReason = availability.Closed.Error()
	}
	return view
}

// PresentTicket converts ticket. The result has a ticket code only while the ticket can board.
func (p Presenter) PresentTicket(ticket station.Ticket) Ticket {
	view := Ticket{
		Number:    ticket.Number.String(),
		Order:     ticket.Order.String(),
		Departure: ticket.Departure.String(),
		From:      string(ticket.From),
		To:        string(ticket.To),
		Seat:      ticket.Seat.String(),
		Name:      ticket.Name,
		Fare:      p.formatMoney(ticket.Fare),
		State:     string(ticket.State),
		FareType:  string(ticket.FareType),
		Trip:      ticket.Trip,
		Carrier:   ticket.Carrier,
		MaskedID:  ticket.MaskedID,

		IncludedTax: p.presentTax(ticket.TaxRate, ticket.Fare),
	}
	if !ticket.Departs.IsZero() {
		view.DepartureTime = ticket.Departs.In(p.Timetable.Zone(ticket.From)).Format(time.RFC3339)
	}
	p.addDepartureState(&view, ticket)
	if ticket.Replaces != 0 {
		view.Replaces = ticket.Replaces.String()
	}
	switch {
	case ticket.State == station.TicketIssued && !p.omitsTicketCodes:
		view.TicketCode = p.EncodeTicketCode(ticket)
	case ticket.State == station.TicketRefunded, ticket.State == station.TicketVoid:
		view.Refunded = p.formatMoney(ticket.Changed.Refunded)
		view.Fee = p.formatMoney(ticket.Changed.Fee)
	case ticket.State == station.TicketExchanged && ticket.Changed.Fee != 0:
		view.Fee = p.formatMoney(ticket.Changed.Fee)
	}
	return view
}

// PresentOrder converts order with its tickets and payments.
func (p Presenter) PresentOrder(order station.Order) Order {
	return Order{
		ID:         order.ID.String(),
		State:      string(order.State()),
		Total:      p.formatMoney(order.Total),
		Currency:   p.Group.Currency.Code,
		SoldAt:     p.formatTime(order.Sold.At),
		PickupCode: string(order.Pickup.Code),
		Buyer:      Buyer(order.Buyer),
		Tickets:    mapSlice(order.Tickets, p.PresentTicket),
		Payments:   mapSlice(order.Payments, p.presentPayment),
		Extras:     mapSlice(order.Extras, p.presentExtra),
	}
}

func (p Presenter) presentPayment(payment station.Payment) Payment {
	return Payment{
		Method:    string(payment.Method),
		Amount:    p.formatMoney(payment.Amount),
		Reference: payment.Reference,
		Rounding:  p.formatNonZero(payment.Rounding),
	}
}

// PresentReceipt converts the receipt of a refund, a refund's quote, a void or a cancellation.
func (p Presenter) PresentReceipt(receipt station.Receipt) Receipt {
	view := Receipt{
		Refunded: p.formatMoney(receipt.Refunded),
		Fee:      p.formatMoney(receipt.Fee),
		Tickets:  mapSlice(receipt.Changed, p.PresentTicket),
		Extras:   mapSlice(receipt.EndedExtras, p.presentExtra),
		Payments: mapSlice(receipt.Payments, p.presentPayment),
	}
	if receipt.Order != 0 {
		view.Order = receipt.Order.String()
	}
	return view
}

// PresentDifference converts the receipt of an exchange or its quote.
func (p Presenter) PresentDifference(receipt station.Receipt) Difference {
	view := Difference{
		Due:      p.formatMoney(station.SumPayments(receipt.Payments)),
		Payments: mapSlice(receipt.Payments, p.presentPayment),
	}
	if receipt.Fee != 0 {
		view.Fee = p.formatMoney(receipt.Fee)
	}
	return view
}

func (p Presenter) formatMoney(amount station.Money) string { return p.Group.Currency.Format(amount) }

func (p Presenter) formatTime(timestamp time.Time) string {
	return timestamp.In(p.Zone).Format(time.RFC3339)
}

// mapSlice applies convert to each of items. It never returns nil, which would be encoded as null.
func mapSlice[From, To any](items []From, convert func(From) To) []To {
	converted := make([]To, len(items))
	for i, item := range items {
		converted[i] = convert(item)
	}
	return converted
}
