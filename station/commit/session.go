package commit

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"wicket/station"
	"wicket/station/client"
	"wicket/station/storage"
)

// Session tracks whether a terminal may use the ledger. The ledger is trusted while it is reachable and a
// CheckIn has found nothing wrong since it was last unreachable. It is safe for concurrent use.
type Session struct {
	ctx      context.Context
	client   *client.Client
	terminal station.TerminalID
	writer   *journalWriter

	// issuedCommitSeq is the highest commit sequence number that was sent, or seen in the ledger. It only grows.
	issuedCommitSeq atomic.Int64
	// confirmedCommitSeq is the highest that the ledger has acknowledged. It only grows, so a
	// ledger that shows a lower one has been rolled back.
	confirmedCommitSeq atomic.Int64
	// trustedGeneration is the breaker's generation at the last good CheckIn, or zero.
	// Tripping the breaker therefore ends the trust without a call to the session.
	trustedGeneration atomic.Int64
	// ledgerStatus is the result of the last successful CheckIn. It is never nil.
	ledgerStatus atomic.Pointer[storage.LedgerStatus]
	// haltCause is the error of the last CheckIn if it had station.CodeHalted. A successful one clears it.
	haltCause atomic.Pointer[error]
	// openLoss is the entry that reports a journal loss that a supervisor has yet to resolve, or nil.
	openLoss atomic.Pointer[station.Entry]
	// awaitedTerminals are those that the last recovery waited for when this terminal last asked, or nil.
	awaitedTerminals atomic.Pointer[[]station.Terminal]
	// isCopy is never cleared.
	isCopy    atomic.Bool
	isRunning atomic.Bool

	// checkInMu serializes CheckIn, and guards peerWaitStart. It is held during I/O.
	checkInMu sync.Mutex
	// peerWaitStart is zero unless the last CheckIn was good but is waiting for other terminals.
	peerWaitStart time.Time
}

func newSession(
	ctx context.Context, storeClient *client.Client, terminal station.TerminalID,
	writer *journalWriter, journalStatus storage.JournalStatus,
) *Session {
	s := &Session{ctx: ctx, client: storeClient, terminal: terminal, writer: writer}
	storeClient.SetSellingTerminal(terminal)
	s.issuedCommitSeq.Store(int64(journalStatus.Confirmed))
	s.confirmedCommitSeq.Store(int64(journalStatus.Confirmed))
	s.isCopy.Store(journalStatus.IsCopy)
	s.ledgerStatus.Store(&storage.LedgerStatus{})
	return s
}

// CheckIn reads the ledger's status, refreshes the catalog, and detects a ledger or a journal that was rolled back.
// It is the only way out of offline mode.
func (s *Session) CheckIn(ctx context.Context) (storage.LedgerStatus, error) {
	s.checkInMu.Lock()
	defer s.checkInMu.Unlock()
	generation := int64(s.client.LedgerBreaker.Generation())
	peerWaitStart := s.peerWaitStart
	s.peerWaitStart = time.Time{}

	status, err := s.refreshStatus(ctx)
	if err != nil {
		return status, err
	}
	if status.LastSeq > station.Seq(s.writer.lastSeq.Load()) {
		s.markAsCopy()
	}
	switch {
	case status.Recovering:
		s.trustedGeneration.Store(0)
	case s.trustedGeneration.Load() != generation:
		return status, s.restoreTrust(ctx, generation, peerWaitStart)
	}
	return status, nil
}

// refreshStatus reads and stores the ledger's status. The caller holds s.checkInMu.
func (s *Session) refreshStatus(ctx context.Context) (storage.LedgerStatus, error) {
	// Read these before the query, or a commit during it would look like a loss.
	confirmed := s.ConfirmedCommitSeq()
	previous := s.LedgerStatus()
	status, err := s.client.RefreshTerminalStatus(ctx, s.terminal, func(current storage.LedgerStatus) bool {
		hasAnyDecreased := current.Epoch == previous.Epoch && current.CommitSeqSum < previous.CommitSeqSum
		return current.CommitSeq < confirmed || hasAnyDecreased
	})
	if err != nil {
		if station.GetErrorCode(err) == station.CodeHalted {
			s.haltCause.Store(&err)
		}
		if ctx.Err() == nil {
			s.trustedGeneration.Store(0)
		}
		return status, err
	}
	s.haltCause.Store(nil)
	s.ledgerStatus.Store(&status)
	storeMax(&s.issuedCommitSeq, int64(status.CommitSeq))
	return status, nil
}

