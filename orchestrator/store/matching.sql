-- name: create_tables
-- A `manner` is a model with its parameters, whatever the strategy is called. Its number is that of a wanted setup.
-- `again` marks a model whose setups are about to be set aside, as `repointing.sql` does.
create temporary table wanted_setups (
    setup integer primary key, manner integer, model text collate "C", strategy text collate "C", style text,
    params jsonb, max_tokens integer, servers jsonb, again boolean);
-- `same_as` is the wanted setup that it is, by name. One that is `aside` or another sweep's is none.
create temporary table stored_setups (
    setup integer primary key, sweep_id integer, own boolean, aside boolean, manner integer, same_as integer,
    model text collate "C", strategy text collate "C", style text, servers jsonb);
-- The prompts to match. Only an enqueue fills the columns from `sample` on.
create temporary table asked (
    position bigint, dataset text collate "C", sample_id text collate "C", k integer, strategy text collate "C",
    digest uuid, sample bigint, prompt bigint, answer_key bigint, similarity text, repeats bigint);
-- The jobs of those prompts. `position` and `setup` name one.
create temporary table wanted (
    position bigint, setup integer, manner integer, repeat integer, max_tokens integer, k integer, digest uuid,
    model text collate "C", strategy text collate "C", dataset text collate "C", sample_id text collate "C");
-- The stored jobs that could serve them, and all the sweep's own. One that is not `usable` serves none.
create temporary table stock (
    job bigint, position bigint, sweep_id integer, manner integer, same_as integer, repeat integer, max_tokens integer,
    output_tokens integer, generation integer, digest uuid, own boolean, aside boolean, usable boolean, is_current boolean,
    replied boolean, truncated boolean, state text collate "C",
    model text collate "C", strategy text collate "C", dataset text collate "C", sample_id text collate "C");
-- A wanted job may have two rows: a job of this sweep that is still `open`, and a reply for it.
create temporary table pairs (
    position bigint, setup integer, job bigint, sweep_id integer, how text collate "C", state text collate "C",
    open boolean generated always as (state in ('pending', 'failed')) stored);
create temporary table known_prompts (digest uuid, prompt bigint, strategy text collate "C", style text);

-- name: drop_tables
drop table if exists pg_temp.wanted_setups, pg_temp.stored_setups, pg_temp.asked, pg_temp.wanted, pg_temp.stock,
                     pg_temp.pairs, pg_temp.known_prompts;

-- name: prefer_hash_joins
-- The temporary tables are joined whole, and the planner cannot tell how many rows a join of many columns gives.
set local enable_nestloop = off; set local enable_mergejoin = off; set local work_mem = '64MB';

-- name: store_wanted_setups
insert into wanted_setups
select setup, min(setup) over (partition by model, params), model, strategy, style, params, max_tokens, servers,
       again
from jsonb_to_recordset(%(setups)s::jsonb) as r (
    setup integer, model text, strategy text, style text, params jsonb, max_tokens integer, servers jsonb,
    again boolean);

-- name: find_stored_setups
insert into stored_setups
select u.id, u.sweep_id, own, aside, alike.manner,
       (select setup from wanted_setups w
        where own and not aside and (w.manner, w.strategy, w.style) = (alike.manner, u.strategy, u.style)),
       u.model, u.strategy, u.style, alike.servers
from setups u
cross join lateral (
    select u.sweep_id is not distinct from %(sweep)s::integer as own,
           u.params ? 'model' or u.model in (select model from wanted_setups where again) as aside) as marks
left join wanted_setups alike on alike.setup = alike.manner and (alike.model, alike.params) = (u.model, u.params - 'model')
where own or (u.sweep_id = any(%(others)s::integer[]) and alike.manner is not null)
returning own;

-- name: stored_jobs
-- Opens the next two queries. A job that the sweep still holds under its model's name is usable whoever answered it.
-- Any other must have a reply from one of the provider ids and servers that the name has now.
with stored_jobs as not materialized (
    select j.id as job, j.position, j.sample, j.prompt, j.repeat, j.max_tokens, j.output_tokens, j.truncated, j.state,
           j.latency_ms, j.generation, abs(j.generation) = w.generation as is_current, u.*, replied,
           u.manner is not null and (own and not aside or replied and is_from(servers, j.provider_model, j.address)) is true
               as usable
    from sweeps w
    cross join lateral (select * from jobs where sweep_id = w.id offset 0) as j
    join stored_setups u on u.setup = j.setup
    cross join lateral (select j.state not in ('pending', 'queued', 'failed') as replied) as marks
    where w.id in (select sweep_id from stored_setups)
)

