"""Sweeps for the stack's tests, and ways to wait on them."""

import json
import time

from tests.support import wait_until

PATIENCE_S = 240


def account(**fields):
    usual = {"provider": "openai", "base_url": "http://provider:9000/v1", "key_env": "STAND_IN_KEY", "models": ["m"]}
    return usual | fields


def sweep(folder, name, samples, **fields):
    """Writes its questions into `folder`. No two prompts are alike, so the provider can tell a repeated call."""
    rows = ({"question": f"Who is guest {n} at {name}?", "answer": "uncle", "k": 2 + n % 2} for n in range(samples))
    (folder / f"{name}.jsonl").write_text("".join(f"{json.dumps(row)}\n" for row in rows))
    usual = {"accounts": {name: account()}, "models": ["m"], "datasets": [f"{name}.jsonl"], "metrics": ["rouge2"]}
    return {"name": name, **usual, **fields}


def eventually(condition):
    """Each look starts a process in a container, so there is a pause between them."""
    return wait_until(lambda: condition() or time.sleep(0.5), PATIENCE_S)


def progress(stack, name, column):
    return stack.value(f"select sum({column}) from sweep_progress where sweep = '{name}'")


def finish(stack, name):
    eventually(lambda: progress(stack, name, "unreplied + unjudged + unmeasured") == 0)
