package client

import (
	"context"
	"errors"
	"fmt"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/storage"
)

// loadJournalCatalog caches the journal's copy of the catalog, unless that is empty or too corrupt to sell from.
func (c *Client) loadJournalCatalog(ctx context.Context) error {
	records, version, err := c.Journal.ListRecords(ctx, catalog.ListCurrentRanges(c.recentSince)...)
	corruption, isCorrupt := errors.AsType[*storage.CorruptRecordsError](err)
	switch {
	case isCorrupt:
		c.markJournalCatalogCorrupt(err)
		if corruption.AffectsPrices() {
			return nil
		}
	case err != nil:
		return fmt.Errorf("load the journal's catalog: %w", err)
	case len(records) == 0:
		return nil
	}
	loaded, err := c.buildCatalog(nil, records, version)
	switch {
	case err != nil:
		c.markJournalCatalogCorrupt(err)
	case loaded.Group.ID == "":
		c.markJournalCatalogCorrupt(&storage.CorruptRecordsError{Kinds: []station.RecordKind{station.RecordGroup}})
	default:
		c.catalog.Store(loaded)
	}
	return nil
}

// ListIntactRecords is the journal's ListRecords without the corrupt records, which the next refresh fetches again.
func (c *Client) ListIntactRecords(ranges ...station.RecordRange) ([]station.Record, error) {
	records, _, err := c.Journal.ListRecords(c.ctx, ranges...)
	if _, isCorrupt := errors.AsType[*storage.CorruptRecordsError](err); isCorrupt {
		c.markJournalCatalogCorrupt(err)
		return records, nil
	}
	return records, err
}

func (c *Client) markJournalCatalogCorrupt(cause error) {
	wasCorrupt := c.isJournalCatalogCorrupt.Swap(true)
	if !wasCorrupt {
		c.Log.Error("the journal's copy of the catalog is corrupt; it will be fetched again", "cause", cause)
	}
}

// AdoptJournalCatalog caches the journal's copy of the catalog if another process has saved a newer one.
func (c *Client) AdoptJournalCatalog(ctx context.Context) error {
	c.refreshMu.Lock()
	defer c.refreshMu.Unlock()
	_, version, err := c.Journal.ListRecords(ctx, station.RecordRange{Kind: station.RecordGroup})
	if err != nil || version.Revision <= c.Catalog().Revision {
		return err
	}
	return c.loadJournalCatalog(ctx)
}
