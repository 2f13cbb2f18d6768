-- name: take_the_lead
select pg_try_advisory_lock(hashtextextended('feeder', 0)) as leads;

-- name: choose_call
select id, state, position from jobs
where sweep_id = %(sweep)s and generation = %(generation)s and model = %(model)s and state = 'pending'
  and crashes < 2 and position > %(after)s
order by position

-- name: choose_suspect
select id, state, position from jobs
where sweep_id = %(sweep)s and generation = %(generation)s and model = %(model)s and state = 'pending'
  and crashes >= 2 and crashes = %(crashes)s
order by position

-- name: choose_judge
select id, state, id as position from jobs
where sweep_id = %(sweep)s and generation = %(generation)s and state = 'replied' and id > %(after)s
order by id

-- name: choose_similarity
select id, state, id as position from jobs
where sweep_id = %(sweep)s and generation = %(generation)s and state = 'done' and similarity = 'pending'
  and id > %(after)s
order by id

-- name: make_group
-- One of the four queries above goes in place of the word in capitals.
with chosen as materialized (CHOICE limit %(jobs)s),
new_group as materialized (select nextval('job_groups_id_seq') as id),
marked as (
    update jobs j
    set group_id = (select id from new_group),
        state = case %(stage)s::text when 'call' then 'queued' when 'judge' then 'judging' else j.state end,
        similarity = case %(stage)s::text when 'similarity' then 'queued' else j.similarity end
    from chosen c where j.id = c.id and j.state = c.state
    returning j.id, c.position
)
insert into job_groups (id, stage, queue, sweep_id, generation, model, account, provider_model, probe, suspect, jobs,
                     remaining, funded_usd)
overriding system value
select (select id from new_group), %(stage)s, %(queue)s, %(sweep)s, %(generation)s, %(model)s, %(account)s,
       %(provider_model)s, %(probe)s, %(suspect)s, array_agg(id order by position), count(*), %(funded_usd)s
from marked having count(*) > 0
returning id, remaining as jobs, (select max(position) from chosen) as last_position;

-- name: recall
-- A group that no worker has claimed is undone; a claimed one is for its worker to hand back.
with asked_back as (
    update job_groups set recalled = true where id = any(%(groups)s) and worker is not null and not recalled
), undone as (
    delete from job_groups where id = any(%(groups)s) and worker is null returning id, jobs
)
select release_jobs(id, jobs, false) from undone;

-- name: tidy
-- Only the sweeps that have changed are touched, however many there are.
with folded as (
    delete from tallies t using (select distinct sweep_id, generation, model from tallies where not folded) as changed
    where (t.sweep_id, t.generation, t.model) = (changed.sweep_id, changed.generation, changed.model)
    returning t.*
), old_usage as (
    delete from recent_usage where since not between now() - interval '70 s' and now() + interval '10 s'
)
insert into tallies
select sweep_id, generation, model, sum(unreplied), sum(unjudged), sum(done), sum(failed), sum(truncated),
       sum(unmeasured), sum(cost_usd), least(max(changed_at), now()), true
from folded where exists (select from sweeps where id = sweep_id)
group by 1, 2, 3;

-- name: store_paces
insert into paces (sweep_id, model, jobs_per_s)
select * from json_to_recordset(%(rows)s::json) as r (sweep_id integer, model text, jobs_per_s double precision)
on conflict (sweep_id, model) do update set jobs_per_s = excluded.jobs_per_s, measured_at = now();

-- name: lately_busy
select name, extract(epoch from now() - busy_at)::float as idle_s from accounts where busy_at > now() - interval '70 s';

-- name: forgotten_prompts
-- Playground prompts whose asker went away. They are not to be bought hours later.
select name from sweeps where playground and created_at < now() - interval '3 min';
