package client

import (
	"context"
	"errors"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/storage"
)

// Catalog returns the cached catalog. It does no I/O.
func (c *Client) Catalog() *catalog.Catalog { return c.catalog.Load() }

// RefreshCatalog brings the cached catalog up to date.
func (c *Client) RefreshCatalog(ctx context.Context) error {
	_, err := c.RefreshStatus(ctx)
	return err
}

// PollCatalog is RefreshCatalog for a buyer's request. It does not wait for a slow download.
func (c *Client) PollCatalog(ctx context.Context) error {
	_, err := c.pollStatus(ctx)
	return err
}

// RefreshStatus is RefreshTerminalStatus for a caller that has no commits of its own to check.
// It waits for a download, however slow.
func (c *Client) RefreshStatus(ctx context.Context) (storage.LedgerStatus, error) {
	for {
		status, err := c.pollStatus(ctx)
		slow, isSlow := errors.AsType[slowDownloadError](err)
		if !isSlow {
			return status, err
		}
		select {
		case <-slow.download.done:
		case <-ctx.Done():
			return status, ctx.Err()
		}
		if slow.download.err != nil {
			return status, slow.download.err
		}
	}
}

func (c *Client) pollStatus(ctx context.Context) (storage.LedgerStatus, error) {
	return c.RefreshTerminalStatus(ctx, station.SystemTerminalID, func(storage.LedgerStatus) bool { return false })
}

// updateTerminalCount tells the ledger's pool how many terminals current has. It is not called
// before the ledger has responded, because the journal's copy lacks the terminals that joined since the last run.
func (c *Client) updateTerminalCount(current *catalog.Catalog) {
	if !c.servesBuyers {
		return
	}
	terminalCount := 0
	for _, terminal := range current.Terminals {
		if !terminal.Retired {
			terminalCount++
		}
	}
	c.ledgerServer.SetTerminalCount(terminalCount)
}

// RefreshTerminalStatus reads the ledger's status for terminal and brings the cached catalog up to date.
//
// It begins a recovery if the ledger has been rolled back: its revision is below the cached one, hasLostCommits
// says so, or it is inside a recovery that this terminal has seen end. A catalog is not adopted during a recovery.
// While a download takes long over a thin link, it returns an error that wraps station.ErrUnreachable.
func (c *Client) RefreshTerminalStatus(
	ctx context.Context, terminal station.TerminalID, hasLostCommits func(storage.LedgerStatus) bool,
) (storage.LedgerStatus, error) {
	c.refreshMu.Lock()
	defer c.refreshMu.Unlock()
	if c.download != nil && c.download.isSlow && !c.download.isDone() {
		return storage.LedgerStatus{}, slowDownloadError{c.download}
	}
	for {
		status, err := c.Ledger.GetStatus(ctx, terminal)
		if err != nil {
			return status, err
		}
		cached := c.Catalog()
		switch {
		case status.IsNewerFormat:
			return status, station.Errorf(station.CodeHalted, "the ledger was upgraded by a newer Wicket; "+
				"install that version here. Nothing in this data directory is lost")
		case cached == nil:
			return status, c.downloadCatalog(ctx, nil, status)
		case status.Group != cached.Group.ID:
			return status, station.Errorf(station.CodeHalted, "this ledger belongs to another group; "+
				"point this data directory at its own, or join from a new data directory")
		case status.Recovering && status.Epoch != cached.Epoch:
			c.updateTerminalCount(cached)
			return status, nil
		case !status.Recovering && status.Revision >= cached.Revision && !hasLostCommits(status):
			return status, c.downloadCatalog(ctx, cached, status)
		}
		c.Log.Warn("the ledger has been rolled back; starting recovery")
		if err := c.Ledger.BeginRecovery(ctx, status.Epoch); err != nil {
			return status, err
		}
	}
}

// downloadCatalog fetches the records that base, which may be nil, lacks. The caller holds c.refreshMu.
func (c *Client) downloadCatalog(ctx context.Context, base *catalog.Catalog, status storage.LedgerStatus) error {
	if err := c.synchronizeClock(ctx); err != nil {
		return err
	}
	version := station.CatalogVersion{Revision: status.Revision, Epoch: status.Epoch}
	var after station.Revision
	saveRecords := c.Journal.SaveRecords
	switch {
	case c.isJournalCatalogCorrupt.Load():
		base = nil
		saveRecords = c.Journal.ReplaceRecords
	case base == nil || base.Epoch != version.Epoch:
		base = nil // A recovery may have restored records of any revision.
	case base.Revision == version.Revision:
		c.updateTerminalCount(base)
		return nil
	default:
		after = base.Revision
	}
	download, err := c.fetchRecords(ctx, after, version)
	if err != nil {
		return err
	}
	updated, err := c.buildCatalog(base, download.records, download.version)
	if err != nil {
		return err
	}
	if err := saveRecords(ctx, download.records, download.version); err != nil {
		return station.NewDiskError(err)
	}
	c.isJournalCatalogCorrupt.Store(false)
	c.replaceLedgerCatalog(updated)
	if download.version != version {
		return c.downloadCatalog(ctx, updated, status) // The catalog changed again during a slow download.
	}
	c.updateTerminalCount(updated)
	return nil
}

func (c *Client) buildCatalog(
	base *catalog.Catalog, records []station.Record, version station.CatalogVersion,
) (*catalog.Catalog, error) {
	pastDepartures := catalog.NewDepartureCache(c.recentSince, c.ListIntactRecords)
	built, err := base.WithRecords(records, version, pastDepartures)
	return built, station.WrapError("build the catalog", err)
}
