-- name: create_batch
-- Tokens are counted on the high side, at three bytes each. Jobs that killed workers as live calls are taken too.
with route as (
    select r.*, a.config from routes r join accounts a on a.name = r.account
    where (r.sweep_id, r.model, r.account) = (%(sweep)s, %(model)s, %(account)s) and r.batch
), next_jobs as (
    (select id, position, prompt from jobs
     where sweep_id = %(sweep)s and generation = %(generation)s and model = %(model)s and state = 'pending'
       and crashes < 2
     order by position limit %(lines)s)
    union all
    select id, position, prompt from jobs
    where sweep_id = %(sweep)s and generation = %(generation)s and model = %(model)s and state = 'pending'
      and crashes >= 2
    order by position limit %(lines)s
), counted as (
    select id, tokens, sum(tokens) over in_turn as running, row_number() over in_turn as place
    from next_jobs j, lateral (select octet_length(messages::text) / 3 as tokens from prompts where id = j.prompt) as p
    window in_turn as (order by position, id)
), batch as materialized (
    select nextval('job_groups_id_seq') as id from route
), marked as (
    update jobs j set state = 'queued', group_id = b.id
    from counted c, batch b
    where j.id = c.id and j.state = 'pending'
      and ((running > %(tokens)s::bigint) is not true or place = 1 and %(first_line_always)s)
    returning j.group_id as batch, j.id, j.max_tokens, c.tokens
), listed as (
    insert into provider_batch_lines (batch, job, max_tokens, tokens) select * from marked
)
insert into provider_batches (id, token, sweep_id, generation, model, account, provider_model, config, tariff, lines,
                              remaining, wanted, tokens)
select sums.batch, %(token)s, sweep_id, %(generation)s, model, account, provider_model, config, tariff, lines, lines,
       lines, tokens
from route, (select batch, count(*) as lines, sum(tokens) as tokens from marked group by batch) as sums
returning id;
