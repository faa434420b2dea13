package commit

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"

	"wicket/station"
	"wicket/station/batch"
	"wicket/station/client"
	"wicket/station/stock"
	"wicket/station/storage"
	"wicket/station/wakeup"
)

// Config is a Pipeline's dependencies.
type Config struct {
	Client    *client.Client
	Terminal  station.Terminal
	Inventory *stock.Inventory
	// CountActiveRequests returns how many requests the terminal is working on, in any stage.
	CountActiveRequests func() int
}

// Pipeline writes each entry to the journal and then to the ledger, and tracks the entries between the two.
// It is safe for concurrent use. Only one Pipeline may use a journal at a time.
type Pipeline struct {
	Session *Session
	Sender  *Sender
	// BacklogSignal is notified whenever an entry is queued for upload.
	BacklogSignal wakeup.Signal

	ctx       context.Context
	config    Config
	writer    *journalWriter
	committer batch.Batcher[*storage.Attempt, error]
	// activeCount counts the calls of Commit and ResolveInDoubt that are waiting for the ledger.
	activeCount atomic.Int64
	// isLedgerDiskFailing is true if the last commit that reached the ledger's disk was rejected by it.
	isLedgerDiskFailing atomic.Bool

	// lossMu serializes the reports and closings of journal losses. It is held during I/O.
	lossMu sync.Mutex
	// lossSeq is the entry that reports the loss that was open at start-up, or zero. It never changes after Open.
	lossSeq station.Seq
	// HasWithheldSeats is set when a loss is closed. Whoever releases the seats that it withheld clears it.
	HasWithheldSeats atomic.Bool

	// backlogMu is held while entries leave StateQueued, and while a caller relies on one staying in it.
	backlogMu sync.Mutex
	// resolveMu makes Abandon and the resolution of the same entry mutually exclusive.
	resolveMu sync.Mutex

	mu sync.Mutex
	// inDoubt has the pending and abandoned entries that no call of Commit is still deciding.
	inDoubt map[station.Seq]storage.JournalRecord
}

// Open resumes from the journal of config.Client. The pipeline's I/O ends with ctx, never with a caller's context.
// The terminal is offline until the first Session.CheckIn.
func Open(ctx context.Context, config Config) (*Pipeline, error) {
	journal := config.Client.Journal
	status, err := journal.GetStatus(ctx)
	if err != nil {
		return nil, fmt.Errorf("read the journal's status: %w", err)
	}
	writer, err := openJournalWriter(ctx, journal, status.LastSeq)
	if err != nil {
		return nil, err
	}
	inDoubt, err := journal.ListByState(ctx, 0, -1, storage.StatePending, storage.StateAbandoned)
	if err != nil {
		return nil, fmt.Errorf("list in-doubt entries: %w", err)
	}
	session := newSession(ctx, config.Client, config.Terminal.ID, writer, status)
	p := &Pipeline{
		Session:       session,
		Sender:        newSender(ctx, config.Client, session),
		BacklogSignal: wakeup.New(),
		ctx:           ctx,
		config:        config,
		writer:        writer,
		inDoubt:       map[station.Seq]storage.JournalRecord{},
	}
	p.committer.Run = p.commitBatch
	p.committer.ShouldOverlap = p.shouldOverlap
	for _, record := range inDoubt {
		p.inDoubt[record.Seq] = record
	}
	if err := p.resumeLoss(); err != nil {
		return nil, err
	}
	return p, nil
}

// Commit journals entry, which was checked against the catalog at revision, and lets the ledger decide on it.
// After storage.ErrInDoubt the entry may still commit. After any other error it never will.
func (p *Pipeline) Commit(entry *station.Entry, revision station.Revision) error {
	p.activeCount.Add(1)
	defer p.activeCount.Add(-1)
	result, err := p.committer.Do(&storage.Attempt{Entry: entry, Revision: revision})
	if err != nil {
		return err
	}
	if result != nil && !errors.Is(result, storage.ErrInDoubt) {
		// A recovery replays pending entries, so StateRejected must be durable before the rejection is returned.
		_ = p.Flush() // On error the state change stays deferred for the next write.
	}
	return result
}

// commitBatch returns the result of each attempt, or an error if the journal could not be written.
func (p *Pipeline) commitBatch(attempts []*storage.Attempt) ([]error, error) {
	writes := make([]storage.JournalWrite, len(attempts))
	for i, attempt := range attempts {
		writes[i] = newAppend(attempt.Entry, storage.StatePending)
	}
	if err := p.writer.write(writes...); err != nil {
		return nil, err
	}
	results := p.Sender.Send(attempts)

	var inDoubt []*storage.Attempt
	for i, result := range results {
		if errors.Is(result, storage.ErrInDoubt) {
			inDoubt = append(inDoubt, attempts[i])
		}
	}
	resolutions := p.Sender.sendTombstones(inDoubt)
	for i, attempt := range attempts {
		if errors.Is(results[i], storage.ErrInDoubt) {
			results[i] = resolutions[0]
			resolutions = resolutions[1:]
		}
		p.recordResult(attempt, results[i])
	}
	return results, nil
}

