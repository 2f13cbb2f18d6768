"""Amounts and lists as people read them."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

Item = TypeVar("Item")
Key = TypeVar("Key", bound=Hashable)

_LISTED_ITEMS = 12
_SLUG_CHARACTERS = 120


def duration(seconds: float | None) -> str:
    if seconds is None:
        return "-"
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    if seconds < 90 * 60:
        return f"{seconds / 60:.0f} min"
    if seconds < 48 * 3600:
        return f"{seconds / 3600:.1f} h"
    return f"{seconds / 86_400:,.1f} days"


def dollars(amount: float | None) -> str:
    """An amount of money. A tiny or unknown cost is never shown as $0.00."""
    if amount is None:
        return "unknown"
    if 0 < amount < 0.0001:
        return "<$0.0001"
    return f"${amount:.4f}" if 0 < amount < 0.1 else f"${amount:,.2f}"


def rate(per_s: float | None) -> str:
    if per_s is None:
        return "-"
    return f"{per_s:,.0f}/s" if per_s >= 10 else f"{per_s * 60:.0f}/min"


def listing(items: Iterable[object], between: str = ", ") -> str:
    """The first items, joined, and a count of the rest."""
    words = [str(item) for item in items]
    shown = between.join(words[:_LISTED_ITEMS])
    if len(words) > _LISTED_ITEMS:
        return f"{shown} and {len(words) - _LISTED_ITEMS:,} more"
    return shown


def in_natural_order(text: str) -> str:
    """A sort key that orders numbers by value: 1.9 comes before 1.10."""
    return re.sub("[0-9]+", lambda number: number[0].zfill(20), text)


def grouped(items: Iterable[Item], key: Callable[[Item], Key]) -> dict[Key, list[Item]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def in_words(items: Sequence[str]) -> str:
    """The items joined as "a, b and c"."""
    all_but_last = ", ".join(items[:-1])
    return " and ".join(filter(None, [all_but_last, *items[-1:]]))


def response_time(milliseconds: float | None) -> str:
    if milliseconds is None:
        return "-"
    return f"{milliseconds:.0f} ms" if milliseconds < 999.5 else f"{milliseconds / 1000:.1f} s"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def slug(title: str) -> str:
    """A name that is safe for a file and in a URL."""
    return re.sub(r"[^a-z0-9]+", "-", title.lower())[:_SLUG_CHARACTERS].strip("-") or "untitled"


def without_middle(text: str, most: int, remark: str) -> str:
    """A reply's conclusion is at its end, so a long text loses its middle. `remark` follows the number lost."""
    if len(text) <= most:
        return text
    half = most // 2
    return f"{text[:half]}\n[… {len(text) - 2 * half:,} {remark} …]\n{text[-half:]}"
