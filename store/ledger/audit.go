package ledger

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"

	"wicket/station"
	"wicket/store/sqldb"
)

// ListAuditFindings returns up to limit rows that fail check.
// from and through are business days or ticket numbers, depending on check.
func (l *Ledger) ListAuditFindings(
	ctx context.Context, check station.AuditCheck, from, through int64, limit int,
) ([]station.AuditFinding, error) {
	query, err := buildAuditQuery(check)
	if err != nil {
		return nil, err
	}
	rangeCount := strings.Count(query, "?") / 2
	args := append(slices.Repeat([]any{from, through}, rangeCount), limit)
	fields := func(finding *station.AuditFinding) []any {
		return []any{&finding.Ticket, &finding.Other, &finding.Terminal, &finding.Amount}
	}
	findings, err := sqldb.QueryAll(ctx, l.reader, fields, query+" LIMIT ?", args...)
	return findings, wrapError("run audit check "+string(check), err)
}

// ListDays returns, in order, every business day that has rows and every service date that has a claim.
func (l *Ledger) ListDays(ctx context.Context) ([]station.Date, error) {
	query, _ := unionWithArchive(func(tables tableSet) string {
		return "SELECT DISTINCT day FROM " + tables.tickets +
			" UNION SELECT DISTINCT day FROM " + tables.changes +
			" UNION SELECT DISTINCT day FROM " + tables.payments
	})
	businessDays, err := sqldb.QueryColumn[station.Date](ctx, l.reader, query)
	if err != nil {
		return nil, fmt.Errorf("list business days: %w", err)
	}
	serviceDates, err := l.listClaimDates(ctx)
	if err != nil {
		return nil, err
	}
	days := append(businessDays, serviceDates...)
	slices.Sort(days)
	return slices.Compact(days), nil
}

// listClaimDates returns the service dates that have a claim. It seeks to each date, to avoid a scan of seats.
func (l *Ledger) listClaimDates(ctx context.Context) ([]station.Date, error) {
	var dates []station.Date
	var lowestID station.DepartureID
	for {
		departure, err := sqldb.QueryValue[station.DepartureID](ctx, l.reader,
			"SELECT COALESCE(MIN(departure), 0) FROM seats WHERE departure >= ?", lowestID)
		if err != nil {
			return nil, fmt.Errorf("list the dates of claims: %w", err)
		}
		if departure == 0 {
			return dates, nil
		}
		dates = append(dates, departure.Date())
		lowestID = station.NewDepartureID(departure.Date()+1, 0)
	}
}

// GetDayTotals returns how many tickets were issued on day, the range of their numbers, and the sum of day's payments.
func (l *Ledger) GetDayTotals(
	ctx context.Context, day station.Date,
) (ticketCount int, numbers station.NumberRange, net station.Money, err error) {
	totals, args := unionWithArchive(func(tables tableSet) string {
		return "SELECT COUNT(*) AS tickets, MIN(number) AS lowest, MAX(number) AS highest," +
			" (SELECT SUM(amount) FROM " + tables.payments + " WHERE day = ?) AS net" +
			" FROM " + tables.tickets + " WHERE day = ?"
	}, day, day)
	query := "SELECT SUM(tickets), COALESCE(MIN(lowest), 1), COALESCE(MAX(highest), 0), COALESCE(SUM(net), 0)" +
		" FROM (" + totals + ") totals"
	err = l.reader.QueryRowContext(ctx, query, args...).Scan(&ticketCount, &numbers.First, &numbers.Last, &net)
	return ticketCount, numbers, net, wrapError("read day totals", err)
}

// GetSequenceStatus returns the position of the sequence of ticket numbers.
func (l *Ledger) GetSequenceStatus(ctx context.Context) (station.SequenceStatus, error) {
	const query = "SELECT first_number, swept, (" + selectHighestAllocated + ")," +
		" (SELECT COALESCE(MAX(number), 0) FROM numbers), (SELECT COALESCE(MAX(number), 0) FROM tickets)" +
		" FROM meta, sweep"
	var status station.SequenceStatus
	var highestRegistered, highestOnTicket station.TicketNumber
	err := l.reader.QueryRowContext(ctx, query).
		Scan(&status.First, &status.Swept, &status.HighestAllocated, &highestRegistered, &highestOnTicket)
	status.Highest = max(highestRegistered, highestOnTicket)
	return status, wrapError("read sequence status", err)
}

// ListUnissued yields, in order, the register's rows within numbers that are reserved or skipped.
func (l *Ledger) ListUnissued(ctx context.Context, numbers station.NumberRange) iter.Seq2[station.NumberRecord, error] {
	const query = "SELECT number, state, terminal, COALESCE(reason, '') FROM numbers" +
		" WHERE number BETWEEN ? AND ? AND state <> " + numberIssued + " ORDER BY number"
	fields := func(record *station.NumberRecord) []any {
		return []any{&record.Number, &record.State, &record.Terminal, &record.Reason}
	}
	return func(yield func(station.NumberRecord, error) bool) {
		for record, err := range sqldb.ScanRows(ctx, l.reader, fields, query, numbers.First, numbers.Last) {
			if !yield(record, wrapError("list unissued numbers", err)) {
				return
			}
		}
	}
}
