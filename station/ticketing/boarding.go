package ticketing

import (
	"wicket/station"
	"wicket/station/catalog"
)

// BoardRequest asks whether a ticket may get on.
type BoardRequest struct {
	station.Actor
	Code      string              // a scanned pass, or a ticket's number
	Departure station.DepartureID // the bus at this gate, if the gate says
}

// GateScan is a ticket as a gate sees it.
type GateScan struct {
	// Ticket has only what Code says, and so no From, if neither the ledger nor the journal has it.
	Ticket       station.Ticket
	IsFromLedger bool
	Code         catalog.TicketCode
	Station      station.StopID      // empty at a terminal without a station
	Departure    station.DepartureID // zero unless the gate is set to one bus
}

// BuildBoarding returns the draft that boards the scanned ticket, if it may board there and then.
func BuildBoarding(snapshot *catalog.Catalog, scan GateScan, metadata station.Metadata) (Draft, error) {
	if err := checkBoarding(snapshot, scan, metadata.At); err != nil {
		return Draft{}, err
	}
	ticket := scan.Ticket
	ticket.State = station.TicketBoarded
	entry := station.NewEntry(station.KindBoard, metadata)
	entry.OrderID = ticket.Order
	entry.AddChange(ticket, 0, 0)
	if !scan.IsFromLedger {
		entry.Changes[0].Ticket.Version = 0 // Zero matches any issued ticket.
	}
	return Draft{Entry: entry, SkipLedger: !scan.IsFromLedger}, nil
}

// BuildUnboarding returns the draft that undoes the boarding of ticket, if a supervisor has approved that.
func BuildUnboarding(snapshot *catalog.Catalog, ticket station.Ticket, metadata station.Metadata) (Draft, error) {
	number := ticket.Number.String()
	switch {
	case ticket.State == station.TicketIssued:
		return Draft{}, station.Errorf(station.CodeWrongState,
			"the ledger has no boarding of ticket %s; if a gate scanned it offline, wait until that gate has synced",
			number)
	case ticket.State != station.TicketBoarded:
		return Draft{}, CheckIssued(snapshot, ticket)
	case metadata.Approver == "":
		return Draft{}, station.Errorf(station.CodeNeedsApproval,
			"only a supervisor can undo the boarding of ticket %s", number)
	}
	entry := station.NewEntry(station.KindUnboard, metadata)
	entry.OrderID = ticket.Order
	entry.AuditEvent = station.AuditEvent{
		Action:  string(station.KindUnboard),
		Subject: number,
		Detail:  snapshot.FormatTime(ticket.Changed.At) + " " + snapshot.Terminal(ticket.Changed.Terminal).Name,
	}
	ticket.State = station.TicketIssued
	ticket.PassengerIDHash = station.Digest{} // Boarding kept the ID's row, so the ledger must not insert it again.
	entry.AddChange(ticket, 0, 0)
	return Draft{Entry: entry}, nil
}
