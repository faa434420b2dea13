package journal

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"time"

	"wicket/station"
	"wicket/store/sqldb"
)

// prunePageSize keeps each transaction of Prune short, so that sales can commit in between.
const prunePageSize = 2000

// Prune deletes the closed entries that were created earlier than before, oldest first.
// It never deletes the last entry, from which the sequence continues.
func (j *Journal) Prune(ctx context.Context, before time.Time) error {
	deleteErr := j.deleteClosedEntries(ctx, before)
	keysErr := j.keys.removePruned(ctx, j.db.Reader) // Some pages may be deleted even after an error.
	return station.WrapError("prune journal", errors.Join(deleteErr, keysErr))
}

func (j *Journal) deleteClosedEntries(ctx context.Context, before time.Time) error {
	const (
		selectPage = "SELECT seq FROM (SELECT seq, at FROM entries ORDER BY seq LIMIT ?) JOIN states USING (seq)" +
			" WHERE at < ? AND state >= " + firstClosedState + " AND seq < (SELECT MAX(seq) FROM states)"
		deletePage = `DELETE FROM entries WHERE seq IN (SELECT value FROM json_each(?1));
			DELETE FROM states WHERE seq IN (SELECT value FROM json_each(?1))`
	)
	for {
		seqs, err := sqldb.QueryColumn[int64](ctx, j.db.Reader, selectPage, prunePageSize, before.Unix())
		if err != nil {
			return fmt.Errorf("list closed entries: %w", err)
		}
		if len(seqs) == 0 {
			return nil
		}
		err = sqldb.RunInTransaction(ctx, j.db.Writer, nil, func(tx *sql.Tx) error {
			_, err := tx.ExecContext(ctx, deletePage, encodeJSONArray(seqs))
			return err
		})
		if err != nil {
			return fmt.Errorf("delete closed entries: %w", err)
		}
	}
}
