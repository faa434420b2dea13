package allocator_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/storage"
	"wicket/station/storage/storagetest"
)

func TestAssign_SourceByMode(t *testing.T) {
	expectedByMode := map[station.Mode]struct {
		number      station.TicketNumber
		seat        station.Seat
		isFromBlock bool
	}{
		station.ModeOnline:     {1, 1, false},
		station.ModeNoRedis:    {storagetest.BlockStart, 1, true},
		station.ModeOffline:    {storagetest.BlockStart, 9, true},
		station.ModeStandalone: {1, 1, false},
	}
	runInModes(t, allModes, func(t *testing.T, _ *storagetest.Group, seller *storagetest.Seller) {
		expected := expectedByMode[seller.Sales.Mode()]

		entry := beginSale(seller, 1).requireAssign(t)

		require.Equal(t, expected.number, entry.Tickets[0].Number)
		require.Equal(t, expected.seat, entry.Tickets[0].Seat)
		require.Equal(t, expected.isFromBlock, entry.FromBlock)
		require.Equal(t, station.ListTicketClaims(entry.Tickets...), entry.AddedClaims)
	})
}

func TestAssign_SeatsBeforeNumbers(t *testing.T) {
	runInModes(t, allModes, func(t *testing.T, group *storagetest.Group, seller *storagetest.Seller) {
		// Each mode has at most two seats to sell. The failed sale is not released, so it would retain any numbers.
		group.Ledger.AddClaims(seller.BuildClaims(station.ClaimSold, otherOwner, 2, 3, 4, 5, 6, 7, 8)...)
		_, err := beginSale(seller, 4).tryAssign()
		require.Contains(t,
			[]station.ErrorCode{station.CodeSoldOut, station.CodeSeatsUnreachable}, station.GetErrorCode(err))

		entry := beginSale(seller, 1).requireAssign(t)

		require.Contains(t, []station.TicketNumber{1, storagetest.BlockStart}, entry.Tickets[0].Number)
	})
}

func TestAssign_ConcurrentSalesAreDisjoint(t *testing.T) {
	runInModes(t, allModes, func(t *testing.T, _ *storagetest.Group, seller *storagetest.Seller) {
		first := beginSale(seller, 1).requireAssign(t)
		second := beginSale(seller, 1).requireAssign(t)

		require.NotEqual(t, first.Tickets[0].Seat, second.Tickets[0].Seat)
		require.NotEqual(t, first.Tickets[0].Number, second.Tickets[0].Number)
		require.NotEqual(t, first.OrderID, second.OrderID)
	})
}

func TestAssign_OnlineNeedsOneCall(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		beginSale(seller, 1).requireAssign(t)
		group.Script.ClearCalls()

		beginSale(seller, 1).requireAssign(t)

		require.Equal(t, []storagetest.Method{storagetest.CacheAllocate}, group.Script.ListCalls())
	})
}

func TestAssign_ChangeToOffline(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := openSeller(group, station.ModeOnline)
		current := beginSale(seller, 1)
		online := current.requireAssign(t)
		seller.Disconnect()

		offline := current.requireAssign(t)

		require.Equal(t, []station.TicketNumber{storagetest.BlockStart}, offline.Numbers())
		require.Equal(t, station.Seat(9), offline.Tickets[0].Seat)
		require.Equal(t, station.NewOrderIDFromTicket(offline.At, storagetest.BlockStart), offline.OrderID)
		seller.Reconnect()
		require.Equal(t, online.AddedClaims, beginSale(seller, 1).requireAssign(t).AddedClaims)
	})
}

func TestRepair_TakenSeatCostsNoNumber(t *testing.T) {
	modes := []station.Mode{station.ModeOnline, station.ModeNoRedis, station.ModeStandalone}
	runInModes(t, modes, func(t *testing.T, group *storagetest.Group, seller *storagetest.Seller) {
		current := beginSale(seller, 1)
		first := current.requireAssign(t)
		group.Ledger.AddClaims(seller.BuildClaims(station.ClaimSold, otherOwner, first.Tickets[0].Seat)...)

		require.NoError(t, current.Repair(seller.Pipeline.Commit(first, station.AnyRevision)))
		second := current.requireAssign(t)

		require.NotEqual(t, first.Tickets[0].Seat, second.Tickets[0].Seat)
		require.Equal(t, first.Numbers(), second.Numbers())
		require.NoError(t, seller.Pipeline.Commit(second, station.AnyRevision))
	})
}

func TestRepair_TakenNumberCostsNoSeat(t *testing.T) {
	modes := []station.Mode{station.ModeOnline, station.ModeStandalone}
	runInModes(t, modes, func(t *testing.T, group *storagetest.Group, seller *storagetest.Seller) {
		// With the best seats released, an allocation that chose again would move to them.
		earlier := beginSale(seller, 2)
		earlier.requireAssign(t)
		current := beginSale(seller, 2)
		first := current.requireAssign(t)
		earlier.Discard()
		require.Equal(t, []station.TicketNumber{3, 4}, first.Numbers())
		group.Ledger.RegisterNumbers(4, 5, 6)

		require.NoError(t, current.Repair(seller.Pipeline.Commit(first, station.AnyRevision)))
		second := current.requireAssign(t)

		require.Equal(t, []station.TicketNumber{3, 7}, second.Numbers())
		require.Equal(t, station.ListSeats(first.AddedClaims), station.ListSeats(second.AddedClaims))
		require.Zero(t, group.Script.CountCalls(storagetest.CacheMirrorClaims), "a seat was released")
		require.NoError(t, seller.Pipeline.Commit(second, station.AnyRevision))
	})
}

