-- Serves requests in order, each completely or not at all.
-- KEYS[1] is the ticket counter, and KEYS[2] the sorted set of returned numbers.
-- ARGV[1] is the time. Each request follows, with its arguments at the offsets below.
-- Returns a reply for each request: a storage.AllocateFailure, or "order_sequence pool_index seats... numbers...".
local ARG_SEATS_INDEX = 0 -- the index in KEYS of the departure's seats key, which its holds key follows; or 0
local ARG_CLAIM = 1
local ARG_CONFIRMED_HOLD = 2 -- the token of a hold or the ID of a reservation that ends, or 0
local ARG_CANDIDATES = 3 -- two pairs: a seat count, and the list of seats to choose from
local ARG_NUMBER_COUNT = 7
local ARG_SEQUENCE_INDEX = 8 -- the index in KEYS of the order sequence, or 0
local ARG_CURSOR_INDEX = 9 -- the index in KEYS of the pool cursor, or 0
local ARG_MAX_COUNTER = 10 -- the highest plausible ticket counter
local ARG_MAX_CURSOR = 11 -- the highest plausible pool cursor
local ARGS_PER_REQUEST = 12

local counter_key, returned_numbers_key = KEYS[1], KEYS[2]
local now = tonumber(ARGV[1])
local counter = parse_counter(redis.pcall('GET', counter_key))
local has_returned_numbers = redis.call('EXISTS', returned_numbers_key) == 1
-- The results of read_holds, by the index of the seats key.
local holds_cache = {}
-- The signatures of the requests that found too few seats, so that identical ones do not read the seats again.
local failed_requests = {}

-- Returns the claims of a departure's holds by seat, or false if the departure is not loaded. Deletes expired holds.
local function read_holds(seats_key, holds_key)
  if call_or_reset('HEXISTS', seats_key, 'loaded') ~= 1 then
    return false
  end
  local holds_by_seat = {}
  for _, hold in ipairs(append_holds({}, holds_key)) do
    local claim, owner, expiry, seat = string.match(hold, '^(%d+ %d+ %d (%d+) (%d+);)(%d+)$')
    if is_expired(expiry, now) then
      redis.call('HDEL', holds_key, owner)
    else
      holds_by_seat[seat] = (holds_by_seat[seat] or '') .. claim
    end
  end
  return holds_by_seat
end

local function get_holds(seats_index)
  if holds_cache[seats_index] == nil then
    holds_cache[seats_index] = read_holds(KEYS[seats_index], KEYS[seats_index + 1])
  end
  return holds_cache[seats_index]
end

-- Reports whether claims leave the legs [from, to) free. It ignores the claims
-- that token owns, so that a request that is sent twice gets the same seats.
local function is_free(claims, from, to, token, confirmed_hold)
  for other_from, other_to, kind, owner, expiry in string.gmatch(claims, CLAIM_PATTERN) do
    local is_ignored = owner == token
      or (kind == KIND_HELD and (owner == confirmed_hold or is_expired(expiry, now)))
      or (kind == KIND_RESERVED and (owner == confirmed_hold or tonumber(expiry) <= now))
    if not is_ignored and legs_overlap(from, to, other_from, other_to) then
      return false
    end
  end
  return true
end

-- Returns the key in failed_requests of the request at offset, which is for the legs [from, to).
local function format_signature(offset, from, to)
  local seats_index, confirmed_hold = ARGV[offset + ARG_SEATS_INDEX], ARGV[offset + ARG_CONFIRMED_HOLD]
  local first, last = offset + ARG_CANDIDATES, offset + ARG_CANDIDATES + 3
  return table.concat({seats_index, from, to, confirmed_hold, unpack(ARGV, first, last)}, '|')
end

