package ledger

import (
	"context"

	"wicket/station/report"
	"wicket/store/sqldb"
)

// ListAuditRecords returns the records of the audit log that match query, oldest first. It never reads a replica.
func (l *Ledger) ListAuditRecords(ctx context.Context, query report.AuditQuery) ([]report.AuditRecord, error) {
	return l.newSnapshot(l.reader, liveTables).ListAuditRecords(ctx, query)
}

// ListAuditRecords returns the records of the audit log that match query, oldest first.
func (s snapshot) ListAuditRecords(ctx context.Context, query report.AuditQuery) ([]report.AuditRecord, error) {
	condition := "day BETWEEN ? AND ?"
	args := listPeriodArgs(query.Period)
	if len(query.Actions) > 0 {
		inList, actionArgs := sqldb.BuildInList(query.Actions)
		condition += " AND action IN " + inList
		args = append(args, actionArgs...)
	}
	if query.Subject != "" {
		condition += " AND subject = ?"
		args = append(args, query.Subject)
	}
	fields := func(record *report.AuditRecord) []any {
		eventFields := []any{&record.Action, &record.Subject, &record.Detail, &record.Amount, &record.Approver}
		return append(eventFields, metadataFields(&record.Metadata)...)
	}
	selectRecords := "SELECT action, subject, detail, amount, approver, " + metadataColumns +
		" FROM notes WHERE " + condition + " ORDER BY at_us, terminal, seq"
	records, err := sqldb.QueryAll(ctx, s.db, fields, selectRecords, args...)
	return records, wrapError("list audit records", err)
}

// ListActions returns the distinct actions in the audit log. It scans the whole table.
func (s snapshot) ListActions(ctx context.Context) ([]string, error) {
	actions, err := sqldb.QueryColumn[string](ctx, s.db, "SELECT DISTINCT action FROM notes")
	return actions, wrapError("list audit actions", err)
}
