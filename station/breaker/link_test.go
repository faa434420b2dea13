package breaker_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/storage/storagetest"
)

const maxSupportedRoundTrip = 600 * time.Millisecond

func TestDo_SlowLinkIsMeasuredAndNotProbed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newServer(t)
		require.NoError(t, server.breaker.Do(t.Context(), server.handleCall))
		server.SetDefault(storagetest.AllLedgerMethods, storagetest.Delay(maxSupportedRoundTrip))
		runCalls := func() {
			for range 20 {
				require.NoError(t, server.breaker.Do(t.Context(), server.handleCall))
			}
			synctest.Sleep(time.Second)
		}

		runCalls()
		require.Equal(t, maxSupportedRoundTrip, server.breaker.RoundTrip())
		server.ClearCalls()
		runCalls()

		require.Zero(t, server.CountCalls(methodPing))
		require.Equal(t, 1, server.breaker.Generation())
	})
}

func TestProbe_TimeoutFollowsRoundTrip(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newServer(t)
		server.Enqueue(methodPing, storagetest.Delay(maxSupportedRoundTrip), storagetest.Hang)
		require.True(t, server.breaker.Probe())
		start := time.Now()

		require.False(t, server.breaker.Probe())

		require.Equal(t, probeTimeout+2*maxSupportedRoundTrip, time.Since(start))
	})
}

func TestProbe_WaitsWhileHandshakeProgresses(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const stepCount = 8
		server := newServer(t)
		server.Enqueue(methodPing, storagetest.Delay(stepCount*maxSupportedRoundTrip))
		result := storagetest.Start(server.breaker.Probe)

		for range stepCount {
			time.Sleep(maxSupportedRoundTrip)
			server.ProgressCount.Add(1)
		}

		require.True(t, <-result)
	})
}

func TestTrip_ProbesBackOff(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newServer(t)
		server.SetDefault(methodPing, storagetest.LoseRequest)
		server.breaker.Trip(storagetest.ErrConnection)
		synctest.Sleep(10 * time.Second)
		server.ClearCalls()

		synctest.Sleep(time.Minute)

		require.Equal(t, 60, server.CountCalls(methodPing))
	})
}

func TestTrip_LateResponsesDoNotReset(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newServer(t)
		server.SetDefault(methodPing, storagetest.Delay(2*time.Second))
		server.breaker.Trip(storagetest.ErrConnection)

		synctest.Sleep(time.Minute)

		require.False(t, server.breaker.IsUp())
	})
}

func TestDo_OutageErrorTripsAndHoldsWhileProbesPass(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newServer(t)
		server.SetDefault(methodCall, storagetest.Fail(storagetest.ErrReadOnly))

		for range 1200 {
			require.ErrorIs(t, server.breaker.Retry(t.Context(), server.handleCall), station.ErrUnreachable)
			time.Sleep(100 * time.Millisecond)
		}

		// The hold times in two minutes are 0, 1, 2, 4, 8 and 16 seconds, and then 30 seconds each.
		require.Equal(t, 9, server.CountCalls(methodCall))
	})
}
