package commit_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/storage"
	"wicket/station/storage/storagetest"
)

const (
	// commitTimeout is how long the sender retries a transaction.
	commitTimeout = 8 * time.Second
	// minOverlapSize is the smallest batch that may start while another is running.
	minOverlapSize = 8
)

func TestSend_BatchErrorRejectsOneEntry(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		group.Ledger.AddClaims(seller.BuildClaims(station.ClaimSold, 99, 2)...)

		results := commitAsBatch(group, seller, newSales(seller, 3))

		require.Equal(t, []error{nil, storage.ErrSeatTaken, nil}, results)
		require.Equal(t, []int{3, 2}, listTransactionSizes(group))
		require.Len(t, group.Ledger.ListEntries(station.KindSale), 2)
	})
}

func TestSend_BisectionRejectsOneEntry(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		sales := newSales(seller, 4)
		sales[2].Key = sales[0].Key

		results := commitAsBatch(group, seller, sales)

		require.Equal(t, []error{nil, nil, storage.ErrKeyTaken, nil}, results)
		require.Equal(t, []int{4, 2, 2, 1, 1}, listTransactionSizes(group))
	})
}

func TestSend_BisectionStopsAfterInDoubtHalf(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		rejectBatch := storagetest.Fail(storage.ErrKeyTaken)

		results := commitAsBatch(group, seller, newSales(seller, 2), rejectBatch, storagetest.LoseResponse)

		require.Equal(t, []error{nil, station.ErrUnreachable}, results)
		require.Len(t, group.Ledger.ListEntries(station.KindSale), 1)
	})
}

func TestSend_DiskFailureIsNotBisected(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		results := commitAsBatch(group, seller, newSales(seller, 2), storagetest.Fail(storage.ErrDiskFailure))

		require.Equal(t, []error{storage.ErrDiskFailure, storage.ErrDiskFailure}, results)
		require.Equal(t, []int{2}, listTransactionSizes(group))
	})
}

func TestSend_RetriesUncommittedTransaction(t *testing.T) {
	for _, cause := range []error{storage.ErrLockTimeout, storage.ErrUnsent, storage.ErrStaleFence} {
		t.Run(cause.Error(), func(t *testing.T) {
			storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
				seller := group.OpenSeller(station.TerminalWindow)
				group.Script.Enqueue(storagetest.LedgerApply, storagetest.Fail(cause))

				require.NoError(t, commitEntry(seller, newSale(seller, 1)))

				require.Equal(t, []station.EntryKind{station.KindSale, station.KindSale}, listSentKinds(group))
				transactions := group.Ledger.ListTransactions()
				require.Greater(t, transactions[1].Fence.CommitSeq, transactions[0].Fence.CommitSeq)
			})
		})
	}
}

func TestSend_CommitTimeoutTripsBreaker(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		group.Script.SetDefault(storagetest.LedgerApply, storagetest.Fail(storage.ErrLockTimeout))
		sale := newSale(seller, 1)
		start := time.Now()

		require.ErrorIs(t, commitEntry(seller, sale), station.ErrUnreachable)

		require.WithinDuration(t, start.Add(commitTimeout), time.Now(), 10*time.Millisecond)
		require.False(t, seller.Client.LedgerBreaker.IsUp())
		require.Equal(t, storage.StateRejected, getState(seller, sale))
	})
}

func TestSend_StaleCatalog(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		staleRevision := seller.Client.Catalog().Revision
		group.Ledger.AddRecords()

		require.ErrorIs(t, commitEntry(seller, newSale(seller, 1)), storage.ErrStaleFence)

		require.Len(t, group.Ledger.ListTransactions(), 1)
		require.Greater(t, seller.Client.Catalog().Revision, staleRevision)
	})
}

func TestSend_UntrustedLedger(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		seller.Restart()
		group.Script.ClearCalls()

		require.ErrorIs(t, commitEntry(seller, newSale(seller, 1)), station.ErrUnreachable)

		require.Empty(t, group.Ledger.ListTransactions())
	})
}

func TestSend_FenceConfirmsPreviousCommit(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		for _, sale := range newSales(seller, 2) {
			require.NoError(t, commitEntry(seller, sale))
		}

		transactions := group.Ledger.ListTransactions()
		require.Equal(t, transactions[0].Fence.CommitSeq, transactions[1].Fence.Confirmed)
		require.Equal(t, transactions[1].Fence.CommitSeq, seller.Pipeline.Session.ConfirmedCommitSeq())
	})
}

func TestSend_SeqConflictHaltsTerminal(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		sale := newSale(seller, 1)
		conflict := storage.BatchError{sale.ID: {Rejection: storage.ErrSeqConflict}}
		group.Script.Enqueue(storagetest.LedgerApply, storagetest.Fail(conflict))

		require.ErrorIs(t, commitEntry(seller, sale), storage.ErrSeqConflict)
		storagetest.RequireErrorCode(t, station.CodeHalted, seller.Pipeline.Session.HaltError())

		seller.Restart()
		storagetest.RequireErrorCode(t, station.CodeHalted, seller.Pipeline.Session.HaltError())
	})
}

func TestSend_SaleBatchesOverlap(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		unblock := group.Script.BlockNext(storagetest.LedgerApply)

		results := startCommits(seller, newSales(seller, 1+minOverlapSize)...)
		require.Equal(t, []int{1, minOverlapSize}, listTransactionSizes(group))
		require.Empty(t, group.Ledger.ListEntries(station.KindSale), "the second batch passed the fence first")

		unblock()
		require.Equal(t, make([]error, 1+minOverlapSize), waitForResults(results))
	})
}

func TestSend_OtherBatchesAreSerial(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		unblock := group.Script.BlockNext(storagetest.LedgerApply)
		entries := append(newSales(seller, minOverlapSize), seller.Pipeline.NewEntry(station.KindAuditEvent))

		results := startCommits(seller, entries...)
		require.Equal(t, 2, group.Script.CountCalls(storagetest.JournalWrite))
		require.Equal(t, []int{1}, listTransactionSizes(group))

		unblock()
		require.Equal(t, make([]error, len(entries)), waitForResults(results))
		require.Equal(t, []int{1, minOverlapSize}, listTransactionSizes(group))
	})
}
