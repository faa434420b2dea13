package ledger

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"wicket/station"
)

// metadataColumns store a station.Metadata, in every table whose rows an entry creates.
const metadataColumns = "terminal, seq, at_us, day, shift, operator, seller"

// primaryKeyHint keeps MySQL from scanning a small table for a long list of keys. To SQLite it is a comment.
const primaryKeyHint = " /*! FORCE INDEX (PRIMARY) */ "

// maxInListLength keeps a list of IDs within what the engines plan well.
const maxInListLength = 500

// addMetadata appends the arguments for metadataColumns.
func (s *statement) addMetadata(metadata *station.Metadata) {
	s.addArgs(int64(metadata.Terminal), int64(metadata.Seq), metadata.At.UnixMicro(), int64(metadata.Day),
		int64(metadata.Shift), metadata.Operator, metadata.Seller)
}

// metadataFields returns the scan destinations for metadataColumns.
func metadataFields(metadata *station.Metadata) []any {
	return []any{
		&metadata.Terminal, &metadata.Seq, timeScanner{&metadata.At}, &metadata.Day,
		&metadata.Shift, &metadata.Operator, &metadata.Seller,
	}
}

// qualifyColumns prefixes each of columns, which ", " separates, with a table's alias.
func qualifyColumns(alias, columns string) string {
	return alias + "." + strings.ReplaceAll(columns, ", ", ", "+alias+".")
}

// qualifyNullableMetadata returns the metadataColumns of an outer-joined table, with zero values for a missing row.
func qualifyNullableMetadata(alias string) string {
	return fmt.Sprintf("COALESCE(%[1]s.terminal, 0), COALESCE(%[1]s.seq, 0), %[1]s.at_us, COALESCE(%[1]s.day, 0), "+
		"COALESCE(%[1]s.shift, 0), COALESCE(%[1]s.operator, ''), COALESCE(%[1]s.seller, '')", alias)
}

// timeScanner scans Unix microseconds. NULL leaves the destination unchanged.
type timeScanner struct{ destination *time.Time }

func (s timeScanner) Scan(value any) error {
	var microseconds sql.NullInt64
	if err := microseconds.Scan(value); err != nil {
		return err
	}
	if microseconds.Valid {
		*s.destination = time.UnixMicro(microseconds.Int64).UTC()
	}
	return nil
}

// durationScanner scans a number of milliseconds. NULL is zero.
type durationScanner struct{ destination *time.Duration }

func (s durationScanner) Scan(value any) error {
	var milliseconds sql.NullInt64
	if err := milliseconds.Scan(value); err != nil {
		return err
	}
	*s.destination = time.Duration(milliseconds.Int64) * time.Millisecond
	return nil
}

// digestScanner scans the bytes of a digest. NULL leaves the destination unchanged.
type digestScanner struct{ destination *station.Digest }

func (s digestScanner) Scan(value any) error {
	data, _ := value.([]byte)
	copy(s.destination[:], data)
	return nil
}

// encodeDigest returns the argument for digest, which is NULL for the zero digest.
func encodeDigest(digest *station.Digest) any {
	if digest.IsZero() {
		return nil
	}
	return digest[:]
}

// entryScanner scans an entry's JSON. NULL leaves the destination unchanged.
type entryScanner struct{ destination **station.Entry }

func (s entryScanner) Scan(value any) error {
	body, ok := value.([]byte)
	if !ok {
		return nil
	}
	if err := json.Unmarshal(body, s.destination); err != nil {
		return fmt.Errorf("decode stored entry: %w", err)
	}
	return nil
}

// encodeEntry returns the argument for entry: its JSON, or NULL if it is nil.
func encodeEntry(entry *station.Entry) any {
	if entry == nil {
		return nil
	}
	return station.NewRecord("", "", entry).Body
}
