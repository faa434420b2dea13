package ledger

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"wicket/station"
	"wicket/store/sqldb"
)

// maxTailDigits is the exponent of the highest power of ten that fits an int64.
const maxTailDigits = 18

// orderSearch is the SELECT for the IDs of the orders that match one station.OrderQuery. The query's most
// selective field decides the driving table, whose index is in order of ID. The other fields become filters.
type orderSearch struct {
	drivingTable string // has the alias s
	idColumn     string
	conditions   []string
	args         []any // of conditions, then of the LIMIT
}

// buildOrderSearches returns the search for query in the live tables, and the
// one in the archive, unless query reads only tables that are never archived.
func buildOrderSearches(query station.OrderQuery) []*orderSearch {
	live := buildOrderSearch(liveTables, query)
	archive := buildOrderSearch(archiveTables, query)
	if live.drivingTable == archive.drivingTable && slices.Equal(live.conditions, archive.conditions) {
		return []*orderSearch{live}
	}
	switch guard, hasGuard := findLookupGuard(query); {
	case hasGuard:
		archive.addGuard(guard)
	case live.drivingTable == archive.drivingTable:
		archive.addGuard(
			archiveGuard{condition: "NOT EXISTS (SELECT 1 FROM orders x WHERE x.id = " + live.idColumn + ")"},
		)
	}
	return []*orderSearch{live, archive}
}

// findLookupGuard returns the guard of a query that names an order or a ticket, or is limited to recent ones.
func findLookupGuard(query station.OrderQuery) (guard archiveGuard, hasGuard bool) {
	switch {
	case query.ID != 0:
		return guardByOrders(query.ID), true
	case query.Ticket != 0:
		return guardByTickets(query.Ticket), true
	case query.Departure != 0:
		return guardByDate(query.Departure.Date()), true
	case query.Since != 0:
		const maxDaysBehindUTC = 2 // by the time zone and the start of the business day
		return guardByDate(station.NewDate(query.Since.Time()).Add(-maxDaysBehindUTC)), true
	}
	return archiveGuard{}, false
}

func buildOrderSearch(tables tableSet, query station.OrderQuery) *orderSearch {
	search := &orderSearch{}
	tail, _ := strconv.ParseInt(query.Tail, 10, 64)
	search.addIndexedFields(tables, query, tail)
	if query.Carrier != "" {
		search.requireRow(tables.tickets, "carrier = ?", query.Carrier)
	}
	id := search.idColumn
	if query.ID != 0 {
		search.addCondition(id+" = ?", query.ID)
	}
	if query.Tail != "" {
		modulus := int64(math.Pow10(min(len(query.Tail), maxTailDigits)))
		search.addCondition(id+" % ? = ?", modulus, tail)
	}
	if query.Seller != "" {
		search.addCondition("(SELECT x.seller FROM "+tables.orders+" x WHERE x.id = "+id+") = ?", query.Seller)
	}
	if query.Before != 0 {
		search.addCondition(id+" < ?", query.Before)
	}
	search.addCondition(id+" >= ?", query.Since)
	search.args = append(search.args, query.Limit)
	return search
}

// addIndexedFields adds the indexed fields of query, most selective first.
// It leaves the driving table unset if only query.Carrier can provide one.
func (s *orderSearch) addIndexedFields(tables tableSet, query station.OrderQuery, tail int64) {
	if query.ID != 0 {
		s.setDrivingTable(tables.orders, "s.id")
	}
	if query.Ticket != 0 {
		s.requireRow(tables.tickets, "number = ?", query.Ticket)
	}
	if query.Code != "" {
		s.requireRow("codes", "code = ?", query.Code)
	}
	if query.Phone != "" {
		s.requireRow("order_terms", "term = ?", formatPhoneTerm(query.Phone))
	}
	if query.Name != "" {
		s.requireRow("order_terms", "term = ?", formatNameTerm(query.Name))
	}
	s.addClerkFields(tables, query)
	if s.drivingTable != "" {
		return
	}
	switch {
	case query.Tail != "":
		s.setDrivingTable(tables.orders, "s.id")
		s.addCondition("s.tail = ?", tail%tailModulus)
	case query.Carrier == "":
		s.setDrivingTable(tables.orders, "s.id")
	}
}

