-- Replaces each departure's claims with the ledger's, and retains the sales that may still be in flight.
-- KEYS: the seats key and the holds key of each departure.
-- ARGV: the time; the TTL of a KIND_SELLING claim; then for each departure "seat=claims|" for each seat.
-- Returns a reply for each departure: the retained claims and the holds, each followed by its seat.
local now = tonumber(ARGV[1])
local selling_ttl_ms = tonumber(ARGV[2])

-- Reports whether one of claims, other than a hold, overlaps the legs [from, to).
local function is_occupied(claims, from, to)
  for other_from, other_to, kind in string.gmatch(claims, CLAIM_PATTERN) do
    if kind ~= KIND_HELD and legs_overlap(from, to, other_from, other_to) then
      return true
    end
  end
  return false
end

local function is_in_flight(kind, expiry)
  local remaining_ms = tonumber(expiry) - now
  return kind == KIND_SELLING and remaining_ms > 0 and remaining_ms <= 2 * selling_ttl_ms
end

-- Adds to new_fields[seat], and appends to retained, those of old_claims that are in flight on unoccupied legs.
local function retain_sales_in_flight(seat, old_claims, new_fields, retained)
  for from, to, kind, owner, expiry in string.gmatch(old_claims, CLAIM_PATTERN) do
    local new_claims = new_fields[seat] or ''
    if is_in_flight(kind, expiry) and not is_occupied(new_claims, from, to) then
      local claim = table.concat({from, to, kind, owner, expiry}, ' ') .. ';'
      new_fields[seat] = new_claims .. claim
      retained[#retained + 1] = claim .. seat
    end
  end
end

-- Replaces the hash seats_key with seat_map, writing only the fields that differ. Returns the retained claims.
local function reload_seats(seats_key, seat_map)
  local new_fields = {loaded = '1'}
  for seat, claims in string.gmatch(seat_map, '(%d+)=([^|]*)|') do
    new_fields[seat] = claims
  end
  local retained = {}
  local old_fields = call_or_reset('HGETALL', seats_key)
  for i = 1, #old_fields, 2 do
    local field, old_value = old_fields[i], old_fields[i + 1]
    if new_fields[field] ~= old_value and string.find(field, '^%d+$') then
      retain_sales_in_flight(field, old_value, new_fields, retained)
    end
    if not new_fields[field] then
      redis.call('HDEL', seats_key, field)
    elseif new_fields[field] == old_value then
      new_fields[field] = nil
    end
  end
  for field, value in pairs(new_fields) do
    redis.call('HSET', seats_key, field, value)
  end
  redis.call('EXPIRE', seats_key, KEY_TTL_SECONDS)
  return retained
end

local replies = {}
for i = 1, #KEYS / 2 do
  local seats_key, holds_key = KEYS[2 * i - 1], KEYS[2 * i]
  local retained = reload_seats(seats_key, ARGV[2 + i])
  replies[i] = table.concat(append_holds(retained, holds_key), ' ')
end
return replies
