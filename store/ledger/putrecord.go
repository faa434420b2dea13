package ledger

import (
	"context"
	"time"

	"wicket/station"
	"wicket/station/storage"
)

// PutRecord is UpdateCatalog for one small record that depends on nothing else. It takes one round trip, so the
// fences stay locked only for the server's own work, however slow the link.
func (l *Ledger) PutRecord(ctx context.Context, known station.CatalogVersion, record station.Record) error {
	// A ledger that is behind known has been rolled back, which a new revision would hide from the terminals.
	const advanceRevision = "UPDATE meta SET revision = CASE WHEN recovering = 0 AND epoch = ? AND revision >= ? AND " +
		isNotLoadingDump + " THEN CASE WHEN revision < ? THEN ? ELSE revision + 1 END END"
	const newRevision = "(SELECT revision FROM meta)"
	now := time.Now().UnixMicro()
	err := l.commit(ctx,
		newStatement(advanceRevision, known.Epoch, known.Revision, now, now).rejectWith(storage.ErrStaleFence),
		newStatement("UPDATE fences SET revision = "+newRevision+" WHERE revision < "+newRevision),
		newStatement("DELETE FROM records WHERE kind = ? AND id = ?", record.Kind, record.ID),
		newStatement("INSERT INTO records (kind, id, part, revision, body) VALUES (?, ?, 0, "+newRevision+", ?)",
			record.Kind, record.ID, record.Body))
	return wrapError("put catalog record", err)
}
