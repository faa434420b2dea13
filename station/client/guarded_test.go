package client_test

import (
	"context"
	"reflect"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/storage"
	"wicket/station/storage/storagetest"
)

// requireAllUnreachable calls every method of the interface Store on store, with zero arguments,
// and requires that each fails with station.ErrUnreachable and makes no call that script records.
func requireAllUnreachable[Store any](t *testing.T, script *storagetest.Script, store Store) {
	t.Helper()
	for method := range reflect.TypeFor[Store]().Methods() {
		arguments := []reflect.Value{reflect.ValueOf(t.Context())}
		for i := 1; i < method.Type.NumIn(); i++ {
			arguments = append(arguments, reflect.Zero(method.Type.In(i)))
		}
		var results []reflect.Value
		// The scripted stores panic in the methods that they do not implement.
		require.NotPanics(t, func() {
			results = reflect.ValueOf(store).MethodByName(method.Name).Call(arguments)
		}, "%s reached the store", method.Name)

		require.Empty(t, script.ListCalls(), "%s reached the store", method.Name)
		err, _ := reflect.TypeAssert[error](results[len(results)-1])
		require.ErrorIs(t, err, station.ErrUnreachable, method.Name)
	}
}

func planEmptyChange() ([]station.Record, []*station.Entry, error) { return nil, nil, nil }

func TestGuardedLedger_Tripped(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		seller.Client.LedgerBreaker.Trip(storagetest.ErrConnection)

		requireAllUnreachable(t, group.Script, seller.Client.Ledger)
	})
}

func TestGuardedLedger_ReadIsRetried(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		group.Script.Enqueue(storagetest.LedgerGetStatus, storagetest.LoseResponse)

		status, err := seller.Client.Ledger.GetStatus(t.Context(), seller.Terminal.ID)

		require.NoError(t, err)
		require.Equal(t, seller.Client.Catalog().Group.ID, status.Group)
		require.Equal(t, 2, group.Script.CountCalls(storagetest.LedgerGetStatus))
	})
}

func TestGuardedLedger_ApplyIsNotRetried(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		group.Script.Enqueue(storagetest.LedgerApply, storagetest.LoseRequest)

		require.ErrorIs(t, seller.Client.Ledger.Apply(t.Context(), storage.Fence{}, nil), storagetest.ErrConnection)

		require.Equal(t, 1, group.Script.CountCalls(storagetest.LedgerApply))
	})
}

func TestUpdateCatalog_NoTimeout(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		group.Script.Enqueue(storagetest.LedgerUpdateCatalog, storagetest.Delay(time.Minute))

		require.NoError(t, seller.Client.Ledger.UpdateCatalog(t.Context(), planEmptyChange))
	})
}

func TestUpdateCatalog_OutageBeforePlan(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		group.Script.SetDefault(storagetest.AllLedgerMethods, storagetest.LoseRequest)

		require.ErrorIs(t, seller.Client.Ledger.UpdateCatalog(t.Context(), planEmptyChange), station.ErrUnreachable)
	})
}

func TestUpdateCatalog_OutageAfterPlan(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		group.Script.SetDefault(storagetest.AllLedgerMethods, storagetest.LoseResponse)

		err := seller.Client.Ledger.UpdateCatalog(t.Context(), planEmptyChange)

		storagetest.RequireErrorCode(t, station.CodeInDoubt, err)
	})
}

func TestGuardedCache_Tripped(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		seller.Client.CacheBreaker.Trip(storagetest.ErrConnection)

		requireAllUnreachable(t, group.Script, seller.Client.Cache)
	})
}

func TestGuardedCache_Standalone(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		requireAllUnreachable(t, group.Script, group.OpenStandaloneSeller().Client.Cache)
	})
}

func TestGuardedCache_SecondFailureTrips(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		group.Script.Enqueue(storagetest.CacheReturnNumbers, storagetest.LoseRequest)
		require.NoError(t, seller.Client.Cache.ReturnNumbers(t.Context(), nil))

		group.Script.Enqueue(storagetest.CacheReturnNumbers, storagetest.LoseRequest, storagetest.LoseRequest)
		require.ErrorIs(t, seller.Client.Cache.ReturnNumbers(t.Context(), nil), station.ErrUnreachable)

		require.False(t, seller.Client.CacheBreaker.IsUp())
		require.True(t, seller.Client.LedgerBreaker.IsUp())
	})
}

func TestGuardedCache_CallerTimeoutDoesNotTrip(t *testing.T) {
	storagetest.Run(t, func(t *testing.T, group *storagetest.Group) {
		seller := group.OpenSeller(station.TerminalWindow)
		group.Script.Enqueue(storagetest.CacheReturnNumbers, storagetest.Hang)
		ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()

		require.ErrorIs(t, seller.Client.Cache.ReturnNumbers(ctx, nil), context.DeadlineExceeded)

		require.True(t, seller.Client.CacheBreaker.IsUp())
	})
}
