package client

import (
	"context"
	"time"

	"wicket/station"
)

// A download is slow once its data has been seen to arrive slowly in slowDownloadCheckCount checks,
// which are downloadCheckInterval apart.
const (
	downloadCheckInterval  = 150 * time.Millisecond
	slowDownloadCheckCount = 2
)

// catalogDownload is a read of the catalog's records that continues when the refresh that started it returns.
type catalogDownload struct {
	after   station.Revision
	version station.CatalogVersion // the ledger's, just before the read
	cancel  context.CancelFunc
	isSlow  bool // guarded by Client.refreshMu

	done    chan struct{} // closed once records and err are set
	records []station.Record
	err     error
}

// slowDownloadError is the result of a refresh whose download continues in the background. It counts as an outage,
// because the ledger rejects every sale that was checked against the old catalog.
type slowDownloadError struct{ download *catalogDownload }

func (slowDownloadError) Error() string { return "a new timetable is being downloaded" }

func (slowDownloadError) Unwrap() error { return station.ErrUnreachable }

func (d *catalogDownload) isDone() bool {
	select {
	case <-d.done:
		return true
	default:
		return false
	}
}

// leadsTo reports whether d brings a catalog at revision after to version, or to an earlier one of the same epoch.
func (d *catalogDownload) leadsTo(after station.Revision, version station.CatalogVersion) bool {
	hasFailed := d.isDone() && d.err != nil
	return !hasFailed && d.after == after && d.version.Epoch == version.Epoch && d.version.Revision <= version.Revision
}

// fetchRecords returns a completed download of the records above after. It starts one, unless the
// last refresh left one that leads to version. The caller holds c.refreshMu.
func (c *Client) fetchRecords(
	ctx context.Context, after station.Revision, version station.CatalogVersion,
) (*catalogDownload, error) {
	if c.download != nil && !c.download.leadsTo(after, version) {
		c.download.cancel()
		c.download = nil
	}
	if c.download == nil {
		c.download = c.startDownload(after, version)
	}
	download := c.download
	if err := c.waitUnlessSlow(ctx, download); err != nil {
		return nil, err
	}
	c.download = nil
	return download, download.err
}

func (c *Client) startDownload(after station.Revision, version station.CatalogVersion) *catalogDownload {
	ctx, cancel := context.WithCancel(c.ctx)
	download := &catalogDownload{after: after, version: version, cancel: cancel, done: make(chan struct{})}
	go func() {
		defer close(download.done)
		defer cancel()
		download.records, download.err = c.Ledger.ListRecords(ctx, after)
	}()
	return download
}

// waitUnlessSlow returns nil when download is done, or a slowDownloadError as soon as the link turns out to
// be too thin for a buyer to wait. The caller holds c.refreshMu.
func (c *Client) waitUnlessSlow(ctx context.Context, download *catalogDownload) error {
	lastProgressCount := c.ledgerServer.GetLinkActivity().ProgressCount
	for slowCheckCount := 0; slowCheckCount < slowDownloadCheckCount; {
		select {
		case <-download.done:
			return nil
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(downloadCheckInterval):
		}
		if progressCount := c.ledgerServer.GetLinkActivity().ProgressCount; progressCount != lastProgressCount {
			lastProgressCount = progressCount
			slowCheckCount++
		}
	}
	download.isSlow = true
	c.Log.Info("downloading the catalog in the background")
	return slowDownloadError{download}
}
