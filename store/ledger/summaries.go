package ledger

import (
	"context"
	"fmt"

	"wicket/station"
	"wicket/station/report"
	"wicket/station/storage"
	"wicket/store/sqldb"
)

// ListSummaries returns the stored summaries of period by day. Day 0 has the position up to which they are complete.
func (s snapshot) ListSummaries(ctx context.Context, period report.Period) (map[station.Date][]byte, error) {
	type summaryRow struct {
		day  station.Date
		body []byte
	}
	fields := func(row *summaryRow) []any { return []any{&row.day, &row.body} }
	const query = "SELECT day, body FROM summaries WHERE day = 0 OR day BETWEEN ? AND ?"
	rows, err := sqldb.QueryAll(ctx, s.db, fields, query, listPeriodArgs(period)...)
	if err != nil {
		return nil, fmt.Errorf("list summaries: %w", err)
	}
	bodiesByDay := make(map[station.Date][]byte, len(rows))
	for _, row := range rows {
		bodiesByDay[row.day] = row.body
	}
	return bodiesByDay, nil
}

// GetFirstDay returns the earliest day with a ticket outside the archive, or zero.
func (s snapshot) GetFirstDay(ctx context.Context) (station.Date, error) {
	day, err := sqldb.QueryValue[station.Date](ctx, s.db, "SELECT COALESCE(MIN(day), 0) FROM tickets")
	return day, wrapError("find the first sales day", err)
}

// SaveSummaries applies change. It returns storage.ErrVersionMismatch
// if the stored position is no longer change.FromPosition.
func (l *Ledger) SaveSummaries(ctx context.Context, change report.SummaryChange) error {
	const insertSummary = "INSERT INTO summaries (day, body) VALUES (?, ?)"
	setPosition := newStatement("UPDATE summaries SET body = CASE WHEN body = ? THEN ? END WHERE day = 0",
		change.FromPosition, change.ToPosition)
	if change.FromPosition == nil {
		setPosition = newStatement(insertSummary, 0, change.ToPosition)
	}
	statements := []statement{setPosition.rejectWith(storage.ErrVersionMismatch)}
	if change.DeleteAll {
		statements = append(statements, newStatement("DELETE FROM summaries WHERE day <> 0"))
	}
	for _, day := range change.DeleteDays {
		statements = append(statements, newStatement("DELETE FROM summaries WHERE day = ? AND day <> 0", day))
	}
	for day, body := range change.Upserts {
		statements = append(statements, newStatement(insertSummary, day, body).rejectWith(storage.ErrVersionMismatch))
	}
	return wrapError("save summaries", l.commitStepwise(ctx, statements...))
}