-- Claims the seats of the request at offset, and returns them. Returns nil, and claims none, if too few are free.
local function allocate_seats(offset, seats_index)
  local holds_by_seat = get_holds(seats_index)
  if not holds_by_seat then
    return nil
  end
  local seats_key, holds_key = KEYS[seats_index], KEYS[seats_index + 1]
  local claim = ARGV[offset + ARG_CLAIM]
  local confirmed_hold = ARGV[offset + ARG_CONFIRMED_HOLD]
  local from, to, kind, token = string.match(claim, CLAIM_PATTERN)
  if next(failed_requests) and failed_requests[format_signature(offset, from, to)] then
    return nil
  end

  local seats = {}
  local stored_claims = {} -- by seat
  for pair_offset = offset + ARG_CANDIDATES, offset + ARG_CANDIDATES + 2, 2 do
    local required_count = #seats + tonumber(ARGV[pair_offset])
    for seat in string.gmatch(ARGV[pair_offset + 1], '%d+') do
      if #seats == required_count then
        break
      end
      stored_claims[seat] = redis.call('HGET', seats_key, seat) or ''
      local claims = stored_claims[seat] .. (holds_by_seat[seat] or '')
      if claims == '' or is_free(claims, from, to, token, confirmed_hold) then
        seats[#seats + 1] = seat
      end
    end
    if #seats < required_count then
      failed_requests[format_signature(offset, from, to)] = true
      return nil
    end
  end

  if kind == KIND_HELD then
    redis.call('HSET', holds_key, token, claim .. table.concat(seats, ' '))
    redis.call('EXPIRE', holds_key, KEY_TTL_SECONDS)
    holds_cache[seats_index] = nil
    return seats
  end
  for _, seat in ipairs(seats) do
    redis.call('HSET', seats_key, seat, stored_claims[seat] .. claim)
  end
  if confirmed_hold ~= '0' and redis.call('HDEL', holds_key, confirmed_hold) == 1 then
    holds_cache[seats_index] = nil
    failed_requests = {} -- The hold's seats may be free now.
  end
  return seats
end

-- Removes and returns the lowest returned number, or nil. Discards members that cannot have come from the counter.
local function pop_returned_number()
  while has_returned_numbers do
    local member = call_or_reset('ZPOPMIN', returned_numbers_key)[1]
    local number = parse_counter(member)
    if number and number >= 1 and number <= counter then
      return number
    end
    has_returned_numbers = member ~= nil
  end
  return nil
end

-- Appends count ticket numbers to list, or fewer if the counter reaches LAST_NUMBER.
local function append_numbers(list, count)
  for _ = 1, count do
    local number = pop_returned_number()
    if not number and counter < LAST_NUMBER then
      counter = redis.call('INCR', counter_key)
      number = counter
    end
    if number then
      list[#list + 1] = number
    end
  end
end

-- Returns the next value of the sequence KEYS[key_index], or 0 if key_index is 0. An invalid sequence restarts at 1.
local function increment_sequence(key_index)
  if key_index == 0 then
    return 0
  end
  local key = KEYS[key_index]
  local value = call_or_reset('INCR', key)
  if value < 1 or value > LAST_NUMBER then
    value = 1
    redis.call('SET', key, value)
  end
  if value == 1 then
    redis.call('EXPIRE', key, KEY_TTL_SECONDS)
  end
  return value
end

-- Returns the reply to the request at offset. Everything that can fail precedes the first allocation.
local function serve_request(offset)
  local number_count = tonumber(ARGV[offset + ARG_NUMBER_COUNT])
  if number_count > 0 and (not counter or counter > tonumber(ARGV[offset + ARG_MAX_COUNTER])) then
    return 'counter'
  end
  local cursor_index = tonumber(ARGV[offset + ARG_CURSOR_INDEX])
  if cursor_index > 0 then
    local cursor = parse_counter(redis.pcall('GET', KEYS[cursor_index]))
    if not cursor or cursor > tonumber(ARGV[offset + ARG_MAX_CURSOR]) then
      return 'cursor'
    end
  end
  local allocated = {} -- the seats, then the numbers
  local seats_index = tonumber(ARGV[offset + ARG_SEATS_INDEX])
  if seats_index > 0 then
    allocated = allocate_seats(offset, seats_index)
    if not allocated then
      return 'seats'
    end
  end
  append_numbers(allocated, number_count)
  local order_sequence = increment_sequence(tonumber(ARGV[offset + ARG_SEQUENCE_INDEX]))
  local pool_index = increment_sequence(cursor_index)
  return order_sequence .. ' ' .. pool_index .. ' ' .. table.concat(allocated, ' ')
end

local replies = {}
for offset = 2, #ARGV, ARGS_PER_REQUEST do
  replies[#replies + 1] = serve_request(offset)
end
return replies
