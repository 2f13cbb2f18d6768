-- name: claim
-- A worker that serves one sweep leaves others' batches to their own workers for a while. It then steps in, since
-- they fill the same queue at the provider.
with due as (
    select b.id from provider_batches b left join sweeps s on s.id = b.sweep_id
    where b.state <> 'closed' and b.account = any(%(accounts)s::text[]) and b.id <> all(%(in_hand)s::bigint[])
      and case when b.worker is not null
               then b.worker = %(worker)s
                    or not exists (select from workers w where w.id = b.worker and seen_at >= now() - interval '10 s')
               when b.sweep_id <> %(only_sweep)s::integer then b.next_step_at <= now() - interval '5 s'
               else b.next_step_at <= now() or (s.enqueued and s.generation <> b.generation) end
    order by b.next_step_at nulls first limit 1 for update of b skip locked
)
update provider_batches b set worker = %(worker)s, next_step_at = null from due where b.id = due.id returning b.id;

-- name: recount
-- An edit may have dropped some of its jobs, and an import may have answered some.
update provider_batches b
set generation = s.generation,
    wanted = (select count(*) from provider_batch_lines l join jobs j on j.id = l.job
              where l.batch = b.id and j.group_id = b.id and j.generation = s.generation)
from sweeps s where b.id = %(batch)s and b.state <> 'planned' and s.id = b.sweep_id and s.enqueued;

-- name: read
select b.id, token, b.sweep_id, b.model, b.account, b.provider_model, b.config::text, a.config::text as current_config,
       b.tariff, b.state, lines, wanted, replies, b.tokens, key_mark, file_id, newest_before, not_ours, remote_id,
       accepted, cancel_sent, give_up, troubles, s.state as sweep_state, s.spec,
       coalesce(b.token_field, l.token_field) as token_field,
       coalesce(extract(epoch from now() - sent_at)::float8, 0) as age_s,
       (select json_object_agg(id, u) from setups u where u.sweep_id = b.sweep_id and u.model = b.model) as setups,
       coalesce(s.state = 'active' and s.generation = b.generation and a.config = b.config and r.batch, false)
           and not exists (select from halts h where (h.sweep_id, h.model, h.account) = (b.sweep_id, b.model, b.account))
           and not exists (select from parks p
                           where p.account = b.account and p.provider_model in ('', b.provider_model)
                             and (p.until > now()) is not false) as may_be_sent
from provider_batches b
join accounts a on a.name = b.account
left join sweeps s on s.id = b.sweep_id
left join routes r on (r.sweep_id, r.model, r.account, r.provider_model)
                    = (b.sweep_id, b.model, b.account, b.provider_model)
left join batch_lessons l on (l.account, l.provider_model) = (b.account, b.provider_model)
where b.id = %(batch)s;

-- name: hold
select from provider_batches where id = %(batch)s and worker = %(worker)s for update;

-- name: open_lines
select l.job, coalesce(j.group_id = l.batch, false) as is_waiting
from provider_batch_lines l left join jobs j on j.id = l.job
where l.batch = %(batch)s order by j.position, l.job;

-- name: calls
select l.job, l.max_tokens, l.tokens, j.setup, j.answer_key, j.attempts, p.messages, m.kind, m.expected, t.given
from unnest(%(jobs)s::bigint[]) with ordinality as listed (job, place)
join provider_batch_lines l on (l.batch, l.job) = (%(batch)s, listed.job)
join jobs j on j.id = l.job
join prompts p on p.id = j.prompt
join samples m on m.id = j.sample
join sample_texts t on t.sample = j.sample
order by listed.place;

-- name: record_intent
update provider_batches
set state = 'creating', sent_at = now(), lines = remaining, problem = null, troubles = 0,
    tokens = (select sum(tokens) from provider_batch_lines where batch = %(batch)s)
where id = %(batch)s;

-- name: restart_clock
update provider_batches set sent_at = now() where id = %(batch)s;

-- name: settle
-- After the replies are stored. A job that has not moved on fails if it is given an error, and otherwise waits again.
with settled as (
    delete from provider_batch_lines l
    using json_to_recordset(%(rows)s::json) as r (job bigint, error text, failure text, attempts smallint)
    where (l.batch, l.job) = (%(batch)s, r.job)
    returning r.*
), moved as (
    update jobs j
    set state = case when s.error is null then 'pending' else 'failed' end, group_id = null, error = s.error,
        failure = s.failure, attempts = coalesce(s.attempts, j.attempts),
        account = case when s.error is not null then b.account end,
        provider_model = case when s.error is not null then b.provider_model end
    from settled s, provider_batches b
    where j.id = s.job and j.group_id = b.id and b.id = %(batch)s
)
update provider_batches b
set remaining = remaining - (select count(*) from settled), replies = replies + %(replies)s,
    wanted = greatest(0, wanted - (select count(*) from settled s join jobs j on j.id = s.job
                                   where j.generation = b.generation))
where id = %(batch)s;

-- name: close
-- A batch that the provider never had leaves no trace, and neither does one of a deleted sweep.
with no_lines as (delete from provider_batch_lines where batch = %(batch)s returning job),
forgotten as (
    delete from provider_batches b
    where id = %(batch)s and (remote_id is null or not exists (select from sweeps where id = b.sweep_id))
    returning id
), closed as (
    update provider_batches
    set state = 'closed', remaining = 0, wanted = 0, worker = null, hurry = false, stuck = false, troubles = 0,
        problem = %(problem)s
    where id = %(batch)s and not exists (select from forgotten)
)
select release_jobs(%(batch)s, array_agg(job), false) from no_lines;

-- name: count_as_lost
select count_lost_calls(sweep_id, model, account, 'provider', remaining, likely_call_usd(sweep_id, model, account))
from provider_batches where id = %(batch)s;

-- name: end_step
-- A `next_step_at` that is set means that the user acted during the step.
update provider_batches
set worker = null, hurry = next_step_at is not null, problem = %(problem)s::text, stuck = %(stuck)s, troubles = %(troubles)s,
    give_up = give_up and %(problem)s::text is not null,
    next_step_at = coalesce(next_step_at, now() + make_interval(secs => %(wait_s)s))
where id = %(batch)s;

-- name: known_remote_ids
select remote_id from provider_batches where remote_id = any(%(ids)s::text[]);

-- name: queued_tokens
select coalesce(sum(tokens), 0)::bigint as tokens from provider_batches
where (account, provider_model) = (%(account)s, %(provider_model)s) and state <> 'closed'
  and (accepted or id = %(batch)s);

-- name: learn_queue_limit
insert into batch_lessons (account, provider_model, queued_tokens, holds_until)
values (%(account)s, %(provider_model)s, %(tokens)s, now() + make_interval(secs => %(holds_s)s))
on conflict (account, provider_model) do update
set queued_tokens = excluded.queued_tokens, holds_until = excluded.holds_until;

-- name: learn_token_field
insert into batch_lessons (account, provider_model, token_field) values (%(account)s, %(provider_model)s, %(field)s)
on conflict (account, provider_model) do update set token_field = excluded.token_field;

-- name: halt
insert into halts select id, %(model)s, %(account)s, %(reason)s from sweeps where id = %(sweep)s for key share
on conflict do nothing;

-- name: unpark
delete from parks where account = %(account)s and provider_model in ('', %(provider_model)s) and until <= now();
