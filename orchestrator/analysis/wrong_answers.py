"""The kinds of wrong answer that each model gives, beside those that random wrong answers would get."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from itertools import groupby

from orchestrator.analysis import rows
from orchestrator.analysis.design import design
from orchestrator.analysis.diagnosing import Case
from orchestrator.analysis.jobs import drawn_wrong_answers
from orchestrator.analysis.results import Results
from orchestrator.model.kind import Target
from orchestrator.model.mistakes import ABSTAINED, OTHER
from orchestrator.scoring.judge import is_right

_MOST_LABELS = 40  # of a data set and k, that stand for a random answer
_LABELS = """
    select dataset, kind, k, expected, samples from (
        select dataset, kind, k, expected, count(*) as samples,
               row_number() over (partition by dataset, kind, k order by count(*) desc, hashtext(expected)) as nth
        from samples where sweep_id = %s and kind = any(%s) and not is_twin(facets)
        group by dataset, kind, k, expected
    ) labels where nth <= %s
"""


@dataclass(frozen=True)
class WrongKind(rows.Series):
    kind: str  # of answer
    wrong_kind: str
    replies: int
    share: float  # of the wrong answers that were read
    random_share: float | None


@dataclass
class _Tally:
    found: Counter[str] = field(default_factory=Counter)
    random: dict[str, float] = field(default_factory=lambda: defaultdict(float))  # sums of shares


def wrong_kinds(results: Results) -> list[WrongKind]:
    """Each kind's share. A random wrong answer is another option, or another sample's label at the same k."""
    sortable = {
        kind.name: kind.mistakes for kind in design(results).kinds_with(lambda kind: kind.mistakes) if kind.mistakes
    }
    labels: dict[tuple[str, str, int | None], dict[str, int]] = defaultdict(dict)
    for row in results.db.execute(_LABELS, [results.sweep.id, list(sortable), _MOST_LABELS]):
        labels[row["dataset"], row["kind"], row["k"]][row["expected"]] = row["samples"]
    tallies: dict[tuple[str, str, str, str], _Tally] = defaultdict(_Tally)
    drawn = drawn_wrong_answers(results, list(sortable))
    for (dataset, case), jobs in groupby(drawn, lambda pair: (pair[0]["dataset"], pair[1])):
        sample = case.sample
        random = _random_shares(case, dict.fromkeys(case.options(), 1) or labels[dataset, sample.kind, sample.k])
        for job, _ in jobs:
            tally = tallies[dataset, job["strategy"], job["model"], sample.kind]
            tally.found[case.wrong_kind(job["extracted"] or "") or OTHER] += 1
            for name, share in random.items():
                tally.random[name] += share
    found = []
    for (dataset, strategy, model, kind), tally in sorted(tallies.items()):
        compared = sum(tally.random.values())
        names = list(sortable[kind].kinds)
        if tally.found[ABSTAINED]:
            names.append(ABSTAINED)
        for name in (*names, OTHER):
            share = tally.found[name] / tally.found.total()
            by_chance = tally.random[name] / compared if compared else None
            found.append(WrongKind(model, dataset, strategy, kind, name, tally.found[name], share, by_chance))
    return found


def _random_shares(case: Case, labels: dict[str, int]) -> dict[str, float]:
    target = Target(case.sample.kind, case.sample.expected, case.sample.given)
    kinds: Counter[str] = Counter()
    for label, samples in labels.items():
        if not is_right(target, label):
            kinds[case.wrong_kind(label) or OTHER] += samples
    return {name: samples / kinds.total() for name, samples in kinds.items()}
