"""Paired differences between two models, strategies or name sets, and what they come to in words."""

from dataclasses import replace
from typing import get_args

from orchestrator.analysis.results import Compared, Results
from orchestrator.analysis.rows import Difference
from orchestrator.analysis.wording import counted, percent, points, points_interval
from orchestrator.errors import InputError, suggestion


def compare(
    results: Results, a: str | None = None, b: str | None = None, *, compared: Compared | None = None
) -> list[Difference]:
    """a - b on the samples that both finished; a against each other where b is None; every pair where both are."""
    if a is not None and a == b:
        raise InputError(f"Name two different things to compare, not '{a}' twice.")
    named = [name for name in (a, b) if name is not None]
    kinds: tuple[Compared, ...] = (compared,) if compared else get_args(Compared)
    if named:
        kinds = (_kind_of(results, named, kinds),)
    found = [row for kind in kinds for row in results.differences(kind) if set(named) <= {row.a, row.b}]
    return [turned(row) if row.b == a or row.a == b else row for row in found]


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


def turned(row: Difference) -> Difference:
    """The same comparison, as b - a."""
    return replace(
        row,
        a=row.b,
        b=row.a,
        accuracy_a=row.accuracy_b,
        accuracy_b=row.accuracy_a,
        difference=0 - row.difference,
        ci_low=None if row.ci_high is None else 0 - row.ci_high,
        ci_high=None if row.ci_low is None else 0 - row.ci_low,
    )


def setting(row: Difference) -> str:
    """What the two sides share."""
    return ", ".join(name for name in (row.dataset, row.model, row.strategy) if name is not None)


def reading(row: Difference) -> str:
    if row.distinguishable:
        return "distinguishable"
    too_few = row.ci_low is None or row.ci_high is None or row.ci_low > 0 or row.ci_high < 0
    return "too few to tell" if too_few else "within noise"


def conclusion(row: Difference) -> str:
    shared = counted(row.samples, "pair" if row.compared == "name_set" else "sample")
    bounds = "no interval from one cluster" if row.ci_low is None else f"95% interval {points_interval(row)}"
    verdict = {
        "distinguishable": f"{row.a if row.difference > 0 else row.b} is ahead: this is distinguishable from noise.",
        "within noise": "This is not distinguishable from noise.",
        "too few to tell": "Too few independent samples differ, so this is not distinguishable from noise.",
    }[reading(row)]
    return (
        f"{row.a} scores {percent(row.accuracy_a)} and {row.b} {percent(row.accuracy_b)} on the {shared} that both "
        f"finished, a difference of {points(row.difference)} points ({bounds}). {verdict}"
    )
