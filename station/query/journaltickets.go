package query

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"wicket/station"
	"wicket/station/peer"
	"wicket/station/storage"
)

const departureEntriesRoute peer.Route[station.DepartureID, []*station.Entry] = "departures/entries"

// ListJournalTickets returns, in order of number, the tickets of the departure id that this terminal and the reachable
// ones have sold or changed, and the names of this station's terminals that did not answer. A ticket that only a gate
// knows, from its code, has no stops, seat or fare, and its legs begin at that gate.
func (s *Service) ListJournalTickets(
	ctx context.Context, id station.DepartureID,
) (tickets []station.Ticket, unreached []string, err error) {
	snapshot := s.Catalog()
	departure, err := snapshot.FindDeparture(id)
	if err != nil {
		return nil, nil, err
	}
	entries, err := s.listDepartureEntries(ctx, id)
	if err != nil {
		return nil, nil, err
	}
	nearby := s.client.ListNearbyPeers()
	entriesByPeer := s.callRunningPeers(ctx, append(s.listRemotePeers(nearby), nearby...), departureEntriesRoute, id)
	for _, peerEntries := range entriesByPeer {
		entries = append(entries, peerEntries...)
	}
	for _, terminal := range nearby {
		if _, hasAnswered := entriesByPeer[terminal]; !hasAnswered {
			unreached = append(unreached, snapshot.Terminal(terminal).Name)
		}
	}
	slices.Sort(unreached)

	tickets = mergeTickets(id, entries)
	for i, ticket := range tickets {
		if ticket.From == "" {
			gateStation := snapshot.Terminal(ticket.Changed.Terminal).Station
			tickets[i].Legs = snapshot.GetDispatchRide(departure, gateStation).Legs
		}
	}
	return tickets, unreached, nil
}

// listDepartureEntries returns the journal's effective entries that issue or change a ticket of the departure id.
func (s *Service) listDepartureEntries(ctx context.Context, id station.DepartureID) ([]*station.Entry, error) {
	var entries []*station.Entry
	for record, err := range s.client.Journal.ScanReverse(ctx, storage.JournalFilter{Departure: id}) {
		if err != nil {
			return nil, station.WrapError("read the departure's entries", err)
		}
		if record.State.IsEffective() && len(record.Tickets)+len(record.Changes) > 0 {
			entries = append(entries, record.Entry)
		}
	}
	return entries, nil
}

// mergeTickets returns the latest state of each ticket of the departure id in entries, which may be in any order.
func mergeTickets(id station.DepartureID, entries []*station.Entry) []station.Ticket {
	byNumber := map[station.TicketNumber]station.Ticket{}
	var offlineBoardings []station.Ticket // They have no version, and apply to any issued ticket.
	for _, entry := range entries {
		receipt := entry.Receipt()
		for _, ticket := range slices.Concat(receipt.Issued, receipt.Changed) {
			switch {
			case ticket.Departure != id:
			case ticket.Version == 0:
				offlineBoardings = append(offlineBoardings, ticket)
			case ticket.Version > byNumber[ticket.Number].Version:
				byNumber[ticket.Number] = ticket
			}
		}
	}
	for _, boarding := range offlineBoardings {
		ticket, isKnown := byNumber[boarding.Number]
		switch {
		case !isKnown:
			byNumber[boarding.Number] = boarding
		case ticket.State == station.TicketIssued:
			ticket.State = boarding.State
			byNumber[ticket.Number] = ticket
		}
	}
	return slices.SortedFunc(maps.Values(byNumber), func(a, b station.Ticket) int {
		return cmp.Compare(a.Number, b.Number)
	})
}
