// Package recovery rebuilds a restored ledger from the terminals' journals.
//
// Every terminal stages what the ledger has lost of its own. When all have, one of them merges the stage.
package recovery

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"wicket/station"
	"wicket/station/client"
	"wicket/station/commit"
	"wicket/station/storage"
)

// Replayer does one terminal's part of a recovery. It must have one caller at a time.
type Replayer struct {
	client   *client.Client
	store    storage.RecoveryStore
	pipeline *commit.Pipeline
	terminal station.TerminalID
	witness  *Witness

	// These outlive one attempt at a merge.
	pacing     mergePacing
	rejections rejectionCache
}

// New returns the replayer of terminal.
func New(
	storeClient *client.Client,
	pipeline *commit.Pipeline,
	terminal station.TerminalID,
	witness *Witness,
) *Replayer {
	return &Replayer{
		client:   storeClient,
		store:    storeClient.Ledger,
		pipeline: pipeline,
		terminal: terminal,
		witness:  witness,
		pacing:   mergePacing{batchSize: initialBatchSize},
	}
}

// Recover advances the recovery that status shows as far as this terminal can. Call it again until that has ended.
func (r *Replayer) Recover(ctx context.Context, status storage.LedgerStatus) error {
	session := r.pipeline.Session
	hasLostCommits := status.CommitSeq < session.ConfirmedCommitSeq()
	if status.ReplayedEpoch != status.Epoch || hasLostCommits {
		// A commit in flight is neither committed nor in doubt yet, so staging would miss it.
		if !r.pipeline.IsIdle() || session.IsCopy() && !hasLostCommits {
			return nil
		}
		if err := r.stageJournal(ctx, status); err != nil {
			return fmt.Errorf("stage the journal: %w", err)
		}
	}
	awaited, err := client.ListAwaitedTerminals(ctx, r.client.Ledger, status.Epoch)
	if err != nil {
		return err
	}
	session.SetAwaitedTerminals(awaited)
	if len(awaited) > 0 || time.Now().Before(r.pacing.nextAttemptAt) {
		return nil
	}
	return station.WrapError("merge the staged entries", r.newMerger(status.Epoch).mergeStage(ctx))
}

func (r *Replayer) stageJournal(ctx context.Context, status storage.LedgerStatus) error {
	if err := r.pipeline.Flush(); err != nil {
		return err
	}
	records, err := r.listLostRecords(ctx)
	if err != nil {
		return err
	}
	records, adminReplays := r.decodeAdminEntries(records)
	journalReplays, err := r.listLostEntries(ctx, status.CommitSeq)
	if err != nil {
		return err
	}
	replays := slices.Concat(adminReplays, journalReplays)
	r.client.Log.Info("replaying the journal", "entries", len(replays), "records", len(records))
	for chunk := range slices.Chunk(replays, station.MaxBatchSize) {
		if err := r.store.Stage(ctx, status.Epoch, chunk); err != nil {
			return err
		}
	}
	records = append(records, r.witness.buildReport(r.terminal, r.pipeline.Session.ConfirmedCommitSeq(), status.Epoch))
	if err := r.store.RestoreRecords(ctx, status.Epoch, records); err != nil {
		return err
	}
	return r.store.MarkReplayed(ctx, status.Epoch, r.terminal, r.pipeline.Session.NextCommitSeq())
}

// listLostEntries returns every entry that the ledger may have had from this journal after commitSeq.
// That includes uploads without a response, because other terminals' entries may depend on them.
func (r *Replayer) listLostEntries(ctx context.Context, commitSeq station.CommitSeq) ([]storage.Replay, error) {
	var replays []storage.Replay
	for record, err := range r.client.Journal.ScanSentAfter(ctx, commitSeq) {
		if err != nil {
			return nil, err
		}
		// A boarding may have to wait for its ticket, and a copy must not get ahead of its original.
		isLeftToUpload := record.State == storage.StateSent &&
			(record.Kind == station.KindBoard || r.pipeline.Session.IsCopy())
		if !isLeftToUpload {
			replays = append(replays, storage.Replay{Entry: record.Entry})
		}
	}
	dropTransientAllotments(replays)
	// An entry that is pending after a restart may have been committed and printed before the crash.
	for _, record := range r.pipeline.ListInDoubt() {
		if record.State == storage.StatePending {
			replays = append(replays, storage.Replay{Entry: record.Entry, InDoubt: true})
		}
	}
	return replays, nil
}

// listLostRecords returns the catalog's records that are newer in the journal than in the ledger.
func (r *Replayer) listLostRecords(ctx context.Context) ([]station.Record, error) {
	type recordKey struct {
		kind station.RecordKind
		id   string
	}
	ledgerRecords, err := r.client.Ledger.ListRecords(ctx, 0)
	if err != nil {
		return nil, err
	}
	ledgerRevisions := map[recordKey]station.Revision{}
	for _, record := range ledgerRecords {
		ledgerRevisions[recordKey{record.Kind, record.ID}] = record.Revision
	}
	journalRecords, err := r.client.ListIntactRecords()
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(journalRecords, func(record station.Record) bool {
		return record.Kind == station.RecordWitness ||
			record.Revision <= ledgerRevisions[recordKey{record.Kind, record.ID}]
	}), nil
}

// decodeAdminEntries returns records without the corrupt ones, and the supervisors' entries among them.
func (r *Replayer) decodeAdminEntries(records []station.Record) (intact []station.Record, replays []storage.Replay) {
	for _, record := range records {
		var entries []*station.Entry
		if record.Kind == station.RecordAdminEntries {
			if err := json.Unmarshal(record.Body, &entries); err != nil {
				r.client.Log.Error("skipping a corrupt record", "kind", record.Kind, "id", record.ID, "cause", err)
				continue
			}
		}
		intact = append(intact, record)
		for _, entry := range entries {
			replays = append(replays, storage.Replay{Entry: entry})
		}
	}
	return intact, replays
}