func (p *Pipeline) recordResult(attempt *storage.Attempt, result error) {
	if result == nil || errors.Is(result, storage.ErrDiskFailure) {
		p.isLedgerDiskFailing.Store(result != nil)
	}
	record := storage.JournalRecord{Entry: attempt.Entry, State: storage.StatePending, CommitSeq: attempt.CommitSeq}
	switch {
	case result == nil:
		p.deferCommitted(record, storage.StateCommitted)
	case errors.Is(result, storage.ErrInDoubt):
		p.writer.addUnsynced(record.Entry, 1)
		p.setInDoubt(record)
	default:
		// The caller still has what the entry spent, and returns it to the inventory or uses it again.
		p.writer.deferWrite(newRejection(record))
	}
}

// deferCommitted moves a committed entry to state, and adds what it gained to the inventory.
func (p *Pipeline) deferCommitted(record storage.JournalRecord, state storage.EntryState) {
	write := newTransition(record, state)
	write.Gained = record.GainedResources()
	p.deferWithGains(write)
}

// deferWithGains defers write, and adds its gains to the inventory. An entry from before a journal
// loss gains nothing, because the lost entries may have recorded the same result and sold those gains.
func (p *Pipeline) deferWithGains(write storage.JournalWrite) {
	if write.Entry.Seq < p.lossSeq {
		write.Gained = station.ReservedResources{}
	}
	p.writer.deferWrite(write)
	p.config.Inventory.Add(write.Gained)
}

// newRejection returns the write that rejects record and restores what it spent.
func newRejection(record storage.JournalRecord) storage.JournalWrite {
	write := newTransition(record, storage.StateRejected)
	write.Gained = record.SpentResources()
	return write
}

// shouldOverlap reports whether a batch of size entries may start during another transaction: it is full, or has
// at least minSize entries and half of the active requests. A transaction's fixed cost is that of several sales.
func (p *Pipeline) shouldOverlap(size int) bool {
	const minSize = 8
	return size == station.MaxBatchSize || size >= minSize && 2*size >= p.config.CountActiveRequests()
}

// Flush makes the deferred state changes durable.
func (p *Pipeline) Flush() error { return p.writer.write() }

// UnsyncedCount counts the entries that the ledger may lack, except those of station.KindStock. It does no I/O.
func (p *Pipeline) UnsyncedCount() int { return int(p.writer.unsyncedCount.Load()) }

// IsIdle reports whether no call of Commit or ResolveInDoubt is waiting for the ledger.
func (p *Pipeline) IsIdle() bool { return p.activeCount.Load() == 0 }

// ProbeLedgerDisk returns storage.ErrDiskFailure if the ledger's disk rejected the
// last commit and rejects an empty one too. Otherwise it returns nil, usually without I/O.
func (p *Pipeline) ProbeLedgerDisk() error {
	if !p.isLedgerDiskFailing.Load() {
		return nil
	}
	err := p.Commit(p.NewEntry(station.KindStock), station.AnyRevision)
	if p.isLedgerDiskFailing.Load() {
		return errors.Join(storage.ErrDiskFailure, err)
	}
	return nil
}

// NewEntry starts an entry that the terminal makes by itself, with no actor and no shift.
func (p *Pipeline) NewEntry(kind station.EntryKind) *station.Entry {
	return station.NewEntry(kind, p.config.Client.NewMetadata(p.config.Terminal.ID, station.Actor{}))
}

// FindByKey is the journal's FindByKey, with deferred state changes applied.
func (p *Pipeline) FindByKey(key station.Digest) (storage.JournalRecord, error) {
	journal := p.config.Client.Journal
	record, err := journal.FindByKey(p.ctx, key)
	if err != nil || !record.State.IsInDoubt() {
		return record, err
	}
	if err := p.Flush(); err != nil {
		return record, err
	}
	return journal.FindByKey(p.ctx, key)
}

// DiscardResources removes resources from the journal, because the ledger does not have them as this terminal's.
// The caller has removed them from the inventory.
func (p *Pipeline) DiscardResources(resources station.ReservedResources) error {
	if len(resources.Numbers)+len(resources.Seats) == 0 {
		return nil
	}
	return p.writer.write(storage.JournalWrite{Entry: &station.Entry{}, Spent: resources})
}
