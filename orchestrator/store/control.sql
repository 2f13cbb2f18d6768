-- name: lock_sweep
-- Two enqueues of one sweep take turns, and so do an enqueue and a delete.
select pg_advisory_lock(hashtextextended('sweep ' || %(name)s, 0));

-- name: unlock_sweep
select pg_advisory_unlock(hashtextextended('sweep ' || %(name)s, 0));

-- name: names
select name from sweeps where not playground order by id;

-- name: find
select id from sweeps where name = %(name)s;

-- name: set_state
-- Its batches at providers are looked at now, and not at their next poll.
with hurried as (
    update provider_batches set hurry = true, next_step_at = now() where sweep_id = %(sweep)s and state <> 'closed'
)
update sweeps set state = %(state)s, updated_at = now() where id = %(sweep)s;

-- name: retry_accounts
with no_halts as (delete from halts where sweep_id = %(sweep)s)
delete from parks where account in (select account from routes where sweep_id = %(sweep)s);

-- name: reopen_failed
-- What a filtered or cut call cost stays with its job and its account.
with reopened as (
    update jobs j
    set state = 'pending', error = null, failure = null, attempts = 0, crashes = 0,
        account = case when cost_usd > 0 then account end, provider_model = case when cost_usd > 0 then provider_model end,
        latency_ms = null, input_tokens = null, output_tokens = null, reasoning_tokens = null
    from sweeps s
    where s.id = %(sweep)s and j.sweep_id = s.id and j.generation = s.generation and j.state = 'failed'
    returning j.id
), no_replies as (
    delete from replies where job in (select id from reopened)
)
select from reopened;

-- name: give_up_batches
-- A worker tries each once more first, since the user may have fixed its key meanwhile.
update provider_batches set give_up = true where sweep_id = %(sweep)s and stuck;

-- name: batches_at_providers
select count(*) as batches from provider_batches
where sweep_id = %(sweep)s and state in ('creating', 'submitted') and not cancel_sent;

-- name: reopen_unscored
-- They keep their replies, and a worker judges them again.
update jobs j set state = 'replied', error = null
from sweeps s
where s.id = %(sweep)s and j.sweep_id = s.id and j.generation = s.generation and j.state = 'unscored';

-- name: failures
select j.model, j.state, j.error, count(*) as jobs
from sweeps s join jobs j on j.sweep_id = s.id and j.generation = s.generation
where s.id = %(sweep)s and j.state in ('failed', 'unscored')
group by 1, 2, 3 order by 4 desc, 1, 2, 3 limit %(limit)s;

-- name: delete_jobs
-- First and apart: the next statement must also see the replies that workers stored while this one waited for them.
create temporary table deleted_jobs on commit drop as
with deleted as (delete from jobs where sweep_id = current_setting('infersweep.sweep')::integer returning id)
select id from deleted;

-- name: delete_the_rest
with deleted_samples as (delete from samples where sweep_id = %(sweep)s returning id),
     no_texts as (delete from sample_texts where sample in (select id from deleted_samples)),
     no_prompts as (delete from prompts where sample in (select id from deleted_samples)),
     no_replies as (delete from replies where job in (select id from deleted_jobs)),
     no_runs as (delete from program_runs where job in (select id from deleted_jobs)),
     no_batches as (delete from provider_batches where sweep_id = %(sweep)s and state = 'closed'),
     no_tallies as (delete from tallies where sweep_id = %(sweep)s),
     no_paces as (delete from paces where sweep_id = %(sweep)s)
delete from sweeps where id = %(sweep)s;
