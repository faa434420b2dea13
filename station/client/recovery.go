package client

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/storage"
)

// ListAwaitedTerminals returns, by name, the selling terminals that have not staged their entries for the recovery
// of epoch. It leaves out those of which the witnesses' reports prove that the ledger has lost no commit.
func ListAwaitedTerminals(ctx context.Context, ledger storage.Ledger, epoch station.Epoch) ([]station.Terminal, error) {
	heartbeats, err := ledger.ListHeartbeats(ctx)
	if err != nil {
		return nil, err
	}
	// A terminal stores its report before it is marked as replayed, so this has those of all that heartbeats show.
	reports, err := listWitnessReports(ctx, ledger, epoch)
	if err != nil {
		return nil, err
	}
	lacksReport := slices.ContainsFunc(heartbeats, func(heartbeat station.Heartbeat) bool {
		_, hasReport := reports[heartbeat.Terminal]
		return heartbeat.ReplayedEpoch == epoch && !hasReport
	})
	isComplete := map[station.TerminalID]bool{}
	for _, heartbeat := range heartbeats {
		isComplete[heartbeat.Terminal] = heartbeat.ReplayedEpoch == epoch ||
			!lacksReport && reports.ProvesComplete(heartbeat.Terminal, heartbeat.CommitSeq)
	}
	terminals, err := ledger.ListTerminals(ctx)
	if err != nil {
		return nil, err
	}
	slices.SortFunc(terminals, func(a, b station.Terminal) int { return cmp.Compare(a.Name, b.Name) })
	return slices.DeleteFunc(terminals, func(terminal station.Terminal) bool {
		return terminal.Retired || !terminal.Kind.Sells() || isComplete[terminal.ID]
	}), nil
}

func listWitnessReports(
	ctx context.Context,
	ledger storage.Ledger,
	epoch station.Epoch,
) (station.WitnessReports, error) {
	records, err := ledger.ListRecords(ctx, station.Revision(epoch)-1)
	if err != nil {
		return nil, err
	}
	reports := station.WitnessReports{}
	for _, record := range records {
		var report station.WitnessReport
		isCurrent := record.Kind == station.RecordWitness && record.Revision == station.Revision(epoch)
		if isCurrent && json.Unmarshal(record.Body, &report) == nil {
			reports[report.Terminal] = report
		}
	}
	return reports, nil
}

// LoadRestoredCatalog reads the catalog of a ledger in recovery, without caching it.
func (c *Client) LoadRestoredCatalog(ctx context.Context) (*catalog.Catalog, error) {
	records, err := c.Ledger.ListRecords(ctx, 0)
	if err != nil {
		return nil, err
	}
	return c.buildCatalog(nil, records, station.CatalogVersion{})
}

// GetRecoveryStatus reports whether the ledger is recovering, and which terminals it waits for.
func (c *Client) GetRecoveryStatus(ctx context.Context) (isRecovering bool, awaited []station.Terminal, err error) {
	status, err := c.RefreshStatus(ctx)
	if err != nil || !status.Recovering {
		return false, nil, err
	}
	awaited, err = ListAwaitedTerminals(ctx, c.Ledger, status.Epoch)
	return true, awaited, err
}
