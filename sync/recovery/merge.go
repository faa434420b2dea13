package recovery

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"wicket/station"
	"wicket/station/catalog"
	"wicket/station/client"
	"wicket/station/storage"
	"wicket/sync/upload"
)

// merger applies the staged entries of all terminals in the order of their timestamps.
// Clocks differ, so a rejected entry is deferred, and retried after later ones.
// It lasts for one attempt. Any error ends that, and the next one resumes from the stage and from rejections.
type merger struct {
	client   *client.Client
	store    storage.RecoveryStore
	repairer *upload.Repairer
	terminal station.TerminalID
	epoch    station.Epoch
	// leaseRenewedAt is when a transaction of this merger last committed.
	leaseRenewedAt time.Time

	pacing     *mergePacing
	rejections *rejectionCache

	deferred deferredSet
	inDoubt  []*storage.Attempt // entries that are applied last, and only if nothing rejects them
}

func (r *Replayer) newMerger(epoch station.Epoch) *merger {
	return &merger{
		client:     r.client,
		store:      r.store,
		repairer:   upload.NewRepairer(r.client),
		terminal:   r.terminal,
		epoch:      epoch,
		pacing:     &r.pacing,
		rejections: &r.rejections,
	}
}

// mergeStage applies or drops every staged entry, and ends the recovery.
func (m *merger) mergeStage(ctx context.Context) error {
	if err := m.takeLease(ctx); err != nil {
		return err
	}
	staged, snapshot, err := m.loadStage(ctx)
	if err != nil {
		return err
	}
	staged, err = m.convertCorrupt(ctx, staged)
	if err != nil {
		return err
	}
	acknowledged, inDoubt := sortReplays(staged)
	acknowledged, transfers := splitTransfers(acknowledged)
	dropEndedLeases(acknowledged)
	m.inDoubt = inDoubt
	checkOfflineSales(slices.Concat(acknowledged, inDoubt), snapshot)
	if err := m.applyInBatches(ctx, acknowledged); err != nil {
		return err
	}
	if err := m.mergeRemaining(ctx); err != nil {
		return err
	}
	if err := m.applyInBatches(ctx, transfers); err != nil {
		return err
	}
	m.client.Log.Info("the ledger is complete again", "entries", len(staged))
	return m.store.EndRecovery(ctx, m.epoch)
}

// loadStage reads the staged entries and the restored catalog.
func (m *merger) loadStage(ctx context.Context) ([]storage.Replay, *catalog.Catalog, error) {
	defer m.renewLeaseInBackground(ctx)()
	staged, err := m.store.ListStaged(ctx)
	if err != nil {
		return nil, nil, err
	}
	m.rejections.setStage(m.epoch, staged)
	snapshot, err := m.client.LoadRestoredCatalog(ctx)
	return staged, snapshot, err
}

