-- Sets the counter KEYS[1] to floor, unless it is an integer in [floor, ceiling].
-- ARGV: floor; ceiling; 1 if a key that is set must expire.
-- Returns the counter, followed by the previous value if that was malformed or above ceiling.
local floor, ceiling = tonumber(ARGV[1]), tonumber(ARGV[2])
local key_expires = ARGV[3] == '1'
local MAX_REPORTED_BYTES = 32

local stored = redis.pcall('GET', KEYS[1])
local counter = parse_counter(stored)
if counter and counter >= floor and counter <= ceiling then
  return {stored}
end
local reply = {ARGV[1]}
if type(stored) == 'table' then -- GET failed, so report the key's type.
  reply[2] = redis.call('TYPE', KEYS[1]).ok
elseif stored and (not counter or counter > ceiling) then
  reply[2] = string.sub(stored, 1, MAX_REPORTED_BYTES)
end
redis.call('SET', KEYS[1], ARGV[1])
if key_expires then
  redis.call('EXPIRE', KEYS[1], KEY_TTL_SECONDS)
end
return reply
