-- name: is_due
select has_a_decision_due(%(sweep)s) as due;

-- name: try_lock
-- The lock of control.sql's lock_sweep.
select name, pg_try_advisory_lock(hashtextextended('sweep ' || name, 0)) as locked from sweeps where id = %(sweep)s;

-- name: unlock
select pg_advisory_unlock(hashtextextended('sweep ' || %(name)s, 0));

-- name: settings
select generation, rule, target, chances, thresholds, (spec -> 'until' ->> 'max_calls')::numeric::integer as max_calls,
       exists (select from routes where sweep_id = w.id and batch and not fallback) as few_rounds
from sweeps w join adaptive_sweeps a on a.sweep_id = w.id
where id = %(sweep)s;

-- name: record_problem
update adaptive_sweeps set problem = %(problem)s where sweep_id = %(sweep)s;

-- name: reopen_changed
with changed as (delete from changed_scores where sweep_id = %(sweep)s returning 1)
update searches set stopped = false, awaited = '{}' where sweep_id = %(sweep)s and exists (select from changed);

-- name: due
select number, round, streams, setups, lengths, goal from due_searches(%(sweep)s) order by number limit %(limit)s;

-- name: spanned_jobs
-- Opens the next two queries. A stream's jobs are numbered through its samples, and again for each repeat.
with spanned as materialized (
    select r.search, r.stream, j.repeat::bigint * r.samples + t.place as nth, j.id, j.generation, j.state, j.outcome,
           j.truncated, j.cut_by, j.failure, j.cost_usd, j.reasoning_tokens,
           s.sample_id, s.cluster, s.template, s.pair_id, s.facets
    from json_to_recordset(%(spans)s::json) as r (
        search integer, stream integer, setup integer, dataset text, k integer, samples bigint, first_job bigint,
        end_job bigint)
    cross join lateral (
        select place, sample_id from sample_places
        where (sweep_id, dataset, k) = (%(sweep)s, r.dataset, r.k)
          and place >= case when end_job <= r.samples then first_job else 0 end and place < end_job offset 0) as t
    cross join lateral (
        select * from samples where (sweep_id, dataset, sample_id) = (%(sweep)s, r.dataset, t.sample_id) offset 0) as s
    cross join lateral (select id from prompts where sample = s.id offset 0) as p
    cross join lateral (select * from jobs where (sweep_id, prompt, setup) = (%(sweep)s, p.id, r.setup) offset 0) as j
    where abs(j.generation) = %(generation)s and j.repeat::bigint * r.samples + t.place between first_job and end_job - 1
)

-- name: prefixes
select search, stream,
       array_agg(case when is_twin(facets) then 'twin' when state <> 'done' and failure = 'overflow' then 'overflowed'
                      when state <> 'done' then 'failed'
                      when is_correct(outcome) then 'right'
                      when truncated then coalesce(cut_by, 'max_tokens') else 'wrong' end order by nth) as marks,
       array_agg(coalesce('cluster ' || coalesce(cluster, template,
                                                 case when (select has_wildcard_names(%(sweep)s)) then pair_id end),
                          'sample ' || sample_id) order by nth) as clusters,
       array_agg(id order by nth desc) filter (where state not in ('done', 'failed', 'unscored')) as unfinished,
       count(*) filter (where has_reasoning or reasoning_tokens > 8) as thought,  -- an empty block takes a few tokens
       count(usd) as priced, avg(usd) as usd_each
from spanned left join lateral (
    select reasoning is not null as has_reasoning,
           case when reused_from is null then cost_usd else first_cost_usd end as usd
    from replies where job = spanned.id and state = 'done' offset 0) as reply on true
group by search, stream;

-- name: record
-- The last jobs come first in `awaited`, since one that is unfinished is then found at once.
, released as (
    update jobs j set generation = %(generation)s from spanned s where j.id = s.id
), awaited as materialized (
    select search as number, array_agg(id order by nth desc) as jobs from spanned group by search
), decided as materialized (
    select * from json_to_recordset(%(rows)s::json) as r (
        number integer, round integer, lengths integer[], stopped boolean, findings json, unfinished bigint[],
        streams json, setups integer[], rest json)
), recorded as (
    insert into decisions (sweep_id, search, round, lengths, findings)
    select %(sweep)s, number, round, lengths, findings from decided where findings is not null
    on conflict (sweep_id, search, round) do update set lengths = excluded.lengths, findings = excluded.findings
), no_problem as (
    update adaptive_sweeps set problem = null where sweep_id = %(sweep)s and problem is not null
)
update searches s
set round = d.round + (a.jobs is not null)::integer, lengths = d.lengths, stopped = d.stopped,
    awaited = coalesce(a.jobs, d.unfinished, '{}'), streams = coalesce(d.streams, s.streams),
    setups = coalesce(d.setups, s.setups), rest = d.rest
from decided d left join awaited a using (number)
where (s.sweep_id, s.number) = (%(sweep)s, d.number);
