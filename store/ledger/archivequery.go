package ledger

import (
	"slices"

	"wicket/station"
)

// tableSet names the tables that hold orders. An order is either in liveTables or in archiveTables, with all
// of its tickets, changes, extras and payments. The tables that reject duplicates are never archived: entries, numbers,
// seats, riders, codes and collections.
type tableSet struct{ orders, tickets, changes, payments, extras, extraChanges string }

var (
	liveTables    = tableSet{"orders", "tickets", "changes", "payments", "extras", "extra_changes"}
	archiveTables = tableSet{
		"cold_orders", "cold_tickets", "cold_changes", "cold_payments", "cold_extras", "cold_extra_changes",
	}
)

// queryBuilder returns the text of a query on tables.
type queryBuilder func(tables tableSet) string

// lockArchive keeps orders from moving into or out of the archive until its transaction ends.
var lockArchive = newStatement("UPDATE fences SET mark = mark WHERE terminal = ?", station.SystemTerminalID)

// unionWithArchive returns the union of a query on liveTables and on archiveTables, and its arguments. The query must
// not end in ORDER BY or LIMIT. The union is one statement, so it finds an order exactly once even while that moves.
func unionWithArchive(build queryBuilder, args ...any) (string, []any) {
	liveQuery := build(liveTables)
	archiveQuery := build(archiveTables)
	if archiveQuery == liveQuery { // It reads no table that has an archive.
		return liveQuery, args
	}
	return liveQuery + " UNION ALL " + archiveQuery, slices.Concat(args, args)
}

// buildNotExists returns the condition that a query has no row in liveTables or in archiveTables.
func buildNotExists(build queryBuilder) string {
	return "NOT EXISTS (" + build(liveTables) + ") AND NOT EXISTS (" + build(archiveTables) + ")"
}
