"""Sweeps run calmly, and again under seeded faults. The provider's log and the tables are then compared."""

import random
import threading
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass

import psycopg
import redis

from orchestrator.dispatch.playground import TINY_PROMPT
from orchestrator.dispatch.status import sweep_statuses
from orchestrator.errors import UnreachableError
from orchestrator.store.database import connect
from tests.engine.chaos_faults import LATENCY_S, Faults
from tests.engine.rig import key_of, rig_with_own_services
from tests.standin import StandIn, prompt_digest
from tests.standin.streams import THOUGHT, thinking_tokens

SECONDS_A_FAULT = 2.5
QUIET_S = 30
CRASHED = """select messages -> 0 ->> 'content' as prompt, crashes from jobs j join prompts p on p.id = j.prompt
             where crashes > 0"""
RESULTS = """select hashtextextended(concat_ws('|', dataset, sample_id, outcome, extracted, response), 0) as digest
             from jobs j join samples s on s.id = j.sample join replies r on r.job = j.id"""
THINKING = """select messages -> 0 ->> 'content' as prompt, length(reasoning) as characters
              from jobs j join prompts p on p.id = j.prompt join replies r on r.job = j.id
              where reasoning is not null"""


@dataclass
class Outcome:
    jobs: int
    faults: Counter
    stored: int
    failed: int
    differing: int
    repeated_calls: int
    allowed_repeats: int  # what can have been in flight or uncommitted at the crashes
    unexplained_repeats: int  # of jobs that no dead, frozen or interrupted worker held
    counters_agree: bool
    statuses_checked: int
    unexplained_stalls: int
    cut_streams: int
    batch_replies: int
    long_streams: int
    long_streams_not_whole: int

    def broken_promises(self):
        promises = {
            "every job is stored once": self.stored == self.jobs and not self.failed,
            "the results equal a calm run's": not self.differing,
            "long thinking is stored whole": not self.long_streams_not_whole,
            "only a crashed worker's calls are repeated": not self.unexplained_repeats,
            "only those in flight or uncommitted": self.repeated_calls <= self.allowed_repeats,
            "the progress counters equal the jobs": self.counters_agree,
            "a sweep that stands still says why": self.statuses_checked and not self.unexplained_stalls,
        }
        return [promise for promise, kept in promises.items() if not kept]


class StallWatch(threading.Thread):
    """Each second: a job of each sweep has ended within 30 s by our own count, or its status names the cause."""

    def __init__(self, database_url):
        super().__init__(daemon=True)
        self.checked = self.unexplained = 0
        self.ended = threading.Event()
        self._database_url, self._moved_at = database_url, {}

    def run(self):
        while not self.ended.wait(1):
            with suppress(psycopg.OperationalError, UnreachableError), connect(self._database_url) as db:
                for status in sweep_statuses(db):
                    self._check(status)

    def _check(self, status):
        now = time.monotonic()
        moved_at = self._moved_at.setdefault((status.name, status.done, status.failed), now)
        kinds = {wait.kind for wait in status.waits}
        if status.state != "finished":
            self.checked += 1
            if "stalled" in kinds or (now - moved_at > QUIET_S and not kinds):
                self.unexplained += 1
                print(f"Unexplained, {now - moved_at:.0f} s after a job ended: {status}", flush=True)


def run_chaos(folder, jobs, faults, seed):
    """Most jobs are in the sweep `s`. One sweep is enqueued again and again, and a few go through the batch API."""
    deck = [kind for _ in range(-(-faults // len(Faults.KINDS))) for kind in Faults.KINDS][:faults]
    random.Random(seed).shuffle(deck)
    batch_sweeps = [f"batched-{number}" for number in range(deck.count(Faults.lose_a_batchs_reply))]
    sizes = {"edited": max(200, jobs // 200)} | dict.fromkeys(batch_sweeps, max(50, jobs // 500))
    sizes["s"] = jobs - sum(sizes.values())
    calm = _run_calmly(folder / "calm", sizes)

    (folder / "stormy").mkdir()
    with StandIn(log="light") as provider, rig_with_own_services(folder / "stormy", provider) as rig:
        provider.configure(latency_s=LATENCY_S, fault_rate=0.005, seed=seed, cut_every=200)
        _write_questions(rig, sizes)
        trouble, watch = Faults(rig, jobs, seed, batch_sweeps), StallWatch(rig.database_url)
        trouble.pace(jobs, 10 * faults * SECONDS_A_FAULT)
        watch.start()
        for name in ("s", "edited"):
            rig.enqueue(trouble.sweep(name))
        dealt = _deal(deck, trouble)
        while trouble.batch_sweeps:
            trouble.start_a_batch_sweep()
        trouble.pace(jobs, 10)
        statuses = [rig.finish(name, timeout_s=240 + faults * 10) for name in sizes]
        watch.ended.set()
        for thread in (watch, *trouble.timers):
            thread.join()
        stormy = Counter(row["digest"] for row in rig.query(RESULTS))
        (counted,) = rig.query("select count(*) filter (where state = 'done') as done, count(*) as total from jobs")
        batch_replies = sum(row["replies"] for row in rig.query("select replies from provider_batches"))
        assert "Traceback" not in rig.log.read_text(), rig.log.read_text()
        bought = Counter(call.digest for call in rig.answered())
        del bought[prompt_digest(TINY_PROMPT[0]["content"])]  # it only asks whether the provider is up
        repeated = bought - Counter(set(bought))
        crashes = Counter({prompt_digest(row["prompt"]): row["crashes"] for row in rig.query(CRASHED)})
        cut_streams = provider.count(0, key=key_of("b"))
        is_whole = [row["characters"] == len(THOUGHT) * thinking_tokens(row["prompt"]) for row in rig.query(THINKING)]
    return Outcome(
        jobs=jobs,
        faults=dealt,
        stored=stormy.total(),
        failed=sum(status.failed for status in statuses),
        differing=(calm - stormy).total(),
        repeated_calls=repeated.total(),
        allowed_repeats=trouble.calls_at_risk,
        unexplained_repeats=(repeated - crashes - trouble.given_up).total(),
        counters_agree=counted == {name: sum(getattr(status, name) for status in statuses) for name in counted},
        statuses_checked=watch.checked,
        unexplained_stalls=watch.unexplained,
        cut_streams=cut_streams,
        batch_replies=batch_replies,
        long_streams=len(is_whole),
        long_streams_not_whole=is_whole.count(False),
    )


def _write_questions(rig, sizes):
    for name, jobs in sizes.items():
        rig.questions(jobs, name=f"{name}.jsonl", padding=f"Of {name}. ")


def _run_calmly(folder, sizes):
    folder.mkdir()
    with StandIn(log="off") as provider, rig_with_own_services(folder, provider) as rig:
        _write_questions(rig, sizes)
        account = rig.account(limits={"concurrency": 256})
        rig.command("run", rig.sweep(accounts={"a": account}, datasets=[f"{name}.jsonl" for name in sizes]))
        return Counter(row["digest"] for row in rig.query(RESULTS))


def _deal(deck, trouble):
    dealt = Counter()
    for turn, kind in enumerate(deck):
        time.sleep(trouble.dice.uniform(0.5, 1.5))
        left = trouble.rig.wait_for(bool).unreplied
        if not left:
            break
        with suppress(psycopg.OperationalError, UnreachableError, redis.ConnectionError):
            slow = kind is Faults.kill_an_enqueue
            trouble.pace(left, (len(deck) - turn + 2) * SECONDS_A_FAULT * (3 if slow else 1))
            kind(trouble)
            dealt[kind.__name__] += 1
    return dealt
