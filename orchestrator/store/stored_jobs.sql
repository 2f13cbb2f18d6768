-- name: spent
select coalesce(sum(cost_usd), 0) as usd from tallies where sweep_id = %(sweep)s;

-- name: is_whole
select enqueued and pilot is null as is_whole from sweeps where id = %(sweep)s;

-- name: ask_stored_prompts
-- Those of a whole sweep that has the same prompts. One model's first repeats name each of them once.
insert into asked (position, dataset, sample_id, k, strategy, digest)
select (row_number() over (order by j.position) - 1) * %(repeats)s, s.dataset, s.sample_id, s.k, u.strategy, p.digest
from (select id, (select min(model) from routes where sweep_id = sweeps.id) as model from sweeps
      where prompts_fingerprint = %(fingerprint)s and enqueued and pilot is null order by planned_jobs limit 1) as w
cross join lateral (select * from current_jobs(w.id) where repeat = 0 and model = w.model offset 0) as j
join setups u on u.id = j.setup
cross join lateral (select * from samples where id = j.sample offset 0) as s
cross join lateral (select digest from prompts where id = j.prompt offset 0) as p;

-- name: forget_asked
truncate asked;

-- name: count_asked
select count(*) as prompts from asked;

-- name: is_any_asked_known
select exists (select from asked join known_prompts using (digest)) as found;

-- name: fates
-- Opens the next three queries. A reply wins over the open job that it would fill.
with fates as materialized (
    select distinct on (position, setup) position, setup, how, state, sweep_id from pairs
    where how <> 'reused' or %(reuses)s
    order by position, setup, open
)

-- name: paired_cells
select model, dataset, strategy, k, case when how = 'reused' then sweep_id end as from_sweep,
       case when state = 'failed' then 'failed' when state in ('pending', 'queued') then 'unanswered' else how end
           as fate,
       count(*) as jobs
from fates join wanted using (position, setup)
group by 1, 2, 3, 4, 5, 6;

-- name: reusable_cells
select model, dataset, strategy, k, p.sweep_id as from_sweep, count(*) as jobs
from pairs p join wanted using (position, setup) left join fates f using (position, setup)
where p.how = 'reused' and f.state is distinct from 'failed'
group by 1, 2, 3, 4, 5;

-- name: unpaired
-- Opens the last query. `these` are the wanted jobs that nothing serves, and the replies that nothing wants.
-- `those` are the jobs on the other side of each.
, sides as materialized (
    select 'buy' as action, f.position is null as unpaired, model, strategy, dataset, sample_id, digest, manner, repeat,
           max_tokens, false as outdated, false as unanswered
    from wanted left join fates f using (position, setup)
    union all
    select 'drop', replied and p.job is null, model, strategy, dataset, sample_id, digest, manner, repeat, max_tokens,
           aside and replied and not usable and manner is not null, not replied
    from stock s left join pairs p using (job) where own and is_current
), these as (
    select * from sides where unpaired
), those as not materialized (
    select case action when 'buy' then 'drop' else 'buy' end as action, model, strategy, dataset, sample_id, digest,
           manner, repeat, max_tokens, outdated, unanswered
    from sides where exists (select from these)
)

-- name: differences
select action, model,
       case when named.model is null then 'model'
            when these.outdated or asked.outdated then 'provider_id'
            when asked.unanswered then 'unanswered'
            when way.strategy is not null and way.manner is distinct from these.manner then 'params'
            when way.strategy is not null and asked.cap <> max_tokens then 'max_tokens'
            when repeat > coalesce(way.last_repeat, named.last_repeat) then 'repeats'
            when sampled.dataset is null then 'samples'
            when way.strategy is null then 'strategy'
            else 'prompt' end as difference,
       count(*) as jobs
from these
left join (select action, digest, manner, repeat, min(max_tokens) as cap, bool_or(outdated) as outdated,
                  every(unanswered) as unanswered
           from those group by 1, 2, 3, 4) as asked using (action, digest, manner, repeat)
left join (select action, model, max(repeat) as last_repeat from those group by 1, 2) as named using (action, model)
left join (select action, model, strategy, min(manner) as manner, max(repeat) as last_repeat from those group by 1, 2, 3) as way
     using (action, model, strategy)
left join (select distinct action, dataset, sample_id from those) as sampled using (action, dataset, sample_id)
group by 1, 2, 3;
