-- The record of everything that infersweep asks and is told. Redis holds nothing that cannot be rebuilt from here.
-- The tables are internal. The views that docs/views.md lists are public.
-- Tables and indexes come first. A change to them also goes in orchestrator/store/migrations/N.sql.

create table schema_version (
    version integer not null,
    only_row boolean primary key default true check (only_row)
);
insert into schema_version values (3);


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
    prompts_fingerprint text,                   -- lets `plan` read these prompts instead of rendering the same again
    enqueued boolean not null default false,    -- every job of this generation is stored
    planned_jobs bigint not null default 0,     -- of the whole sweep, even under a pilot
    pilot integer,
    spec json not null,                         -- the sweep file as a mapping, with its accounts inline
    seed bigint not null default 0,
    version text not null default '',
    budget_usd double precision,
    created_at timestamptz not null default now(),
    updated_at timestamptz not null default now(),
    run_of text                                 -- the name that it had until a fresh run took it
);
create index playground_prompts on sweeps (created_at) where playground;

create table sweep_datasets (
    sweep_id integer not null references sweeps on delete cascade,
    name text not null,
    source text not null,
    content_hash text not null,
    kept_from integer,                          -- the generation whose prompts it keeps, where today's would differ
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
    kind text collate "C" not null,
    expected text collate "C" not null,
    template text collate "C",
    name_set text collate "C",
    pair_id text collate "C",
    verdict text collate "C" not null,
    shortest_k integer,
    closed boolean not null default false,      -- its kind's labels are a fixed set, so results can be split by label
    cluster text collate "C",                   -- shared by samples that are not independent
    facets jsonb,                               -- names and values to split results by; null where it has none
    chance float8,                              -- of a guess, where that is its baseline, as for multiple choice
    unique (sweep_id, dataset, sample_id)
);
create index samples_with_facets on samples (sweep_id) where facets is not null;
create index samples_with_wildcard_names on samples (sweep_id) where name_set = 'wildcard';

