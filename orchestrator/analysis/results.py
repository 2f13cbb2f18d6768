"""Typed readers of one sweep's views."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, fields, replace
from functools import partial, wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, TypeVar, cast, get_args

from psycopg import sql
from psycopg.pq import TransactionStatus

from orchestrator.analysis import rows
from orchestrator.errors import InputError, NotFoundError, suggestion
from orchestrator.scoring.judge import SCORER_VERSION
from orchestrator.store.control import no_such_sweep
from orchestrator.store.database import Connection, one_row
from orchestrator.store.findings import Until, read_findings
from orchestrator.store.queries import load_queries
from orchestrator.store.servers import cells_apart, row_name
from orchestrator.units import grouped, in_natural_order, listing

if TYPE_CHECKING:
    from _typeshed import DataclassInstance

Row = TypeVar("Row", bound="DataclassInstance")
Kept = TypeVar("Kept")
Names = str | Sequence[str] | None
Split = Literal["relation", "label", "verdict", "name_set", "account", "provider_model"]
Plan = Literal["plan_by_keys", "plan_by_scan"]
Compared = Literal["model", "strategy", "name_set"]
Measure = Literal["latency_ms", "input_tokens", "output_tokens", "reasoning_tokens", "sbert", "sts_roberta", "rouge2"]

_PLANS = load_queries(Path(__file__).with_name("plans.sql"))
_ORDER = ("dataset", "strategy", "model", "account", "provider_model", "a", "b", "all_k", "k")
_NOT_POOLED_SCORES = ("accuracy_by_account", "accuracy_by_provider_model", "measures")
_LAST_IN_ORDER = ("part", "outcome", "expected", "extracted", "facet", "value")


@dataclass(frozen=True)
class Filter:
    """Narrows each view that has the column, to one value or to any of several. None keeps everything."""

    model: Names = None
    dataset: Names = None
    strategy: Names = None

    def wanted(self) -> dict[str, list[Any]]:
        """The values of each column that is narrowed."""
        given = {column: value for column, value in vars(self).items() if value is not None and value != []}
        return {column: list(value) if isinstance(value, list | tuple) else [value] for column, value in given.items()}

    def keeps(self, **values: object) -> bool:
        wanted = self.wanted()
        return all(value in wanted[column] for column, value in values.items() if column in wanted)


def find_sweep(db: Connection, name: str) -> rows.SweepRecord:
    query = "select id, name, seed, version, spec, updated_at from sweeps where name = %s and not playground"
    if storable(name) and (found := db.execute(query, [name]).fetchone()):
        return rows.SweepRecord(**found)
    raise no_such_sweep(db, name)


def storable(text: str) -> bool:
    """Whether Postgres can hold `text`. Where it cannot, nothing stored is equal to it."""
    return not any(character == "\0" or "\ud800" <= character <= "\udfff" for character in text)


@contextmanager
def snapshot(db: Connection) -> Iterator[None]:
    """Every read in the block sees a running sweep at the same moment."""
    outermost = db.info.transaction_status == TransactionStatus.IDLE
    with db.transaction():
        if outermost:
            db.execute("set transaction isolation level repeatable read, read only")
        yield


@contextmanager
def planned(db: Connection, plan: Plan) -> Iterator[None]:
    """The block's queries get the planner settings of plans.sql."""
    with db.transaction(force_rollback=True):  # rolling back ends the settings even inside a caller's transaction
        db.execute(_PLANS[plan])
        yield


