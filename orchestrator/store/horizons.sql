-- name: endings
select u.model, dataset, strategy, case when %(by_server)s then server else facets ->> %(facet)s::text end as part, k,
       count(*) filter (where cause = 'max_tokens') as truncated,
       count(*) filter (where cause = 'output_limit') as cut_by_output_limit,
       count(*) filter (where cause = 'context') as cut_by_context,
       count(*) filter (where cause = 'overflow') as overflowed
from (select setup, sample, server_name(account, backend) as server,
             case when state = 'failed' then failure else coalesce(cut_by, 'max_tokens') end as cause
      from current_jobs(%(sweep)s)
      where state = 'failed' or (state = 'done' and truncated and not is_correct(outcome))) as j
cross join lateral (select dataset, k, facets from counted_samples(%(sweep)s) s where s.id = j.sample offset 0) as s
join setups u on u.id = j.setup
group by 1, 2, 3, 4, 5;

-- name: guessing
-- An adaptive sweep fixes both figures before its first call. A facet's value may have its own number of options.
select dataset, part, (thresholds ->> dataset)::float8 as threshold, guess is not null and fixed is null as is_guess,
       coalesce(fixed, case when label is null and part is not null then guess end, accuracy) as chance
from baseline_cells(%(sweep)s)
join (select dataset, facets ->> %(facet)s::text as part, case when count(chance) = count(*) then avg(chance) end as guess
      from current_samples(%(sweep)s) where not is_twin(facets) or %(facet)s::text = 'twin' group by 1, 2) as parts using (dataset)
left join adaptive_sweeps on sweep_id = %(sweep)s,
lateral (select (chances ->> dataset)::float8 as fixed) as search
where all_k;

-- name: mixed
-- A search is left out: it fits the very samples that it chose, and makes a data set of each padding.
select dataset, min(facet) as facet
from (select dataset, facet from facet_cells(%(sweep)s) where facet = any(%(facets)s) group by 1, 2 having count(*) > 1) as f
where not exists (select from adaptive_sweeps where sweep_id = %(sweep)s and finds_horizons)
group by 1;

-- name: thinkers
select model, dataset, strategy from findings
where sweep = (select name from sweeps where id = %(sweep)s) and latest and stopped = 'thought';

-- name: stale
select distinct sweep_id from stale_horizons
where %(name)s::text is null or sweep_id = (select id from sweeps where name = %(name)s);

-- name: lock
select pg_advisory_xact_lock(hashtextextended('horizons ' || %(sweep)s, 0));

-- name: take_notes
delete from stale_horizons where sweep_id = %(sweep)s;

-- name: keep_sweep
select from sweeps where id = %(sweep)s and not playground for key share;

-- name: accuracy
-- With no k there is no horizon, and no job is read.
select * from accuracy_cells(%(sweep)s, null) where (select exists (select from samples where sweep_id = %(sweep)s and k > 0));

-- name: forget
delete from horizon_fits where sweep_id = %(sweep)s;

-- name: store
insert into horizon_fits select * from json_populate_recordset(null::horizon_fits, %(rows)s::json);
