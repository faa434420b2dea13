package commit_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/storage"
	"wicket/station/storage/storagetest"
)

func TestCommit_LostResponse(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		sale := newSale(seller, 1)
		group.Script.Enqueue(storagetest.LedgerApply, storagetest.LoseResponse)

		require.NoError(t, commitEntry(seller, sale))

		require.Equal(t, []station.EntryKind{station.KindSale, station.KindTombstone}, listSentKinds(group))
		require.Empty(t, seller.Pipeline.ListInDoubt())
		require.NoError(t, seller.Pipeline.Flush())
		record := seller.Journal.GetRecord(sale.Seq)
		require.Equal(t, storage.StateCommitted, record.State)
		require.Equal(t, group.Ledger.ListTransactions()[0].Fence.CommitSeq, record.CommitSeq)
	})
}

func TestCommit_TombstoneRejectsDelayedRequest(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		sale := newSale(seller, 1)
		var deliverRequest func() error
		group.Script.Enqueue(storagetest.LedgerApply, func(_ context.Context, execute func() error) error {
			deliverRequest = execute
			return storagetest.ErrConnection
		})

		require.ErrorIs(t, commitEntry(seller, sale), storage.ErrTombstoned)

		require.Equal(t, []station.EntryKind{station.KindSale, station.KindTombstone}, listSentKinds(group))
		require.Equal(t, storage.StateRejected, getState(seller, sale))
		batchError, isBatchError := errors.AsType[storage.BatchError](deliverRequest())
		require.True(t, isBatchError)
		require.Equal(t, storage.ErrTombstoned, batchError[sale.ID].Rejection)
	})
}

func TestCommit_TombstoneIsRetriedOnce(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		group.Script.Enqueue(storagetest.LedgerApply, storagetest.LoseRequest, storagetest.LoseResponse)

		require.ErrorIs(t, commitEntry(seller, newSale(seller, 1)), storage.ErrTombstoned)

		expected := []station.EntryKind{station.KindSale, station.KindTombstone, station.KindTombstone}
		require.Equal(t, expected, listSentKinds(group))
		require.True(t, seller.Client.LedgerBreaker.IsUp())
	})
}

func TestCommit_LostTombstonesTripBreaker(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		sale := newSale(seller, 1)

		commitInDoubt(t, group, seller, sale, storagetest.LoseResponse)

		require.False(t, seller.Client.LedgerBreaker.IsUp())
		require.Equal(t, storage.StatePending, getState(seller, sale))
		require.Len(t, seller.Pipeline.ListInDoubt(), 1)
		require.Equal(t, 1, seller.Pipeline.UnsyncedCount())
	})
}

func TestCommit_UnresponsiveLedger(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		group.Script.SetDefault(storagetest.AllLedgerMethods, storagetest.Hang)
		start := time.Now()

		require.ErrorIs(t, commitEntry(seller, newSale(seller, 1)), storage.ErrInDoubt)

		require.Less(t, time.Since(start), time.Second)
		require.Equal(t, []station.EntryKind{station.KindSale}, listSentKinds(group))
		require.ErrorIs(t, seller.Pipeline.ResolveInDoubt(), storage.ErrInDoubt)
		require.Len(t, seller.Pipeline.ListInDoubt(), 1)
	})
}

type resolutionCase struct {
	name          string
	response      storagetest.Response
	isAbandoned   bool
	expectedState storage.EntryState
	expectedBlock []station.TicketNumber
	expectedKinds []station.EntryKind // sent by the resolution
}

func TestResolveInDoubt_Sale(t *testing.T) {
	block := []station.TicketNumber{storagetest.BlockStart}
	tombstone := []station.EntryKind{station.KindTombstone}
	tombstoneAndUndo := []station.EntryKind{station.KindTombstone, station.KindUndo}
	cases := []resolutionCase{
		{"committed", storagetest.LoseResponse, false, storage.StateUnacknowledged, nil, tombstone},
		{"not committed", storagetest.LoseRequest, false, storage.StateRejected, block, tombstone},
		{"abandoned and committed", storagetest.LoseResponse, true, storage.StateReverted, nil, tombstoneAndUndo},
		{"abandoned and not committed", storagetest.LoseRequest, true, storage.StateRejected, block, tombstone},
	}
	for _, testCase := range cases {
		t.Run(testCase.name, func(t *testing.T) { checkResolution(t, testCase, func(*storagetest.Seller) {}) })
		t.Run(testCase.name+" after restart", func(t *testing.T) {
			checkResolution(t, testCase, (*storagetest.Seller).Restart)
		})
	}
}

