"""Scripted replies for another tool to score, and the check that its log comes back with our verdicts."""

import json
import os
import random

from orchestrator import api

KS = (1, 2, 4, 8)
LIMIT = int(os.environ.get("ADAPTER_REPLIES", "48")) // len(KS)
OPTIONS = {"k": "1,2,4,8", "limit": LIMIT}


def scripted(rig):
    """Mostly right up to k = 2, and in forms that a plain match would misjudge. Returns our verdict on each."""
    rng, replies, verdicts = random.Random(0), {}, {}
    for sample in api.samples("ancestry", **OPTIONS):
        right = sample.expected
        other = next(name for name in sample.given["options"] if name != right)
        good = [
            f"Final answer: **{right}**",
            f"Not {other}. So {right} is the ancestor.",
            f"<think>{other}</think>{right}",
        ]
        bad = [f"Final answer: {other} or {right}", f"<think>{right}</think>{other}", f"Final answer: {other}"]
        replies[sample.question] = rng.choice(good if sample.k <= 2 else bad)
        verdicts[sample.sample_id] = api.score(sample, replies[sample.question]).correct
    (rig.folder / "replies.json").write_text(json.dumps(replies))
    return verdicts


def assert_comes_back(rig, log, verdicts):
    rig.command("import", log, "--name", "s")
    rows = rig.exported()
    assert {row["sample_id"]: (row["their_correct"], row["correct"]) for row in rows} == {
        name: (verdict, verdict) for name, verdict in verdicts.items()
    }
    assert {(row["dataset"], row["strategy"], row["k"]) for row in rows} == {("ancestry", "free", k) for k in KS}
    [horizon] = json.loads(rig.command("horizon", "s", "--json").stdout)["horizons"]
    assert 2 <= horizon["horizon"] <= 4 and horizon["threshold"] == 0.625