-- name: find_known_prompts
insert into known_prompts
select (select digest from prompts where id = prompt), prompt, strategy, style
from (select distinct prompt, case when same_as is not null then strategy end as strategy, style
      from stored_jobs where usable) as used;

-- name: find_stock
-- A reused reply keeps its time and its latency. That tells copies of one reply apart from two replies.
-- An empty one, which an earlier release may have stored, is no answer.
insert into stock
select job, position, sweep_id, manner, same_as, repeat, max_tokens, output_tokens, generation, digest, own, aside,
       usable, is_current, replied, truncated, state, model, strategy, dataset, sample_id
from (
    select j.*, p.digest, s.dataset, s.sample_id,
           rank() over (partition by p.digest, manner, repeat, r.received_at, latency_ms
                        order by own desc, j.sweep_id) as nth_copy
    from stored_jobs j
    join prompts p on p.id = j.prompt
    left join samples s on own and s.id = j.sample
    left join replies r on r.job = j.job
    where own or usable and not (r.response = '' and coalesce(j.output_tokens, 0) = 0 and not j.truncated)
) as found
where own or nth_copy = 1;

-- name: index_known_prompts
create index on known_prompts (digest); analyze known_prompts;

-- name: copy_asked
copy asked (position, dataset, sample_id, k, strategy, digest) from stdin (format binary);

-- name: find_wanted
insert into wanted
select position + repeat, setup, manner, repeat, max_tokens, k, digest, model, strategy, dataset, sample_id
from asked join wanted_setups using (strategy), generate_series(0, (%(repeats)s::jsonb ->> strategy)::integer - 1) as repeat;

-- name: pair_by_name
-- As `merge_jobs` in job_writer.sql chooses.
insert into pairs
select distinct on (w.position, w.setup) w.position, w.setup, s.job, s.sweep_id, 'same', s.state
from wanted w
join stock s on (s.digest, s.same_as, s.repeat, s.dataset, s.sample_id)
              = (w.digest, w.setup, w.repeat, w.dataset, w.sample_id)
where serves_cap(s.max_tokens, s.truncated, s.output_tokens, w.max_tokens)
order by w.position, w.setup, s.replied desc, s.max_tokens = w.max_tokens desc, s.max_tokens desc;

-- name: pair_by_content
-- A stored job serves one wanted job at most, so the nth of several equal prompts gets the nth offer. Two caps can
-- be offered the same job, and the one that loses it needs another round.
with spare as materialized (
    select * from stock s
    where usable and own = %(own)s and replied = %(replied)s and not (own and is_current and %(current_is_taken)s)
      and not exists (select from pairs p where p.job = s.job)
), unpaired as materialized (
    select position, setup, digest, manner, repeat, max_tokens,
           row_number() over (partition by digest, manner, repeat, max_tokens order by position, setup) as nth
    from wanted w
    where exists (select from spare)
      and not exists (select from pairs p
                      where (p.position, p.setup) = (w.position, w.setup) and not (p.open and %(replied)s))
), offers as (
    select digest, manner, repeat, w.max_tokens, job, sweep_id, state, aside, s.max_tokens = w.max_tokens as same_cap,
           row_number() over (partition by digest, manner, repeat, w.max_tokens
                              order by s.max_tokens <> w.max_tokens, state = 'failed', sweep_id, generation desc,
                                       s.position, job) as nth
    from unpaired w join spare s using (digest, manner, repeat)
    where w.nth = 1 and serves_cap(s.max_tokens, s.truncated, s.output_tokens, w.max_tokens)
), chosen as materialized (
    select position, setup, job, sweep_id, state, aside,
           row_number() over (partition by job order by same_cap desc, position, setup) > 1 as lost
    from unpaired join offers using (digest, manner, repeat, max_tokens, nth)
), stored as (
    insert into pairs
    select position, setup, job, sweep_id, case when not %(own)s then 'reused' when aside then 'restored' else 'renamed' end,
           state
    from chosen where not lost
)
select exists (select from chosen where lost) as needs_another_round;
