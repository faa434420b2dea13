package pos_test

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/storage"
	"wicket/station/storage/storagetest"
)

const requestTimeout = 16 * time.Second

func TestSell_LostRequestKeepsNumberAndSeat(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		group.Script.Enqueue(storagetest.LedgerApply, storagetest.LoseRequest)

		order := requireSale(t, seller)

		require.Equal(t, station.TicketNumber(1), order.Tickets[0].Number)
		require.Equal(t, station.Seat(1), order.Tickets[0].Seat)
		require.Equal(t, storage.StateRejected, seller.Journal.GetRecord(1).State)
		require.Equal(t, station.Seq(2), order.Sold.Seq, "a new entry replaces the one that has a tombstone")
	})
}

func TestSell_InDoubtIsSoldOfflineAndUndone(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		seller.ReserveResources(10, 9, 10)
		scriptInDoubt(group, storagetest.LoseResponse)

		order := requireSale(t, seller)

		require.Equal(t, storagetest.BlockStart, order.Tickets[0].Number)
		abandoned := group.Ledger.ListEntries(station.KindSale)[0]
		require.Equal(t, storage.StateAbandoned, seller.Journal.GetRecord(abandoned.Seq).State)

		seller.Reconnect()
		require.NoError(t, seller.Pipeline.ResolveInDoubt())
		require.Equal(t, abandoned.OrderID, group.Ledger.ListEntries(station.KindUndo)[0].OrderID)
		replacement := seller.Journal.GetRecord(order.Sold.Seq).Entry
		require.Equal(t, []error{nil}, seller.Pipeline.Sender.Send(storage.NewAttempts(replacement)))
		require.Equal(t, order, requireSale(t, seller))
	})
}

func TestSell_RetryOfAbandonedSale(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		scriptInDoubt(group, storagetest.LoseResponse)
		requireSaleError(t, seller, station.CodeSeatsUnreachable)
		seller.Reconnect()

		order := requireSale(t, seller)

		sales := group.Ledger.ListEntries(station.KindSale)
		require.Len(t, sales, 2)
		require.Equal(t, sales[1].OrderID, order.ID)
		require.NotEqual(t, sales[0].Numbers(), sales[1].Numbers())
	})
}

func TestSell_CacheFailsDuringSale(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		seller.ReserveResources(10)
		group.Script.SetDefault(storagetest.AllCacheMethods, storagetest.Hang)

		order := requireSale(t, seller)

		require.Equal(t, storagetest.BlockStart, order.Tickets[0].Number)
		require.Equal(t, 1, countSales(group))
	})
}

func TestSell_FailureOnStaleCatalogIsRetried(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		rules := station.DefaultRules()
		rules.OrderTickets = 1
		group.Ledger.AddRecords(station.NewRecord(station.RecordRules, "", rules))
		seller.CheckIn()
		group.Ledger.AddRecords(station.NewRecord(station.RecordRules, "", station.DefaultRules()))

		order, err := sellTickets(t.Context(), seller, 2)

		require.NoError(t, err)
		require.Len(t, order.Tickets, 2)
	})
}

func TestSell_RequestTimeout(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		group.Script.SetDefault(storagetest.LedgerApply, func(ctx context.Context, _ func() error) error {
			return storagetest.Delay(time.Second)(ctx, func() error { return storage.ErrVersionMismatch })
		})

		result := startSale(t.Context(), seller)
		synctest.Sleep(requestTimeout - time.Second)
		require.Empty(t, result)
		synctest.Sleep(2 * time.Second)

		require.Len(t, result, 1, "Sell continued after its deadline")
		storagetest.RequireErrorCode(t, station.CodeBusy, (<-result).err)
		group.Script.SetDefault(storagetest.LedgerApply, storagetest.Execute)
		require.Equal(t, station.TicketNumber(1), requireSale(t, seller).Tickets[0].Number)
	})
}
