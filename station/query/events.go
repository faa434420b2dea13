package query

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"wicket/station"
	"wicket/station/storage"
)

// Event is something that happened to an order.
type Event struct {
	Terminal station.TerminalID // with Seq, it identifies the event permanently
	Seq      station.Seq
	Kind     station.EntryKind
	At       time.Time
	Tickets  []station.TicketNumber // that it issued or changed
	Order    station.Order          // as it is now
	// Notice is nil unless Kind is station.KindDepartureChange.
	Notice *station.DepartureNotice

	// Writer and CommitSeq are the position of the event's commit in a cursor.
	Writer    station.TerminalID
	CommitSeq station.CommitSeq

	Payments  []station.Payment // negative where money goes back; none for a carrier
	SettledBy Settler           // empty if no party takes or pays money
}

// FormatID returns the event's ID in the API.
func (e *Event) FormatID() string { return fmt.Sprintf("%d-%d", e.Terminal, e.Seq) }

// EventPage is a page of the feed. It may be empty although More is true.
type EventPage struct {
	Events []Event
	Cursor station.Cursor
	More   bool
}

// ListEvents returns the events after a cursor that match filter. A page ends with a
// whole commit, so it can exceed limit by up to station.MaxBatchSize.
func (s *Service) ListEvents(
	ctx context.Context, filter storage.EventFilter, after station.Cursor, limit int,
) (EventPage, error) {
	entries, hasMore, err := s.listCommitsAfter(ctx, filter, after)
	if err != nil {
		return EventPage{}, station.ToUserError(err)
	}
	page := EventPage{Cursor: station.Cursor{}, More: hasMore}
	maps.Copy(page.Cursor, after)
	var matches []storage.CommittedEntry
	for _, entry := range entries {
		if len(matches) >= limit && page.Cursor[entry.Writer] != entry.CommitSeq {
			page.More = true
			break
		}
		page.Cursor[entry.Writer] = entry.CommitSeq
		if entry.MatchesFilter {
			matches = append(matches, entry)
		}
	}
	// The caller presents a notice's tickets with the cached catalog, which must not be older than the notice.
	if slices.ContainsFunc(matches, func(entry storage.CommittedEntry) bool { return entry.Body != nil }) {
		if err := s.RefreshCatalog(ctx); err != nil {
			return EventPage{}, station.ToUserError(err)
		}
	}
	page.Events, err = s.buildEvents(ctx, filter, matches)
	return page, station.ToUserError(err)
}

// GetLatestCursor returns the cursor that follows every event so far.
func (s *Service) GetLatestCursor(ctx context.Context) (station.Cursor, error) {
	cursor, err := s.events.GetCommitSeqs(ctx)
	return cursor, station.ToUserError(err)
}

// listCommitsAfter returns whole commits in the order of their CommitSeq, which approximates their time. It reads a
// bounded number of entries from each writer, so that a page costs the same however large the ledger is.
func (s *Service) listCommitsAfter(
	ctx context.Context, filter storage.EventFilter, after station.Cursor,
) (entries []storage.CommittedEntry, hasMore bool, err error) {
	const scanLimit = 2 * station.MaxBatchSize // more than any one commit has
	latestSeqs, err := s.events.GetCommitSeqs(ctx)
	if err != nil {
		return nil, false, station.WrapError("read the commit sequences", err)
	}
	firstIncomplete := station.CommitSeq(math.MaxInt64)
	for writer, latest := range latestSeqs {
		if latest <= after[writer] {
			continue
		}
		writerEntries, err := s.events.ListCommittedEntries(ctx, filter, writer, after[writer], scanLimit)
		if err != nil {
			return nil, false, station.WrapError("list the committed entries", err)
		}
		if len(writerEntries) == scanLimit { // The last commit may be truncated.
			firstIncomplete = min(firstIncomplete, writerEntries[scanLimit-1].CommitSeq)
			hasMore = true
		}
		entries = append(entries, writerEntries...)
	}
	// A commit that is newer than latestSeqs may depend on one of a writer that was skipped or read earlier.
	entries = slices.DeleteFunc(entries, func(entry storage.CommittedEntry) bool {
		return entry.CommitSeq >= firstIncomplete || entry.CommitSeq > latestSeqs[entry.Writer]
	})
	slices.SortFunc(entries, func(a, b storage.CommittedEntry) int {
		return cmp.Or(cmp.Compare(a.CommitSeq, b.CommitSeq), cmp.Compare(a.Writer, b.Writer), cmp.Compare(a.Seq, b.Seq))
	})
	return entries, hasMore, nil
}

