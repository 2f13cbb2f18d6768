-- name: forget_unavailable_metrics
-- With other metrics, every reply is measured again.
delete from unavailable_metrics u using sweeps s
where u.sweep_id = s.id and s.name = %(name)s and s.spec::jsonb -> 'metrics' is distinct from %(spec)s::jsonb -> 'metrics';

-- name: renew_fingerprint
update sweeps set fingerprint = %(fingerprint)s where name = %(name)s and fingerprint = %(stored_as)s;

-- name: store_sweep
-- A changed fingerprint starts a generation, as does `renew`.
-- Enqueueing revives a cancelled sweep, and leaves a paused one paused.
insert into sweeps as s (name, fingerprint, planned_jobs, pilot, spec, seed, version, budget_usd,
                         prompts_fingerprint)
values (%(name)s, %(fingerprint)s, %(planned_jobs)s, %(pilot)s, %(spec)s, %(seed)s, %(version)s, %(budget_usd)s,
        %(prompts_fingerprint)s)
on conflict (name) do update
set generation = s.generation + (s.fingerprint <> excluded.fingerprint or %(renew)s)::integer,
    enqueued = s.enqueued and s.fingerprint = excluded.fingerprint and not %(renew)s,
    state = case when s.state = 'cancelled' then 'active' else s.state end,
    pilot = case when s.fingerprint = excluded.fingerprint then s.pilot else excluded.pilot end,
    fingerprint = excluded.fingerprint, planned_jobs = excluded.planned_jobs, spec = excluded.spec,
    seed = excluded.seed, version = excluded.version, budget_usd = excluded.budget_usd,
    prompts_fingerprint = excluded.prompts_fingerprint, updated_at = now()
returning id, generation, enqueued, exists (select from samples where sweep_id = s.id) as was_begun;

-- name: forget_searches
delete from adaptive_sweeps where sweep_id = %(sweep)s;

-- name: forgive_accounts
-- The user may have fixed a key, a model's id or a limit. A provider's quota is no fresher for an enqueue.
delete from parks where account = any(%(accounts)s) and kind <> 'quota';

-- name: clear_settings
with no_datasets as (delete from sweep_datasets where sweep_id = %(sweep)s),
     no_halts as (delete from halts where sweep_id = %(sweep)s)
delete from routes where sweep_id = %(sweep)s
returning model, account, input_price is null as unpriced;

-- name: price_replies
-- Those that were bought before their account had prices. A budget counts them too.
update jobs set cost_usd = (input_tokens * %(input_price)s::float8 + output_tokens * %(output_price)s::float8) / 1e6
where sweep_id = %(sweep)s and model = %(model)s and account = %(account)s and cost_usd is null;

-- name: store_route
insert into routes (sweep_id, model, account, provider_model, fallback, input_price, output_price, tariff, ceiling_usd,
                    capped, batch, tier_factors, may_bill, address, jobs_per_sample)
values (%(sweep)s, %(model)s, %(account)s, %(provider_model)s, %(fallback)s, %(input_price)s, %(output_price)s,
        %(tariff)s, %(ceiling_usd)s, %(capped)s, %(batch)s, %(tier_factors)s, %(may_bill)s, %(address)s, %(jobs_per_sample)s);

-- name: store_dataset
insert into sweep_datasets values (%(sweep)s, %(name)s, %(source)s, %(content_hash)s, %(kept_from)s);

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
