-- name: snapshot
-- Everything that decides what runs next, from one snapshot. `names` picks sweeps; without it, those with work left.
-- Finished sweeps are in none of the indexes that it reads.
with deciding as materialized (
    select sweep_id from searches where not stopped union select sweep_id from changed_scores
), considered as materialized (
    select id, generation from sweeps where name = any(%(names)s::text[])
    union all
    select s.id, s.generation
    from (select distinct sweep_id, generation from tallies
          where %(names)s::text[] is null and generation > 0
            and (unreplied <> 0 or unjudged <> 0 or unmeasured <> 0)) as with_work,
         lateral (select id, generation from sweeps
                  where id = sweep_id and generation = with_work.generation and state <> 'cancelled' offset 0) as s
    union
    select s.id, s.generation
    from deciding, lateral (select id, generation from sweeps where id = sweep_id and state <> 'cancelled' offset 0) as s
    where %(names)s::text[] is null
), lanes as (
    select s.id as sweep_id, t.model, sum(unreplied)::bigint as unreplied, sum(unjudged)::bigint as unjudged,
           sum(done)::bigint as done, sum(failed)::bigint as failed, sum(truncated)::bigint as truncated,
           sum(unmeasured)::bigint as unmeasured, sum(cost_usd) as cost_usd
    from considered s, lateral (select * from tallies where sweep_id = s.id and generation = s.generation offset 0) as t
    group by 1, 2
    having sum(unreplied + unjudged + done + failed) > 0
), shown as (
    select s.id, name, playground, state, s.generation, enqueued, planned_jobs, pilot, budget_usd,
           lost.*, created_at,
           tallied.*, s.id in (select sweep_id from deciding) as deciding,
           %(names)s::text[] is not null and s.id in (select sweep_id from deciding) and has_a_decision_due(s.id)
               as decision_due,
           (select problem from adaptive_sweeps where %(names)s::text[] is not null and sweep_id = s.id)
               as decision_problem,
           %(names)s::text[] is not null and is_adaptive(s.id) as adaptive,
           greatest(0, extract(epoch from now() - updated_at)) as unchanged_s,
           not enqueued and %(names)s::text[] is not null and exists (
               select from pg_locks
               where locktype = 'advisory' and granted
                 and database = (select oid from pg_database where datname = current_database())
                 and (classid::bigint << 32 | objid::bigint) = hashtextextended('sweep ' || name, 0)) as enqueuing
    from considered c, lateral (select * from sweeps where id = c.id offset 0) as s, lateral (
        select coalesce(sum(cost_usd), 0) as spent_usd,
               greatest(0, extract(epoch from now() - max(changed_at))) as quiet_s
        from tallies where sweep_id = s.id) as tallied, lateral (
        select coalesce(sum(calls), 0)::bigint as lost_calls, coalesce(sum(unpriced), 0)::bigint as lost_unpriced,
               coalesce(sum(estimate_usd), 0) as lost_usd
        from lost_calls where sweep_id = s.id) as lost
    where %(names)s::text[] is not null
       or s.id in (select sweep_id from lanes where unreplied + unjudged + unmeasured > 0)
       or s.id in (select sweep_id from deciding)
), its_routes as (
    select r.* from shown s, lateral (select * from routes where sweep_id = s.id offset 0) as r
)
select
    (select json_agg(shown order by id) from shown) as sweeps,
    exists (select from stale_horizons) as has_stale_horizons,
    (select json_agg(x order by sweep_id, model) from (
        select l.*, p.jobs_per_s, suspected.*
        from lanes l join shown s on s.id = l.sweep_id
        cross join lateral (
            select max(crashes) as suspect_crashes, count(*) as suspects from jobs j
            where j.state = 'pending' and j.crashes >= 2
              and (j.sweep_id, j.generation, j.model) = (s.id, s.generation, l.model)) as suspected
        left join paces p on (p.sweep_id, p.model) = (l.sweep_id, l.model) and measured_at > now() - interval '10 s'
    ) as x) as lanes,
    (select json_agg(x order by account) from (
        select sweep_id, model, account, provider_model, fallback, input_price is not null as priced, ceiling_usd,
               capped, h.reason as halted, batch, jobs_per_sample,
               (select queued_tokens from batch_lessons l
                where (l.account, l.provider_model) = (r.account, r.provider_model)
                  and holds_until > now()) as learned_queue_tokens
        from its_routes r left join halts h using (sweep_id, model, account)
    ) as x) as routes,
    (select json_object_agg(name, config::text) from accounts where name in (select account from its_routes)) as accounts,
    (select json_agg(x) from (
        select account, provider_model, kind, reason, until, (until > now()) is not false as holds from parks
    ) as x) as parks,
    (select json_agg(x) from (
        select accounts, only_sweep, sandbox_error, redis_error, store_error, trip_s, calling, late_groups, holds,
               extract(epoch from now() - started_at) as age_s
        from workers
        where seen_at > now() - interval '10 s' and not draining
    ) as x) as workers,
    (select json_agg(x) from (
        select account, sum(in_flight) as in_flight from leases
        where provider_model = '' and expires_at > now() group by 1
    ) as x) as traffic,
    (select json_agg(x) from (
        select u.account, u.provider_model, u.requests, u.tokens from daily_usage u join accounts a on a.name = u.account
        where %(names)s::text[] is not null and day = (now() at time zone a.day_zone)::date
    ) as x) as used_today,
    (select json_agg(x order by id) from (
        select id, stage, queue, sweep_id, generation, model, account, provider_model, remaining, probe, suspect,
               recalled, worker is not null as claimed
        from job_groups
    ) as x) as groups,
    (select json_agg(x order by id) from (
        select id, sweep_id, generation, model, account, provider_model, state, lines, remaining, wanted, replies, tokens,
               has_candidate, remote_id, remote_status, finished, accepted, problem, stuck, hurry, created_at
        from (select * from provider_batches where state <> 'closed'
              union all
              select * from provider_batches
              where %(names)s::text[] is not null and state = 'closed' and sweep_id in (select id from shown)) as listed
    ) as x) as provider_batches;
