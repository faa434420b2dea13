package query

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"wicket/station"
	"wicket/station/peer"
	"wicket/station/storage"
)

const (
	// peerSearchTimeout allows a peer to scan its whole journal.
	peerSearchTimeout = 3 * time.Second
	// maxSearchedSales is how many of a journal's newest sales a search by name, phone or tail reads: two days' worth.
	maxSearchedSales = 4000
)

const orderSearchRoute peer.Route[[]station.OrderQuery, []orderHistory] = "orders/search"

// ServePeers lets other terminals find the orders that were sold here, and a departure's tickets.
func (s *Service) ServePeers() {
	s.client.Peers.Handle(orderSearchRoute,
		func(ctx context.Context, _ station.Terminal, filters []station.OrderQuery) ([]orderHistory, error) {
			return s.searchJournal(ctx, filters)
		})
	s.client.Peers.Handle(departureEntriesRoute,
		func(ctx context.Context, _ station.Terminal, id station.DepartureID) ([]*station.Entry, error) {
			return s.listDepartureEntries(ctx, id)
		})
}

// FindUnsyncedOrder returns the order with filter's ID or ticket number from this terminal's journal,
// or else from that of a reachable terminal. The order's ID is zero if there is none.
func (s *Service) FindUnsyncedOrder(ctx context.Context, filter station.OrderQuery) (station.Order, error) {
	order, _, err := s.FindJournalOrder(ctx, filter)
	if err != nil || order.ID != 0 {
		return order, err
	}
	filters := []station.OrderQuery{filter}
	nearby := s.client.ListNearbyPeers()
	orders := s.searchPeers(ctx, nearby, filters)
	if len(orders) == 0 {
		orders = s.searchPeers(ctx, s.listRemotePeers(nearby), filters)
	}
	if len(orders) == 0 {
		return station.Order{}, nil
	}
	return orders[0], nil
}

// searchStation returns, newest first, the recent orders of this station's journals that match one of filters.
func (s *Service) searchStation(ctx context.Context, filters []station.OrderQuery) ([]station.Order, error) {
	histories, err := s.searchJournal(ctx, filters)
	if err != nil {
		return nil, err
	}
	orders := append(buildOrders(histories), s.searchPeers(ctx, s.client.ListNearbyPeers(), filters)...)
	slices.SortFunc(orders, func(a, b station.Order) int { return cmp.Compare(b.ID, a.ID) })
	return orders[:min(len(orders), searchPageSize)], nil
}

// listRemotePeers returns the terminals that are believed to be reachable and are not among nearby.
func (s *Service) listRemotePeers(nearby []station.TerminalID) []station.TerminalID {
	if s.client.Terminal.ID == 0 {
		return nil
	}
	isRemote := func(terminal station.Terminal) bool { return !slices.Contains(nearby, terminal.ID) }
	return s.client.Peers.ListReachable(isRemote)
}

// callRunningPeers returns the responses of those of terminals that answer request on route. It probes them first,
// so that one that is off costs a probe's timeout and not a search's.
func (s *Service) callRunningPeers[Request, Response any](
	ctx context.Context, terminals []station.TerminalID, route peer.Route[Request, Response], request Request,
) map[station.TerminalID]Response {
	if len(terminals) == 0 {
		return nil
	}
	var running []station.TerminalID
	for terminal := range s.client.Peers.Probe(ctx, terminals) {
		running = append(running, terminal)
	}
	ctx, cancel := context.WithTimeout(ctx, peerSearchTimeout)
	defer cancel()
	return s.client.Peers.CallAll(ctx, running, route, request)
}

func (s *Service) searchPeers(
	ctx context.Context, terminals []station.TerminalID, filters []station.OrderQuery,
) []station.Order {
	var orders []station.Order
	for _, found := range s.callRunningPeers(ctx, terminals, orderSearchRoute, filters) {
		orders = append(orders, buildOrders(found)...)
	}
	return orders
}

// orderHistory is the effective entries of one order in one journal, oldest first. The first is its sale.
type orderHistory []*station.Entry

func (h orderHistory) buildOrder() (order station.Order) {
	for _, entry := range h {
		entry.ApplyTo(&order)
	}
	return order
}

func buildOrders(histories []orderHistory) []station.Order {
	orders := make([]station.Order, len(histories))
	for i, history := range histories {
		orders[i] = history.buildOrder()
	}
	return orders
}

// searchJournal returns the orders that were sold here and match one of filters.
func (s *Service) searchJournal(ctx context.Context, filters []station.OrderQuery) ([]orderHistory, error) {
	exactFilters, err := s.resolveInexactFilters(ctx, filters)
	if err != nil {
		return nil, err
	}
	var histories []orderHistory
	for _, filter := range exactFilters {
		history, _, err := s.findOrderHistory(ctx, filter)
		if err != nil {
			return nil, err
		}
		if history != nil {
			histories = append(histories, history)
		}
	}
	return histories, nil
}

// resolveInexactFilters returns the exact ones of filters, and one by ID for each recent sale that matches another.
func (s *Service) resolveInexactFilters(
	ctx context.Context, filters []station.OrderQuery,
) ([]station.OrderQuery, error) {
	exact := slices.DeleteFunc(slices.Clone(filters), func(filter station.OrderQuery) bool { return !isExact(filter) })
	if len(exact) == len(filters) {
		return exact, nil
	}
	saleCount := 0
	for record, err := range s.client.Journal.ScanReverse(ctx, storage.JournalFilter{IssuesTickets: true}) {
		if err != nil {
			return nil, station.WrapError("search the journal", err)
		}
		isMatch := func(filter station.OrderQuery) bool { return matchesSale(filter, record.Entry) }
		if record.State.IsEffective() && record.Order != nil && slices.ContainsFunc(filters, isMatch) {
			exact = append(exact, station.OrderQuery{ID: record.OrderID})
		}
		saleCount++
		if saleCount == maxSearchedSales || len(exact) >= searchPageSize {
			break
		}
	}
	return exact, nil
}

func isExact(filter station.OrderQuery) bool { return filter.ID != 0 || filter.Ticket != 0 }

// matchesSale reports whether sale has what filter, which is not exact, searches for.
func matchesSale(filter station.OrderQuery, sale *station.Entry) bool {
	hasName := func(ticket station.Ticket) bool { return station.NormalizeName(ticket.Name) == filter.Name }
	switch {
	case filter.Name != "":
		return station.NormalizeName(sale.Order.Buyer.Name) == filter.Name || slices.ContainsFunc(sale.Tickets, hasName)
	case len(filter.NameWords) > 0:
		return station.Order{Buyer: sale.Order.Buyer, Tickets: sale.Tickets}.HasName(filter.NameWords)
	case len(filter.PhoneForms) > 0:
		return slices.Contains(filter.PhoneForms, sale.Order.Buyer.Phone)
	case filter.Reference != "":
		return slices.ContainsFunc(sale.Payments, func(payment station.Payment) bool {
			return station.NormalizeName(payment.Reference) == filter.Reference
		})
	case !filter.PassengerID.IsZero() || filter.Departure != 0:
		return slices.ContainsFunc(sale.Tickets, filter.MatchesTicket)
	case filter.Phone != "":
		return sale.Order.Buyer.Phone == filter.Phone
	case len(filter.Tail) >= station.TailDigits:
		return strings.HasSuffix(sale.OrderID.String(), filter.Tail)
	}
	return false
}
