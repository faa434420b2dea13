-- Helpers that precede every script. scripts.go defines HOLD_HORIZON_MS and LAST_NUMBER before them.
--
-- A departure has two hashes:
--   "seats" maps a seat to its concatenated claims. It has the field "loaded" once it is filled from the ledger.
--   "holds" maps a hold's token to its claim, followed by its seats.
-- A claim is "from to kind owner expiry;". It covers the legs [from, to), and expiry is in Unix milliseconds.
-- Owners stay strings, because Lua rounds integers above 2^53.
local CLAIM_PATTERN = '(%d+) (%d+) (%d) (%d+) (%d+);'
local KIND_SOLD, KIND_HELD, KIND_SELLING, KIND_RESERVED = '1', '3', '4', '5' -- values of station.ClaimKind
local KIND_ALLOTTED = '2'
local KEY_TTL_SECONDS = 2 * 24 * 3600

local function legs_overlap(from, to, other_from, other_to)
  return tonumber(from) < tonumber(other_to) and tonumber(other_from) < tonumber(to)
end

-- An expiry more than HOLD_HORIZON_MS after now is implausible, and counts as expired too.
local function is_expired(expiry, now)
  local remaining_ms = tonumber(expiry) - now
  return remaining_ms <= 0 or remaining_ms > HOLD_HORIZON_MS
end

-- Returns a stored counter as a number, or nil unless it is a canonical integer in [0, LAST_NUMBER].
local function parse_counter(stored)
  local is_canonical = type(stored) == 'string' and (stored == '0' or string.find(stored, '^[1-9]%d*$'))
  if is_canonical and tonumber(stored) <= LAST_NUMBER then
    return tonumber(stored)
  end
  return nil
end

-- Runs command on key. If key has the wrong type, or a value that INCR rejects, deletes it and runs command again.
local function call_or_reset(command, key, ...)
  local reply = redis.pcall(command, key, ...)
  if type(reply) ~= 'table' or not reply.err then
    return reply
  end
  if string.find(reply.err, 'WRONGTYPE') or string.find(reply.err, 'integer') or string.find(reply.err, 'overflow') then
    redis.call('DEL', key)
  end
  return redis.call(command, key, ...)
end

-- Appends to list, for each held seat in holds_key, its claim followed by the seat. Returns list.
-- Deletes malformed holds.
local function append_holds(list, holds_key)
  local fields = call_or_reset('HGETALL', holds_key)
  for i = 1, #fields, 2 do
    local token, hold = fields[i], fields[i + 1]
    local claim, owner, seats = string.match(hold, '^(%d+ %d+ ' .. KIND_HELD .. ' (%d+) %d+;)([%d ]*)$')
    if owner == token then
      for seat in string.gmatch(seats, '%d+') do
        list[#list + 1] = claim .. seat
      end
    else
      redis.call('HDEL', holds_key, token)
    end
  end
  return list
end
