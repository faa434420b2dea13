package query

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"wicket/station"
	"wicket/station/internal/sliceutil"
	"wicket/station/storage"
)

// FindOrders returns the orders that match filter, newest first. A filter by ID or ticket
// number also finds an order that the ledger cannot show, if it was sold here or at a terminal in reach.
func (s *Service) FindOrders(ctx context.Context, filter station.OrderQuery) ([]station.Order, error) {
	filter.Limit = min(cmp.Or(filter.Limit, station.MaxPageSize), station.MaxPageSize)
	orders, ledgerErr := s.orders.FindOrders(ctx, filter)
	isOffline := errors.Is(ledgerErr, station.ErrUnreachable)
	if len(orders) > 0 || ledgerErr != nil && !isOffline || !isExact(filter) {
		return orders, station.ToUserError(ledgerErr)
	}
	if !isOffline && s.isJournalSynced(ctx) {
		// This spares a mistyped number a scan of the journal. Read again, since an upload may have just ended.
		orders, err := s.orders.FindOrders(ctx, filter)
		return orders, station.ToUserError(err)
	}
	order, err := s.FindUnsyncedOrder(ctx, filter)
	if err != nil {
		return nil, err
	}
	if order.ID == 0 || filter.Carrier != "" {
		return nil, station.ToUserError(ledgerErr)
	}
	return []station.Order{order}, nil
}

// isJournalSynced reports whether the ledger is known to have every sale that was acknowledged here.
func (s *Service) isJournalSynced(ctx context.Context) bool {
	backlog, err := s.client.Journal.ListByState(ctx, 0, 1, storage.StateQueued, storage.StateSent)
	if err != nil || len(backlog) > 0 {
		return false
	}
	status, err := s.client.RefreshStatus(ctx)
	return err == nil && !status.Recovering
}

// FindJournalOrder rebuilds an order that was sold here, by filter's ID or ticket number and its
// seller, and returns it with the state of its sale. The order's ID is zero if there is none.
func (s *Service) FindJournalOrder(
	ctx context.Context, filter station.OrderQuery,
) (order station.Order, state storage.EntryState, err error) {
	history, state, err := s.findOrderHistory(ctx, filter)
	return history.buildOrder(), state, err
}

// findOrderHistory returns the entries from which FindJournalOrder builds its result, or nil.
func (s *Service) findOrderHistory(
	ctx context.Context, filter station.OrderQuery,
) (history orderHistory, state storage.EntryState, err error) {
	id := filter.ID
	if id == 0 {
		id, err = s.findJournalOrderID(ctx, filter.Ticket)
	}
	if err != nil || id == 0 {
		return nil, state, err
	}
	for record, err := range s.client.Journal.ScanReverse(ctx, storage.JournalFilter{Order: id}) {
		if err != nil {
			return nil, state, station.WrapError("read the order's entries", err)
		}
		if !record.State.IsEffective() {
			continue
		}
		history = append(history, record.Entry)
		if record.Order == nil {
			continue
		}
		if filter.Seller != "" && filter.Seller != record.Seller {
			break
		}
		slices.Reverse(history)
		return history, record.State, nil
	}
	return nil, state, nil
}

// findJournalOrderID returns zero if no effective entry names ticket.
func (s *Service) findJournalOrderID(ctx context.Context, ticket station.TicketNumber) (station.OrderID, error) {
	if ticket == 0 {
		return 0, nil
	}
	for record, err := range s.client.Journal.ScanReverse(ctx, storage.JournalFilter{Ticket: ticket}) {
		if err != nil {
			return 0, station.WrapError("read the ticket's entries", err)
		}
		if record.State.IsEffective() && record.OrderID != 0 {
			return record.OrderID, nil
		}
	}
	return 0, nil
}

// GetOrder returns an order. A seller sees only its own.
func (s *Service) GetOrder(ctx context.Context, actor station.Actor, id station.OrderID) (station.Order, error) {
	return s.getOrder(ctx, station.OrderQuery{ID: id, Seller: actor.Seller})
}

// GetCarrierOrder returns an order that has tickets of carrier, as that carrier may see it.
func (s *Service) GetCarrierOrder(ctx context.Context, carrier string, id station.OrderID) (station.Order, error) {
	order, err := s.getOrder(ctx, station.OrderQuery{ID: id, Carrier: carrier})
	return order.FilterForCarrier(carrier), err
}

func (s *Service) getOrder(ctx context.Context, filter station.OrderQuery) (station.Order, error) {
	if filter.ID == 0 {
		return station.Order{}, station.NewOrderNotFoundError(filter.ID)
	}
	orders, err := s.FindOrders(ctx, filter)
	if err != nil {
		return station.Order{}, err
	}
	if len(orders) == 0 {
		return station.Order{}, station.NewOrderNotFoundError(filter.ID)
	}
	return orders[0], nil
}

// GetTicket returns a ticket and its order. A seller sees only its own.
func (s *Service) GetTicket(
	ctx context.Context, actor station.Actor, number station.TicketNumber,
) (station.Ticket, station.Order, error) {
	orders, err := s.FindOrders(ctx, station.OrderQuery{Ticket: number, Seller: actor.Seller})
	if err != nil {
		return station.Ticket{}, station.Order{}, err
	}
	order := sliceutil.First(orders)
	ticket, err := order.RequireTicket(number)
	return ticket, order, err
}
