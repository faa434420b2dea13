package allocator_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/allocator"
	"wicket/station/storage"
	"wicket/station/storage/storagetest"
)

func TestAssign_MissingCounter(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		group.Ledger.RegisterNumbers(1, 2, 3)

		entry := beginSale(seller, 1).requireAssign(t)

		require.Equal(t, []station.TicketNumber{4}, entry.Numbers())
	})
}

func TestAssign_PlausibleCounterLead(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		group.Cache.SetCounter(storage.MaxCounterLead)

		entry := beginSale(seller, 1).requireAssign(t)

		require.Equal(t, []station.TicketNumber{storage.MaxCounterLead + 1}, entry.Numbers())
	})
}

func TestAssign_ImplausibleCounterLead(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		group.Cache.SetCounter(storage.MaxCounterLead + 1)

		entry := beginSale(seller, 1).requireAssign(t)

		require.Equal(t, []station.TicketNumber{1}, entry.Numbers())
		require.Equal(t, station.ActionCounterRepair, seller.Journal.GetRecord(1).AuditEvent.Action)
	})
}

func TestAssign_RefillsBlockWithoutCache(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		disconnectCache(group, seller)

		entry := beginSale(seller, 1).requireAssign(t)

		require.Equal(t, []station.TicketNumber{allocator.BlockLead + 1}, entry.Numbers())
		require.Len(t, seller.Inventory.Numbers(), seller.Client.Catalog().Rules.BlockSize-1)
	})
}

func TestAssign_EmptyBlockOffline(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		expectedResources := seller.ReserveResources(1, 9, 10)
		seller.Disconnect()
		current := beginSale(seller, 2)

		current.requireAssignError(t, station.CodeNoNumbers)
		current.Release()

		require.Equal(t, expectedResources, seller.GetInventoryResources())
	})
}

func TestReserveNumbers_InDoubtIsUnreachable(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		group.Script.SetDefault(storagetest.LedgerApply, storagetest.LoseRequest)

		err := seller.Allocator.ReserveNumbers(t.Context(), 10, 0, time.Now().Add(allocationTimeout))

		require.ErrorIs(t, err, station.ErrUnreachable)
		require.NotErrorIs(t, err, storage.ErrInDoubt, "the sale that needs the block is not in doubt")
		require.Empty(t, seller.Inventory.Numbers())
	})
}
