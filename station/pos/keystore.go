package pos

import (
	"context"
	"errors"
	"strconv"

	"wicket/station"
	"wicket/station/batch"
	"wicket/station/commit"
	"wicket/station/storage"
)

// keyState is what one request knows of its idempotency key.
type keyState struct {
	digest      station.Digest // of the key and its scope
	fingerprint station.Digest // of the request
	// supersedes is set if an entry of this terminal that no longer counts may hold the key in the ledger.
	supersedes bool
	// displaces is the station.KindRejection entry that holds the key in the ledger, if there is one.
	displaces station.EntryID
}

func (k *keyState) writeTo(entry *station.Entry) {
	entry.Key = k.digest
	entry.Fingerprint = k.fingerprint
	entry.Supersedes = k.supersedes
	entry.Displaces = k.displaces
}

// checkMatches returns nil if holder, the entry that holds the key, is the result of this same request.
func (k *keyState) checkMatches(holder *station.Entry) error {
	switch {
	case holder.Kind == station.KindCancel:
		return newKeyCancelledError()
	case holder.Fingerprint != k.fingerprint:
		return station.Errorf(station.CodeKeyReused,
			"this idempotency key came with another request before; use a new key for a new request")
	}
	return nil
}

func newKeyCancelledError() error {
	return station.Errorf(station.CodeKeyCancelled,
		"this idempotency key was cancelled and can never be used; use a new key")
}

// keyStore locks idempotency keys and finds the entries that hold them.
type keyStore struct {
	ctx           context.Context
	terminal      station.Terminal
	pipeline      *commit.Pipeline
	limiter       *RequestLimiter
	locks         keyLocks
	ledgerLookups batch.Batcher[station.Digest, *station.Entry]
}

func newKeyStore(ctx context.Context, config Config) *keyStore {
	k := &keyStore{ctx: ctx, terminal: config.Terminal, pipeline: config.Pipeline, limiter: config.Limiter}
	k.ledgerLookups.Run = func(digests []station.Digest) ([]*station.Entry, error) {
		entries, err := config.Client.Ledger.FindEntriesByKey(ctx, digests)
		return batch.MapResults(digests, entries), err
	}
	return k
}

// lockKey admits one request at a time under key. A key is scoped to its
// seller and to this terminal, except that all channel terminals share one scope.
func (k *keyStore) lockKey(
	actor station.Actor, key station.IdempotencyKey,
) (state *keyState, unlock func(), err error) {
	if err := key.Validate(); err != nil {
		return nil, nil, err
	}
	scope := "channel"
	if k.terminal.Kind != station.TerminalChannel {
		scope = strconv.Itoa(int(k.terminal.ID))
	}
	digest := station.NewDigest(scope, actor.Seller, string(key))
	unlock, err = k.lockDigest(digest)
	return &keyState{digest: digest}, unlock, err
}

// lockDigest takes a slot of the request limiter, and then the mutex of digest.
func (k *keyStore) lockDigest(digest station.Digest) (unlock func(), err error) {
	if err := k.limiter.acquire(); err != nil {
		return nil, err
	}
	unlockDigest := k.locks.lock(digest)
	return func() {
		unlockDigest()
		k.limiter.release()
	}, nil
}

// findPrevious returns the effective entry under key, if there is one. Otherwise it
// records in key how a new entry must take the key from one that is not effective.
func (k *keyStore) findPrevious(key *keyState) (previous *station.Entry, found bool, err error) {
	// Only a channel's keys can be held by another terminal's entry.
	if k.terminal.Kind == station.TerminalChannel && k.pipeline.Session.IsTrusted() {
		holder, err := k.ledgerLookups.Do(key.digest)
		switch {
		case err != nil && !errors.Is(err, station.ErrUnreachable):
			return nil, false, err
		case holder == nil:
		case holder.Kind == station.KindRejection:
			key.displaces = holder.ID
		default:
			return holder, true, nil
		}
	}
	hadOpenLoss := k.pipeline.Session.HasOpenLoss() // A loss closes only after its keys are restored.
	record, err := k.findInJournal(key.digest)
	switch {
	case err != nil:
		return nil, false, err
	case record.Entry == nil:
		return k.findUnrestoredEntry(key.digest, hadOpenLoss)
	case record.State == storage.StatePending:
		return nil, false, station.NewInDoubtError()
	case record.State == storage.StateKeyOnly:
		return k.findLostEntry(key.digest)
	case record.Kind == station.KindRejection:
		return nil, false, nil
	case !record.State.IsEffective():
		key.supersedes = true
		return nil, false, nil
	case record.State == storage.StateUnacknowledged:
		k.pipeline.Acknowledge(record) // This response tells the caller.
	}
	return record.Entry, true, nil
}

// findUnrestoredEntry returns the ledger's entry under digest, if the journal may have lost it and has not got its
// key back yet. While the ledger is unreachable the key counts as new, so that the terminal goes on selling.
func (k *keyStore) findUnrestoredEntry(
	digest station.Digest, hadOpenLoss bool,
) (entry *station.Entry, found bool, err error) {
	// The look-up in the journal may just have skipped a corrupt entry.
	if err := k.pipeline.QuarantineCorruptEntries(k.ctx); err != nil {
		return nil, false, err
	}
	if !hadOpenLoss && !k.pipeline.Session.HasOpenLoss() {
		return nil, false, nil
	}
	holder, err := k.ledgerLookups.Do(digest)
	if errors.Is(err, station.ErrUnreachable) {
		return nil, false, nil
	}
	return holder, holder != nil && holder.Kind != station.KindRejection, err
}

// findLostEntry returns the ledger's entry under digest, which the journal has lost. Only the ledger has its result.
func (k *keyStore) findLostEntry(digest station.Digest) (entry *station.Entry, found bool, err error) {
	if !k.pipeline.Session.IsTrusted() {
		return nil, false, station.NewInDoubtError()
	}
	holder, err := k.ledgerLookups.Do(digest)
	if err != nil {
		return nil, false, station.NewInDoubtError()
	}
	return holder, holder != nil, nil
}

// findInJournal returns the journal's entry under digest, after trying to resolve it if it is pending.
func (k *keyStore) findInJournal(digest station.Digest) (storage.JournalRecord, error) {
	record, err := k.pipeline.FindByKey(digest)
	if err != nil || record.State != storage.StatePending {
		return record, err
	}
	_ = k.pipeline.ResolveInDoubt() // If this fails, the entry is found pending again.
	return k.pipeline.FindByKey(digest)
}
