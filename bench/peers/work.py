"""What the peers' scripts share. They run in their own environments, so this uses the standard library alone."""

import argparse
import json
from pathlib import Path

MODEL = "stand-in"
MAX_TOKENS = 64
LAST_WORD = r"(\S+)\s*$"


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser()
    parser.add_argument("work_file", type=Path)
    parser.add_argument("base_url")
    parser.add_argument("scratch_dir", type=Path)
    parser.add_argument("in_flight", type=int)
    parser.add_argument("--cache", action="store_true", help="lm-eval: keep the cache that lets it resume")
    parser.add_argument("--stream", action="store_true", help="Inspect: ask for streams")
    return parser.parse_args()


def report(jobs: int, correct: int) -> None:
    print(json.dumps({"jobs": jobs, "correct": correct}))
