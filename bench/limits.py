"""How fully limits are used, and how soon a killed worker's work is back. Judged by the stand-in's log."""

import time
from collections.abc import Sequence
from itertools import pairwise

from bench.measure import Targets, fresh_rig
from tests.engine.rig import busiest, key_of, kill
from tests.standin import Call
from tests.support import wait_until

LATENCY_S = 0.2
RUN_S = 65  # more than a minute, so that the sliding minute is put to the test


def one_key(targets: Targets, name: str, limit: int, trips_s: Sequence[float], least_used: float) -> None:
    """A worker for each round trip. One that is not 0 reaches Postgres and Redis through a relay, with 20% jitter."""
    with fresh_rig("light") as rig:
        rig.provider.configure(latency_s=LATENCY_S, rate_headers=False, account="one", **{name: limit})
        for number, trip_s in enumerate(trips_s):
            rig.environment["KEY_A"] = f"key-of-worker-{number}"
            rig.workers(behind=rig.relay(trip_s) if trip_s else None)
        account = rig.account(limits={name: limit}, charges_max_tokens=False)
        rig.enqueue(rig.sweep(3000, accounts={"a": account}, params={"max_tokens": 64}))
        wait_until(rig.provider.count)
        time.sleep(RUN_S)
        calls, refused = rig.answered(), rig.provider.count(429)

    def weight(call: Call) -> int:
        return call.tokens if name == "tpm" else 1

    # Over a whole minute from the first call, so the ramp counts, and a run that ends on a burst is not flattered.
    used = sum(weight(call) for call in calls if call.at < calls[0].at + 60) / limit
    burst = (busiest(calls, 5, weight) - max(map(weight, calls))) / (limit / 12)
    shares = [sum(call.key.endswith(f"-{number}") for call in calls) / len(calls) for number in range(len(trips_s))]
    figure = f"{refused} refused, {used:.1%} used, busiest 5 s {burst:.0%} of its share plus one call"
    figure += f", split {' : '.join(f'{share:.0%}' for share in shares)}"
    distances = ", ".join(f"{trip_s * 1000:.0f}" for trip_s in trips_s)
    is_met = not refused and used >= least_used and burst <= 1.1 and min(shares) > 0
    targets.check(f"workers at {distances} ms on {limit:,} {name}", figure, is_met)


def three_keys(targets: Targets) -> None:
    rates = {"a": 60, "b": 600, "c": 6000}
    jobs = sum(rates.values()) * RUN_S // 60
    with fresh_rig("light") as rig:
        for name, rpm in rates.items():
            rig.provider.configure(key_of(name), latency_s=LATENCY_S, rpm=rpm, rate_headers=False)
        rig.workers(2)
        path = rig.sweep(jobs, accounts={name: rig.account(name, limits={"rpm": rpm}) for name, rpm in rates.items()})
        started = time.monotonic()
        rig.command("enqueue", path)
        rig.finish(timeout_s=3 * RUN_S)
        took, refused = time.monotonic() - started, rig.provider.count(429)
    figure = f"{took:.1f} s against {RUN_S} s, {refused} refused"
    targets.check("keys of 60, 600 and 6,000 rpm within 10% of the ideal", figure, took <= 1.1 * RUN_S and not refused)


def neighbours(targets: Targets) -> None:
    with fresh_rig("light") as rig:
        rig.provider.configure(latency_s=LATENCY_S)
        rig.provider.configure(key_of("a"), replies={"": {"status": 429, "body": {"error": "Slow down."}}})
        rig.command("run", rig.sweep(300, accounts={name: rig.account(name) for name in "ab"}))
        idle_s = max(later.at - earlier.at for earlier, later in pairwise(rig.answered())) - LATENCY_S
    targets.check("beside an account that answers only 429, another idles under 5 s", f"{idle_s:.1f} s", idle_s < 5)


def recovery(targets: Targets) -> None:
    with fresh_rig("light") as rig:
        rig.provider.configure(latency_s=600)
        (doomed,) = rig.workers()
        rig.enqueue(rig.sweep(16, accounts={"a": rig.account(limits={"concurrency": 16})}))
        wait_until(lambda: rig.provider.count() == 16)
        rig.workers()
        kill(doomed)
        killed_at = time.monotonic()
        wait_until(lambda: rig.provider.count() == 32)
        took = time.monotonic() - killed_at
    targets.check("a killed worker's jobs and slots in use again within 20 s", f"{took:.1f} s", took <= 20)


def main() -> None:
    targets = Targets()
    for name, limit in (("rpm", 1200), ("tpm", 200_000)):
        one_key(targets, name, limit, [0] * 4, least_used=0.95)
        for trips_s in ([0.17], [0.5], [0.5, 0]):
            # Alone and that far, a worker's unused reservations stand for a second before their refunds arrive.
            least_used = 0.85 if (name, trips_s) == ("tpm", [0.5]) else 0.9
            one_key(targets, name, limit, trips_s, least_used)
    neighbours(targets)
    three_keys(targets)
    recovery(targets)
    targets.exit()


if __name__ == "__main__":
    main()
