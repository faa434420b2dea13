-- Ends a hold, keeping its seat, and stores the order under its idempotency key.
-- KEYS: the departure's holds and the idempotency key. ARGV: the hold's name and the order's ID.
redis.call('SET', KEYS[2], ARGV[2], 'KEEPTTL')
return redis.call('ZREM', KEYS[1], ARGV[1])
