package pos

import (
	"context"

	"wicket/station"
	"wicket/station/ticketing"
)

// LogEvent adds event to the audit log. It works offline.
func (s *Service) LogEvent(actor station.Actor, event station.AuditEvent) error {
	return s.pipeline.Enqueue(s.newEventEntry(actor, event))
}

func (s *Service) newEventEntry(actor station.Actor, event station.AuditEvent) *station.Entry {
	entry := station.NewEntry(station.KindAuditEvent, s.NewMetadata(actor))
	entry.AuditEvent = event
	return entry
}

// LogReprint logs that a copy of ticket is being printed. Only a ticket that is valid for travel can be copied.
func (s *Service) LogReprint(actor station.Actor, ticket station.Ticket) error {
	if !ticket.State.IsValidForTravel() {
		return ticketing.CheckIssued(s.Catalog(), ticket)
	}
	return s.LogEvent(actor, station.AuditEvent{Action: station.ActionReprint, Subject: ticket.Number.String()})
}

// LogPrints logs that a seller is printing tickets of an order that it sold or handed over: those in numbers, or
// if that is empty, all that are valid for travel. It works offline. A ticket's original is printed once, by the
// terminal that hands it to its passenger. Any other print is a copy.
func (s *Service) LogPrints(
	ctx context.Context, actor station.Actor, id station.OrderID, numbers []station.TicketNumber,
) ([]ticketing.Print, error) {
	unlock, err := s.keys.lockDigest(station.NewDigest(station.ActionPrint, id.String()))
	if err != nil {
		return nil, err
	}
	defer unlock()
	order, err := s.Queries.GetOrder(ctx, station.Actor{}, id)
	if err != nil {
		return nil, err
	}
	if actor.Seller != "" && actor.Seller != order.Sold.Seller && actor.Seller != order.Collected.Seller {
		return nil, station.NewOrderNotFoundError(id)
	}
	prints, err := ticketing.SelectPrints(s.Catalog(), order, numbers)
	if err != nil {
		return nil, err
	}
	for i := range prints {
		prints[i].Copy, err = s.logPrint(actor, order, prints[i].Ticket)
		if err != nil {
			return nil, err
		}
	}
	return prints, nil
}

func (s *Service) logPrint(actor station.Actor, order station.Order, ticket station.Ticket) (isCopy bool, err error) {
	handover := ticket.Sold
	if order.Pickup.Code != "" && (order.Collected.At.IsZero() || order.Collected.At.After(ticket.Sold.At)) {
		handover = order.Collected
	}
	key := station.NewDigest(station.ActionPrint, s.Terminal.Record().ID, ticket.Number.String())
	previous, err := s.pipeline.FindByKey(key)
	if err != nil {
		return false, err
	}
	wasPrintedByWindow := handover.Operator != ""
	if previous.Entry != nil || handover.Terminal != s.Terminal.ID || wasPrintedByWindow {
		return true, s.LogReprint(actor, ticket)
	}
	entry := s.newEventEntry(actor, station.AuditEvent{Action: station.ActionPrint, Subject: ticket.Number.String()})
	entry.Key = key
	entry.Supersedes = true // The ledger keeps keys for longer than the journal does.
	return false, s.pipeline.Enqueue(entry)
}
