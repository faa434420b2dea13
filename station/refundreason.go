package station

// RefundReason says which rule set the fee of a refund. The values are stored.
type RefundReason string

// The reasons.
const (
	RefundEarly     RefundReason = "early"
	RefundLate      RefundReason = "late"
	RefundMissed    RefundReason = "missed"
	RefundCancelled RefundReason = "cancelled"
	RefundDelayed   RefundReason = "delayed"
	RefundConflict  RefundReason = "conflict" // a supervisor settled a conflict
)

// IsInvoluntary reports whether the passenger is not the cause of the refund, and so gets everything back.
func (r RefundReason) IsInvoluntary() bool {
	return r == RefundCancelled || r == RefundDelayed || r == RefundConflict
}

// RefundTicket adds the change that refunds ticket, less a fee of feeRate.
func (e *Entry) RefundTicket(ticket Ticket, feeRate Rate, reason RefundReason) {
	fee := ticket.Fare.ShareAt(feeRate)
	e.EndTicket(ticket, TicketRefunded, ticket.Fare-fee, fee)
	change := &e.Changes[len(e.Changes)-1]
	change.FeeRate = feeRate
	change.Reason = reason
}
