package commit_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/storage"
	"wicket/station/storage/storagetest"
)

func TestEnqueue_DurableWithoutLedger(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		sale := newBlockSale(t, seller)

		require.NoError(t, seller.Pipeline.Enqueue(sale))

		require.Equal(t, []storagetest.Method{storagetest.JournalWrite}, group.Script.ListCalls())
		require.Equal(t, storage.StateQueued, getState(seller, sale))
		require.Empty(t, getJournalBlock(t, seller))
		require.Equal(t, 1, seller.Pipeline.UnsyncedCount())
		require.Len(t, seller.Pipeline.BacklogSignal, 1)
	})
}

func TestEnqueue_JournalFailure(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		group.Script.Enqueue(storagetest.JournalWrite, storagetest.Fail(errDiskFull))

		storagetest.RequireErrorCode(t, station.CodeDiskFailed, seller.Pipeline.Enqueue(newSale(seller, 1)))

		require.Zero(t, seller.Pipeline.UnsyncedCount())
		require.Empty(t, seller.Pipeline.BacklogSignal)
	})
}

func TestEnqueue_ConcurrentCallsShareOneWrite(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		unblock := group.Script.BlockNext(storagetest.JournalWrite)
		var results []<-chan error
		for _, sale := range newSales(seller, 4) {
			results = append(results, storagetest.Start(func() error { return seller.Pipeline.Enqueue(sale) }))
		}
		require.Equal(t, 4, seller.Pipeline.UnsyncedCount(), "the count must be raised before the write")

		unblock()

		require.Equal(t, make([]error, 4), waitForResults(results))
		writes := seller.Journal.ListWrites()
		require.Len(t, writes, 2)
		require.Len(t, writes[1], 3)
	})
}

func TestNextBacklogBatch_MarksEntriesSent(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		sales := newSales(seller, 3)
		for _, sale := range sales {
			require.NoError(t, seller.Pipeline.Enqueue(sale))
		}

		entries, err := seller.Pipeline.NextBacklogBatch(sales[0].Seq)

		require.NoError(t, err)
		require.Equal(t, sales[1:], entries)
		require.Equal(t, storage.StateQueued, getState(seller, sales[0]))
		require.Equal(t, storage.StateSent, getState(seller, sales[1]))
		require.Equal(t, storage.StateSent, getState(seller, sales[2]))
	})
}

func TestMarkUploaded_RemovesEntryFromBacklog(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		sales := newSales(seller, 2)
		for _, sale := range sales {
			require.NoError(t, seller.Pipeline.Enqueue(sale))
		}
		entries, err := seller.Pipeline.NextBacklogBatch(0)
		require.NoError(t, err)

		seller.Pipeline.MarkUploaded(&storage.Attempt{Entry: entries[0], CommitSeq: 1})

		require.Equal(t, 1, seller.Pipeline.UnsyncedCount())
		entries, err = seller.Pipeline.NextBacklogBatch(0)
		require.NoError(t, err)
		require.Equal(t, sales[1:], entries)
		require.Equal(t, storage.StateCommitted, getState(seller, sales[0]))
	})
}
