package commit_test

import (
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/storage"
	"wicket/station/storage/storagetest"
)

func TestCommit_JournalBeforeLedger(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		sale := newSale(seller, 1)
		unblockJournal := group.Script.BlockNext(storagetest.JournalWrite)
		unblockLedger := group.Script.BlockNext(storagetest.LedgerApply)

		results := startCommits(seller, sale)
		require.Equal(t, []storagetest.Method{storagetest.JournalWrite}, group.Script.ListCalls())

		unblockJournal()
		synctest.Wait()
		expectedCalls := []storagetest.Method{storagetest.JournalWrite, storagetest.LedgerApply}
		require.Equal(t, expectedCalls, group.Script.ListCalls())
		require.Equal(t, storage.StatePending, getState(seller, sale))
		require.False(t, seller.Pipeline.IsIdle())

		unblockLedger()
		require.NoError(t, <-results[0])
		require.True(t, seller.Pipeline.IsIdle())
	})
}

func TestCommit_JournalFailure(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		group.Script.Enqueue(storagetest.JournalWrite, storagetest.Fail(errDiskFull))

		storagetest.RequireErrorCode(t, station.CodeDiskFailed, commitEntry(seller, newSale(seller, 1)))
		require.Empty(t, group.Ledger.ListTransactions())

		next := newSale(seller, 1)
		require.NoError(t, commitEntry(seller, next))
		require.Equal(t, station.Seq(1), next.Seq, "the failed write must not consume a sequence number")
	})
}

func TestCommit_GroupCommit(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		unblock := group.Script.BlockNext(storagetest.LedgerApply)
		sales := newSales(seller, 6)

		results := startCommits(seller, sales...)
		unblock()

		require.Equal(t, make([]error, 6), waitForResults(results))
		require.Equal(t, []int{1, 5}, listTransactionSizes(group))
		require.Equal(t, 2, group.Script.CountCalls(storagetest.JournalWrite))
		for i, sale := range sales {
			require.Equal(t, station.Seq(i+1), sale.Seq)
		}
	})
}

func TestCommit_SuccessIsDeferredToNextWrite(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		sales := newSales(seller, 2)

		require.NoError(t, commitEntry(seller, sales[0]))
		require.Equal(t, storage.StatePending, getState(seller, sales[0]))

		require.NoError(t, commitEntry(seller, sales[1]))
		require.Equal(t, 2, group.Script.CountCalls(storagetest.JournalWrite))
		record := seller.Journal.GetRecord(sales[0].Seq)
		require.Equal(t, storage.StateCommitted, record.State)
		require.Equal(t, group.Ledger.ListTransactions()[0].Fence.CommitSeq, record.CommitSeq)
	})
}

func TestCommit_RejectionIsDurableBeforeReturn(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		sale := newBlockSale(t, seller)
		group.Script.Enqueue(storagetest.LedgerApply, storagetest.Fail(storage.ErrDuplicatePassenger))
		group.Script.Enqueue(storagetest.JournalWrite, storagetest.Execute)
		unblock := group.Script.BlockNext(storagetest.JournalWrite)

		results := startCommits(seller, sale)
		require.Empty(t, results[0], "Commit returned before the rejection was written")
		require.Empty(t, getJournalBlock(t, seller))

		unblock()
		require.ErrorIs(t, <-results[0], storage.ErrDuplicatePassenger)
		require.Equal(t, storage.StateRejected, getState(seller, sale))
		require.Equal(t, sale.Numbers(), getJournalBlock(t, seller))
		require.Empty(t, seller.Inventory.Numbers(), "the caller still owns the number")
	})
}

func TestCommit_GainsAfterLedgerCommit(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		reservation := seller.Pipeline.NewEntry(station.KindStock)
		reservation.ReservedNumbers = []station.NumberRange{{First: 7, Last: 8}}
		unblock := group.Script.BlockNext(storagetest.LedgerApply)

		results := startCommits(seller, reservation)
		require.Empty(t, seller.Inventory.Numbers())
		require.Empty(t, getJournalBlock(t, seller))

		unblock()
		require.NoError(t, <-results[0])
		require.Equal(t, []station.TicketNumber{7, 8}, seller.Inventory.Numbers())
		require.NoError(t, seller.Pipeline.Flush())
		require.Equal(t, []station.TicketNumber{7, 8}, getJournalBlock(t, seller))
	})
}

func TestFlush_FailureRetainsDeferredWrites(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		sale := newSale(seller, 1)
		require.NoError(t, commitEntry(seller, sale))
		group.Script.Enqueue(storagetest.JournalWrite, storagetest.Fail(errDiskFull))

		storagetest.RequireErrorCode(t, station.CodeDiskFailed, seller.Pipeline.Flush())

		require.NoError(t, seller.Pipeline.Flush())
		require.Equal(t, storage.StateCommitted, getState(seller, sale))
	})
}

func TestFlush_NoDeferredWrites(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		require.NoError(t, seller.Pipeline.Flush())
		require.Empty(t, group.Script.ListCalls())
	})
}

func TestFindByKey_AppliesDeferredWrites(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		sale := newSale(seller, 1)
		require.NoError(t, commitEntry(seller, sale))

		record, err := seller.Pipeline.FindByKey(sale.Key)

		require.NoError(t, err)
		require.Equal(t, storage.StateCommitted, record.State)
	})
}

func TestProbeLedgerDisk_FailureAndRecovery(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		require.NoError(t, seller.Pipeline.ProbeLedgerDisk())
		require.Empty(t, group.Script.ListCalls())

		group.Script.SetDefault(storagetest.LedgerApply, storagetest.Fail(storage.ErrDiskFailure))
		require.ErrorIs(t, commitEntry(seller, newSale(seller, 1)), storage.ErrDiskFailure)
		require.ErrorIs(t, seller.Pipeline.ProbeLedgerDisk(), storage.ErrDiskFailure)

		group.Script.SetDefault(storagetest.LedgerApply, storagetest.Execute)
		require.NoError(t, seller.Pipeline.ProbeLedgerDisk())
	})
}
