"""What a call costs. A tariff is fixed when a sweep is enqueued and stored with its route, so all workers agree."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass
from typing import Any, NamedTuple, Self

STANDARD = "standard"
_OTHER_NAMES = {"default": STANDARD, "auto": STANDARD, "standard_only": STANDARD, "on_demand": STANDARD}


def service_tier(name: object) -> str:
    return _OTHER_NAMES.get(name, name) if isinstance(name, str) else STANDARD


def tier_asked_for(params: Mapping[str, Any]) -> str:
    return service_tier(params.get("speed") or params.get("service_tier"))


@dataclass(frozen=True, slots=True)
class Tier:
    """Dollars a million tokens, for every token of a call whose input is longer than `above_tokens`."""

    above_tokens: int
    input: float
    output: float
    cached_input: float
    cache_write: float
    call_usd: float = 0


class Tariff(NamedTuple):
    tiers: tuple[Tier, ...]  # shortest inputs first

    @classmethod
    def flat(cls, input_price: float, output_price: float) -> Self:
        return cls((Tier(0, input_price, output_price, input_price, input_price),))

    @classmethod
    def from_json(cls, tiers: Sequence[Sequence[float]]) -> Self:
        return cls(tuple(Tier(int(above), *prices) for above, *prices in tiers))

    def times(self, factor: float) -> "Tariff":
        return Tariff.from_json([(above, *(factor * price for price in prices)) for above, *prices in self.as_json()])

    def as_json(self) -> list[tuple[float, ...]]:
        return [astuple(tier) for tier in self.tiers]

    def cost_usd(self, input_tokens: float, output_tokens: float, cached: float = 0, cache_written: float = 0) -> float:
        """The cost of one call. Tokens read from the provider's cache, or written to it, are part of `input_tokens`."""
        tier = self.tiers[0]
        for longer in self.tiers[1:]:
            if input_tokens > longer.above_tokens:
                tier = longer
        cached = min(cached, input_tokens)
        cache_written = min(cache_written, input_tokens - cached)
        input_cost = (input_tokens - cached - cache_written) * tier.input
        input_cost += cached * tier.cached_input + cache_written * tier.cache_write
        return (input_cost + output_tokens * tier.output) / 1e6 + tier.call_usd
