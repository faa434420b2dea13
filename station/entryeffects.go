package station

// approvedActionPrefix, followed by an EntryKind, is the audit log's action for an approved exception. It is stored.
const approvedActionPrefix = "approved_"

// BuildAuditEvent returns the event that the entry adds to the audit log. Its Action is empty if there is none.
// Every exception that a supervisor approved is logged, even if the entry has no AuditEvent of its own.
func (e *Entry) BuildAuditEvent() AuditEvent {
	if e.AuditEvent.Action == "" && e.Approver != "" {
		return AuditEvent{Action: approvedActionPrefix + string(e.Kind), Subject: e.OrderID.String()}
	}
	return e.AuditEvent
}

// NeedsStoredBody reports whether the ledger must store the whole entry to respond to a retry of its request,
// or for the event feed. A sale does not need that, because [Entry.RestoreSale] rebuilds it from its order.
func (e *Entry) NeedsStoredBody() bool {
	return e.Kind == KindCancel || e.Notice != nil || e.Kind != KindSale && !e.Fingerprint.IsZero()
}

// RestoreSale fills in a sale's entry from the current state of its order. The entry gets the tickets that
// the sale issued, in their first state and version, and none that an exchange added later.
func (e *Entry) RestoreSale(order Order) {
	for _, ticket := range order.Tickets {
		if ticket.Replaces != 0 {
			continue
		}
		ticket.State = TicketIssued
		ticket.Version = 1
		ticket.Changed = LastChange{}
		e.Tickets = append(e.Tickets, ticket)
	}
	for _, extra := range order.Extras {
		if extra.Replaces == 0 {
			extra.State = TicketIssued
			extra.Ended = Metadata{}
			e.Extras = append(e.Extras, extra)
		}
	}
	order.Collected = Metadata{}
	e.Metadata = order.Sold
	e.Order = &order
	e.Payments = order.Payments
}

// ReleasesPassengerID reports whether the change frees the passenger's ID for another ticket on the departure
// that the ticket had. Every change does, except boarding. A ticket that is issued afterwards takes the ID again.
func (c *TicketChange) ReleasesPassengerID() bool {
	return !c.Ticket.PassengerIDHash.IsZero() && c.Ticket.State != TicketBoarded
}
