package station

import "slices"

// IsValidFormat1 reports whether a terminal could have written the entry. Entries of format 1 have no checksum.
func (e *Entry) IsValidFormat1() bool {
	const maxLegCount, maxRangeLength = 10_000, 1_000_000
	isInvalidLegs := func(legs Legs) bool { return legs.From < 0 || legs.To <= legs.From || legs.To > maxLegCount }
	isInvalidNumber := func(number TicketNumber) bool { return number < 1 || number > LastTicketNumber }
	isInvalidClaim := func(claim Claim) bool {
		return claim.Seat < 1 || claim.Seat > 2*MaxSeats || isInvalidLegs(claim.Legs)
	}
	isInvalidTicket := func(t Ticket) bool { return isInvalidNumber(t.Number) || isInvalidLegs(t.Legs) || t.Fare < 0 }
	isInvalidRange := func(r NumberRange) bool {
		return isInvalidNumber(r.First) || isInvalidNumber(r.Last) || r.Len() < 1 || r.Len() > maxRangeLength
	}
	if e.ID == 0 || e.Terminal == 0 || e.At.IsZero() || slices.ContainsFunc(e.Tickets, isInvalidTicket) ||
		slices.ContainsFunc(slices.Concat(e.RemovedClaims, e.AddedClaims), isInvalidClaim) ||
		slices.ContainsFunc(slices.Concat(e.ReservedNumbers, e.ReturnedNumbers), isInvalidRange) {
		return false
	}
	switch e.Kind {
	case KindSale:
		var fares Money
		for _, ticket := range e.Tickets {
			fares += ticket.Fare
		}
		return e.Order != nil && len(e.Tickets) > 0 && SumPayments(e.Payments) == fares
	case KindRefund, KindVoid, KindExchange, KindBoard, KindMove, KindUndo:
		return len(e.Changes) > 0
	case KindCollect, KindCancel, KindRejection, KindAuditEvent, KindStock:
		return true
	}
	return false
}
