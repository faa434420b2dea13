package redisstore

import (
	"context"
	"fmt"
	"time"

	"github.com/redis/go-redis/v9"

	"wicket/station"
	"wicket/station/storage"
)

const probeKeyTTL = time.Minute

// Ping checks that the server accepts writes. A replica, or a server that is out of memory, would still pass PING.
func (s *Store) Ping(ctx context.Context) error {
	_, err := callInterruptibly(ctx, func() (string, error) {
		return s.probeClient.Set(ctx, s.probeKey(), 1, probeKeyTTL).Result()
	})
	return station.WrapError("write the probe key", err)
}

// GetEvictionPolicy returns the server's maxmemory-policy, and whether it has a memory limit.
// Without one, the policy never applies.
func (s *Store) GetEvictionPolicy(ctx context.Context) (policy string, hasMemoryLimit bool, err error) {
	info := redis.NewInfoCmd(ctx, "info", "memory")
	if err := s.client.Process(ctx, info); err != nil {
		return "", false, fmt.Errorf("run INFO memory: %w", err)
	}
	return info.Item("Memory", "maxmemory_policy"), info.Item("Memory", "maxmemory") != "0", nil
}

// CheckScripting checks that the server runs scripts on the group's keys, with one that reads an unused key.
func (s *Store) CheckScripting(ctx context.Context) error {
	err := s.client.Eval(ctx, "return redis.call('HGETALL', KEYS[1])", []string{s.seatsKey(0)}).Err()
	return station.WrapError("run EVAL", err)
}

// GetLinkActivity implements storage.HealthChecker.
func (s *Store) GetLinkActivity() storage.LinkActivity { return s.monitor.GetActivity() }
