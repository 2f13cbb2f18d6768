"""The service's Prometheus metrics. Every label has a fixed set of values."""

from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Counter, Histogram, Metric, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from sandbox.outcomes import Outcome
from sandbox.pool import Pool

PREFIX = "infersweep_sandbox"
RUN_BUCKETS_S = (0.002, 0.005, 0.01, 0.025, 0.1, 0.5, 2, 10, 40, 80, 160)


class Metrics(Collector):
    def __init__(self, pool: Pool) -> None:
        self._pool = pool
        self._registry = registry = CollectorRegistry()
        registry.register(self)
        programs = Counter(f"{PREFIX}_programs", "Programs run, by status.", ["status"], registry=registry)
        self._programs = {status: programs.labels(status) for status in ("ok", "error", "timeout")}
        self._run_time = Histogram(f"{PREFIX}_run_seconds", "Run time.", buckets=RUN_BUCKETS_S, registry=registry)
        refused = Counter(
            f"{PREFIX}_refusals", "Requests that got no outcome, by reason.", ["reason"], registry=registry
        )
        self.refusals = {reason: refused.labels(reason) for reason in ("full", "fault", "bad_token", "bad_request")}

    def count(self, outcome: Outcome) -> None:
        self._programs[outcome.status].inc()
        self._run_time.observe(outcome.run_ms / 1000)

    def render(self) -> bytes:
        return generate_latest(self._registry)

    def collect(self) -> Iterator[Metric]:
        pool = self._pool
        healthy = GaugeMetricFamily(f"{PREFIX}_healthy", "1 while programs can be run.", labels=["backend"])
        healthy.add_metric([pool.backend.name], pool.fault is None)
        boxes = GaugeMetricFamily(f"{PREFIX}_boxes", "Boxes in the pool, by state.", labels=["state"])
        for state, count in pool.boxes.items():
            boxes.add_metric([state], count)
        replaced = CounterMetricFamily(f"{PREFIX}_boxes_replaced", "Boxes given up, by reason.", labels=["reason"])
        for reason in ("written_to", "memory", "lost", "abandoned"):
            replaced.add_metric([reason], pool.replaced[reason])
        yield from (healthy, boxes, replaced)
        yield GaugeMetricFamily(f"{PREFIX}_boxes_max", "The most boxes that the pool may hold.", pool.size.most)
        yield GaugeMetricFamily(f"{PREFIX}_waiting", "Programs that wait for a box.", pool.waiting)
