package client

import (
	"context"
	"errors"
	"time"

	"wicket/station"
	"wicket/station/breaker"
	"wicket/station/storage"
)

// guardedLedger puts every call to a ledger behind its circuit breaker. It does not embed the ledger,
// so a method that is added to storage.Ledger does not compile until it is guarded here.
//
// Reads and idempotent writes are retried once. The other writes run once, and their callers handle doubt.
type guardedLedger struct {
	ledger  storage.Ledger
	breaker *breaker.CircuitBreaker
}

// UpdateCatalog has no timeout, because the size of a timetable decides how long it takes.
func (g guardedLedger) UpdateCatalog(
	ctx context.Context, plan func() ([]station.Record, []*station.Entry, error),
) error {
	mayHaveCommitted := false
	err := g.breaker.DoWithoutTimeout(ctx, func(ctx context.Context) error {
		return g.ledger.UpdateCatalog(ctx, func() ([]station.Record, []*station.Entry, error) {
			records, entries, err := plan()
			mayHaveCommitted = err == nil
			return records, entries, err
		})
	})
	if mayHaveCommitted && errors.Is(err, station.ErrUnreachable) {
		return station.Errorf(station.CodeInDoubt,
			"the ledger became unreachable during the change; when it is back, check whether the change was made")
	}
	return err
}

func (g guardedLedger) PutRecord(ctx context.Context, known station.CatalogVersion, record station.Record) error {
	return g.breaker.Retry(ctx, func(ctx context.Context) error { return g.ledger.PutRecord(ctx, known, record) })
}

func (g guardedLedger) GetStatus(ctx context.Context, terminal station.TerminalID) (storage.LedgerStatus, error) {
	return g.breaker.Query(ctx, func(ctx context.Context) (storage.LedgerStatus, error) {
		return g.ledger.GetStatus(ctx, terminal)
	})
}

// ListRecords has no timeout, because a large timetable takes long on a thin link.
func (g guardedLedger) ListRecords(ctx context.Context, after station.Revision) ([]station.Record, error) {
	var records []station.Record
	err := g.breaker.RetryWithoutTimeout(ctx, func(ctx context.Context) (err error) {
		records, err = g.ledger.ListRecords(ctx, after)
		return err
	})
	return records, err
}

func (g guardedLedger) ListTerminals(ctx context.Context) ([]station.Terminal, error) {
	return g.breaker.Query(ctx, func(ctx context.Context) ([]station.Terminal, error) {
		return g.ledger.ListTerminals(ctx)
	})
}

func (g guardedLedger) Apply(ctx context.Context, fence storage.Fence, attempts []*storage.Attempt) error {
	return g.breaker.Do(ctx, func(ctx context.Context) error {
		return g.ledger.Apply(ctx, fence, attempts)
	})
}

func (g guardedLedger) FindEntriesByKey(
	ctx context.Context, keys []station.Digest,
) (map[station.Digest]*station.Entry, error) {
	return g.breaker.Query(ctx, func(ctx context.Context) (map[station.Digest]*station.Entry, error) {
		return g.ledger.FindEntriesByKey(ctx, keys)
	})
}

func (g guardedLedger) FindOrders(ctx context.Context, query station.OrderQuery) ([]station.Order, error) {
	return g.breaker.Query(ctx, func(ctx context.Context) ([]station.Order, error) {
		return g.ledger.FindOrders(ctx, query)
	})
}

func (g guardedLedger) ListDepartureTickets(
	ctx context.Context, departure station.DepartureID,
) ([]station.Ticket, error) {
	return g.breaker.Query(ctx, func(ctx context.Context) ([]station.Ticket, error) {
		return g.ledger.ListDepartureTickets(ctx, departure)
	})
}

func (g guardedLedger) CountEntries(
	ctx context.Context, terminal station.TerminalID, firstSeq, lastSeq station.Seq,
) (int64, error) {
	return g.breaker.Query(ctx, func(ctx context.Context) (int64, error) {
		return g.ledger.CountEntries(ctx, terminal, firstSeq, lastSeq)
	})
}

func (g guardedLedger) ListRequestKeys(
	ctx context.Context, terminal station.TerminalID, firstSeq, lastSeq station.Seq,
) ([]station.Digest, error) {
	return g.breaker.Query(ctx, func(ctx context.Context) ([]station.Digest, error) {
		return g.ledger.ListRequestKeys(ctx, terminal, firstSeq, lastSeq)
	})
}

func (g guardedLedger) FindSalesDayBefore(ctx context.Context, date station.Date) (station.Date, error) {
	return g.breaker.Query(ctx, func(ctx context.Context) (station.Date, error) {
		return g.ledger.FindSalesDayBefore(ctx, date)
	})
}

