package storagetest

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"
	"sync"

	"wicket/station"
	"wicket/station/storage"
)

// Journal is an in-memory storage.Journal. A write that has returned counts as durable.
// It is safe for concurrent use.
type Journal struct {
	storage.Journal // nil; it supplies the methods that are not implemented

	script *Script

	mu             sync.Mutex
	entries        map[station.Seq]storage.JournalRecord
	status         storage.JournalStatus
	resources      station.ReservedResources
	catalogRecords []station.Record
	localRecords   []station.Record
	catalogVersion station.CatalogVersion
}

func newJournal(script *Script) *Journal {
	return &Journal{script: script, entries: map[station.Seq]storage.JournalRecord{}}
}

// ListWrites returns the recorded calls of Write on all journals of the group, whatever their result.
func (j *Journal) ListWrites() [][]storage.JournalWrite {
	return j.script.listArguments[[]storage.JournalWrite](JournalWrite)
}

// GetRecord returns the durable record at seq. Its State is storage.StateNew if there is none.
func (j *Journal) GetRecord(seq station.Seq) storage.JournalRecord {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.entries[seq]
}

// Write implements storage.Journal.
func (j *Journal) Write(ctx context.Context, writes []storage.JournalWrite) error {
	return j.script.Call(ctx, JournalWrite, slices.Clone(writes), func() error {
		j.mu.Lock()
		defer j.mu.Unlock()
		for _, write := range writes {
			j.applyWrite(write)
		}
		return nil
	})
}

func (j *Journal) applyWrite(write storage.JournalWrite) {
	j.resources.Numbers = append(removeAll(j.resources.Numbers, write.Spent.Numbers), write.Gained.Numbers...)
	j.resources.Seats = append(removeAll(j.resources.Seats, write.Spent.Seats), write.Gained.Seats...)
	seq := write.Entry.Seq
	record, exists := j.entries[seq]
	switch {
	case write.Append:
		record.Entry = new(*write.Entry)
	case !exists:
		return
	}
	record.State = write.State
	record.CommitSeq = write.CommitSeq
	j.entries[seq] = record
	j.status.LastSeq = max(j.status.LastSeq, seq)
	j.status.Confirmed = max(j.status.Confirmed, write.CommitSeq)
}

// filterRecords returns the records that match, in order.
func (j *Journal) filterRecords(isMatch func(storage.JournalRecord) bool) []storage.JournalRecord {
	j.mu.Lock()
	defer j.mu.Unlock()
	compareSeqs := func(a, b storage.JournalRecord) int { return cmp.Compare(a.Seq, b.Seq) }
	return filterValues(slices.SortedFunc(maps.Values(j.entries), compareSeqs), isMatch)
}

// GetStatus implements storage.Journal.
func (j *Journal) GetStatus(context.Context) (storage.JournalStatus, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.status, nil
}

// GetReservedResources implements storage.Journal.
func (j *Journal) GetReservedResources(context.Context) (station.ReservedResources, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return j.resources, nil
}

// FindByKey implements storage.Journal.
func (j *Journal) FindByKey(_ context.Context, key station.Digest) (storage.JournalRecord, error) {
	records := j.filterRecords(func(record storage.JournalRecord) bool {
		return record.Key == key && record.State != storage.StateRejected
	})
	if len(records) == 0 {
		return storage.JournalRecord{}, nil
	}
	return records[len(records)-1], nil
}

// ListByState implements storage.Journal.
func (j *Journal) ListByState(
	_ context.Context, after station.Seq, limit int, states ...storage.EntryState,
) ([]storage.JournalRecord, error) {
	records := j.filterRecords(func(record storage.JournalRecord) bool {
		return record.Seq > after && slices.Contains(states, record.State)
	})
	if limit >= 0 && limit < len(records) {
		records = records[:limit]
	}
	return records, nil
}

// CountUnsynced implements storage.Journal.
func (j *Journal) CountUnsynced(context.Context) (int, error) {
	return len(j.filterRecords(func(record storage.JournalRecord) bool {
		return record.State <= storage.StateSent && record.Kind != station.KindStock
	})), nil
}

// ScanReverse implements storage.Journal, for filters by Order and IssuesTickets only.
func (j *Journal) ScanReverse(_ context.Context, filter storage.JournalFilter) iter.Seq2[storage.JournalRecord, error] {
	records := j.filterRecords(func(record storage.JournalRecord) bool {
		return record.Kind != station.KindStock &&
			(filter.Order == 0 || filter.Order == record.OrderID) &&
			(!filter.IssuesTickets || len(record.Tickets) > 0)
	})
	return func(yield func(storage.JournalRecord, error) bool) {
		for _, record := range slices.Backward(records) {
			if !yield(record, nil) {
				return
			}
		}
	}
}

// MarkAsCopy implements storage.Journal.
func (j *Journal) MarkAsCopy(context.Context) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.status.IsCopy = true
	return nil
}

// DetectLoss implements storage.Journal. This journal never loses an entry.
func (j *Journal) DetectLoss(context.Context, station.TerminalID, func(storage.Truncation) error) error {
	return nil
}

// ListCorruptEntries implements storage.Journal. This journal has none.
func (j *Journal) ListCorruptEntries(context.Context) ([]storage.CorruptEntry, error) {
	return nil, nil
}

// ListRecords implements storage.Journal. It ignores the ranges, and returns every record.
func (j *Journal) ListRecords(
	context.Context, ...station.RecordRange,
) ([]station.Record, station.CatalogVersion, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	return slices.Clone(j.catalogRecords), j.catalogVersion, nil
}

// SaveRecords implements storage.Journal. It appends records, so the newest with each ID is applied last.
func (j *Journal) SaveRecords(_ context.Context, records []station.Record, version station.CatalogVersion) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.catalogRecords = append(j.catalogRecords, records...)
	j.catalogVersion = version
	return nil
}
