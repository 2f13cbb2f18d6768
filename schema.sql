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
    detail json not null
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
    reasoning text
);

create table program_runs (
    job bigint primary key,
    run_ms real,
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
