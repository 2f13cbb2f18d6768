"""What every finite source does with `k` and `limit`."""

from collections.abc import Iterable, Mapping

from orchestrator.advice import Advice, Step
from orchestrator.errors import InputError
from orchestrator.model.options import Options
from orchestrator.units import listing


def wanted(options: Options, k: int | None) -> bool:
    return options.k is None or k in options.k


def limited(held: Mapping[int | None, int], options: Options) -> tuple[dict[int | None, int], list[str]]:
    """How many samples to take for each k, given how many it holds, and what the user should know of that."""
    limit = options.limit
    ks = sorted((k for k, count in held.items() if count), key=lambda k: k or 0)
    notes = []
    if absent := [k for k in options.k or () if k not in ks]:
        notes.append(f"Nothing is selected for k = {listing(absent)}.")
    if short := [k for k in ks if limit and held[k] < limit]:
        available = listing(f"k = {k} holds {held[k]:,}" if k else f"there are {held[k]:,}" for k in short)
        notes.append(f"The limit is {limit:,} but {available}, so all of those are taken.")
    return {k: min(held[k], limit or held[k]) for k in ks}, notes


def nothing_selected(name: str, ks: Iterable[int | None], options: Options) -> InputError:
    """The error for an empty selection from a source that holds `ks`."""
    ks = set(ks)
    if not ks:
        return InputError(f"'{name}' holds no questions.")
    if not any(wanted(options, k) for k in ks):
        holds = listing(sorted(k for k in ks if k))
        advice = f"It holds k = {holds}." if holds else "Its rows give no k, so leave `k` out."
        return InputError(f"Nothing in '{name}' has k = {listing(options.k or ())}. {advice}")
    if options.only:
        return InputError(
            f"Nothing selected from '{name}' is {' or '.join(options.only)}. Without facts, a sample is unchecked.",
            advice=Advice(Step.SEE_AUDIT),
        )
    return InputError(f"Nothing in '{name}' fits this selection. Widen it.")
