"""Where chains of thought first go wrong."""

from collections import Counter, defaultdict
from dataclasses import asdict, dataclass, field
from typing import Any

from orchestrator.analysis import rows
from orchestrator.analysis.design import design
from orchestrator.analysis.jobs import JobRow, drawn_reasoning
from orchestrator.analysis.results import Results

_MOST_BYTES_BY_DEFAULT = 1_500_000  # of replies in all, which take a few seconds to check
_EXAMPLES = 3  # of each series
THIRDS = ("first", "middle", "last")


@dataclass(frozen=True)
class Example:
    sample_id: str
    step: str
    claim: str
    cause: str
    instead: str


@dataclass
class StepCounts:
    """Counts over the replies that were read. Only a reply's first false step is counted."""

    replies: int = 0
    unchecked: int = 0  # no step could be judged true or false
    right: int = 0
    right_with_false_step: int = 0
    wrong: int = 0  # gave an answer, and not the label
    wrong_with_false_step: int = 0
    wrong_only_at_the_answer: int = 0  # of those, the ones whose false step is the answer itself
    causes: Counter[str] = field(default_factory=Counter)
    thirds: Counter[str] = field(default_factory=Counter)  # of the reply's steps
    spans: Counter[int] = field(default_factory=Counter)  # how many facts a false step covers
    examples: list[Example] = field(default_factory=list)

    def as_json(self) -> dict[str, Any]:
        return {**vars(self), "examples": list(map(asdict, self.examples))}

    def add(self, job: JobRow) -> None:
        steps, number = job["steps"] or [], job["false_step_number"]
        is_right, is_wrong = bool(job["correct"]), job["outcome"] == "wrong"
        self.replies += 1
        self.unchecked += all(step["status"] == "undetermined" for step in steps)
        self.right += is_right
        self.wrong += is_wrong
        if number is None:
            return
        self.right_with_false_step += is_right
        self.wrong_with_false_step += is_wrong
        self.wrong_only_at_the_answer += is_wrong and bool(job["false_step_is_answer"])
        cause = job["false_step_cause"] or ""
        self.causes[cause] += 1
        third = 3 * (2 * number - 1) // (2 * len(steps))  # in which the middle of the step lies
        self.thirds[THIRDS[third]] += 1
        self.spans[job["false_step_span"] or 0] += 1
        if len(self.examples) < _EXAMPLES and not job["false_step_is_answer"]:
            claim, instead = job["false_step"] or "", job["false_step_instead"] or ""
            self.examples.append(Example(job["sample_id"], f"{number} of {len(steps)}", claim, cause, instead))


def step_counts(results: Results, *, every_reply: bool = False) -> dict[rows.Series, StepCounts]:
    """The counts of each series that was asked to reason, or that did."""
    kinds = [kind.name for kind in design(results).kinds_with(lambda kind: kind.reasoning)]
    series_count = max(1, len(design(results).setups) * len(design(results).datasets))
    most_bytes = None if every_reply else _MOST_BYTES_BY_DEFAULT // series_count
    counts: dict[rows.Series, StepCounts] = defaultdict(StepCounts)
    reasoned = set()
    for job, case in drawn_reasoning(results, kinds, most_bytes):
        if case.has_steps:
            series = rows.Series(job["model"], job["dataset"], job["strategy"])
            counts[series].add(job)
            if job["style"] == "cot" or job["steps"]:
                reasoned.add(series)
    return {
        series: counts[series] for series in sorted(reasoned, key=lambda row: (row.dataset, row.strategy, row.model))
    }
