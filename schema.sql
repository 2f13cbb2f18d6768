-- The record of everything that infersweep asks and is told. Redis holds nothing that cannot be rebuilt from here.
-- The tables are internal. The views that docs/views.md lists are public.

create table schema_version (
    version integer not null,
    only_row boolean primary key default true check (only_row)
);
insert into schema_version values (1);


-- Stored data sets ---------------------------------------------------------------------------------------------------

create table datasets (
    name text primary key,
    created_at timestamptz not null default now(),
    updated_at timestamptz not null default now()
);

-- `key` is the id that files and sample ids use. `body` holds the title, text, k, variables, facts and questions.
-- An edit names the revision that it started from, so that it cannot overwrite another unseen.
create table contexts (
    id bigint generated always as identity primary key,
    dataset text not null references datasets on delete cascade,
    key text not null,
    body json not null,
    revision integer not null default 1,
    created_at timestamptz not null default now(),
    updated_at timestamptz not null default now(),
    unique (dataset, key)
);

-- With no row, the shipped defaults apply.
create table default_variables (
    variables json not null,
    revision integer not null default 1,
    updated_at timestamptz not null default now(),
    only_row boolean primary key default true check (only_row)
);


-- Sweeps -------------------------------------------------------------------------------------------------------------

-- Each enqueue of an edited sweep starts a generation and moves the jobs that it still wants into it.
-- Jobs left in older generations keep their replies, and are neither run nor counted.
create table sweeps (
    id integer generated always as identity primary key,
    name text not null unique,
    playground boolean not null default false,  -- one prompt that goes ahead of all sweeps, and is listed nowhere
    state text not null default 'active' check (state in ('active', 'paused', 'cancelled')),
    generation integer not null default 1,
    fingerprint text not null default '',       -- of everything that decides the jobs
    enqueued boolean not null default false,    -- every job of this generation is stored
    planned_jobs bigint not null default 0,     -- of the whole sweep, even under a pilot
    pilot integer,
    spec json not null,                         -- the sweep file as a mapping, with its accounts inline
    seed bigint not null default 0,
    version text not null default '',
    budget_usd double precision,
    call_ceiling_usd double precision,          -- the most that one call is expected to cost
    created_at timestamptz not null default now(),
    updated_at timestamptz not null default now()
);

create table sweep_datasets (
    sweep_id integer not null references sweeps on delete cascade,
    name text not null,
    source text not null,
    content_hash text not null,
    primary key (sweep_id, name)
);

-- The large tables below have no foreign keys: checking them would double the cost of storing a job.
-- One statement deletes a sweep from all of them.
create table samples (
    id bigint generated always as identity primary key,
    sweep_id integer not null,
    dataset text collate "C" not null,
    sample_id text collate "C" not null,
    k integer,
    kind text collate "C" not null check (kind in ('kinship', 'number', 'text', 'route')),
    expected text collate "C" not null,
    template text collate "C",
    name_set text collate "C",
    pair_id text collate "C",
    verdict text collate "C" not null,
    shortest_k integer,
    unique (sweep_id, dataset, sample_id)
);

-- Text stays out of the rows that views scan. `detail` holds query, facts, genders, possible, chain and proof.
create table sample_texts (
    sample bigint primary key,
    story text not null,
    question text not null,
    truth text not null,
    detail json not null,
    people text[]                               -- for the scorer: who is asked about (a, b), and a's gender
);

-- `messages` is a list of {role, content}.
create table prompts (
    id bigint generated always as identity primary key,
    sample bigint not null,
    digest uuid not null,
    messages json not null,
    unique (sample, digest)
);

-- A model asked in one way. `params` leaves out max_tokens, which each job holds for itself.
create table setups (
    id integer generated always as identity primary key,
    sweep_id integer not null references sweeps on delete cascade,
    model text collate "C" not null,
    strategy text collate "C" not null,
    style text not null check (style in ('direct', 'cot', 'pot')),
    params jsonb not null,
    unique (sweep_id, model, strategy, style, params)
);

