package journal

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"
	"unicode"

	"wicket/station"
	"wicket/station/storage"
	"wicket/store/sqldb"
)

// ListRecords returns the given ranges of the catalog's copy, or all of it if none is given.
// If some records are corrupt, it returns the others with a *storage.CorruptRecordsError.
func (j *Journal) ListRecords(
	ctx context.Context, ranges ...station.RecordRange,
) (records []station.Record, version station.CatalogVersion, err error) {
	var corruptKinds []station.RecordKind
	err = sqldb.RunInTransaction(ctx, j.db.Reader, nil, func(tx *sql.Tx) (err error) {
		version, err = readCatalogVersion(ctx, tx)
		if err != nil {
			return err
		}
		records, corruptKinds, err = readRecords(ctx, tx, ranges)
		return err
	})
	switch {
	case err != nil:
		return nil, version, fmt.Errorf("read the journal's catalog: %w", err)
	case len(corruptKinds) > 0:
		return records, version, &storage.CorruptRecordsError{Kinds: corruptKinds}
	}
	return records, version, nil
}

func readCatalogVersion(ctx context.Context, tx *sql.Tx) (station.CatalogVersion, error) {
	var version station.CatalogVersion
	err := tx.QueryRowContext(ctx, "SELECT revision, epoch FROM head").Scan(&version.Revision, &version.Epoch)
	return version, station.WrapError("read catalog version", err)
}

// recordRow is a row of buildRecordQuery.
type recordRow struct {
	station.Record
	checksum any // nil in a row of format 1
}

func (r *recordRow) fields() []any { return []any{&r.Kind, &r.ID, &r.Revision, &r.Body, &r.checksum} }

func (r *recordRow) isIntact() bool {
	if r.checksum == nil {
		return len(r.Body) == 0 || r.Kind == station.RecordTimetable || json.Valid(r.Body)
	}
	return r.checksum == checksumRecord(r.Record)
}

func checksumRecord(record station.Record) int64 {
	header := crc32.ChecksumIEEE(fmt.Appendf(nil, "%q %q %d", record.Kind, record.ID, record.Revision))
	return int64(crc32.Update(header, crc32.IEEETable, record.Body))
}

func buildRecordQuery(ranges []station.RecordRange) (query string, args []any) {
	const selectRecords = "SELECT COALESCE(kind, ''), COALESCE(id, ''), CAST(COALESCE(revision, 0) AS INTEGER)," +
		" body, checksum FROM records"
	if len(ranges) == 0 {
		return selectRecords, nil
	}
	var queries []string
	for _, recordRange := range ranges {
		queries = append(queries, selectRecords+" WHERE kind = ? AND id >= ? AND id < ?")
		args = append(args, recordRange.Kind, recordRange.From, cmp.Or(recordRange.Until, string(unicode.MaxRune)))
	}
	return strings.Join(queries, " UNION ALL "), args
}

// readRecords returns the intact records in ranges, and the kinds of the corrupt ones.
func readRecords(
	ctx context.Context, tx *sql.Tx, ranges []station.RecordRange,
) (records []station.Record, corruptKinds []station.RecordKind, err error) {
	query, args := buildRecordQuery(ranges)
	for row, err := range sqldb.ScanRows(ctx, tx, (*recordRow).fields, query, args...) {
		switch {
		case err != nil:
			return nil, nil, fmt.Errorf("read records: %w", err)
		case row.isIntact():
			records = append(records, row.Record)
		case !slices.Contains(corruptKinds, row.Kind):
			corruptKinds = append(corruptKinds, row.Kind)
		}
	}
	return records, corruptKinds, nil
}

// SaveRecords updates the catalog's copy, or replaces it if the epoch has changed. It ignores a version
// that is not newer than the copy's, because commands that run beside the selling process save too.
func (j *Journal) SaveRecords(ctx context.Context, records []station.Record, version station.CatalogVersion) error {
	return j.writeRecords(ctx, records, version, false)
}

// ReplaceRecords replaces a corrupt copy with records, the whole catalog, unless the copy is newer than version.
func (j *Journal) ReplaceRecords(ctx context.Context, records []station.Record, version station.CatalogVersion) error {
	return j.writeRecords(ctx, records, version, true)
}

func (j *Journal) writeRecords(
	ctx context.Context, records []station.Record, version station.CatalogVersion, replaceAll bool,
) error {
	err := sqldb.RunInTransaction(ctx, j.db.Writer, nil, func(tx *sql.Tx) error {
		stored, err := readCatalogVersion(ctx, tx)
		if err != nil {
			return err
		}
		if stored.Revision > version.Revision || stored.Revision == version.Revision && !replaceAll {
			return nil
		}
		if replaceAll || stored.Epoch != version.Epoch {
			if _, err := tx.ExecContext(ctx, buildRecordDelete(replaceAll)); err != nil {
				return err
			}
		}
		for _, record := range records {
			_, err := tx.ExecContext(ctx, "INSERT OR REPLACE INTO records VALUES (?, ?, ?, ?, ?)",
				record.Kind, record.ID, record.Revision, record.Body, checksumRecord(record))
			if err != nil {
				return err
			}
		}
		_, err = tx.ExecContext(ctx, "UPDATE head SET revision = ?, epoch = ?", version.Revision, version.Epoch)
		return err
	})
	return station.WrapError("save the journal's catalog", err)
}

// buildRecordDelete returns the statement that empties the copy. Unless the copy isCorrupt it keeps the statements,
// which never change, and which this journal may be the last to have after a restore of the ledger.
func buildRecordDelete(isCorrupt bool) string {
	if isCorrupt {
		return "DELETE FROM records"
	}
	return fmt.Sprintf("DELETE FROM records WHERE COALESCE(kind, '') NOT IN ('%s', '%s', '%s')",
		station.RecordStatement, station.RecordStatementLines, station.RecordStatementClosing)
}
