"""The kinds of fault that a chaos run deals."""

import random
import signal
import threading
import time
from collections import Counter
from functools import partial

from orchestrator.dispatch.queues import LIMITS_RESTORED_KEY, Queues
from orchestrator.store import control
from orchestrator.store.accounts import store_accounts
from orchestrator.sweeps.accounts import AccountSpec
from tests.engine.rig import key_of, kill
from tests.standin import prompt_digest
from tests.support import wait_until

LATENCY_S = 0.1
WORKERS = 3  # and one more that is far away
FAR_TRIP_S = 0.17
CONCURRENCY = 16  # of each of two accounts, for every 20,000 jobs
MOST_CONCURRENCY = 256
FROZEN_S = 14  # long enough to be given up for dead
LONG_THINKING = {"thinks": True, "latency_s": 3}
LONG_THINKING_S = 12  # so that the next few faults fall on those streams
# A worker that dies takes with it its calls in flight, and the replies of the second for which it goes on calling while
# a commit is under way. For the far one that is a little longer.
UNCOMMITTED_S = 1.1
HELD = """select messages -> 0 ->> 'content' as prompt from job_groups g, unnest(g.jobs) as held (id)
          join jobs j using (id) join prompts p on p.id = j.prompt where g.worker like %s"""


class Faults:
    """Account a makes plain calls, b streams, and c uses the batch API."""

    def __init__(self, rig, jobs, seed, batch_sweeps):
        self.rig, self.dice, self.batch_sweeps = rig, random.Random(seed), list(batch_sweeps)
        self.limits = {"concurrency": min(CONCURRENCY * max(1, jobs // 20_000), MOST_CONCURRENCY)}
        self.accounts = {name: rig.account(name, limits=self.limits, stream=name == "b") for name in "ab"}
        self.workers = rig.workers(WORKERS)
        self.relay = rig.relay(FAR_TRIP_S)
        rig.workers(behind=self.relay)
        self.calls_at_risk = 0
        self.given_up = Counter()  # prompts held by a worker at its second Ctrl-C
        self.timers = []

    def pace(self, jobs, seconds):
        """So that the sweep outlasts its faults, however long they take on this machine."""
        self.limits["rpm"] = max(60, round(jobs / len(self.accounts) / seconds * 60))
        store_accounts(self.rig.db, {name: AccountSpec(**account) for name, account in self.accounts.items()})

    def sweep(self, name, **fields):
        accounts = {name: account | {"limits": dict(self.limits)} for name, account in self.accounts.items()}
        return self.rig.sweep(name=name, datasets=[f"{name}.jsonl"], **{"accounts": accounts} | fields)

    def kill_a_worker(self):
        kill(self._take_a_worker())
        self._note_a_crash()

    def freeze_a_worker(self):
        worker = self._take_a_worker()
        worker.send_signal(signal.SIGSTOP)
        self._note_a_crash()
        self._later(FROZEN_S, worker.send_signal, signal.SIGCONT)
        self._later(FROZEN_S + 3, worker.terminate)

    def drain_a_worker(self):
        self._take_a_worker().terminate()

    def interrupt_a_worker_twice(self):
        worker = self._take_a_worker()
        self._note_a_crash()
        held = set()
        for _ in range(2):
            worker.send_signal(signal.SIGSTOP)
            try:
                held |= {prompt_digest(row["prompt"]) for row in self.rig.query(HELD, f"%-{worker.pid}-%")}
            finally:
                worker.send_signal(signal.SIGINT)
                worker.send_signal(signal.SIGCONT)
            time.sleep(0.03)
        while worker.poll() is None:  # a claim that was under way may commit after the signal
            held |= {prompt_digest(row["prompt"]) for row in self.rig.query(HELD, f"%-{worker.pid}-%")}
            time.sleep(0.005)
        self.given_up.update(held)

    def cut_the_far_workers_connections(self):
        self._note_a_crash()
        self.relay.cut()

    def silence_the_far_workers_network(self):
        self._note_a_crash(1 + 4 * FAR_TRIP_S)
        self.relay.go_silent()
        self._later(FROZEN_S, self.relay.come_back)

    def kill_an_enqueue(self):
        """Another seed changes only the order of the jobs, but has each of them adopted anew."""
        path = self.sweep("edited", seed=self.dice.randrange(10**9))
        process = self.rig.start("enqueue", path)
        wait_until(lambda: process.poll() is not None or self.rig.query("select from sweeps where not enqueued"))
        kill(process)
        self.rig.enqueue(path)

    def flush_redis(self):
        self.rig.redis.flushall()

    def restart_redis(self):
        self.rig.restart("redis")

    def restart_postgres(self):
        self.rig.restart("postgres")

    def step_the_clocks(self):
        """As Redis and the table of workers would see it."""
        seconds = self.dice.choice([-3600, 3600])
        self.rig.redis.hincrbyfloat(LIMITS_RESTORED_KEY, ":offset", seconds)
        self.rig.query("update workers set seen_at = seen_at - make_interval(secs => %s)", seconds)

    def deliver_messages_again(self):
        queues = Queues(self.rig.redis)
        for _ in range(10):
            queues.publish((row["queue"], row["id"]) for row in self.rig.query("select id, queue from job_groups"))
            time.sleep(0.1)

    def lose_a_quota(self):
        self._for_a_while(quota=(0, None))

    def take_a_provider_down(self):
        self._for_a_while(down=(True, False))

    def answer_only_429(self):
        self._for_a_while(replies=({"": {"status": 429, "body": {"error": {"message": "Slow down."}}}}, {}))

    def lose_a_batchs_reply(self):
        step = self.dice.choice(["upload", "create", "poll", "download"])
        self.rig.provider.configure(key_of("c"), batch_faults={step: ["drop after"]})
        self.start_a_batch_sweep()

    def stream_long_thinking(self):
        self.rig.provider.configure(key_of("b"), **LONG_THINKING)
        self._later(
            LONG_THINKING_S, partial(self.rig.provider.configure, key_of("b"), thinks=False, latency_s=LATENCY_S)
        )

    KINDS = (
        *(kill_a_worker, freeze_a_worker, drain_a_worker, interrupt_a_worker_twice, kill_an_enqueue),
        *(cut_the_far_workers_connections, silence_the_far_workers_network),
        *(flush_redis, restart_redis, restart_postgres, step_the_clocks, deliver_messages_again),
        *(lose_a_quota, take_a_provider_down, answer_only_429, lose_a_batchs_reply, stream_long_thinking),
    )

    def start_a_batch_sweep(self):
        # An account for each dialect: pointing one elsewhere would rightly block the sweeps that still use it.
        provider = self.dice.choice(["openai", "anthropic"])
        account = self.rig.account("c", batch=True, provider=provider)
        self.rig.enqueue(self.sweep(self.batch_sweeps[-1], accounts={f"c-{provider}": account}))
        self.batch_sweeps.pop()

    def _note_a_crash(self, further_s=0):
        each_account = self.limits["concurrency"] + self.limits["rpm"] / 60 * (UNCOMMITTED_S + further_s)
        self.calls_at_risk += round(len(self.accounts) * each_account)

    def _for_a_while(self, **settings):
        key = key_of(self.dice.choice("ab"))
        for step in (0, 1):
            self.rig.provider.configure(key, **{name: values[step] for name, values in settings.items()})
            time.sleep(1.5 if step == 0 else 0.5)
        control.resume(self.rig.db, "s")

    def _take_a_worker(self):
        self.workers += self.rig.workers(1)
        return self.workers.pop(self.dice.randrange(WORKERS))

    def _later(self, delay_s, action, *arguments):
        self.timers.append(threading.Timer(delay_s, action, arguments))
        self.timers[-1].start()
