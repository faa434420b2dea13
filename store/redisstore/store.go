// Package redisstore keeps the state that terminals share in Redis: counters, holds and a copy of the seat claims.
// Each operation that must be atomic is one Lua script. claims.lua describes the stored format.
package redisstore

import (
	"context"
	"errors"

	"github.com/redis/go-redis/v9"

	"wicket/station"
	"wicket/store/internal/link"
)

// Store implements storage.SharedCache for one group. It is safe for concurrent use.
type Store struct {
	client redis.UniversalClient
	// probeClient has its own connections, so that Ping does not queue behind other commands.
	probeClient redis.UniversalClient
	monitor     *link.Monitor
	// keyPrefix has a hash tag, so that Redis Cluster keeps a group's keys in one slot, as scripts require.
	keyPrefix string
}

// Open prepares connections to address for the keys of group. It does not wait for the server.
func Open(address, group string) (*Store, error) {
	monitor := &link.Monitor{}
	client, err := newClient(address, monitor, spareConnectionCount)
	if err != nil {
		return nil, err
	}
	probeClient, err := newClient(address, monitor, 0)
	if err != nil {
		_ = client.Close()
		return nil, err
	}
	return &Store{client: client, probeClient: probeClient, monitor: monitor, keyPrefix: "wicket:{" + group + "}:"}, nil
}

// Close releases the connections.
func (s *Store) Close() error {
	return station.WrapError("close the Redis clients", errors.Join(s.client.Close(), s.probeClient.Close()))
}

// runScript runs a script whose reply is a list of strings.
func (s *Store) runScript(ctx context.Context, script *redis.Script, keys []string, args ...any) ([]string, error) {
	return callInterruptibly(ctx, func() ([]string, error) {
		return script.Run(ctx, s.client, keys, args...).StringSlice()
	})
}

// callInterruptibly returns the result of call, or ctx's error as soon as ctx ends. The Redis
// client honours only deadlines, so after a cancellation it would keep waiting for a frozen server.
func callInterruptibly[T any](ctx context.Context, call func() (T, error)) (T, error) {
	type callResult struct {
		value T
		err   error
	}
	done := make(chan callResult, 1)
	go func() {
		value, err := call()
		done <- callResult{value: value, err: err}
	}()
	select {
	case result := <-done:
		return result.value, result.err
	case <-ctx.Done():
		var zero T
		return zero, ctx.Err()
	}
}
