package allocator_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/allocator"
	"wicket/station/storage/storagetest"
)

func TestAssign_SoldOut(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		claimFreeSeats(t, group, seller, station.ClaimSold)

		beginSale(seller, 1).requireAssignError(t, station.CodeSoldOut)

		require.Positive(t, group.Script.CountCalls(storagetest.LedgerListClaims))
		require.Zero(t, group.Script.CountCalls(storagetest.LedgerRequestRelease))
	})
}

func TestAssign_StaleSeatMapDoesNotProveSoldOut(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		claims := claimFreeSeats(t, group, seller, station.ClaimSold)
		beginSale(seller, 1).requireAssignError(t, station.CodeSoldOut)
		group.Ledger.RemoveClaims(claims[4])
		time.Sleep(time.Second)

		entry := beginSale(seller, 1).requireAssign(t)

		require.Equal(t, claims[4].Seat, entry.Tickets[0].Seat)
	})
}

func TestAssign_RecentSoldOutNeedsNoLedgerRead(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		claimFreeSeats(t, group, seller, station.ClaimSold)
		beginSale(seller, 1).requireAssignError(t, station.CodeSoldOut)
		time.Sleep(time.Millisecond)
		group.Script.ClearCalls()

		beginSale(seller, 1).requireAssignError(t, station.CodeSoldOut)

		require.Zero(t, group.Script.CountCalls(storagetest.LedgerListClaims))
	})
}

func TestAssign_WaitsForAllotmentRelease(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		claims := claimFreeSeats(t, group, seller, station.ClaimAllotted)

		entry, result := beginSale(seller, 1).startAssign()
		synctest.Sleep(time.Second)
		require.Empty(t, result)
		require.Equal(t, 1, group.Script.CountCalls(storagetest.LedgerRequestRelease))
		require.Len(t, seller.ReleaseSignal, 1)

		group.Ledger.RemoveClaims(claims[4])
		require.NoError(t, <-result)
		require.Equal(t, claims[4].Seat, entry.Tickets[0].Seat)
	})
}

func TestAssign_AllotmentReleaseTimeout(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		claimFreeSeats(t, group, seller, station.ClaimAllotted)
		start := time.Now()

		beginSale(seller, 1).requireAssignError(t, station.CodeSeatsUnreachable)

		require.WithinDuration(t, start.Add(station.AllotmentReleaseTimeout), time.Now(), 100*time.Millisecond)
	})
}

func TestAssign_WaitsForSaleInFlight(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		inFlight := beginSale(seller, storagetest.SeatCount)
		inFlight.requireAssign(t)

		_, result := beginSale(seller, 1).startAssign()
		synctest.Sleep(time.Second)
		require.Empty(t, result)

		inFlight.Release()
		require.NoError(t, <-result)
	})
}

func TestAssign_ModeChangesWhileWaiting(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		claimFreeSeats(t, group, seller, station.ClaimAllotted)
		_, result := beginSale(seller, 1).startAssign()

		disconnectCache(group, seller)

		require.ErrorIs(t, <-result, allocator.ErrModeChanged)
	})
}

func TestAssign_OfflineNeedsNoIO(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := openSeller(group, station.ModeOffline)

		entry := beginSale(seller, 2).requireAssign(t)
		beginSale(seller, 1).requireAssignError(t, station.CodeSeatsUnreachable)

		allotment := seller.BuildClaims(station.ClaimAllotted, int64(seller.Terminal.ID), 9, 10)
		require.Equal(t, allotment, entry.RemovedClaims)
		require.Empty(t, group.Script.ListCalls())
	})
}
