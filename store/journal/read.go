package journal

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"

	"wicket/station"
	"wicket/station/storage"
	"wicket/store/sqldb"
)

const (
	// selectEntries needs a FROM clause that joins entries e and states s.
	selectEntries = "SELECT s.seq, e.body, CAST(COALESCE(s.state, 0) AS INTEGER)," +
		" CAST(COALESCE(s.mark, 0) AS INTEGER), e.checksum, " + isValidEntry + " AND " + isValidState + " FROM "
	// openEntries is the FROM and WHERE clauses for the entries in an open state.
	openEntries = "states s INDEXED BY open_states CROSS JOIN entries e ON e.seq = s.seq" +
		" WHERE s.state < " + firstClosedState
)

// entryRow is a row of selectEntries. Scanning it succeeds whatever types a corrupt row has.
type entryRow struct {
	seq           station.Seq
	body          []byte
	state         storage.EntryState
	commitSeq     station.CommitSeq
	checksum      any // nil in a row of format 1
	hasValidTypes bool
}

func (r *entryRow) fields() []any {
	return []any{&r.seq, &r.body, &r.state, &r.commitSeq, &r.checksum, &r.hasValidTypes}
}

func (r *entryRow) decode() (record storage.JournalRecord, isIntact bool) {
	if !r.hasValidTypes {
		return storage.JournalRecord{}, false
	}
	entry := &station.Entry{}
	if err := json.Unmarshal(r.body, entry); err != nil || entry.Seq != r.seq {
		return storage.JournalRecord{}, false
	}
	record = storage.JournalRecord{Entry: entry, State: r.state, CommitSeq: r.commitSeq}
	if r.checksum == nil {
		return record, entry.IsValidFormat1()
	}
	return record, r.checksum == checksumEntry(r.body)
}

// scanEntries yields the entries of the query selectEntries+source.
// It skips corrupt entries, and records them for ListCorruptEntries.
func (j *Journal) scanEntries(ctx context.Context, source string, args ...any) iter.Seq2[storage.JournalRecord, error] {
	return func(yield func(storage.JournalRecord, error) bool) {
		for row, err := range sqldb.ScanRows(ctx, j.db.Reader, (*entryRow).fields, selectEntries+source, args...) {
			if err != nil {
				yield(storage.JournalRecord{}, fmt.Errorf("read journal entries: %w", err))
				return
			}
			if row.state == storage.StateQuarantined {
				continue
			}
			record, isIntact := row.decode()
			if !isIntact {
				j.corruptSeqs.Store(row.seq, nil)
				continue
			}
			if !yield(record, nil) {
				return
			}
		}
	}
}

// collectEntries returns the first limit of records, or all if limit is negative.
// A LIMIT in SQL would count the corrupt rows too.
func collectEntries(records iter.Seq2[storage.JournalRecord, error], limit int) ([]storage.JournalRecord, error) {
	var page []storage.JournalRecord
	for record, err := range records {
		if err != nil {
			return nil, err
		}
		page = append(page, record)
		if len(page) == limit {
			break
		}
	}
	return page, nil
}

// encodeJSONArray encodes values for json_each, which takes any number of them as one argument.
func encodeJSONArray[T ~int | ~int64](values []T) string {
	encoded, _ := json.Marshal(values) // Integers always encode.
	return string(encoded)
}

// ListByState returns, in order, up to limit entries above after that are in one
// of states, which must be open states. A negative limit means no limit.
func (j *Journal) ListByState(
	ctx context.Context, after station.Seq, limit int, states ...storage.EntryState,
) ([]storage.JournalRecord, error) {
	const source = openEntries + " AND s.seq > ? AND s.state IN (SELECT value FROM json_each(?)) ORDER BY s.seq"
	return collectEntries(j.scanEntries(ctx, source, after, encodeJSONArray(states)), limit)
}

// CountUnsynced counts the entries that the ledger may lack, except those of station.KindStock.
func (j *Journal) CountUnsynced(ctx context.Context) (int, error) {
	const query = "SELECT COUNT(*) FROM " + openEntries + " AND s.state < ? AND NOT e.is_stock"
	count, err := sqldb.QueryValue[int](ctx, j.db.Reader, query, storage.StateUnacknowledged)
	return count, station.WrapError("count unsynced entries", err)
}

// ScanSentAfter yields, in order, the entries that were committed after commitSeq, and those in storage.StateSent.
func (j *Journal) ScanSentAfter(
	ctx context.Context, commitSeq station.CommitSeq,
) iter.Seq2[storage.JournalRecord, error] {
	const source = "states s CROSS JOIN entries e ON e.seq = s.seq" +
		" WHERE s.mark > ? AND s.state BETWEEN ? AND ? OR s.state = ? ORDER BY s.seq"
	return j.scanEntries(ctx, source, commitSeq, storage.StateUnacknowledged, storage.StateReverted, storage.StateSent)
}

// ScanReverse yields the entries that match filter, newest first, except those of station.KindStock.
func (j *Journal) ScanReverse(
	ctx context.Context, filter storage.JournalFilter,
) iter.Seq2[storage.JournalRecord, error] {
	const source = "entries e CROSS JOIN states s ON s.seq = e.seq" +
		" WHERE NOT e.is_stock AND instr(e.body, ?) > 0 ORDER BY e.seq DESC"
	return j.scanEntries(ctx, source, encodeFilter(filter))
}

// encodeFilter returns the text that the JSON body of every entry that matches filter contains.
func encodeFilter(filter storage.JournalFilter) string {
	switch {
	case filter.Order != 0:
		return `"order_id":"` + filter.Order.String() + `"`
	case filter.Ticket != 0:
		return `"number":"` + filter.Ticket.String() + `"`
	case filter.Departure != 0:
		return `"departure":"` + filter.Departure.String() + `"`
	case filter.Action != "":
		return `"action":"` + filter.Action + `"`
	case filter.IssuesTickets:
		return `"tickets":`
	}
	return ""
}
