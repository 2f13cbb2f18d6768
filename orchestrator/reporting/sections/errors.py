"""A few wrong replies, with their stories."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from operator import itemgetter

from orchestrator.analysis.design import design
from orchestrator.analysis.jobs import JobRow, example_errors
from orchestrator.model.mistakes import OTHER
from orchestrator.reporting.blocks import Block, Column, Link, Table
from orchestrator.reporting.formats import NAME, TEXT, ColumnType
from orchestrator.reporting.section import Section, Subject
from orchestrator.units import without_middle

_EXAMPLES = 8
_QUOTED_CHARACTERS = 1_600
_PASSAGE = ColumnType("passage", lambda text: text or "(empty)", is_figure=False)


def _blocks(subject: Subject) -> Iterator[Block]:
    jobs = example_errors(subject.results, limit=_EXAMPLES)
    if not jobs:
        return
    passages: dict[str, Callable[[JobRow], str | None]] = {
        "Story": lambda job: job["story"] or None,
        "Question": itemgetter("question"),
        "Reply": lambda job: job["response"] or "",
        "False step": _false_step,
        "Program": _program,
        "Proof": itemgetter("proof"),
    }
    columns = [Column("Error", NAME, _headline), Column("Sample", TEXT, _place)]
    columns += [Column(name, _PASSAGE, partial(_quoted, read)) for name, read in passages.items()]
    caption = "A fixed random draw across models, strategies and k, from proved labels where there are any."
    yield replace(Table.of("Examples of errors", caption, jobs, columns, _link), as_records=True)


def _headline(job: JobRow) -> str:
    given = (job["outcome"] or "").replace("_", " ") if job["extracted"] is None else f"answered {job['extracted']}"
    kind = "" if job["wrong_kind"] in (None, OTHER) else f" ({job['wrong_kind']})"
    return f"Expected {job['expected']}; {given}{kind}"


def _place(job: JobRow) -> str:
    parts = [f"{job['model']}, {job['strategy']}", f"{job['dataset']} {job['sample_id']}"]
    if job["k"] is not None:
        parts.append(f"k = {job['k']}")
    if job["verdict"] != "unchecked":
        parts.append(f"label {job['verdict']}")
    return " · ".join(parts)


def _false_step(job: JobRow) -> str | None:
    if job["false_step"] and job["false_step_instead"]:
        return f"{job['false_step']}. The facts give: {job['false_step_instead']}"
    return job["false_step"]


def _program(job: JobRow) -> str | None:
    return job["program"] and f"{job['program_status']}: {job['program_error'] or job['program_result']}"


def _quoted(read: Callable[[JobRow], str | None], job: JobRow) -> str | None:
    text = read(job)
    return text and without_middle(text, _QUOTED_CHARACTERS, "characters left out")


def _link(job: JobRow) -> Link:
    return {"dataset": job["dataset"], "sample_id": job["sample_id"]}


ERRORS = Section(
    name="errors",
    topic="errors",
    place=90,
    blocks=_blocks,
    applies=lambda subject: design(subject.results).reply_traits.incorrect,
    shows_scores=False,
)
