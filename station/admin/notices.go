package admin

import (
	"context"
	"encoding/json"
	"fmt"

	"wicket/station"
	"wicket/station/catalog"
)

// addDepartureNotices adds a KindDepartureChange entry to tx for each order whose departure the records of tx change.
// It runs for every catalog update, so no action can change a departure without an event.
func (s *Service) addDepartureNotices(ctx context.Context, snapshot *catalog.Catalog, tx *Tx) error {
	changedTickets := map[station.TicketNumber]station.Ticket{}
	for _, entry := range tx.entries {
		for _, change := range entry.Changes {
			changedTickets[change.Ticket.Number] = change.Ticket
		}
	}
	for _, record := range tx.records {
		if record.Kind != station.RecordDeparture || len(record.Body) == 0 {
			continue
		}
		updated := new(station.Departure)
		if err := json.Unmarshal(record.Body, updated); err != nil {
			return fmt.Errorf("decode departure %s: %w", record.ID, err)
		}
		previous, err := snapshot.FindDeparture(updated.ID)
		if station.GetErrorCode(err) == station.CodeNotFound { // A new departure has no tickets.
			continue
		}
		if err != nil {
			return err
		}
		if !updated.MayAffectPassengers(previous) {
			continue
		}
		tickets, err := s.client.Ledger.ListDepartureTickets(ctx, updated.ID)
		if err != nil {
			return station.WrapError("list the departure's tickets", err)
		}
		for i, ticket := range tickets {
			if changed, isChanged := changedTickets[ticket.Number]; isChanged {
				tickets[i] = changed
			}
		}
		tx.addNotices(previous, updated, tickets)
	}
	return nil
}

// addNotices adds one entry for each order that has one of tickets on a part of the departure that has changed.
func (tx *Tx) addNotices(previous, updated *station.Departure, tickets []station.Ticket) {
	noticesByOrder := map[station.OrderID]*station.DepartureNotice{}
	for _, ticket := range tickets {
		if ticket.Departure != updated.ID || !ticket.State.IsValidForTravel() {
			continue
		}
		changes := updated.ListChangesSince(previous, ticket.Legs)
		if len(changes) == 0 {
			continue
		}
		if noticesByOrder[ticket.Order] == nil {
			entry := tx.NewEntry(station.KindDepartureChange)
			entry.OrderID = ticket.Order
			entry.Approver = "" // The action's own entry logs an approval.
			entry.Notice = &station.DepartureNotice{Departure: updated.ID}
			noticesByOrder[ticket.Order] = entry.Notice
		}
		noticesByOrder[ticket.Order].AddTicket(ticket.Number, changes)
	}
}
