-- name: heartbeat
-- Says that this worker lives, and asks which of the groups that it holds are still wanted of it.
-- A group whose claim was committed but never heard of goes back on its queue.
with seen as (
    insert into workers (id, accounts, only_sweep, draining, sandbox_error, redis_error, store_error, trip_s, calling,
                         late_groups, holds)
    values (%(worker)s, %(accounts)s::text[], %(only_sweep)s, %(draining)s, %(sandbox_error)s, %(redis_error)s,
            %(store_error)s, %(trip_s)s, %(calling)s::integer[], %(late_groups)s::bigint[], %(holds)s::json)
    on conflict (id) do update
    set accounts = excluded.accounts, draining = excluded.draining, sandbox_error = excluded.sandbox_error,
        redis_error = excluded.redis_error, store_error = excluded.store_error, trip_s = excluded.trip_s,
        calling = excluded.calling, late_groups = excluded.late_groups, holds = excluded.holds, seen_at = now()
), unheard_of as (
    update job_groups set worker = null
    where worker = %(worker)s and id <> all(%(held)s::bigint[]) and claimed_at < now() - interval '5 s'
), its_accounts as not materialized (
    select name, config, extract(epoch from updated_at) as updated_at from accounts
    where case when cardinality(%(named)s::text[]) > 0 then array[name, label] && %(named)s::text[]
               else %(only_sweep)s::integer is null
                    or name in (select account from routes where sweep_id = %(only_sweep)s) end
)
select array(select id from job_groups where worker = %(worker)s and not recalled) as wanted,
       (select json_object_agg(queue, models)
        from (select queue, array_agg(distinct provider_model) as models
              from job_groups group by 1) as busy) as busy_queues,
       version as accounts_version,
       (select json_object_agg(name, json_build_array(updated_at, config::text)) from its_accounts
        where version <> %(accounts_version)s) as changed_accounts
from (select concat(count(*), ' ', sum(hashtext(name) + updated_at)) as version from its_accounts) as now_stored;

-- name: leave
with no_leases as (delete from leases where worker = %(worker)s),
     no_worker as (delete from workers where id = %(worker)s),
     handed_back as (delete from job_groups where worker = %(worker)s returning id, jobs)
select release_jobs(id, jobs, false) from handed_back;

-- name: count_given_up
-- A draining worker has handed back every job that was not in flight, so what remains of its groups is.
select count_lost_calls(sweep_id, model, account, 'worker', remaining, likely_call_usd(sweep_id, model, account))
from job_groups
where worker = %(worker)s and stage = 'call' and id = any(%(held)s::bigint[])
order by sweep_id, model, account;

-- name: claim
-- No row for a group that is gone or taken: its message was delivered twice, or is stale.
-- A sweep's file can be long, so it comes once, and only if the worker lacks that version of it.
with claimed as (
    update job_groups g set worker = %(worker)s, claimed_at = now()
    from unnest(%(groups)s::bigint[], %(queues)s::text[]) as offered (id, queue)
    where g.id = offered.id and g.queue = offered.queue and g.worker is null
    returning g.*
)
select c.id, c.stage, c.queue, c.sweep_id, c.model, c.account, c.provider_model, c.probe,
       c.suspect or s.playground as urgent, r.tariff, r.tier_factors, r.address, c.funded_usd,
       s.id || ' ' || s.xmin as spec_version,
       case when s.id || ' ' || s.xmin <> all(%(specs_known)s::text[])
                 and c.id = min(c.id) over (partition by c.sweep_id) then s.spec end as spec,
       (select json_build_array(extract(epoch from updated_at), config::text) from accounts
        where name = c.account) as settings,
       c.recalled or s.generation is distinct from c.generation or c.stage = 'call' and (
           s.state <> 'active' or r.account is null or exists (
               select from halts h where (h.sweep_id, h.model, h.account) = (c.sweep_id, c.model, c.account)
           ) or exists (
               select from parks p
               where p.account = c.account and p.provider_model in ('', c.provider_model)
                 and (p.until > now()) is not false)) as unwanted,
       (select json_agg(u) from setups u where u.sweep_id = c.sweep_id and u.model = c.model) as setups,
       array(select j.id from unnest(c.jobs) as listed (id) join jobs j using (id)
             where c.stage <> 'call' and j.group_id = c.id) as jobs,
       (select json_agg(json_build_array(j.id, j.setup, j.max_tokens, j.next_cap, j.answer_key, p.messages, m.kind,
                                         m.expected, t.given) order by listed.place)
        from unnest(c.jobs) with ordinality as listed (id, place)
        join jobs j using (id)
        join prompts p on p.id = j.prompt
        join samples m on m.id = j.sample
        join sample_texts t on t.sample = j.sample
        where c.stage = 'call' and j.group_id = c.id) as calls
