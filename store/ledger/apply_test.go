package ledger

import (
	"context"
	"database/sql"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/storage"
	"wicket/store/sqldb"
)

func TestApply_UniqueKeyRejectsWholeTransaction(t *testing.T) {
	runOnEachEngine(t, func(t *testing.T, l *testLedger) {
		first := l.newSale(1)
		first.Tickets[0].PassengerIDHash = station.NewDigest("passenger")
		first.Order.Pickup = station.Pickup{Code: "010301000001", Pool: 1, PoolIndex: 1}
		require.NoError(t, l.applyEntries(first))
		for expected, makeDuplicate := range map[storage.Rejection]func(*station.Entry){
			storage.ErrKeyTaken:        func(entry *station.Entry) { entry.Key = first.Key },
			storage.ErrNumberTaken:     func(entry *station.Entry) { entry.Tickets[0].Number = 1 },
			storage.ErrOrderIDTaken:    func(entry *station.Entry) { entry.Order.ID = 1 },
			storage.ErrPickupCodeTaken: func(entry *station.Entry) { entry.Order.Pickup = first.Order.Pickup },
			storage.ErrDuplicatePassenger: func(entry *station.Entry) {
				entry.Tickets[0].PassengerIDHash = first.Tickets[0].PassengerIDHash
			},
			storage.ErrSeatTaken: func(entry *station.Entry) {
				entry.AddedClaims[0].Seat = 1
				entry.AddedClaims[0].Legs = station.Legs{From: 1, To: 3}
			},
			storage.ErrSeqConflict:      func(entry *station.Entry) { entry.Seq = first.Seq },
			storage.ErrAlreadyCommitted: func(entry *station.Entry) { *entry = *first },
		} {
			valid := l.newSale(2)
			duplicate := l.newSale(3)
			makeDuplicate(duplicate)
			// The rejection must not be wrapped, because its text is stored in conflicts.
			require.Equal(t, expected, l.applyEntries(valid, duplicate))
			require.Equal(t, 1, l.countTickets(), expected)
		}
	})
}

func TestApply_BatchedRefundsApplyOnce(t *testing.T) {
	runOnEachEngine(t, func(t *testing.T, l *testLedger) {
		sales := []*station.Entry{l.newSale(1), l.newSale(2), l.newSale(3)}
		require.NoError(t, l.applyEntries(sales...))
		err := l.applyEntries(l.newRefund(sales[0]), l.newRefund(sales[1]), l.newRefund(sales[0]))
		require.ErrorIs(t, err, storage.ErrVersionMismatch)
		require.NoError(t, l.applyEntries(l.newRefund(sales[0]), l.newRefund(sales[2])))

		tickets, err := l.ListDepartureTickets(t.Context(), testDeparture)
		require.NoError(t, err)
		require.Len(t, tickets, 3)
		require.Equal(t, station.TicketRefunded, tickets[0].State)
		require.Equal(t, station.TicketIssued, tickets[1].State)
		require.Equal(t, station.TicketRefunded, tickets[2].State)
		claims, err := l.ListClaims(t.Context(), []station.DepartureID{testDeparture})
		require.NoError(t, err)
		require.Len(t, claims, 1)
	})
}

func TestApply_TombstoneRejectsLateCommit(t *testing.T) {
	runOnEachEngine(t, func(t *testing.T, l *testLedger) {
		sale := l.newSale(1)
		tombstone := &station.Entry{Metadata: sale.Metadata, ID: sale.ID, Kind: station.KindTombstone}
		require.NoError(t, l.applyEntries(tombstone))
		require.ErrorIs(t, l.applyEntries(sale), storage.ErrTombstoned)
		require.Zero(t, l.countTickets())
	})
}

