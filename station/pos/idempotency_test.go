package pos_test

import (
	"context"
	"testing"
	"testing/synctest"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/storage"
	"wicket/station/storage/storagetest"
)

func TestSell_IdempotentRetry(t *testing.T) {
	runOnWindowAndChannel(t, func(t *testing.T, group *storagetest.Group, seller *storagetest.Seller) {
		expected := requireSale(t, seller)

		require.Equal(t, expected, requireSale(t, seller))

		require.Len(t, group.Ledger.ListTransactions(), 1)
	})
}

func TestSell_RetryAfterRestart(t *testing.T) {
	runOnWindowAndChannel(t, func(t *testing.T, group *storagetest.Group, seller *storagetest.Seller) {
		expected := requireSale(t, seller)
		seller.Restart()
		requireSaleError(t, seller, station.CodeInDoubt)
		seller.CheckIn()

		require.Equal(t, expected, requireSale(t, seller))

		require.Equal(t, 1, countSales(group))
	})
}

func TestSell_RetryOfOfflineSale(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		seller.ReserveResources(10, 9, 10)
		seller.Disconnect()
		expected := requireSale(t, seller)

		require.Equal(t, expected, requireSale(t, seller))

		require.Equal(t, []storagetest.Method{storagetest.JournalWrite}, group.Script.ListCalls())
	})
}

func TestSell_KeyReused(t *testing.T) {
	runOnWindowAndChannel(t, func(t *testing.T, group *storagetest.Group, seller *storagetest.Seller) {
		requireSale(t, seller)

		_, err := sellTickets(t.Context(), seller, 2)

		storagetest.RequireErrorCode(t, station.CodeKeyReused, err)
		require.Equal(t, 1, countSales(group))
	})
}

func TestSell_ConcurrentCopies(t *testing.T) {
	runOnWindowAndChannel(t, func(t *testing.T, group *storagetest.Group, seller *storagetest.Seller) {
		unblock := group.Script.BlockNext(storagetest.LedgerApply)
		var results []<-chan saleResult
		for range 5 {
			results = append(results, startSale(t.Context(), seller))
		}

		unblock()

		expected := waitForOrder(t, results[0])
		for _, result := range results[1:] {
			require.Equal(t, expected, waitForOrder(t, result))
		}
		require.Len(t, group.Ledger.ListTransactions(), 1)
	})
}

func TestSell_KeyScope(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		windows := []*storagetest.Seller{
			group.OpenSeller(station.TerminalWindow),
			group.OpenSeller(station.TerminalWindow),
		}
		require.NotEqual(t, requireSale(t, windows[0]).ID, requireSale(t, windows[1]).ID)

		channels := []*storagetest.Seller{
			group.OpenSeller(station.TerminalChannel),
			group.OpenSeller(station.TerminalChannel),
		}
		channelOrder := requireSale(t, channels[0])
		require.Equal(t, channelOrder, requireSale(t, channels[1]))

		request := channels[0].NewSaleRequest(key, 1)
		request.Seller = "other seller"
		otherOrder, err := channels[0].Sales.Sell(t.Context(), request)
		require.NoError(t, err)
		require.NotEqual(t, channelOrder.ID, otherOrder.ID)
	})
}

func TestSell_InvalidKey(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		_, err := seller.Sales.Sell(t.Context(), seller.NewSaleRequest("", 1))

		storagetest.RequireErrorCode(t, station.CodeInvalid, err)
		require.Empty(t, group.Script.ListCalls())
	})
}

func TestSell_CallerCancelledBeforeStart(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		ctx, cancel := context.WithCancel(t.Context())
		cancel()

		_, err := sellTickets(ctx, seller, 1)
		storagetest.RequireErrorCode(t, station.CodeBusy, err)
		require.Empty(t, group.Script.ListCalls())

		expected := requireSale(t, seller)
		actual, err := sellTickets(ctx, seller, 1)
		require.NoError(t, err)
		require.Equal(t, expected, actual)
	})
}

func TestSell_CallerCancelledDuringCommit(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		ctx, cancel := context.WithCancel(t.Context())
		unblock := group.Script.BlockNext(storagetest.LedgerApply)
		result := startSale(ctx, seller)

		cancel()
		synctest.Wait()
		unblock()

		require.Equal(t, waitForOrder(t, result), requireSale(t, seller))
		require.Len(t, group.Ledger.ListTransactions(), 1)
	})
}

// A copy whose caller has gone must not sell after the first copy was rejected, and the money returned.
func TestSell_CallerCancelledWhileWaitingForKey(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		unblock := group.Script.BlockNext(storagetest.JournalWrite)
		group.Script.Enqueue(storagetest.LedgerApply, storagetest.Fail(storage.ErrDuplicatePassenger))
		first := startSale(t.Context(), seller)
		ctx, cancel := context.WithCancel(t.Context())
		second := startSale(ctx, seller)

		cancel()
		unblock()

		storagetest.RequireErrorCode(t, station.CodeDuplicatePassenger, (<-first).err)
		storagetest.RequireErrorCode(t, station.CodeBusy, (<-second).err)
		require.Zero(t, countSales(group))
	})
}

func TestCancelKey_BeforeSale(t *testing.T) {
	runOnWindowAndChannel(t, func(t *testing.T, group *storagetest.Group, seller *storagetest.Seller) {
		receipt, err := seller.Sales.CancelKey(t.Context(), station.Actor{}, key)
		require.NoError(t, err)
		require.Zero(t, receipt.Refunded)

		requireSaleError(t, seller, station.CodeKeyCancelled)

		require.Zero(t, countSales(group))
	})
}

func TestCancelKey_AfterSale(t *testing.T) {
	runOnWindowAndChannel(t, func(t *testing.T, group *storagetest.Group, seller *storagetest.Seller) {
		order := requireSale(t, seller)

		receipt, err := seller.Sales.CancelKey(t.Context(), station.Actor{}, key)

		require.NoError(t, err)
		require.Equal(t, order.ID, receipt.Order)
		require.Equal(t, storagetest.Fare, receipt.Refunded)
		requireSaleError(t, seller, station.CodeKeyCancelled)

		repeated, err := seller.Sales.CancelKey(t.Context(), station.Actor{}, key)
		require.NoError(t, err)
		require.Equal(t, receipt, repeated)
		require.Len(t, group.Ledger.ListEntries(station.KindCancel), 1)
	})
}

func TestFindOrderByKey_BeforeAndAfterSale(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		_, err := seller.Sales.FindOrderByKey(t.Context(), station.Actor{}, key)
		storagetest.RequireErrorCode(t, station.CodeNotFound, err)

		expected := requireSale(t, seller)

		actual, err := seller.Sales.FindOrderByKey(t.Context(), station.Actor{}, key)
		require.NoError(t, err)
		require.Equal(t, expected, actual)
	})
}
