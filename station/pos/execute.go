package pos

import (
	"context"
	"errors"
	"slices"
	"time"

	"wicket/station"
	"wicket/station/allocator"
	"wicket/station/catalog"
	"wicket/station/storage"
	"wicket/station/ticketing"
)

// requestTimeout is the one deadline of a request: no retry loop, here or in the allocator, starts
// another attempt after it. The attempt in flight ends within the timeouts of packages breaker and commit.
const requestTimeout = 16 * time.Second

// modeChangeDelay is the wait between a failed call and the next attempt, which uses the new mode.
const modeChangeDelay = time.Millisecond

// command is one change to tickets or orders.
type command struct {
	// build checks the request against snapshot and returns its draft. It runs again
	// for each attempt. If isOffline, it must reject a request that needs the ledger.
	build func(snapshot *catalog.Catalog, isOffline bool) (ticketing.Draft, error)
	// applyLocally, if not nil, runs before build, and reports whether it has made the change in the journal alone.
	applyLocally func(key *keyState) (entry *station.Entry, isApplied bool, err error)
	// isKeyResolved skips step 1, for a caller that has looked the key up itself.
	isKeyResolved bool
}

// execute runs cmd under key, which the caller has locked, and returns the entry that holds the key afterwards.
// When it returns an entry, that entry is on disk and will be in the ledger exactly once.
//
// The mode decides only where numbers and seats come from, and whether the ledger is waited for.
// The end of ctx keeps a command from starting, and never interrupts one.
func (s *Service) execute(ctx context.Context, key *keyState, cmd command) (*station.Entry, error) {
	deadline := time.Now().Add(requestTimeout)

	// 1. Look the idempotency key up. A retry gets the result of the first request.
	previous, isDone, err := s.findResult(ctx, key, cmd)
	if isDone || err != nil {
		return previous, err
	}

	allocation := s.allocator.Begin(deadline)
	defer allocation.Release()
	for time.Now().Before(deadline) && s.ctx.Err() == nil {
		current := attempt{mode: s.Mode(), catalog: s.Catalog()}

		// 2. Check the request against the catalog, and build its entry.
		current.draft, err = s.buildDraft(cmd, current)

		// 3. Allocate seats, and only then numbers.
		if err == nil {
			err = allocation.Assign(current.draft.Entry, current.draft.Seats, current.mode)
		}

		// 4. Write the entry to the journal. 5. Commit it to the ledger, unless offline.
		if err == nil {
			err = s.recordEntry(key, current)
		}
		if err == nil {
			allocation.Consume(current.draft.Entry, current.mode)
			s.setLastNumber(current.draft.Entry)
			return current.draft.Entry, nil
		}

		// 6. Repair the cause of the failure, and go back to step 2 with a new entry.
		if err := s.repairFailure(err, key, allocation, current); err != nil {
			return nil, err
		}
	}
	return nil, station.NewBusyError()
}

// attempt is one pass through steps 2 to 6.
type attempt struct {
	mode    station.Mode
	catalog *catalog.Catalog
	draft   ticketing.Draft
}

// findResult reports whether cmd has a result without steps 2 to 6, and returns it.
func (s *Service) findResult(
	ctx context.Context, key *keyState, cmd command,
) (entry *station.Entry, isDone bool, err error) {
	if !cmd.isKeyResolved {
		previous, found, err := s.keys.findPrevious(key)
		if err != nil {
			return nil, false, err
		}
		if found {
			return previous, true, key.checkMatches(previous)
		}
		// A caller that has hung up may since have tried again, been rejected, and returned the money.
		if ctx.Err() != nil {
			return nil, false, station.Errorf(station.CodeBusy,
				"the request was given up before it began; nothing changed. Send it again")
		}
	}
	if cmd.applyLocally == nil {
		return nil, false, nil
	}
	snapshot := s.Catalog()
	entry, isDone, err = cmd.applyLocally(key)
	if s.isCatalogStale(err, snapshot) {
		return cmd.applyLocally(key)
	}
	return entry, isDone, err
}

func (s *Service) buildDraft(cmd command, current attempt) (ticketing.Draft, error) {
	if err := s.checkCanSell(current.mode); err != nil {
		return ticketing.Draft{}, err
	}
	draft, err := cmd.build(current.catalog, current.mode == station.ModeOffline)
	if err != nil {
		return draft, err
	}
	if current.mode == station.ModeOffline {
		if err := ticketing.CheckLimitsOffline(draft.Entry); err != nil {
			return draft, err
		}
	}
	return draft, ticketing.CheckCashless(s.Terminal.Kind, draft.Entry)
}

// checkCanSell returns the reason that the terminal can change nothing in mode, or nil.
func (s *Service) checkCanSell(mode station.Mode) error {
	if err := s.session.HaltError(); err != nil {
		return err
	}
	if mode == station.ModeOffline && !s.canSellOffline() {
		return station.NewNeedsLedgerError()
	}
	return nil
}

func (s *Service) canSellOffline() bool {
	return s.Terminal.Kind.SellsOffline() && !s.client.IsStandalone()
}

func (s *Service) recordEntry(key *keyState, current attempt) error {
	entry := current.draft.Entry
	key.writeTo(entry)
	if current.mode == station.ModeOffline || current.draft.SkipLedger {
		return s.pipeline.Enqueue(entry)
	}
	return s.pipeline.Commit(entry, current.catalog.Revision)
}

// repairFailure returns nil if another attempt may succeed after cause, and otherwise the request's error.
func (s *Service) repairFailure(cause error, key *keyState, allocation *allocator.Allocation, failed attempt) error {
	if errors.Is(cause, storage.ErrInDoubt) {
		allocation.Discard()
		// A window or kiosk gives the sale up and makes it again offline. If the first committed, it is voided later.
		entry := failed.draft.Entry
		isPlainSale := entry.Kind == station.KindSale && entry.Reservation == nil // A reservation needs the ledger.
		if !isPlainSale || !s.canSellOffline() || !s.pipeline.Abandon(entry) {
			return station.NewInDoubtError()
		}
		key.supersedes = true
		return nil
	}
	if errors.Is(cause, storage.ErrFareLimit) {
		return ticketing.NewFareLimitError(failed.draft.Entry)
	}
	err := allocation.Repair(cause)
	switch {
	case isModeChange(err):
		time.Sleep(modeChangeDelay)
		return nil
	case s.isCatalogStale(err, failed.catalog):
		return nil
	}
	return err
}

func isModeChange(err error) bool {
	return errors.Is(err, station.ErrUnreachable) || errors.Is(err, allocator.ErrModeChanged)
}

// catalogDependentCodes are the failures that a supervisor's change may remove.
var catalogDependentCodes = []station.ErrorCode{
	station.CodeInvalid, station.CodeNotFound, station.CodeNeedsApproval, station.CodeSoldOut,
	station.CodeSalesClosed, station.CodeNoFare, station.CodeWrongState, station.CodeTooLate,
}

// isCatalogStale reports whether cause may be due to used being out of date, and refreshes the catalog to find out.
// The ledger's fence catches a success on a stale catalog, but nothing else would catch a failure.
func (s *Service) isCatalogStale(cause error, used *catalog.Catalog) bool {
	if !slices.Contains(catalogDependentCodes, station.GetErrorCode(cause)) || s.Mode() == station.ModeOffline {
		return false
	}
	if s.refreshLimiter.Allow() {
		_ = s.client.PollCatalog(s.ctx) // If this fails, cause is returned.
	}
	return s.Catalog().Revision != used.Revision
}