func (g guardedLedger) ListConflicts(ctx context.Context, includeResolved bool) ([]station.Conflict, error) {
	return g.breaker.Query(ctx, func(ctx context.Context) ([]station.Conflict, error) {
		return g.ledger.ListConflicts(ctx, includeResolved)
	})
}

func (g guardedLedger) GetCommitSeqs(ctx context.Context) (station.Cursor, error) {
	return g.breaker.Query(ctx, func(ctx context.Context) (station.Cursor, error) {
		return g.ledger.GetCommitSeqs(ctx)
	})
}

func (g guardedLedger) ListCommittedEntries(
	ctx context.Context, filter storage.EventFilter, writer station.TerminalID, after station.CommitSeq, limit int,
) ([]storage.CommittedEntry, error) {
	return g.breaker.Query(ctx, func(ctx context.Context) ([]storage.CommittedEntry, error) {
		return g.ledger.ListCommittedEntries(ctx, filter, writer, after, limit)
	})
}

func (g guardedLedger) ListOrderHistories(
	ctx context.Context, ids []station.OrderID,
) ([]station.Order, []storage.TicketChangeRecord, error) {
	var orders []station.Order
	var changes []storage.TicketChangeRecord
	err := g.breaker.Retry(ctx, func(ctx context.Context) (err error) {
		orders, changes, err = g.ledger.ListOrderHistories(ctx, ids)
		return err
	})
	return orders, changes, err
}

func (g guardedLedger) ListChangePayments(
	ctx context.Context, ids []station.OrderID,
) (map[storage.EntryRef]storage.EntryPayments, error) {
	return g.breaker.Query(ctx, func(ctx context.Context) (map[storage.EntryRef]storage.EntryPayments, error) {
		return g.ledger.ListChangePayments(ctx, ids)
	})
}

func (g guardedLedger) ListPastEditions(ctx context.Context) ([]station.PastEditionID, error) {
	return g.breaker.Query(ctx, func(ctx context.Context) ([]station.PastEditionID, error) {
		return g.ledger.ListPastEditions(ctx)
	})
}

func (g guardedLedger) ReadPastEdition(ctx context.Context, id station.PastEditionID) ([]byte, error) {
	return g.breaker.Query(ctx, func(ctx context.Context) ([]byte, error) {
		return g.ledger.ReadPastEdition(ctx, id)
	})
}

func (g guardedLedger) CountBookings(ctx context.Context, from station.Date) (map[station.DepartureID]int, error) {
	return g.breaker.Query(ctx, func(ctx context.Context) (map[station.DepartureID]int, error) {
		return g.ledger.CountBookings(ctx, from)
	})
}

func (g guardedLedger) SummarizeClaims(
	ctx context.Context, departures []station.DepartureID,
) (storage.ClaimSummary, error) {
	return g.breaker.Query(ctx, func(ctx context.Context) (storage.ClaimSummary, error) {
		return g.ledger.SummarizeClaims(ctx, departures)
	})
}

func (g guardedLedger) ListClaims(ctx context.Context, departures []station.DepartureID) ([]station.Claim, error) {
	return g.breaker.Query(ctx, func(ctx context.Context) ([]station.Claim, error) {
		return g.ledger.ListClaims(ctx, departures)
	})
}

// UpdateHolds retries only a pure removal. A second attempt to add a hold would collide with the first.
func (g guardedLedger) UpdateHolds(ctx context.Context, removed, added []station.Claim) error {
	update := func(ctx context.Context) error { return g.ledger.UpdateHolds(ctx, removed, added) }
	if len(added) == 0 {
		return g.breaker.Retry(ctx, update)
	}
	return g.breaker.Do(ctx, update)
}

func (g guardedLedger) ListSellerHolds(
	ctx context.Context, now time.Time, tag station.SellerTag,
) ([]station.Claim, error) {
	return g.breaker.Query(ctx, func(ctx context.Context) ([]station.Claim, error) {
		return g.ledger.ListSellerHolds(ctx, now, tag)
	})
}

func (g guardedLedger) GetCounterFloor(
	ctx context.Context, rejected station.TicketNumber,
) (station.TicketNumber, error) {
	return g.breaker.Query(ctx, func(ctx context.Context) (station.TicketNumber, error) {
		return g.ledger.GetCounterFloor(ctx, rejected)
	})
}

func (g guardedLedger) ReadCounterEvidence(
	ctx context.Context, numbers station.NumberRange,
) (storage.CounterEvidence, error) {
	return g.breaker.Query(ctx, func(ctx context.Context) (storage.CounterEvidence, error) {
		return g.ledger.ReadCounterEvidence(ctx, numbers)
	})
}

