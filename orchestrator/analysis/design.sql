-- name: setups
-- Those that have a job. Setups take turns, so the first jobs usually show them all, and the rest are then not read.
select id, model, strategy, style, params from setups
where sweep_id = %(sweep)s
  and (id in (select setup from current_jobs(%(sweep)s) limit 5000)
       or id in (select distinct setup from current_jobs(%(sweep)s)))

-- name: job_bounds
select setup, min(max_tokens) as least_max_tokens, max(max_tokens) as most_max_tokens, max(repeat) + 1 as repeats
from current_jobs(%(sweep)s) group by setup

-- name: datasets
select dataset as name, array_remove(array_agg(distinct k), null) as ks, array_agg(distinct kind) as kinds,
       count(distinct verdict) as verdicts, count(distinct name_set) as name_sets, bool_or(closed) as has_closed_kind,
       bool_or(has_facets) as has_facets, bool_or(has_variations) as has_variations
from (
    select dataset, k, kind, verdict, name_set, closed,
           bool_or(facets is not null) as has_facets, template is not null and count(*) > 1 as has_variations
    from current_samples(%(sweep)s) group by dataset, k, kind, verdict, name_set, closed, template
) alike
group by dataset order by dataset

-- name: reply_traits
select count(*) filter (where outcome = 'wrong') > 0 as wrong,
       count(*) filter (where not is_correct(outcome)) > 0 as incorrect,
       count(*) filter (where outcome not in ('exact', 'wrong') or reversed or truncated) > 0 as other_outcomes,
       count(coalesce(sbert, sts_roberta, rouge2)) > 0 as similarity, count(latency_ms) > 0 as latency,
       count(cost_usd) > 0 as price, count(output_tokens) > 0 as tokens,
       count(*) filter (where output_tokens > 40) > 0 as prose
from current_jobs(%(sweep)s) where state = 'done' and setup = any(%(setups)s)
