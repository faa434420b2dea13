package redisstore

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"github.com/redis/go-redis/v9"

	"wicket/station"
)

// ListSellerHolds adds added to the index of the seller with tag, and returns a claim for each seat that it holds.
// The index is a hash from hold token to departure. This method also removes the holds that have ended from it.
func (s *Store) ListSellerHolds(
	ctx context.Context, now time.Time, tag station.SellerTag, added []station.Claim,
) ([]station.Claim, error) {
	key := s.sellerHoldsKey(tag)
	index, err := callInterruptibly(ctx, func() (map[string]string, error) {
		return s.updateHoldIndex(ctx, key, added)
	})
	if err != nil {
		return nil, fmt.Errorf("update %s: %w", key, err)
	}
	if len(index) == 0 {
		return nil, nil
	}
	claims, err := s.ListHolds(ctx, listIndexedDepartures(index))
	if err != nil {
		return nil, err
	}
	claims = slices.DeleteFunc(claims, func(claim station.Claim) bool {
		return claim.SellerTag() != tag || claim.IsExpired(now)
	})
	for _, claim := range claims {
		delete(index, strconv.FormatInt(claim.Owner, 10))
	}
	endedTokens := slices.Collect(maps.Keys(index))
	if len(endedTokens) == 0 {
		return claims, nil
	}
	_, err = callInterruptibly(ctx, func() (int64, error) { return s.client.HDel(ctx, key, endedTokens...).Result() })
	if err != nil {
		return nil, fmt.Errorf("remove ended holds from %s: %w", key, err)
	}
	return claims, nil
}

// listIndexedDepartures returns the distinct departures in a seller's index.
// It ignores a malformed field, which ListSellerHolds then removes like an ended hold.
func listIndexedDepartures(index map[string]string) []station.DepartureID {
	departures := map[station.DepartureID]bool{}
	for _, value := range index {
		if id, err := strconv.ParseInt(value, 10, 64); err == nil {
			departures[station.DepartureID(id)] = true
		}
	}
	return slices.Collect(maps.Keys(departures))
}

// updateHoldIndex adds added to the index at key, and returns all its fields. It replaces a key of the wrong type.
func (s *Store) updateHoldIndex(ctx context.Context, key string, added []station.Claim) (map[string]string, error) {
	var index *redis.MapStringStringCmd
	queueUpdate := func(pipeline redis.Pipeliner) error {
		for _, claim := range added {
			pipeline.HSet(ctx, key, claim.Owner, int64(claim.Departure))
		}
		pipeline.Expire(ctx, key, station.HoldHorizon)
		index = pipeline.HGetAll(ctx, key)
		return nil
	}
	_, err := s.client.Pipelined(ctx, queueUpdate)
	if redis.HasErrorPrefix(err, "WRONGTYPE") {
		_, err = s.client.Pipelined(ctx, func(pipeline redis.Pipeliner) error {
			pipeline.Del(ctx, key)
			return queueUpdate(pipeline)
		})
	}
	if err != nil {
		return nil, err
	}
	return index.Val(), nil
}
