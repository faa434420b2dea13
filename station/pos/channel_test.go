package pos_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/storage"
	"wicket/station/storage/storagetest"
)

// openChannels returns two channel terminals, which share one key scope, with the same catalog.
func openChannels(group *storagetest.Group) (first, second *storagetest.Seller) {
	first = group.OpenSeller(station.TerminalChannel)
	second = group.OpenSeller(station.TerminalChannel)
	first.CheckIn()
	return first, second
}

func TestSell_ConcurrentCopiesOnTwoChannels(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		first, second := openChannels(group)
		unblock := group.Script.BlockNext(storagetest.LedgerApply)
		result := startSale(t.Context(), first)
		expected := requireSale(t, second)

		unblock()

		require.Equal(t, expected, waitForOrder(t, result))
		require.Equal(t, 1, countSales(group))
		next, err := first.Sales.Sell(t.Context(), first.NewSaleRequest("key-2", 1))
		require.NoError(t, err)
		require.Equal(t, station.TicketNumber(1), next.Tickets[0].Number, "the rejected copy must return its number")
	})
}

func TestSell_ChannelRejectionEntry(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalChannel)
		claims := sellAllSeats(group, seller)

		requireSaleError(t, seller, station.CodeSoldOut)

		rejections := group.Ledger.ListEntries(station.KindRejection)
		require.Len(t, rejections, 1)
		require.Zero(t, rejections[0].Fingerprint)

		group.Ledger.RemoveClaims(claims...)
		time.Sleep(time.Second)
		requireSale(t, seller)
		require.Equal(t, rejections[0].ID, group.Ledger.ListEntries(station.KindSale)[0].Displaces)
	})
}

func TestSell_WindowWritesNoRejectionEntry(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		sellAllSeats(group, seller)

		requireSaleError(t, seller, station.CodeSoldOut)

		require.Empty(t, group.Ledger.ListTransactions())
	})
}

func TestSell_RejectionEntryBlocksDelayedCopy(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		first, second := openChannels(group)
		unblock := group.Script.BlockNext(storagetest.LedgerApply)
		result := startSale(t.Context(), first)
		group.Script.Enqueue(storagetest.LedgerApply, storagetest.Fail(storage.ErrDuplicatePassenger))
		requireSaleError(t, second, station.CodeDuplicatePassenger)

		unblock()

		storagetest.RequireErrorCode(t, station.CodeInDoubt, (<-result).err)
		require.Zero(t, countSales(group))
	})
}

func TestSell_CommittedCopyOverridesRejection(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		first, second := openChannels(group)
		group.Script.Enqueue(storagetest.LedgerApply, storagetest.Fail(storage.ErrDuplicatePassenger))
		unblockRejectionEntry := group.Script.BlockNext(storagetest.LedgerApply)
		result := startSale(t.Context(), first)
		expected := requireSale(t, second)

		unblockRejectionEntry()

		require.Equal(t, expected, waitForOrder(t, result))
		require.Empty(t, group.Ledger.ListEntries(station.KindRejection))
	})
}

func TestSell_RejectionEntryInDoubt(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalChannel)
		sellAllSeats(group, seller)
		scriptInDoubt(group, storagetest.LoseRequest)

		requireSaleError(t, seller, station.CodeInDoubt)
	})
}

func TestSell_InDoubtRetryOnOtherChannel(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		first, second := openChannels(group)
		scriptInDoubt(group, storagetest.LoseResponse)
		requireSaleError(t, first, station.CodeInDoubt)
		requireSaleError(t, first, station.CodeInDoubt)

		order := requireSale(t, second)

		require.Equal(t, first.Terminal.ID, order.Sold.Terminal)
		require.Equal(t, 1, countSales(group))
	})
}

func TestSell_ChannelOffline(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalChannel)
		seller.Disconnect()

		requireSaleError(t, seller, station.CodeNeedsLedger)

		require.Empty(t, group.Script.ListCalls())
	})
}

func TestCancelKey_ConcurrentSaleOnOtherChannel(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		first, second := openChannels(group)
		unblock := group.Script.BlockNext(storagetest.LedgerApply)
		var receipt station.Receipt
		result := storagetest.Start(func() (err error) {
			receipt, err = first.Sales.CancelKey(t.Context(), station.Actor{}, key)
			return err
		})
		order := requireSale(t, second)

		unblock()

		require.NoError(t, <-result)
		require.Equal(t, order.ID, receipt.Order)
		require.Equal(t, storagetest.Fare, receipt.Refunded)
	})
}