// convertCorrupt replaces each of staged that cannot be decoded with a conflict, and returns the others.
func (m *merger) convertCorrupt(ctx context.Context, staged []storage.Replay) ([]storage.Replay, error) {
	for _, replay := range staged {
		if !replay.IsCorrupt {
			continue
		}
		replay.Metadata = m.client.NewMetadata(station.SystemTerminalID, station.Actor{})
		attempt := &storage.Attempt{Entry: replay.Entry, Replayed: true, ConflictOnly: true}
		attempt.AddConflict(station.ConflictEntriesLost, 0, 0, "an entry that was staged for a recovery is corrupt")
		if err := m.applyOne(ctx, attempt); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(staged, func(replay storage.Replay) bool { return replay.IsCorrupt }), nil
}

// checkOfflineSales checks the sales that may have been made offline as their upload
// would, unless a staged entry has changed all their tickets since. It also flags journal losses.
func checkOfflineSales(attempts []*storage.Attempt, snapshot *catalog.Catalog) {
	isChanged := map[station.TicketNumber]bool{}
	for _, attempt := range attempts {
		for _, change := range attempt.Changes {
			isChanged[change.Ticket.Number] = true
		}
	}
	isUnchanged := func(number station.TicketNumber) bool { return !isChanged[number] }
	for _, attempt := range attempts {
		attempt.AddLossConflict() // The restored ledger may lack entries that no journal has any more.
		if attempt.FromBlock && slices.ContainsFunc(attempt.Numbers(), isUnchanged) {
			upload.CheckAgainstCatalog(attempt, snapshot)
		}
	}
}

// sortReplays orders the acknowledged entries by time, but never against the order of their own journal.
func sortReplays(staged []storage.Replay) (acknowledged, inDoubt []*storage.Attempt) {
	slices.SortFunc(staged, func(a, b storage.Replay) int { return cmp.Compare(a.Seq, b.Seq) })
	sortTimes := map[*storage.Attempt]time.Time{}
	latestTimes := map[station.TerminalID]time.Time{}
	for _, replay := range staged {
		attempt := &storage.Attempt{Entry: replay.Entry, Replayed: true}
		if replay.InDoubt {
			inDoubt = append(inDoubt, attempt)
			continue
		}
		// Supervisors' entries have random sequence numbers, so only their time orders them.
		if attempt.Terminal == station.SystemTerminalID || attempt.At.After(latestTimes[attempt.Terminal]) {
			latestTimes[attempt.Terminal] = attempt.At
		}
		sortTimes[attempt] = latestTimes[attempt.Terminal]
		acknowledged = append(acknowledged, attempt)
	}
	slices.SortStableFunc(acknowledged, func(a, b *storage.Attempt) int { return sortTimes[a].Compare(sortTimes[b]) })
	return acknowledged, inDoubt
}

// applyOne applies attempt, or drops it from the stage if the ledger already has it.
func (m *merger) applyOne(ctx context.Context, attempt *storage.Attempt) error {
	attempts := []*storage.Attempt{attempt}
	err := m.commitMerge(ctx, attempts, nil)
	if batchError, ok := errors.AsType[storage.BatchError](err); ok {
		err = batchError[attempt.ID].Rejection
	}
	if errors.Is(err, storage.ErrAlreadyCommitted) {
		return m.commitMerge(ctx, nil, attempts)
	}
	return err
}

// tryUnchanged is applyOne, except that it repeats a rejection that the same stage has had, without a transaction.
func (m *merger) tryUnchanged(ctx context.Context, attempt *storage.Attempt) error {
	if err := m.rejections.find(attempt); err != nil {
		return err
	}
	err := m.applyOne(ctx, attempt)
	if storage.IsPermanentRejection(err) {
		m.rejections.add(attempt, err)
	}
	return err
}

// applyInBatches applies or defers attempts in order, and after each batch retries the entries that waited for it.
func (m *merger) applyInBatches(ctx context.Context, attempts []*storage.Attempt) error {
	for len(attempts) > 0 {
		size := min(m.pacing.batchSize, len(attempts))
		if m.rejections.find(attempts[0]) != nil {
			size = 1
		}
		if err := m.applyOrDefer(ctx, attempts[:size]); err != nil {
			return err
		}
		if err := m.retryReady(ctx); err != nil {
			return err
		}
		attempts = attempts[size:]
	}
	return nil
}

// applyOrDefer applies attempts together, and bisects them to find those that must be deferred.
func (m *merger) applyOrDefer(ctx context.Context, attempts []*storage.Attempt) error {
	if len(attempts) == 1 {
		err := m.tryUnchanged(ctx, attempts[0])
		if !storage.IsPermanentRejection(err) {
			return err
		}
		m.deferred.add(attempts[0], err)
		return nil
	}
	err := m.commitMerge(ctx, attempts, nil)
	_, isBatchError := errors.AsType[storage.BatchError](err)
	if !isBatchError && !storage.IsPermanentRejection(err) && !errors.Is(err, storage.ErrAlreadyCommitted) {
		return err
	}
	middle := len(attempts) / 2
	if err := m.applyOrDefer(ctx, attempts[:middle]); err != nil {
		return err
	}
	return m.applyOrDefer(ctx, attempts[middle:])
}

// retryReady retries the deferred entries that applied ones may have unblocked, until there are none.
func (m *merger) retryReady(ctx context.Context) error {
	for {
		attempt, ok := m.deferred.takeReady()
		if !ok {
			return nil
		}
		if err := m.applyOrDefer(ctx, []*storage.Attempt{attempt}); err != nil {
			return err
		}
	}
}

// retryDeferred retries all deferred entries, until a whole pass applies none.
func (m *merger) retryDeferred(ctx context.Context) error {
	for {
		countBefore := m.deferred.count()
		m.deferred.markReady(m.deferred.list())
		if err := m.retryReady(ctx); err != nil || m.deferred.count() == countBefore {
			return err
		}
	}
}

// mergeRemaining handles the entries that are left after one pass over the acknowledged ones.
func (m *merger) mergeRemaining(ctx context.Context) error {
	// Assume that a seat is freed again: first where an acknowledged entry says so, then where one in doubt does.
	dropTransientSeats(slices.Concat(m.deferred.list(), m.inDoubt), m.deferred.list())
	if err := m.retryAll(ctx); err != nil {
		return err
	}
	dropTransientSeats(slices.Concat(m.deferred.list(), m.inDoubt), m.inDoubt)
	if err := m.retryAll(ctx); err != nil {
		return err
	}
	for m.deferred.count() > 0 {
		if err := m.convertDeferred(ctx); err != nil {
			return err
		}
		if err := m.retryAll(ctx); err != nil {
			return err
		}
	}
	return m.commitMerge(ctx, nil, m.inDoubt)
}

// retryAll applies deferred and in-doubt entries until no more can be.
// The deferred ones get the first chance at whatever an in-doubt one frees.
func (m *merger) retryAll(ctx context.Context) error {
	for {
		if err := m.retryDeferred(ctx); err != nil {
			return err
		}
		attempts := m.inDoubt
		m.inDoubt = nil
		for _, attempt := range attempts {
			if err := m.applyInDoubt(ctx, attempt); err != nil {
				return err
			}
		}
		if len(m.inDoubt) == len(attempts) {
			return nil
		}
	}
}

func (m *merger) applyInDoubt(ctx context.Context, attempt *storage.Attempt) error {
	err := m.tryUnchanged(ctx, attempt)
	if storage.IsPermanentRejection(err) {
		m.inDoubt = append(m.inDoubt, attempt)
		return nil
	}
	if err != nil {
		return err
	}
	return m.retryReady(ctx)
}

// convertDeferred commits, with conflicts, the entries that no order can apply.
// Entries that lack their ticket stay deferred while there are others, which may issue it.
func (m *merger) convertDeferred(ctx context.Context) error {
	attempts := m.deferred.list()
	if others := slices.DeleteFunc(slices.Clone(attempts), m.deferred.lacksTicket); len(others) > 0 {
		attempts = others
	}
	for _, attempt := range attempts {
		err := m.repairer.CommitOrConflict(ctx, attempt, m.applyOne)
		if errors.Is(err, upload.ErrRedundant) {
			err = m.commitMerge(ctx, nil, []*storage.Attempt{attempt})
		}
		if err != nil {
			return err
		}
	}
	return nil
}
