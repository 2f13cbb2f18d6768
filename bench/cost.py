"""The marginal CPU of a job: the same work through us and through each peer.

Each is run at two sizes, and the difference in CPU is divided by the difference in jobs, so start-up does not count.
A shared machine's speed drifts, so they take turns for several rounds, and the medians are compared.
`streams` is the CPU of a token in long streams.
"""

import argparse
import json
import random
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median

import psycopg
from psycopg.conninfo import make_conninfo

from bench.measure import Targets, Usage, fresh_rig, measure_command, measure_process
from bench.peers import runs
from bench.peers.work import MAX_TOKENS, MODEL
from bench.streams import measure_streams
from tests.engine.rig import Rig
from tests.standin import TERMS
from tests.support import ROOT

LATENCY_S = 0.2
PROMPT_CHARACTERS = 600
SIZES = {"inspect": (600, 2100)}
USUAL_SIZES = (3000, 33_000)
# High enough not to slow anything, but every call is still counted against each of them.
LIMITS = {"concurrency": runs.IN_FLIGHT, "rpm": 10**6, "tpm": 10**9, "rpd": 10**8}
LONG_REPLY = ("Her sister's son is Bob's cousin. " * 30)[:786] + "\nAnswer: uncle"  # 200 of the stand-in's tokens


@dataclass(frozen=True)
class Ours:
    """One way to run the work through infersweep."""

    account: Mapping[str, object] = field(default_factory=dict)
    reply: str | None = None  # by default, an answer of about four tokens
    max_tokens: int = MAX_TOKENS
    checkout: Path = ROOT


OURS = {
    "infersweep": Ours(),
    "streamed": Ours({"stream": True}),
    "long": Ours(reply=LONG_REPLY, max_tokens=256),
    "long-streamed": Ours({"stream": True}, LONG_REPLY, 256),
}


def write_work(path: Path, jobs: int) -> Path:
    dice = random.Random(1)
    with path.open("w") as file:
        for number in range(jobs):
            story = " ".join(f"Person{dice.randrange(10**4)} met her {dice.choice(TERMS)}." for _ in range(30))
            question = f"{number}: {story}"[: PROMPT_CHARACTERS - 30] + ". How is Ann related to Bob?"
            print(json.dumps({"question": question, "answer": dice.choice(TERMS)}), file=file)
    return path


def run_once(who: str, ours: Ours | None, jobs: int) -> tuple[Usage, int]:
    """Also how many answers it scored as right."""
    with fresh_rig() as rig:
        rig.provider.configure(latency_s=LATENCY_S)
        work = write_work(rig.folder / "questions.jsonl", jobs)
        if ours:
            usage, correct = _run_ours(rig, ours)
        else:
            usage = measure_process(runs.command(who, work, rig.provider.url, rig.folder))
            correct = json.loads(usage.printed.splitlines()[-1])["correct"]
        if rig.provider.count() != jobs:
            raise RuntimeError(f"{who} made {rig.provider.count()} calls for {jobs} jobs")
        return usage, correct


def _run_ours(rig: Rig, ours: Ours) -> tuple[Usage, int]:
    rig.provider.configure(reply=ours.reply)
    (rig.folder / "bare.j2").write_text("{{ question }}")
    strategies = [{"name": "bare", "template": "bare.j2"}]
    # The stand-in's reply depends on the model's id.
    account = rig.account(limits=LIMITS, models={"m": MODEL}, **ours.account)
    params = {"temperature": 0, "max_tokens": ours.max_tokens}
    path = rig.sweep(accounts={"a": account}, strategies=strategies, params=params)
    # An empty database, in which a checkout makes the schema of its own version.
    rig.query("create database measured")
    url = rig.environment["INFERSWEEP_DATABASE_URL"] = make_conninfo(rig.database_url, dbname="measured")
    rig.environment["INFERSWEEP_REDIS_URL"] = rig.redis_url
    usage = measure_command(rig, "run", path, checkout=ours.checkout)
    with psycopg.connect(url) as db:
        ((correct,),) = db.execute("select correct from accuracy where all_k").fetchall()
    return usage, correct


def marginal_ms(who: str, ours: Ours | None, sizes: Sequence[int] | None) -> float:
    few, many = sizes or SIZES.get(who, USUAL_SIZES)
    (small, _), (large, correct) = run_once(who, ours, few), run_once(who, ours, many)
    parts = {name: (large.cpu_s[name] - small.cpu_s[name]) / (many - few) * 1000 for name in large.cpu_s}
    shares = ", ".join(f"{name} {ms:.3f}" for name, ms in parts.items())
    print(f"{who:14} {sum(parts.values()):6.2f} ms a job ({shares}); {many:,} jobs took {large.wall_s:.0f} s, ", end="")
    print(f"{correct:,} right, at most {max(large.peak_mb.values()):,} MB in a process", flush=True)
    return sum(parts.values())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    everyone = [*OURS, *runs.PEERS, "streams"]
    parser.add_argument("who", nargs="*", default=everyone)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--jobs", type=int, nargs=2, metavar=("FEW", "MANY"), help="the two sizes")
    parser.add_argument("--beside", type=Path, metavar="PATH", help="another checkout, whose cost ours must not pass")
    options, targets = parser.parse_args(), Targets()
    if unknown := set(options.who) - set(everyone):
        parser.error(f"{', '.join(sorted(unknown))}: choose from {', '.join(everyone)}")
    contenders = {who: OURS.get(who) for who in options.who if who != "streams"}
    if options.beside:
        if not (options.beside / "orchestrator/__main__.py").is_file():
            parser.error(f"{options.beside} is not a checkout of infersweep")
        contenders = {"beside": Ours(checkout=options.beside.resolve()), "infersweep": OURS["infersweep"]} | contenders
    rounds = [
        {who: marginal_ms(who, ours, options.jobs) for who, ours in contenders.items()} for _ in range(options.rounds)
    ]
    cost_ms = {who: median(each[who] for each in rounds) for who in contenders}
    if cost_ms:
        print("Medians:", ", ".join(f"{who} {ms:.2f} ms" for who, ms in cost_ms.items()))
    for peer, times_less in (("beside", 1), ("lm-eval", 1), ("lm-eval-cache", 3), ("inspect", 20)):
        if peer in cost_ms and "infersweep" in cost_ms:
            ratio = cost_ms[peer] / cost_ms["infersweep"]
            targets.check(f"{peer} costs at least {times_less} times ours", f"{ratio:.2f} times", ratio >= times_less)
    if "streams" in options.who:
        for obfuscated in (False, True):
            measure_streams(targets, obfuscated=obfuscated)
    targets.exit()


if __name__ == "__main__":
    main()
