package worker

import (
	"context"
	"slices"
	"time"

	"wicket/station"
)

// pruneJournal deletes the entries that are older than the rule journal_days.
func (w *Worker) pruneJournal(ctx context.Context) error {
	now, isKnown, err := w.findRetentionTime(ctx)
	if err != nil || !isKnown {
		return err
	}
	storeClient := w.config.Client
	return storeClient.Journal.Prune(ctx, now.AddDate(0, 0, -storeClient.Catalog().Rules.JournalDays))
}

// findRetentionTime returns the earlier of the ledger's time and the local time, so that a clock that runs ahead
// deletes nothing early. A standalone terminal has one clock, so its time ends after the last earlier day with a sale.
func (w *Worker) findRetentionTime(ctx context.Context) (now time.Time, isKnown bool, err error) {
	storeClient := w.config.Client
	heartbeats, err := storeClient.Ledger.ListHeartbeats(ctx)
	if err != nil {
		return now, false, err
	}
	index := slices.IndexFunc(heartbeats, func(heartbeat station.Heartbeat) bool {
		return heartbeat.Terminal == w.config.Terminal && !heartbeat.ReceivedAt.IsZero()
	})
	if index < 0 {
		return now, false, nil
	}
	limits := []time.Time{heartbeats[index].ReceivedAt, storeClient.Clock.Local()}
	if storeClient.IsStandalone() {
		lastSalesDay, err := storeClient.Ledger.FindSalesDayBefore(ctx, storeClient.Today())
		if err != nil || lastSalesDay == 0 {
			return now, false, station.WrapError("find the last day with a sale", err)
		}
		limits = append(limits, lastSalesDay.Add(1).At(0, storeClient.Catalog().Zone))
	}
	return slices.MinFunc(limits, time.Time.Compare), true, nil
}
