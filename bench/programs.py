"""Short programs a second through the sandbox service, against a `docker run` for each.

    python -m bench.programs [--json]

Every result is checked. Exits 1 if Docker's figures miss a target.
"""

import argparse
import asyncio
import json
import os
import statistics
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import aiohttp

from tests.images import why_no_docker
from tests.sandbox.service import TOKEN, built_base_image, running_service

TARGET_RATE = 150
TARGET_RATIO = 50
OPEN_REQUESTS = 16  # as a worker has
ENDLESS_PROGRAMS = 8
DOCKER_RUNS = 20
CORES = os.cpu_count() or 1

# Each gives 2 * n.
PLAIN = "eggs = {n} + 7\nsold = eggs - 3 - 4\nanswer = sold * 2"
NUMPY = "import numpy as np\nanswer = np.array([{n}, {n}]).sum()"
SYMPY = "from sympy import Eq, Symbol, solve\nx = Symbol('x')\nanswer = solve(Eq(x / 2, {n}))"
ENDLESS = "while True: pass"


async def post(session: aiohttp.ClientSession, program: str) -> dict:
    while True:
        async with session.post("/run", json={"program": program}) as response:
            if response.status != 429:
                response.raise_for_status()
                return await response.json()
        await asyncio.sleep(0.05)


async def measure(session: aiohttp.ClientSession, template: str, count: int) -> dict[str, float]:
    numbers = iter(range(count))
    waits_ms = []

    async def send() -> None:
        for n in numbers:
            sent = time.perf_counter()
            outcome = await post(session, template.format(n=n))
            if outcome["result"] != str(2 * n):
                raise SystemExit(f"Program {n} gave {outcome}")
            waits_ms.append((time.perf_counter() - sent) * 1000)

    started = time.perf_counter()
    await asyncio.gather(*(send() for _ in range(OPEN_REQUESTS)))
    return {"per_s": count / (time.perf_counter() - started), "median_ms": statistics.median(waits_ms)}


async def measure_service(url: str) -> dict[str, dict[str, float]]:
    figures = {}
    async with aiohttp.ClientSession(url, headers={"Authorization": f"Bearer {TOKEN}"}) as session:
        for name, template, count in (("plain", PLAIN, 2000), ("NumPy", NUMPY, 500), ("SymPy", SYMPY, 200)):
            await measure(session, template, 50)  # the boxes start, and load the library
            figures[name] = await measure(session, template, count)
        endless = [asyncio.create_task(post(session, ENDLESS)) for _ in range(ENDLESS_PROGRAMS)]
        await measure(session, PLAIN, 200)  # the pool grows
        figures[f"plain, beside {ENDLESS_PROGRAMS} endless loops"] = await measure(session, PLAIN, 500)
        for task in endless:
            task.cancel()
    return figures


def docker_runs_per_s(image: str) -> float:
    """As many at once as there are cores, so that both sides have the whole machine."""

    def run(n: int) -> None:
        command = ["docker", "run", "--rm", "--network", "none", "--read-only", "--cap-drop", "ALL", image]
        printed = subprocess.check_output([*command, "python3", "-c", PLAIN.format(n=n) + "\nprint(answer)"])
        if int(printed) != 2 * n:
            raise SystemExit(f"Program {n} printed {printed!r}")

    run(0)
    started = time.perf_counter()
    with ThreadPoolExecutor(CORES) as threads:
        list(threads.map(run, range(DOCKER_RUNS)))
    return DOCKER_RUNS / (time.perf_counter() - started)


def main() -> int:
    parser = argparse.ArgumentParser(description="Measure the sandbox's programs a second.")
    parser.add_argument("--json", action="store_true")
    as_json = parser.parse_args().json
    no_docker = why_no_docker()
    baseline = None if no_docker else docker_runs_per_s(built_base_image())
    figures = {}
    for backend in ("bubblewrap",) if no_docker else ("docker", "bubblewrap"):
        with running_service(backend) as service:
            figures[backend] = asyncio.run(measure_service(service.url))

    if baseline is None:
        met, verdict = True, f"The targets were not checked: {no_docker}."
    else:
        rate = figures["docker"]["plain"]["per_s"]
        met = rate >= TARGET_RATE and rate >= TARGET_RATIO * baseline
        verdict = (
            f"Docker: {rate:.0f} a second (target {TARGET_RATE}), {rate / baseline:.0f} times the {baseline:.1f} "
            f"of a `docker run` for each (target {TARGET_RATIO}): {'met' if met else 'MISSED'}."
        )
    if as_json:
        print(json.dumps({"cores": CORES, "docker_run_per_s": baseline, **figures}))
    else:
        print(f"Programs through the sandbox, {OPEN_REQUESTS} requests open, on {CORES} cores")
        for backend, kinds in figures.items():
            for kind, figure in kinds.items():
                print(f"  {backend:<11}{kind:<32}{figure['per_s']:6.0f} a second{figure['median_ms']:7.0f} ms median")
    print(verdict, file=sys.stderr if as_json else sys.stdout)
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
