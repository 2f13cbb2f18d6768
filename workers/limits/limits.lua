-- The limits of a minute, shared by every worker. One call books send times for any number of accounts and models.
--
-- A worker near Redis is given only what is due now. A far one hears the answer too late for that, so it books times
-- ahead. While one does, so must the others on that key, and each may hold only so many bookings.
--
-- KEYS[1]   hash, written by the feeder when it finds Redis new or emptied: an account's name gives the seconds since it
--           was last in use. While it is missing nothing is granted. This script adds the clock's fields.
-- ARGV[1]   JSON, written by minute.py
--
-- A scope is an account, or one of its models. Each has four keys:
--   state    `last` (the latest send time), `born`, `used_at`, `paused_until`, `told_rpm` and `told_tpm` (from headers),
--            `peak`, `slowed_at` and `strikes` (from 429s), `reach` and `reach_until` (from far workers)
--   tokens   tenth of a second -> tokens reserved, or since settled, by the calls sent then
--   sent     second -> calls sent and not refused
--   askers   workers that have asked lately, kept only while one is far
--
-- Returns JSON: now, when Redis was restored, the earliest time of sending, and a grant for each request. Times are in
-- milliseconds. See Grant in minute.py.

local ask = cjson.decode(ARGV[1])

local CATCH_UP_S = 0.2        -- a send time that nobody asked for within this time is void
local BURST_TENTHS = 54       -- five seconds, and the time that a granted call may take to arrive
local MINUTE_TENTHS = 610
local BURST_SHARE = 1.09 / 12
local RECOVERY_S = 10         -- after a 429 the rate drops to 80%, is back by now, and then probes upwards
local FORGET_S = 300
local FAR_MEMORY_S = 3
local LONGEST_BOOKING_S = 20
local CLOCK_STEP_S = 2
local ANY_NUMBER = 1000000

local function number(value) return string.format('%.6f', value) end
local function whole(value) return string.format('%d', value) end
local function milliseconds(seconds) return math.floor(seconds * 1000) end
local function tenth_of(seconds) return math.floor(milliseconds(seconds) / 100) end

local function least(a, b)
    if a and b then return math.min(a, b) end
    return a or b
end

local function pairs_of(key)
    local flat, found = redis.call('HGETALL', key), {}
    for i = 1, #flat, 2 do found[tonumber(flat[i]) or flat[i]] = tonumber(flat[i + 1]) end
    return found
end

-- Redis has only a wall clock, so its steps are taken out. Time never goes back, and it goes forward no further than
-- the asking worker's own steady clock allows. For the same reason no key here has an expiry.
local stored = redis.call('HMGET', KEYS[1], ':server', ':restored', ':seen', ':offset')
if not stored[1] then return '[]' end
local wall = redis.call('TIME')
wall = wall[1] + wall[2] / 1e6
local now = wall + (tonumber(stored[4]) or 0)
local restored_at, seen = tonumber(stored[2] or number(now)), tonumber(stored[3]) or now
if ask.restored_ms == milliseconds(restored_at) and now > math.max(seen, ask.expected) + CLOCK_STEP_S then
    now = ask.expected
end
now = math.max(now, seen)
redis.call('HSET', KEYS[1], ':restored', number(restored_at), ':seen', number(now), ':offset', number(now - wall))
local earliest = now + ask.lead  -- when the worker can act on this answer

-- What was sent or booked before Redis lost its memory is taken to be all that could have been.
local function assume_the_worst(scope, account, call_tokens)
    redis.call('DEL', scope.key .. 'state', scope.key .. 'tokens', scope.key .. 'askers')
    scope.born = now
    redis.call('HSET', scope.key .. 'state', 'born', number(now))
    local idle_s = tonumber(redis.call('HGET', KEYS[1], account))
    if not idle_s or now - restored_at + idle_s > 65 then return end
    scope.last = restored_at + math.min(4 - idle_s, 1)
    redis.call('HSET', scope.key .. 'state', 'last', number(scope.last))
    local left, at = scope.tpm or 0, tenth_of(scope.last)
    while left > 0 do
        local burst = math.min(left, math.ceil(scope.tpm * BURST_SHARE + call_tokens))
        redis.call('HSET', scope.key .. 'tokens', whole(at), whole(burst))
        left, at = left - burst, at - BURST_TENTHS
    end
end

local function open_scope(key, limits, request)
    local scope = pairs_of(key .. 'state')
    local is_fresh = not scope.born or scope.born < restored_at or scope.born > now + 0.001
                     or now - (scope.used_at or 0) > FORGET_S
    if is_fresh then scope = {} end
    scope.key = key
    scope.tpm = least(limits.tpm, scope.told_tpm)
    if is_fresh then assume_the_worst(scope, request.account, request.tokens[1] or 0) end
    scope.per_s = least(limits.rpm, scope.told_rpm)
    scope.per_s = scope.per_s and scope.per_s * ask.rate_used / 60
    if scope.peak and now - scope.slowed_at < FORGET_S then
        local progress = (math.max(0, now - scope.paused_until) - RECOVERY_S) / RECOVERY_S
        scope.per_s = least(scope.per_s, scope.peak * (1 + 0.2 * progress ^ 3))
    end
    return scope
