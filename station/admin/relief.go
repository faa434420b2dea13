package admin

import "wicket/station"

// setCarrier gives the departure to the carrier called name, and clears the previous carrier's vehicle and driver.
// It reports whether the carrier has changed. An empty name changes nothing.
func (u *departureUpdate) setCarrier(actor station.Actor, name string) (hasChanged bool, err error) {
	if name == "" {
		return false, nil
	}
	carrier, err := u.catalog.ResolveCarrierName(actor, name)
	if err != nil || carrier == u.Carrier {
		return false, err
	}
	u.SetCarrier(carrier)
	u.Vehicle = ""
	u.Driver = ""
	return true, nil
}

// reassignTickets gives the departure's carrier to the tickets that have not got it with a new seat. They keep their
// seats and states. Each order gets a KindMove entry, so that its seller and both carriers have an event.
func (u *departureUpdate) reassignTickets() {
	isReseated := map[station.TicketNumber]bool{}
	for _, ticket := range u.moved {
		isReseated[ticket.Number] = true
	}
	entriesByOrder := map[station.OrderID]*station.Entry{}
	for _, ticket := range u.tickets {
		if isReseated[ticket.Number] || ticket.Carrier == u.Carrier {
			continue
		}
		entry := entriesByOrder[ticket.Order]
		if entry == nil {
			entry = u.tx.NewEntry(station.KindMove)
			entry.OrderID = ticket.Order
			entry.Approver = "" // The action's own entry logs an approval.
			entriesByOrder[ticket.Order] = entry
		}
		ticket.Carrier = u.Carrier
		ticket.PassengerIDHash = station.Digest{} // The departure is the same, so the ledger keeps the ID's row.
		entry.AddChange(ticket, 0, 0)
	}
}
