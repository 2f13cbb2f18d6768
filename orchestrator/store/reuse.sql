-- name: sweeps
select id, name, run_of, case when name = %(name)s then spec -> 'reuse' end as listed from sweeps where not playground order by id;

-- name: has_reusable_replies
-- Whether another sweep has a reply to an unanswered job of this one.
with open_jobs as materialized (
    select (select digest from prompts where id = j.prompt), j.model, u.params, j.repeat, j.max_tokens
    from sweeps w, current_jobs(w.id) j, setups u
    where w.name = %(name)s and u.id = j.setup and j.state in ('pending', 'failed')
), offered as materialized (
    select (select digest from prompts where id = j.prompt), j.model, u.params - 'model' as params, j.repeat,
           j.max_tokens, j.truncated, j.output_tokens
    from jobs j join setups u on u.id = j.setup
    where j.sweep_id = any(%(others)s::integer[]) and j.state not in ('pending', 'queued', 'failed')
      and j.model in (select model from open_jobs) and is_from(%(servers)s::jsonb -> j.model, j.provider_model, j.address)
)
select count(*) > 0 as found from open_jobs w join offered s using (digest, model, params, repeat)
where serves_cap(s.max_tokens, s.truncated, s.output_tokens, w.max_tokens);

-- name: hold_back
-- The prompts that a stored job asked under another sample, strategy or sweep.
insert into asked
select r.position, s.dataset, s.sample_id, s.k, r.strategy, p.digest, r.sample, r.prompt, r.answer_key, r.similarity,
       r.repeats
from json_populate_recordset(null::asked, %(prompts)s::json) as r
join (select distinct strategy, style from wanted_setups) as u using (strategy)
cross join lateral (select digest from prompts where id = r.prompt offset 0) as p
cross join lateral (select from known_prompts k
                    where k.digest = p.digest
                      and (k.prompt, k.strategy, k.style) is distinct from (r.prompt, r.strategy, u.style)
                    limit 1) as asked_before
cross join lateral (select dataset, sample_id, k from samples where id = r.sample offset 0) as s
returning position;

-- name: index_pairs
create index on asked (position); create index on pairs (position); analyze asked, pairs;

-- name: held_back
select position, sample, prompt, answer_key, strategy, similarity, repeats from asked
where position > %(after)s order by position limit %(limit)s;

-- name: paired
-- Opens the next two queries: the pairs of these prompts and repeats.
with paired as materialized (
    select a.sample, a.prompt, p.setup, (p.position - a.position)::integer as repeat, p.job, p.how, u.style,
           u.max_tokens, p.state not in ('pending', 'queued', 'failed') as replied
    from json_to_recordset(%(prompts)s::json) as a (position bigint, sample bigint, prompt bigint)
    cross join lateral (
        select * from pairs
        where position between a.position + %(first_repeat)s and a.position + %(last_repeat)s and how <> 'same'
        offset 0) as p
    join wanted_setups u using (setup)
)

-- name: rename_jobs
-- A job keeps its number, its cost and any call in flight. `merge_jobs` then adopts it, and has it judged again if
-- its answer key differs, which another style makes sure of. One whose place is taken is left for the next query.
update jobs j
set sample = p.sample, prompt = p.prompt, setup = p.setup,
    max_tokens = case when j.state in ('pending', 'queued', 'failed') then p.max_tokens else j.max_tokens end,
    answer_key = case when p.style = (select style from setups where id = j.setup) then j.answer_key else 0 end
from paired p
where j.id = p.job and p.how <> 'reused' and j.generation <> %(generation)s
  and (select true from jobs held
       where (held.sweep_id, held.prompt, held.setup, held.repeat) = (%(sweep)s, p.prompt, p.setup, p.repeat)
         and (held.generation = %(generation)s
              or held.max_tokens = case when j.state in ('pending', 'queued', 'failed') then p.max_tokens
                                        else j.max_tokens end)
       limit 1) is null;

