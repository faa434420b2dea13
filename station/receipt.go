package station

import "slices"

// Receipt is what an entry did, for whoever asked for it.
type Receipt struct {
	Metadata
	Kind     EntryKind
	Order    OrderID
	Issued   []Ticket
	Changed  []Ticket
	Payments []Payment // negative where money goes back
	Refunded Money     // for tickets and extras, before any rounding of cash
	Fee      Money

	Changes     []TicketChange // of Changed, with the rate and the reason of each fee
	Extras      []Extra        // sold
	EndedExtras []Extra
}

// Receipt summarizes the entry for its caller.
func (e *Entry) Receipt() Receipt {
	receipt := Receipt{
		Metadata: e.Metadata,
		Kind:     e.Kind,
		Order:    e.OrderID,
		Issued:   slices.Clone(e.Tickets),
		Payments: e.Payments,
		Refunded: SumExtras(e.EndedExtras),

		Changes:     e.Changes,
		Extras:      e.ListSoldExtras(),
		EndedExtras: e.EndedExtras,
	}
	for i := range receipt.Issued {
		receipt.Issued[i].Sold = e.Metadata
	}
	for _, change := range e.Changes {
		change.Ticket.Changed = LastChange{Metadata: e.Metadata, Refunded: change.Refunded, Fee: change.Fee}
		receipt.Changed = append(receipt.Changed, change.Ticket)
		receipt.Refunded += change.Refunded
		receipt.Fee += change.Fee
	}
	return receipt
}

// ApplyTo applies the effects of the entry to order.
func (e *Entry) ApplyTo(order *Order) {
	if e.Order != nil {
		*order = *e.Order
		order.Sold = e.Metadata
		order.Payments = e.Payments
		order.Tickets = nil
		order.Extras = nil
	}
	receipt := e.Receipt()
	order.Tickets = append(order.Tickets, receipt.Issued...)
	for _, changed := range receipt.Changed {
		index := slices.IndexFunc(order.Tickets, func(ticket Ticket) bool { return ticket.Number == changed.Number })
		if index >= 0 {
			ticket := &order.Tickets[index]
			ticket.State = changed.State
			ticket.Changed = changed.Changed
			ticket.Version++
		}
	}
	order.Extras = append(order.Extras, receipt.Extras...)
	for _, ended := range e.EndedExtras {
		if ended.Line <= len(order.Extras) {
			order.Extras[ended.Line-1].State = ended.State
			order.Extras[ended.Line-1].Ended = e.Metadata
		}
	}
	if e.Kind == KindCollect {
		order.Collected = e.Metadata
	}
}
