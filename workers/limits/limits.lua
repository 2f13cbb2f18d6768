-- The limits of a minute, shared by every worker and timed by Redis's own clock.
--
-- KEYS[1]        hash: ':at' is when the feeder last found Redis new or emptied; an account's name is when it was
--                last in use before that. While it is missing nothing is granted.
-- KEYS[2], [5]   hash, for the account and for the model: `last` (the latest send slot), `born`, `paused_until`,
--                `told_rpm` and `told_tpm` (from headers), `peak`, `slowed_at` and `strikes` (from 429s)
-- KEYS[3], [6]   hash: tenth of a second -> tokens reserved, or since settled, by the calls sent then
-- KEYS[4], [7]   hash: second -> calls sent and not refused
-- ARGV[1]        JSON, written by minute.py
--
-- Returns {calls granted, milliseconds to wait for more, 1 if it is the account that waits, their tenth of a second,
--          1 if tokens are metered}.

local ask = cjson.decode(ARGV[1])
local clock = redis.call('TIME')
local now = clock[1] + clock[2] / 1e6
local tenth = math.floor(now * 10)

local CATCH_UP_S = 0.2        -- a slot that nobody asked for within this time is void
local BURST_TENTHS = 54       -- five seconds, and the time that a granted call may take to arrive
local MINUTE_TENTHS = 610
local BURST_SHARE = 1.09 / 12
local RECOVERY_S = 10         -- after a 429 the rate drops to 80%, is back by now, and then probes upwards
local FORGET_S = 300

local restored = redis.call('HMGET', KEYS[1], ':at', ask.account)
if not restored[1] then return {0, 100, 1, tenth, 0} end
local restored_at, last_used = tonumber(restored[1]), tonumber(restored[2])

local function number(value) return string.format('%.6f', value) end

local function least(a, b)
    if a and b then return math.min(a, b) end
    return a or b
end

local function pairs_of(key)
    local flat, found = redis.call('HGETALL', key), {}
    for i = 1, #flat, 2 do found[tonumber(flat[i]) or flat[i]] = tonumber(flat[i + 1]) end
    return found
end

local function open_scope(first_key, limits)
    local scope = pairs_of(KEYS[first_key])
    scope.key, scope.tokens_key, scope.sent_key = KEYS[first_key], KEYS[first_key + 1], KEYS[first_key + 2]
    scope.fresh = not scope.born or scope.born < restored_at
    scope.per_s = least(limits.rpm, scope.told_rpm)
    scope.per_s = scope.per_s and scope.per_s * ask.rate_used / 60
    if scope.peak and now - scope.slowed_at < FORGET_S then
        local progress = (math.max(0, now - scope.paused_until) - RECOVERY_S) / RECOVERY_S
        scope.per_s = least(scope.per_s, scope.peak * (1 + 0.2 * progress ^ 3))
    end
    scope.tpm = least(limits.tpm, scope.told_tpm)
    return scope
end

-- What was sent before Redis lost its memory is taken to be all that could have been.
local function assume_the_worst(scope, call_tokens)
    scope.born = now
    redis.call('HSET', scope.key, 'born', number(now))
    if not last_used or now - last_used > 62 then return end
    local latest = math.min(last_used + 1.5, restored_at + CATCH_UP_S)
    scope.last = math.max(scope.last or 0, latest)
    redis.call('HSET', scope.key, 'last', number(scope.last))
    local left, at = scope.tpm or 0, math.floor(latest * 10)
    while left > 0 do
        local burst = math.min(left, math.ceil(scope.tpm * BURST_SHARE + call_tokens))
        redis.call('HSET', scope.tokens_key, string.format('%d', at), string.format('%d', burst))
        left, at = left - burst, at - BURST_TENTHS
    end
end

local function settle(scope)
    for _, change in ipairs(ask.settled) do
        local at = string.format('%d', change[1])
        if change[1] >= math.floor(scope.born * 10) and redis.call('HEXISTS', scope.tokens_key, at) == 1 then
            redis.call('HINCRBY', scope.tokens_key, at, string.format('%d', change[2]))
        end
    end
end