-- Text stays out of the rows that views scan. `detail` holds query, facts, genders, possible, chain and proof.
create table sample_texts (
    sample bigint primary key,
    story text not null,
    question text not null,
    truth text not null,
    detail json not null,
    given json                                  -- what its kind needs to judge a reply; null where that is nothing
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
-- The key `model` in it marks a setup that was set aside, because its model's name now points at another provider id.
create table setups (
    id integer generated always as identity primary key,
    sweep_id integer not null references sweeps on delete cascade,
    model text collate "C" not null,
    strategy text collate "C" not null,
    style text not null check (style in ('direct', 'cot', 'pot', 'free')),
    params jsonb not null
);
create unique index setups_identity on setups (sweep_id, model, strategy, style, md5(params::text));

-- pending -> queued -> done, or by way of replied -> judging where a program or a plug-in must run, or the label has
-- changed. A failed job has no answer. An unscored one has, but the scorer raised an error; totals count it as failed.
create table jobs (
    id bigint generated always as identity primary key,
    position bigint not null,                   -- the order of work, which interleaves the sweep
    sample bigint not null,
    prompt bigint not null,
    answer_key bigint not null,                 -- a digest of what the reply is judged against
    group_id bigint,                            -- the id of its job group, or of its provider batch
    cost_usd double precision,                  -- of all its calls, a cut one that was asked again among them
    sweep_id integer not null,
    generation integer not null,
    setup integer not null,
    repeat integer not null,                    -- from 0
    max_tokens integer not null,                -- 0 where it is not set, and -1 for `auto`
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
        check (state in ('pending', 'queued', 'replied', 'judging', 'done', 'failed', 'unscored')),
    similarity text collate "C" check (similarity in ('pending', 'queued', 'done')),
    outcome text collate "C" check (outcome in ('exact', 'relational', 'wrong', 'no_answer', 'truncated', 'refused',
                                                'no_program', 'program_error', 'program_timeout')),
    extracted text collate "C",
    account text collate "C",
    provider_model text collate "C",
    error text,                                 -- why the job failed, or is unscored
    scorer smallint not null default 1,         -- the version of the scorer that gave the outcome
    -- What ended a truncated reply: our max_tokens, the most that the model may write, or its context window.
    cut_by text collate "C" check (cut_by in ('max_tokens', 'output_limit', 'context')),
    -- Why a failed job has no answer of the model's: its prompt did not fit, or the provider's filter stopped it.
    failure text collate "C" check (failure in ('overflow', 'filtered')),
    next_cap integer,                           -- under `auto`, the least to ask for, since a reply was cut
    address text collate "C",                   -- of the server that answered, as in `routes`; null if it is unknown
    backend text collate "C",                   -- where a router says that it sent the call
    constraint done_jobs_have_an_outcome check (state <> 'done' or outcome is not null),
    constraint failed_jobs_have_a_reason check (
        state not in ('failed', 'unscored') or (error is not null and outcome is null))
);
create unique index jobs_identity on jobs (sweep_id, prompt, setup, repeat, max_tokens);
create index jobs_to_call on jobs (sweep_id, generation, model, position) where state = 'pending' and crashes < 2;
create index jobs_under_suspicion on jobs (position) where state = 'pending' and crashes >= 2;
create index jobs_to_judge on jobs (sweep_id, generation, id) where state = 'replied';
create index jobs_unscored on jobs (sweep_id, generation) where state = 'unscored';
create index jobs_to_measure on jobs (sweep_id, generation, id) where state = 'done' and similarity = 'pending';
create index jobs_repeated on jobs (sweep_id) where repeat = 1;

create table replies (
    job bigint primary key,
    received_at timestamptz not null default now(),
    refused boolean not null default false,
    finish_reason text,
    response text not null,
    reasoning text,
    served_model text,                          -- what the reply calls its model, such as a dated snapshot
    reused_from text,                           -- the name of the sweep that bought it, which may be gone
    imported_from text,                         -- the name of the file that brought it
    first_cost_usd double precision,            -- what it cost there; this sweep spent nothing on it
    their_correct boolean                       -- the verdict of the tool that it was imported from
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

-- Each model's place in the order of first use. It gives the model's colour, and outlives its sweeps.
create table model_numbers (
    model text collate "C" primary key,
    number integer generated always as identity
);

-- What a user has changed by hand. `jobs.outcome` and `samples.expected` hold the corrected `value`.
create table corrections (
    id integer generated always as identity primary key,
    sweep_id integer not null references sweeps on delete cascade,
    action text not null check (action in ('score', 'label', 'exclude')),
    sample bigint not null,
    job bigint unique,
    value text,
    original text,                              -- the scorer's outcome, or the data set's label
    note text not null,
    created_at timestamptz not null default now(),
    constraint scores_belong_to_jobs check ((action = 'score') = (job is not null))
);
create unique index corrections_of_samples on corrections (sweep_id, action, sample) where job is null;


-- Adaptive sweeps ----------------------------------------------------------------------------------------------------

-- The current generation of a sweep with `until`. A pilot has no row, and runs as any pilot does.
-- Jobs that no round has released are in the negative of that generation, so they are neither run nor counted.
create table adaptive_sweeps (
    sweep_id integer primary key references sweeps on delete cascade,
    rule text not null,
    target float8 not null,
    pools_k boolean not null,                   -- otherwise each k stops apart
    chances json not null default '{}',         -- what guessing scores, by data set
    templates json not null default '{}',       -- of its strategies, for the prompts that a worker makes
    problem text,                               -- why the last decision could not be made
    finds_horizons boolean not null default false,
    thresholds json not null default '{}',      -- of horizons, by data set. Where one is missing, its chance gives it.
    most_calls bigint                           -- of one search, where the rule has a cap
);

-- The seeded order of the samples that are stored. `k` is -1 where the order runs through every k, or there is none.
create table sample_places (
    sweep_id integer not null references adaptive_sweeps on delete cascade,
    dataset text collate "C" not null,
    k integer not null,
    place integer not null,
    sample_id text collate "C" not null,
    primary key (sweep_id, dataset, k, place)
);

-- What the rule decides on together, such as one model's values of k. The three lists have an item for each stream.
create table searches (
    sweep_id integer not null references adaptive_sweeps on delete cascade,
    number integer not null,
    dataset text collate "C" not null,
    streams json not null,
    setups integer[] not null,
    lengths integer[] not null,                 -- the jobs that have been released
    round integer not null default 0,
    awaited bigint[] not null default '{}',     -- the jobs of this round
    stopped boolean not null default false,
    goal json not null default '{}',            -- the fields of Goal that are its own
    rest json,                                  -- the `calls` that are likely after this round, and `usd_each`
    primary key (sweep_id, number)
);
create index searches_open on searches (sweep_id) where not stopped;

-- What the rule made of each round, and how many jobs it then released in all. Round 0 is before any call.
create table decisions (
    sweep_id integer not null,
    search integer not null,
    round integer not null,
    lengths integer[] not null,
    findings json not null,
    primary key (sweep_id, search, round),
    foreign key (sweep_id, search) references searches on delete cascade
);

-- Where each search for a horizon stood when its database left schema 2. That release chose other k, so after an edit
-- its rounds cannot be replayed, and the search goes on from here.
create table earlier_searches (
    sweep_id integer not null references sweeps on delete cascade,
    model text not null,
    dataset text not null,
    strategy text not null,
    streams json not null,
    lengths integer[] not null,
    target float8 not null,
    max_calls integer,
    stopped text,
    primary key (sweep_id, model, dataset, strategy)
);

-- A job that had ended was retried or scored anew, so the rule must look again. A trigger appends the rows.
create table changed_scores (
    sweep_id integer not null references adaptive_sweeps on delete cascade
);


-- Horizons -----------------------------------------------------------------------------------------------------------

-- What orchestrator/stats/horizon.py has fitted, for the view `horizons`.
create table horizon_fits (
    sweep_id integer not null references sweeps on delete cascade,
    model text not null,
    dataset text not null,
    strategy text not null,
    horizon float8,
    ci_low float8,
    ci_high float8,
    bound text,
    k_min integer not null,
    k_max integer not null,
    calls bigint not null,
    chance float8 not null,
    threshold float8 not null,
    truncated_share float8 not null,
    truncated boolean not null,
    dips_at integer,
    recovers_at integer,
    ended_by text,
    thought boolean not null,
    primary key (sweep_id, model, dataset, strategy)
);

-- A note for each change since a sweep's horizons were fitted. Triggers append them, so writers never wait.
create table stale_horizons (
    sweep_id integer not null
);
create index stale_horizons_of_a_sweep on stale_horizons (sweep_id);

-- A check is a sweep of one model, with this row once it has ended. `reference` names a sweep, or a bundle's.
create table checks (
    sweep_id integer primary key references sweeps on delete cascade,
    reference text not null,
    model text not null,
    verdict text not null check (verdict in ('same', 'changed', 'better', 'worse', 'undecided')),
    calls integer not null,
    difference float8,                          -- in accuracy, less the reference's; null with too few replies
    ci_low float8,
    ci_high float8,
    se float8,
    margin float8 not null,
    changes text[] not null,                    -- what else differs, such as the length of replies
    checked_at timestamptz not null default now()
);

-- The runs and checks of one name, as `trend` last found them. Metrics and dashboards read no jobs for them.
create table trend_points (
    sweep_id integer not null references sweeps on delete cascade,
    name text not null,
    kind text not null check (kind in ('run', 'check')),
    at timestamptz not null,
    model text not null,
    dataset text,
    strategy text,
    measure text not null check (measure in ('accuracy', 'horizon', 'difference')),
    value float8,
    ci_low float8,
    ci_high float8,
    calls bigint not null,
    partial boolean not null,
    served_as text[] not null,
    verdict text,
    change text check (change in ('better', 'worse')),  -- one that began here
    found_at timestamptz,                       -- the time of the run that showed it
    design text not null,                       -- of its samples. Runs are compared only while it stays the same.
    read_from text not null                     -- its counts of replies and scores, to tell when to read it again
);
create index trend_points_of_names on trend_points (name);


-- Accounts and dispatch ----------------------------------------------------------------------------------------------

-- `config` holds the provider, address, limits and the names of the key variables; never a key.
create table accounts (
    name text primary key,
    config jsonb not null,
    concurrency integer not null,               -- as given, or else as derived
    day_zone text not null,
    busy_at timestamptz,                        -- when a worker last had calls to make; limits restart from it
    updated_at timestamptz not null default now(),
    label text not null                         -- its name in files. A second account of that name is stored as NAME~2.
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
    tariff json,                                -- with cached tokens and tiers, of which those two are the first
    ceiling_usd double precision,               -- the most that one call is expected to cost
    capped boolean not null default false,      -- by max_tokens; otherwise the ceiling is a guess
    batch boolean not null default false,       -- through the provider's batch API, whose prices these then are
    tier_factors json not null default '{}',    -- what each service tier multiplies the tariff by
    may_bill boolean not null default true,     -- it has a key or a price
    address text,                               -- see `Account.server`
    jobs_per_sample bigint not null default 1,  -- of its model; a budget ends on a whole sample
    primary key (sweep_id, model, account)
);

-- Calls that may have been billed, though no reply was stored. Those made with no known price add no estimate.
create table lost_calls (
    sweep_id integer not null references sweeps on delete cascade,
    model text not null,
    account text not null,
    cause text not null check (cause in ('provider', 'worker')),
    calls bigint not null,
    unpriced bigint not null,
    estimate_usd double precision not null,
    primary key (sweep_id, model, account, cause)
);

-- An account, or one of its models, that is not to be called. Once `until` has passed, one job probes it, and a reply
-- deletes the row. With no `until` it waits for `resume` or an enqueue.
create table parks (
    account text not null references accounts,
    provider_model text not null,               -- '' for the whole account
    kind text not null check (kind in ('quota', 'daily_limit', 'down', 'bad_key', 'bad_model', 'refused')),
    reason text not null,
    until timestamptz,
    probes integer not null default 0,
    parked_at timestamptz not null default now(),
    primary key (account, provider_model)
);

-- A route that is closed until the user acts: it rejects every prompt, or its account now leads to another server.
create table halts (
    sweep_id integer not null references sweeps on delete cascade,
    model text not null,
    account text not null,
    reason text not null,
    primary key (sweep_id, model, account)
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
    redis_error text,
    seen_at timestamptz not null default now(),
    started_at timestamptz not null default now(),
    store_error text,                           -- why it cannot store replies
    trip_s real not null default 0,             -- a round trip to Postgres or Redis, whichever is further
    calling integer[] not null default '{}',    -- sweeps for which it has calls in flight
    late_groups bigint[] not null default '{}', -- with jobs that have long waited for their first call
    holds json not null default '[]'            -- see Hold in snapshot.py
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

-- Jobs on their way. A message names a group; the first worker to claim it has it, so a second delivery is harmless.
create table job_groups (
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
    claimed_at timestamptz,
    funded_usd double precision                 -- what a budget has set aside for each of its calls
);

-- Jobs handed to a provider's batch API. A row outlives its worker, and its sweep too until the provider has been told.
-- planned -> creating -> submitted -> collecting -> closed. From `creating` on, the batch may exist at the provider.
create table provider_batches (
    id bigint primary key,                      -- from the sequence of `job_groups`: `jobs.group_id` names either
    token text not null,                        -- random; sent with the batch, so that it can be found again
    sweep_id integer not null,
    generation integer not null,                -- the one for which `wanted` was counted
    model text not null,
    account text not null,
    provider_model text not null,
    config jsonb not null,                      -- the account's, as it was then
    tariff json,
    state text not null default 'planned'
        check (state in ('planned', 'creating', 'submitted', 'collecting', 'closed')),
    lines integer not null,
    remaining integer not null,                 -- lines that are not yet settled
    wanted integer not null,                    -- those of them whose job no edit has dropped
    replies integer not null default 0,
    tokens bigint not null,                     -- of input, on the high side
    key_mark text,                              -- a few bits of a salted digest, to tell which key sent it
    token_field text,                           -- the name under which max_tokens was sent
    file_id text,
    newest_before float8,                       -- the provider's time of its latest batch before this one
    not_ours text[] not null default '{}',      -- batches at the provider that are known to be other ones
    has_candidate boolean not null default false,   -- a batch there may be this one, which its results will show
    remote_id text,
    remote_status text,
    finished integer not null default 0,
    accepted boolean not null default false,    -- it has passed the provider's validation
    cancel_sent boolean not null default false,
    problem text,
    stuck boolean not null default false,       -- the problem lasts until the user acts
    give_up boolean not null default false,     -- the user allows it, if the batch is still stuck
    troubles integer not null default 0,        -- steps in a row that failed
    worker text,                                -- only during a step
    hurry boolean not null default false,       -- the user has acted, and no step has followed yet
    next_step_at timestamptz default now(),     -- null during a step
    created_at timestamptz not null default now(),
    sent_at timestamptz
);
create index provider_batches_open on provider_batches (id) where state <> 'closed';
create index provider_batches_of_sweep on provider_batches (sweep_id);

-- Settling a line deletes its row, so a result that is read twice counts once.
create table provider_batch_lines (
    batch bigint not null,
    job bigint not null,
    max_tokens integer not null,                -- as sent; an edit may since have raised the job's
    tokens integer not null,
    primary key (batch, job)
);

-- What refused batches have taught.
create table batch_lessons (
    account text not null,
    provider_model text not null,
    queued_tokens bigint,
    holds_until timestamptz,                    -- of that limit, which may be a guess, or be raised
    token_field text,
    primary key (account, provider_model)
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
    truncated bigint not null,                  -- by our own max_tokens
    unmeasured bigint not null,
    cost_usd double precision not null,
    changed_at timestamptz not null default now(),
    folded boolean not null default false
);
create index tallies_of_a_sweep on tallies (sweep_id, generation, model);
create index tallies_to_fold on tallies (sweep_id, generation, model) where not folded;
create index tallies_with_work on tallies (sweep_id, generation)
    where generation > 0 and (unreplied <> 0 or unjudged <> 0 or unmeasured <> 0);

-- Replies a second, lately.
create table paces (
    sweep_id integer not null,
    model text not null,
    jobs_per_s double precision not null,
    measured_at timestamptz not null default now(),
    primary key (sweep_id, model)
);


-- Functions, triggers and views ======================================================================================
-- Every migration ends by running all that follows the line above, so each statement here must be repeatable.
-- `create or replace` keeps grants, and users' own views on ours. It can add a column only at the end of a view,
-- and cannot change a function's arguments or result: for that, the migration drops the old function first.

create or replace function tally_jobs() returns trigger language plpgsql as $$
begin
    if tg_op = 'INSERT' then
        insert into tallies
        select sweep_id, generation, model, count(*) filter (where state in ('pending', 'queued')),
               count(*) filter (where state in ('replied', 'judging')), count(*) filter (where state = 'done'),
               count(*) filter (where state in ('failed', 'unscored')),
               count(*) filter (where truncated and coalesce(cut_by, 'max_tokens') = 'max_tokens'),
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
               sum(sign * (state in ('failed', 'unscored'))::integer) as failed,
               sum(sign * (truncated and coalesce(cut_by, 'max_tokens') = 'max_tokens')::integer) as truncated,
               sum(sign * (state = 'done' and coalesce(similarity, 'done') <> 'done')::integer) as unmeasured,
               coalesce(sum(sign * cost_usd), 0) as cost_usd
        from (select 1 as sign, sweep_id, generation, model, state, truncated, cut_by, similarity, cost_usd
              from new_jobs
              union all
              select -1, sweep_id, generation, model, state, truncated, cut_by, similarity, cost_usd
              from old_jobs) as changes
        group by 1, 2, 3
    ) as sums
    where (unreplied, unjudged, done, failed, truncated, unmeasured) <> (0, 0, 0, 0, 0, 0) or abs(cost_usd) > 1e-12;
    return null;
end $$;

create or replace trigger tally_new_jobs after insert on jobs referencing new table as new_jobs
    for each statement execute function tally_jobs();
create or replace trigger tally_changed_jobs after update on jobs
    referencing old table as old_jobs new table as new_jobs
    for each statement execute function tally_jobs();

create or replace function note_changed_score() returns trigger language plpgsql as $$
begin
    -- An imported sweep has no route, and no reserve that its rule could draw on.
    insert into changed_scores select sweep_id from adaptive_sweeps
    where sweep_id = new.sweep_id and exists (select from routes where sweep_id = new.sweep_id) for key share;
    return null;
end $$;

create or replace trigger note_changed_scores after update of state, outcome on jobs for each row
    when (old.state in ('done', 'failed', 'unscored')
          and (old.state, old.outcome) is distinct from (new.state, new.outcome))
    execute function note_changed_score();

create or replace function note_stale_horizons() returns trigger language plpgsql as $$
begin
    if tg_table_name = 'sweeps' then
        insert into stale_horizons values (new.id);
    elsif tg_table_name <> 'jobs' then
        insert into stale_horizons values (coalesce(new.sweep_id, old.sweep_id));
    elsif tg_op = 'INSERT' then
        insert into stale_horizons select distinct sweep_id from new_jobs where state in ('done', 'failed');
    else
        insert into stale_horizons
        select sweep_id from new_jobs where state in ('done', 'failed')
        union select sweep_id from old_jobs where state in ('done', 'failed');
    end if;
    return null;
end $$;

create or replace trigger new_jobs_move_horizons after insert on jobs referencing new table as new_jobs
    for each statement execute function note_stale_horizons();
create or replace trigger changed_jobs_move_horizons after update on jobs
    referencing old table as old_jobs new table as new_jobs
    for each statement execute function note_stale_horizons();
create or replace trigger edits_move_horizons after update of generation on sweeps
    for each row when (old.generation <> new.generation) execute function note_stale_horizons();
create or replace trigger corrections_move_horizons after insert or delete on corrections
    for each row execute function note_stale_horizons();
create or replace trigger decisions_move_horizons after insert or update on decisions
    for each row execute function note_stale_horizons();

create or replace function number_a_model() returns trigger language plpgsql as $$
begin
    insert into model_numbers (model)
    select new.model where not exists (select from model_numbers where model = new.model)
                       and not (select playground from sweeps where id = new.sweep_id)
    on conflict do nothing;
    return null;
end $$;
create or replace trigger models_get_a_number after insert on setups for each row execute function number_a_model();

create or replace function is_adaptive(of_sweep integer) returns boolean language sql stable as $$
    select exists (select from adaptive_sweeps where sweep_id = of_sweep)
$$;

-- Whether an adaptive sweep's rule may yet release more jobs.
create or replace function is_deciding(of_sweep integer) returns boolean language sql stable as $$
    select exists (select from searches where sweep_id = of_sweep and not stopped)
        or exists (select from changed_scores where sweep_id = of_sweep)
$$;

-- The searches whose round has ended. A failed job ends like any other.
create or replace function due_searches(of_sweep integer) returns setof searches language sql stable as $$
    select * from searches
    where sweep_id = of_sweep and not stopped and (
        select true from (select unnest(awaited) as job) as round
        where (select state from jobs where id = job) not in ('done', 'failed', 'unscored') limit 1) is null
$$;

create or replace function has_a_decision_due(of_sweep integer) returns boolean language sql stable as $$
    select exists (select from changed_scores where sweep_id = of_sweep) or exists (select from due_searches(of_sweep))
$$;

-- Renews a worker's lease and returns its share: the max-min fair one, less what others have yet to give back.
-- `holding` is the most that the worker may have in flight until it hears the answer.
create or replace function renew_lease(the_account text, the_model text, the_worker text, the_limit integer,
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
    delete from leases where account = the_account and provider_model = the_model and worker = the_worker;
    -- A rival's lease holds until its worker leaves or is reaped, whatever the clock has done.
    -- Odd slots go to the last in this order, which changes every few seconds so that no worker starves.
    for rival in
        select *, count(*) over () - row_number() over ranking + 1 as still_to_serve
        from (select worker, demand, held from leases
              where account = the_account and provider_model = the_model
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
create or replace function take_daily(the_account text, the_model text, the_day date, call_tokens bigint[],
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
create or replace view sweep_progress as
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
-- `quota`, `daily_limit`, `down`, `refused`, `bad_key` or `bad_model`. With only some models parked, it is `ready`.
create or replace view account_status as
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

-- `each_usd` is null where the price is unknown.
create or replace function count_lost_calls(the_sweep integer, the_model text, the_account text, the_cause text,
                                            how_many bigint, each_usd float8)
returns void language sql as $$
    insert into lost_calls as l
    select id, the_model, the_account, the_cause, how_many, case when each_usd is null then how_many else 0 end,
           coalesce(how_many * each_usd, 0)
    from sweeps where id = the_sweep and how_many > 0 and not exists (
        select from routes where (sweep_id, model, account) = (the_sweep, the_model, the_account) and not may_bill)
    for key share
    on conflict (sweep_id, model, account, cause) do update
    set calls = l.calls + excluded.calls, unpriced = l.unpriced + excluded.unpriced,
        estimate_usd = l.estimate_usd + excluded.estimate_usd;
$$;

-- What one of a model's calls is likely to cost: the mean of its replies, or before the first its route's ceiling.
create or replace function likely_call_usd(the_sweep integer, the_model text, the_account text)
returns float8 language sql stable as $$
    select coalesce((select nullif(sum(cost_usd), 0) / nullif(sum(unjudged + done), 0) from tallies
                     where sweep_id = the_sweep and model = the_model), r.ceiling_usd)
    from routes r
    where (r.sweep_id, r.model, r.account) = (the_sweep, the_model, the_account) and r.input_price is not null;
$$;

-- Whether a job that was asked with one max_tokens serves where another is wanted: the cap is the same, or lower and
-- was not met. With none (0) or `auto` (-1) a cap that is not recorded applied, so the reply's length decides.
create or replace function serves_cap(cap integer, truncated boolean, output_tokens integer, wanted_cap integer)
returns boolean language sql immutable as $$
    select cap = wanted_cap or not truncated and (
        wanted_cap <= 0 or case when cap <= 0 then coalesce(output_tokens, 0) <= wanted_cap else cap < wanted_cap end)
$$;

-- Whether a reply came from one of a model's `servers`: its provider ids, each with a list of addresses.
create or replace function is_from(servers jsonb, provider_model text, address text)
returns boolean language sql immutable as $$
    select servers ? provider_model and (address is null or servers -> provider_model ? address)
$$;

-- Puts the jobs of a group or a provider batch back where they were before it, and returns how many.
-- Jobs that have moved on are left alone.
create or replace function release_jobs(the_group bigint, ids bigint[], crashed boolean)
returns bigint language sql as $$
    with released as (
        update jobs
        set group_id = null,
            crashes = crashes + (crashed and state = 'queued')::integer,
            state = case state when 'queued' then 'pending' when 'judging' then 'replied' else state end,
            similarity = case similarity when 'queued' then 'pending' else similarity end
        where id = any(ids) and group_id = the_group
        returning id
    )
    select count(*) from released;
$$;


-- Statistics ---------------------------------------------------------------------------------------------------------
-- docs/statistics.md explains the formulas.

-- The 97.5% point of Student's t: tabulated to 30 degrees of freedom, then Abramowitz and Stegun's series 26.7.5.
create or replace function t_quantile_975(df bigint) returns float8 language plpgsql immutable strict as $$
declare
    z constant float8 := 1.959963984540054;
    v constant float8 := df;
begin
    if df <= 30 then
        return (array[
            12.706204736, 4.302652730, 3.182446305, 2.776445105, 2.570581836, 2.446911851, 2.364624252, 2.306004135,
            2.262157163, 2.228138852, 2.200985160, 2.178812830, 2.160368656, 2.144786688, 2.131449546, 2.119905299,
            2.109815578, 2.100922040, 2.093024054, 2.085963447, 2.079613845, 2.073873068, 2.068657610, 2.063898562,
            2.059538553, 2.055529439, 2.051830516, 2.048407142, 2.045229642, 2.042272456]::float8[])[df];
    end if;
    return z + (z^3 + z) / 4 / v + (5 * z^5 + 16 * z^3 + 3 * z) / 96 / v^2
             + (3 * z^7 + 19 * z^5 + 17 * z^3 - 15 * z) / 384 / v^3
             + (79 * z^9 + 776 * z^7 + 1482 * z^5 - 1920 * z^3 - 945 * z) / 92160 / v^4;
end $$;

-- `squares` is the sum over clusters of (sum of (score - mean))^2. What rounding alone leaves of it counts as 0.
create or replace function clustered_se(squares float8, samples bigint, clusters bigint) returns float8
language plpgsql immutable strict as $$
declare
    se constant float8 := case when clusters > 1 then sqrt(squares * clusters / (clusters - 1)) / samples end;
begin
    return case when se < 1e-10 then 0 else se end;
end $$;

-- Wilson's 95% interval on the effective sample size, which is at most `replies`, with t in the place of z. Null with
-- one cluster.
create or replace function wilson_interval(p float8, se float8, clusters bigint, replies bigint,
                                           out ci_low float8, out ci_high float8)
language plpgsql immutable strict as $$
declare
    effective constant float8 := case when se = 0 then clusters else least(replies, p * (1 - p) / se^2) end;
    w constant float8 := t_quantile_975(clusters - 1)^2 / effective;
    margin constant float8 := sqrt(w * p * (1 - p) + w^2 / 4);
begin
    ci_low := case when p = 0 then 0 else (p + w / 2 - margin) / (1 + w) end;
    ci_high := case when p = 1 then 1 else (p + w / 2 + margin) / (1 + w) end;
end $$;

-- d ± t SE within [-1, 1]. Where SE is 0, a share of unseen clusters, as large as Wilson allows after seeing none,
-- may differ by the most either way.
create or replace function difference_interval(d float8, se float8, clusters bigint,
                                               out ci_low float8, out ci_high float8)
language plpgsql immutable strict as $$
declare
    t constant float8 := t_quantile_975(clusters - 1);
    unseen constant float8 := t^2 / (clusters + t^2);
begin
    ci_low := case when se = 0 then d - unseen * (1 + d) else greatest(d - t * se, -1) end;
    ci_high := case when se = 0 then d + unseen * (1 - d) else least(d + t * se, 1) end;
end $$;

-- A confidence sequence, which holds however often it is looked at. orchestrator/stats/sequence.py is its twin.
create or replace function sequence_interval(d float8, se float8, clusters bigint,
                                             out ci_low float8, out ci_high float8)
language plpgsql immutable strict as $$
declare
    n constant float8 := clusters;
    margin constant float8 := sqrt((1 + 64 / n) * ln((1 + n / 64) / 0.05^2) * (se^2 + 2 / n / (n - 1)));
begin
    ci_low := greatest(d - margin, -1);
    ci_high := least(d + margin, 1);
end $$;


-- Aggregates of one sweep --------------------------------------------------------------------------------------------
-- The views call these for each sweep that they are asked about, so `where sweep = ...` reads no other sweep's jobs.
-- A cell is a model, data set and strategy, at one k or (where `all_k` is true) over all of them.

create or replace function is_correct(outcome text) returns boolean language sql immutable as $$
    select outcome in ('exact', 'relational')
$$;

create or replace function server_name(account text, backend text) returns text language sql immutable as $$
    select account || coalesce('/' || backend, '')
$$;

create or replace function current_jobs(of_sweep integer) returns setof jobs language sql stable as $$
    select * from jobs where sweep_id = of_sweep and generation = (select generation from sweeps where id = of_sweep)
$$;

-- Where a sweep has no repeats, `sample_scores` skips averaging them. The index jobs_repeated answers this.
create or replace function has_repeats(of_sweep integer) returns boolean
language sql stable set enable_seqscan = off set enable_indexscan = on as $$
    select exists (select from jobs where sweep_id = of_sweep and repeat = 1)
$$;

-- Where a sweep has no wildcard names, no samples are paired. The index samples_with_wildcard_names answers this.
create or replace function has_wildcard_names(of_sweep integer) returns boolean
language sql stable set enable_seqscan = off set enable_indexscan = on as $$
    select exists (select from samples where sweep_id = of_sweep and name_set = 'wildcard')
$$;

-- Only an edit or `until` can leave a sample with no job, so any other sweep's jobs need not be read.
create or replace function current_samples(of_sweep integer) returns setof samples language sql stable as $$
    select * from samples where sweep_id = of_sweep
                            and (select generation = 1 and not is_adaptive(id) from sweeps where id = of_sweep)
    union all
    select * from samples where sweep_id = of_sweep
                            and (select generation > 1 or is_adaptive(id) from sweeps where id = of_sweep)
                            and id in (select sample from current_jobs(of_sweep))
$$;

-- A twin is a version of a story that is asked to find out why a model fails. It counts towards no accuracy.
create or replace function is_twin(facets jsonb) returns boolean language sql immutable as $$
    select facets is not null
           and (facets ->> 'twin' in ('ordered', 'distracted', 'renamed', 'changed', 'unanswerable')) is true
$$;

create or replace function excluded_samples(of_sweep integer) returns setof bigint language sql stable as $$
    select sample from corrections where sweep_id = of_sweep and action = 'exclude' and job is null
$$;

-- The samples that count towards the figures.
create or replace function counted_samples(of_sweep integer, with_twins boolean default false)
returns setof samples language sql stable as $$
    select * from samples
    where sweep_id = of_sweep and (with_twins or not is_twin(facets))
      and id not in (select * from excluded_samples(of_sweep))
$$;

-- Samples that share a `cluster`, or else a template, or else a story told with other names, are one cluster. With a null
-- `cluster` a sample stands alone. That is quicker to sum, so a pair_id is passed over where no names are wildcards.
create or replace function clustered_samples(of_sweep integer, with_twins boolean default false) returns table (
    id bigint, dataset text, sample_id text, k integer, closed boolean, expected text, verdict text, name_set text,
    pair_id text, facets jsonb, cluster text
) language sql stable as $$
    select id, dataset, sample_id, k, closed, expected, verdict, name_set, pair_id, facets,
           coalesce(cluster, template, case when (select has_wildcard_names(of_sweep)) then pair_id end)
    from counted_samples(of_sweep, with_twins)
$$;

-- A sample's score is the mean of its finished repeats. `split` keeps apart what different servers answered.
create or replace function sample_scores(of_sweep integer, split text) returns table (
    setup integer, sample bigint, server text, score float8,
    done integer, correct integer, wrong integer, failed integer, jobs integer
) language sql stable as $$
    with marks as not materialized (
        select setup, sample,
               case split when 'account' then account when 'provider_model' then provider_model
                          when 'server' then server_name(account, backend) end as server,
               (state = 'done')::integer as done, (state in ('failed', 'unscored'))::integer as failed,
               (state = 'done' and is_correct(outcome))::integer as correct,
               (state = 'done' and outcome = 'wrong')::integer as wrong
        from current_jobs(of_sweep)
    )
    select setup, sample, server, sum(correct)::float8 / nullif(sum(done), 0),
           sum(done)::integer, sum(correct)::integer, sum(wrong)::integer, sum(failed)::integer, count(*)::integer
    from marks where (select has_repeats(of_sweep))
    group by setup, sample, server
    union all  -- with no repeats there is nothing to average, which halves the time
    select setup, sample, server, case when done = 1 then correct end, done, correct, wrong, failed, 1
    from marks where (select not has_repeats(of_sweep))
$$;

-- A sample's score is that of its commonest answer. A reply with no answer casts no vote; tied answers share the score.
create or replace function majority_scores(of_sweep integer) returns table (
    setup integer, sample bigint, server text, score float8,
    done integer, correct integer, wrong integer, failed integer, jobs integer
) language sql stable as $$
    select setup, sample, null,
           case when sum(done) > 0
                then coalesce(avg(correct::float8 / votes) filter (where votes = most and most > 0), 0) end,
           sum(done)::integer, sum(correct)::integer, sum(wrong)::integer, sum(failed)::integer, sum(jobs)::integer
    from (
        select setup, sample, count(*) filter (where state = 'done') as done,
               count(extracted) filter (where state = 'done') as votes,
               max(count(extracted) filter (where state = 'done')) over (partition by setup, sample) as most,
               count(*) filter (where state = 'done' and is_correct(outcome)) as correct,
               count(*) filter (where state = 'done' and outcome = 'wrong') as wrong,
               count(*) filter (where state in ('failed', 'unscored')) as failed, count(*) as jobs
        from current_jobs(of_sweep)
        group by setup, sample, extracted
    ) answers
    group by setup, sample
$$;

create or replace function stops_each_k_apart(of_sweep integer) returns boolean language sql stable as $$
    select exists (select from adaptive_sweeps where sweep_id = of_sweep and not pools_k)
$$;

-- A search for horizons asks each model at its own k, so it has no accuracy over all k.
create or replace function finds_horizons(of_sweep integer) returns boolean language sql stable as $$
    select exists (select from adaptive_sweeps where sweep_id = of_sweep and finds_horizons)
$$;

-- The data sets whose labels are a closed set, whatever their kind: at most 50, with three samples to a label on average.
create or replace function few_label_datasets(of_sweep integer) returns setof text language sql stable as $$
    select dataset from (select dataset, count(*) as samples from counted_samples(of_sweep) group by dataset, expected) labels
    group by dataset having count(*) between 2 and 50 and sum(samples) >= 3 * count(*)
$$;

-- Where each k stops apart, a sample's weight over all k: every k weighs the same, if every setup was asked at it.
-- Other sweeps have no row, and no job of theirs is read.
create or replace function k_weights(of_sweep integer) returns table (
    setup integer, dataset text, k integer, weight float8
) language sql stable as $$
    select setup, dataset, k, (setups = max(setups) over (partition by dataset))::integer / nullif(samples, 0)::float8
    from (
        select setup, dataset, k, count(score) as samples, count(*) over (partition by dataset, k) as setups
        from sample_scores(of_sweep, null) join clustered_samples(of_sweep) s on s.id = sample
        where (select stops_each_k_apart(of_sweep))
        group by setup, dataset, k
    ) counted
$$;

-- `split` is null, a split that has a view of its own, or 'facet:' and the name of a facet.
create or replace function accuracy_cells(of_sweep integer, split text, by_majority boolean default false)
returns table (
    model text, dataset text, strategy text, k integer, all_k boolean, part text,
    accuracy float8, ci_low float8, ci_high float8, se float8, samples bigint, clusters bigint,
    done bigint, correct bigint, no_answer bigint, failed bigint, unfinished bigint, partial boolean
) language sql stable as $$
    with scores as (
        select * from sample_scores(of_sweep, split) where not by_majority
        union all
        select * from majority_scores(of_sweep) where by_majority
    ), by_k as (
        -- Samples that stand alone and score alike travel as one row, which counts for several clusters.
        select setup, dataset, k, cluster, case when cluster is null then score end as lone_score,
               case split when 'relation' then case when closed then expected end
                          when 'label' then case when closed or dataset in (select * from few_label_datasets(of_sweep))
                                                 then expected end
                          when 'verdict' then verdict when 'name_set' then name_set
                          when 'account' then server when 'provider_model' then server when 'server' then server
                          else facets ->> substr(split, length('facet:') + 1) end as part,
               count(score) as samples, sum(score) as total, sum(done) as done,
               sum(correct) as correct, sum(wrong) as wrong, sum(failed) as failed, sum(jobs) as jobs
        from scores join clustered_samples(of_sweep, split is not distinct from 'facet:twin') s on s.id = sample
        group by 1, 2, 3, 4, 5, 6
    ), weighed as (
        select b.*, coalesce(weight, 1) as weight
        from by_k b left join k_weights(of_sweep) w
             on (w.setup, w.dataset, coalesce(w.k, -1)) = (b.setup, b.dataset, coalesce(b.k, -1))
    ), by_cluster as (
        select setup, dataset, k, grouping(k) = 1 as all_k, part,
               case when cluster is null then sum(samples) else least(sum(samples), 1) end::bigint as clusters,
               sum(samples)::bigint as samples, sum(done) as done,
               case when grouping(k) = 1 then sum(samples * weight) else sum(samples) end as mass,
               case when grouping(k) = 1 then sum(total * weight) else sum(total) end as total,
               sum(correct) as correct, sum(wrong) as wrong, sum(failed) as failed, sum(jobs) as jobs
        from weighed
        group by setup, dataset, part, cluster, lone_score, case when cluster is null then weight end, rollup (k)
    ), alike as (
        select setup, dataset, k, all_k, part, sum(clusters) as clusters, sum(samples)::bigint as samples,
               sum(mass) as mass, sum(total) as total, sum(done) as done,
               sum(correct) as correct, sum(wrong) as wrong, sum(failed) as failed, sum(jobs) as jobs
        from by_cluster
        group by setup, dataset, k, all_k, part, by_cluster.clusters, by_cluster.mass, by_cluster.total
    ), centred as (
        select *, total - mass * sum(total) over cell / nullif(sum(mass) over cell, 0) as deviation
        from alike
        window cell as (partition by setup, dataset, k, all_k, part)
    ), cells as (
        select setup, dataset, k, all_k, part, sum(total) / nullif(sum(mass), 0) as accuracy,
               clustered_se(sum(deviation^2 / nullif(clusters, 0)) * (sum(samples) / nullif(sum(mass), 0))^2,
                            sum(samples)::bigint, sum(clusters)::bigint) as se,
               -- Clusters of unequal weight say only as much as Kish's number of equal ones.
               case when all_k and (select stops_each_k_apart(of_sweep))
                    then greatest(2, floor(sum(mass)^2 / nullif(sum(mass^2 / nullif(clusters, 0)), 0) + 1e-6))
                    else sum(clusters) end::bigint as effective_clusters,
               sum(samples)::bigint as samples, sum(clusters)::bigint as clusters, sum(done)::bigint as done,
               sum(correct)::bigint as correct, sum(done - correct - wrong)::bigint as no_answer,
               sum(failed)::bigint as failed, sum(jobs - done - failed)::bigint as unfinished
        from centred
        group by setup, dataset, k, all_k, part
    )
    select model, dataset, strategy, k, all_k, part, shown.accuracy, ci_low, ci_high, shown.se, samples, clusters,
           done, correct, no_answer, failed, unfinished,
           bool_or(unfinished > 0) over ()
           or (select not enqueued or pilot is not null or is_deciding(id) from sweeps where id = of_sweep)
    from cells join setups u on u.id = setup
    cross join lateral (select not (all_k and (select finds_horizons(of_sweep))) as is_shown) s,
    lateral (select case when is_shown then accuracy end as accuracy, case when is_shown then se end as se) shown,
    wilson_interval(shown.accuracy, shown.se, effective_clusters, done)
$$;

create or replace function facet_cells(of_sweep integer) returns table (
    dataset text, facet text, value text, samples bigint
) language sql stable as $$
    select dataset, facet, value, sum(samples)::bigint
    from (select dataset, facets, count(*) as samples from current_samples(of_sweep)
          where facets is not null group by 1, 2) alike,
         jsonb_each_text(facets) as pair (facet, value)
    where facet = 'twin' or not is_twin(facets)
    group by 1, 2, 3
$$;

create or replace function outcome_cells(of_sweep integer) returns table (
    model text, dataset text, strategy text, k integer, all_k boolean, outcome text,
    jobs bigint, share float8, truncated bigint, reversed bigint
) language sql stable as $$
    select model, dataset, strategy, k, all_k, outcome, jobs,
           jobs::float8 / sum(jobs) over (partition by setup, dataset, k, all_k), truncated, reversed
    from (
        select setup, dataset, k, grouping(k) = 1 as all_k, outcome, count(*) as jobs,
               count(*) filter (where truncated) as truncated, count(*) filter (where reversed) as reversed
        from current_jobs(of_sweep) j join counted_samples(of_sweep) s on s.id = j.sample
        where state = 'done'
        group by setup, dataset, outcome, rollup (k)
    ) counted join setups u on u.id = setup
$$;

create or replace function confusion_cells(of_sweep integer) returns table (
    model text, dataset text, strategy text, expected text, extracted text, jobs bigint, correct bigint, share float8
) language sql stable as $$
    select model, dataset, strategy, expected, extracted, jobs, correct,
           jobs::float8 / sum(jobs) over (partition by setup, dataset, expected)
    from (
        select setup, dataset, expected, extracted, count(*) as jobs,
               count(*) filter (where is_correct(outcome)) as correct
        from current_jobs(of_sweep) j join counted_samples(of_sweep) s on s.id = j.sample
        where state = 'done' and (closed or dataset in (select * from few_label_datasets(of_sweep)))
        group by setup, dataset, expected, extracted
    ) counted join setups u on u.id = setup
$$;

-- A guess where a sample has a chance, and the commonest label of the others. `label` is null where all are guessed.
-- Always picking one option takes the place of guessing where it is right in most samples, or far more often than by
-- chance. `label` is then that option's letter.
create or replace function baseline_cells(of_sweep integer) returns table (
    dataset text, k integer, all_k boolean, label text, accuracy float8, samples bigint
) language sql stable as $$
    with labels as (
        select dataset, k, grouping(k) = 1 as all_k, label, option, count(*)::float8 as hits, sum(chance) as guessed
        from (select dataset, k, chance, case when chance is null then expected end as label,
                     case when chance is not null and kind = 'choice' then expected end as option
              from current_samples(of_sweep)
              where not is_twin(facets) and id not in (select * from excluded_samples(of_sweep))) labelled
        group by dataset, label, option, rollup (k)
    ), cells as (
        select dataset, k, all_k, sum(hits) as samples, coalesce(sum(guessed), 0) as guessed,
               (array_agg(label order by hits desc, label) filter (where label is not null))[1] as label,
               coalesce(max(hits) filter (where label is not null), 0) as label_hits,
               (array_agg(option order by hits desc, option) filter (where option is not null))[1] as option,
               max(hits) filter (where option is not null) as option_hits,
               sum(hits) filter (where option is not null) as choices,
               sum(guessed) filter (where option is not null) as by_chance
        from labels group by dataset, k, all_k
    )
    select dataset, k, all_k, coalesce(label, case when gain > 0 then option end),
           (label_hits + guessed + gain) / samples, samples::bigint
    from cells, lateral (
        select case when option_hits > 2 and (option_hits > choices / 2 or
                        option_hits > by_chance + 3 * sqrt(greatest(by_chance * (1 - by_chance / choices), 0)))
                    then greatest(option_hits - by_chance, 0) else 0 end as gain) as favoured
    order by dataset, k, all_k
$$;

-- What the best rule that follows no chain scores on a generated source, in percent at each k.
-- `python -m bench.baselines` measures and prints these rows.
create or replace function measured_baselines() returns table (source text, noise text, k integer, accuracy float8)
language sql immutable as $$
    select source, noise, split_part(point, ':', 1)::integer, split_part(point, ':', 2)::float8 / 100
    from (values
        ('kinship-generated', '', '1:100 2:100 3:94.1 4:90.7 5:91.3 6:86.8 7:83.9 8:82.5 9:80.9 10:81.4 11:80.5
         12:80.8'),
        ('kinship-generated', 'irrelevant', '1:100 2:100 3:93.5 5:83.8 8:72.2 12:67'),
        ('kinship-generated', 'supporting', '1:100 2:100 3:98.1 5:90.5 8:80.2 12:73.3'),
        ('kinship-generated', 'irrelevant-supporting', '1:100 2:99.1 3:95.6 5:73.9 8:64 12:61.6'),
        ('lineage', '', '1:100 2:100 3:95.5 4:90 5:86.2 6:83.6 7:77.9 8:77.5 10:72.2 12:67.7 14:63.5 16:60.1 20:54.7
         24:47.5 28:44.9 32:41.3 40:36 50:30.6 64:25.3 100:16.9 128:13.9 200:8.4 400:3 1000:1.9'),
        ('lineage', 'irrelevant', '1:100 2:100 3:95.3 5:82.2 10:64.9 20:37.7 50:19.1 200:5.9 1000:0.9'),
        ('lineage', 'supporting', '1:100 2:100 3:98.7 5:89.4 10:73.1 20:52.2 50:28.5 200:7.7 1000:1.7'),
        ('lineage', 'irrelevant-supporting', '1:100 2:99.5 3:97.7 5:76.1 10:54.4 20:33.6 50:18.6 200:5.4 1000:0.7'),
        ('spatial', '', '1:100 2:100 3:89.7 4:76.2 5:60.9 6:49.9 7:36.9 8:29.9 10:18.9 12:10.3 16:3.5 20:1.8 32:0.4
         100:0 1000:0')
    ) measured (source, noise, points), regexp_split_to_table(points, '\s+') point
$$;

-- Those of a sweep's data sets. A sample's id names its noise, as in k4-1-irrelevant-supporting.
create or replace function measured_baselines_of(of_sweep integer) returns table (dataset text, k integer, accuracy float8)
language sql stable as $$
    with generated as materialized (
        select name, source,
               (select coalesce(substring(sample_id from 'irrelevant-supporting|irrelevant|supporting'), '')
                from current_samples(of_sweep) where dataset = name limit 1) as noise
        from sweep_datasets where sweep_id = of_sweep and source in (select source from measured_baselines())
    )
    select name, k, accuracy from generated join measured_baselines() using (source, noise)
$$;

-- The measured figure where there is one, since a cell's own few samples say little. Between two measured k it is
-- linear in log k. `rule` says which it is: a `shortcut`, the commonest `label`, or a `guess` among options.
create or replace function best_baselines(of_sweep integer) returns table (
    dataset text, k integer, all_k boolean, label text, accuracy float8, samples bigint, rule text
) language sql stable as $$
    with cells as (
        select * from baseline_cells(of_sweep)
    ), spans as (
        select *, lead(k, 1, k + 1) over along as next_k, lead(accuracy, 1, accuracy) over along as next_accuracy
        from measured_baselines_of(of_sweep)
        window along as (partition by dataset order by k)
    ), by_k as (
        select c.dataset, c.k, samples,
               s.accuracy + (next_accuracy - s.accuracy) * ln(c.k::float8 / s.k) / ln(next_k::float8 / s.k) as accuracy
        from cells c join spans s on s.dataset = c.dataset and c.k >= s.k and c.k < next_k
    ), measured as (
        select dataset, k, sum(accuracy * samples) / sum(samples) as accuracy from by_k group by dataset, rollup (k)
    )
    select c.dataset, c.k, all_k, case when m.accuracy is null then label end, coalesce(m.accuracy, c.accuracy), samples,
           case when m.accuracy is not null then 'shortcut' when label is null then 'guess' else 'label' end
    from cells c left join measured m on m.dataset = c.dataset and coalesce(m.k, 0) = coalesce(c.k, 0)
$$;

-- A round is one repeat of every sample, or one variation of every template: the first of each, the second, and so on.
-- A filled template's id holds that number; a file's variations are numbered in the order of their ids.
-- A round of half the size of the cell's largest, or less, is left out: it would differ by its make-up.
create or replace function spread_cells(of_sweep integer, across text) returns table (
    model text, dataset text, strategy text, k integer, all_k boolean,
    rounds bigint, mean float8, median float8, sd float8, min float8, max float8
) language sql stable as $$
    with numbered as (
        select id, dataset, k,
               coalesce(substring(sample_id from ':(\d{1,9}):(?:common|wildcard)$')::bigint, row_number() over (
                   partition by dataset, template, name_set, k order by length(sample_id), sample_id)) as nth
        from current_samples(of_sweep)
        where across = 'variations' and template is not null and not is_twin(facets)
    ), scores as (
        select setup, dataset, k, nth as round, score
        from sample_scores(of_sweep, null) join numbered s on s.id = sample
        where across = 'variations'
        union all
        select setup, dataset, k, repeat,
               case when state = 'done' then is_correct(outcome)::integer end
        from current_jobs(of_sweep) j join counted_samples(of_sweep) s on s.id = j.sample
        where across = 'repeats'
    ), by_round as (
        select setup, dataset, k, grouping(k) = 1 as all_k, avg(score) as accuracy,
               2 * count(*) > max(count(*)) over (partition by setup, dataset, k, grouping(k)) as whole
        from scores
        group by setup, dataset, round, rollup (k)
    )
    select model, dataset, strategy, k, all_k, count(*), avg(accuracy),
           percentile_cont(0.5) within group (order by accuracy), stddev_samp(accuracy), min(accuracy), max(accuracy)
    from by_round join setups u on u.id = setup
    where whole and accuracy is not null
    group by model, dataset, strategy, k, all_k
$$;

create or replace function measure_cells(of_sweep integer, measure text) returns table (
    model text, dataset text, strategy text, k integer, all_k boolean, jobs bigint,
    mean float8, min float8, p05 float8, q1 float8, median float8, q3 float8, p95 float8, max float8
) language sql stable as $$
    with by_k as (
        select setup, dataset, k, array_agg(value) as measured
        from (
            select setup, sample,
                   case measure when 'latency_ms' then latency_ms::float8 when 'input_tokens' then input_tokens
                                when 'output_tokens' then output_tokens when 'reasoning_tokens' then reasoning_tokens
                                when 'sbert' then sbert when 'sts_roberta' then sts_roberta when 'rouge2' then rouge2
                   end as value
            from current_jobs(of_sweep)
            where state = 'done'
        ) j join counted_samples(of_sweep) s on s.id = j.sample
        where value is not null
        group by setup, dataset, k
        order by setup, dataset, k  -- sorts a few arrays, and so spares the step below a sort of every value
    )
    select model, dataset, strategy, k, all_k, jobs, mean, q[1], q[2], q[3], q[4], q[5], q[6], q[7]
    from (
        select setup, dataset, k, grouping(k) = 1 as all_k, count(*) as jobs, avg(value) as mean,
               percentile_cont(array[0, 0.05, 0.25, 0.5, 0.75, 0.95, 1]) within group (order by value) as q
        from by_k, unnest(measured) value
        group by setup, dataset, rollup (k)
    ) summed join setups u on u.id = setup
$$;

-- Every job that holds a reply was paid for, even if it is still to be judged.
create or replace function server_cells(of_sweep integer) returns table (
    model text, account text, provider_model text, replies bigint, unpriced bigint, priced_usd float8,
    input_tokens bigint, output_tokens bigint
) language sql stable as $$
    select model, account, provider_model, count(*), count(*) - count(cost_usd), sum(cost_usd),
           case when count(input_tokens) = count(*) then sum(input_tokens) end,
           case when count(output_tokens) = count(*) then sum(output_tokens) end
    from current_jobs(of_sweep)
    where state in ('replied', 'judging', 'done', 'unscored') or (state = 'failed' and latency_ms is not null)
       or cost_usd > 0
    group by model, account, provider_model
$$;

-- `priced_usd` is what the replies cost whoever bought them. Each is found by its key, so no other sweep's is read.
create or replace function origin_cells(of_sweep integer) returns table (
    model text, account text, provider_model text, served_model text, reused_from text, imported_from text,
    replies bigint, unpriced bigint, priced_usd float8, first_received_at timestamptz, last_received_at timestamptz
) language sql stable set jit = off as $$
    select model, account, provider_model, served_model, reused_from, imported_from, count(*), count(*) - count(usd),
           sum(usd), min(received_at), max(received_at)
    from current_jobs(of_sweep) j
    cross join lateral (select * from replies where job = j.id offset 0) as r,
    lateral (select case when reused_from is null and imported_from is null then cost_usd else first_cost_usd end
             as usd) as paid
    group by 1, 2, 3, 4, 5, 6
$$;

-- One row for each two models, strategies or name sets, with a before b by name and the difference a - b.
create or replace function difference_cells(of_sweep integer, compared text) returns table (
    a text, b text, model text, dataset text, strategy text, k integer, all_k boolean,
    accuracy_a float8, accuracy_b float8, difference float8, ci_low float8, ci_high float8, se float8,
    samples bigint, clusters bigint, differing_clusters bigint, distinguishable boolean
) language sql stable as $$
    with sides as (
        select case compared when 'model' then model when 'strategy' then strategy else name_set end as side,
               case when compared <> 'model' then model else '' end as model,
               case when compared <> 'strategy' then strategy else '' end as strategy,
               case when compared = 'name_set' then pair_id else sample_id end as pair, s.dataset, s.k, cluster, score,
               coalesce(weight, 1) as weight
        from sample_scores(of_sweep, null) scored
        join clustered_samples(of_sweep) s on s.id = sample
        join setups u on u.id = scored.setup
        left join k_weights(of_sweep) w
             on (w.setup, w.dataset, coalesce(w.k, -1)) = (scored.setup, s.dataset, coalesce(s.k, -1))
        where score is not null and (compared <> 'name_set' or pair_id is not null)
          and case compared  -- with nothing to compare, no job is read
                  when 'model' then (select count(distinct model) > 1 from setups where sweep_id = of_sweep)
                  when 'strategy' then (select count(distinct strategy) > 1 from setups where sweep_id = of_sweep)
                  else (select has_wildcard_names(of_sweep)) end
    ), by_cluster as (
        select a.side as a, b.side as b, model, dataset, strategy, a.k, grouping(a.k) = 1 as all_k,
               case when a.cluster is null then count(*) else 1 end as clusters, count(*) as samples,
               case when grouping(a.k) = 1 then sum(w.weight) else count(*) end as mass,
               case when grouping(a.k) = 1 then sum(a.score * w.weight) else sum(a.score) end as total_a,
               case when grouping(a.k) = 1 then sum(b.score * w.weight) else sum(b.score) end as total_b
        from sides a join sides b using (model, dataset, strategy, pair),
             lateral (select greatest(a.weight, b.weight) as weight) w  -- the pairs are as many as the shorter side
        where a.side < b.side
        group by a.side, b.side, model, dataset, strategy, a.cluster,
                 case when a.cluster is null then a.score - b.score end,
                 case when a.cluster is null then w.weight end, rollup (a.k)
    ), centred as (
        select *, total - mass * sum(total) over cell / nullif(sum(mass) over cell, 0) as deviation
        from by_cluster, lateral (select total_a - total_b as total) t
        window cell as (partition by a, b, model, dataset, strategy, k, all_k)
    ), cells as (
        select a, b, model, dataset, strategy, k, all_k, sum(total_a) / sum(mass) as accuracy_a,
               sum(total_b) / sum(mass) as accuracy_b, sum(total) / sum(mass) as difference,
               clustered_se(sum(deviation^2 / clusters) * (sum(samples) / sum(mass))^2,
                            sum(samples)::bigint, sum(clusters)::bigint) as se,
               sum(samples)::bigint as samples, sum(clusters)::bigint as clusters,
               coalesce(sum(clusters) filter (where abs(total) > 1e-9), 0)::bigint as differing
        from centred
        group by a, b, model, dataset, strategy, k, all_k
        having sum(mass) > 0
    )
    -- Five clusters all fall the same way by chance more than one time in twenty, whatever the interval says.
    select a, b, nullif(model, ''), dataset, nullif(strategy, ''), k, all_k, accuracy_a, accuracy_b, difference,
           low, high, se, samples, clusters, differing, differing > 5 and (low > 0 or high < 0)
    from cells, lateral (select exists (select from adaptive_sweeps where sweep_id = of_sweep and pools_k) as watched) s,
         difference_interval(difference, se, clusters) fixed, sequence_interval(difference, se, clusters) anytime,
         lateral (select case when watched then anytime.ci_low else fixed.ci_low end as low,
                         case when watched then anytime.ci_high else fixed.ci_high end as high) bounds
$$;

-- Each measure is a mean over the pairs of a twin and its original that both have a scored reply.
create or replace function twin_cells(of_sweep integer) returns table (
    model text, dataset text, strategy text, twin text, measure text,
    value float8, ci_low float8, ci_high float8, se float8, pairs bigint, clusters bigint, differing_clusters bigint
) language sql stable as $$
    with told as (
        select id, dataset, expected, coalesce(cluster, sample_id) as cluster, facets ->> 'twin' as twin,
               case when is_twin(facets) then regexp_replace(sample_id, '~[a-z]+$', '') else sample_id end as story
        from counted_samples(of_sweep, true)
        where facets is not null and (is_twin(facets) or facets ->> 'twin' = 'original')
    ), answered as (
        select setup, sample, count(*) as replies, array_agg(extracted) filter (where outcome = 'wrong') as wrong,
               avg(is_correct(outcome)::integer)::float8 as score
        from current_jobs(of_sweep)
        where state = 'done' and (select exists (select from told))  -- with no twins, no job is read
        group by setup, sample
    ), sides as (
        select *, coalesce(cardinality(wrong), 0)::float8 / replies as erring,
               2 * score * (1 - score) * replies / nullif(replies - 1, 0) as repeat_flips
        from answered join told on id = sample
    ), paired as (
        select setup, dataset, t.twin, o.cluster, o.score as original, t.score, o.erring, t.erring as inventing,
               t.expected = o.expected as same_label, o.score * (1 - t.score) + t.score * (1 - o.score) as flips,
               (o.repeat_flips + t.repeat_flips) / 2 as repeat_flips,
               coalesce(cardinality(array_positions(t.wrong, o.expected)), 0)::float8 / t.replies as old_answer,
               coalesce(cardinality(array_positions(o.wrong, t.expected)), 0)::float8 / o.replies as twins_answer
        from sides t join sides o using (setup, dataset, story)
        where t.twin <> 'original' and o.twin = 'original'
    ), by_cluster as (
        select setup, dataset, twin, measure, is_share, count(*) as pairs, sum(value) as total
        from (
            select setup, dataset, twin, cluster,
                   unnest(array['original', 'twin', 'change', 'flips', 'repeat_flips', 'excess_flips', 'old_answer',
                                'excess_old_answer', 'invents', 'abstains', 'excess_inventing']) as measure,
                   unnest(array[true, true, false, true, true, false, true, false, true, true, false]) as is_share,
                   unnest(array[original, score, score - original,
                                case when same_label then flips end,
                                case when same_label then repeat_flips end,
                                case when same_label then flips - repeat_flips end,
                                case when twin = 'changed' then old_answer end,
                                case when twin = 'changed' then old_answer - twins_answer end,
                                case when twin = 'unanswerable' then inventing end,
                                case when twin = 'unanswerable' then twins_answer end,
                                case when twin = 'unanswerable' then inventing - (erring - twins_answer) end]) as value
            from paired
        ) measured
        where value is not null
        group by setup, dataset, twin, measure, is_share, cluster
    ), centred as (
        select *, total - pairs * sum(total) over cell / sum(pairs) over cell as deviation
        from by_cluster
        window cell as (partition by setup, dataset, twin, measure)
    ), cells as (
        select setup, dataset, twin, measure, is_share, sum(total) / sum(pairs) as value,
               clustered_se(sum(deviation^2), sum(pairs)::bigint, count(*)) as se, sum(pairs)::bigint as pairs,
               count(*) as clusters, count(*) filter (where abs(total) > 1e-9) as differing
        from centred
        group by setup, dataset, twin, measure, is_share
    )
    select model, dataset, strategy, twin, measure, value,
           case when is_share then w.ci_low else d.ci_low end, case when is_share then w.ci_high else d.ci_high end,
           se, pairs, clusters, differing
    from cells join setups u on u.id = setup,
         wilson_interval(case when is_share then least(value, 1) end, se, clusters, pairs) w,
         difference_interval(value, se, clusters) d
$$;

-- A sweep is read while it grows, so the planner's statistics are stale or absent, and it takes a sweep for a few rows.
-- These settings leave it only the plans that suit a whole sweep.
do $$
declare
    name text;
begin
    foreach name in array array['accuracy_cells', 'outcome_cells', 'confusion_cells', 'baseline_cells', 'spread_cells',
                                'measure_cells', 'server_cells', 'difference_cells', 'facet_cells', 'twin_cells'] loop
        execute format('alter function %I set enable_nestloop = off set enable_mergejoin = off set enable_sort = off
                        set enable_indexscan = off set jit = off set work_mem = ''64MB''', name);
    end loop;
end
$$;


-- Public views -------------------------------------------------------------------------------------------------------
-- docs/views.md describes their columns.

create or replace view sweep_coverage as
select w.name as sweep, case when w.state = 'active' and not p.partial then 'finished' else w.state end as state,
       w.planned_jobs, j.done, j.failed,
       case when is_adaptive(w.id) then j.waiting else greatest(w.planned_jobs - j.done - j.failed, j.waiting) end
           as unfinished,
       w.pilot, p.partial,
       (select count(*) from jobs where sweep_id = w.id and generation = w.generation and state = 'unscored') as unscored
from sweeps w, lateral (
    select coalesce(sum(unreplied + unjudged), 0)::bigint as waiting, coalesce(sum(done), 0)::bigint as done,
           coalesce(sum(failed), 0)::bigint as failed
    from tallies where sweep_id = w.id and generation = w.generation
) j, lateral (select j.waiting > 0 or not w.enqueued or w.pilot is not null or is_deciding(w.id) as partial) p
where not w.playground;

create or replace view job_results as
select w.name as sweep, j.id as job, j.model, j.account, j.provider_model, s.dataset, s.sample_id, s.k, u.strategy,
       j.repeat, j.state, s.expected, case when j.state = 'done' then j.extracted end as extracted,
       case when j.state = 'done' then j.outcome end as outcome,
       case when j.state = 'done' then is_correct(j.outcome) end as correct,
       j.truncated, j.reversed, s.kind, s.template, s.name_set, s.pair_id, s.verdict, s.shortest_k,
       j.latency_ms, j.input_tokens, j.output_tokens, j.reasoning_tokens, j.cost_usd, j.sbert, j.sts_roberta, j.rouge2,
       u.style, nullif(greatest(j.max_tokens, 0), 0) as max_tokens, j.error, coalesce(s.facets, '{}') as facets, s.cluster,
       case when j.state = 'done' then j.scorer end as scorer_version
from sweeps w
join jobs j on j.sweep_id = w.id and j.generation = w.generation
join samples s on s.id = j.sample
join setups u on u.id = j.setup
where not w.playground;

-- `accuracy` and `majority_vote`, and a view for each split, whose `part` takes the split's name.
do $$
declare
    view text;
    split text;
    kept text;
begin
    for view, split, kept in values
        ('accuracy', null, 'true'),
        ('majority_vote', null, 'true'),
        ('accuracy_by_relation', 'relation', 'part is not null'),
        ('accuracy_by_label', 'label', 'part is not null'),
        ('accuracy_by_verdict', 'verdict', 'true'),
        ('accuracy_by_name_set', 'name_set', 'part is not null'),
        ('accuracy_by_account', 'account', 'done + failed > 0'),
        ('accuracy_by_server', 'server', 'done + failed > 0'),
        ('accuracy_by_provider_model', 'provider_model', 'done + failed > 0')
    loop
        execute format(
            'create or replace view %I as
             select w.name as sweep, model, dataset, strategy, k, all_k, %s accuracy, ci_low, ci_high, se,
                    samples, clusters, done, %s failed, unfinished, partial
             from sweeps w, accuracy_cells(w.id, %L, %L) where not w.playground and %s',
            view, 'part as ' || split || ',', case when view <> 'majority_vote' then 'correct, no_answer,' end,
            split, view = 'majority_vote', kept);
    end loop;
end
$$;

-- How many samples of each data set have each value of each facet.
create or replace view facet_values as
select w.name as sweep, f.*
from sweeps w, facet_cells(w.id) f
where not w.playground;

-- `value` is null for the samples that lack the facet.
create or replace view accuracy_by_facet as
select w.name as sweep, model, dataset, strategy, k, all_k, facet, part as value, accuracy, ci_low, ci_high, se,
       samples, clusters, done, correct, no_answer, failed, unfinished, partial
from sweeps w, lateral (select distinct facet from facet_cells(w.id)) f, accuracy_cells(w.id, 'facet:' || facet)
where not w.playground;

create or replace view outcome_counts as
select w.name as sweep, c.* from sweeps w, outcome_cells(w.id) c where not w.playground;

create or replace view confusion as
select w.name as sweep, c.* from sweeps w, confusion_cells(w.id) c where not w.playground;

create or replace view baseline as
select w.name as sweep, c.* from sweeps w, best_baselines(w.id) c where not w.playground;

create or replace view repeat_spread as
select w.name as sweep, c.* from sweeps w, spread_cells(w.id, 'repeats') c where not w.playground;

create or replace view variation_spread as
select w.name as sweep, c.* from sweeps w, spread_cells(w.id, 'variations') c where not w.playground;

create or replace view measures as
select w.name as sweep, measure, c.*
from sweeps w,
     (values ('latency_ms'), ('input_tokens'), ('output_tokens'), ('reasoning_tokens'),
             ('sbert'), ('sts_roberta'), ('rouge2')) known (measure),
     measure_cells(w.id, measure) c
where not w.playground;

create or replace view paired_differences as
select w.name as sweep, compared, c.*
from sweeps w, (values ('model'), ('strategy'), ('name_set')) known (compared), difference_cells(w.id, compared) c
where not w.playground;

-- Those of the jobs and samples that the sweep now has.
create or replace view manual_corrections as
select w.name as sweep, c.id, c.action, s.dataset, s.sample_id, j.model, u.strategy, j.repeat, c.value, c.original, c.note,
       c.created_at
from sweeps w
join corrections c on c.sweep_id = w.id
left join jobs j on j.id = c.job
left join setups u on u.id = j.setup
join samples s on s.id = coalesce(j.sample, c.sample)
where j.generation = w.generation or c.job is null and exists (
    select from prompts p join jobs asked on (asked.sweep_id, asked.prompt, asked.generation) = (w.id, p.id, w.generation)
    where p.sample = c.sample);

create or replace view twin_effects as
select w.name as sweep, c.* from sweeps w, twin_cells(w.id) c where not w.playground;

create or replace view findings as
select w.name as sweep, a.rule, a.target, f.model, s.dataset, f.strategy, f.k, f.versus, d.round,
       d.round = max(d.round) over (partition by w.name, s.number) as latest,
       f.estimate, f.ci_low, f.ci_high, f.calls, f.stopped
from sweeps w
join adaptive_sweeps a on a.sweep_id = w.id
join searches s on s.sweep_id = w.id
join decisions d on (d.sweep_id, d.search) = (w.id, s.number),
json_to_recordset(d.findings) as f (model text, strategy text, k integer, versus text, estimate float8, ci_low float8,
                                    ci_high float8, calls bigint, stopped text);

create or replace view served_by as
select w.name as sweep, model, account, provider_model, replies
from sweeps w, server_cells(w.id)
where not w.playground;

create or replace view reply_origins as
select w.name as sweep, c.* from sweeps w, origin_cells(w.id) c where not w.playground;

-- `cause` is `provider` for a time-out or a reply that broke off, and `worker` for one that was killed.
create or replace view lost_call_costs as
select w.name as sweep, model, account, cause, calls, case when unpriced = 0 then estimate_usd end as estimate_usd
from sweeps w join lost_calls l on l.sweep_id = w.id
where not w.playground and calls > 0;

-- A total is null unless every reply's share of it is known.
create or replace view costs as
select w.name as sweep, c.*
from sweeps w, lateral (
    select model, account, sum(replies)::bigint as replies, sum(unpriced)::bigint as unpriced,
           case when sum(unpriced) = 0 then sum(priced_usd) end as cost_usd, sum(priced_usd) as priced_usd,
           case when every(input_tokens is not null) then sum(input_tokens)::bigint end as input_tokens,
           case when every(output_tokens is not null) then sum(output_tokens)::bigint end as output_tokens
    from server_cells(w.id)
    group by model, account
) c
where not w.playground;

-- A fit that is a moment behind its replies is `partial` too.
create or replace view horizons as
select w.name as sweep, model, dataset, strategy, horizon, ci_low, ci_high, bound, k_min, k_max, calls, chance, threshold,
       truncated_share, truncated, dips_at, recovers_at,
       (select partial from sweep_coverage where sweep = w.name)
           or exists (select from stale_horizons where sweep_id = w.id) as partial,
       ended_by, thought
from sweeps w join horizon_fits f on f.sweep_id = w.id;

create or replace view trend as
select p.name, w.name as run, kind, at, model, dataset, strategy, measure, value, ci_low, ci_high, calls, partial,
       served_as, verdict, change, found_at
from trend_points p join sweeps w on w.id = p.sweep_id;

-- Schema 2 fitted in SQL. Its functions can go only once the view has let go of them.
drop function if exists horizon_cells, horizon_quantiles, chance_of_search;