from claimed c
left join sweeps s on s.id = c.sweep_id
left join routes r on (r.sweep_id, r.model, r.account, r.provider_model)
                    = (c.sweep_id, c.model, c.account, c.provider_model)
order by c.id;

-- name: renew_leases
-- In one order, here and below, since each takes a lock on its account.
select account, model, renew_lease(account, model, %(worker)s, most, demand, in_flight, holding,
                                   make_interval(secs => %(lasts_s)s)) as share
from (select * from json_to_recordset(%(rows)s::json) as r (
          account text, model text, most integer, demand integer, in_flight integer, holding integer)
      order by account, model) as ordered;

-- name: take_daily
select place, take_daily(account, model, day, tokens, account_rpd, account_tpd, model_rpd, model_tpd) as taken
from (select * from json_to_recordset(%(rows)s::json) as r (
          place integer, account text, model text, day date, tokens bigint[], account_rpd bigint, account_tpd bigint,
          model_rpd bigint, model_tpd bigint)
      order by account, day, model) as ordered;

-- name: store_late_replies
-- The calls of a worker that was taken for dead were counted as lost. One whose reply comes is not, unless another
-- worker has its job by now.
update lost_calls l
set calls = greatest(0, l.calls - late.calls), unpriced = least(l.unpriced, greatest(0, l.calls - late.calls)),
    estimate_usd = l.estimate_usd * greatest(0, l.calls - late.calls) / l.calls
from (select j.sweep_id, j.model, r.account, count(*) as calls
      from json_to_recordset(%(rows)s::json) as r (id bigint, group_id bigint, worker text, account text)
      join jobs j using (id)
      where j.crashes > 0 and j.state in ('pending', 'queued')
        and not exists (select from job_groups g where g.id = r.group_id or g.id = j.group_id and g.worker <> r.worker)
      group by 1, 2, 3) as late
where (l.sweep_id, l.model, l.account, l.cause) = (late.sweep_id, late.model, late.account, 'worker') and l.calls > 0;

-- name: store_replies
-- The first reply to a job is the one kept, whoever brings it; a later one changes nothing.
-- A reply that was cut at a cap since raised is not kept, and one scored against an old label is judged again.
-- One with a `failure` is kept, but its job fails. A retry's reply then takes its place.
-- What a job's earlier calls cost stays counted when a server that bills nothing answers it.
with stored as (
    update jobs j
    set state = case when r.failure is not null then 'failed'
                     when r.outcome is not null and r.answer_key = j.answer_key then 'done' else 'replied' end,
        group_id = null, error = r.error, failure = r.failure, outcome = r.outcome, extracted = r.extracted,
        reversed = r.reversed, truncated = r.truncated, cut_by = r.cut_by, account = r.account,
        provider_model = r.provider_model, address = r.address, backend = r.backend, attempts = r.attempts,
        latency_ms = r.latency_ms, input_tokens = r.input_tokens, output_tokens = r.output_tokens,
        reasoning_tokens = r.reasoning_tokens, scorer = r.scorer,
        cost_usd = case when r.cost_usd is not null then r.cost_usd + coalesce(j.cost_usd, 0)
                        when j.cost_usd is not null then (
                            select j.cost_usd from routes t
                            where (t.sweep_id, t.model, t.account) = (j.sweep_id, j.model, r.account) and not t.may_bill) end
    from json_to_recordset(%(rows)s::json) as r (
        id bigint, answer_key bigint, max_tokens integer, outcome text, extracted text, reversed boolean,
        truncated boolean, cut_by text, failure text, error text, account text, provider_model text, address text,
        backend text, attempts smallint, latency_ms real, input_tokens integer, output_tokens integer,
        reasoning_tokens integer, cost_usd double precision, refused boolean, finish_reason text, response text,
        reasoning text, served_model text, scorer smallint)
    where j.id = r.id and (j.state in ('pending', 'queued') or j.state = 'failed' and r.failure is null)
      and not (r.truncated and r.max_tokens <> j.max_tokens)
    returning j.id, r.refused, r.finish_reason, r.response, r.reasoning, r.served_model
)
insert into replies (job, refused, finish_reason, response, reasoning, served_model) select * from stored
on conflict (job) do update
set (received_at, refused, finish_reason, response, reasoning, served_model)
  = (now(), excluded.refused, excluded.finish_reason, excluded.response, excluded.reasoning, excluded.served_model);