func TestRepair_TakenAllottedSeatLeavesInventory(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := openSeller(group, station.ModeOffline)
		current := beginSale(seller, 1)
		current.requireAssign(t)
		seller.Reconnect()

		require.NoError(t, current.Repair(storage.ErrSeatTaken))
		current.Release()

		require.Equal(t, []station.Seat{10}, station.ListSeats(seller.Inventory.Seats(seller.Ride.ID)))
	})
}

func TestRepair_TakenOrderID(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		current := beginSale(seller, 1)
		first := current.requireAssign(t)
		require.Equal(t, station.NewOrderID(first.At, 1), first.OrderID)

		require.NoError(t, current.Repair(storage.ErrOrderIDTaken))
		second := current.requireAssign(t)

		require.Equal(t, station.NewOrderIDFromTicket(second.At, 1), second.OrderID)
		require.Equal(t, first.AddedClaims, second.AddedClaims)
	})
}

func TestRepair_TakenPickupCode(t *testing.T) {
	modes := []station.Mode{station.ModeOnline, station.ModeNoRedis, station.ModeStandalone}
	runInModes(t, modes, func(t *testing.T, _ *storagetest.Group, seller *storagetest.Seller) {
		current := beginSale(seller, 1)
		current.requestPickup()
		first := current.requireAssign(t)

		require.NoError(t, current.Repair(storage.ErrPickupCodeTaken))
		second := current.requireAssign(t)

		require.NotEqual(t, first.Order.Pickup.Code, second.Order.Pickup.Code)
		require.Equal(t, first.AddedClaims, second.AddedClaims)
	})
}

func TestRepair_ResultByRejection(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		expectedCodes := map[storage.Rejection]station.ErrorCode{
			storage.ErrStaleFence:         "",
			storage.ErrTombstoned:         "",
			storage.ErrVersionMismatch:    "",
			storage.ErrSeqConflict:        "",
			storage.ErrDuplicatePassenger: station.CodeDuplicatePassenger,
			storage.ErrMalformed:          station.CodeInvalid,
			storage.ErrDiskFailure:        station.CodeDiskFailed,
		}
		current := beginSale(seller, 1)
		for rejection, expected := range expectedCodes {
			require.Equal(t, expected, station.GetErrorCode(current.Repair(rejection)), rejection)
		}
		require.Equal(t, storage.ErrKeyTaken, current.Repair(storage.ErrKeyTaken))
	})
}

func TestRelease_ReturnsEverything(t *testing.T) {
	runInModes(t, allModes, func(t *testing.T, _ *storagetest.Group, seller *storagetest.Seller) {
		blockSize := seller.Client.Catalog().Rules.BlockSize // A full block, so that the sale refills none.
		if seller.Pipeline.Session.Mode() == station.ModeNoRedis {
			require.NoError(t, seller.Allocator.FillBlock(t.Context(), blockSize, 0, time.Now().Add(allocationTimeout)))
		}
		expectedResources := seller.GetInventoryResources()
		current := beginSale(seller, 2)
		released := current.requireAssign(t)

		current.Release()

		require.Equal(t, expectedResources, seller.GetInventoryResources())
		_, isCheckoutInFlight := seller.Inventory.CountCheckouts()
		require.False(t, isCheckoutInFlight)
		next := beginSale(seller, 2).requireAssign(t)
		require.Equal(t, released.Numbers(), next.Numbers())
		require.Equal(t, station.ListSeats(released.AddedClaims), station.ListSeats(next.AddedClaims))
	})
}

func TestRelease_AfterConsume(t *testing.T) {
	runInModes(t, allModes, func(t *testing.T, _ *storagetest.Group, seller *storagetest.Seller) {
		current := beginSale(seller, 1)
		consumed := current.requireAssign(t)

		current.Consume(consumed, seller.Sales.Mode())
		current.Release()

		next := beginSale(seller, 1).requireAssign(t)
		require.NotEqual(t, consumed.Numbers(), next.Numbers())
		require.NotEqual(t, consumed.Tickets[0].Seat, next.Tickets[0].Seat)
	})
}

func TestRelease_AfterDiscard(t *testing.T) {
	runInModes(t, allModes, func(t *testing.T, _ *storagetest.Group, seller *storagetest.Seller) {
		current := beginSale(seller, 1)
		inDoubt := current.requireAssign(t)
		expectedResources := seller.GetInventoryResources()

		current.Discard()
		current.Release()

		require.Equal(t, expectedResources, seller.GetInventoryResources())
		require.NotEqual(t, inDoubt.Numbers(), beginSale(seller, 1).requireAssign(t).Numbers())
	})
}
