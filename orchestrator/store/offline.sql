-- name: job_check
-- Goes in place of JOB_CHECK below. It covers what was asked, and the moment that the sweep was made, which no other
-- sweep or database shares. Renaming a data set or strategy, or setting a model aside, leaves it as it was.
left(md5(concat_ws(' ', extract(epoch from w.created_at), j.id, j.model, p.digest, u.params - 'model', j.repeat)), 16)

-- name: unanswered_by_model
select model, count(*) as jobs from current_jobs(%(sweep)s)
where state in ('pending', 'queued', 'failed') group by model order by model;

-- name: routes
-- Each model's first choice comes first.
select r.model, r.account, r.provider_model, a.config ->> 'max_tokens_field' as max_tokens_field
from routes r join accounts a on a.name = r.account
where r.sweep_id = %(sweep)s
order by r.fallback, r.account;

-- name: unanswered
select j.id, j.model, j.max_tokens, u.params, p.messages, JOB_CHECK as job_check
from (select * from current_jobs(%(sweep)s)
      where state in ('pending', 'queued', 'failed') and model = any(%(models)s) order by position, id offset 0) j
join sweeps w on w.id = j.sweep_id
join setups u on u.id = j.setup
join prompts p on p.id = j.prompt
order by j.position, j.id;

-- name: named_jobs
select j.id, j.model, j.max_tokens, j.state in ('pending', 'queued', 'failed') as is_open, JOB_CHECK as job_check
from unnest(%(jobs)s::bigint[]) as named (id)
join jobs j using (id)
join sweeps w on w.id = j.sweep_id
join setups u on u.id = j.setup
join prompts p on p.id = j.prompt
where j.sweep_id = %(sweep)s
order by j.id for no key update of j;

-- name: store_replies
-- The sweep spent nothing on them. They are judged once all are stored.
with stored as (
    update jobs j
    set state = 'replied', group_id = null, error = null, failure = null, cost_usd = coalesce(j.cost_usd, 0),
        truncated = r.truncated, account = r.account,
        provider_model = r.provider_model, input_tokens = r.input_tokens, output_tokens = r.output_tokens,
        reasoning_tokens = r.reasoning_tokens, latency_ms = null
    from json_to_recordset(%(rows)s::json) as r (
        id bigint, truncated boolean, account text, provider_model text, input_tokens integer, output_tokens integer,
        reasoning_tokens integer, refused boolean, finish text, text text, reasoning text, served_model text)
    where j.id = r.id
    returning j.id, r.refused, r.finish, r.text, r.reasoning, r.served_model
)
insert into replies (job, refused, finish_reason, response, reasoning, served_model, imported_from)
select *, %(file)s from stored
on conflict (job) do update
set (received_at, refused, finish_reason, response, reasoning, served_model, imported_from)
  = (now(), excluded.refused, excluded.finish_reason, excluded.response, excluded.reasoning, excluded.served_model,
     excluded.imported_from);
