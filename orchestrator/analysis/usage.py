"""What one reply takes at each k, and at a horizon: its output tokens and its dollars."""

from dataclasses import dataclass

from orchestrator.analysis import rows
from orchestrator.analysis.results import Results
from orchestrator.analysis.rows import series_of
from orchestrator.stats.lengths import Lengths, Mean, mean_at
from orchestrator.units import grouped

# A reply that our own cap cut would have been longer, so it is left out.
_USAGE = """
    select u.model, s.dataset, u.strategy, s.facets ->> %(facet)s::text as value, s.k, count(*) as replies,
           count(output_tokens) as counted, avg(output_tokens)::float8 as output_tokens,
           avg(ln(greatest(output_tokens, 1)::float8)) filter (where output_tokens is not null) as log_mean,
           var_samp(ln(greatest(output_tokens, 1)::float8)) filter (where output_tokens is not null) as log_variance,
           count(*) filter (where reasoning_tokens > 0) as reasoned,
           case when count(usd) = count(*) then avg(usd) end as cost_usd
    from (select setup, sample, output_tokens, reasoning_tokens,
                 case when %(bought_elsewhere)s then (
                     select case when coalesce(reused_from, imported_from) is null then j.cost_usd
                                 else first_cost_usd end
                     from replies where job = j.id) else cost_usd end as usd
          from current_jobs(%(sweep)s) j
          where state = 'done' and not (truncated and coalesce(cut_by, 'max_tokens') = 'max_tokens') offset 0) j
    join counted_samples(%(sweep)s) s on s.id = j.sample
    join setups u on u.id = j.setup
    group by 1, 2, 3, 4, 5 order by 5
"""


@dataclass(frozen=True)
class _Level(rows.Series):
    value: str | None
    k: int | None
    replies: int
    counted: int  # those whose tokens are known
    output_tokens: float | None
    log_mean: float | None
    log_variance: float | None
    reasoned: int  # those with reasoning tokens
    cost_usd: float | None  # wherever they were bought


class Usage:
    """Tokens and cost at each k, of one series or of one value of a facet in it."""

    def __init__(self, levels: list[_Level]) -> None:
        self._levels = levels

    @property
    def lengths(self) -> list[Lengths]:
        """The lengths of replies at each k. Samples with no k are at 0."""
        return [
            Lengths(level.k or 0, level.counted, level.log_mean, level.log_variance or 0)
            for level in self._levels
            if level.log_mean is not None
        ]

    @property
    def replies(self) -> int:
        return sum(level.replies for level in self._levels)

    @property
    def reasoned(self) -> int:
        return sum(level.reasoned for level in self._levels)

    def tokens_at(self, k: float) -> float | None:
        known = [level for level in self._levels if level.output_tokens is not None]
        return mean_at([Mean(level.k, level.counted, level.output_tokens or 0) for level in known if level.k], k)

    def cost_at(self, k: float) -> float | None:
        known = [level for level in self._levels if level.cost_usd is not None]
        return mean_at([Mean(level.k, level.replies, level.cost_usd or 0) for level in known if level.k], k)


def usage(results: Results, row: rows.InSeries, facet: str | None = None, value: str | None = None) -> Usage:
    by_series = results.kept((_read, facet), lambda: _read(results, facet))
    return Usage(by_series.get((series_of(row), value), []))


def _read(results: Results, facet: str | None) -> dict[tuple[rows.Series, str | None], list[_Level]]:
    elsewhere = results.has_replies_bought_elsewhere()
    with results.planned("plan_by_scan"):
        found = results.db.execute(_USAGE, {"sweep": results.sweep.id, "facet": facet, "bought_elsewhere": elsewhere})
        return grouped((_Level(**row) for row in found), lambda level: (series_of(level), level.value))
