"""The best that we know how to score without following a chain of facts."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import cache
from typing import Any

from orchestrator.analysis.horizons import horizons
from orchestrator.analysis.results import Results, read_once
from orchestrator.model.kind import KINDS, Target
from orchestrator.model.sample import Sample
from orchestrator.scoring.judge import is_right
from orchestrator.stats.horizon import Fit, Horizon, Level
from orchestrator.units import grouped

RULE = "a rule that follows no chain"

_HABITS = {"shortcut": RULE, "guess": "guessing", "label": "always answering the commonest label"}
_FEWEST_MEASURED = 1000  # stories behind any figure of `measured_baselines`
_MOST_SAMPLES = 500  # of each k
_DEEPEST_K = 20  # past it, one sentence tells next to nothing
_LAST_FACTS = """
    select dataset, k, kind, expected, given, detail -> 'query' as query, detail -> 'chain' -> -1 as fact,
           detail -> 'genders' as genders
    from (select *, row_number() over (partition by dataset, k order by id) as nth from counted_samples(%(sweep)s)
          where k between 2 and %(deepest)s and shortest_k > 1 and kind = any(%(kinds)s)
                and dataset = any(%(datasets)s)) s,
         lateral (select * from sample_texts where sample = s.id offset 0) t
    where nth <= %(most)s
"""

Place = tuple[str, int | None, bool]  # data set, k and all_k


@dataclass(frozen=True)
class Strongest:
    accuracy: float
    habit: str  # completes "the score of ..."


@read_once
def strongest_baselines(results: Results) -> dict[Place, Strongest]:
    """The view's baseline for each cell, or a guess from one sentence where that scores more and none was measured."""
    found: dict[Place, Strongest] = {}
    for row in results.baseline():
        found[row.dataset, row.k, row.all_k] = Strongest(row.accuracy, _HABITS[row.rule])
    unmeasured = grouped((row for row in results.baseline() if row.rule == "label"), lambda row: row.dataset)
    guessed = _guessed_from_one_sentence(results, list(unmeasured))
    for dataset in {dataset for dataset, _ in guessed}:
        levels = [row for row in unmeasured[dataset] if not row.all_k]
        best = {row.k: max(guessed.get((dataset, row.k), 0), row.accuracy) for row in levels}
        for row in unmeasured[dataset]:
            if row.all_k:
                accuracy = sum(best[each.k] * each.samples for each in levels) / row.samples
            else:
                accuracy = best[row.k]
            if accuracy > row.accuracy:
                found[dataset, row.k, row.all_k] = Strongest(accuracy, "guessing from one sentence")
    return found


@read_once
def rule_horizons(results: Results) -> dict[str, Horizon]:
    """The horizon of the measured rule, on each data set that has one, at the threshold that its models have."""
    thresholds = {row.dataset: row.threshold for row in horizons(results)}
    measured = results.db.execute("select * from measured_baselines_of(%s) order by dataset, k", [results.sweep.id])
    found = {}
    for dataset, rows in grouped(measured, lambda row: row["dataset"]).items():
        if dataset in thresholds:
            levels = tuple(Level(row["k"], row["accuracy"], _FEWEST_MEASURED) for row in rows)
            found[dataset] = _horizon_of(levels, thresholds[dataset])
    return found


def beats_rule(model: Horizon, rule: Horizon) -> bool:
    """Whether the model's whole interval is deeper than the rule's. Only then has it shown that it follows steps."""
    if model.ci_low is None or rule.ci_high is None:
        return False
    return model.ci_low > rule.ci_high


@cache
def _horizon_of(levels: tuple[Level, ...], threshold: float) -> Horizon:
    return Fit(levels, threshold).horizon()


def _guessed_from_one_sentence(results: Results, datasets: list[str]) -> dict[tuple[str, int | None], float]:
    """The score of the best one-sentence guess, for each data set and k."""
    kinds = [kind.name for kind in KINDS.built_in.values() if kind.guesses]
    values = {
        "sweep": results.sweep.id,
        "datasets": datasets,
        "kinds": kinds,
        "deepest": _DEEPEST_K,
        "most": _MOST_SAMPLES,
    }
    tried: Counter[tuple[str, int | None]] = Counter()
    hits: dict[tuple[str, int | None], Counter[int]] = defaultdict(Counter)
    for row in results.db.execute(_LAST_FACTS, values):
        guess = KINDS[row["kind"]].guesses
        if not (guess and row["query"] and row["fact"]):
            continue
        last: dict[str, Any] = {
            "query": tuple(row["query"]),
            "chain": (tuple(row["fact"]),),
            "genders": row["genders"] or {},
        }
        sample = Sample("", row["k"], "", "", row["expected"], row["kind"], "", **last)
        target = Target(row["kind"], row["expected"], row["given"] or {})
        tried[row["dataset"], row["k"]] += 1
        hits[row["dataset"], row["k"]].update(
            rule for rule, label in enumerate(guess(sample)) if is_right(target, label)
        )
    return {place: max(hits[place].values(), default=0) / count for place, count in tried.items()}
