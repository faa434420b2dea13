package recovery

import (
	"context"
	"encoding/json"
	"errors"
	"sync"
	"time"

	"wicket/station"
	"wicket/station/client"
	"wicket/station/peer"
	"wicket/station/storage"
)

// Witness tracks which other terminals are idle, so that a recovery need not wait for those that are switched off.
//
// A restored ledger cannot show that by itself: a terminal that it has as stopped may have run after the backup.
// Only a terminal that polled the ledger until it failed knows otherwise. It is safe for concurrent use.
type Witness struct {
	client *client.Client

	// mu guards the fields below. It is held during I/O, except by serveActivity.
	mu   sync.Mutex
	view ledgerView
	// generation is the circuit breaker's at the last successful poll.
	generation int
	// isWatching is false in a one-shot command, which polls too briefly to verify anything.
	isWatching bool
	// isStored means that the journal has view. It has one only during an outage, because the view of a
	// terminal that stopped polling for another reason says nothing about the ledger's end.
	isStored bool

	activityTimes sync.Map  // from a station.TerminalID to the time.Time at which it announced that it uses the ledger
	viewTime      time.Time // when the poll that last confirmed view began
}

const activityRoute peer.Route[struct{}, struct{}] = "recovery/activity"

var witnessRange = station.RecordRange{Kind: storage.LocalWitness}

// OpenWitness resumes from the view that was stored during an outage, if there is one.
func OpenWitness(ctx context.Context, storeClient *client.Client) (*Witness, error) {
	w := &Witness{client: storeClient}
	records, err := storeClient.Journal.ListLocalRecords(ctx, witnessRange)
	if err != nil {
		return nil, err
	}
	for _, record := range records {
		if err := json.Unmarshal(record.Body, &w.view); err != nil {
			return nil, station.WrapError("decode the stored view of the ledger", err)
		}
		w.isStored = true
	}
	if storeClient.Peers != nil {
		storeClient.Peers.Handle(activityRoute, w.serveActivity)
	}
	return w, nil
}

// StartWatching makes the following polls keep a view of the other terminals.
func (w *Witness) StartWatching() {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.isWatching = true
}

// AnnounceActivity tells the station's running terminals that this one has used the ledger.
// They would otherwise know that only from their next poll, before which the ledger may fail.
func (w *Witness) AnnounceActivity(ctx context.Context) {
	if len(w.client.ListNearbyPeers()) == 0 {
		return
	}
	network := w.client.Peers
	isAlive := w.client.ListAliveTerminals(ctx)
	isWitness := func(terminal station.Terminal) bool { return network.IsLocal(terminal) && isAlive[terminal.ID] }
	network.CallAll(ctx, network.ListReachable(isWitness), activityRoute, struct{}{})
}

func (w *Witness) serveActivity(_ context.Context, caller station.Terminal, _ struct{}) (struct{}, error) {
	w.activityTimes.Store(caller.ID, time.Now())
	return struct{}{}, nil
}

// RecordPoll takes in the result of a check-in that began at startedAt.
func (w *Witness) RecordPoll(
	ctx context.Context, startedAt time.Time, status storage.LedgerStatus, pollErr error,
) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.client.IsStandalone() || ctx.Err() != nil {
		return nil
	}
	generation := w.client.LedgerBreaker.Generation()
	if pollErr != nil || generation != w.generation {
		w.view.hasGap = true
	}
	if pollErr != nil {
		return w.storeView(ctx, errors.Is(pollErr, station.ErrUnreachable))
	}
	w.generation = generation
	w.applyActivity()
	w.view.compareStatus(status)
	if status.Recovering {
		return w.storeView(ctx, true)
	}
	if err := w.deleteStoredView(ctx); err != nil {
		return err
	}
	if !w.isWatching {
		w.view = ledgerView{}
		return nil
	}
	w.viewTime = startedAt
	w.view.IsOutdated = w.view.IsOutdated || status.IdleChecksum != w.view.Status.IdleChecksum
	w.view.Status = status
	if !w.view.IsOutdated && !w.view.hasGap {
		return nil
	}
	heartbeats, err := w.client.Ledger.ListHeartbeats(ctx)
	if err == nil && sumIdleRows(heartbeats) == status.IdleChecksum { // Otherwise the ledger has changed in between.
		w.view.load(heartbeats)
	}
	return err
}

// applyActivity outdates the view if a terminal has announced activity that the view may lack. The caller holds w.mu.
func (w *Witness) applyActivity() (hasChanged bool) {
	for id, announcedAt := range w.activityTimes.Range {
		terminal := w.view.Terminals[id.(station.TerminalID)]
		if terminal.IsIdle && announcedAt.(time.Time).After(w.viewTime) {
			terminal.IsIdle = false
			w.view.Terminals[id.(station.TerminalID)] = terminal
			w.view.Status.IdleChecksum = -1 // The next successful poll loads the rows again.
			hasChanged = true
		}
	}
	return hasChanged
}

// storeView writes the view to the journal if isOutage is set, unless it is there. The caller holds w.mu.
func (w *Witness) storeView(ctx context.Context, isOutage bool) error {
	hasChanged := w.applyActivity()
	if !isOutage || w.view.Terminals == nil || w.isStored && !hasChanged {
		return nil
	}
	w.isStored = true
	return w.client.Journal.SaveLocalRecords(ctx, station.NewRecord(storage.LocalWitness, "", w.view))
}

// deleteStoredView is called when the ledger is in use again. The caller holds w.mu.
func (w *Witness) deleteStoredView(ctx context.Context) error {
	if !w.isStored {
		return nil
	}
	err := w.client.Journal.DeleteLocalRecords(ctx, witnessRange)
	w.isStored = err != nil
	return err
}

// buildReport returns the record of terminal's report for the recovery of epoch.
func (w *Witness) buildReport(
	terminal station.TerminalID, confirmed station.CommitSeq, epoch station.Epoch,
) station.Record {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.applyActivity()
	report := station.WitnessReport{
		Terminal: terminal, Confirmed: confirmed, HasView: w.view.Terminals != nil, Idle: w.view.listIdle(),
	}
	delete(report.Idle, terminal)
	record := station.NewRecord(station.RecordWitness, terminal.RecordID(), report)
	record.Revision = station.Revision(epoch)
	return record
}
