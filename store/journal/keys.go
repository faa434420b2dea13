package journal

import (
	"context"
	"encoding/binary"
	"fmt"
	"maps"
	"sync"

	"wicket/station"
	"wicket/station/storage"
	"wicket/store/sqldb"
)

// keyIndex maps the prefix of an idempotency key to the newest entry that has it. It is in memory, at about
// 30 bytes an entry, because an index of random keys on disk would cost one more page write for each sale.
// Only the selling process uses it, and no other process appends entries.
type keyIndex struct {
	mu         sync.RWMutex
	newestSeqs map[int64]station.Seq // nil until load
}

// getKeyPrefix returns the first 8 bytes of key, as stored in states.key. It is zero for an entry without a key.
func getKeyPrefix(key station.Digest) int64 { return int64(binary.BigEndian.Uint64(key[:])) }

// findNewest returns zero if no entry's key has prefix.
func (k *keyIndex) findNewest(prefix int64) station.Seq {
	k.mu.RLock()
	defer k.mu.RUnlock()
	return k.newestSeqs[prefix]
}

func (k *keyIndex) addAll(newestSeqs map[int64]station.Seq) {
	k.mu.Lock()
	defer k.mu.Unlock()
	maps.Copy(k.newestSeqs, newestSeqs)
}

// load reads the index from db, unless it is loaded already.
func (k *keyIndex) load(ctx context.Context, db sqldb.Querier) error {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.newestSeqs != nil {
		return nil
	}
	type keyRow struct{ prefix, seq int64 }
	fields := func(row *keyRow) []any { return []any{&row.prefix, &row.seq} }
	const query = "SELECT key, seq FROM states WHERE key <> 0 AND typeof(key) = 'integer' ORDER BY seq"
	rows := sqldb.ScanRows(ctx, db, fields, query)
	newestSeqs := map[int64]station.Seq{}
	for row, err := range rows {
		if err != nil {
			return fmt.Errorf("load idempotency keys: %w", err)
		}
		newestSeqs[row.prefix] = station.Seq(row.seq)
	}
	k.newestSeqs = newestSeqs
	return nil
}

// removePruned removes the keys of the entries that are older than all those in db.
func (k *keyIndex) removePruned(ctx context.Context, db sqldb.Querier) error {
	oldestSeq, err := sqldb.QueryValue[station.Seq](ctx, db, "SELECT COALESCE(MIN(seq), 0) FROM states")
	if err != nil {
		return fmt.Errorf("find the oldest entry: %w", err)
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	maps.DeleteFunc(k.newestSeqs, func(_ int64, seq station.Seq) bool { return seq < oldestSeq })
	return nil
}

// FindByKey returns the newest entry under key that was not rejected. The record's Entry is nil if there is none.
func (j *Journal) FindByKey(ctx context.Context, key station.Digest) (storage.JournalRecord, error) {
	if err := j.keys.load(ctx, j.db.Reader); err != nil {
		return storage.JournalRecord{}, err
	}
	newestSeq := j.keys.findNewest(getKeyPrefix(key))
	if newestSeq == 0 {
		return storage.JournalRecord{}, nil
	}
	// states.earlier links the entries with the same key prefix, from newest to oldest.
	const source = `(WITH RECURSIVE chain (seq) AS (SELECT ? UNION ALL SELECT earlier FROM states JOIN chain USING (seq)
		WHERE earlier < seq) SELECT seq FROM chain) c
		CROSS JOIN states s ON s.seq = c.seq CROSS JOIN entries e ON e.seq = c.seq WHERE s.state <> ?`
	for record, err := range j.scanEntries(ctx, source, newestSeq, storage.StateRejected) {
		if err != nil {
			return storage.JournalRecord{}, err
		}
		if record.Key == key {
			return record, nil
		}
	}
	return storage.JournalRecord{}, nil
}
