-- name: lock_sweep
-- Two enqueues of one sweep take turns, and so do an enqueue and a delete.
select pg_advisory_lock(hashtextextended('sweep ' || %(name)s, 0));

-- name: unlock_sweep
select pg_advisory_unlock(hashtextextended('sweep ' || %(name)s, 0));

-- name: forget_unavailable_metrics
-- With other metrics, every reply is measured again.
delete from unavailable_metrics u using sweeps s
where u.sweep_id = s.id and s.name = %(name)s and s.spec::jsonb -> 'metrics' is distinct from %(spec)s::jsonb -> 'metrics';

-- name: store_sweep
-- A changed fingerprint starts a generation. Enqueueing revives a cancelled sweep, and leaves a paused one paused.
insert into sweeps as s (name, fingerprint, planned_jobs, pilot, spec, seed, version, budget_usd, call_ceiling_usd)
values (%(name)s, %(fingerprint)s, %(planned_jobs)s, %(pilot)s, %(spec)s, %(seed)s, %(version)s, %(budget_usd)s,
        %(call_ceiling_usd)s)
on conflict (name) do update
set generation = s.generation + (s.fingerprint <> excluded.fingerprint)::integer,
    enqueued = s.enqueued and s.fingerprint = excluded.fingerprint,
    state = case when s.state = 'cancelled' then 'active' else s.state end,
    pilot = case when s.fingerprint = excluded.fingerprint then s.pilot else excluded.pilot end,
    fingerprint = excluded.fingerprint, planned_jobs = excluded.planned_jobs, spec = excluded.spec,
    seed = excluded.seed, version = excluded.version, budget_usd = excluded.budget_usd,
    call_ceiling_usd = excluded.call_ceiling_usd, updated_at = now()
returning id, generation, enqueued, exists (select from tallies where sweep_id = s.id) as had_jobs;

-- name: store_account
insert into accounts (name, config, concurrency, day_zone) values (%(name)s, %(config)s, %(concurrency)s, %(day_zone)s)
on conflict (name) do update
set config = excluded.config, concurrency = excluded.concurrency, day_zone = excluded.day_zone, updated_at = now();

-- name: forgive_accounts
-- The user may have mended a key, a model's id or a limit. A provider's quota is no fresher for an enqueue.
delete from parks where account = any(%(accounts)s) and kind <> 'quota';

-- name: clear_settings
with no_routes as (delete from routes where sweep_id = %(sweep)s),
     no_halts as (delete from halts where sweep_id = %(sweep)s)
delete from sweep_datasets where sweep_id = %(sweep)s;

-- name: store_route
insert into routes values (%(sweep)s, %(model)s, %(account)s, %(provider_model)s, %(fallback)s, %(input_price)s,
                           %(output_price)s);

-- name: store_dataset
insert into sweep_datasets values (%(sweep)s, %(name)s, %(source)s, %(content_hash)s);

-- name: store_setup
insert into setups (sweep_id, model, strategy, style, params)
values (%(sweep)s, %(model)s, %(strategy)s, %(style)s, %(params)s)
on conflict (sweep_id, model, strategy, style, params) do update set model = excluded.model
returning id;

-- name: store_samples
insert into samples (sweep_id, dataset, sample_id, k, kind, expected, template, name_set, pair_id, verdict, shortest_k)
select %(sweep)s, * from json_to_recordset(%(rows)s::json) as r (
    dataset text, sample_id text, k integer, kind text, expected text, template text, name_set text, pair_id text,
    verdict text, shortest_k integer)
on conflict (sweep_id, dataset, sample_id) do update
set (k, kind, expected, template, name_set, pair_id, verdict, shortest_k)
  = (excluded.k, excluded.kind, excluded.expected, excluded.template, excluded.name_set, excluded.pair_id,
     excluded.verdict, excluded.shortest_k)
returning id, dataset, sample_id;

-- name: store_sample_texts
insert into sample_texts
select * from json_to_recordset(%(rows)s::json) as r (
    sample bigint, story text, question text, truth text, detail json, people text[])
