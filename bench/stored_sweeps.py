"""The sweeps that pages and commands are timed on. They are written straight into the tables."""

import itertools
import json
import os
import random
from unittest.mock import patch

from orchestrator.embedded.services import open_services
from orchestrator.store.control import sweep_names
from orchestrator.store.database import connect
from orchestrator.store.enqueue import enqueue
from orchestrator.sweeps.loading import load_sweep
from tests.analysis.sweeps import RELATIONS, Item, Job, store

SMALL = "small"  # 540 jobs
LARGE = "large"  # 270,000 jobs, in the shape of examples/270k.yaml
LONG = "long"  # 600 replies of 5,000 to 30,000 tokens


def jobs(samples_of_each_k):
    draw = random.Random(1)
    for k, number in itertools.product(range(2, 11), range(samples_of_each_k)):
        item = Item(f"k{k}-{number}", "stories", k, draw.choice(RELATIONS))
        for model, strategy, repeat in itertools.product("abcd", ("direct", "cot", "pot"), range(5)):
            right = draw.random() < 1.05 - 0.07 * k
            yield Job(
                item,
                "exact" if right else "wrong",
                model,
                strategy,
                repeat,
                extracted=item.expected if right else "wife",
                latency_ms=draw.lognormvariate(6.5, 0.6),
                input_tokens=draw.randrange(200, 400),
                output_tokens=draw.randrange(5, 300),
                sbert=draw.random() if strategy == "direct" else None,
            )


def store_long_replies(db, home):
    """The step checker's worst case: every sentence is a step, and hardly two are worded alike."""
    account = {"provider": "ollama", "base_url": "http://provider.invalid/v1", "models": ["a", "b"]}
    selection = {"source": "lineage", "k": [4, 8, 16, 32, 64], "limit": 60}
    spec = {"name": LONG, "accounts": {"desk": account}, "models": ["a", "b"], "datasets": [selection]}
    (home / "long.yaml").write_text(json.dumps(spec | {"strategies": ["cot"]}))
    enqueue(db, load_sweep(home / "long.yaml", None))
    draw = random.Random(1)
    query = """select j.id, s.k, s.expected, t.detail from jobs j join samples s on s.id = j.sample
               join sample_texts t on t.sample = s.id join sweeps w on w.id = j.sweep_id where w.name = %s"""
    for job in db.execute(query, [LONG]).fetchall():
        tokens, is_right = draw.randrange(5_000, 30_000), draw.random() < 1 - job["k"] / 80
        facts = draw.choices(job["detail"]["facts"], k=tokens // 9)
        sentences = (f"So {b} is {a}'s {term}, by line {draw.randrange(10**6)}." for a, term, b in facts)
        reasoning = " ".join(sentences)[: 4 * tokens]
        answer = job["expected"] if is_right else "wife"
        db.execute(
            """update jobs set state = 'done', outcome = %s, extracted = %s, output_tokens = %s, latency_ms = %s,
                               input_tokens = (select length(messages::text) / 4 from prompts where id = prompt),
                               account = 'desk', provider_model = model where id = %s""",
            ["exact" if is_right else "wrong", answer, tokens, tokens * 10, job["id"]],
        )
        reply = [job["id"], reasoning, f"Final answer: {answer}"]
        db.execute("insert into replies (job, reasoning, response) values (%s, %s, %s)", reply)


def fill(home, names):
    """Stores those of the sweeps that this home lacks."""
    with patch.dict(os.environ, INFERSWEEP_HOME=str(home)), open_services() as services:
        if not services.embedded:
            raise SystemExit("Unset INFERSWEEP_DATABASE_URL: this writes made-up sweeps.")
        with connect(services.database_url) as db:
            for name in sorted(set(names) - set(sweep_names(db))):
                if name == LONG:
                    store_long_replies(db, home)
                else:
                    store(db, list(jobs(500 if name == LARGE else 1)), name)
            db.execute("vacuum analyze")
