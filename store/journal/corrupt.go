package journal

import (
	"context"
	"fmt"
	"hash/crc32"
	"regexp"

	"wicket/station"
	"wicket/station/storage"
	"wicket/store/sqldb"
)

// The SQL conditions that an intact row of block, allotment, states and entries meets.
const (
	isValidNumber = "checksum IS ~number"
	isValidLeg    = "checksum IS ~(departure + seat * 1000003 + leg * 10007 + lease)" +
		" AND typeof(departure) || typeof(seat) || typeof(leg) = 'integerintegerinteger'"
	isValidState = "typeof(state) = 'integer' AND state BETWEEN " + firstState + " AND " + lastState +
		" AND typeof(mark) = 'integer' AND typeof(key) = 'integer' AND typeof(earlier) = 'integer'"
	isValidEntry = "typeof(e.at) = 'integer' AND typeof(e.is_stock) = 'integer'"
)

func checksumEntry(body []byte) int64 { return int64(crc32.ChecksumIEEE(body)) }

// repairRows deletes the corrupt rows of block and allotment. It adds to j.corruptSeqs
// the entries whose state row is corrupt, and the open entries whose body is missing.
func (j *Journal) repairRows(ctx context.Context) error {
	const deleteCorruptRows = "DELETE FROM block WHERE NOT (" + isValidNumber + ");" +
		"DELETE FROM allotment WHERE NOT (" + isValidLeg + ")"
	if _, err := j.db.Writer.ExecContext(ctx, deleteCorruptRows); err != nil {
		return fmt.Errorf("delete corrupt block and allotment rows: %w", err)
	}
	const selectCorruptSeqs = "SELECT seq FROM states WHERE NOT (" + isValidState + ")" +
		" OR state < " + firstClosedState + " AND NOT EXISTS (SELECT 1 FROM entries e WHERE e.seq = states.seq)"
	seqs, err := sqldb.QueryColumn[station.Seq](ctx, j.db.Reader, selectCorruptSeqs)
	if err != nil {
		return fmt.Errorf("check entry states: %w", err)
	}
	for _, seq := range seqs {
		j.corruptSeqs.Store(seq, nil)
	}
	return nil
}

func (j *Journal) listCorruptSeqs() []station.Seq {
	var seqs []station.Seq
	for seq := range j.corruptSeqs.Range {
		seqs = append(seqs, seq.(station.Seq))
	}
	return seqs
}

// ListCorruptEntries returns, in order, the corrupt entries that reads have skipped and that are not quarantined yet.
func (j *Journal) ListCorruptEntries(ctx context.Context) ([]storage.CorruptEntry, error) {
	seqs := j.listCorruptSeqs()
	if len(seqs) == 0 {
		return nil, nil
	}
	type corruptRow struct {
		entry storage.CorruptEntry
		body  []byte
	}
	fields := func(row *corruptRow) []any { return []any{&row.entry.Seq, &row.entry.Unsynced, &row.body} }
	const query = `SELECT seq, COALESCE(s.state < ? AND NOT e.is_stock, 0), e.body
		FROM states s LEFT JOIN entries e USING (seq)
		WHERE seq IN (SELECT value FROM json_each(?)) AND s.state IS NOT ? ORDER BY seq`
	rows, err := sqldb.QueryAll(ctx, j.db.Reader, fields, query,
		storage.StateUnacknowledged, encodeJSONArray(seqs), storage.StateQuarantined)
	if err != nil {
		return nil, fmt.Errorf("read corrupt entries: %w", err)
	}
	if len(rows) == 0 { // All of seqs have been quarantined or pruned.
		for _, seq := range seqs {
			j.corruptSeqs.Delete(seq)
		}
		return nil, nil
	}
	entries := make([]storage.CorruptEntry, len(rows))
	for i, row := range rows {
		entries[i] = row.entry
		entries[i].Numbers = extractTicketNumbers(row.body)
	}
	return entries, nil
}

var ticketNumberPattern = regexp.MustCompile(`"number":"(\d{8})"`)

// extractTicketNumbers returns the ticket numbers that can still be read in a corrupt body.
func extractTicketNumbers(body []byte) []station.TicketNumber {
	var numbers []station.TicketNumber
	for _, match := range ticketNumberPattern.FindAllSubmatch(body, -1) {
		if number, err := station.ParseTicketNumber(string(match[1])); err == nil {
			numbers = append(numbers, number)
		}
	}
	return numbers
}

// quarantineEntry puts a corrupt entry in storage.StateQuarantined.
// It restores the type of every column, so that erasure and pruning match the row.
func (w *txWriter) quarantineEntry(seq station.Seq) {
	if w.err != nil {
		return
	}
	const query = `INSERT OR REPLACE INTO states
			SELECT seq, ?2, IIF(typeof(mark) = 'integer', mark, 0), IIF(typeof(key) = 'integer', key, 0),
				IIF(typeof(earlier) = 'integer', earlier, 0) FROM states WHERE seq = ?1;
		INSERT OR REPLACE INTO entries
			SELECT ?1, IIF(typeof(at) = 'integer', at, unixepoch()), 0, COALESCE(CAST(body AS TEXT), ''), 0
			FROM (SELECT 1) LEFT JOIN entries ON seq = ?1`
	_, w.err = w.tx.ExecContext(w.ctx, query, int64(seq), int64(storage.StateQuarantined))
}
