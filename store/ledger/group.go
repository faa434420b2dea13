package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"
	"time"

	"wicket/station"
	"wicket/station/storage"
	"wicket/store/sqldb"
)

// isNotLoadingDump is an SQL condition that is false while a dump is being loaded over the tables.
// Heartbeats increment both counters, and a dump restores aa_bookend first and zz_bookend last.
const isNotLoadingDump = "(SELECT beat FROM aa_bookend) >= (SELECT beat FROM zz_bookend)"

func (l *Ledger) listTables(ctx context.Context) ([]string, error) {
	tables, err := sqldb.QueryColumn[string](ctx, l.reader, l.dialect.selectTableNames)
	return tables, wrapError("list tables", err)
}

// HasGroup reports whether a group has been created in this database.
func (l *Ledger) HasGroup(ctx context.Context) (bool, error) {
	tables, err := l.listTables(ctx)
	if err != nil {
		return false, err
	}
	if !slices.Contains(tables, "meta") {
		return false, nil
	}
	hasGroup, err := sqldb.QueryValue[bool](ctx, l.reader, "SELECT COUNT(*) > 0 FROM meta")
	return hasGroup, wrapError("check for a group", err)
}

// GetGroupID returns the ID of the ledger's group. It works on every format.
func (l *Ledger) GetGroupID(ctx context.Context) (string, error) {
	id, err := sqldb.QueryValue[string](ctx, l.reader, "SELECT group_id FROM meta")
	return id, wrapError("read group ID", err)
}

// CreateGroup creates the tables and the group, whose first ticket will have firstNumber.
func (l *Ledger) CreateGroup(ctx context.Context, group station.Group, firstNumber station.TicketNumber) error {
	if err := l.migrate(ctx, schema); err != nil {
		return err
	}
	record := group.Record()
	record.Revision = station.Revision(time.Now().UnixMicro())
	statements := []statement{
		newStatement("INSERT INTO meta (id, group_id, first_number, revision) VALUES (1, ?, ?, ?)",
			group.ID, firstNumber, record.Revision),
		newStatement("INSERT INTO sweep (id, swept, target) VALUES (1, ?, ?)", firstNumber-1, firstNumber-1),
		newStatement("INSERT INTO aa_bookend (id, beat) VALUES (1, 0)"),
		newStatement("INSERT INTO zz_bookend (id, beat) VALUES (1, 0)"),
	}
	statements = append(statements, buildTerminalRows(station.SystemTerminalID)...)
	statements = append(statements, buildRecordUpsert(record)...)
	return wrapError("create group", l.commit(ctx, statements...))
}

// GetStatus reads the ledger's state as it concerns terminal, in one snapshot.
func (l *Ledger) GetStatus(ctx context.Context, terminal station.TerminalID) (storage.LedgerStatus, error) {
	status, formats, err := l.queryStatus(ctx, terminal)
	if err != nil {
		// The query may have failed because the ledger has another format.
		var formatErr error
		formats, formatErr = l.GetFormatVersions(ctx)
		if formatErr != nil {
			return status, err
		}
	}
	switch {
	case formats.IsNewer():
		return storage.LedgerStatus{IsNewerFormat: true}, nil
	case formats.IsOlder():
		// This counts as an outage, so a terminal that is upgraded before the ledger sells from its block.
		return status, fmt.Errorf("%w: its format is older than this program's; run `wicket upgrade`",
			station.ErrUnreachable)
	}
	return status, err
}

func (l *Ledger) queryStatus(
	ctx context.Context, terminal station.TerminalID,
) (status storage.LedgerStatus, formats FormatVersions, err error) {
	const oneHourMillis = "3600000" // the ReleaseRequestAge when there is no request
	query := `
		SELECT m.group_id, m.revision, m.epoch, m.recovering, a.marks, a.drawn,
			COALESCE(f.mark, 0), COALESCE(f.replayed, 0), ` + formatColumns + `,
			(SELECT COALESCE(MAX(seq), 0) FROM entries WHERE terminal = ?),
			(SELECT beat FROM aa_bookend), (` + l.buildIdleChecksumQuery() + `),
			(SELECT COALESCE(ABS(` + l.dialect.nowMillis + ` - MAX(asked_ms)), ` + oneHourMillis + `)
				FROM release_requests)
		FROM meta m CROSS JOIN (SELECT SUM(mark) AS marks, MAX(drawn) AS drawn FROM fences) a
		LEFT JOIN fences f ON f.terminal = ?
		WHERE ` + isNotLoadingDump
	err = l.reader.QueryRowContext(ctx, query, terminal, terminal).Scan(
		&status.Group, &status.Revision, &status.Epoch, &status.Recovering, &status.CommitSeqSum,
		&status.HighestAllocated, &status.CommitSeq, &status.ReplayedEpoch, &formats.Schema, &formats.MinWriter,
		&status.LastSeq, &status.HeartbeatCount, &status.IdleChecksum, durationScanner{&status.ReleaseRequestAge})
	if errors.Is(err, sql.ErrNoRows) {
		return status, formats, fmt.Errorf("%w: a dump is being loaded, or a load or a move was cut short",
			station.ErrUnreachable)
	}
	return status, formats, wrapError("read ledger status", err)
}