end

local function settle(scope, changes)
    for _, change in ipairs(changes) do
        local at = whole(change[1])
        if change[1] >= tenth_of(scope.born) and redis.call('HEXISTS', scope.key .. 'tokens', at) == 1 then
            redis.call('HINCRBY', scope.key .. 'tokens', at, whole(change[2]))
        end
    end
end

local function count_sent(scope, calls)
    local key = scope.key .. 'sent'
    if redis.call('HINCRBY', key, whole(now), calls) == calls then
        for second in pairs(pairs_of(key)) do
            if second < now - 61 or second > now then redis.call('HDEL', key, whole(second)) end
        end
    end
end

-- Calls that were already granted when the scope was slowed do not slow it again.
local function slow_down(scope, throttle)
    if throttle.granted_at > (scope.slowed_at or 0) then
        local minute, recent, first = 0, 0, now
        for second, calls in pairs(pairs_of(scope.key .. 'sent')) do
            if second >= now - 61 then minute, first = minute + calls, math.min(first, second) end
            if second >= now - 5 then recent = recent + calls end
        end
        local span = math.max(1, now - first)
        scope.peak = math.max(minute / span, least(scope.per_s, recent / math.min(5, span)), 0.1)
        local is_again = now - (scope.paused_until or 0) < 2 / scope.peak + ask.reach
        scope.strikes = is_again and (scope.strikes or 0) + 1 or 0
        scope.slowed_at = now
    elseif not scope.peak then
        return
    end
    local wait_s = throttle.wait_s or math.min(0.5 * 2 ^ scope.strikes, 16)
    scope.paused_until = math.max(scope.paused_until or 0, now + wait_s)
    redis.call('HSET', scope.key .. 'state', 'peak', number(scope.peak), 'strikes', scope.strikes,
               'slowed_at', number(scope.slowed_at), 'paused_until', number(scope.paused_until))
end

-- How far ahead this scope may be booked, and how many bookings one worker may hold. Between them the workers hold
-- enough for the furthest to hear an answer and ask again.
local function booking_terms(scope, call_tokens)
    local per_s = least(scope.per_s, scope.tpm and scope.tpm / 60 / math.max(1, call_tokens))
    if not per_s then return 0, ANY_NUMBER, 0 end
    if now > (scope.reach_until or 0) then scope.reach = 0 end
    if ask.reach > 0 and ask.reach >= 0.8 * (scope.reach or 0) then
        scope.reach = ask.reach
        redis.call('HSET', scope.key .. 'state', 'reach', number(ask.reach), 'reach_until', number(now + FAR_MEMORY_S))
    end
    if (scope.reach or 0) == 0 then return 0, ANY_NUMBER, 0 end
    local key = scope.key .. 'askers'
    redis.call('ZADD', key, number(now), ask.worker)
    redis.call('ZREMRANGEBYSCORE', key, '-inf', number(now - FAR_MEMORY_S))
    local askers = redis.call('ZCARD', key)
    -- Where tokens are the tighter limit, an early booking would hold room that refunds are about to free sooner.
    local reaches = per_s == scope.per_s and 3 or 0.2
    local ahead_s = math.min(reaches * scope.reach + askers / per_s, LONGEST_BOOKING_S)
    return ahead_s, math.ceil(per_s * 2 * scope.reach / math.max(2, askers)), math.floor(per_s * CATCH_UP_S / askers)
end

-- The scope's reserved tokens, oldest first, with the sums that still lie within a minute and within five seconds.
local function open_windows(scope)
    local windows = {minute = 0, burst = 0, in_minute = 1, in_burst = 1, booked = {}}
    for at, tokens in pairs(pairs_of(scope.key .. 'tokens')) do
        if at <= tenth_of(now) - MINUTE_TENTHS then
            redis.call('HDEL', scope.key .. 'tokens', whole(at))
        else
            table.insert(windows, {at, tokens})
            windows.minute, windows.burst = windows.minute + tokens, windows.burst + tokens
        end
    end
    table.sort(windows, function(a, b) return a[1] < b[1] end)
    scope.windows = windows
end

local function slide(windows, tenth)
    while windows[windows.in_minute] and windows[windows.in_minute][1] <= tenth - MINUTE_TENTHS do
        windows.minute, windows.in_minute = windows.minute - windows[windows.in_minute][2], windows.in_minute + 1
    end
    while windows[windows.in_burst] and windows[windows.in_burst][1] <= tenth - BURST_TENTHS do
        windows.burst, windows.in_burst = windows.burst - windows[windows.in_burst][2], windows.in_burst + 1
    end
