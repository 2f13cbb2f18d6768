"""Whole sweeps, from `run` to the printed results: time, memory, and how quickly the commands answer."""

import argparse
import os
import time
from pathlib import Path

import yaml

from bench.measure import Targets, Usage, fresh_rig, measure_command, measure_process
from tests.engine.rig import COMMAND, Rig
from tests.support import ROOT, wait_until

LATENCY_S = 0.2
MODELS = ["a", "b", "c", "d"]
K = list(range(2, 11))
MAX_MB = 200


def direct_sweep(rig: Rig, jobs: int) -> Path:
    """No repeats, so that there are as many different samples as can be."""
    account = rig.account(models=MODELS, limits={"concurrency": 512, "rpm": 10**6})
    dataset = {"source": "kinship-generated", "k": K, "limit": jobs // len(MODELS) // len(K)}
    return rig.sweep(accounts={"a": account}, models=MODELS, datasets=[dataset], params={"max_tokens": 64})


def report(name: str, rig: Rig, usage: Usage, jobs: int) -> None:
    if (rig.provider.count(), rig.status(name).done) != (jobs, jobs):
        raise RuntimeError(f"{jobs} jobs, but {rig.provider.count()} calls and {rig.status(name).done} results")
    cpu = ", ".join(f"{part} {seconds / jobs * 1000:.3f}" for part, seconds in usage.cpu_s.items())
    size = rig.query("select pg_database_size(current_database()) as size")[0]["size"]
    print(f"{jobs:,} jobs: {usage.wall_s:.0f} s; ms of CPU a job: {cpu}; MB: {dict(usage.peak_mb)}; ", end="")
    print(f"{size / jobs:,.0f} bytes a job in Postgres", flush=True)


def run_direct(targets: Targets, jobs: int) -> Usage:
    with fresh_rig() as rig:
        rig.provider.configure(latency_s=LATENCY_S)
        usage = measure_command(rig, "run", direct_sweep(rig, jobs))
        report("s", rig, usage, jobs)
        if jobs == 270_000:
            targets.check("270,000 jobs within 240 s", f"{usage.wall_s:.0f} s", usage.wall_s <= 240)
            for arguments, limit_s in ((["status", "s"], 1), (["results", "s"], 3), (["--help"], 0.3)):
                took = sorted(measure_process([*COMMAND, *arguments], rig.environment).wall_s for _ in range(3))[1]
                targets.check(f"`{arguments[0]}` within {limit_s} s", f"{took:.2f} s", took <= limit_s)
            export = measure_process(
                ["sh", "-c", 'exec "$@" >' + os.devnull, "-", *COMMAND, "export", "s"], rig.environment
            )
            peak = max(export.peak_mb.values())
            targets.check("`export` streams", f"{peak} MB, {export.wall_s:.0f} s", peak <= MAX_MB)
    return usage


def first_call(targets: Targets) -> None:
    for jobs in (2700, 27_000_000):
        with fresh_rig() as rig:
            rig.workers()
            path, started = direct_sweep(rig, jobs), time.time()
            rig.start("enqueue", path)
            took = wait_until(rig.provider.first_call_at) - started
        targets.check(f"first call of {jobs:,} jobs within 2 s", f"{took:.2f} s", took <= 2)


def run_example() -> None:
    with fresh_rig() as rig:
        rig.provider.configure(latency_s=LATENCY_S)
        spec = yaml.safe_load((ROOT / "examples/270k.yaml").read_text())
        spec["accounts"]["server"]["base_url"] = rig.provider.url
        report("270k", rig, measure_command(rig, "run", rig.sweep(**spec)), 270_000)
        print(rig.query("select count(*) as programs from program_runs where status = 'ok'")[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["first-call", "27000", "270000", "2700000", "example"])
    parts, targets = parser.parse_args().parts, Targets()
    if "first-call" in parts:
        first_call(targets)
    usages = {int(part): run_direct(targets, int(part)) for part in parts if part.isdigit()}
    if usages:
        most = max(mb for usage in usages.values() for mb in usage.peak_mb.values())
        targets.check(f"each process within {MAX_MB} MB", f"{most} MB", most <= MAX_MB)
    if {27_000, 2_700_000} <= usages.keys():
        for name, small in usages[27_000].peak_mb.items():
            large = usages[2_700_000].peak_mb[name]
            targets.check(f"{name}'s memory the same within 20%", f"{small} and {large} MB", large <= 1.2 * small)
    if {270_000, 2_700_000} <= usages.keys():
        ratio = usages[2_700_000].wall_s / usages[270_000].wall_s
        targets.check("ten times the jobs in at most 12 times as long", f"{ratio:.1f} times", ratio <= 12)
    if "example" in parts:
        run_example()
    targets.exit()


if __name__ == "__main__":
    main()
