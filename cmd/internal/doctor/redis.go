package doctor

import (
	"context"
	"fmt"

	"wicket/store/redisstore"
)

func (c *checker) checkRedis(ctx context.Context) {
	if c.settings.IsStandalone() {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, 2*responseTimeout)
	defer cancel()
	store, err := c.settings.OpenRedis(c.settings.Group)
	if err != nil {
		c.addUserError("redis", err)
		return
	}
	defer store.Close()
	if err := store.Ping(ctx); err != nil {
		c.addError("redis", fmt.Sprintf("cannot write to %s (%v)", c.settings.Redacted().Redis, err), remedyStartServer)
		return
	}
	c.checkRoundTrip(ctx, "Redis", store.Ping)
	if err := store.CheckScripting(ctx); err != nil {
		c.addError("redis", fmt.Sprintf("cannot run scripts (%v)", err), remedyGrant)
	} else {
		c.addOK("redis", "answers, and can be written")
	}
	c.checkEviction(ctx, store)
}

func (c *checker) checkEviction(ctx context.Context, store *redisstore.Store) {
	const remedy = "set maxmemory-policy noeviction in redis.conf"
	policy, hasMemoryLimit, err := store.GetEvictionPolicy(ctx)
	switch {
	case err != nil:
		c.addWarning("eviction", describeReadError(err), "allow INFO, or check that maxmemory-policy is noeviction")
	case policy == "noeviction":
		c.addOK("eviction", policy)
	case hasMemoryLimit:
		c.addError("eviction", fmt.Sprintf("the policy is %s, so Redis can drop held seats", policy), remedy)
	default:
		c.addWarning("eviction", fmt.Sprintf("the policy is %s, though no memory limit is set", policy), remedy)
	}
}
