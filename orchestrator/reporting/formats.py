"""The types of a table's columns, and how a value of each is written."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from orchestrator.units import dollars, response_time

UNKNOWN = "-"
CUT_MARK = "†"


class _Bounded(Protocol):
    @property
    def ci_low(self) -> float | None: ...

    @property
    def ci_high(self) -> float | None: ...


@dataclass(frozen=True)
class Interval:
    """A figure with its 95% interval."""

    value: float
    low: float | None = None
    high: float | None = None
    is_floor: bool = False  # our max_tokens cut replies off, so the true figure may be any amount higher

    @classmethod
    def of(cls, value: float | None, row: _Bounded, *, is_floor: bool = False) -> "Interval | None":
        if value is None:
            return None
        return cls(value, row.ci_low, None if is_floor else row.ci_high, is_floor)


@dataclass(frozen=True)
class ColumnType:
    name: str
    write: Callable[[Any], str]  # is never given None
    is_figure: bool = True

    def text(self, value: object) -> str:
        return UNKNOWN if value is None else self.write(value)


def percent(share: float) -> str:
    return f"{_hundredths(share)}%"


def points(difference: float) -> str:
    if abs(difference) < 1e-12:
        return "0.0"
    return f"{100 * difference:+.1f}"


def steps(k: float) -> str:
    if k >= 100 or k == round(k):
        return f"{k:,.0f}"
    if k >= 10:
        return f"{k:.1f}"
    return f"{k:.2f}"


def share(found: Interval, naming: str = "") -> str:
    """A share with its interval in brackets. `naming` opens the brackets."""
    if found.is_floor:
        return f"at least {percent(found.value)}{CUT_MARK}"
    if found.low is None or found.high is None:
        return percent(found.value)
    return f"{percent(found.value)} ({naming}{_hundredths(found.low)}–{_hundredths(found.high)})"


def gap(found: Interval) -> str:
    if found.low is None or found.high is None:
        return points(found.value)
    return f"{points(found.value)} ({points(found.low)} to {points(found.high)})"


def times(factor: float) -> str:
    """A factor to two digits, which is as well as a ratio of horizons is known."""
    return f"{factor:,.0f}" if factor >= 9.95 else f"{factor:#.2g}"


def ratio_span(found: Interval) -> str:
    if found.low and found.high:
        return f"{times(found.low)}–{times(found.high)}"
    if found.low:
        return f"{times(found.low)} or more"
    return f"{times(found.high)} or less" if found.high else "any"


def _count_range(counts: tuple[int, int]) -> str:
    fewest, most = counts
    return f"{most:,}" if fewest == most else f"{fewest:,}–{most:,}"


def _count_and_share(pair: tuple[int, int]) -> str:
    count, total = pair
    return f"{percent(count / total)} ({count:,})" if total else UNKNOWN


def _hundredths(share: float) -> str:
    if 0 < share < 1:  # only all is 100.0, and only none is 0.0
        return f"{min(max(100 * share, 0.1), 99.9):.1f}"
    return f"{100 * share:.1f}"


NAME = ColumnType("name", str, is_figure=False)  # says which row this is
TEXT = ColumnType("text", str, is_figure=False)
FIGURE = ColumnType("figure", str)  # a figure that is written already, or that writes itself
COUNT = ColumnType("count", "{:,}".format)
COUNT_RANGE = ColumnType("count_range", _count_range)
COUNT_OF = ColumnType("count_of", _count_and_share)
TOKENS = ColumnType("tokens", "{:,.0f}".format)
NUMBER = ColumnType("number", "{:.3g}".format)
SCORE = ColumnType("score", "{:.2f}".format)
PERCENT = ColumnType("percent", percent)
SHARE = ColumnType("share", share)
GAP = ColumnType("gap", gap)
RATIO = ColumnType("ratio", lambda found: f"{times(found.value)} ({ratio_span(found)})")
TIMES = ColumnType("times", times)
DOLLARS = ColumnType("dollars", dollars)
TIME = ColumnType("milliseconds", response_time)
