"""What providers say about time: waits, resets and rate limits."""

import re
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime, time, timedelta
from email.utils import parsedate_to_datetime
from functools import lru_cache
from zoneinfo import ZoneInfo

from workers.providers.outcomes import RateHint

Headers = Mapping[bytes, bytes]  # names in lower case

_UNIT_S = {"ms": 0.001, "s": 1, "m": 60, "h": 3600, "d": 86400}
_NUMBER = r"\d{1,15}(?:\.\d{1,12})?"
_PART = re.compile(rf"({_NUMBER}) ?(ms|s|m|h|d)")
_WAIT_IN_TEXT = re.compile(rf'(?:(?:try again|retry) (?:in|after) |"retrydelay": ?")((?:{_PART.pattern})+)')
_EPOCH_S = 1e9  # a larger number is a date, not a wait
_EPOCH_MS = 1e12


def seconds_until(value: object, now: float) -> float | None:
    """Reads seconds, a duration such as 6m0s, an epoch time in s or ms, an RFC 3339 time or an HTTP date."""
    text = (value.decode("latin-1") if isinstance(value, bytes) else str(value)).strip()[:64]
    if re.fullmatch(_NUMBER, text):
        number = float(text)
        if number < _EPOCH_S:
            return number
        epoch_s = number / 1000 if number >= _EPOCH_MS else number
        return max(0.0, epoch_s - now)
    if re.fullmatch(f"(?:{_PART.pattern})+", text):
        return sum(float(amount) * _UNIT_S[unit] for amount, unit in _PART.findall(text))
    for parse in (datetime.fromisoformat, parsedate_to_datetime):
        try:
            moment = parse(text)
            return max(0.0, moment.replace(tzinfo=moment.tzinfo or UTC).timestamp() - now)
        except (ValueError, OverflowError):
            continue
    return None


def stated_wait_s(headers: Headers, text: str, now: float) -> float | None:
    """The most exact wait that a refusal gives. `text` is its body, in lower case."""
    return next((wait for wait in _waits(headers, text, now) if wait is not None), None)


def _waits(headers: Headers, text: str, now: float) -> Iterator[float | None]:
    if re.fullmatch(_NUMBER.encode(), milliseconds := headers.get(b"retry-after-ms", b"")):
        yield float(milliseconds) / 1000
    yield seconds_until(headers.get(b"retry-after"), now)
    if found := _WAIT_IN_TEXT.search(text):
        yield seconds_until(found[1], now)
    if hub_reset := re.search(rb"\bt=(\d+)", headers.get(b"ratelimit", b"")):
        yield seconds_until(hub_reset[1], now)
    # Every limit has a reset; only those that are used up matter.
    resets = (
        seconds_until(headers.get(name.replace(b"remaining", b"reset")), now)
        for name, left in headers.items()
        if b"remaining" in name and left == b"0"
    )
    yield max((reset for reset in resets if reset is not None), default=None)


def until_midnight_s(zone: str, now: float) -> float:
    today = datetime.fromtimestamp(now, ZoneInfo(zone))
    return datetime.combine(today.date() + timedelta(days=1), time(), today.tzinfo).timestamp() - now


def until_next_month_s(now: float) -> float:
    today = datetime.fromtimestamp(now, UTC)
    return datetime(today.year + today.month // 12, today.month % 12 + 1, 1, tzinfo=UTC).timestamp() - now


def rate_hint(headers: Headers, requests_are_daily: bool) -> RateHint | None:
    requests = headers.get(b"x-ratelimit-limit-requests") or headers.get(b"anthropic-ratelimit-requests-limit")
    tokens = headers.get(b"x-ratelimit-limit-tokens") or headers.get(b"anthropic-ratelimit-tokens-limit")
    if requests is None and tokens is None:
        return None
    # Groq counts a day's requests under OpenAI's header name. Behind another name it shows by its own header, or by
    # a reset that is minutes away.
    reset = headers.get(b"x-ratelimit-reset-requests", b"")
    if requests_are_daily or b"x-groq-region" in headers or re.match(rb"\d+h|(?!1m0)\d+m\d", reset):
        requests = None
    return _hint(requests, tokens)


@lru_cache(maxsize=64)
def _hint(requests: bytes | None, tokens: bytes | None) -> RateHint | None:
    rpm, tpm = _limit_in(requests), _limit_in(tokens)
    return RateHint(rpm, tpm) if rpm or tpm else None


def _limit_in(header: bytes | None) -> int | None:
    if header and header.isdigit() and len(header) <= 10:
        return int(header) or None
    return None
