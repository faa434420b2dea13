package ledger

import (
	"context"
	"database/sql"
	"fmt"

	"wicket/station"
	"wicket/store/sqldb"
)

// ListPastEditions returns the IDs of all replaced timetables, in any order.
func (l *Ledger) ListPastEditions(ctx context.Context) ([]station.PastEditionID, error) {
	ids, err := sqldb.QueryColumn[station.PastEditionID](ctx, l.reader,
		"SELECT id FROM records WHERE kind = ? AND part = 0", station.RecordPastEdition)
	return ids, wrapError("list past editions", err)
}

// ReadPastEdition returns the replaced timetable with id, as Source.Encode wrote it.
func (l *Ledger) ReadPastEdition(ctx context.Context, id station.PastEditionID) ([]byte, error) {
	records, err := l.queryRecords(ctx, "kind = ? AND id = ?", station.RecordPastEdition, string(id))
	if err != nil {
		return nil, err
	}
	if len(records) == 0 {
		return nil, fmt.Errorf("read past edition %s: %w", id, sql.ErrNoRows)
	}
	return records[0].Body, nil
}
