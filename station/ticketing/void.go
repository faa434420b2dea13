package ticketing

import (
	"wicket/station"
	"wicket/station/catalog"
)

// VoidRequest asks for tickets of one order to be erased as a mistake, without a fee.
type VoidRequest struct {
	station.Actor `json:"-"`
	Key           station.IdempotencyKey `json:"-"`
	// Order is optional. With it, an empty Tickets means all that are still issued.
	Order   station.OrderID        `json:"Order,omitempty"`
	Tickets []station.TicketNumber `json:"Tickets"`
	// ExtraLines names extras to end besides those of Tickets. With them, an empty Tickets means no ticket.
	ExtraLines []int `json:"ExtraLines,omitempty"`
}

// Selection returns the tickets that the request names.
func (r VoidRequest) Selection() Selection {
	return Selection{Actor: r.Actor, Order: r.Order, Numbers: r.Tickets, ExtraLines: r.ExtraLines}
}

// BuildVoid checks request against order, which its selection found, and returns its draft.
func BuildVoid(
	snapshot *catalog.Catalog, order station.Order, request VoidRequest, metadata station.Metadata,
) (Draft, error) {
	draft, err := buildVoidEntry(snapshot, station.KindVoid, order, request.Selection(), metadata)
	if err != nil {
		return Draft{}, err
	}
	return draft, checkVoid(snapshot, order.Sold, metadata)
}

// QuoteVoid returns what voiding the selection of order would end and pay back, whoever asks for it and whenever.
func QuoteVoid(snapshot *catalog.Catalog, order station.Order, selection Selection) (station.Receipt, error) {
	draft, err := buildVoidEntry(snapshot, station.KindVoid, order, selection, station.Metadata{})
	if err != nil {
		return station.Receipt{}, err
	}
	return draft.Entry.Receipt(), nil
}

// BuildCancellation returns the draft that cancels the idempotency key of order, and voids its remaining tickets.
func BuildCancellation(snapshot *catalog.Catalog, order station.Order, metadata station.Metadata) (Draft, error) {
	limitMinutes := snapshot.Rules.CancelMinutes
	if metadata.At.Sub(order.Sold.At) > station.Minutes(limitMinutes) || !order.Collected.At.IsZero() {
		return Draft{}, station.Errorf(station.CodeTooLate,
			"a sale can be cancelled only within %d minutes and before pickup; refund its tickets", limitMinutes)
	}
	selection := Selection{Actor: metadata.Actor, Order: order.ID}
	for _, ticket := range order.Tickets {
		if ticket.State != station.TicketVoid {
			selection.Numbers = append(selection.Numbers, ticket.Number)
		}
	}
	if len(selection.Numbers) > 0 || order.ID.IsTicketless() && order.State() != station.OrderVoid {
		return buildVoidEntry(snapshot, station.KindCancel, order, selection, metadata)
	}
	entry := station.NewEntry(station.KindCancel, metadata)
	entry.OrderID = order.ID
	return Draft{Entry: entry}, nil
}

func buildVoidEntry(
	snapshot *catalog.Catalog, kind station.EntryKind, order station.Order,
	selection Selection, metadata station.Metadata,
) (Draft, error) {
	tickets, extras, err := selectItems(snapshot, order, selection)
	if err != nil {
		return Draft{}, err
	}
	entry := station.NewEntry(kind, metadata)
	entry.OrderID = order.ID
	entry.Day = order.Sold.Day // A void removes the sale from the business day that counted it.
	for _, ticket := range tickets {
		if ticket.Replaces != 0 {
			return Draft{}, station.Errorf(station.CodeWrongState,
				"ticket %s came from an exchange and cannot be voided; refund it", ticket.Number.String())
		}
		entry.EndTicket(ticket, station.TicketVoid, ticket.Fare, 0)
	}
	EndTicketExtras(entry, order)
	checkExtra := func(extra station.Extra) error { return checkExtraVoid(snapshot, order, extra) }
	if err := endNamedExtras(entry, extras, station.TicketVoid, checkExtra); err != nil {
		return Draft{}, err
	}
	amount := entry.Receipt().Refunded
	entry.Payments = snapshot.Prices.SplitRefund(order.Payments, amount)
	entry.AuditEvent = station.AuditEvent{Action: "void", Subject: order.ID.String(), Amount: amount}
	if len(tickets) > 0 {
		entry.AuditEvent.Subject = tickets[0].Number.String()
	}
	if len(tickets) > 1 {
		entry.AuditEvent.Detail = "order " + order.ID.String()
	}
	return Draft{Entry: entry}, nil
}

func checkVoid(snapshot *catalog.Catalog, sold, current station.Metadata) error {
	isSameShift := sold.Terminal == current.Terminal && sold.Shift == current.Shift
	isSameSeller := current.Seller != "" && current.Seller == sold.Seller
	isInTime := current.At.Sub(sold.At) <= station.Minutes(snapshot.Rules.VoidMinutes)
	if current.Approver != "" || (isSameShift || isSameSeller) && isInTime {
		return nil
	}
	return station.Errorf(
		station.CodeNeedsApproval,
		"a sale can be voided only in its own shift and within %d minutes; refund it, or ask a supervisor",
		snapshot.Rules.VoidMinutes,
	)
}