func TestApply_StaleFence(t *testing.T) {
	runOnEachEngine(t, func(t *testing.T, l *testLedger) {
		status, err := l.GetStatus(t.Context(), testTerminal)
		require.NoError(t, err)
		applyWithFence := func(fence storage.Fence) error {
			fence.Writer = testTerminal
			return l.Apply(t.Context(), fence, storage.NewAttempts(l.newEntry(station.KindAuditEvent)))
		}
		require.NoError(t, applyWithFence(storage.Fence{CommitSeq: 10, Revision: status.Revision}))
		for name, fence := range map[string]storage.Fence{
			"stale catalog":          {CommitSeq: 11, Revision: status.Revision - 1},
			"commit sequence reused": {CommitSeq: 10, Revision: status.Revision},
			"ledger rolled back":     {Confirmed: 11, CommitSeq: 12, Revision: status.Revision},
		} {
			require.ErrorIs(t, applyWithFence(fence), storage.ErrStaleFence, name)
		}
		require.NoError(t, l.BeginRecovery(t.Context(), 0))
		err = applyWithFence(storage.Fence{CommitSeq: 20, Revision: station.AnyRevision})
		require.ErrorIs(t, err, storage.ErrStaleFence, "during a recovery")
	})
}

func TestApply_RefundFreesSeatOnce(t *testing.T) {
	runOnEachEngine(t, func(t *testing.T, l *testLedger) {
		sale := l.newSale(1)
		resale := l.newSale(2)
		resale.Tickets[0].Seat = 1
		resale.AddedClaims = station.ListTicketClaims(resale.Tickets...)
		require.NoError(t, l.applyEntries(sale, l.newRefund(sale), resale))
		require.ErrorIs(t, l.applyEntries(l.newRefund(sale)), storage.ErrVersionMismatch, "second refund")
		require.ErrorIs(t, l.applyEntries(l.newRefund(l.newSale(9))), storage.ErrVersionMismatch, "unknown ticket")
	})
}

// startOverlappingApply applies entry with commit sequence number 2 in the background, behind previousDone.
// It returns once the transaction has inserted its ticket or has timed out, and on SQLite immediately.
func (l *testLedger) startOverlappingApply(entry *station.Entry, previousDone <-chan struct{}) <-chan error {
	var hasOverlapEnded atomic.Bool
	if commitOverlapped := l.dialect.commitOverlapped; commitOverlapped != nil {
		l.dialect.commitOverlapped = func(
			ctx context.Context, early []statement, ready <-chan struct{}, late []statement,
		) error {
			defer hasOverlapEnded.Store(true)
			return commitOverlapped(ctx, early, ready, late)
		}
	}
	fence := storage.Fence{Writer: testTerminal, CommitSeq: 2, Revision: station.AnyRevision, After: previousDone}
	result := make(chan error, 1)
	go func() { result <- l.Apply(l.t.Context(), fence, storage.NewAttempts(entry)) }()
	if !l.isStandalone() {
		hasStarted := func() bool { return hasOverlapEnded.Load() || l.hasUncommittedTicket() }
		require.Eventually(l.t, hasStarted, time.Minute, time.Millisecond)
	}
	return result
}

func (l *testLedger) hasUncommittedTicket() (hasTicket bool) {
	ctx := l.t.Context()
	options := &sql.TxOptions{Isolation: sql.LevelReadUncommitted}
	err := sqldb.RunInTransaction(ctx, l.reader, options, func(tx *sql.Tx) (err error) {
		hasTicket, err = sqldb.QueryValue[bool](ctx, tx, "SELECT COUNT(*) > 0 FROM tickets")
		return err
	})
	assert.NoError(l.t, err)
	return hasTicket
}

func TestApply_OverlapReleasesLocksForPreviousTransaction(t *testing.T) {
	runOnEachEngine(t, func(t *testing.T, l *testLedger) {
		first := l.newSale(1)
		second := l.newSale(1)
		firstDone := make(chan struct{})
		secondResult := l.startOverlappingApply(second, firstDone)
		firstErr := l.applyEntries(first)
		close(firstDone)
		require.NoError(t, firstErr)
		require.Error(t, <-secondResult)
		require.Equal(t, 1, l.countTickets())
	})
}

func TestApply_OverlapCommitsAfterPreviousTransaction(t *testing.T) {
	runOnEachEngine(t, func(t *testing.T, l *testLedger) {
		first := l.newSale(1)
		second := l.newSale(2)
		firstDone := make(chan struct{})
		secondResult := l.startOverlappingApply(second, firstDone)
		hasSecondReturned := func() bool { return len(secondResult) > 0 }
		require.Never(t, hasSecondReturned, 100*time.Millisecond, 10*time.Millisecond)
		require.NoError(t, l.applyEntries(first))
		require.Equal(t, 1, l.countTickets())

		close(firstDone)
		require.NoError(t, <-secondResult)
		require.Equal(t, 2, l.countTickets())
	})
}