local function count_sent(scope)
    if redis.call('HINCRBY', scope.sent_key, clock[1], ask.sent) == ask.sent then
        for second in pairs(pairs_of(scope.sent_key)) do
            if second < now - 61 then redis.call('HDEL', scope.sent_key, string.format('%d', second)) end
        end
    end
end

-- Calls that were already on their way when the account was slowed do not slow it again.
local function slow_down(scope, throttle)
    if throttle.tenth > (scope.slowed_at or 0) * 10 then
        local minute, recent, first = 0, 0, now
        for second, calls in pairs(pairs_of(scope.sent_key)) do
            minute, first = minute + calls, math.min(first, second)
            if second >= now - 5 then recent = recent + calls end
        end
        local span = math.max(1, now - first)
        scope.peak = math.max(minute / span, least(scope.per_s, recent / math.min(5, span)), 0.1)
        scope.strikes = now - (scope.paused_until or 0) < 2 / scope.peak and (scope.strikes or 0) + 1 or 0
        scope.slowed_at = now
    end
    local wait_s = throttle.wait_s or math.min(0.5 * 2 ^ scope.strikes, 16)
    scope.paused_until = math.max(scope.paused_until or 0, now + wait_s)
    redis.call('HSET', scope.key, 'peak', number(scope.peak), 'strikes', scope.strikes,
               'slowed_at', number(scope.slowed_at), 'paused_until', number(scope.paused_until))
end

-- Each of these says how many of the first `count` calls may go now, and how long the next one has to wait.
local function by_pace(scope, count)
    if now < (scope.paused_until or 0) then return 0, scope.paused_until - now end
    if not scope.per_s then return count, 0 end
    local gap = 1 / scope.per_s
    scope.first_slot = math.max((scope.last or 0) + gap, now - CATCH_UP_S)
    local due = math.max(0, math.floor((now - scope.first_slot) / gap) + 1)
    return math.min(count, due), scope.first_slot + due * gap - now
end

local function by_tokens(scope, count)
    if not scope.tpm or count == 0 then return count, 0 end
    local minute, burst = 0, 0
    for at, tokens in pairs(pairs_of(scope.tokens_key)) do
        if at <= tenth - MINUTE_TENTHS then
            redis.call('HDEL', scope.tokens_key, string.format('%d', at))
        else
            minute = minute + tokens
            if at > tenth - BURST_TENTHS then burst = burst + tokens end
        end
    end
    for i = 1, count do
        local tokens = ask.tokens[i]
        if burst > scope.tpm * BURST_SHARE or (minute > 0 and minute + tokens > scope.tpm) then return i - 1, 0.1 end
        minute, burst = minute + tokens, burst + tokens
    end
    return count, 0
end

local scopes = {open_scope(2, ask.account_limits), open_scope(5, ask.model_limits)}
local learner = scopes[ask.by_model and 2 or 1]
for name, limit in pairs(ask.told) do redis.call('HSET', learner.key, name, string.format('%d', limit)) end
if ask.sent ~= 0 then count_sent(learner) end

local granted, wait_s, account_waits, metered = #ask.tokens, 0, 0, 0
for _, scope in ipairs(scopes) do
    if scope.fresh then assume_the_worst(scope, ask.tokens[1] or 0) end
    if scope.tpm then metered = 1; settle(scope) end
end
if ask.throttle then slow_down(learner, ask.throttle) end
for index, scope in ipairs(scopes) do
    for _, limit in ipairs({by_pace, by_tokens}) do
        local allowed, wait = limit(scope, granted)
        if allowed < granted then granted, wait_s, account_waits = allowed, wait, 2 - index end
    end
end

local reserved = 0
for i = 1, granted do reserved = reserved + ask.tokens[i] end
for _, scope in ipairs(scopes) do
    if granted > 0 then
        local last = scope.per_s and scope.first_slot + (granted - 1) / scope.per_s or now
        redis.call('HSET', scope.key, 'last', number(last))
        if scope.tpm then
            redis.call('HINCRBY', scope.tokens_key, string.format('%d', tenth), string.format('%d', reserved))
        end
    end
    for _, key in ipairs({scope.key, scope.tokens_key, scope.sent_key}) do redis.call('EXPIRE', key, FORGET_S) end
end
return {granted, math.ceil(wait_s * 1000), account_waits, tenth, metered}
