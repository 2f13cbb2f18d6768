"""Where chains of thought first go wrong."""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median

from orchestrator.analysis import rows
from orchestrator.analysis.design import design
from orchestrator.analysis.false_steps import THIRDS, Example, StepCounts, step_counts
from orchestrator.analysis.results import Results
from orchestrator.model.steps import Reasoning
from orchestrator.reporting.blocks import Block, Column, Table, link_to
from orchestrator.reporting.formats import COUNT, COUNT_OF, FIGURE, NAME, NUMBER, TEXT
from orchestrator.reporting.section import Section, Subject
from orchestrator.units import grouped


@dataclass(frozen=True)
class _Measure(rows.Series):
    measure: str
    figure: "_Amount"


@dataclass(frozen=True)
class _Amount:
    value: float | tuple[int, int] | None  # a number, or a count with what it is out of

    def __str__(self) -> str:
        if isinstance(self.value, tuple):
            return COUNT_OF.text(self.value)
        return (COUNT if isinstance(self.value, int) else NUMBER).text(self.value)


@dataclass(frozen=True)
class _Quoted(rows.Series, Example):
    pass


def _blocks(subject: Subject) -> Iterator[Block]:
    results = subject.results
    by_series = step_counts(results, every_reply=subject.choices.every_reply)
    for (dataset, strategy), group in grouped(by_series, lambda row: (row.dataset, row.strategy)).items():
        found = {series: by_series[series] for series in group}
        yield _table(results, f"The step that broke on {dataset}, {strategy}", found)
        examples = [
            _Quoted(**vars(series), **vars(each)) for series, counts in found.items() for each in counts.examples
        ]
        if examples:
            yield _examples(f"Examples of false steps on {dataset}, {strategy}", examples)


def _table(results: Results, title: str, found: dict[rows.Series, StepCounts]) -> Table:
    dataset = next(iter(found)).dataset
    names = next(shape.kinds for shape in design(results).datasets if shape.name == dataset)
    kinds = design(results).kinds_with(lambda kind: kind.name in names)
    families = [kind.reasoning for kind in kinds if kind.reasoning]
    measures = [
        _Measure(**vars(series), measure=measure, figure=_Amount(value))
        for series, counts in found.items()
        for measure, value in _figures(counts, families).items()
    ]
    caption = " ".join([*dict.fromkeys(family.step for family in families), "Only a reply's first false step counts."])
    done = {rows.series_of(row): row.done for row in results.accuracy() if row.all_k}
    if any(counts.replies < done[series] for series, counts in found.items()):
        caption += " The replies that were read are a fixed random draw."
    return Table.pivot(
        title,
        caption,
        measures,
        [Column("Replies", NAME, "measure")],
        Column("Model", NAME, "model"),
        order=results.in_order(series.model for series in found),
        figure=Column("Figure", FIGURE, "figure"),
    )


def _figures(counts: StepCounts, families: list[Reasoning]) -> dict[str, float | tuple[int, int] | None]:
    false = counts.causes.total()
    before_the_answer = counts.wrong_with_false_step - counts.wrong_only_at_the_answer
    causes = {cause: phrase for family in families for cause, phrase in family.causes.items()}
    return {
        "Read": counts.replies,
        "Nothing could be checked": (counts.unchecked, counts.replies),
        "Right answers that rest on a false step": (counts.right_with_false_step, counts.right),
        "Wrong answers with a false step before the answer": (before_the_answer, counts.wrong),
        "Wrong answers whose first false step is the answer": (counts.wrong_only_at_the_answer, counts.wrong),
        **{f"False steps that {phrase}": (counts.causes[cause], false) for cause, phrase in causes.items()},
        **{f"False steps in the {third} third of the steps": (counts.thirds[third], false) for third in THIRDS},
        "Median number of facts that a false step spans": median(counts.spans.elements()) if false else None,
    }


def _examples(title: str, examples: list[_Quoted]) -> Table:
    columns = [
        Column("Model", NAME, "model"),
        Column("Sample", NAME, "sample_id"),
        Column("Step", TEXT, "step"),
        Column("It says", TEXT, "claim"),
        Column("Cause", TEXT, "cause"),
        Column("The facts give", TEXT, "instead"),
    ]
    caption = "Each is its reply's first false step, and comes before the answer."
    return Table.of(title, caption, examples, columns, lambda row: link_to(row, sample_id=row.sample_id))


def _applies(subject: Subject) -> bool:
    found = design(subject.results)
    is_asked_to_reason = any(setup.style == "cot" for setup in found.setups)
    return bool(found.kinds_with(lambda kind: kind.reasoning)) and (is_asked_to_reason or found.reply_traits.prose)


STEPS = Section(name="steps", topic="diagnosis", place=20, blocks=_blocks, applies=_applies)
