package breaker_test

import (
	"context"
	"errors"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"wicket/station"
	"wicket/station/breaker"
	"wicket/station/storage"
	"wicket/station/storage/storagetest"
)

// The breaker's intervals. The tests measure them on synctest's clock, which is exact.
const (
	slowCallThreshold  = 100 * time.Millisecond
	probeTimeout       = 700 * time.Millisecond
	callTimeout        = 8 * time.Second
	resetProbeInterval = 200 * time.Millisecond
)

const (
	methodPing = storagetest.LedgerPing
	methodCall = storagetest.LedgerApply
)

// server is a scripted server and its breaker.
type server struct {
	storagetest.Script
	breaker *breaker.CircuitBreaker
}

func newServer(t *testing.T) *server {
	s := &server{}
	s.breaker = breaker.New(t.Context(), breaker.Config{
		Ping:              s.handlePing,
		IsConnectionError: func(err error) bool { return errors.Is(err, storagetest.ErrConnection) },
		IsOutageError:     func(err error) bool { return errors.Is(err, storagetest.ErrReadOnly) },
		GetLinkActivity: func() storage.LinkActivity {
			return storage.LinkActivity{ProgressCount: s.ProgressCount.Load()}
		},
		Log: slog.New(slog.DiscardHandler),
	})
	return s
}

func (s *server) handlePing(ctx context.Context) error {
	return s.Call(ctx, methodPing, nil, func() error { return nil })
}

func (s *server) handleCall(ctx context.Context) error {
	return s.Call(ctx, methodCall, nil, func() error { return nil })
}

func TestDo_FastCallIsNotProbed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newServer(t)

		require.NoError(t, server.breaker.Do(t.Context(), server.handleCall))

		synctest.Sleep(time.Minute)
		require.Equal(t, []storagetest.Method{methodCall}, server.ListCalls())
	})
}

func TestDo_SlowCallDoesNotTrip(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newServer(t)
		server.Enqueue(methodCall, storagetest.Delay(callTimeout-time.Second))

		require.NoError(t, server.breaker.Do(t.Context(), server.handleCall))

		require.Equal(t, 1, server.breaker.Generation())
		require.Positive(t, server.CountCalls(methodPing))
	})
}

func TestDo_FailedCallDoesNotTrip(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newServer(t)
		server.Enqueue(methodCall, storagetest.LoseRequest)

		require.Equal(t, storagetest.ErrConnection, server.breaker.Do(t.Context(), server.handleCall))

		require.True(t, server.breaker.IsUp())
		require.Equal(t, []storagetest.Method{methodCall, methodPing}, server.ListCalls())
	})
}

func TestDo_CallTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newServer(t)
		server.Enqueue(methodCall, storagetest.Hang)
		start := time.Now()

		require.ErrorIs(t, server.breaker.Do(t.Context(), server.handleCall), context.DeadlineExceeded)

		require.Equal(t, callTimeout, time.Since(start))
		require.True(t, server.breaker.IsUp())
	})
}

func TestDo_FailedProbeTrips(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newServer(t)
		server.SetDefault(storagetest.AllLedgerMethods, storagetest.LoseRequest)

		err := server.breaker.Do(t.Context(), server.handleCall)

		require.ErrorIs(t, err, station.ErrUnreachable)
		require.NotErrorIs(t, err, storage.ErrUnsent)
		require.False(t, server.breaker.IsUp())
	})
}

func TestDo_ProbeTimeoutCancelsCallsInFlight(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newServer(t)
		server.SetDefault(storagetest.AllLedgerMethods, storagetest.Hang)
		start := time.Now()
		var results []<-chan error
		for range 3 {
			result := storagetest.Start(func() error { return server.breaker.Do(t.Context(), server.handleCall) })
			results = append(results, result)
		}

		for _, result := range results {
			err := <-result
			require.ErrorIs(t, err, station.ErrUnreachable)
			require.NotErrorIs(t, err, storage.ErrUnsent, "a call in flight may have been executed")
			require.NotErrorIs(t, err, context.Canceled, "the caller did not cancel it")
		}
		require.Equal(t, slowCallThreshold+probeTimeout, time.Since(start))
		require.Equal(t, 1, server.CountCalls(methodPing), "concurrent calls share one probe")
	})
}

func TestDo_TrippedFailsWithoutIO(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newServer(t)
		server.breaker.Trip(storagetest.ErrConnection)

		err := server.breaker.Do(t.Context(), server.handleCall)

		require.ErrorIs(t, err, station.ErrUnreachable)
		require.ErrorIs(t, err, storage.ErrUnsent)
		require.Empty(t, server.ListCalls())
	})
}

