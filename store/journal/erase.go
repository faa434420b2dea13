package journal

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"wicket/station"
	"wicket/station/storage"
	"wicket/store/sqldb"
)

// erasePageSize keeps each transaction of ErasePersonalData short, so that sales can commit in between.
const erasePageSize = 200

// ErasePersonalData anonymises the entries whose rides were all earlier than before.
// It skips an entry that the ledger may still lack.
func (j *Journal) ErasePersonalData(ctx context.Context, before station.Date) error {
	// The query only preselects by creation time, with a day's margin for the time zone. AnonymiseIfExpired decides.
	cutoffUnix := before.Add(1).At(0, time.UTC).Unix()
	source := "entries e CROSS JOIN states s ON s.seq = e.seq WHERE e.seq > ? AND e.at < ? AND s.state >= ?" +
		" AND " + buildPersonalDataCondition() + " ORDER BY e.seq"
	var lastSeq station.Seq
	for {
		candidates := j.scanEntries(ctx, source, lastSeq, cutoffUnix, storage.StateUnacknowledged)
		page, err := collectEntries(candidates, erasePageSize)
		if err != nil {
			return err
		}
		if len(page) == 0 {
			return j.eraseCorruptEntries(ctx, cutoffUnix)
		}
		lastSeq = page[len(page)-1].Seq
		if err := j.anonymiseExpired(ctx, page, before); err != nil {
			return fmt.Errorf("anonymise journal entries: %w", err)
		}
	}
}

// buildPersonalDataCondition returns the SQL condition that e.body has a key of personal data.
func buildPersonalDataCondition() string {
	var conditions []string
	for _, key := range station.ListPersonalDataKeys() {
		conditions = append(conditions, `instr(e.body, '"`+key+`":')`)
	}
	return "(" + strings.Join(conditions, " OR ") + ")"
}

// anonymiseExpired rewrites those of records whose rides were all earlier than before, in one transaction.
func (j *Journal) anonymiseExpired(ctx context.Context, records []storage.JournalRecord, before station.Date) error {
	return sqldb.RunInTransaction(ctx, j.db.Writer, nil, func(tx *sql.Tx) error {
		for _, record := range records {
			if !record.AnonymiseIfExpired(before) {
				continue
			}
			body, err := json.Marshal(record.Entry)
			if err != nil {
				return fmt.Errorf("encode entry %d: %w", record.Seq, err)
			}
			_, err = tx.ExecContext(ctx, "UPDATE entries SET body = ?, checksum = ? WHERE seq = ?",
				string(body), checksumEntry(body), record.Seq)
			if err != nil {
				return fmt.Errorf("update entry %d: %w", record.Seq, err)
			}
		}
		return nil
	})
}

// eraseCorruptEntries clears the bodies of the closed corrupt entries that were
// created before cutoffUnix. It goes by creation time, because their rides cannot be read.
func (j *Journal) eraseCorruptEntries(ctx context.Context, cutoffUnix int64) error {
	seqs, err := sqldb.QueryColumn[station.Seq](ctx, j.db.Reader,
		"SELECT seq FROM states WHERE state = ?", storage.StateQuarantined)
	if err != nil {
		return fmt.Errorf("list quarantined entries: %w", err)
	}
	seqs = append(seqs, j.listCorruptSeqs()...)
	if len(seqs) == 0 {
		return nil
	}
	const query = `UPDATE entries SET body = '', is_stock = 0, checksum = 0
		WHERE seq IN (SELECT value FROM json_each(?)) AND at < ? AND body <> ''
		AND (SELECT state FROM states s WHERE s.seq = entries.seq) >= ?`
	_, err = j.db.Writer.ExecContext(ctx, query, encodeJSONArray(seqs), cutoffUnix, storage.StateUnacknowledged)
	return station.WrapError("erase corrupt entries", err)
}
