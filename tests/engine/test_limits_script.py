"""limits.lua on a real Redis. Its clock is stepped by changing the offset that it keeps, so that no test waits."""

import asyncio
from itertools import pairwise

import pytest
import redis

from orchestrator.dispatch.queues import LIMITS_RESTORED_KEY
from orchestrator.sweeps.accounts import Account, Limits
from workers.limits.client import open_async_redis
from workers.limits.minute import MinuteLimits, MinuteReports


class Asker:
    def __init__(self, loop, url, name, trip_s):
        self.loop, self.trip_s = loop, trip_s
        self.redis = open_async_redis(url)
        self.minute = MinuteLimits(self.redis, name)

    def ask(self, account, tokens, held=0, model="m"):
        self.minute.trips.min_s = self.minute.trips.p80_s = self.trip_s
        request = MinuteReports("a", model).request(account, tokens, held)
        return self.loop.run_until_complete(self.minute.ask([request]))[0]


@pytest.fixture
def store(services):
    with redis.Redis.from_url(services.redis_url) as client:
        client.flushall()
        client.hset(LIMITS_RESTORED_KEY, ":server", "this one")
        yield client


@pytest.fixture
def asker(services, store):
    loop, made = asyncio.new_event_loop(), []

    def make(trip_s=0.0):
        made.append(Asker(loop, services.redis_url, f"worker {len(made)}", trip_s))
        return made[-1]

    yield make
    for each in made:
        loop.run_until_complete(each.redis.aclose())
    loop.close()


def account(of_model=None, **limits):
    return Account(provider="openai", limits=Limits(**limits), model_limits={"m": Limits(**of_model or {})})


def step_the_clock(store, seconds):
    store.hincrbyfloat(LIMITS_RESTORED_KEY, ":offset", seconds)


@pytest.mark.parametrize("limited", [account(rpm=1200), account({"rpm": 1200}), account({"rpm": 1200}, rpm=60_000)])
def test_a_far_worker_books_evenly_spaced_times_that_outlast_its_round_trip(asker, limited):
    bookings = asker(0.5).ask(limited, [1] * 100).bookings
    gaps = [later.opens_at - earlier.opens_at for earlier, later in pairwise(bookings)]
    assert min(gaps) > 0.05
    assert 0.5 < sum(gaps) < 3


def test_near_and_far_workers_each_get_a_share_of_the_bookings(asker):
    far, near, limited = asker(0.5), asker(), account(rpm=1200)
    of_far = far.ask(limited, [1] * 500).bookings
    of_near = near.ask(limited, [1] * 500).bookings
    assert min(len(of_far), len(of_near)) >= 20
    assert len(of_near) < 100
    assert far.ask(limited, [1] * 500, held=len(of_far) - 10).bookings


def test_a_slow_models_bookings_do_not_hold_up_its_neighbour(asker):
    far, limited = asker(0.5), account({"rpm": 6}, rpm=1200)
    (slow,) = far.ask(limited, [1] * 5).bookings
    first, *_ = far.ask(limited, [1] * 5, model="n").bookings
    assert first.closes_at - first.opens_at < 1
    assert first.tenth - slow.tenth < 10 * (first.granted_at - slow.granted_at) + 5


def test_tokens_booked_ahead_count_for_every_worker(asker):
    limited = account(tpm=60_000)
    assert len(asker(0.5).ask(limited, [1000] * 50).bookings) == 6
    assert not asker().ask(limited, [1000] * 50).bookings[6:]


def test_a_far_worker_does_not_book_tokens_seconds_ahead_of_its_refunds(asker, store):
    far, limited = asker(0.5), account(tpm=60_000)
    assert far.ask(limited, [1000] * 50).bookings
    step_the_clock(store, 1)
    assert not far.ask(limited, [1000] * 50).bookings


def test_a_step_back_does_not_stall_a_limited_account(asker, store):
    near, limited = asker(), account(rpm=60)
    assert near.ask(limited, [1]).bookings
    step_the_clock(store, -3600)
    assert near.ask(limited, [1, 1]).wait_s < 1.1


def test_a_step_forward_does_not_empty_the_minute(asker, store):
    near, limited = asker(), account(tpm=1000)
    assert near.ask(limited, [900]).bookings
    step_the_clock(store, 3600)
    assert not near.ask(limited, [900]).bookings


def test_nothing_is_granted_until_the_feeder_has_restored_an_emptied_redis(asker, store):
    near, limited = asker(), account(tpm=1000)
    store.flushall()
    assert not near.ask(account(), [1]).bookings
    store.hset(LIMITS_RESTORED_KEY, mapping={":server": "this one", "a": 0.5})
    assert not near.ask(limited, [900]).bookings
