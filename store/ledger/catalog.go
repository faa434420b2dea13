package ledger

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"wicket/station"
	"wicket/station/storage"
	"wicket/store/sqldb"
)

// maxPartBytes is the most of a record's body in one row.
// It fits the smallest default packet, 16 MB, even with every byte escaped.
const maxPartBytes = 2 << 20

// errEmptyUpdate rolls back a catalog update whose plan has no changes.
var errEmptyUpdate = errors.New("the catalog update is empty")

// ListRecords returns the catalog's records whose revision is above after, except past editions.
func (l *Ledger) ListRecords(ctx context.Context, after station.Revision) ([]station.Record, error) {
	return l.queryRecords(ctx, "revision > ? AND kind <> ?", after, station.RecordPastEdition)
}

// queryRecords returns the records that meet the SQL condition, each assembled from its parts.
func (l *Ledger) queryRecords(ctx context.Context, condition string, args ...any) ([]station.Record, error) {
	type recordPart struct {
		station.Record
		index int
	}
	fields := func(part *recordPart) []any {
		return []any{&part.Kind, &part.ID, &part.Revision, &part.Body, &part.index}
	}
	query := "SELECT kind, id, revision, body, part FROM records WHERE " + condition
	parts, err := sqldb.QueryAll(ctx, l.reader, fields, query, args...)
	if err != nil {
		return nil, fmt.Errorf("read catalog records: %w", err)
	}
	// An ORDER BY would make the server copy every body.
	slices.SortStableFunc(parts, func(a, b recordPart) int { return a.index - b.index })
	var records []station.Record
	for _, part := range parts {
		if part.index == 0 {
			records = append(records, part.Record)
			continue
		}
		ownsPart := func(record station.Record) bool { return record.Kind == part.Kind && record.ID == part.ID }
		if i := slices.IndexFunc(records, ownsPart); i >= 0 {
			records[i].Body = append(records[i].Body, part.Body...)
		}
	}
	return records, nil
}

// ListTerminals returns the terminals that have joined.
func (l *Ledger) ListTerminals(ctx context.Context) ([]station.Terminal, error) {
	records, err := l.queryRecords(ctx, "kind = ?", station.RecordTerminal)
	if err != nil {
		return nil, err
	}
	terminals := make([]station.Terminal, len(records))
	for i, record := range records {
		if err := json.Unmarshal(record.Body, &terminals[i]); err != nil {
			return nil, fmt.Errorf("decode terminal %s: %w", record.ID, err)
		}
	}
	return terminals, nil
}

// buildRecordUpsert returns the statements that insert or replace record. An empty body still has one part.
func buildRecordUpsert(record station.Record) []statement {
	const insertPart = "INSERT INTO records (kind, id, part, revision, body) VALUES (?, ?, ?, ?, ?)"
	statements := []statement{newStatement("DELETE FROM records WHERE kind = ? AND id = ?", record.Kind, record.ID)}
	for index := 0; index == 0 || index*maxPartBytes < len(record.Body); index++ {
		start := index * maxPartBytes
		end := min(start+maxPartBytes, len(record.Body))
		body := append([]byte{}, record.Body[start:end]...) // A nil slice would be written as NULL.
		statements = append(statements, newStatement(insertPart, record.Kind, record.ID, index, record.Revision, body))
	}
	if record.Kind != station.RecordTerminal {
		return statements
	}
	if id, err := strconv.ParseInt(record.ID, 10, 32); err == nil {
		statements = append(statements, buildTerminalRows(station.TerminalID(id))...)
	}
	return statements
}

