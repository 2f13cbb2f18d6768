"""How fully limits are used, and how soon a killed worker's work is back. Judged by the stand-in's log."""

import time

from bench.measure import Targets, fresh_rig
from tests.engine.rig import busiest, key_of, kill
from tests.standin import Call
from tests.support import wait_until

LATENCY_S = 0.2
RUN_S = 75  # more than a minute, so that the sliding minute is put to the test


def one_key(targets: Targets, name: str, limit: int, jobs: int) -> None:
    with fresh_rig("light") as rig:
        rig.provider.configure(latency_s=LATENCY_S, rate_headers=False, **{name: limit})
        rig.workers(4)
        rig.enqueue(rig.sweep(jobs, accounts={"a": rig.account(limits={name: limit})}, params={"max_tokens": 64}))
        rig.finish(timeout_s=3 * RUN_S)
        calls, refused = rig.answered(), rig.provider.count(429)

    def weight(call: Call) -> int:
        return call.tokens if name == "tpm" else 1

    # Over whole minutes: a run that ends just after a burst would flatter a pace that is taken over its length.
    used = sum(weight(call) for call in calls if call.at < calls[0].at + 60) / limit
    burst = (busiest(calls, 5, weight) - max(map(weight, calls))) / (limit / 12)
    figure = f"{refused} refused, {used:.1%} used, busiest 5 s {burst:.0%} of its share plus one call"
    targets.check(f"four workers on {limit:,} {name}", figure, not refused and used >= 0.95 and burst <= 1.1)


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
    one_key(targets, "rpm", 1200, jobs=1200 * RUN_S // 60)
    one_key(targets, "tpm", 200_000, jobs=1400)
    three_keys(targets)
    recovery(targets)
    targets.exit()


if __name__ == "__main__":
    main()
