-- Returns a reply for each holds key in KEYS: its claims, each followed by its seat.
local replies = {}
for i, holds_key in ipairs(KEYS) do
  replies[i] = table.concat(append_holds({}, holds_key), ' ')
end
return replies
