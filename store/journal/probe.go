package journal

import (
	"context"
	"database/sql"
	"fmt"
	"strings"

	"wicket/station"
	"wicket/store/sqldb"
)

const (
	// probeBytes exceeds what a sale writes, so that a probe fails no later than a sale would.
	probeBytes = 64 << 10
	// probeSeq is below the sequence number of every entry.
	probeSeq = -1
)

// ProbeWrite commits a transaction that writes probeBytes to disk and leaves the content unchanged.
// SQLite writes the pages of the deleted row because the writer has secure_delete on.
func (j *Journal) ProbeWrite(ctx context.Context) error {
	body := strings.Repeat(" ", probeBytes)
	err := sqldb.RunInTransaction(ctx, j.db.Writer, nil, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, statementTexts[insertEntry], probeSeq, 0, true, body, 0)
		if err != nil {
			return fmt.Errorf("insert the probe row: %w", err)
		}
		if _, err := tx.ExecContext(ctx, "DELETE FROM entries WHERE seq = ?", probeSeq); err != nil {
			return fmt.Errorf("delete the probe row: %w", err)
		}
		return nil
	})
	return station.WrapError("probe journal", err)
}
