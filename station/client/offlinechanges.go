package client

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/storage"
)

// AddOfflineChanges makes changes durable and applies them to the cached catalog.
// It ignores those that are invalid, or that the catalog has.
func (c *Client) AddOfflineChanges(ctx context.Context, changes ...*station.OfflineChange) error {
	var records []station.Record
	for _, change := range changes {
		if change.IsValid() && !c.hasOfflineChange(change.ID) {
			records = append(records, station.NewRecord(storage.LocalOfflineChange, change.RecordID(), change))
		}
	}
	if len(records) == 0 {
		return nil
	}
	if err := c.Journal.SaveLocalRecords(ctx, records...); err != nil {
		return station.NewDiskError(err)
	}
	return c.LoadOfflineChanges(ctx)
}

// LoadOfflineChanges applies the journal's offline changes to the cached catalog. Another process may have added some.
func (c *Client) LoadOfflineChanges(ctx context.Context) error {
	if c.isStandalone {
		return nil
	}
	records, err := c.Journal.ListLocalRecords(ctx, station.RecordRange{Kind: storage.LocalOfflineChange})
	if err != nil || len(records) == 0 {
		return err
	}
	c.overlayMu.Lock()
	defer c.overlayMu.Unlock()
	current := c.Catalog()
	changes := map[string]*station.OfflineChange{}
	for _, change := range current.ListOfflineChanges() {
		changes[change.RecordID()] = change
	}
	for _, record := range records {
		if changes[record.ID] != nil {
			continue
		}
		var change *station.OfflineChange
		if err := json.Unmarshal(record.Body, &change); err == nil && change.IsValid() {
			changes[record.ID] = change
		}
	}
	if len(changes) > len(current.ListOfflineChanges()) {
		c.storeWithOverlay(current, slices.Collect(maps.Values(changes)))
	}
	return nil
}

// replaceLedgerCatalog caches updated, with the offline changes that it lacks.
func (c *Client) replaceLedgerCatalog(updated *catalog.Catalog) {
	c.overlayMu.Lock()
	defer c.overlayMu.Unlock()
	var changes []*station.OfflineChange
	if current := c.Catalog(); current != nil {
		changes = slices.Clone(current.ListOfflineChanges())
	}
	c.storeWithOverlay(updated, changes)
}

// storeWithOverlay caches base with those of changes that it lacks, and deletes
// the others from the journal. It modifies changes. The caller holds c.overlayMu.
func (c *Client) storeWithOverlay(base *catalog.Catalog, changes []*station.OfflineChange) {
	changes = slices.DeleteFunc(changes, func(change *station.OfflineChange) bool {
		if !c.isUploaded(base, change.ID) {
			return false
		}
		stored := storage.NewSingleRecordRange(storage.LocalOfflineChange, change.RecordID())
		_ = c.Journal.DeleteLocalRecords(c.ctx, stored) // On failure the next load deletes it.
		return true
	})
	c.catalog.Store(base.WithOfflineChanges(changes))
}

// isUploaded reports whether the ledger had the offline change id at the revision of snapshot.
func (c *Client) isUploaded(snapshot *catalog.Catalog, id station.EntryID) bool {
	recordID := (&station.OfflineChange{ID: id}).RecordID()
	records, _ := c.ListIntactRecords(storage.NewSingleRecordRange(station.RecordAdminEntries, recordID))
	return slices.ContainsFunc(records, func(record station.Record) bool {
		return record.ID == recordID && record.Revision <= snapshot.Revision
	})
}

// hasOfflineChange reports whether the cached catalog includes the change id, uploaded or not.
func (c *Client) hasOfflineChange(id station.EntryID) bool {
	snapshot := c.Catalog()
	hasID := func(change *station.OfflineChange) bool { return change.ID == id }
	return slices.ContainsFunc(snapshot.ListOfflineChanges(), hasID) || c.isUploaded(snapshot, id)
}