-- pending -> queued -> done, or by way of replied -> judging where a program must run or the label has changed.
create table jobs (
    id bigint generated always as identity primary key,
    position bigint not null,                   -- the order of work, which interleaves the sweep
    sample bigint not null,
    prompt bigint not null,
    answer_key bigint not null,                 -- a digest of what the reply is judged against
    batch bigint,
    cost_usd double precision,
    sweep_id integer not null,
    generation integer not null,
    setup integer not null,
    repeat integer not null,                    -- from 0
    max_tokens integer not null,                -- 0 where it is not set
    latency_ms real,
    input_tokens integer,
    output_tokens integer,                      -- reasoning included
    reasoning_tokens integer,
    sbert real,
    sts_roberta real,
    rouge2 real,
    attempts smallint not null default 0,
    crashes smallint not null default 0,        -- workers that died while they held this job
    truncated boolean not null default false,   -- the reply met the token limit, whatever its outcome
    reversed boolean not null default false,    -- the reply names the two people the other way round
    model text collate "C" not null,
    state text collate "C" not null default 'pending'
        check (state in ('pending', 'queued', 'replied', 'judging', 'done', 'failed')),
    similarity text collate "C" check (similarity in ('pending', 'queued', 'done')),
    outcome text collate "C" check (outcome in ('exact', 'relational', 'wrong', 'no_answer', 'truncated', 'refused',
                                                'no_program', 'program_error', 'program_timeout')),
    extracted text collate "C",
    account text collate "C",
    provider_model text collate "C",
    error text,                                 -- why the job failed
    constraint done_jobs_have_an_outcome check (state <> 'done' or outcome is not null),
    constraint failed_jobs_have_a_reason check (state <> 'failed' or (error is not null and outcome is null))
);
create unique index jobs_identity on jobs (sweep_id, prompt, setup, repeat, max_tokens);
create index jobs_to_call on jobs (sweep_id, generation, model, position) where state = 'pending' and crashes < 2;
create index jobs_under_suspicion on jobs (position) where state = 'pending' and crashes >= 2;
create index jobs_to_judge on jobs (sweep_id, generation, id) where state = 'replied';
create index jobs_to_measure on jobs (sweep_id, generation, id) where state = 'done' and similarity = 'pending';

create table replies (
    job bigint primary key,
    received_at timestamptz not null default now(),
    refused boolean not null default false,
    finish_reason text,
    response text not null,
    reasoning text,
    served_model text                           -- what the reply calls its model, such as a dated snapshot
);

create table program_runs (
    job bigint primary key,
    run_ms real,
    timeout_s real,
    status text not null check (status in ('ok', 'error', 'timeout')),
    program text not null,
    result text,
    output text not null,
    error text
);

-- Each pair of texts is measured once by each model.
create table similarity_cache (
    digest uuid primary key,
    value real not null
);

create table unavailable_metrics (
    sweep_id integer not null references sweeps on delete cascade,
    metric text not null,
    reason text not null,
    primary key (sweep_id, metric)
);


-- Accounts and dispatch ----------------------------------------------------------------------------------------------

-- `config` holds the provider, address, limits and the names of the key variables; never a key.
create table accounts (
    name text primary key,
    config jsonb not null,
    concurrency integer not null,               -- as given, or else as derived
    day_zone text not null,
    busy_at timestamptz,                        -- when a worker last had calls to make; limits restart from it
    updated_at timestamptz not null default now()
);

-- Which account may answer for which of a sweep's models. Prices are dollars a million tokens.
create table routes (
    sweep_id integer not null references sweeps on delete cascade,
    model text not null,
    account text not null references accounts,
    provider_model text not null,
    fallback boolean not null,
    input_price double precision,
    output_price double precision,
    primary key (sweep_id, model, account)
);

-- An account, or one of its models, that is not to be called. Once `until` has passed, one job probes it, and a reply
-- deletes the row. With no `until` it waits for `resume` or an enqueue.
create table parks (
    account text not null references accounts,
    provider_model text not null,               -- '' for the whole account
    kind text not null check (kind in ('quota', 'daily_limit', 'down', 'bad_key', 'bad_model')),
    reason text not null,
    until timestamptz,
    probes integer not null default 0,
    primary key (account, provider_model)
);