end

-- The first time from `from` on at which the scope has room for this call. The search for tokens stops past `latest`.
local function next_time(scope, from, tokens, latest)
    local at = from
    if scope.per_s then at = math.max(at, (scope.last or 0) + 1 / scope.per_s) end
    local windows = scope.windows
    while windows and at <= latest do
        local tenth = tenth_of(math.max(at, earliest))
        slide(windows, tenth)
        local fits_the_minute = windows.minute <= 0 or windows.minute + tokens <= scope.tpm
        if fits_the_minute and windows.burst <= scope.tpm * BURST_SHARE then break end
        at = (tenth + 1) / 10 + 0.001
    end
    return at
end

local function book(scope, at, tenth, tokens)
    scope.last = math.max(scope.last or 0, at)
    local windows = scope.windows
    if windows then
        table.insert(windows, {tenth, tokens})
        windows.minute, windows.burst = windows.minute + tokens, windows.burst + tokens
        windows.booked[tenth] = (windows.booked[tenth] or 0) + tokens
    end
end

-- Returns the send times, and where some calls got none, the wait and whether it is the account that waits.
local function book_calls(account, model, request, ahead_s, may_hold)
    local times, held, latest = {}, request.held, earliest + ahead_s
    -- A model's own limit may put its call this much later than the time that the account keeps for it.
    local leeway_s = (account.per_s or account.tpm) and math.max(account.reach or 0, model.reach or 0) / 2 or ahead_s
    local at = earliest - CATCH_UP_S
    for _, tokens in ipairs(request.tokens) do
        local for_account = next_time(account, at - leeway_s, tokens, latest)
        for_account = math.max(for_account, earliest - CATCH_UP_S)
        if for_account > latest then return times, for_account - latest, 1 end
        local last_chance = math.min(latest, math.max(for_account, earliest) + leeway_s)
        at = next_time(model, math.max(at, for_account), tokens, last_chance)
        if at > last_chance then return times, at - last_chance, 0 end
        if at > earliest and held >= may_hold then return times, 0.02, at == for_account and 1 or 0 end
        local tenth = tenth_of(math.max(at, earliest))
        book(account, math.max(for_account, at - leeway_s), tenth, tokens)
        book(model, at, tenth, tokens)
        held = held + 1
        table.insert(times, milliseconds(at))
    end
    return times, 0, 0
end

local function grant(request)
    local prefix = 'infersweep:limits:' .. request.account .. ':'
    local account = open_scope(prefix, request.account_limits, request)
    local model = open_scope(prefix .. request.model .. ':', request.model_limits, request)
    local scopes = {account, model}
    local learner = request.by_model and model or account
    for name, limit in pairs(request.told) do redis.call('HSET', learner.key .. 'state', name, whole(limit)) end
    if request.sent ~= 0 then count_sent(learner, request.sent) end
    if request.throttle then slow_down(learner, request.throttle) end

    local ahead_s, may_hold, may_be_late, metered = 0, ANY_NUMBER, ANY_NUMBER, 0
    local times, wait_s, account_waits, paused = {}, 0, 0, 0
    for _, scope in ipairs(scopes) do
        local its_ahead_s, its_bookings, its_late_calls = booking_terms(scope, request.tokens[1] or 0)
        ahead_s, may_hold = math.max(ahead_s, its_ahead_s), math.min(may_hold, its_bookings)
        scope.late_calls = its_late_calls
        if scope.tpm then
            metered = 1
            settle(scope, request.settled)
            open_windows(scope)
            slide(scope.windows, tenth_of(earliest))
            scope.is_half_full = scope.windows.burst > scope.tpm * BURST_SHARE / 2
        end
        if (scope.paused_until or 0) - now > wait_s then
            wait_s, account_waits, paused = scope.paused_until - now, scope == account and 1 or 0, 1
        end
    end
    if paused == 0 then times, wait_s, account_waits = book_calls(account, model, request, ahead_s, may_hold) end

    for _, scope in ipairs(scopes) do
        redis.call('HSET', scope.key .. 'state', 'last', number(scope.last or 0), 'used_at', number(now))
        for tenth, tokens in pairs(scope.windows and scope.windows.booked or {}) do
            redis.call('HINCRBY', scope.key .. 'tokens', whole(tenth), whole(tokens))
        end
        local is_half_full = scope.is_half_full or (scope.windows and scope.windows.burst > scope.tpm * BURST_SHARE / 2)
        if scope.per_s or is_half_full then may_be_late = math.min(may_be_late, scope.late_calls) end
    end
    return {times, math.ceil(wait_s * 1000), account_waits, paused, may_be_late, metered}
end

local answer = {milliseconds(now), milliseconds(restored_at), milliseconds(earliest)}
for _, request in ipairs(ask.lines) do table.insert(answer, grant(request)) end
return cjson.encode(answer)
