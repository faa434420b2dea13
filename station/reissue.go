package station

// IsReissueOf reports whether t took the place of the lost ticket original, which is on the same ride.
// An exchange is always for another ride.
func (t Ticket) IsReissueOf(original Ticket) bool {
	return t.Replaces == original.Number && t.Departure == original.Departure && t.Legs == original.Legs
}

// IsReissue reports whether the entry gives lost tickets new numbers.
func (e *Entry) IsReissue() bool {
	return e.Kind == KindExchange && len(e.Tickets) > 0 && len(e.Changes) > 0 &&
		e.Tickets[0].IsReissueOf(e.Changes[0].Ticket)
}