-- A model whose every prompt is rejected.
create table halts (
    sweep_id integer not null references sweeps on delete cascade,
    model text not null,
    reason text not null,
    primary key (sweep_id, model)
);

-- Under a daily limit, calls are added before they are made, so a crash can only overcount.
create table daily_usage (
    account text not null,
    day date not null,                          -- in the provider's time zone
    provider_model text not null,
    requests bigint not null,
    tokens bigint not null,
    primary key (account, day, provider_model)
);

-- The last minute's calls, in steps of five seconds. Only for display: Redis enforces the minute's limits.
create table recent_usage (
    account text not null,
    since timestamptz not null,
    requests bigint not null,
    tokens bigint not null,
    primary key (account, since)
);

create table workers (
    id text primary key,
    accounts text[] not null,
    only_sweep integer,                         -- the worker that `run` starts buys answers for no other sweep
    draining boolean not null,
    sandbox_error text,
    seen_at timestamptz not null default now()
);

-- A worker's share of an account's (or one model's) concurrency. Here, not in Redis, so that it outlives Redis.
create table leases (
    account text not null,
    provider_model text not null,               -- '' for the whole account
    worker text not null,
    demand integer not null,
    in_flight integer not null,
    held integer not null,
    expires_at timestamptz not null,
    primary key (account, provider_model, worker)
);

-- Jobs on their way. A message names a batch; the first worker to claim it has it, so a second delivery is harmless.
create table batches (
    id bigint generated always as identity primary key,
    stage text not null check (stage in ('call', 'judge', 'similarity')),
    queue text not null,
    sweep_id integer not null,
    generation integer not null,
    model text,
    account text,
    provider_model text,
    jobs bigint[] not null,
    remaining integer not null,
    probe boolean not null default false,       -- tries an account whose park has run out
    suspect boolean not null default false,     -- holds jobs that may be what kills workers
    recalled boolean not null default false,    -- its worker is to hand back whatever it has not begun
    worker text,
    claimed_at timestamptz
);

-- Progress, as changes that a trigger appends and the feeder folds together: writers never wait for each other,
-- and readers never scan jobs.
create table tallies (
    sweep_id integer not null,
    generation integer not null,
    model text not null,
    unreplied bigint not null,
    unjudged bigint not null,
    done bigint not null,
    failed bigint not null,
    truncated bigint not null,
    unmeasured bigint not null,
    cost_usd double precision not null
);

-- Replies a second, lately.
create table paces (
    sweep_id integer not null,
    model text not null,
    jobs_per_s double precision not null,
    measured_at timestamptz not null default now(),
    primary key (sweep_id, model)
);

create function tally_jobs() returns trigger language plpgsql as $$
begin
    if tg_op = 'INSERT' then
        insert into tallies
        select sweep_id, generation, model, count(*) filter (where state in ('pending', 'queued')),
               count(*) filter (where state in ('replied', 'judging')), count(*) filter (where state = 'done'),
               count(*) filter (where state = 'failed'), count(*) filter (where truncated),
               count(*) filter (where state = 'done' and similarity <> 'done'), coalesce(sum(cost_usd), 0)
        from new_jobs group by 1, 2, 3;
        return null;
    end if;
    insert into tallies
    select * from (
        select sweep_id, generation, model,
               sum(sign * (state in ('pending', 'queued'))::integer) as unreplied,
               sum(sign * (state in ('replied', 'judging'))::integer) as unjudged,
               sum(sign * (state = 'done')::integer) as done,
               sum(sign * (state = 'failed')::integer) as failed,
               sum(sign * truncated::integer) as truncated,
               sum(sign * (state = 'done' and coalesce(similarity, 'done') <> 'done')::integer) as unmeasured,
               coalesce(sum(sign * cost_usd), 0)
        from (select 1 as sign, sweep_id, generation, model, state, truncated, similarity, cost_usd from new_jobs
              union all
              select -1, sweep_id, generation, model, state, truncated, similarity, cost_usd from old_jobs) as changes
        group by 1, 2, 3
    ) as sums
    where (unreplied, unjudged, done, failed, truncated, unmeasured) <> (0, 0, 0, 0, 0, 0);
    return null;
end $$;

create trigger tally_new_jobs after insert on jobs referencing new table as new_jobs
    for each statement execute function tally_jobs();
create trigger tally_changed_jobs after update on jobs referencing old table as old_jobs new table as new_jobs
    for each statement execute function tally_jobs();

-- Renews a worker's lease and returns its share: the max-min fair one, less what others have yet to give back.
-- `holding` is the most that the worker may have in flight until it hears the answer.
create function renew_lease(the_account text, the_model text, the_worker text, the_limit integer,
                            its_demand integer, its_in_flight integer, holding integer, lasts interval)
returns integer language plpgsql as $$
declare
    rival record;
    unshared integer := the_limit;
    unheld integer := the_limit;
    portion integer;
    share integer := 0;
begin
    perform pg_advisory_xact_lock(hashtextextended('lease ' || the_account, 0));
    update accounts set busy_at = now()
    where name = the_account and its_demand > 0 and (busy_at is null or busy_at < now() - interval '1 s');
    delete from leases
    where account = the_account and provider_model = the_model
      and (worker = the_worker or expires_at < now() and pg_postmaster_start_time() < now() - interval '3 s');
    -- Odd slots go to the last in this order, which changes every few seconds so that no worker starves.
    for rival in
        select *, count(*) over () - row_number() over ranking + 1 as still_to_serve
        from (select worker, demand, held from leases where account = the_account and provider_model = the_model
              union all select the_worker, its_demand, 0) as everyone
        window ranking as (order by least(demand, the_limit), md5(worker || floor(extract(epoch from now()) / 5)))
        order by still_to_serve desc
    loop
        portion := least(rival.demand, unshared / rival.still_to_serve);
        unshared := unshared - portion;
        unheld := unheld - rival.held;
        if rival.worker = the_worker then share := portion; end if;
    end loop;
    share := greatest(0, least(share, unheld));
    insert into leases
    select the_account, the_model, the_worker, its_demand, its_in_flight, greatest(share, holding), now() + lasts
    where its_demand > 0 or holding > 0;
    return share;
end $$;

-- Counts as many of these calls as the day's limits allow, in order, and returns how many. A null limit is none.
create function take_daily(the_account text, the_model text, the_day date, call_tokens bigint[],
                           account_rpd bigint, account_tpd bigint, model_rpd bigint, model_tpd bigint)
returns integer language plpgsql as $$
declare
    requests_left bigint;
    tokens_left bigint;
    taken integer;
    taken_tokens bigint;
begin
    perform pg_advisory_xact_lock(hashtextextended('daily ' || the_account, 0));
    select least(account_rpd - coalesce(sum(requests), 0),
                 model_rpd - coalesce(sum(requests) filter (where provider_model = the_model), 0)),
           least(account_tpd - coalesce(sum(tokens), 0),
                 model_tpd - coalesce(sum(tokens) filter (where provider_model = the_model), 0))
    into requests_left, tokens_left from daily_usage where account = the_account and day = the_day;
    select count(*), coalesce(max(running), 0) into taken, taken_tokens
    from (select n, sum(tokens) over (order by n) as running
          from unnest(call_tokens) with ordinality as calls (tokens, n)) as sums
    where (n > requests_left) is not true and (running > tokens_left) is not true;
    insert into daily_usage values (the_account, the_day, the_model, taken, taken_tokens)
    on conflict (account, day, provider_model) do update
    set requests = daily_usage.requests + taken, tokens = daily_usage.tokens + taken_tokens;
    return taken;
end $$;

-- Jobs by state for each sweep and model. Reading it costs the same whatever the sweep's size.
-- `spent_usd` includes jobs that an edit dropped, and only accounts that give prices.
create view sweep_progress as
select s.name as sweep, s.state, t.model,
       coalesce(sum(unreplied + unjudged + done + failed) filter (where live), 0)::bigint as total,
       coalesce(sum(unreplied) filter (where live), 0)::bigint as unreplied,
       coalesce(sum(unjudged) filter (where live), 0)::bigint as unjudged,
       coalesce(sum(done) filter (where live), 0)::bigint as done,
       coalesce(sum(failed) filter (where live), 0)::bigint as failed,
       coalesce(sum(truncated) filter (where live), 0)::bigint as truncated,
       coalesce(sum(unmeasured) filter (where live), 0)::bigint as unmeasured,
       sum(cost_usd) as spent_usd,
       (select jobs_per_s from paces p
        where p.sweep_id = s.id and p.model = t.model and measured_at > now() - interval '10 s') as jobs_per_s
from sweeps s join tallies t on t.sweep_id = s.id, lateral (select t.generation = s.generation as live) as generation
where not s.playground
group by s.id, t.model
having sum(unreplied + unjudged + done + failed) filter (where live) > 0;

-- Each account's state and its usage against its limits. `state` is `ready`, `no_worker`, or why it is parked:
-- `quota`, `daily_limit`, `down`, `bad_key` or `bad_model`. Where only some models are parked, it stays `ready`.
create view account_status as
select a.name as account, a.config ->> 'provider' as provider,
       coalesce(park.kind, case when crew.workers = 0 then 'no_worker' else 'ready' end) as state,
       park.reason, park.until as parked_until,
       array(select provider_model from parks p
             where p.account = a.name and provider_model <> '' and (until > now()) is not false
             order by 1) as parked_models,
       crew.workers,
       (select coalesce(sum(in_flight), 0) from leases l
        where l.account = a.name and provider_model = '' and expires_at > now()) as in_flight,
       a.concurrency,
       last_minute.requests as requests_last_minute, (a.config #>> '{limits,rpm}')::bigint as rpm,
       last_minute.tokens as tokens_last_minute, (a.config #>> '{limits,tpm}')::bigint as tpm,
       today.requests as requests_today, (a.config #>> '{limits,rpd}')::bigint as rpd,
       today.tokens as tokens_today, (a.config #>> '{limits,tpd}')::bigint as tpd,
       ((now() at time zone a.day_zone)::date + 1)::timestamp at time zone a.day_zone as day_resets_at
from accounts a
cross join lateral (select count(*) as workers from workers w
                    where a.name = any(w.accounts) and seen_at > now() - interval '10 s') as crew
cross join lateral (select coalesce(sum(requests), 0)::bigint as requests, coalesce(sum(tokens), 0)::bigint as tokens
                    from recent_usage u where u.account = a.name and since > now() - interval '60 s') as last_minute
cross join lateral (select coalesce(sum(requests), 0)::bigint as requests, coalesce(sum(tokens), 0)::bigint as tokens
                    from daily_usage u
                    where u.account = a.name and day = (now() at time zone a.day_zone)::date) as today
left join lateral (
    select * from parks p
    where p.account = a.name and (until > now()) is not false
      and (p.provider_model = '' or not exists (
          select from routes r
          where r.account = a.name and not exists (
              select from parks q
              where (q.account, q.provider_model) = (r.account, r.provider_model) and (q.until > now()) is not false)))
    order by p.provider_model <> '', until limit 1
) as park on true;

-- Puts a batch's jobs back where they were before it, and returns how many. Jobs that have moved on are left alone.
create function release_jobs(the_batch bigint, ids bigint[], crashed boolean) returns bigint language sql as $$
    with released as (
        update jobs
        set batch = null,
            crashes = crashes + (crashed and state = 'queued')::integer,
            state = case state when 'queued' then 'pending' when 'judging' then 'replied' else state end,
            similarity = case similarity when 'queued' then 'pending' else similarity end
        where id = any(ids) and batch = the_batch
        returning id
    )
    select count(*) from released;
$$;