on conflict (sample) do update
set (story, question, truth, detail, people)
  = (excluded.story, excluded.question, excluded.truth, excluded.detail, excluded.people);

-- name: store_prompts
insert into prompts (sample, digest, messages)
select * from json_to_recordset(%(rows)s::json) as r (sample bigint, digest uuid, messages json)
on conflict (sample, digest) do update set digest = excluded.digest
returning id, sample, replace(digest::text, '-', '') as digest;

-- name: wanted_jobs
-- Opens each of the two queries below. Only a pilot has prompts with fewer `repeats` than the sweep.
with wanted as (
    select p.position + repeat as position, p.sample, p.prompt, p.answer_key, p.similarity, s.setup, s.model,
           s.max_tokens, repeat, repeat < p.repeats as to_run
    from json_to_recordset(%(prompts)s::json) as p (
             position bigint, sample bigint, prompt bigint, answer_key bigint, strategy text, similarity text,
             repeats bigint)
    join json_to_recordset(%(setups)s::json) as s (setup integer, strategy text, model text, max_tokens integer)
         using (strategy),
         generate_series(%(first_repeat)s::integer, %(last_repeat)s::integer) as repeat
)

-- name: add_jobs
-- For a sweep that has none yet.
insert into jobs (position, sample, prompt, answer_key, sweep_id, generation, setup, repeat, max_tokens, model,
                  similarity)
select position, sample, prompt, answer_key, %(sweep)s, %(generation)s, setup, repeat, max_tokens, model, similarity
from wanted where to_run order by position;

-- name: merge_jobs
-- A stored job serves if its cap is the same, or lower and was not met. One that has no reply takes the higher cap.
-- A cap of 0 is none: the provider's own applied, and the reply's length says whether it fits the new one.
, matched as materialized (
    select w.*, j.id, j.replied
    from wanted w left join lateral (
        select id, state not in ('pending', 'queued', 'failed') as replied from jobs j
        where (j.sweep_id, j.prompt, j.setup, j.repeat) = (%(sweep)s, w.prompt, w.setup, w.repeat)
          and (j.max_tokens = w.max_tokens
               or not j.truncated and case when j.max_tokens = 0 then j.output_tokens <= w.max_tokens
                                           else w.max_tokens = 0 or j.max_tokens < w.max_tokens end)
        order by replied desc, j.max_tokens = w.max_tokens desc, j.max_tokens desc
        limit 1 for no key update
    ) as j on true
), adopted as (
    update jobs j
    set generation = %(generation)s, position = m.position, answer_key = m.answer_key,
        max_tokens = case when j.state in ('pending', 'queued', 'failed') then m.max_tokens else j.max_tokens end,
        state = case when j.state = 'done' and j.answer_key <> m.answer_key then 'replied' else j.state end,
        similarity = case when j.answer_key = m.answer_key then j.similarity else m.similarity end,
        sbert = case when j.answer_key = m.answer_key then j.sbert end,
        sts_roberta = case when j.answer_key = m.answer_key then j.sts_roberta end,
        rouge2 = case when j.answer_key = m.answer_key then j.rouge2 end
    from matched m
    where j.id = m.id and j.generation <> %(generation)s and (m.to_run or m.replied)
)
insert into jobs (position, sample, prompt, answer_key, sweep_id, generation, setup, repeat, max_tokens, model,
                  similarity)
select position, sample, prompt, answer_key, %(sweep)s, %(generation)s, setup, repeat, max_tokens, model, similarity
from matched where id is null and to_run order by position;

-- name: finish
-- A pilot that covers the whole sweep is none.
with counted as (
    select coalesce(sum(unreplied + unjudged + done + failed), 0)::bigint as jobs,
           coalesce(sum(unreplied), 0)::bigint as unreplied
    from tallies where sweep_id = %(sweep)s and generation = %(generation)s
)
update sweeps set enqueued = true, pilot = case when jobs < planned_jobs then pilot end
from counted where id = %(sweep)s
returning jobs, unreplied, state;