-- name: store_cuts
-- A truncated reply that is not kept was paid for all the same. Its job waits to be asked again, with more room.
update jobs j
set state = 'pending', group_id = null, next_cap = r.next_cap,
    cost_usd = coalesce(r.cost_usd + j.cost_usd, r.cost_usd, j.cost_usd),
    account = r.account, provider_model = r.provider_model
from json_to_recordset(%(rows)s::json) as r (
    id bigint, group_id bigint, next_cap integer, cost_usd double precision, account text, provider_model text)
where j.id = r.id and j.group_id = r.group_id and j.state = 'queued';

-- name: store_ceilings
update routes r set ceiling_usd = needed.usd
from (select sweep, model, account, max(usd) as usd
      from json_to_recordset(%(rows)s::json) as r (sweep integer, model text, account text, usd float8)
      group by 1, 2, 3) as needed
where (r.sweep_id, r.model, r.account) = (needed.sweep, needed.model, needed.account) and r.ceiling_usd < needed.usd;

-- name: store_failures
-- A job that an account rejects after it was stopped or parked for doing so is handed back with its group.
update jobs j
set state = 'failed', group_id = null, error = r.error, failure = r.failure, attempts = r.attempts, account = r.account,
    provider_model = r.provider_model
from json_to_recordset(%(rows)s::json) as r (
    id bigint, group_id bigint, error text, failure text, attempts smallint, account text, provider_model text)
where j.id = r.id and j.group_id = r.group_id and j.state = 'queued'
  and not exists (select from halts h where (h.sweep_id, h.model, h.account) = (j.sweep_id, j.model, r.account))
  and not exists (select from parks p
                  where (p.account, p.provider_model, p.kind) = (r.account, r.provider_model, 'refused')
                    and (p.until > now()) is not false);

-- name: store_releases
select release_jobs(group_id, array_agg(id), false)
from json_to_recordset(%(rows)s::json) as r (id bigint, group_id bigint) group by group_id;

-- name: store_similarities
update jobs j
set similarity = 'done', group_id = null, sbert = r.sbert, sts_roberta = r.sts_roberta, rouge2 = r.rouge2
from json_to_recordset(%(rows)s::json) as r (id bigint, group_id bigint, sbert real, sts_roberta real, rouge2 real)
where j.id = r.id and j.group_id = r.group_id and j.similarity = 'queued';

-- name: store_unavailable_metrics
insert into unavailable_metrics
select r.* from json_to_recordset(%(rows)s::json) as r (sweep_id integer, metric text, reason text)
where exists (select from sweeps where id = r.sweep_id)
on conflict do nothing;

-- name: store_lost_calls
select count_lost_calls(sweep, model, account, cause, count(*), avg(estimate_usd))
from json_to_recordset(%(rows)s::json) as r (sweep integer, model text, account text, cause text, estimate_usd float8)
group by sweep, model, account, cause, estimate_usd is null order by sweep, model, account, cause;

-- name: store_unparks
-- A reply ends a park whose time was up.
delete from parks p using json_to_recordset(%(rows)s::json) as r (account text, provider_model text)
where p.account = r.account and p.provider_model in ('', r.provider_model) and p.until <= now();

-- name: store_park
-- A park that holds stays as it is. One that failed its probe lasts twice as long, up to `longest_s`.
-- Returns a row only where this is news.
insert into parks as p (account, provider_model, kind, reason, until)
values (%(account)s, %(provider_model)s, %(kind)s, %(reason)s, now() + make_interval(secs => %(wait_s)s))
on conflict (account, provider_model) do update
set kind = excluded.kind, reason = excluded.reason, parked_at = now(),
    probes = case when p.kind = excluded.kind then p.probes + 1 else 0 end,
    until = case when p.kind <> excluded.kind or excluded.until is null then excluded.until
                 else now() + make_interval(secs => least(%(wait_s)s * 2 ^ least(p.probes + 1, 20), %(longest_s)s)) end