// buildEvents returns the event of each of entries that concerns a ticket or an extra which filter may see.
func (s *Service) buildEvents(
	ctx context.Context, filter storage.EventFilter, entries []storage.CommittedEntry,
) ([]Event, error) {
	if len(entries) == 0 {
		return nil, nil
	}
	ids := make([]station.OrderID, len(entries))
	for i, entry := range entries {
		ids[i] = entry.Order
	}
	orders, changes, err := s.events.ListOrderHistories(ctx, ids)
	if err != nil {
		return nil, station.WrapError("list the orders' histories", err)
	}
	var payments map[storage.EntryRef]storage.EntryPayments
	if filter.Carrier == "" {
		payments, err = s.events.ListChangePayments(ctx, ids)
		if err != nil {
			return nil, station.WrapError("list the payments", err)
		}
	}
	ordersByID := map[station.OrderID]station.Order{}
	for _, order := range orders {
		ordersByID[order.ID] = order
	}
	changesByTicket := map[station.TicketNumber][]storage.TicketChangeRecord{}
	for _, change := range changes {
		changesByTicket[change.Number] = append(changesByTicket[change.Number], change)
	}
	var events []Event
	for _, entry := range entries {
		event := newEvent(filter.Carrier, entry, ordersByID[entry.Order], changesByTicket)
		if !event.At.IsZero() {
			event.setPayments(payments)
			events = append(events, event)
		}
	}
	return events, nil
}

// newEvent returns the event of entry. If carrier is not empty, it has only the tickets that are or were its own.
func newEvent(
	carrier string, entry storage.CommittedEntry, order station.Order,
	changesByTicket map[station.TicketNumber][]storage.TicketChangeRecord,
) Event {
	isFromEntry := func(change storage.TicketChangeRecord) bool {
		return change.Terminal == entry.Terminal && change.Seq == entry.Seq
	}
	isMoveFromCarrier := func(change storage.TicketChangeRecord) bool {
		return change.MovedFrom == carrier && (entry.Kind == station.KindSale || isFromEntry(change))
	}
	event := Event{Terminal: entry.Terminal, Seq: entry.Seq, Kind: entry.Kind, Order: order}
	event.Writer = entry.Writer
	event.CommitSeq = entry.CommitSeq
	if entry.Body != nil {
		event.Notice = entry.Body.Notice
	}
	for _, ticket := range order.Tickets {
		changes := changesByTicket[ticket.Number]
		if carrier != "" && ticket.Carrier != carrier && !slices.ContainsFunc(changes, isMoveFromCarrier) {
			continue
		}
		changes = append(slices.Clip(changes), newChangeRecord(ticket.Sold), newChangeRecord(order.Collected))
		if event.Notice != nil && slices.Contains(event.Notice.Tickets, ticket.Number) {
			changes = append(changes, newChangeRecord(entry.Body.Metadata))
		}
		if index := slices.IndexFunc(changes, isFromEntry); index >= 0 {
			event.At = changes[index].At
			event.Tickets = append(event.Tickets, ticket.Number)
		}
	}
	if carrier != "" {
		event.Order = order.FilterForCarrier(carrier)
	}
	for _, extra := range event.Order.Extras { // An entry may sell or end extras alone.
		for _, change := range []storage.TicketChangeRecord{newChangeRecord(extra.Sold), newChangeRecord(extra.Ended)} {
			if isFromEntry(change) {
				event.At = change.At
			}
		}
	}
	return event
}

func newChangeRecord(metadata station.Metadata) storage.TicketChangeRecord {
	return storage.TicketChangeRecord{Terminal: metadata.Terminal, Seq: metadata.Seq, At: metadata.At}
}
