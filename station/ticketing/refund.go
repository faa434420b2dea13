package ticketing

import (
	"wicket/station"
	"wicket/station/catalog"
)

// RefundRequest asks for some or all tickets of one order to be refunded.
type RefundRequest struct {
	station.Actor `json:"-"`
	Key           station.IdempotencyKey `json:"-"`
	// Order is optional. With it, an empty Tickets means all that are still issued.
	Order   station.OrderID        `json:"Order,omitempty"`
	Tickets []station.TicketNumber `json:"Tickets"`
	Method  station.PaymentMethod  `json:"Method"` // how the money goes back; if empty, as it was paid
	MaxFee  *station.Money         `json:"MaxFee"` // the fee that was quoted, if the refund must not cost more
	// ExtraLines names extras to end besides those of Tickets. With them, an empty Tickets means no ticket.
	ExtraLines []int `json:"ExtraLines,omitempty"`
}

// Selection returns the tickets that the request names.
func (r RefundRequest) Selection() Selection {
	return Selection{Actor: r.Actor, Order: r.Order, Numbers: r.Tickets, ExtraLines: r.ExtraLines}
}

// BuildRefund checks request against order, which its selection found, and returns its draft.
func BuildRefund(
	snapshot *catalog.Catalog, order station.Order, request RefundRequest, metadata station.Metadata,
) (Draft, error) {
	tickets, extras, err := selectItems(snapshot, order, request.Selection())
	if err != nil {
		return Draft{}, err
	}
	entry := station.NewEntry(station.KindRefund, metadata)
	entry.OrderID = order.ID
	for _, ticket := range tickets {
		percent, reason, err := getRefundFeePercent(snapshot, ticket, metadata)
		if err != nil {
			return Draft{}, err
		}
		entry.RefundTicket(ticket, station.Rate(percent)*station.RatePerPercent, reason)
	}
	EndTicketExtras(entry, order)
	checkExtra := func(extra station.Extra) error { return checkExtraRefund(snapshot, order, extra, metadata) }
	if err := endNamedExtras(entry, extras, station.TicketRefunded, checkExtra); err != nil {
		return Draft{}, err
	}
	receipt := entry.Receipt()
	if request.MaxFee != nil && receipt.Fee > *request.MaxFee {
		return Draft{}, station.Errorf(station.CodeWrongState,
			"the fee has risen to %s since the quote; nothing was refunded. Quote again",
			snapshot.Group.Currency.Format(receipt.Fee))
	}
	entry.Payments, err = snapshot.Prices.BuildRefundPayments(order, receipt.Refunded, request.Method)
	if err != nil {
		return Draft{}, err
	}
	return Draft{Entry: entry}, nil
}

// CheckIssued returns nil, or an error that says when and where the ticket left that state.
func CheckIssued(snapshot *catalog.Catalog, ticket station.Ticket) error {
	number := ticket.Number.String()
	when := snapshot.FormatTime(ticket.Changed.At)
	where := snapshot.Terminal(ticket.Changed.Terminal).Name
	switch ticket.State {
	case station.TicketIssued:
		return nil
	case station.TicketRefunded:
		return station.Errorf(station.CodeAlreadyRefunded, "ticket %s was refunded at %s on %s", number, when, where)
	case station.TicketBoarded:
		return station.Errorf(
			station.CodeAlreadyBoarded,
			"ticket %s was used to board at %s on %s",
			number,
			when,
			where,
		)
	case station.TicketExchanged:
		return station.Errorf(
			station.CodeWrongState,
			"ticket %s was exchanged at %s on %s; use the new ticket",
			number,
			when,
			where,
		)
	default:
		return station.Errorf(station.CodeWrongState, "ticket %s was voided at %s on %s", number, when, where)
	}
}

func getRefundFeePercent(
	snapshot *catalog.Catalog,
	ticket station.Ticket,
	metadata station.Metadata,
) (station.Percent, station.RefundReason, error) {
	departureTime, _ := snapshot.GetDepartureTime(ticket)
	timeLeft := departureTime.Sub(metadata.At)
	rules := snapshot.GetCarrierRules(ticket.Carrier)
	waiver := FindFeeWaiver(snapshot, ticket, metadata)
	switch {
	case waiver == WaiverCancelled:
		return 0, station.RefundCancelled, nil
	case waiver != WaiverNone:
		return 0, station.RefundDelayed, nil
	case timeLeft >= station.Minutes(rules.RefundEarlyMinutes):
		return station.Percent(rules.RefundEarlyPercent), station.RefundEarly, nil
	case timeLeft >= 0:
		return station.Percent(rules.RefundLatePercent), station.RefundLate, nil
	case -timeLeft <= station.Minutes(rules.RefundMissedMinutes) || metadata.Approver != "":
		return station.Percent(rules.RefundMissedPercent), station.RefundMissed, nil
	}
	return 0, "", station.Errorf(
		station.CodeTooLate,
		"refunds of ticket %s ended at %s; only a supervisor can allow one now",
		ticket.Number.String(),
		snapshot.FormatTime(departureTime.Add(station.Minutes(rules.RefundMissedMinutes))),
	)
}
