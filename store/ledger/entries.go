package ledger

import (
	"cmp"
	"context"
	"fmt"

	"wicket/station"
	"wicket/store/sqldb"
)

// FindEntriesByKey returns the entry that holds each of the idempotency keys, where there is one.
func (l *Ledger) FindEntriesByKey(
	ctx context.Context, keys []station.Digest,
) (map[station.Digest]*station.Entry, error) {
	keyBytes := make([][]byte, len(keys))
	for i := range keys {
		keyBytes[i] = keys[i][:]
	}
	type entryRow struct {
		header station.Entry  // has only the fields that are columns
		body   *station.Entry // nil unless Entry.NeedsStoredBody was true
	}
	fields := func(row *entryRow) []any {
		header := &row.header
		return []any{
			digestScanner{&header.Key}, digestScanner{&header.Fingerprint},
			&header.ID, &header.Kind, &header.OrderID, entryScanner{&row.body},
		}
	}
	inList, args := sqldb.BuildInList(keyBytes)
	query := "SELECT idempotency_key, request, id, kind, order_id, body FROM entries WHERE idempotency_key IN " + inList
	rows, err := sqldb.QueryAll(ctx, l.reader, fields, query, args...)
	if err != nil {
		return nil, fmt.Errorf("find entries by key: %w", err)
	}
	entries := make(map[station.Digest]*station.Entry, len(rows))
	for i := range rows {
		entry := cmp.Or(rows[i].body, &rows[i].header)
		entries[entry.Key] = entry
		if entry.Kind != station.KindSale {
			continue
		}
		orders, err := listOrders(ctx, l.reader, []station.OrderID{entry.OrderID})
		if err != nil {
			return nil, err
		}
		if len(orders) > 0 {
			entry.RestoreSale(orders[0])
		}
	}
	return entries, nil
}

// ListRequestKeys returns the idempotency keys that callers' requests hold among terminal's entries
// from firstSeq through lastSeq. It omits the keys that a terminal derives for its own events.
func (l *Ledger) ListRequestKeys(
	ctx context.Context, terminal station.TerminalID, firstSeq, lastSeq station.Seq,
) ([]station.Digest, error) {
	const query = `SELECT idempotency_key FROM entries WHERE terminal = ? AND seq BETWEEN ? AND ?
		AND idempotency_key IS NOT NULL AND kind IN (?, ?, ?, ?, ?, ?, ?)`
	rawKeys, err := sqldb.QueryColumn[[]byte](ctx, l.reader, query, terminal, firstSeq, lastSeq,
		station.KindSale, station.KindReserve, station.KindRefund, station.KindVoid,
		station.KindExchange, station.KindCollect, station.KindCancel)
	if err != nil {
		return nil, fmt.Errorf("list idempotency keys: %w", err)
	}
	keys := make([]station.Digest, len(rawKeys))
	for i, raw := range rawKeys {
		copy(keys[i][:], raw)
	}
	return keys, nil
}

// CountEntries returns how many of terminal's entries from firstSeq through lastSeq the ledger has.
func (l *Ledger) CountEntries(
	ctx context.Context, terminal station.TerminalID, firstSeq, lastSeq station.Seq,
) (int64, error) {
	count, err := sqldb.QueryValue[int64](ctx, l.reader,
		"SELECT COUNT(*) FROM entries WHERE terminal = ? AND seq BETWEEN ? AND ?", terminal, firstSeq, lastSeq)
	return count, wrapError("count entries", err)
}
