-- Holds the first seat that is free on every leg. Returns its number, or 0 if there is none.
-- KEYS: the departure's holds, then a bitmap of occupied seats for each leg.
-- ARGV: the seat count, the hold's name, and its expiry time.
local seat_count = tonumber(ARGV[1])
local first_candidate = redis.call('BITPOS', KEYS[2], 0)
for seat = first_candidate, seat_count - 1 do
  local is_free = true
  for key_index = 2, #KEYS do
    if redis.call('GETBIT', KEYS[key_index], seat) == 1 then
      is_free = false
      break
    end
  end
  if is_free then
    for key_index = 2, #KEYS do
      redis.call('SETBIT', KEYS[key_index], seat, 1)
    end
    redis.call('ZADD', KEYS[1], ARGV[3], ARGV[2])
    return seat + 1
  end
end
return 0
