"""The pure policy, against a small seeded world of accounts that work, crawl, answer only 429, or are parked."""

import random
from collections import Counter
from dataclasses import dataclass, field
from itertools import count

import pytest

from orchestrator.dispatch.policy import Policy
from orchestrator.dispatch.snapshot import (
    Hold,
    JobGroup,
    Lane,
    Park,
    RouteSnapshot,
    Snapshot,
    SweepSnapshot,
    Traffic,
    WorkerSnapshot,
)
from orchestrator.dispatch.status import status_of
from orchestrator.sweeps.accounts import Account, Limits

STEP_S = 0.5
HEALTHS = ("well", "well", "crawling", "shut_out", "parked", "no_worker")


@dataclass
class World:
    """A well account answers its concurrency each step. A crawling one waits for a limit, and answers once a minute."""

    dice: random.Random
    now: float = 0.0
    groups: list = field(default_factory=list)

    def __post_init__(self):
        dice, self.ids = self.dice, count(1)
        names = "abcd"[: dice.randint(1, 4)]
        self.accounts = {
            n: Account(provider="openai", limits=Limits(concurrency=dice.choice([1, 4, 32]))) for n in names
        }
        self.fallbacks = {name for name in names[1:] if dice.random() < 0.3}
        self.health = {name: dice.choice(HEALTHS) for name in names}
        lanes = [(sweep, model) for sweep in range(dice.randint(1, 2)) for model in "mn"[: dice.randint(1, 2)]]
        self.left = {lane: dice.choice([1, 3, 20, 90]) for lane in lanes}
        self.routes = {lane: dice.sample(names, dice.randint(1, len(names))) for lane in lanes}
        self.ended_at, self.made_at = dict.fromkeys(range(2), 0.0), {}

    def snapshot(self):
        sweeps = {}
        for (sweep, model), left in self.left.items():
            routes = [
                RouteSnapshot(sweep, model, name, model, name in self.fallbacks, False, None, False, None)
                for name in self.routes[sweep, model]
            ]
            shown = sweeps.setdefault(sweep, self._sweep(sweep))
            shown.lanes.append(Lane(sweep, model, left, 0, 100 - left, 0, 0, 0, 0.0, None, None, routes=routes))
        held = [group for group in self.groups if group.claimed]
        served = frozenset(name for name, health in self.health.items() if health != "no_worker")
        late = [b.id for b in held if self.health[b.account] != "well" and self.now - self.made_at[b.id] >= 2]
        calling = [group.sweep_id for group in held if self.health[group.account] == "well"]
        kinds = {"crawling": "limit", "shut_out": "shut_out"}
        return Snapshot(
            sweeps=sweeps,
            accounts=self.accounts,
            parks={(n, ""): Park(n, "", "down", "503", None, True) for n, h in self.health.items() if h == "parked"},
            workers=[WorkerSnapshot(served, None, None, None, calling=calling, late_groups=late)],
            traffic={b.account: Traffic(b.account, 1) for b in held if self.health[b.account] == "well"},
            used_today={},
            groups=[JobGroup(**{name: getattr(g, name) for name in JobGroup.__slots__}) for g in self.groups],
            holds={
                (name, model): Hold(name, model, kinds[health], 5.0, False)
                for name, health in self.health.items()
                for model in "mn"
                if health in kinds
            },
        )

    def carry_out(self, decision):
        recalled = {group.id for group in decision.recalls}
        self.groups = [group for group in self.groups if group.id not in recalled]
        for order in decision.orders:
            route, group = order.route, next(self.ids)
            where = (route.sweep_id, 1, route.model, route.account, route.model)
            self.groups.append(JobGroup(group, "call", route.account, *where, order.jobs, False, False, False, False))
            self.made_at[group] = self.now

    def work(self):
        """Returns the accounts that answered."""
        self.now += STEP_S
        slots = dict.fromkeys(self.accounts, 0)
        for name, health in self.health.items():
            if health == "well":
                slots[name] = self.accounts[name].concurrency
            elif health == "crawling" and self.now % 60 == 0:
                slots[name] = 1
        answered = set()
        for group in self.groups:
            group.claimed = self.health[group.account] != "no_worker"
            done = min(slots[group.account], group.remaining)
            slots[group.account] -= done
            group.remaining -= done
            self.left[group.sweep_id, group.model] -= done
            if done:
                answered.add(group.account)
                self.ended_at[group.sweep_id] = self.now
        self.groups = [group for group in self.groups if group.remaining]
        return answered

    def first_choices_with_work(self):
        return {
            name
            for lane, names in self.routes.items()
            for name in names
            if self.left[lane] and self.health[name] == "well" and name not in self.fallbacks
        }

    def _sweep(self, sweep):
        money = {"budget_usd": None, "spent_usd": 0, "lost_usd": 0}
        return SweepSnapshot(
            *(sweep, f"s{sweep}", False, "active", 1, True, False, 100, None),
            **money,
            lost_calls=0,
            lost_unpriced=0,
            created_at="2026-01-01T00:00:00",
            quiet_s=self.now - self.ended_at[sweep],
            unchanged_s=self.now,
        )