func (g guardedLedger) FilterRegistered(
	ctx context.Context, numbers []station.TicketNumber,
) ([]station.TicketNumber, error) {
	return g.breaker.Query(ctx, func(ctx context.Context) ([]station.TicketNumber, error) {
		return g.ledger.FilterRegistered(ctx, numbers)
	})
}

func (g guardedLedger) FindBlockStart(ctx context.Context, from station.TicketNumber) (station.TicketNumber, error) {
	return g.breaker.Query(ctx, func(ctx context.Context) (station.TicketNumber, error) {
		return g.ledger.FindBlockStart(ctx, from)
	})
}

func (g guardedLedger) ListReservedNumbers(
	ctx context.Context, terminal station.TerminalID,
) ([]station.TicketNumber, error) {
	return g.breaker.Query(ctx, func(ctx context.Context) ([]station.TicketNumber, error) {
		return g.ledger.ListReservedNumbers(ctx, terminal)
	})
}

func (g guardedLedger) Sweep(ctx context.Context, counter station.TicketNumber, gracePeriod time.Duration) error {
	return g.breaker.Do(ctx, func(ctx context.Context) error {
		return g.ledger.Sweep(ctx, counter, gracePeriod)
	})
}

func (g guardedLedger) SkipThrough(ctx context.Context, last station.TicketNumber) error {
	return g.breaker.Do(ctx, func(ctx context.Context) error {
		return g.ledger.SkipThrough(ctx, last)
	})
}

func (g guardedLedger) GetLastPoolIndex(ctx context.Context, pool station.CodePool) (int, error) {
	return g.breaker.Query(ctx, func(ctx context.Context) (int, error) {
		return g.ledger.GetLastPoolIndex(ctx, pool)
	})
}

func (g guardedLedger) SaveHeartbeat(ctx context.Context, heartbeat station.Heartbeat) error {
	return g.breaker.Retry(ctx, func(ctx context.Context) error {
		return g.ledger.SaveHeartbeat(ctx, heartbeat)
	})
}

func (g guardedLedger) GetServerTime(ctx context.Context) (time.Time, error) {
	return g.breaker.Query(ctx, func(ctx context.Context) (time.Time, error) {
		return g.ledger.GetServerTime(ctx)
	})
}

func (g guardedLedger) ListHeartbeats(ctx context.Context) ([]station.Heartbeat, error) {
	return g.breaker.Query(ctx, func(ctx context.Context) ([]station.Heartbeat, error) {
		return g.ledger.ListHeartbeats(ctx)
	})
}

func (g guardedLedger) BeginRecovery(ctx context.Context, observed station.Epoch) error {
	return g.breaker.Retry(ctx, func(ctx context.Context) error {
		return g.ledger.BeginRecovery(ctx, observed)
	})
}

func (g guardedLedger) Stage(ctx context.Context, epoch station.Epoch, replays []storage.Replay) error {
	return g.breaker.Do(ctx, func(ctx context.Context) error {
		return g.ledger.Stage(ctx, epoch, replays)
	})
}

func (g guardedLedger) RestoreRecords(ctx context.Context, epoch station.Epoch, records []station.Record) error {
	return g.breaker.Do(ctx, func(ctx context.Context) error {
		return g.ledger.RestoreRecords(ctx, epoch, records)
	})
}

func (g guardedLedger) MarkReplayed(
	ctx context.Context, epoch station.Epoch, terminal station.TerminalID, commitSeq station.CommitSeq,
) error {
	return g.breaker.Do(ctx, func(ctx context.Context) error {
		return g.ledger.MarkReplayed(ctx, epoch, terminal, commitSeq)
	})
}

func (g guardedLedger) ListStaged(ctx context.Context) ([]storage.Replay, error) {
	return g.breaker.Query(ctx, func(ctx context.Context) ([]storage.Replay, error) {
		return g.ledger.ListStaged(ctx)
	})
}

func (g guardedLedger) Merge(
	ctx context.Context, epoch station.Epoch, merger station.TerminalID, apply, drop []*storage.Attempt,
) error {
	return g.breaker.Do(ctx, func(ctx context.Context) error {
		return g.ledger.Merge(ctx, epoch, merger, apply, drop)
	})
}

func (g guardedLedger) EndRecovery(ctx context.Context, epoch station.Epoch) error {
	return g.breaker.Do(ctx, func(ctx context.Context) error {
		return g.ledger.EndRecovery(ctx, epoch)
	})
}
