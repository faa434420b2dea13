package ledger

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"wicket/station"
	"wicket/store/sqldb"
)

// ticketPageSpan is how many consecutive ticket numbers ScanTickets reads at once.
const ticketPageSpan = 2000

// ticketSelectList selects a ticket t and its last change c, for ticketFields.
var ticketSelectList = qualifyColumns("t", ticketColumns) + ", " + qualifyNullableMetadata("c") +
	", COALESCE(c.refunded, 0), COALESCE(c.fee, 0)"

// joinLastChange returns the join of a ticket t with its last change c, if it has one.
func joinLastChange(tables tableSet) string {
	return " LEFT JOIN " + tables.changes + " c" + primaryKeyHint + "ON c.number = t.number AND c.version = t.version"
}

func selectTickets(tables tableSet, condition string) string {
	return "SELECT " + ticketSelectList + " FROM " + tables.tickets + " t" + joinLastChange(tables) +
		" WHERE " + condition
}

func ticketFields(ticket *station.Ticket) []any {
	return slices.Concat(
		[]any{
			&ticket.Number, &ticket.Order, &ticket.Departure, &ticket.Legs.From, &ticket.Legs.To, &ticket.Seat,
			timeScanner{&ticket.Departs}, &ticket.Trip, &ticket.Route, &ticket.Carrier, &ticket.From, &ticket.To,
			&ticket.FareType, &ticket.Fare, &ticket.TaxRate, &ticket.Name, &ticket.MaskedID,
			digestScanner{&ticket.PassengerIDHash}, &ticket.Replaces, &ticket.State, &ticket.Version,
		},
		metadataFields(&ticket.Sold),
		metadataFields(&ticket.Changed.Metadata),
		[]any{&ticket.Changed.Refunded, &ticket.Changed.Fee},
	)
}

// queryTickets returns the live and archived tickets t that meet condition, in order of number.
// None of them departs before firstDate, which may be zero.
func queryTickets(
	ctx context.Context, db sqldb.Querier, firstDate station.Date, condition string, args ...any,
) ([]station.Ticket, error) {
	buildQuery := func(tables tableSet) string { return selectTickets(tables, condition) }
	tickets, err := guardByDate(firstDate).queryAll(ctx, db, ticketFields, buildQuery, args...)
	if err != nil {
		return nil, fmt.Errorf("read tickets: %w", err)
	}
	slices.SortFunc(tickets, func(a, b station.Ticket) int { return cmp.Compare(a.Number, b.Number) })
	return tickets, nil
}

// ListDepartureTickets returns every ticket of departure, in any state.
func (l *Ledger) ListDepartureTickets(ctx context.Context, departure station.DepartureID) ([]station.Ticket, error) {
	return queryTickets(ctx, l.reader, departure.Date(), "t.departure = ?", departure)
}

// ScanTickets yields every ticket in order of number. It reads a page at a time, so its memory use is constant.
func (l *Ledger) ScanTickets(ctx context.Context) iter.Seq2[station.Ticket, error] {
	return func(yield func(station.Ticket, error) bool) {
		var lastNumber station.TicketNumber
		for {
			page, err := l.queryPreferringReplica(ctx, func(db sqldb.Querier) ([]station.Ticket, error) {
				return readTicketPage(ctx, db, lastNumber)
			})
			if err != nil {
				yield(station.Ticket{}, err)
				return
			}
			if len(page) == 0 {
				return
			}
			for _, ticket := range page {
				if !yield(ticket, nil) {
					return
				}
			}
			lastNumber = page[len(page)-1].Number
		}
	}
}

// readTicketPage returns the tickets of ticketPageSpan numbers, from the first ticket above after.
func readTicketPage(ctx context.Context, db sqldb.Querier, after station.TicketNumber) ([]station.Ticket, error) {
	minimums, args := unionWithArchive(func(tables tableSet) string {
		return "SELECT MIN(number) AS number FROM " + tables.tickets + " WHERE number > ?"
	}, after)
	first, err := sqldb.QueryValue[station.TicketNumber](ctx, db,
		"SELECT COALESCE(MIN(number), 0) FROM ("+minimums+") firsts", args...)
	if err != nil {
		return nil, fmt.Errorf("find the next ticket: %w", err)
	}
	if first == 0 {
		return nil, nil
	}
	return queryTickets(ctx, db, 0, "t.number BETWEEN ? AND ?", first, first+ticketPageSpan-1)
}

// FindSalesDayBefore returns the latest business day before date on which a ticket was sold, or zero.
func (l *Ledger) FindSalesDayBefore(ctx context.Context, date station.Date) (station.Date, error) {
	const query = "SELECT COALESCE(MAX(day), 0) FROM tickets WHERE day < ?"
	day, err := sqldb.QueryValue[station.Date](ctx, l.reader, query, date)
	return day, wrapError("find the previous sales day", err)
}
