"""What a worker tells Prometheus. Labels are account names and fixed words, so their number is bounded."""

from typing import get_args

from prometheus_client import Counter, Gauge, Histogram

from workers.providers.outcomes import Reaction

CALLS = Counter("infersweep_calls", "Calls to providers, by how they ended.", ["account", "result"])
LATENCY = Histogram(
    "infersweep_call_seconds",
    "Latency of calls that got a reply.",
    ["account"],
    buckets=(0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 180, 600),
)
TOKENS = Counter("infersweep_tokens", "Tokens that providers reported.", ["account", "direction"])
COST = Counter("infersweep_cost_usd", "Cost of replies, where the account gives prices.", ["account"])
LIMIT_WAIT = Counter("infersweep_limit_wait_seconds", "Time that calls were held back by a rate limit.", ["account"])
IN_FLIGHT = Gauge("infersweep_calls_in_flight", "Calls that this worker has in flight.", ["account"])

_RESULTS = ("ok", *get_args(Reaction))


class AccountMetrics:
    """One account's series, made at once so that they start at zero. A rate over a new series misses its start."""

    def __init__(self, account: str) -> None:
        self.calls = {result: CALLS.labels(account, result) for result in _RESULTS}
        self.latency = LATENCY.labels(account)
        self.input_tokens = TOKENS.labels(account, "input")
        self.output_tokens = TOKENS.labels(account, "output")
        self.cost = COST.labels(account)
        self.limit_wait = LIMIT_WAIT.labels(account)
        self.in_flight = IN_FLIGHT.labels(account)
