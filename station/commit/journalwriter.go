package commit

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"wicket/station"
	"wicket/station/batch"
	"wicket/station/storage"
)

// journalWriter assigns sequence numbers, and groups concurrent journal writes into one disk sync.
type journalWriter struct {
	ctx     context.Context
	journal storage.Journal
	batcher batch.Batcher[[]storage.JournalWrite, struct{}]

	// lastSeq is the sequence number of the last durable entry. Only writeBatch advances it, and an entry is
	// sent only afterwards, so a higher one in the ledger was written by another journal.
	lastSeq atomic.Int64
	// unsyncedCount counts the queued, sent and in-doubt entries, except those of station.KindStock.
	// It is raised before an entry is queued, so it is never too low.
	unsyncedCount atomic.Int64

	mu sync.Mutex
	// deferredWrites are state changes that are not durable yet. They precede the writes of the next batch.
	deferredWrites []storage.JournalWrite
}

func openJournalWriter(ctx context.Context, journal storage.Journal, lastSeq station.Seq) (*journalWriter, error) {
	unsyncedCount, err := journal.CountUnsynced(ctx)
	if err != nil {
		return nil, fmt.Errorf("count unsynced entries: %w", err)
	}
	w := &journalWriter{ctx: ctx, journal: journal}
	w.batcher.Run = w.writeBatch
	w.lastSeq.Store(int64(lastSeq))
	w.unsyncedCount.Store(int64(unsyncedCount))
	return w, nil
}

// newTransition returns the write that takes record to the state next. Every state change is built here.
// It panics if the transition table forbids the change, which only a programming error can cause.
func newTransition(record storage.JournalRecord, next storage.EntryState) storage.JournalWrite {
	if !record.State.CanBecome(next) {
		panic(fmt.Sprintf("commit: entry %d cannot go from state %d to state %d", record.Seq, record.State, next))
	}
	return storage.JournalWrite{
		Entry:     record.Entry,
		Append:    record.State == storage.StateNew,
		State:     next,
		CommitSeq: record.CommitSeq,
	}
}

// newAppend returns the write that appends entry in state, and removes what it spends from the reserved resources.
func newAppend(entry *station.Entry, state storage.EntryState) storage.JournalWrite {
	write := newTransition(storage.JournalRecord{Entry: entry, State: storage.StateNew}, state)
	write.Spent = entry.SpentResources()
	return write
}

// write commits the deferred writes, followed by writes, in one journal transaction.
// It sets the Seq of each appended entry.
func (w *journalWriter) write(writes ...storage.JournalWrite) error {
	if _, err := w.batcher.Do(writes); err != nil {
		return station.NewDiskError(err)
	}
	return nil
}

// deferWrite adds write to the next batch. If a crash loses it,
// the entry keeps its previous state, and is resolved or uploaded again.
func (w *journalWriter) deferWrite(write storage.JournalWrite) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.deferredWrites = append(w.deferredWrites, write)
}

func (w *journalWriter) addUnsynced(entry *station.Entry, delta int64) {
	if entry.Kind != station.KindStock {
		w.unsyncedCount.Add(delta)
	}
}

func (w *journalWriter) writeBatch(calls [][]storage.JournalWrite) ([]struct{}, error) {
	w.mu.Lock()
	deferred := w.deferredWrites
	w.deferredWrites = nil
	w.mu.Unlock()

	writes := append(deferred, slices.Concat(calls...)...)
	if len(writes) == 0 {
		return nil, nil
	}
	seq := station.Seq(w.lastSeq.Load())
	for _, write := range writes {
		if write.Append {
			seq++
			write.Entry.Seq = seq
		}
	}
	if err := w.journal.Write(w.ctx, writes); err != nil {
		w.mu.Lock()
		w.deferredWrites = append(deferred, w.deferredWrites...)
		w.mu.Unlock()
		return nil, err
	}
	w.lastSeq.Store(int64(seq))
	return nil, nil
}