where p.until <= now()
returning probes = 0 as news;

-- name: store_halt
-- Only where this account has answered no prompt that was asked in this way.
-- What it has failed so far goes back to wait, if another account may take it.
with halted as (
    insert into halts
    select id, %(model)s, %(account)s, %(announcement)s from sweeps
    where id = %(sweep)s and not exists (
        select from jobs where sweep_id = %(sweep)s and setup = %(setup)s and generation = sweeps.generation
                           and account = %(account)s and state in ('replied', 'judging', 'done', 'unscored'))
    on conflict do nothing
    returning true as news
), reopened as (
    update jobs set state = 'pending', error = null, failure = null, attempts = 0, account = null, provider_model = null
    where exists (select from halted)
      and exists (select from routes where sweep_id = %(sweep)s and model = %(model)s and account <> %(account)s)
      and sweep_id = %(sweep)s and setup = %(setup)s and account = %(account)s and state = 'failed'
)
select news from halted;

-- name: store_refusals
-- A model is parked for refusing every call, so the jobs of running sweeps that failed with that refusal go back to wait.
-- If two probes have failed and it has never answered in this sweep, its settings are wrong: it waits for the user.
with refusals as (
    select * from json_to_recordset(%(rows)s::json) as r (
        sweep integer, account text, provider_model text, gist text, varying_words text)
), reopened as (
    update jobs j set state = 'pending', error = null, failure = null, attempts = 0, account = null, provider_model = null
    from refusals r, sweeps s
    where s.id = any(array(select sweep_id from job_groups union select sweep from refusals)) and not s.playground
      and exists (select from tallies t where t.sweep_id = s.id and t.failed > 0)
      and (j.sweep_id, j.generation, j.state) = (s.id, s.generation, 'failed')
      and (j.account, j.provider_model) = (r.account, r.provider_model)
      and regexp_replace(j.error, r.varying_words, '#', 'g') = r.gist
)
update parks p set until = null from refusals r
where (p.account, p.provider_model, p.kind) = (r.account, r.provider_model, 'refused') and p.probes >= 2
  and not exists (select from jobs j
                  where (j.sweep_id, j.account, j.provider_model) = (r.sweep, r.account, r.provider_model)
                    and j.state in ('replied', 'judging', 'done', 'unscored'));

-- name: store_remaining
-- A group with nothing left is closed, and gives back any job that no row above has moved on.
with counts as (select * from json_to_recordset(%(rows)s::json) as r (id bigint, remaining integer)),
open as (
    update job_groups g set remaining = c.remaining from counts c
    where g.id = c.id and g.worker = %(worker)s and c.remaining > 0
), closed as (
    delete from job_groups g using counts c
    where g.id = c.id and g.worker = %(worker)s and c.remaining <= 0
    returning g.id, g.jobs
)
select release_jobs(id, jobs, false) from closed;

-- name: store_usage
-- It does not wait for the disk: whatever a limit depends on was counted, durably, before the call.
with used as (
    select r.* from set_config('synchronous_commit', 'off', true), json_to_recordset(%(rows)s::json) as r (
        account text, day date, provider_model text, requests bigint, tokens bigint, made bigint, spent bigint,
        refunded boolean)
), unparked as (
    delete from parks p using used
    where refunded and p.kind = 'daily_limit' and p.account = used.account
      and p.provider_model in ('', used.provider_model)
), recent as (
    insert into recent_usage as u
    select account, date_bin('5 s', now(), 'epoch'), sum(made), sum(spent) from used group by 1 order by 1
    on conflict (account, since) do update
    set requests = u.requests + excluded.requests, tokens = u.tokens + excluded.tokens
)
insert into daily_usage as u
select account, day, provider_model, requests, tokens from used order by 1, 2, 3
on conflict (account, day, provider_model) do update
set requests = u.requests + excluded.requests, tokens = u.tokens + excluded.tokens;

-- name: texts_to_measure
select j.id, r.response, t.truth
from unnest(%(jobs)s::bigint[]) as wanted (id)
join jobs j using (id) join replies r on r.job = j.id join sample_texts t on t.sample = j.sample;

-- name: known_similarities
select digest, value from similarity_cache where digest = any(%(digests)s::uuid[]);

-- name: remember_similarities
insert into similarity_cache
select * from unnest(%(digests)s::uuid[], %(values)s::real[]) order by 1
on conflict do nothing;
