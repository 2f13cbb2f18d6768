"""A sweep as a grid: a row for each sample, and a column for each model and strategy."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, get_args

from psycopg import sql

from orchestrator.analysis.design import design
from orchestrator.analysis.jobs import MOST_DRAWN, JobPage, answers_of, read_jobs
from orchestrator.analysis.results import Results, planned, storable
from orchestrator.errors import InputError, NotFoundError, suggestion
from orchestrator.files.documents import Document, validated
from orchestrator.model.kind import KINDS
from orchestrator.model.options import NameSet, Options
from orchestrator.model.sample import Verdict
from orchestrator.scoring.judge import Outcome
from orchestrator.store.database import one_row
from orchestrator.store.queries import load_queries
from orchestrator.units import grouped, listing

Only = Literal["disagree", "all_wrong", "corrected"]

MAX_SEARCH_CHARACTERS = 200
MOST_REPLIES_OF_A_SAMPLE = 200
_SQL = load_queries(Path(__file__).with_suffix(".sql"))
OUTCOMES = {
    "correct": "state = 'done' and is_correct(outcome)",
    "incorrect": "state = 'done' and not is_correct(outcome)",
    "unanswered": "state = 'done' and not is_correct(outcome) and outcome <> 'wrong'",
    **{outcome: f"state = 'done' and outcome = '{outcome}'" for outcome in get_args(Outcome)},
    "reversed": "state = 'done' and reversed",
    "at_limit": "truncated",
    "failed": "state in ('failed', 'unscored')",
}
_ONLY = {
    "disagree": _SQL["disagree"],
    "all_wrong": _SQL["all_wrong"],
    "corrected": "s.id in (select sample from corrections where sweep_id = %(sweep)s)",
}


@dataclass(frozen=True)
class SampleFilter:
    """Which samples to show. The fields about replies need to hold for only one of a sample's replies."""

    search: str | None = None  # in stories, questions, ids, replies and reasoning, whatever the case
    k: str | None = None  # such as "3", "2-5" or "2,7"
    facet: str | None = None  # NAME=VALUE
    verdict: str | None = None
    name_set: str | None = None
    expected: str | None = None
    sample_id: str | None = None
    only: str | None = None
    outcome: str | None = None
    extracted: Sequence[str] | None = None
    wrong_kind: str | None = None


@dataclass(frozen=True)
class GridCell:
    model: str
    strategy: str
    done: int
    correct: int
    failed: int
    answer: str | None  # the commonest


@dataclass(frozen=True)
class GridRow:
    dataset: str
    sample_id: str
    k: int | None
    expected: str
    verdict: str
    facets: dict[str, str]
    story: str | None  # its end
    question: str | None  # its start
    corrections: list[str]
    cells: list[GridCell]


@dataclass(frozen=True)
class Grid:
    total: int
    columns: list[tuple[str, str]]  # model and strategy
    rows: list[GridRow]
    unsorted: int  # wrong answers that a search by their kind did not reach


def wrong_kind_names() -> list[str]:
    named = (name for kind in KINDS.values() if kind.mistakes for name in kind.mistakes.kinds)
    return list(dict.fromkeys([*named, "abstained", "invented", "other"]))


def values_of_k(text: str) -> tuple[int, ...]:
    return validated(Options, Document({"source": "any", "k": text}, "")).k or ()


def explore(results: Results, wanted: SampleFilter, offset: int, limit: int) -> Grid:
    """One page of the grid. Its columns are those that the filter of `results` keeps."""
    _check(results, wanted)
    setups = design(results).setups
    # Disagreement is looked for within a team: the models under one strategy, or with one model, all its strategies.
    teams = [0] * len(setups)
    if len({row.model for row in setups}) > 1:
        teams = [results.names("strategy").index(row.strategy) for row in setups]
    values: dict[str, Any] = {
        **vars(wanted),
        "sweep": results.sweep.id,
        "offset": offset,
        "limit": limit,
        "setups": [row.id for row in setups],
        "teams": teams,
    }
    sample_tests = _sample_tests(results, wanted, values)
    job_tests = ["true"] if results.only.model or results.only.strategy else []  # it must have a job in some column
    unsorted = 0
    if wanted.outcome:
        job_tests.append(OUTCOMES[wanted.outcome])
    if wanted.extracted:
        job_tests.append("state = 'done' and extracted = any(%(extracted)s)")
    if wanted.wrong_kind:
        values["sorted_jobs"], unsorted = _of_wrong_kind(results, wanted.wrong_kind, sample_tests, values)
        job_tests.append("j.id = any(%(sorted_jobs)s::bigint[])")
    if job_tests:
        sample_tests.append(f"s.id in (select sample from wanted j where {' and '.join(job_tests)})")
    if wanted.only:
        sample_tests.append(_ONLY[wanted.only])
    if wanted.search:
        values["lowered"] = wanted.search.lower()
        values["pattern"] = None if wanted.search.isascii() else _in_any_case(wanted.search)
        sample_tests.append(_SQL["text_matches"])
    found = _run(results, "samples", values, sample_tests)
    columns = [(row.model, row.strategy) for row in setups]
    return Grid(
        found["total"],
        columns,
        _rows(results, values | {"ids": found["ids"]}),
        unsorted,
    )