@pytest.mark.parametrize("first_seed", range(0, 120, 40))
def test_no_job_is_given_out_twice_no_able_account_idles_and_every_wait_has_a_name(first_seed):
    reasons = Counter()
    for seed in range(first_seed, first_seed + 40):
        world, policy, idle_s = World(random.Random(seed)), Policy(), Counter()
        while world.now < 70 and any(world.left.values()):
            if world.dice.random() < 0.02:
                world.health[world.dice.choice(list(world.health))] = world.dice.choice(HEALTHS)
            world.carry_out(policy.step(world.snapshot(), world.now))
            for lane, left in world.left.items():
                assert sum(g.remaining for g in world.groups if (g.sweep_id, g.model) == lane) <= left, seed
            assert not any(world.health[group.account] in ("parked", "no_worker") for group in world.groups), seed

            answered = world.work()
            # Jobs that another well account is working through are not worth moving.
            others_work = any(world.health[group.account] == "well" for group in world.groups) or answered
            idle = set() if others_work else world.first_choices_with_work()
            idle_s = Counter({name: idle_s[name] + STEP_S for name in idle})
            assert max(idle_s.values(), default=0) < 5, seed

            snapshot = world.snapshot()
            for sweep in snapshot.sweeps.values():
                status = status_of(sweep, snapshot)
                if status.state != "finished" and sweep.quiet_s >= 30 and sweep.id not in snapshot.workers[0].calling:
                    assert status.waits, seed
                    reasons.update(wait.kind for wait in status.waits)
    assert {"limit", "throttled", "down", "no_worker"} <= set(reasons)
    assert "stalled" not in reasons


def lone_lane(**health):
    world = World(random.Random(0))
    world.accounts = {name: Account(provider="openai", limits=Limits(concurrency=4)) for name in health}
    world.health, world.fallbacks = health, set()
    world.left, world.routes = {(0, "m"): 50}, {(0, "m"): list(health)}
    return world


@pytest.mark.parametrize(("first_choice", "opens"), [("shut_out", True), ("crawling", False), ("well", False)])
def test_a_fallback_opens_for_nothing_but_429s_and_not_for_a_limit(first_choice, opens):
    world = lone_lane(a=first_choice, b="well")
    world.fallbacks = {"b"}
    orders = Policy().step(world.snapshot(), 0).orders
    assert any(order.route.account == "b" for order in orders) == opens


def test_quiet_with_no_known_cause_is_called_a_stall():
    world = lone_lane(a="well")
    kinds = []
    for world.now in (5, 31):
        snapshot = world.snapshot()
        kinds.append([wait.kind for wait in status_of(snapshot.sweeps[0], snapshot).waits])
    assert kinds == [[], ["stalled"]]


def last_orders(jobs, **health):
    """What each account is given of a sweep's last jobs, once the policy has seen their paces."""
    world, policy = lone_lane(**health), Policy()
    world.left[0, "m"] = 100_000
    for _ in range(10):
        world.carry_out(policy.step(world.snapshot(), world.now))
        world.work()
    world.left[0, "m"] = jobs + sum(group.remaining for group in world.groups)
    given = Counter()
    for order in policy.step(world.snapshot(), world.now).orders:
        given[order.route.account] += order.jobs
    return given


def test_equal_accounts_share_the_last_jobs():
    given = last_orders(200, **{f"a{number}": "well" for number in range(50)})
    assert max(given.values()) <= 4
    assert given.total() > 100


def test_crawling_accounts_do_not_shrink_the_share_of_a_quick_one():
    crawling = {f"a{number}": "crawling" for number in range(50)}
    assert last_orders(40, quick="well", **crawling)["quick"] == last_orders(40, quick="well")["quick"]