func checkResolution(t *testing.T, testCase resolutionCase, beforeResolution func(*storagetest.Seller)) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		sale := newBlockSale(t, seller)
		commitInDoubt(t, group, seller, sale, testCase.response)
		if testCase.isAbandoned {
			require.True(t, seller.Pipeline.Abandon(sale))
			require.Equal(t, storage.StateAbandoned, getState(seller, sale))
		}
		beforeResolution(seller)
		seller.Reconnect()
		group.Script.ClearCalls()

		require.NoError(t, seller.Pipeline.ResolveInDoubt())

		require.NoError(t, seller.Pipeline.Flush())
		require.Equal(t, testCase.expectedState, getState(seller, sale))
		require.Equal(t, testCase.expectedKinds, listSentKinds(group))
		require.ElementsMatch(t, testCase.expectedBlock, seller.Inventory.Numbers())
		require.ElementsMatch(t, testCase.expectedBlock, getJournalBlock(t, seller))
		require.Empty(t, seller.Pipeline.ListInDoubt())
		expectedUnsynced, err := seller.Journal.CountUnsynced(t.Context())
		require.NoError(t, err)
		require.Equal(t, expectedUnsynced, seller.Pipeline.UnsyncedCount())
	})
}

func TestResolveInDoubt_UndoVoidsAbandonedSale(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		sale := newSale(seller, 1)
		commitInDoubt(t, group, seller, sale, storagetest.LoseResponse)
		require.True(t, seller.Pipeline.Abandon(sale))
		seller.Reconnect()

		require.NoError(t, seller.Pipeline.ResolveInDoubt())

		undoEntries := group.Ledger.ListEntries(station.KindUndo)
		require.Len(t, undoEntries, 1)
		undo := undoEntries[0]
		require.Equal(t, -storagetest.Fare, station.SumPayments(undo.Payments))
		require.Equal(t, sale.AddedClaims, undo.RemovedClaims)
		require.Equal(t, storage.StateSent, getState(seller, undo), "the upload must send the undo again")
		orders, err := group.Ledger.FindOrders(t.Context(), station.OrderQuery{ID: sale.OrderID})
		require.NoError(t, err)
		require.Equal(t, station.OrderVoid, orders[0].State())
	})
}

func TestResolveInDoubt_ConcurrentCallsUndoOnce(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		sale := newSale(seller, 1)
		commitInDoubt(t, group, seller, sale, storagetest.LoseResponse)
		require.True(t, seller.Pipeline.Abandon(sale))
		seller.Reconnect()
		unblock := group.Script.BlockNext(storagetest.LedgerApply)

		first := storagetest.Start(seller.Pipeline.ResolveInDoubt)
		second := storagetest.Start(seller.Pipeline.ResolveInDoubt)
		unblock()

		require.NoError(t, <-first)
		require.NoError(t, <-second)
		require.Len(t, group.Ledger.ListEntries(station.KindUndo), 1)
	})
}

func TestResolveInDoubt_SuccessLostInCrash(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		reservation := seller.Pipeline.NewEntry(station.KindStock)
		reservation.ReservedNumbers = []station.NumberRange{{First: 7, Last: 7}}
		require.NoError(t, commitEntry(seller, reservation))
		seller.Restart()
		seller.CheckIn()
		require.Empty(t, seller.Inventory.Numbers())

		require.NoError(t, seller.Pipeline.ResolveInDoubt())

		require.NoError(t, seller.Pipeline.Flush())
		require.Equal(t, storage.StateCommitted, getState(seller, reservation))
		require.Equal(t, []station.TicketNumber{7}, seller.Inventory.Numbers())
	})
}

func TestAbandon_ResolvedSale(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		sale := newSale(seller, 1)
		commitInDoubt(t, group, seller, sale, storagetest.LoseResponse)
		seller.Reconnect()
		require.NoError(t, seller.Pipeline.ResolveInDoubt())

		require.False(t, seller.Pipeline.Abandon(sale))
	})
}

func TestAbandon_JournalFailure(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		sale := newSale(seller, 1)
		commitInDoubt(t, group, seller, sale, storagetest.LoseResponse)
		group.Script.Enqueue(storagetest.JournalWrite, storagetest.Fail(errDiskFull))

		require.False(t, seller.Pipeline.Abandon(sale))

		require.Equal(t, storage.StatePending, seller.Pipeline.ListInDoubt()[0].State)
	})
}

func TestAcknowledge_ForbiddenTransitionPanics(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		record := storage.JournalRecord{Entry: newSale(seller, 1), State: storage.StateRejected}

		require.Panics(t, func() { seller.Pipeline.Acknowledge(record) })
	})
}