def replies_to(results: Results, dataset: str, sample_id: str) -> JobPage:
    """The replies to one sample, in the order of the grid's columns."""
    query = "select id from samples where (sweep_id, dataset, sample_id) = (%s, %s, %s)"
    found = None
    if storable(dataset + sample_id):
        found = results.db.execute(query, [results.sweep.id, dataset, sample_id]).fetchone()
    setups = design(results).setups
    values = {"sweep": results.sweep.id, "ids": [found["id"]] if found else [], "setups": [row.id for row in setups]}
    with planned(results.db, "plan_by_keys"):
        cells = results.db.execute(_SQL["cells"], values).fetchall()
    if not cells:
        raise NotFoundError(f"Sweep '{results.sweep.name}' has no sample '{sample_id}' of '{dataset}'.")
    most_of_a_cell = max(1, MOST_REPLIES_OF_A_SAMPLE // len(cells))
    ids = [job for cell in cells for job in cell["jobs"][:most_of_a_cell]]
    page = read_jobs(results.db, sum(len(cell["jobs"]) for cell in cells), ids)
    order = [(row.model, row.strategy) for row in setups]
    rows = sorted(page.rows, key=lambda row: (order.index((row["model"], row["strategy"])), row["repeat"]))
    return JobPage(page.total, rows, page.cases)


def _check(results: Results, wanted: SampleFilter) -> None:
    texts = [value for value in vars(wanted).values() if isinstance(value, str)] + list(wanted.extracted or ())
    if not all(map(storable, texts)):
        raise InputError("A filter cannot hold a NUL character.")
    if len(wanted.search or "") > MAX_SEARCH_CHARACTERS:
        raise InputError(f"A search has at most {MAX_SEARCH_CHARACTERS} characters.")
    valid: dict[str, Sequence[str]] = {
        "verdict": get_args(Verdict),
        "name_set": get_args(NameSet),
        "only": get_args(Only),
        "outcome": list(OUTCOMES),
        "wrong_kind": wrong_kind_names(),
        "facet": [f"{row.facet}={row.value}" for row in results.facet_values()] if wanted.facet else [],
    }
    for name, known in valid.items():
        value = getattr(wanted, name)
        if value is not None and value not in known:
            raise InputError(f"There is no {name} '{value}'.{suggestion(value, known)} It is one of: {listing(known)}.")


def _in_any_case(text: str) -> str:
    """A regular expression for the text in any case. In the C locale, Postgres knows only the case of ASCII."""
    pattern = ""
    for character in text:
        cases = {case for case in (character, character.lower(), character.upper()) if len(case) == 1}
        pattern += "[" + "".join(f"\\U{ord(case):08x}" for case in sorted(cases)) + "]"
    return pattern


def _sample_tests(results: Results, wanted: SampleFilter, values: dict[str, Any]) -> list[str]:
    """SQL conditions on a sample. Their parameters are added to `values`."""
    tests = ["true"]
    tests += [f"s.{name} = %({name})s" for name in ("verdict", "name_set", "expected", "sample_id") if values[name]]
    values["datasets"] = results.only.wanted().get("dataset")
    if values["datasets"]:
        tests.append("s.dataset = any(%(datasets)s)")
    if wanted.k:
        values["ks"] = list(values_of_k(wanted.k))
        tests.append("s.k = any(%(ks)s)")
    if wanted.facet:
        (values["facet"], values["value"]) = next(
            (row.facet, row.value) for row in results.facet_values() if f"{row.facet}={row.value}" == wanted.facet
        )
        tests.append("s.facets ->> %(facet)s::text = %(value)s")
    return tests


def _of_wrong_kind(results: Results, kind: str, tests: list[str], values: dict[str, Any]) -> tuple[list[int], int]:
    """The jobs with that kind of wrong answer, and how many went unread: kinds are not stored, so few are searched."""
    wrong = _run(results, "wrong_jobs", values | {"most": MOST_DRAWN}, tests)
    ids = sorted(wrong["ids"] or [])
    sorted_jobs = [
        job["job"] for job, case in answers_of(results.db, ids) if case.wrong_kind(job["extracted"] or "") == kind
    ]
    return sorted_jobs, wrong["total"] - len(ids)


def _run(results: Results, name: str, values: dict[str, Any], sample_tests: list[str]) -> dict[str, Any]:
    query = sql.SQL(_SQL[name]).format(sample_tests=sql.SQL(" and ").join(sql.SQL(test) for test in sample_tests))
    with planned(results.db, "plan_by_scan"):
        return one_row(results.db.execute(query, values, prepare=False))


def _rows(results: Results, values: dict[str, Any]) -> list[GridRow]:
    with planned(results.db, "plan_by_keys"):
        samples = results.db.execute(_SQL["rows"], values, prepare=False).fetchall()
        cells = grouped(results.db.execute(_SQL["cells"], values, prepare=False), lambda row: row["sample"])
    names = GridCell.__dataclass_fields__
    found = []
    for row in samples:
        its_cells = [GridCell(**{name: cell[name] for name in names}) for cell in cells.get(row.pop("id"), [])]
        found.append(GridRow(**row, cells=its_cells))
    return found
