package storagetest

import (
	"context"
	"slices"

	"wicket/station"
	"wicket/station/storage"
)

// SaveLocalRecords implements storage.LocalRecordStore, without a recorded call.
func (j *Journal) SaveLocalRecords(_ context.Context, records ...station.Record) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	for _, record := range records {
		isReplaced := newRangeFilter(storage.NewSingleRecordRange(record.Kind, record.ID))
		j.localRecords = append(slices.DeleteFunc(j.localRecords, isReplaced), record)
	}
	return nil
}

// ListLocalRecords implements storage.LocalRecordStore, without a recorded call.
func (j *Journal) ListLocalRecords(_ context.Context, recordRange station.RecordRange) ([]station.Record, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return filterValues(j.localRecords, newRangeFilter(recordRange)), nil
}

// DeleteLocalRecords implements storage.LocalRecordStore, without a recorded call.
func (j *Journal) DeleteLocalRecords(_ context.Context, recordRange station.RecordRange) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.localRecords = slices.DeleteFunc(j.localRecords, newRangeFilter(recordRange))
	return nil
}

func newRangeFilter(r station.RecordRange) func(station.Record) bool {
	return func(record station.Record) bool {
		return record.Kind == r.Kind && record.ID >= r.From && (r.Until == "" || record.ID < r.Until)
	}
}
