package query

import (
	"context"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/storage"
	"wicket/station/ticketing"
)

const (
	// searchPageSize limits the orders from each inexact interpretation of a search.
	searchPageSize = 50
	// maxSearchWords limits the words of a name that a search uses.
	maxSearchWords = 6
	// A search by trip covers maxSearchedDepartures, from tripSearchPast before now.
	maxSearchedDepartures = 5
	tripSearchPast        = 3 * time.Hour
	// minOrderID keeps a short number from being read as an order ID, whose time is in the bits above these.
	minOrderID = 1 << 32
)

// Search finds orders by whatever a passenger can offer: a scanned code, a ticket number, an order
// ID or its last digits, a pickup code, a phone number, part of a name, an ID number, a payment's reference or a
// trip. Exact matches come first.
func (s *Service) Search(ctx context.Context, text string) ([]station.Order, error) {
	var matches []station.Order
	var firstErr error
	hasExactMatch := false
	isMatched := map[station.OrderID]bool{}
	filters := s.buildSearchFilters(text)
	for _, filter := range filters {
		orders, err := s.FindOrders(ctx, filter)
		hasExactMatch = hasExactMatch || (isExact(filter) && len(orders) > 0)
		// A ticket's number may also be the tail of an archived order's ID, whose shard may be down.
		if firstErr == nil && (!hasExactMatch || station.GetErrorCode(err) != station.CodeBusy) {
			firstErr = err
		}
		for _, order := range orders {
			// The index does not say whether the words belong to one person.
			if !isMatched[order.ID] && (filter.NameWords == nil || order.HasName(filter.NameWords)) {
				isMatched[order.ID] = true
				matches = append(matches, order)
			}
		}
	}
	if station.GetErrorCode(firstErr) != station.CodeNeedsLedger {
		return matches, firstErr
	}
	if inexact := slices.DeleteFunc(filters, isExact); len(matches) == 0 && len(inexact) > 0 {
		var err error
		matches, err = s.searchStation(ctx, inexact)
		if err != nil {
			return nil, err
		}
	}
	if len(matches) == 0 {
		return nil, firstErr
	}
	return matches, nil // A journal had them.
}

// buildSearchFilters returns a filter for each thing that text could be.
func (s *Service) buildSearchFilters(text string) []station.OrderQuery {
	text = station.NormalizeWidth(text)
	if code, err := s.Catalog().ParseTicketCode(text); err == nil {
		return []station.OrderQuery{{Ticket: code.Number}}
	}
	var filters []station.OrderQuery
	if number, err := station.ParseTicketNumber(text); err == nil {
		filters = append(filters, station.OrderQuery{Ticket: number})
	} else if id, err := station.ParseOrderID(text); err == nil && id > minOrderID {
		filters = append(filters, station.OrderQuery{ID: id})
	}
	since := station.NewOrderID(s.Now().AddDate(0, -station.SearchMonths, 0), 0)
	if digits, err := station.ParsePhone(text); err == nil {
		if len(digits) == station.PickupCodeDigits {
			filters = append(filters, station.OrderQuery{Code: station.PickupCode(digits)})
		}
		filters = append(filters,
			station.OrderQuery{PhoneForms: station.ListPhoneForms(digits), Since: since, Limit: searchPageSize},
			station.OrderQuery{Tail: digits, Since: since, Limit: searchPageSize})
	}
	return slices.Concat(filters, s.buildTextFilters(text, since), s.buildTripFilters(text))
}

// buildTextFilters returns the filters for text as a payment's reference, an ID number and a name.
func (s *Service) buildTextFilters(text string, since station.OrderID) []station.OrderQuery {
	name := station.NormalizeName(text)
	if name == "" || utf8.RuneCountInString(name) > station.MaxNameLength {
		return nil
	}
	filters := []station.OrderQuery{{Reference: name}}
	if strings.ContainsFunc(name, unicode.IsDigit) {
		filters = append(filters, station.OrderQuery{PassengerID: ticketing.HashPassengerID(s.Catalog().Group, text)})
	}
	if strings.ContainsFunc(name, unicode.IsLetter) {
		filters = append(filters, station.OrderQuery{Name: name})
		// A single letter would read a large part of the index.
		words := slices.DeleteFunc(station.SplitNameWords(name), func(word string) bool { return len(word) == 1 })
		if len(words) > 0 {
			filters = append(filters, station.OrderQuery{NameWords: words[:min(len(words), maxSearchWords)]})
		}
	}
	for index := range filters {
		filters[index].Since = since
		filters[index].Limit = searchPageSize
	}
	return filters
}

// buildTripFilters returns a filter for each of the next departures whose trip is called text, such as "K102" or
// "K102 08:55". They are those of this terminal's station, if it has one.
func (s *Service) buildTripFilters(text string) []station.OrderQuery {
	snapshot := s.Catalog()
	from := s.Now().Add(-tripSearchPast)
	var departures []*station.Departure
	if origin := s.client.Terminal.Station; origin != "" {
		departures = catalog.SortDepartures(snapshot.ListDeparturesFrom(origin, from, from.AddDate(0, 0, 1)))
	} else {
		departures = snapshot.ListDepartures(snapshot.BusinessDay(s.Now()))
	}
	var filters []station.OrderQuery
	for _, departure := range departures {
		if len(filters) < maxSearchedDepartures && departure.MatchesName(text) {
			filters = append(filters, station.OrderQuery{Departure: departure.ID})
		}
	}
	return filters
}

// ListShiftOrders returns the newest orders that this terminal sold in shift, as its journal has them.
func (s *Service) ListShiftOrders(ctx context.Context, shift station.ShiftID) ([]station.Order, error) {
	const maxScannedEntries = 40 * searchPageSize
	// A change follows its sale, so the reverse scan has collected an order's changes when it reaches the sale.
	histories := map[station.OrderID]orderHistory{}
	var orders []station.Order
	entryCount := 0
	for record, err := range s.client.Journal.ScanReverse(ctx, storage.JournalFilter{}) {
		if err != nil {
			return nil, station.WrapError("list the shift's sales", err)
		}
		entryCount++
		if station.ShiftID(record.Seq) < shift || len(orders) == searchPageSize || entryCount > maxScannedEntries {
			break
		}
		if !s.isKnownEffective(ctx, record) {
			continue
		}
		history := slices.Insert(histories[record.OrderID], 0, record.Entry)
		histories[record.OrderID] = history
		if record.Order != nil && record.Shift == shift {
			orders = append(orders, history.buildOrder())
		}
	}
	return orders, nil
}

// isKnownEffective reports whether record is an order's entry that counts. The journal marks an entry as committed only
// with its next write, so a pending sale counts if the ledger has its order.
func (s *Service) isKnownEffective(ctx context.Context, record storage.JournalRecord) bool {
	if record.State != storage.StatePending || record.Order == nil {
		return record.State.IsEffective() && record.OrderID != 0
	}
	orders, err := s.orders.FindOrders(ctx, station.OrderQuery{ID: record.OrderID, Limit: 1})
	return err == nil && len(orders) > 0
}
