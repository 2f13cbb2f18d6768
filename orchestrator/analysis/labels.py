"""Wrong replies to questions with a text label that may be right, in other words."""

import re
from collections import Counter
from dataclasses import dataclass

from orchestrator.analysis import rows
from orchestrator.analysis.design import design
from orchestrator.analysis.results import Results
from orchestrator.analysis.rows import series_of
from orchestrator.units import grouped

_FEWEST_REPLIES = 5
_NOTABLE_SHARE = 0.2  # of a series' wrong replies
_PURE_SHARE = 0.9  # of the uses of a word that is no label, that answer one label
_MOST_ANSWERS = 20_000
_ANSWERS = """
    select j.model, s.dataset, u.strategy, s.expected, j.extracted, count(*) as jobs
    from current_jobs(%(sweep)s) j join counted_samples(%(sweep)s) s on s.id = j.sample join setups u on u.id = j.setup
    where j.state = 'done' and j.outcome = 'wrong' and j.extracted is not null and s.kind = 'text'
    group by 1, 2, 3, 4, 5 order by jobs desc, 4, 5 limit %(most)s
"""
_LABELS = """
    select distinct dataset, expected from counted_samples(%(sweep)s)
    where dataset in (select * from few_label_datasets(%(sweep)s))
"""


@dataclass(frozen=True)
class OtherWords(rows.Series):
    wrong: int
    reworded: int
    answer: str  # with `label`, the commonest case
    label: str


@dataclass(frozen=True)
class _Answer(rows.Series):
    expected: str
    extracted: str
    jobs: int


def other_words(results: Results) -> list[OtherWords]:
    """The series with many wrong answers that hold their label and no other, or that look like its synonym."""
    if not any("text" in shape.kinds for shape in design(results).datasets):
        return []
    values = {"sweep": results.sweep.id, "most": _MOST_ANSWERS}
    with results.planned("plan_by_scan"):
        answers = [_Answer(**row) for row in results.db.execute(_ANSWERS, values)]
        closed = grouped(results.db.execute(_LABELS, values), lambda row: row["dataset"])
    found = []
    for series, wrong in grouped(answers, series_of).items():
        labels = {_words(row["expected"]) for row in closed.get(series.dataset, [])}
        reworded = _reworded(wrong, labels)
        count, total = sum(row.jobs for row in reworded), sum(row.jobs for row in wrong)
        if count >= max(_FEWEST_REPLIES, _NOTABLE_SHARE * total) and results.only.keeps(**vars(series)):
            example = {"answer": reworded[0].extracted, "label": reworded[0].expected}
            found.append(OtherWords(**vars(series), wrong=total, reworded=count, **example))
    return found


def _reworded(wrong: list[_Answer], labels: set[str]) -> list[_Answer]:
    uses: Counter[str] = Counter()
    for row in wrong:
        uses[row.extracted] += row.jobs
    found = []
    for row in wrong:
        said, label = _words(row.extracted), _words(row.expected)
        names_another = any(other in said and other not in label for other in labels)
        is_synonym = bool(labels) and row.jobs >= max(_FEWEST_REPLIES, _PURE_SHARE * uses[row.extracted])
        if not names_another and label.strip() and (label in said or is_synonym):
            found.append(row)
    return found


def _words(text: str) -> str:
    """The text's words with a space at each end, so that only whole words match."""
    words = re.findall(r"[^_\W]+", text.casefold())
    return f" {' '.join(words)} "
