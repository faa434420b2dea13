-- Returns the ticket counter KEYS[1], or 0 if it is missing or malformed.
return {string.format('%d', parse_counter(redis.pcall('GET', KEYS[1])) or 0)}
