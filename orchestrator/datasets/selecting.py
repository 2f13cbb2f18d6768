"""What every finite source does with `k` and `limit`."""

from collections.abc import Iterable, Mapping

from orchestrator.datasets.selection import Selection
from orchestrator.errors import InputError

_LISTED_ITEMS = 12


def wanted(selection: Selection, k: int | None) -> bool:
    return selection.k is None or k in selection.k


def limited(held: Mapping[int | None, int], selection: Selection) -> tuple[dict[int | None, int], list[str]]:
    """How many samples to take for each k, given how many it holds, and what the user should know of that."""
    limit = selection.limit
    ks = sorted((k for k, count in held.items() if count), key=lambda k: k or 0)
    notes = []
    if absent := [k for k in selection.k or () if k not in ks]:
        notes.append(f"Nothing is selected for k = {listing(absent)}.")
    if short := [k for k in ks if limit and held[k] < limit]:
        holdings = listing(f"k = {k} holds {held[k]:,}" if k else f"there are {held[k]:,}" for k in short)
        notes.append(f"The limit is {limit:,} but {holdings}, so all of those are taken.")
    return {k: min(held[k], limit or held[k]) for k in ks}, notes


def nothing_selected(name: str, ks: Iterable[int | None], selection: Selection) -> InputError:
    """The error for an empty selection from a source that holds `ks`."""
    ks = set(ks)
    if not ks:
        return InputError(f"'{name}' holds no questions.")
    if not any(wanted(selection, k) for k in ks):
        holds = listing(sorted(k for k in ks if k))
        advice = f"It holds k = {holds}." if holds else "Its rows give no k, so leave `k` out."
        return InputError(f"Nothing in '{name}' has k = {listing(selection.k or ())}. {advice}")
    if selection.only:
        return InputError(
            f"Nothing selected from '{name}' is {' or '.join(selection.only)}. "
            "`orchestrator dataset audit` shows its verdicts; without facts, a sample is unchecked."
        )
    return InputError(f"Nothing in '{name}' fits this selection. Widen it.")


def listing(items: Iterable[object]) -> str:
    words = [str(item) for item in items]
    more = f" and {len(words) - _LISTED_ITEMS:,} more" if len(words) > _LISTED_ITEMS else ""
    return ", ".join(words[:_LISTED_ITEMS]) + more
