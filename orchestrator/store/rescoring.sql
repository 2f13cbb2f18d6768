-- name: sweep
select id, generation, spec from sweeps where name = %(name)s and not playground;

-- name: ids_of_replies
select id from jobs
where sweep_id = %(id)s and generation = %(generation)s and state = any(%(states)s)
order by id;

-- name: stored_replies
-- All that it takes to judge these jobs again.
select j.id, j.state, j.answer_key, j.truncated, coalesce(c.original, j.outcome) as outcome, j.extracted, j.reversed,
       j.scorer, u.style, s.kind, s.expected, t.given, r.response, r.refused, r.finish_reason, j.output_tokens,
       r.reasoning is not null as has_reasoning, r.imported_from is not null as is_imported,
       p.program, p.status, p.result, p.run_ms, p.timeout_s
from unnest(%(jobs)s::bigint[]) as wanted (id)
join jobs j using (id)
join setups u on u.id = j.setup
join samples s on s.id = j.sample
join sample_texts t on t.sample = j.sample
join replies r on r.job = j.id
left join program_runs p on p.job = j.id
left join corrections c on c.job = j.id;

-- name: store_judgements
-- A judgement against a label that has since changed is dropped, and so is one that someone else made first.
-- With neither an outcome nor an error, the job goes back to have its program run.
-- `instead` is the state of a job whose reply is not the model's answer.
-- A score that a user has overruled stays so, and the new one is kept for the undo.
with judged as (
    update jobs j
    set state = case when r.outcome is not null then 'done' when r.instead is not null then r.instead
                     when r.error is not null then 'unscored' else 'replied' end,
        group_id = null, error = r.error, failure = r.failure, scorer = %(scorer)s,
        outcome = case when r.outcome is not null
                       then coalesce((select value from corrections where job = j.id), r.outcome) end,
        extracted = r.extracted, reversed = coalesce(r.reversed, false),
        similarity = case when j.similarity = 'queued' then 'pending' else j.similarity end
    from json_to_recordset(%(rows)s::json) as r (
        id bigint, state text, answer_key bigint, outcome text, extracted text, reversed boolean, error text, run json,
        instead text, failure text)
    where j.id = r.id and j.state = r.state and j.answer_key = r.answer_key
    returning j.id, r.run, r.outcome, r.instead
), emptied as (
    delete from replies using judged where job = judged.id and instead = 'pending'
), overruled as (
    update corrections set original = judged.outcome from judged where job = judged.id and judged.outcome is not null
)
insert into program_runs (job, run_ms, timeout_s, status, program, result, output, error)
select id, run.* from judged, json_to_record(judged.run) as run (
    run_ms real, timeout_s real, status text, program text, result text, output text, error text)
where judged.run is not null
on conflict (job) do update
set (run_ms, timeout_s, status, program, result, output, error)
  = (excluded.run_ms, excluded.timeout_s, excluded.status, excluded.program, excluded.result, excluded.output,
     excluded.error);

-- name: prompt_counts
-- Shortest first, so that the counts of whole prompts are known before a cut one is met.
select j.sweep_id as sweep, j.account, j.provider_model, j.address, j.input_tokens,
       (select sum(length(message ->> 'content')) from prompts p, json_array_elements(p.messages) as message
        where p.id = j.prompt)::integer as chars
from current_jobs(%(id)s) j
where j.input_tokens >= %(least_tokens)s and j.state in ('replied', 'done', 'unscored')
order by chars;

-- name: fail_cut_prompts
update jobs j
set state = 'failed', failure = 'overflow', error = r.error, outcome = null, extracted = null, group_id = null,
    truncated = false, cut_by = null
from json_to_recordset(%(rows)s::json) as r (
    sweep integer, account text, provider_model text, address text, "window" integer, error text)
where j.sweep_id = r.sweep and j.state in ('replied', 'judging', 'done', 'unscored')
  and (j.account, j.provider_model, j.address) is not distinct from (r.account, r.provider_model, r.address)
  and abs(j.input_tokens - r.window) <= %(tolerance)s;

-- name: retry_metrics
with forgotten as (delete from unavailable_metrics where sweep_id = %(id)s returning metric)
update jobs set similarity = 'pending'
where exists (select from forgotten) and sweep_id = %(id)s and generation = %(generation)s and similarity = 'done';
