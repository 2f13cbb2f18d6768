-- Takes the tables from version 2 to 3. The functions, triggers and views of schema.sql are run again afterwards.

-- A server's limits and filters are told from the model's own failures.
alter table jobs
    add column cut_by text collate "C" check (cut_by in ('max_tokens', 'output_limit', 'context')),
    add column failure text collate "C" check (failure in ('overflow', 'filtered'));
update jobs set cut_by = 'max_tokens' where truncated;

-- A stored sweep keeps its prompts where its data would be read differently today.
alter table sweep_datasets add column kept_from integer;

alter table setups
    drop constraint setups_style_check,
    add constraint setups_style_check check (style in ('direct', 'cot', 'pot', 'free'));

-- Each route has a whole tariff and a ceiling of its own.
update routes r
set tariff = coalesce(r.tariff, json_build_array(json_build_array(0, input_price, output_price, input_price, input_price))),
    ceiling_usd = coalesce(r.ceiling_usd, s.call_ceiling_usd)
from sweeps s where s.id = r.sweep_id and r.input_price is not null;
alter table sweeps drop column call_ceiling_usd;

-- Two files may each have an account of one name.
alter table accounts add column label text;
update accounts set label = name;
alter table accounts alter column label set not null;

-- A reply records its server. That of a stored one is the server in its sweep's file, as `Account.server` writes it.
alter table routes
    add column tier_factors json not null default '{}',
    add column may_bill boolean not null default true,
    add column address text;
alter table jobs
    add column next_cap integer,
    add column address text collate "C",
    add column backend text collate "C";
update routes r
set address = coalesce(regexp_replace(replace(given ->> 'base_url', '//localhost', '//127.0.0.1'),
                                      '(/v1)?(/chat/completions|/responses|/messages)?/*$', ''),
                       given ->> 'provider')
from sweeps s, json_each(s.spec -> 'accounts') as account (name, given)
where s.id = r.sweep_id and account.name = r.account;
update jobs j set address = r.address from routes r
where (r.sweep_id, r.model, r.account) = (j.sweep_id, j.model, j.account);

alter table batches add column funded_usd double precision;

-- It now takes the number of replies too.
drop function if exists wilson_interval(float8, float8, bigint);

-- Horizons are fitted in Python, and stored. Every sweep's are fitted once the migration is through.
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
create table stale_horizons (
    sweep_id integer not null
);
create index stale_horizons_of_a_sweep on stale_horizons (sweep_id);
insert into stale_horizons select id from sweeps;

-- A search for a horizon chooses its own k. One that had stopped stays so, unless failed calls stopped it.
alter table adaptive_sweeps
    add column finds_horizons boolean not null default false,
    add column thresholds json not null default '{}',
    add column most_calls bigint;
update adaptive_sweeps set finds_horizons = true where rule = 'horizon';
alter table searches add column goal json not null default '{}', add column rest json;
update searches s
set goal = json_build_object('settled', nullif(d.findings -> 0 ->> 'stopped', 'failures'))
from adaptive_sweeps a, decisions d
where a.sweep_id = s.sweep_id and a.finds_horizons and (d.sweep_id, d.search, d.round) = (s.sweep_id, s.number, s.round);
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
insert into earlier_searches
select s.sweep_id, streams -> 0 ->> 'model', dataset, streams -> 0 ->> 'strategy', streams, lengths, target,
       (w.spec -> 'until' ->> 'max_calls')::numeric, goal ->> 'settled'
from searches s join adaptive_sweeps a using (sweep_id) join sweeps w on w.id = s.sweep_id
where finds_horizons and cardinality(setups) > 0;  -- an imported sweep has none

-- A sample is asked in its kind's wording or in that of text. The scorer needs to know which.
update sample_texts set given = regexp_replace(given::text, '"worded_as": ?"\w+"', '"mixed":true')::json
where given::text like '%"worded_as"%';

-- A built-in's name always means the built-in, so a stored data set with the name of a new one gets another.
with renamed as (
    insert into datasets (name, created_at, updated_at)
    select 'ancestry-stored', created_at, updated_at from datasets where name = 'ancestry'
    on conflict do nothing returning name)
update contexts set dataset = renamed.name from renamed where dataset = 'ancestry';
delete from datasets where name = 'ancestry' and not exists (select from contexts where dataset = 'ancestry');

-- A model may have strategies of its own.
alter table routes add column jobs_per_sample bigint not null default 1;
update routes r set jobs_per_sample = s.jobs_per_sample from sweeps s where s.id = r.sweep_id;
alter table sweeps drop column jobs_per_sample;

-- Runs and checks over time.
alter table sweeps add column run_of text;
create table checks (
    sweep_id integer primary key references sweeps on delete cascade,
    reference text not null,
    model text not null,
    verdict text not null check (verdict in ('same', 'changed', 'better', 'worse', 'undecided')),
    calls integer not null,
    difference float8,
    ci_low float8,
    ci_high float8,
    se float8,
    margin float8 not null,
    changes text[] not null,
    checked_at timestamptz not null default now()
);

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
    change text check (change in ('better', 'worse')),
    found_at timestamptz,
    design text not null,
    read_from text not null
);
create index trend_points_of_names on trend_points (name);

-- A batch is only ever a provider's. The jobs that a worker claims together are a group.
alter table batches rename to job_groups;
alter sequence batches_id_seq rename to job_groups_id_seq;
alter table job_groups rename constraint batches_pkey to job_groups_pkey;
alter table job_groups rename constraint batches_stage_check to job_groups_stage_check;
alter table jobs rename column batch to group_id;
alter table workers rename column late_batches to late_groups;
drop function if exists release_jobs(bigint, bigint[], boolean);  -- `create or replace` cannot rename a parameter

-- From Postgres 18 on, `not null` is a constraint too, named after its table and column.
do $$
declare
    old record;
begin
    for old in
        select conrelid::regclass as of_table, conname from pg_constraint
        where conrelid in ('job_groups'::regclass, 'workers'::regclass) and contype = 'n' and conname like '%batches%'
    loop
        execute format('alter table %s rename constraint %I to %I', old.of_table, old.conname,
                       replace(replace(old.conname, 'late_batches', 'late_groups'), 'batches', 'job_groups'));
    end loop;
end
$$;
