-- name: end_frozen_sessions
-- A worker that freezes, or is cut off, keeps its locks, and Postgres's own time-outs have two gaps. None runs halfway
-- through a pipeline. And any message stops them, such as the flush that follows a pipeline's last result.
select pg_terminate_backend(pid) from pg_stat_activity
where application_name in (%(name)s, %(steering)s) and datname = current_database() and usename = current_user
  and wait_event = 'ClientRead'
  and (application_name = %(name)s or state_change < now() - interval '60 s')  -- steering computes between statements
  and case when state <> 'idle' then state_change < now() - interval '5 s'
           when state_change < now() - interval '8 s' then pid in (select pid from pg_locks where locktype = 'advisory')
      end;

-- name: undo_a_step_back
-- What was stamped before the clock stepped back would otherwise last that much longer.
with ahead as (select clock_timestamp() + interval '2 s' as at),
of_workers as (update workers set seen_at = now() from ahead where seen_at > at),
of_groups as (update job_groups set claimed_at = now() from ahead where claimed_at > at),
of_accounts as (update accounts set busy_at = now() from ahead where busy_at > at)
update parks set until = until - (parked_at - now()), parked_at = now() from ahead where parked_at > at;

-- name: silent_workers
select id, seen_at from workers where seen_at < now() - interval '7 s';

-- name: reap
-- After Postgres restarts every worker looks dead, until it has had time to say otherwise.
with up as (select where pg_postmaster_start_time() not between now() - interval '12 s' and now()),
dead as (
    delete from workers w using up, json_to_recordset(%(dead)s::json) as watched (id text, seen_at timestamptz)
    where (w.id, w.seen_at) = (watched.id, watched.seen_at) and w.seen_at < now() - interval '10 s'
    returning w.id
), orphaned as (
    delete from job_groups g using up
    where worker in (select id from dead)
       or claimed_at < now() - interval '5 s' and worker not in (select id from workers)
    returning g.*
), lapsed as (
    delete from leases
    where worker in (select id from dead) or expires_at < now() and worker not in (select id from workers)
    returning *
), unseen as (
    -- What it may have had in flight, and a tenth of a second of replies that it had not committed.
    select o.id, least(o.remaining, l.held + ceil(coalesce(p.jobs_per_s, 0) / 10)::integer + o.remaining
                                    - sum(o.remaining) over (partition by o.worker, o.account order by o.id)) as calls
    from orphaned o
    join lapsed l on (l.worker, l.account, l.provider_model) = (o.worker, o.account, '')
    left join paces p on (p.sweep_id, p.model) = (o.sweep_id, o.model)
)
select release_jobs(id, jobs, true) as jobs,
       count_lost_calls(sweep_id, model, account, 'worker', calls, likely_call_usd(sweep_id, model, account))
from orphaned left join unseen using (id);

-- name: fail_killers
-- `crashes >= 2` lets Postgres use the partial index of suspects.
update jobs set state = 'failed', error = 'A worker died each time that it took this job.'
where state = 'pending' and crashes >= 2 and crashes >= %(max_crashes)s;