// IsCheckedIn reports whether a CheckIn has found nothing wrong since the ledger was last unreachable.
func (s *Session) IsCheckedIn() bool {
	generation := s.client.LedgerBreaker.Generation()
	return generation != 0 && s.trustedGeneration.Load() == int64(generation)
}

// IsTrusted reports whether transactions may be sent to the ledger. They may not while the catalog has
// offline changes that the ledger lacks, because they may depend on those. It does no I/O.
func (s *Session) IsTrusted() bool {
	return s.IsCheckedIn() && len(s.client.Catalog().ListOfflineChanges()) == 0
}

// SetAwaitedTerminals records which terminals the current recovery waits for.
func (s *Session) SetAwaitedTerminals(awaited []station.Terminal) { s.awaitedTerminals.Store(&awaited) }

// RecoveryWarning returns nil unless the ledger is recovering. The warning names the awaited terminals.
func (s *Session) RecoveryWarning() error {
	awaited := s.awaitedTerminals.Load()
	switch {
	case !s.LedgerStatus().Recovering:
		return nil
	case awaited == nil:
		return station.NewRecoveringError()
	}
	return station.NewRecoveringError(*awaited...)
}

// IsActive reports whether the ledger is trusted and the terminal is not halted.
func (s *Session) IsActive() bool { return s.IsTrusted() && s.HaltError() == nil }

// Mode returns the mode that a sale would use now.
func (s *Session) Mode() station.Mode {
	if !s.IsTrusted() {
		return station.ModeOffline
	}
	return s.getTrustedMode()
}

// getTrustedMode returns the mode that applies if the ledger is trusted.
func (s *Session) getTrustedMode() station.Mode {
	switch {
	case s.client.IsStandalone():
		return station.ModeStandalone
	case !s.client.CacheBreaker.IsUp():
		return station.ModeNoRedis
	}
	return station.ModeOnline
}

// LedgerStatus returns the result of the last successful CheckIn.
func (s *Session) LedgerStatus() storage.LedgerStatus { return *s.ledgerStatus.Load() }

// HaltError returns the reason that this terminal must not sell at all, or nil.
func (s *Session) HaltError() error {
	if cause := s.haltCause.Load(); cause != nil {
		return *cause
	}
	if s.IsCopy() {
		return station.Errorf(station.CodeHalted, "this data directory's journal is a copy or was rolled back, so "+
			"its numbers and seats may be used elsewhere; run `wicket join` again under a new name")
	}
	if err := s.LossWarning(); station.GetErrorCode(err) == station.CodeHalted {
		return err
	}
	if s.client.Catalog().Terminal(s.terminal).Retired {
		return station.Errorf(station.CodeHalted, "a supervisor has retired this terminal; run `wicket join` again")
	}
	return nil
}

// IsCopy reports whether another journal is known to have written under this terminal's ID.
func (s *Session) IsCopy() bool { return s.isCopy.Load() }

// markAsCopy halts this terminal permanently.
func (s *Session) markAsCopy() {
	wasCopy := s.isCopy.Swap(true)
	if wasCopy {
		return
	}
	s.client.Log.Error("this journal is a copy, or was rolled back; selling has stopped")
	if err := s.client.Journal.MarkAsCopy(s.ctx); err != nil {
		s.client.Log.Error("recording that the journal is a copy", "cause", err)
	}
}

// ConfirmedCommitSeq returns the highest commit sequence number that the ledger has acknowledged to this terminal.
func (s *Session) ConfirmedCommitSeq() station.CommitSeq {
	return station.CommitSeq(s.confirmedCommitSeq.Load())
}

func (s *Session) confirmCommitSeq(commitSeq station.CommitSeq) {
	storeMax(&s.confirmedCommitSeq, int64(commitSeq))
}

// NextCommitSeq returns a commit sequence number above all of this terminal's.
// It follows the clock where it can, so that none is reused after a ledger is restored.
func (s *Session) NextCommitSeq() station.CommitSeq {
	storeMax(&s.issuedCommitSeq, time.Now().UnixMicro())
	return station.CommitSeq(s.issuedCommitSeq.Add(1))
}

// storeMax raises target to value, unless it is higher already.
func storeMax(target *atomic.Int64, value int64) {
	for {
		current := target.Load()
		if current >= value || target.CompareAndSwap(current, value) {
			return
		}
	}
}
