"""Paired differences between two models, strategies, name sets or sweeps."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Literal, TypeVar, get_args

from orchestrator.analysis import rows
from orchestrator.analysis.results import Compared, Results
from orchestrator.analysis.truncation import truncation
from orchestrator.errors import InputError, suggestion
from orchestrator.stats.intervals import SIGNIFICANT, PairedTest, holm
from orchestrator.units import counted, grouped

PLURALS = {"model": "models", "strategy": "strategies", "name_set": "name sets", "sweep": "sweeps"}
Doubt = Literal["max_tokens", "unasked"]


@dataclass(frozen=True)
class Comparison(rows.Difference):
    """`distinguishable` and the interval are of this difference alone. The `holm` fields allow for its family."""

    p_value: float
    p_holm: float
    distinguishable_holm: bool
    family: str
    truncated_share_a: float
    truncated_share_b: float
    truncated: bool  # either side's accuracy is only a floor
    # What could overturn a difference that passed its test: replies that our cap cut, or prompts that overflowed or
    # were filtered. It is then not `distinguishable_holm`.
    doubt: Doubt | None


@dataclass(frozen=True)
class Side:
    results: Results
    cell: rows.Cell


AnyComparison = TypeVar("AnyComparison", bound=Comparison)
Paired = TypeVar("Paired", bound=rows.Difference)


def compare(
    results: Results, a: str | None = None, b: str | None = None, *, compared: Compared | None = None
) -> list[Comparison]:
    """a - b on the samples that both finished; a against each other where b is None; every pair where both are."""
    if a is not None and a == b:
        raise InputError(f"Name two different things to compare, not '{a}' twice.")
    named = [name for name in (a, b) if name is not None]
    kinds: tuple[Compared, ...] = (compared,) if compared else get_args(Compared)
    if named:
        kinds = (_kind_of(results, named, kinds),)
    found = [row for kind in kinds for row in results.differences(kind) if set(named) <= {row.a, row.b}]

    def sides(row: rows.Difference) -> list[Side]:
        return [Side(results, cell) for cell in cells_of(row)]

    tested = in_families(found, sides, watched=is_watched(results))
    return [swapped(row) if row.b == a or row.a == b else row for row in tested]


def cells_of(row: rows.Difference) -> list[rows.Cell]:
    return [
        rows.Cell(row.model or name, row.dataset, row.strategy or name, row.k, row.all_k) for name in (row.a, row.b)
    ]


def doubt_of(lead: PairedTest, ahead: Side, behind: Side, *, watched: bool) -> Doubt | None:
    """The cause, if any, whose cut or unasked samples would undo a lead if all went to the side behind."""
    cut = truncation(behind.results).cut_samples(behind.cell)
    unasked = sum(truncation(side.results).unasked_samples(side.cell) for side in (ahead, behind))
    worst_cases: dict[Doubt, float] = {}
    if cut:
        worst_cases["max_tokens"] = lead.difference - cut / lead.samples
    if unasked:
        worst_cases["unasked"] = (lead.difference * lead.samples - cut - unasked) / (lead.samples + unasked)
    for doubt, worst in worst_cases.items():
        if worst <= 0 or replace(lead, difference=worst).p_value(watched=watched) >= SIGNIFICANT:
            return doubt
    return None


def is_watched(results: Results) -> bool:
    """Whether the sweep stopped on a difference that it saw."""
    until = results.until()
    return bool(until and until.pools_k)


def in_families(found: list[Paired], sides: Callable[[Paired], list[Side]], *, watched: bool) -> list[Comparison]:
    """Test the differences, in order. Holm's method runs over those of one kind and data set, pooled or at single k."""
    tested: dict[int, Comparison] = {}
    families = grouped(enumerate(found), lambda each: (each[1].compared, each[1].dataset, each[1].all_k))
    for (compared, dataset, all_k), members in families.items():
        family = f"{counted(len(members), 'comparison')} of {PLURALS[compared]} on {dataset}"
        family += " over all k" if all_k else " at single k"
        tests = [
            PairedTest(abs(row.difference), row.se or 0, row.samples, row.clusters, row.differing_clusters)
            for _, row in members
        ]
        p_values = [test.p_value(watched=watched) for test in tests]
        for (place, row), test, p_value, p_holm in zip(members, tests, p_values, holm(p_values), strict=True):
            a, b = sides(row)
            passes = row.distinguishable and p_holm < SIGNIFICANT
            ahead, behind = (a, b) if row.difference > 0 else (b, a)
            doubt = doubt_of(test, ahead, behind, watched=watched) if passes else None
            tested[place] = Comparison(
                **{name: getattr(row, name) for name in rows.Difference.__dataclass_fields__},
                p_value=p_value,
                p_holm=p_holm,
                distinguishable_holm=passes and not doubt,
                family=family,
                truncated_share_a=truncation(a.results).share(a.cell),
                truncated_share_b=truncation(b.results).share(b.cell),
                truncated=any(truncation(side.results).marks(side.cell) for side in (a, b)),
                doubt=doubt,
            )
    return [tested[place] for place in range(len(found))]


def _kind_of(results: Results, named: list[str], kinds: tuple[Compared, ...]) -> Compared:
    known = {kind: results.names(kind) for kind in kinds}
    fitting = [kind for kind in kinds if set(named) <= set(known[kind])]
    if len(fitting) == 1:
        return fitting[0]
    everything = [name for names in known.values() for name in names]
    for name in named:
        if name not in everything:
            advice = suggestion(name, everything) or f" It has {', '.join(everything) or 'none'}."
            raise InputError(f"Sweep '{results.sweep.name}' has nothing named '{name}' to compare.{advice}")
    if fitting:
        raise InputError(f"'{named[0]}' names more than one kind of thing. Say which kind to compare, with --by.")
    raise InputError(f"'{named[0]}' and '{named[1]}' are not alike: compare two models, strategies or name sets.")


def swapped(row: AnyComparison) -> AnyComparison:
    """The same comparison, as b - a."""
    return replace(
        row,
        a=row.b,
        b=row.a,
        accuracy_a=row.accuracy_b,
        accuracy_b=row.accuracy_a,
        truncated_share_a=row.truncated_share_b,
        truncated_share_b=row.truncated_share_a,
        difference=0 - row.difference,
        ci_low=None if row.ci_high is None else 0 - row.ci_high,
        ci_high=None if row.ci_low is None else 0 - row.ci_low,
    )


def later_first(results: Results, found: Iterable[Comparison]) -> list[Comparison]:
    """Each difference as what the sweep lists later less what it lists earlier, such as cot - direct."""
    oriented = []
    for row in found:
        order = ["common", "wildcard"] if row.compared == "name_set" else results.names(row.compared)
        oriented.append(swapped(row) if order.index(row.a) < order.index(row.b) else row)
    return oriented
