package journal

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"unicode"

	"wicket/station"
	"wicket/store/sqldb"
)

const localRecordsInRange = " FROM local_records WHERE kind = ? AND id >= ? AND id < ?"

func listRangeArgs(recordRange station.RecordRange) []any {
	return []any{recordRange.Kind, recordRange.From, cmp.Or(recordRange.Until, string(unicode.MaxRune))}
}

// SaveLocalRecords makes records durable, and replaces those with the same kind and ID.
func (j *Journal) SaveLocalRecords(ctx context.Context, records ...station.Record) error {
	err := sqldb.RunInTransaction(ctx, j.db.Writer, nil, func(tx *sql.Tx) error {
		for _, record := range records {
			_, err := tx.ExecContext(ctx, "INSERT OR REPLACE INTO local_records VALUES (?, ?, ?, ?)",
				record.Kind, record.ID, record.Body, checksumRecord(record))
			if err != nil {
				return err
			}
		}
		return nil
	})
	return station.WrapError("save local records", err)
}

// ListLocalRecords returns the intact records in recordRange.
func (j *Journal) ListLocalRecords(ctx context.Context, recordRange station.RecordRange) ([]station.Record, error) {
	const query = "SELECT kind, id, 0, body, checksum" + localRecordsInRange
	rows, err := sqldb.QueryAll(ctx, j.db.Reader, (*recordRow).fields, query, listRangeArgs(recordRange)...)
	if err != nil {
		return nil, fmt.Errorf("list local records: %w", err)
	}
	var records []station.Record
	for _, row := range rows {
		if row.isIntact() {
			records = append(records, row.Record)
		}
	}
	return records, nil
}

// DeleteLocalRecords deletes the records in recordRange.
func (j *Journal) DeleteLocalRecords(ctx context.Context, recordRange station.RecordRange) error {
	_, err := j.db.Writer.ExecContext(ctx, "DELETE"+localRecordsInRange, listRangeArgs(recordRange)...)
	return station.WrapError("delete local records", err)
}
