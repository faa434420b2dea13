package station

// ListPersonalDataKeys returns the JSON keys of an entry that identify a buyer or a passenger, so that a store can
// search encoded entries for them. Ticket.PassengerIDHash is not listed, because it is only set with MaskedID.
func ListPersonalDataKeys() []string { return []string{"name", "phone", "masked_id"} }

// FindUnexpiredRide returns the service date of one of the order's tickets that is not earlier than before.
// An order's personal data is retained until it has no such ticket, so retention runs from its last ride.
func (o Order) FindUnexpiredRide(before Date) (date Date, found bool) {
	for _, ticket := range o.Tickets {
		if date := ticket.Departure.Date(); date >= before {
			return date, true
		}
	}
	return 0, false
}
