-- Removes and adds the claims that the ledger has removed and added.
-- ARGV has, for each change: "remove" or "add"; the index in KEYS of its departure's seats key,
-- which the holds key follows; its seat; its claim.
local ARGS_PER_CHANGE = 4

-- Returns claims without the legs [from, to) of those that have this kind and owner.
local function subtract_claim(claims, from, to, kind, owner)
  local result = string.gsub(claims, CLAIM_PATTERN, function(old_from, old_to, old_kind, old_owner, expiry)
    -- A sold seat may still have the KIND_SELLING claim of its sale, or the allotment that it was sold from.
    -- Transfers of allotments are not mirrored, so their owner may be out of date.
    local is_same_claim = old_kind == kind and (old_owner == owner or kind == KIND_ALLOTTED)
    local is_match = is_same_claim or (kind == KIND_SOLD and (old_kind == KIND_SELLING or old_kind == KIND_ALLOTTED))
    if not is_match or not legs_overlap(from, to, old_from, old_to) then
      return nil -- gsub keeps the claim.
    end
    local suffix = ' ' .. old_kind .. ' ' .. old_owner .. ' ' .. expiry .. ';'
    local remainder = ''
    if tonumber(old_from) < tonumber(from) then
      remainder = old_from .. ' ' .. from .. suffix
    end
    if tonumber(to) < tonumber(old_to) then
      remainder = remainder .. to .. ' ' .. old_to .. suffix
    end
    return remainder
  end)
  return result
end

for offset = 1, #ARGV, ARGS_PER_CHANGE do
  local operation, seats_index, seat, claim = unpack(ARGV, offset, offset + ARGS_PER_CHANGE - 1)
  local seats_key = KEYS[tonumber(seats_index)]
  local holds_key = KEYS[tonumber(seats_index) + 1]
  local from, to, kind, owner = string.match(claim, CLAIM_PATTERN)
  if kind == KIND_HELD then
    call_or_reset('HDEL', holds_key, owner)
  end
  if call_or_reset('HEXISTS', seats_key, 'loaded') == 1 then
    local claims = subtract_claim(redis.call('HGET', seats_key, seat) or '', from, to, kind, owner)
    if operation == 'add' then
      claims = claims .. claim
    end
    if claims == '' then
      redis.call('HDEL', seats_key, seat)
    else
      redis.call('HSET', seats_key, seat, claims)
    end
  end
end
return {}
