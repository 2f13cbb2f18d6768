"""A large sweep under seeded faults of every kind, compared with a calm run of it."""

import argparse
import tempfile
from pathlib import Path

from bench.measure import Targets
from tests.engine.chaos import run_chaos

MIN_FAULTS = 50


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=100_000)
    parser.add_argument("--faults", type=int, default=60)
    parser.add_argument("--seed", type=int, default=1)
    options, targets = parser.parse_args(), Targets()
    with tempfile.TemporaryDirectory(prefix="infersweep-bench-") as folder:
        outcome = run_chaos(Path(folder), options.jobs, options.faults, options.seed)
    print(outcome)
    dealt, broken = outcome.faults.total(), outcome.broken_promises()
    targets.check(f"at least {MIN_FAULTS} faults", str(dealt), dealt >= MIN_FAULTS)
    targets.check("promises kept", "; ".join(f"broken: {promise}" for promise in broken) or "all", not broken)
    targets.exit()


if __name__ == "__main__":
    main()
