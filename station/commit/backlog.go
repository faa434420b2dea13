package commit

import (
	"fmt"

	"wicket/station"
	"wicket/station/storage"
)

// Enqueue makes entry durable and final without the ledger, and queues it for upload.
func (p *Pipeline) Enqueue(entry *station.Entry) error {
	return p.enqueue(entry, storage.StateQueued)
}

// enqueue appends entry in state, atomically with preceding.
func (p *Pipeline) enqueue(entry *station.Entry, state storage.EntryState, preceding ...storage.JournalWrite) error {
	write := newAppend(entry, state)
	write.Gained = entry.GainedResources()
	p.writer.addUnsynced(entry, 1)
	if err := p.writer.write(append(preceding, write)...); err != nil {
		p.writer.addUnsynced(entry, -1)
		return err
	}
	p.config.Inventory.Add(write.Gained)
	p.BacklogSignal.Notify()
	return nil
}

// PauseUploads keeps every queued entry in storage.StateQueued until resume is called.
func (p *Pipeline) PauseUploads() (resume func()) {
	p.backlogMu.Lock()
	return p.backlogMu.Unlock
}

// NextBacklogBatch returns the next queued or sent entries above after, in order.
// All are durably in storage.StateSent when it returns, so the caller may send them.
func (p *Pipeline) NextBacklogBatch(after station.Seq) ([]*station.Entry, error) {
	p.backlogMu.Lock()
	defer p.backlogMu.Unlock()
	if err := p.Flush(); err != nil {
		return nil, err
	}
	journal := p.config.Client.Journal
	records, err := journal.ListByState(p.ctx, after, station.MaxBatchSize, storage.StateQueued, storage.StateSent)
	if err != nil {
		return nil, fmt.Errorf("list the backlog after entry %d: %w", after, err)
	}
	var entries []*station.Entry
	var writes []storage.JournalWrite
	for _, record := range records {
		entries = append(entries, record.Entry)
		if record.State == storage.StateQueued {
			writes = append(writes, newTransition(record, storage.StateSent))
		}
	}
	return entries, p.writer.write(writes...)
}

// MarkUploaded records that the ledger has an entry from NextBacklogBatch, or needs nothing from it.
func (p *Pipeline) MarkUploaded(attempt *storage.Attempt) {
	record := storage.JournalRecord{Entry: attempt.Entry, State: storage.StateSent, CommitSeq: attempt.CommitSeq}
	p.writer.deferWrite(newTransition(record, storage.StateCommitted))
	p.writer.addUnsynced(attempt.Entry, -1)
}
