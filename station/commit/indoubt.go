package commit

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"wicket/station"
	"wicket/station/storage"
)

// ListInDoubt returns, in order, the entries that the ledger may or may not have committed.
func (p *Pipeline) ListInDoubt() []storage.JournalRecord {
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.SortedFunc(maps.Values(p.inDoubt), func(a, b storage.JournalRecord) int {
		return cmp.Compare(a.Seq, b.Seq)
	})
}

// Abandon durably gives up a sale that is in doubt, so that it is voided if it turns out to have committed.
// It reports false if the sale has been resolved meanwhile, or the journal cannot be written.
func (p *Pipeline) Abandon(sale *station.Entry) bool {
	p.resolveMu.Lock()
	defer p.resolveMu.Unlock()
	record, isInDoubt := p.findInDoubt(sale.Seq)
	if !isInDoubt {
		return false
	}
	if err := p.writer.write(newTransition(record, storage.StateAbandoned)); err != nil {
		return false
	}
	record.State = storage.StateAbandoned
	p.setInDoubt(record)
	return true
}

// ResolveInDoubt finds out the result of every entry that is in doubt.
// It returns storage.ErrInDoubt if the ledger is still unreachable.
func (p *Pipeline) ResolveInDoubt() error {
	// A recovery waits for IsIdle, so the retries of in-doubt requests must not count as active during one.
	if !p.Session.IsTrusted() && len(p.ListInDoubt()) > 0 {
		return storage.ErrInDoubt
	}
	p.activeCount.Add(1)
	defer p.activeCount.Add(-1)
	for records := range slices.Chunk(p.ListInDoubt(), station.MaxBatchSize) {
		attempts := make([]*storage.Attempt, len(records))
		for i, record := range records {
			attempts[i] = &storage.Attempt{Entry: record.Entry}
		}
		for i, result := range p.Sender.sendTombstones(attempts) {
			if errors.Is(result, storage.ErrInDoubt) {
				return result
			}
			undoEntries, err := p.recordResolution(attempts[i], result == nil)
			if err != nil {
				return err
			}
			// An undo goes ahead of the backlog, which may hold the same passenger's replacement ticket.
			// The result can be ignored, because the upload sends the entry again.
			p.Sender.Send(storage.NewAttempts(undoEntries...))
		}
	}
	return nil
}

// recordResolution takes an entry out of doubt, unless a concurrent call has.
// For an abandoned sale that had committed, it queues and returns the one entry that voids it.
func (p *Pipeline) recordResolution(attempt *storage.Attempt, isCommitted bool) (undo []*station.Entry, err error) {
	p.resolveMu.Lock()
	defer p.resolveMu.Unlock()
	record, isInDoubt := p.findInDoubt(attempt.Seq)
	if !isInDoubt {
		return nil, nil
	}
	record.CommitSeq = attempt.CommitSeq
	switch {
	case !isCommitted:
		p.deferWithGains(newRejection(record))
	case record.State == storage.StateAbandoned:
		entry := newUndoEntry(record.Entry)
		if err := p.enqueue(entry, storage.StateSent, newTransition(record, storage.StateReverted)); err != nil {
			return nil, err
		}
		undo = append(undo, entry)
	case len(record.Payments) > 0:
		p.deferCommitted(record, storage.StateUnacknowledged)
	default:
		p.deferCommitted(record, storage.StateCommitted)
	}
	p.mu.Lock()
	delete(p.inDoubt, record.Seq)
	p.mu.Unlock()
	p.writer.addUnsynced(record.Entry, -1)
	return undo, nil
}

// newUndoEntry voids an abandoned sale in the sale's own shift and business day.
func newUndoEntry(sale *station.Entry) *station.Entry {
	entry := station.NewEntry(station.KindUndo, sale.Metadata)
	for _, ticket := range sale.Tickets {
		entry.EndTicket(ticket, station.TicketVoid, ticket.Fare, 0)
	}
	entry.OrderID = sale.OrderID
	for _, extra := range sale.ListSoldExtras() {
		entry.EndExtra(extra, station.TicketVoid)
	}
	entry.Payments = station.ReversePayments(sale.Payments)
	return entry
}

// Acknowledge records that a caller has been told of an entry in storage.StateUnacknowledged.
// The change becomes durable with the next journal write or Flush.
func (p *Pipeline) Acknowledge(record storage.JournalRecord) {
	p.writer.deferWrite(newTransition(record, storage.StateCommitted))
}

func (p *Pipeline) findInDoubt(seq station.Seq) (storage.JournalRecord, bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	record, ok := p.inDoubt[seq]
	return record, ok
}

func (p *Pipeline) setInDoubt(record storage.JournalRecord) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.inDoubt[record.Seq] = record
}
