package commit

import (
	"context"
	"fmt"
	"slices"

	"wicket/station"
	"wicket/station/client"
	"wicket/station/internal/sliceutil"
	"wicket/station/storage"
)

// DetectJournalLoss checks whether the journal of terminal has lost its newest entries. If so, it reports the loss
// in a new entry and withholds the resources that they may have used. Call it before the inventory is loaded.
func DetectJournalLoss(ctx context.Context, storeClient *client.Client, terminal station.Terminal) error {
	err := storeClient.Journal.DetectLoss(ctx, terminal.ID, func(truncation storage.Truncation) error {
		return recordTruncation(ctx, storeClient, terminal, truncation)
	})
	return station.WrapError("check the journal for lost entries", err)
}

// recordTruncation advances the sequence past truncation and withholds its resources, in one journal write.
func recordTruncation(
	ctx context.Context, storeClient *client.Client, terminal station.Terminal, truncation storage.Truncation,
) error {
	journal := storeClient.Journal
	records, err := journal.ListByState(ctx, 0, -1, storage.StatePending, storage.StateAbandoned, storage.StateQueued)
	if err != nil {
		return fmt.Errorf("list the open entries before the loss: %w", err)
	}
	numbers := slices.Clone(truncation.Withheld.Numbers)
	var writes []storage.JournalWrite
	for _, record := range records {
		if record.State == storage.StateQueued {
			// The lost writes may have sent or voided it.
			writes = append(writes, newTransition(record, storage.StateSent))
			continue
		}
		// Its result may have put these numbers into the inventory, where a lost sale used them.
		numbers = slices.Concat(numbers, record.GainedResources().Numbers, record.SpentResources().Numbers)
	}
	truncation.Loss.Numbers = station.MergeRanges(sliceutil.SortUnique(numbers))
	report := newAppend(newLossReport(storeClient, terminal, truncation.Loss), storage.StateQueued)
	report.Entry.Seq = truncation.NextSeq
	report.Spent = truncation.Withheld
	if err := journal.Write(ctx, append(writes, report)); err != nil {
		return station.NewDiskError(err)
	}
	return nil
}

// newLossKey returns the key of every entry that reports or closes a loss, so that the journal finds the newest.
func newLossKey(terminal station.TerminalID) station.Digest {
	return station.NewDigest(station.ActionJournalLoss, fmt.Sprint(terminal))
}

func newLossEvent(storeClient *client.Client, terminal station.Terminal, action, detail string) *station.Entry {
	entry := station.NewEntry(station.KindAuditEvent, storeClient.NewMetadata(terminal.ID, station.Actor{}))
	entry.Key = newLossKey(terminal.ID)
	entry.Supersedes = true
	entry.AuditEvent = station.AuditEvent{Action: action, Subject: terminal.Name, Detail: detail}
	return entry
}

// newLossReport logs loss, and returns the entry that reports it.
func newLossReport(storeClient *client.Client, terminal station.Terminal, loss station.JournalLoss) *station.Entry {
	storeClient.Log.Error("the journal is damaged", "entries", loss.FormatSeqs(), "numbers", loss.FormatNumbers())
	entry := newLossEvent(storeClient, terminal, station.ActionJournalLoss, loss.String())
	entry.Loss = &loss
	return entry
}

// resumeLoss finds a loss that is still open.
func (p *Pipeline) resumeLoss() error {
	last, err := p.FindByKey(newLossKey(p.config.Terminal.ID))
	if err != nil {
		return station.WrapError("find an open journal loss", err)
	}
	if last.Entry != nil && last.Loss != nil {
		p.Session.openLoss.Store(last.Entry)
		p.lossSeq = last.Seq
	}
	return nil
}