// buildTerminalRows returns the statements that insert terminal's fence and heartbeat rows, unless they exist.
func buildTerminalRows(terminal station.TerminalID) []statement {
	const (
		insertFence = "INSERT INTO fences (terminal, revision)" +
			" SELECT ?, CASE WHEN recovering = 1 THEN ? ELSE revision END FROM meta" +
			" WHERE NOT EXISTS (SELECT 1 FROM fences WHERE terminal = ?)"
		insertHeartbeat = "INSERT INTO presences (terminal) SELECT ? FROM meta" +
			" WHERE NOT EXISTS (SELECT 1 FROM presences WHERE terminal = ?)"
	)
	return []statement{
		newStatement(insertFence, terminal, closedFenceRevision, terminal),
		newStatement(insertHeartbeat, terminal, terminal),
	}
}

// UpdateCatalog waits for commits in flight, blocks new ones while plan runs, and commits what plan returns.
// plan may run more than once, and its error is not wrapped.
func (l *Ledger) UpdateCatalog(ctx context.Context, plan func() ([]station.Record, []*station.Entry, error)) error {
	err := retryOnLockTimeout(func() error {
		return l.runTransaction(ctx, func(tx *sql.Tx) error { return l.applyCatalogPlan(ctx, tx, plan) })
	})
	if errors.Is(err, errEmptyUpdate) {
		return nil
	}
	return err
}

func (l *Ledger) applyCatalogPlan(
	ctx context.Context, tx *sql.Tx, plan func() ([]station.Record, []*station.Entry, error),
) error {
	revision, err := l.advanceRevision(ctx, tx)
	if err != nil {
		return err
	}
	raiseFences := newStatement("UPDATE fences SET revision = ? WHERE revision < ?", revision, revision)
	if err := l.execute(ctx, tx, raiseFences); err != nil {
		return wrapError("lock fences", err)
	}
	endUrgency := l.beginUrgency()
	records, entries, err := plan()
	endUrgency()
	if err != nil {
		return err
	}
	if len(records) == 0 && len(entries) == 0 {
		return errEmptyUpdate
	}
	for _, record := range records {
		record.Revision = revision
		if err := l.execute(ctx, tx, buildRecordUpsert(record)...); err != nil {
			return wrapError("save catalog record", err)
		}
	}
	statements, err := buildSystemApply(ctx, tx, storage.NewAttempts(entries...))
	if err != nil {
		return err
	}
	return wrapError("apply catalog entries", l.execute(ctx, tx, statements...))
}

// advanceRevision locks meta and returns the catalog's new revision. Revisions
// follow the clock where they can, so that a restored ledger does not reuse one.
func (l *Ledger) advanceRevision(ctx context.Context, tx *sql.Tx) (station.Revision, error) {
	now := time.Now().UnixMicro()
	update := newStatement("UPDATE meta SET revision = CASE WHEN revision < ? THEN ? ELSE revision + 1 END", now, now)
	if err := l.execute(ctx, tx, update); err != nil {
		return 0, wrapError("advance catalog revision", err)
	}
	revision, err := sqldb.QueryValue[station.Revision](ctx, tx, "SELECT revision FROM meta")
	return revision, wrapError("read catalog revision", err)
}

// buildSystemApply returns the statements that apply attempts with station.SystemTerminalID
// as their writer, even if the fences are closed. They must run under the lock on meta.
func buildSystemApply(ctx context.Context, db sqldb.Querier, attempts []*storage.Attempt) ([]statement, error) {
	statements, err := buildUnarchive(ctx, db, attempts)
	if err != nil {
		return nil, err
	}
	fence := storage.Fence{Writer: station.SystemTerminalID, Revision: closedFenceRevision}
	fence.CommitSeq, err = sqldb.QueryValue[station.CommitSeq](ctx, db,
		"SELECT mark FROM fences WHERE terminal = ?", fence.Writer)
	if err != nil {
		return nil, fmt.Errorf("read the system terminal's fence: %w", err)
	}
	for chunk := range slices.Chunk(attempts, station.MaxBatchSize) {
		fence.CommitSeq = max(fence.CommitSeq+1, station.CommitSeq(time.Now().UnixMicro()))
		statements = append(statements, buildApply(fence, chunk)...)
	}
	return statements, nil
}