class Results:
    """One sweep's views. Each is read on first use and then kept, so make a new Results to see newer replies."""

    def __init__(self, db: Connection, name: str, only: Filter | None = None, *, checked: bool = True) -> None:
        self.db = db
        self.sweep = find_sweep(db, name)
        self.only = only or Filter()
        self._kept: dict[tuple[object, ...], Any] = {}
        if checked:
            for column, names in self.only.wanted().items():
                for value in names:
                    self.require(column, value)

    def kept(self, key: tuple[object, ...], read: Callable[[], Kept]) -> Kept:
        if key not in self._kept:
            self._kept[key] = read()
        return cast(Kept, self._kept[key])

    def planned(self, plan: Plan) -> AbstractContextManager[None]:
        return planned(self.db, plan)

    def names(self, column: str) -> list[str]:
        """The sweep's values of `model`, `strategy`, `dataset` or `name_set`, oldest first, whatever the filter."""
        table = "setups" if column in ("model", "strategy") else "samples"
        query = sql.SQL(
            "select {0} as name from {1} where sweep_id = %s and {0} is not null group by 1 order by min(id)"
        ).format(sql.Identifier(column), sql.Identifier(table))
        return self.kept(("names", column), lambda: [row["name"] for row in self.db.execute(query, [self.sweep.id])])

    def in_order(self, models: Iterable[str]) -> list[str]:
        """These models once each, as the sweep lists them."""
        return sorted(set(models), key=self.names("model").index)

    def require(self, column: str, wanted: str) -> None:
        known = self.names(column)
        if wanted not in known:
            noun = {"dataset": "data set", "name_set": "name set"}.get(column, column)
            advice = f"{suggestion(wanted, known)} It has {listing(known) or 'none'}."
            raise InputError(f"Sweep '{self.sweep.name}' has no {noun} '{wanted}'.{advice}")

    def coverage(self) -> rows.Coverage:
        found = self._view("sweep_coverage", rows.Coverage)
        if not found:
            raise NotFoundError(f"Sweep '{self.sweep.name}' has just been deleted.")
        return found[0]

    def accuracy(self, by: Split | None = None) -> list[rows.Accuracy]:
        if by is None:
            return self._view("accuracy", rows.Accuracy, {"part": sql.NULL})
        _choose(by, Split)
        return self._view(f"accuracy_by_{by}", rows.Accuracy, {"part": sql.Identifier(by)})

    def servers_apart(self) -> dict[str, list[str | None]]:
        """The servers of each model whose accounts or backends differ. Such a model has no pooled score."""
        by_model = grouped(self._cells_apart(), lambda row: row["model"])
        return {model: list(dict.fromkeys(row["part"] for row in its)) for model, its in by_model.items()}

    def accuracy_apart(self) -> list[rows.Accuracy]:
        """The accuracies of each of those servers, named after its model and itself."""
        return [replace(rows.Accuracy(**row), model=row_name(row["model"], row["part"])) for row in self._cells_apart()]

    def every_accuracy(self) -> list[rows.Accuracy]:
        return self.accuracy() + self.accuracy_apart()

    def pooled_accuracy(self) -> list[rows.Accuracy]:
        """The view's rows with every model pooled, for a bundle, whose table is checked against its replies."""
        return self._read_view("accuracy", rows.Accuracy, {"part": sql.NULL}, {}, pooled=True)

    def _cells_apart(self) -> list[dict[str, Any]]:
        found = self.kept(("apart",), lambda: cells_apart(self.db, self.sweep.id))
        return [row for row in found if self.only.keeps(**row)] if found else []

    def facet_values(self) -> list[rows.FacetValue]:
        return self._view("facet_values", rows.FacetValue)

    def accuracy_by_facet(self, facet: str) -> list[rows.Accuracy]:
        """Accuracy by a facet. `part` is the facet's value, and None for the samples that lack it."""
        found = self._view("accuracy_by_facet", rows.Accuracy, {"part": sql.Identifier("value")}, facet=facet)
        return sorted(
            found,
            key=lambda row: (row.dataset, row.strategy, row.model, row.part is None, in_natural_order(row.part or "")),
        )

    def majority_vote(self) -> list[rows.Estimate]:
        return self._view("majority_vote", rows.Estimate)

    def outcomes(self) -> list[rows.OutcomeCount]:
        return self._view("outcome_counts", rows.OutcomeCount)

    def confusion(self) -> list[rows.Confusion]:
        return self._view("confusion", rows.Confusion)

    def twin_effects(self) -> list[rows.TwinEffect]:
        return self._view("twin_effects", rows.TwinEffect)

    def has_twins(self) -> bool:
        query = "select exists (select from samples where sweep_id = %s and is_twin(facets))"
        return bool(one_row(self.db.execute(query, [self.sweep.id]))["exists"])

    def baseline(self) -> list[rows.Baseline]:
        return self._view("baseline", rows.Baseline)

    def repeat_spread(self) -> list[rows.Spread]:
        return self._view("repeat_spread", rows.Spread)

    def variation_spread(self) -> list[rows.Spread]:
        return self._view("variation_spread", rows.Spread)

    def distribution(self, measure: Measure) -> list[rows.Distribution]:
        _choose(measure, Measure)
        return self._view("measures", rows.Distribution, measure=measure)

    def served_by(self) -> list[rows.Server]:
        return self._view("served_by", rows.Server)

    def origins(self) -> list[rows.Origin]:
        return self._view("reply_origins", rows.Origin)

    def has_replies_bought_elsewhere(self) -> bool:
        return any(row.reused_from or row.imported_from for row in self.origins())

    def provider_ids(self) -> dict[str, list[str]]:
        """What each model's name points at now."""
        query = "select model, array_agg(distinct provider_model) as ids from routes where sweep_id = %s group by 1"
        return {row["model"]: row["ids"] for row in self.db.execute(query, [self.sweep.id])}

    def costs(self) -> list[rows.Cost]:
        return self._view("costs", rows.Cost)

    def lost_calls(self) -> list[rows.LostCalls]:
        return self._view("lost_call_costs", rows.LostCalls)

    def differences(self, compared: Compared) -> list[rows.Difference]:
        _choose(compared, Compared)
        return self._view("paired_differences", rows.Difference, compared=compared)

    def corrections(self) -> list[rows.Correction]:
        """The corrections of samples, and of the jobs that the filter keeps."""
        query = "select * from manual_corrections where sweep = %s order by id"
        found = self.kept(("corrections",), lambda: self.db.execute(query, [self.sweep.name]).fetchall())
        return [
            rows.Correction(**row)
            for row in found
            if self.only.keeps(**{column: row[column] for column in ("model", "dataset", "strategy") if row[column]})
        ]

    def failures(self) -> tuple[int, int]:
        """The numbers of failed and of unscored jobs that the filter keeps."""
        coverage = self.coverage()
        if not coverage.failed or not self.only.wanted():
            return coverage.failed - coverage.unscored, coverage.unscored
        query = """
            select model, dataset, strategy, state, count(*) from job_results
            where sweep = %s and state in ('failed', 'unscored') group by 1, 2, 3, 4"""
        counts = {"failed": 0, "unscored": 0}
        for row in self.db.execute(query, [self.sweep.name]):
            if self.only.keeps(model=row["model"], dataset=row["dataset"], strategy=row["strategy"]):
                counts[row["state"]] += row["count"]
        return counts["failed"], counts["unscored"]

    def edited_datasets(self) -> list[str]:
        """The stored data sets that were edited after the sweep was last enqueued."""
        query = """
            select s.name from sweep_datasets s join datasets d on d.name = s.source
            where s.sweep_id = %s and d.updated_at > %s order by 1"""
        found = self.db.execute(query, [self.sweep.id, self.sweep.updated_at])
        return [row["name"] for row in found if self.only.keeps(dataset=row["name"])]

    def scored_by_older_scorers(self) -> int:
        query = "select count(*) from current_jobs(%s) where state = 'done' and scorer < %s"
        return int(one_row(self.db.execute(query, [self.sweep.id, SCORER_VERSION]))["count"])

    def replies_with_only_reasoning(self) -> dict[str, int]:
        """Each model's count of whole replies that hold only reasoning. Its server may have misplaced the answer."""
        query = """
            select j.model, count(*) from current_jobs(%s) j join replies r on r.job = j.id
            where j.outcome in ('no_answer', 'no_program') and r.reasoning is not null and r.response !~ '\\S'
            group by 1 order by 1"""
        counts = {row["model"]: row["count"] for row in self.db.execute(query, [self.sweep.id])}
        return {model: count for model, count in counts.items() if self.only.keeps(model=model)}

    def until(self) -> Until | None:
        return self.kept(("until",), lambda: read_findings(self.db, [self.sweep.id]).get(self.sweep.id))

    def sources(self) -> list[rows.DataSource]:
        query = "select name, source, content_hash from sweep_datasets where sweep_id = %s order by name"
        return [rows.DataSource(**row) for row in self.db.execute(query, [self.sweep.id])]

    def unavailable_metrics(self) -> list[rows.UnavailableMetric]:
        query = "select metric, reason from unavailable_metrics where sweep_id = %s order by metric"
        return [rows.UnavailableMetric(**row) for row in self.db.execute(query, [self.sweep.id])]

    def _view(
        self, view: str, row_type: type[Row], aliases: Mapping[str, sql.Composable] | None = None, **equal: str
    ) -> list[Row]:
        return self.kept((view, *equal.values()), partial(self._read_view, view, row_type, aliases or {}, equal))

    def _read_view(
        self,
        view: str,
        row_type: type[Row],
        aliases: Mapping[str, sql.Composable],
        equal: Mapping[str, str],
        *,
        pooled: bool = False,
    ) -> list[Row]:
        columns = [field.name for field in fields(row_type)]
        values: dict[str, Any] = {**equal, "sweep": self.sweep.name}
        tests = [sql.SQL("{} = {}").format(sql.Identifier(name), sql.Placeholder(name)) for name in values]
        for column, wanted in self.only.wanted().items():
            if column not in columns:
                continue
            test = sql.SQL("{1} = any({0})")
            if equal.get("compared") == column:  # one name is set against all the others, and several among themselves
                test = sql.SQL("array[a, b] && {0}::text[]" if len(wanted) == 1 else "array[a, b] <@ {0}::text[]")
            tests.append(test.format(sql.Placeholder(column), sql.Identifier(column)))
            values[column] = wanted
        selected = [
            sql.SQL("{} as {}").format(aliases.get(name, sql.Identifier(name)), sql.Identifier(name))
            for name in columns
        ]
        order = [sql.Identifier(name) for name in (*_ORDER, *_LAST_IN_ORDER) if name in columns]
        query = sql.SQL("select {} from {} where {} order by {}").format(
            sql.SQL(", ").join(selected),
            sql.Identifier(view),
            sql.SQL(" and ").join(tests),
            sql.SQL(", ").join([*order, sql.SQL("1")]),
        )
        found = self.db.execute(query, values).fetchall()
        has_scores = "strategy" in columns and view not in _NOT_POOLED_SCORES
        if has_scores and not pooled and (apart := self.servers_apart()):
            sides = ("a", "b") if equal.get("compared") == "model" else ("model",)
            found = [row for row in found if not any(row[side] in apart for side in sides)]
        return [row_type(**row) for row in found]


def read_once(read: Callable[[Results], Kept]) -> Callable[[Results], Kept]:
    """Cache a function's value on its `Results`, for a figure that several tables and charts need."""

    @wraps(read)
    def kept(results: Results) -> Kept:
        return results.kept((read,), partial(read, results))

    return kept


def _choose(value: str, choices: object) -> None:
    if value not in get_args(choices):
        raise InputError(f"'{value}' is not one of {', '.join(get_args(choices))}.")
