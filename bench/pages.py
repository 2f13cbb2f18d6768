"""How soon each results page opens in Chromium, on a sweep of 270,000 jobs.

    python -m bench.pages [--runs 3] [--home FOLDER] [--only large|long]

The sweep has the shape of examples/270k.yaml, and is written straight into the tables. "First" is the time from
navigation until the page's first table, chart or list of samples is drawn; "whole" until its last. Each is the median
of the runs, in a browser that has been to the home page. The server keeps no result from one visit to the next.

A second sweep has 600 replies of 5,000 to 30,000 tokens, on which `bundle`, `export`, `report` and the pages are timed.
"""

import argparse
import statistics
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

from bench.measure import Targets
from bench.stored_sweeps import LARGE, LONG, fill
from tests.standin import StandIn
from tests.web.serving import CHROMIUM, Server

PAGES = (
    "findings",
    "accuracy",
    "compare",
    "robustness",
    "errors",
    "format",
    "cost",
    "samples",
    "samples?model=a&k=6&page=50",
)
GRIDS = (
    "explore",
    "explore?only=disagree&k=4-8",
    "explore?search=k7-123",
    "explore?search=e",
    "explore?search=in+no+reply",
)
GRID_TARGET_S = 1.0
LONG_PAGES = ("findings", "samples", "explore")
PAGE_TARGET_S = 1.0
TIMES_BUNDLE = {"export": 3, "report": 8}
FIRST = "document.querySelector('.section .card, .finding, .empty, .job, .explorer')"
WHOLE = "!document.querySelector('.waiting')"


def visit(page, path):
    page.goto("about:blank")
    started = time.perf_counter()
    page.goto(path, wait_until="commit")
    times = []
    for condition in (FIRST, WHOLE):
        page.wait_for_function(f"() => {condition}", polling=20, timeout=120_000)
        times.append(time.perf_counter() - started)
    if page.locator(".notice.bad").count():
        raise SystemExit(f"{path}: {page.locator('.notice.bad').first.inner_text()}")
    return times


def timed(work, runs):
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def visited(page, name, path, runs):
    first, whole = map(
        statistics.median, zip(*(visit(page, f"/results/{name}/{path}") for _ in range(runs)), strict=True)
    )
    print(f"{path:30} {first:9.2f} {whole:9.2f}", flush=True)
    return first


def measure_large(server, page, runs, targets):
    print(f"{server.api.get(f'/sweeps/{LARGE}').json()['done']:,} jobs")
    for path in (*PAGES, *GRIDS):
        first = visited(page, LARGE, path, runs)
        if path in GRIDS:
            targets.check(f"{path} within {GRID_TARGET_S:g} s", f"{first:.2f} s", first <= GRID_TARGET_S)


def measure_long(server, page, runs, targets):
    def command_s(name, file):
        return timed(lambda: server.command(name, LONG, "-o", file).check_returncode(), runs)

    print("600 long replies")
    bundle_s = command_s("bundle", "long.zip")
    for name, file in (("export", "long.jsonl"), ("report", "long.html")):
        seconds, most = command_s(name, file), TIMES_BUNDLE[name]
        figure = f"{seconds:.1f} s, against {bundle_s:.1f} s"
        targets.check(f"{name} within {most} times bundle", figure, seconds <= most * bundle_s)
    times = {"GET jobs": timed(lambda: server.api.get(f"/sweeps/{LONG}/jobs").raise_for_status(), runs)}
    times |= {path: visited(page, LONG, path, runs) for path in LONG_PAGES}
    for what, seconds in times.items():
        targets.check(f"{what} within {PAGE_TARGET_S:g} s", f"{seconds:.2f} s", seconds <= PAGE_TARGET_S)


def measure(home, arguments, targets):
    fill(home, [arguments.only] if arguments.only else [LARGE, LONG])
    with StandIn() as provider, Server(home, provider) as server, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page(base_url=server.url)
        page.goto(f"/sign-in?token={server.token}")
        print(f"{'page':30} {'first, s':>9} {'whole, s':>9}")
        for name, measure_one in ((LARGE, measure_large), (LONG, measure_long)):
            if arguments.only in (None, name):
                measure_one(server, page, arguments.runs, targets)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--home", type=Path, help="keep the database here, and use it again")
    parser.add_argument("--only", choices=[LARGE, LONG], help="time one of the two sweeps")
    arguments, targets = parser.parse_args(), Targets()
    with tempfile.TemporaryDirectory(prefix="infersweep-bench-") as scratch:
        home = (arguments.home or Path(scratch)).absolute()
        home.mkdir(exist_ok=True)
        measure(home, arguments, targets)
    targets.exit()


if __name__ == "__main__":
    main()