func TestDoWithoutTimeout_EndsOnlyWithFailedProbe(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newServer(t)
		server.Enqueue(methodCall, storagetest.Hang)
		result := storagetest.Start(func() error {
			return server.breaker.DoWithoutTimeout(t.Context(), server.handleCall)
		})

		synctest.Sleep(10 * callTimeout)
		require.Empty(t, result)

		server.SetDefault(methodPing, storagetest.LoseRequest)
		require.ErrorIs(t, <-result, station.ErrUnreachable)
	})
}

func TestTrip_ResetsAfterThreeGoodProbes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newServer(t)
		server.breaker.Trip(storagetest.ErrConnection)

		synctest.Sleep(2 * resetProbeInterval)
		require.Zero(t, server.breaker.Generation())

		synctest.Sleep(resetProbeInterval)
		require.Equal(t, 2, server.breaker.Generation())
		require.Equal(t, 3, server.CountCalls(methodPing))
		require.NoError(t, server.breaker.Do(t.Context(), server.handleCall))
	})
}

func TestTrip_FailedProbeRestartsCount(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newServer(t)
		server.Enqueue(methodPing, storagetest.Execute, storagetest.Execute, storagetest.LoseRequest)
		server.breaker.Trip(storagetest.ErrConnection)

		synctest.Sleep(6 * resetProbeInterval) // The interval after the failure is twice as long.
		require.False(t, server.breaker.IsUp())

		synctest.Sleep(resetProbeInterval)
		require.True(t, server.breaker.IsUp())
	})
}

func TestTrip_Idempotent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newServer(t)

		server.breaker.Trip(storagetest.ErrConnection)
		server.breaker.Trip(storagetest.ErrConnection)

		synctest.Sleep(time.Minute)
		require.Equal(t, 2, server.breaker.Generation())
	})
}

func TestTrip_LocalFile(t *testing.T) {
	local := breaker.New(t.Context(), breaker.Config{})

	local.Trip(storagetest.ErrConnection)

	require.True(t, local.Probe())
}

func TestPair_SlowCallProbesBothServers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		first := newServer(t)
		second := newServer(t)
		breaker.Pair(first.breaker, second.breaker)
		first.SetDefault(storagetest.AllLedgerMethods, storagetest.Hang)
		second.SetDefault(storagetest.AllLedgerMethods, storagetest.Hang)

		require.ErrorIs(t, first.breaker.Do(t.Context(), first.handleCall), station.ErrUnreachable)

		synctest.Wait()
		require.False(t, second.breaker.IsUp())
	})
}

func TestRetry_ResponseIsNotProbedOrRetried(t *testing.T) {
	responses := map[string]error{
		"rejection":   storage.ErrSeatTaken,
		"batch error": storage.BatchError{},
		"user error":  station.NewBusyError(),
	}
	for name, expected := range responses {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				server := newServer(t)
				server.Enqueue(methodCall, storagetest.Fail(expected))

				require.Equal(t, expected, server.breaker.Retry(t.Context(), server.handleCall))

				require.Equal(t, []storagetest.Method{methodCall}, server.ListCalls())
			})
		})
	}
}

func TestRetry_OneBrokenConnection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newServer(t)
		server.Enqueue(methodCall, storagetest.LoseRequest)

		require.NoError(t, server.breaker.Retry(t.Context(), server.handleCall))

		require.Equal(t, 2, server.CountCalls(methodCall))
	})
}

func TestRetry_TwoBrokenConnections(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newServer(t)
		server.SetDefault(methodCall, storagetest.LoseRequest)

		storagetest.RequireErrorCode(t, station.CodeBusy, server.breaker.Retry(t.Context(), server.handleCall))

		require.Equal(t, 2, server.CountCalls(methodCall))
		require.True(t, server.breaker.IsUp())
	})
}

func TestRetry_CancelledCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server := newServer(t)
		server.Enqueue(methodCall, storagetest.Hang)
		ctx, cancel := context.WithCancel(t.Context())
		result := storagetest.Start(func() error { return server.breaker.Retry(ctx, server.handleCall) })

		cancel()

		require.ErrorIs(t, <-result, context.Canceled)
		require.Equal(t, 1, server.CountCalls(methodCall))
		require.True(t, server.breaker.IsUp())
	})
}