-- name: copy_replies
-- Into the jobs that are still open. Another sweep's reply is copied. This sweep's is moved with its cost, and leaves
-- an unanswered job behind. A score comes along only if today's scorer gave it against the same answer key.
, copies as materialized (
    select j.id as copy, o.*, r.*, p.how <> 'reused' as own, (select name from sweeps where id = o.sweep_id) as sweep,
           o.state = 'done' and o.answer_key = j.answer_key and o.scorer = %(scorer)s
               and p.style = (select style from setups where id = o.setup) as is_scored,
           o.max_tokens <> j.max_tokens and (
               select true from jobs
               where (sweep_id, prompt, setup, repeat, max_tokens) = (%(sweep)s, p.prompt, p.setup, p.repeat, o.max_tokens)
           ) is null as takes_its_cap
    from paired p
    cross join lateral (
        select * from jobs
        where (sweep_id, prompt, setup, repeat) = (%(sweep)s, p.prompt, p.setup, p.repeat)
          and generation = %(generation)s and state in ('pending', 'failed') offset 0) as j
    cross join lateral (select * from jobs where id = p.job offset 0) as o
    cross join lateral (select * from replies where job = p.job offset 0) as r
    where p.replied
), answered as (
    update jobs j
    set state = case when is_scored then 'done' else 'replied' end, outcome = case when is_scored then c.outcome end,
        extracted = case when is_scored then c.extracted end, reversed = is_scored and c.reversed, scorer = c.scorer,
        max_tokens = case when takes_its_cap then c.max_tokens else j.max_tokens end,
        cost_usd = case when own then c.cost_usd else 0 end + coalesce(j.cost_usd, 0), error = null, failure = null,
        truncated = c.truncated, cut_by = c.cut_by, account = c.account, provider_model = c.provider_model,
        address = c.address, backend = c.backend, latency_ms = c.latency_ms,
        input_tokens = c.input_tokens, output_tokens = c.output_tokens, reasoning_tokens = c.reasoning_tokens
    from copies c
    where j.id = c.copy and j.state in ('pending', 'failed')
    returning c.*
), runs as (
    insert into program_runs (job, run_ms, timeout_s, status, program, result, output, error)
    select a.copy, x.run_ms, x.timeout_s, x.status, x.program, x.result, x.output, x.error
    from answered a join program_runs x on x.job = a.job
), emptied as (
    update jobs j
    set (state, group_id, cost_usd, latency_ms, input_tokens, output_tokens, reasoning_tokens, truncated, reversed,
         outcome, extracted, account, provider_model, error, sbert, sts_roberta, rouge2, answer_key)
      = ('pending', null, null, null, null, null, null, false, false, null, null, null, null, null, null, null, null, 0)
    from answered a where a.own and j.id = a.job
), no_runs as (
    delete from program_runs x using answered a where a.own and x.job = a.job
), no_replies as (
    delete from replies r using answered a where a.own and r.job = a.job
), stored as (
    insert into replies (job, received_at, refused, finish_reason, response, reasoning, served_model, imported_from,
                         their_correct, reused_from, first_cost_usd)
    select copy, received_at, refused, finish_reason, response, reasoning, served_model, imported_from,
           case when own then their_correct end, coalesce(reused_from, case when not own then sweep end),
           case when own or reused_from is not null or imported_from is not null then first_cost_usd else cost_usd end
    from answered
    on conflict (job) do update
    set (received_at, refused, finish_reason, response, reasoning, served_model, imported_from, their_correct,
         reused_from, first_cost_usd)
      = (excluded.received_at, excluded.refused, excluded.finish_reason, excluded.response, excluded.reasoning,
         excluded.served_model, excluded.imported_from, excluded.their_correct, excluded.reused_from,
         excluded.first_cost_usd)
)
select count(*) filter (where not own) as reused from answered;