// QuarantineCorruptEntries replaces each corrupt entry that a read has skipped with an entry that reports its loss.
func (p *Pipeline) QuarantineCorruptEntries(ctx context.Context) error {
	// Every sale calls this, so the usual case must not wait for lossMu.
	corruptEntries, err := p.config.Client.Journal.ListCorruptEntries(ctx)
	if err != nil || len(corruptEntries) == 0 {
		return station.WrapError("list corrupt entries", err)
	}
	p.lossMu.Lock()
	defer p.lossMu.Unlock()
	corruptEntries, err = p.config.Client.Journal.ListCorruptEntries(ctx)
	if err != nil {
		return station.WrapError("list corrupt entries", err)
	}
	for _, corrupt := range corruptEntries {
		numbers := station.MergeRanges(sliceutil.SortUnique(corrupt.Numbers))
		loss := station.JournalLoss{FirstSeq: corrupt.Seq, LastSeq: corrupt.Seq, Numbers: numbers}
		report := newLossReport(p.config.Client, p.config.Terminal, loss)
		// Nothing but the sequence number of the corrupt entry can be trusted, not even its state.
		quarantine := storage.JournalWrite{
			Entry: &station.Entry{Metadata: station.Metadata{Seq: corrupt.Seq}},
			State: storage.StateQuarantined,
		}
		if err := p.enqueue(report, storage.StateQueued, quarantine); err != nil {
			return err
		}
		p.Session.openLoss.Store(report)
		if corrupt.Unsynced {
			p.writer.unsyncedCount.Add(-1)
		}
	}
	return nil
}

// RestoreKeys appends a storage.StateKeyOnly placeholder for each of keys that no entry after lastLostSeq has.
// Without it, an offline retry of a lost request would be executed a second time.
func (p *Pipeline) RestoreKeys(keys []station.Digest, lastLostSeq station.Seq) error {
	var writes []storage.JournalWrite
	for _, key := range keys {
		record, err := p.FindByKey(key)
		if err != nil {
			return station.WrapError("find a lost key in the journal", err)
		}
		if record.Entry != nil && record.Seq > lastLostSeq {
			continue
		}
		placeholder := p.NewEntry(station.KindStock)
		placeholder.Key = key
		writes = append(writes, newAppend(placeholder, storage.StateKeyOnly))
	}
	return p.writer.write(writes...)
}

// CloseResolvedLoss ends the open loss once the ledger has its report, and no conflict about it is open.
func (p *Pipeline) CloseResolvedLoss(ctx context.Context) error {
	p.lossMu.Lock()
	defer p.lossMu.Unlock()
	if !p.Session.HasOpenLoss() || !p.Session.IsTrusted() {
		return nil
	}
	if err := p.Flush(); err != nil {
		return err
	}
	terminal := p.config.Terminal
	report, err := p.FindByKey(newLossKey(terminal.ID))
	if err != nil || report.Entry != nil && report.State != storage.StateCommitted {
		return err
	}
	conflicts, err := p.config.Client.Ledger.ListConflicts(ctx, false)
	if err != nil {
		return err
	}
	isOwnLoss := func(conflict station.Conflict) bool {
		return conflict.Kind == station.ConflictEntriesLost && conflict.Terminal == terminal.ID
	}
	if slices.ContainsFunc(conflicts, isOwnLoss) {
		return nil
	}
	if err := p.Enqueue(newLossEvent(p.config.Client, terminal, station.ActionJournalLossClosed, "")); err != nil {
		return err
	}
	p.Session.openLoss.Store(nil)
	p.HasWithheldSeats.Store(true)
	return nil
}

// HasOpenLoss reports whether lost entries may have sold seats that the ledger still has as this terminal's.
func (s *Session) HasOpenLoss() bool { return s.openLoss.Load() != nil }

// LossWarning returns the warning for an open loss, or nil. On a standalone terminal, which
// has no allotment to tell which seats the lost sales took, it may have station.CodeHalted.
func (s *Session) LossWarning() error {
	report := s.openLoss.Load()
	if report == nil {
		return nil
	}
	loss := report.Loss
	switch {
	case s.client.IsStandalone() && loss.Truncated:
		return station.Errorf(station.CodeHalted, "journal entries %s are lost, with tickets up to %s; "+
			"a supervisor must settle this in `wicket conflicts` before selling goes on",
			loss.FormatSeqs(), loss.MaxCounterNumber.String())
	case len(loss.Numbers) == 0:
		return station.Errorf(station.CodeDiskFailed,
			"journal entries %s are lost; a supervisor must look at `wicket conflicts`", loss.FormatSeqs())
	}
	return station.Errorf(station.CodeDiskFailed, "journal entries %s are lost, perhaps with tickets %s; "+
		"their seats are off sale until a supervisor settles this in `wicket conflicts`",
		loss.FormatSeqs(), loss.FormatNumbers())
}
