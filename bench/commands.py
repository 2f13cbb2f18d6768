"""The seconds that each command, route and Python function takes to read a small, a large and a long-winded sweep.

Commands start a process each. Functions and routes are called once beforehand, so that imports do not count.
"""

import argparse
import os
import tempfile
import time
from collections import deque
from functools import partial
from pathlib import Path
from unittest.mock import patch

from bench.measure import Targets
from bench.stored_sweeps import LARGE, LONG, SMALL, fill
from orchestrator import api
from tests.standin import StandIn
from tests.web.serving import Server

SWEEPS = (SMALL, LARGE, LONG)
COMMANDS = (
    *(f"{verb} NAME" for verb in ("status", "results", "horizon", "leaderboard", "compare", "diagnose", "trend")),
    *(f"report NAME -o out.{suffix}" for suffix in ("html", "md")),
    *(f"export NAME -o out.{suffix}" for suffix in ("jsonl", "parquet")),
)
ROUTES = (
    *("/sweeps", "/sweeps/NAME", "/leaderboard?sweep=NAME"),
    *(
        f"/sweeps/NAME/{part}"
        for part in (
            *("results", "horizons", "findings", "sections", "sections/errors", "comparison", "jobs", "grid"),
            *("charts/horizon/0", "corrections", "export", "report"),
        )
    ),
)
FUNCTIONS = {
    **{each.__name__: each for each in (api.status, api.results, api.findings, api.horizons, api.leaderboard)},
    **{each.__name__: each for each in (api.compare, api.charts)},
    "rows": lambda name: deque(api.rows(name), maxlen=0),
}
MOST_S = {SMALL: 5, LARGE: 10, LONG: 10}
MOST_S_FOR_EVERY_REPLY = {"export": 30, "rescore": 30, "rows": 30, "diagnose": 60}  # their time grows with the text


def run_command(server, command, name):
    done = server.command(*command.replace("NAME", name).split())
    if done.returncode:
        raise SystemExit(f"{command}, on {name}: {done.stderr}")


def get(server, route, name):
    server.api.get(route.replace("NAME", name)).raise_for_status()


def measure(server, wanted, targets):
    readers = {command: partial(run_command, server, command) for command in COMMANDS}
    readers |= {f"GET {route}": partial(get, server, route) for route in ROUTES}
    readers |= {f"api.{name}": function for name, function in FUNCTIONS.items()}
    readers["rescore NAME"] = partial(run_command, server, "rescore NAME")  # last, since it changes made-up scores
    too_slow = []
    print(f"{'':40}", *(f"{name:>7}" for name in SWEEPS))
    for what, read in readers.items():
        if wanted not in what:
            continue
        read(SMALL)
        print(f"{what:40}", end="")
        for name in SWEEPS:
            started = time.perf_counter()
            read(name)
            seconds = time.perf_counter() - started
            print(f" {seconds:7.2f}", end="", flush=True)
            most_s = next((most for word, most in MOST_S_FOR_EVERY_REPLY.items() if word in what), MOST_S[name])
            if seconds > most_s:
                too_slow.append(f"{what} on {name}")
        print()
    targets.check("each within its bound", "; ".join(too_slow) or "all", not too_slow)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home", type=Path, help="keep the database here, and use it again")
    parser.add_argument("--only", default="", help="time those whose name holds this text")
    arguments, targets = parser.parse_args(), Targets()
    with tempfile.TemporaryDirectory(prefix="infersweep-bench-") as scratch:
        home = (arguments.home or Path(scratch)).absolute()
        home.mkdir(exist_ok=True)
        fill(home, SWEEPS)
        with StandIn() as provider, Server(home, provider) as server, patch.dict(os.environ, INFERSWEEP_HOME=str(home)):
            measure(server, arguments.only, targets)
    targets.exit()


if __name__ == "__main__":
    main()
