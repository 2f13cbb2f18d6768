"""The calls in flight that `Capacity` allows, against simulated servers that work on some number at once."""

import heapq
import random
import statistics
from collections import deque

import pytest

from workers.calls.capacity import FIRST_SELF_HOSTED_LIMIT, Capacity
from workers.providers.outcomes import Reply

MOST = 32


def simulate(slots, first, spread, seed, load_s=0):
    """Returns the last limit, the median of reported over true latency, and the share of the slots' time in use."""
    dice, capacity = random.Random(seed), Capacity(MOST, first)
    now, waiting, working, ratios, worked_s = 0.0, deque(), [], [], 0
    while len(ratios) < 1500:
        while len(waiting) + len(working) < capacity.limit:
            waiting.append((capacity.sent(now), round(dice.lognormvariate(6, spread))))
        while waiting and len(working) < slots:
            ticket, tokens = waiting.popleft()
            service_s = (0.2 + tokens / 40) * dice.uniform(0.95, 1.05)
            heapq.heappush(working, (max(now, load_s) + service_s, service_s, tokens, ticket))
        now, service_s, tokens, ticket = heapq.heappop(working)
        waited_s = capacity.replied(ticket, "m", Reply(""), (200, tokens), now)
        capacity.ended(ticket, now)
        ratios.append((now - ticket.sent_at - waited_s) / service_s)
        worked_s += service_s
    return capacity.limit, statistics.median(ratios), worked_s / (now - load_s) / min(slots, MOST)


@pytest.mark.parametrize("spread", [0, 0.3, 1])
@pytest.mark.parametrize("first", [FIRST_SELF_HOSTED_LIMIT, MOST])
@pytest.mark.parametrize("slots", [1, 4, 1000])
def test_it_keeps_the_slots_full_and_the_queue_short_and_out_of_the_latency(slots, first, spread):
    for seed in range(5):
        limit, latency, used = simulate(slots, first, spread, seed)
        assert min(slots, MOST) <= limit <= 3 * slots, seed
        assert 0.9 < latency < 1.3, seed
        assert used > 0.75, seed


def test_the_time_that_a_model_takes_to_load_proves_no_slot():
    for seed in range(5):
        limit, latency, _ = simulate(1, FIRST_SELF_HOSTED_LIMIT, 0.3, seed, load_s=120)
        assert (limit <= 3, 0.9 < latency < 1.3) == (True, True), (seed, limit, latency)
