package allocator_test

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

// callLatency advances the clock in a loop that has no sleep of its own.
const callLatency = 50 * time.Millisecond

// ignoreSlowly reports success after callLatency, and does not execute the call.
func ignoreSlowly(ctx context.Context, _ func() error) error {
	return storagetest.Delay(callLatency)(ctx, func() error { return nil })
}

func TestAssign_DeadlineEndsEveryLoop(t *testing.T) {
	const timeout = time.Second
	cases := []struct {
		name  string
		setUp func(*testing.T, *storagetest.Group, *storagetest.Seller)
	}{
		{"counter stays missing", func(_ *testing.T, group *storagetest.Group, _ *storagetest.Seller) {
			group.Script.SetDefault(storagetest.CacheRepairCounter, ignoreSlowly)
		}},
		{"cursor stays missing", func(_ *testing.T, group *storagetest.Group, _ *storagetest.Seller) {
			group.Script.SetDefault(storagetest.CacheRepairCursor, ignoreSlowly)
		}},
		{"departure stays unloaded", func(_ *testing.T, group *storagetest.Group, _ *storagetest.Seller) {
			group.Script.SetDefault(storagetest.CacheReloadClaims, ignoreSlowly)
		}},
		{"allotment is not released", func(t *testing.T, group *storagetest.Group, seller *storagetest.Seller) {
			claimFreeSeats(t, group, seller, station.ClaimAllotted)
		}},
		{"sale stays in flight", func(t *testing.T, _ *storagetest.Group, seller *storagetest.Seller) {
			beginSale(seller, storagetest.SeatCount).requireAssign(t)
		}},
	}
	for _, testCase := range cases {
		t.Run(testCase.name, func(t *testing.T) {
			storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
				seller := group.OpenSeller(station.TerminalWindow)
				testCase.setUp(t, group, seller)
				deadline := time.Now().Add(timeout)
				current := beginSale(seller, 1)
				current.Allocation = seller.Allocator.Begin(deadline)
				current.requestPickup()

				_, result := current.startAssign()
				synctest.Sleep(timeout - callLatency)
				require.Empty(t, result, "Assign returned before the deadline")
				synctest.Sleep(timeout / 4)

				require.Len(t, result, 1, "Assign continued after the deadline")
				storagetest.RequireErrorCode(t, station.CodeBusy, <-result)
			})
		})
	}
}

func TestAssign_DeadlineEndsBlockRefill(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		disconnectCache(group, seller)
		group.Script.SetDefault(storagetest.LedgerApply, storagetest.Fail(storage.ErrNumberTaken))
		current := beginSale(seller, 1)

		_, result := current.startAssign()
		synctest.Sleep(allocationTimeout + callLatency)

		require.Len(t, result, 1, "Assign continued after the deadline")
		require.ErrorIs(t, <-result, storage.ErrNumberTaken)
		require.NoError(t, current.Repair(storage.ErrNumberTaken))
		current.requireAssignError(t, station.CodeBusy)
	})
}
