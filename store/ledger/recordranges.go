package ledger

import (
	"context"

	"wicket/station"
)

// ListRecordRanges returns the catalog's records in ranges. It never reads a replica.
func (l *Ledger) ListRecordRanges(ctx context.Context, ranges ...station.RecordRange) ([]station.Record, error) {
	var records []station.Record
	for _, recordRange := range ranges {
		condition := "kind = ? AND id >= ?"
		args := []any{recordRange.Kind, recordRange.From}
		if recordRange.Until != "" {
			condition += " AND id < ?"
			args = append(args, recordRange.Until)
		}
		matches, err := l.queryRecords(ctx, condition, args...)
		if err != nil {
			return nil, err
		}
		records = append(records, matches...)
	}
	return records, nil
}
