-- name: scored
-- Opens the queries below: each setup's score and mean cost on each sample. NaN stands for a cost that is not known.
-- Across sweeps, an id can name another story, so a sample is known by its text and label too.
with paid as not materialized (
    select j.*, coalesce(case when %(bought_elsewhere)s
                              then (select case when reused_from is null and imported_from is null then j.cost_usd
                                                else first_cost_usd end from replies where job = j.id)
                              else j.cost_usd end, 'NaN') as usd
    from jobs j join sweeps w on (w.id, w.generation) = (j.sweep_id, j.generation)
    where j.sweep_id = any(%(sweeps)s) and j.state = 'done' and j.setup = any(%(setups)s)
), keyed as materialized (
    select s.id, s.dataset, s.sample_id, s.k, hashtextextended(s.cluster, 0) as cluster,
           case when cardinality(%(sweeps)s::integer[]) = 1 then s.id
                else (select hashtextextended(concat_ws('|', s.dataset, s.sample_id, s.expected, story, question), 0)
                      from sample_texts where sample = s.id) end as key
    from unnest(%(sweeps)s::integer[]) as w (id),
         lateral (select * from clustered_samples(w.id) offset 0) s  -- or its subqueries run again for each sample
    where s.dataset = any(%(datasets)s)
), scored as (
    select setup, dataset, sample_id, k, key, coalesce(cluster, key) as cluster, score, replies, usd
    from (select setup, sample, avg(is_correct(outcome)::integer::float8) as score,
                 count(*) as replies, sum(usd) as usd
          from paid group by setup, sample) scores
    join keyed on id = sample
)

-- name: shared
-- For each data set, on the samples that all its setups have scored: how many clusters have each weight and list of totals.
-- One more row has each setup's cost for a reply on them, and another its cost in all.
, shared as materialized (
    select *, case when %(equal_k)s then 1.0::float8 / count(*) over (partition by dataset, k) else 1 end as weight
    from (select dataset, key, min(k) as k, min(cluster) as cluster, array_agg(score order by setup) as scores
          from scored where %(ks)s::integer[] is null or k = any(%(ks)s)
          group by key, dataset having count(*) = (%(sides)s::jsonb ->> dataset)::integer) samples
), clusters as (
    select dataset, array_agg(total order by place) as totals, min(mass) as mass, min(samples) as samples
    from (select dataset, cluster, place, sum(score * weight) as total, sum(weight) as mass, count(*) as samples
          from shared, unnest(scores) with ordinality as listed (score, place)
          where cluster <> key group by 1, 2, 3) of_a_setup
    group by dataset, cluster
)
select 'clusters' as part, dataset, totals as values, mass, count(*) as clusters, sum(samples)::bigint as samples
from clusters group by dataset, totals, mass
union all  -- a sample that stands alone has nothing to sum
select 'clusters', dataset, array(select unnest(scores) * weight), weight, count(*), count(*)
from shared where cluster = key group by dataset, scores, weight
union all
select 'reply_usd', dataset, array_agg(usd order by setup), null, null, null
from (select dataset, setup, sum(usd) / sum(replies) as usd from scored where key in (select key from shared)
      group by 1, 2) each_setup
group by dataset
union all
select 'total_usd', dataset, array_agg(usd order by setup), null, null, null
from (select dataset, setup, sum(usd) as usd from scored group by 1, 2) each_setup group by dataset;

-- name: pairs
-- Opens the next two queries.
, pairs as (
    select pair, a.sample_id, a.k, a.cluster, a.score as score_a, b.score as score_b
    from json_to_recordset(%(pairs)s::json) as p (pair integer, dataset text, setup_a integer, setup_b integer)
    join scored a on (a.setup, a.dataset) = (setup_a, p.dataset)
    join scored b on (b.setup, b.key) = (setup_b, a.key)
)

-- name: differences
, by_cluster as (
    select pair, k, grouping(k) = 1 as all_k, count(*) as samples, sum(score_a) as total_a, sum(score_b) as total_b
    from pairs group by pair, cluster, rollup (k)
), centred as (
    select *, total - samples * sum(total) over cell / sum(samples) over cell as deviation
    from by_cluster, lateral (select total_a - total_b as total) t
    window cell as (partition by pair, k, all_k)
), cells as (
    select pair, k, all_k, sum(total_a) / sum(samples) as accuracy_a, sum(total_b) / sum(samples) as accuracy_b,
           sum(total) / sum(samples) as difference, clustered_se(sum(deviation^2), sum(samples)::bigint, count(*)) as se,
           sum(samples)::bigint as samples, count(*) as clusters,
           count(*) filter (where abs(total) > 1e-9) as differing_clusters
    from centred group by pair, k, all_k
)
select *, coalesce(differing_clusters > 5 and (ci_low > 0 or ci_high < 0), false) as distinguishable
from cells, difference_interval(difference, se, clusters)
order by pair, all_k, k;

-- name: flips
-- With repeats, a sample is right if most of its replies are.
select pair, sample_id, k, score_a, score_b from pairs where (score_a > 0.5) <> (score_b > 0.5)
order by score_a > 0.5, pair, k, sample_id;