// addClerkFields sets the driving table from the one field of a clerk's search that query may have.
// A derived table's arguments come first in s.args, as they do in the statement.
func (s *orderSearch) addClerkFields(tables tableSet, query station.OrderQuery) {
	switch {
	case len(query.NameWords) > 0:
		table, args := buildWordMatches(query.NameWords, query.Since)
		s.setDrivingTable(table, "s.order_id")
		s.args = args
	case len(query.PhoneForms) > 0:
		terms := make([]string, len(query.PhoneForms))
		for index, digits := range query.PhoneForms {
			terms[index] = formatPhoneTerm(digits)
		}
		inList, args := sqldb.BuildInList(terms)
		s.setDrivingTable("order_terms", "s.order_id")
		s.addCondition("s.term IN "+inList, args...)
	case !query.PassengerID.IsZero():
		s.setDrivingTable(
			"(SELECT t.order_id FROM riders r JOIN tickets t ON t.number = r.number WHERE r.rider = ?)",
			"s.order_id",
		)
		s.args = []any{query.PassengerID[:]}
	case query.Reference != "":
		s.requireRow("order_terms", "term = ?", formatReferenceTerm(query.Reference))
	case query.Departure != 0:
		s.requireRow(tables.tickets, "departure = ?", query.Departure)
	}
}

// buildWordMatches returns a derived table of the orders from since on that have a word with each of prefixes.
// It reads one range of the index for each prefix.
func buildWordMatches(prefixes []string, since station.OrderID) (table string, args []any) {
	var members []string
	for index, prefix := range prefixes {
		members = append(members, "SELECT order_id, "+strconv.Itoa(index)+" AS word FROM order_terms"+
			" WHERE term >= ? AND term < ? AND order_id >= ?")
		// Only ASCII letters and digits can follow a prefix, because a Chinese character is a whole word.
		args = append(args, wordTermPrefix+prefix, wordTermPrefix+prefix+"~", since)
	}
	return "(SELECT order_id FROM (" + strings.Join(members, " UNION ALL ") + ") w" +
		" GROUP BY order_id HAVING COUNT(DISTINCT word) = " + strconv.Itoa(len(prefixes)) + ")", args
}

func (s *orderSearch) setDrivingTable(table, idColumn string) {
	s.drivingTable = table
	s.idColumn = idColumn
}

// requireRow requires the order to have a row in table that meets condition.
// table becomes the driving table if there is none yet.
func (s *orderSearch) requireRow(table, condition string, arg any) {
	if s.drivingTable == "" {
		s.setDrivingTable(table, "s.order_id")
		s.addCondition("s."+condition, arg)
		return
	}
	s.addCondition("EXISTS (SELECT 1 FROM "+table+" x WHERE x.order_id = "+s.idColumn+" AND x."+condition+")", arg)
}

func (s *orderSearch) addCondition(condition string, args ...any) {
	s.conditions = append(s.conditions, condition)
	s.args = append(s.args, args...)
}

// addGuard adds the first condition, which the server evaluates before those that read the archive.
func (s *orderSearch) addGuard(guard archiveGuard) {
	s.conditions = slices.Insert(s.conditions, 0, guard.condition)
	s.args = slices.Concat(guard.args, s.args)
}

// buildSQL returns the SELECT of queryIndex, which labels its rows in a union, and the orders' IDs.
func (s *orderSearch) buildSQL(queryIndex int) string {
	return "SELECT DISTINCT " + strconv.Itoa(queryIndex) + ", " + s.idColumn + " FROM " + s.drivingTable + " s" +
		" WHERE " + strings.Join(s.conditions, " AND ") + " ORDER BY " + s.idColumn + " DESC LIMIT ?"
}
