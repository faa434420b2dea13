package ledger

import (
	"context"
	"database/sql"
	"fmt"
	"time"

	"wicket/station"
	"wicket/station/storage"
	"wicket/store/sqldb"
)

// cursorScanner scans the text of a cursor.
type cursorScanner struct{ destination *station.Cursor }

func (s cursorScanner) Scan(value any) (err error) {
	var text sql.NullString
	if err := text.Scan(value); err != nil {
		return err
	}
	*s.destination, err = station.ParseCursor(text.String)
	return err
}

// buildWebhookDueCondition returns the condition that no lease or back-off is running. A time that is further
// ahead than either can be means that the server's clock was set back.
func (l *Ledger) buildWebhookDueCondition() string {
	return fmt.Sprintf("(due_ms - %s NOT BETWEEN 1 AND %d)",
		l.dialect.nowMillis, 2*storage.MaxWebhookDelay.Milliseconds())
}

// CreateWebhook stores a webhook that is due at once.
func (l *Ledger) CreateWebhook(ctx context.Context, id station.WebhookID, target storage.WebhookTarget) error {
	insert := newInsert("webhooks", "id, url, secret, feed_cursor, last_event", "")
	insert.addArgs(id, target.URL, target.Secret, target.Position.Cursor.String(), target.Position.LastEventID)
	return wrapError("create webhook", l.commit(ctx, insert))
}

// DeleteWebhook deletes a webhook, if it exists.
func (l *Ledger) DeleteWebhook(ctx context.Context, id station.WebhookID) error {
	return wrapError("delete webhook", l.commit(ctx, newStatement("DELETE FROM webhooks WHERE id = ?", id)))
}

// ListWebhookStates returns the state of every webhook.
func (l *Ledger) ListWebhookStates(ctx context.Context) (map[station.WebhookID]storage.WebhookState, error) {
	type stateRow struct {
		storage.WebhookState
		id station.WebhookID
	}
	fields := func(row *stateRow) []any {
		return []any{
			&row.id, cursorScanner{&row.Position.Cursor}, &row.Position.LastEventID,
			&row.FailureCount, &row.LastError, timeScanner{&row.DeliveredAt}, &row.IsDue,
		}
	}
	query := "SELECT id, feed_cursor, last_event, failures, last_error, NULLIF(delivered_ms, 0) * 1000, " +
		l.buildWebhookDueCondition() + " FROM webhooks"
	rows, err := sqldb.QueryAll(ctx, l.reader, fields, query)
	if err != nil {
		return nil, fmt.Errorf("list webhooks: %w", err)
	}
	states := make(map[station.WebhookID]storage.WebhookState, len(rows))
	for _, row := range rows {
		states[row.id] = row.WebhookState
	}
	return states, nil
}

// AcquireWebhook takes the lease for duration. It returns storage.ErrLeaseUnavailable unless the webhook is due.
func (l *Ledger) AcquireWebhook(
	ctx context.Context, lease storage.WebhookLease, duration time.Duration,
) (storage.WebhookTarget, error) {
	const selectTarget = "SELECT url, secret, feed_cursor, last_event, failures, last_error FROM webhooks WHERE id = ?"
	takeLease := "UPDATE webhooks SET holder = ?, due_ms = " + l.dialect.nowMillis + " + ?" +
		" WHERE id = ? AND (holder = ? OR " + l.buildWebhookDueCondition() + ")"
	var target storage.WebhookTarget
	err := l.runTransaction(ctx, func(tx *sql.Tx) error {
		err := updateLease(ctx, tx, takeLease, lease.Holder, duration.Milliseconds(), lease.Webhook, lease.Holder)
		if err != nil {
			return err
		}
		return tx.QueryRowContext(ctx, selectTarget, lease.Webhook).Scan(&target.URL, &target.Secret,
			cursorScanner{&target.Position.Cursor}, &target.Position.LastEventID, &target.FailureCount,
			&target.LastError)
	})
	return target, wrapError("acquire webhook", err)
}

// SaveWebhookProgress returns storage.ErrLeaseUnavailable if another holder has taken the lease.
func (l *Ledger) SaveWebhookProgress(
	ctx context.Context, lease storage.WebhookLease, progress storage.WebhookProgress,
) error {
	query := "UPDATE webhooks SET feed_cursor = ?, last_event = ?, failures = ?, last_error = ?," +
		" delivered_ms = CASE WHEN ? THEN " + l.dialect.nowMillis + " ELSE delivered_ms END," +
		" due_ms = " + l.dialect.nowMillis + " + ? WHERE id = ? AND holder = ?"
	err := l.runTransaction(ctx, func(tx *sql.Tx) error {
		return updateLease(ctx, tx, query, progress.Position.Cursor.String(), progress.Position.LastEventID,
			progress.FailureCount, progress.LastError, progress.HasDelivered, progress.DueIn.Milliseconds(),
			lease.Webhook, lease.Holder)
	})
	return wrapError("save the webhook's progress", err)
}

// updateLease runs query, and returns storage.ErrLeaseUnavailable if it matches no row.
func updateLease(ctx context.Context, tx *sql.Tx, query string, args ...any) error {
	result, err := tx.ExecContext(ctx, query, args...)
	if err != nil {
		return err
	}
	rowCount, err := result.RowsAffected()
	if err == nil && rowCount == 0 {
		return storage.ErrLeaseUnavailable
	}
	return err
}
