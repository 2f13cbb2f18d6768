"""How far each model of a sweep may go on its budget, so that all end on the same samples.

Every model takes the samples in one order. So the budget is turned into a level: a number of samples
that every model can reach even if each call still to come costs all that it can. It rises as calls prove cheaper.
"""

import math
from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass

from orchestrator.dispatch.snapshot import Lane, Snapshot, SweepSnapshot

_CALLS_BEFORE_A_COST_IS_KNOWN = 4
_MOST_OVERSPEND_USD = 1.0
_MARGIN_ON_THE_MEAN_COST = 1.5


@dataclass(frozen=True, slots=True)
class _LaneCosts:
    """One model's jobs, and what each is expected to cost."""

    total: int
    ended: int
    begun: int  # ended, or in a group
    mean_usd: float  # 0 before its first reply
    most_usd: float
    is_guess: bool  # nothing limits its replies, and none has come yet
    step: int  # its jobs for each sample

    def jobs_short_of(self, level: int) -> int:
        return max(0, min(level * self.step, self.total) - self.ended)

    def samples_of(self, jobs: int) -> int:
        return math.ceil(jobs / self.step)


def apply_budget(sweep: SweepSnapshot, snapshot: Snapshot) -> None:
    """Sets `funded` on the sweep's lanes."""
    if sweep.budget_usd is None:
        return
    out, out_of_old_generations = _jobs_out(sweep, snapshot)
    all_costs = [_costs_of(lane, snapshot, out[lane.model]) for lane in sweep.lanes]
    waiting = [costs for costs in all_costs if costs.ended < costs.total]
    if not any(costs.most_usd for costs in waiting):
        return
    left_usd = sweep.budget_usd - sweep.spent_usd - sweep.lost_usd
    left_usd -= out_of_old_generations * max(costs.most_usd for costs in waiting)
    level = _safe_level(waiting, left_usd)
    for costs in waiting:
        if costs.is_guess:
            level = min(level, costs.samples_of(costs.ended + _CALLS_BEFORE_A_COST_IS_KNOWN))
    next_level = min(costs.samples_of(costs.ended + 1) for costs in waiting)
    if level < next_level and _may_take_one_more(all_costs, next_level, left_usd):
        level = next_level
    for lane, costs in zip(sweep.lanes, all_costs, strict=True):
        lane.funded = max(0, level * costs.step - costs.ended)


def _jobs_out(sweep: SweepSnapshot, snapshot: Snapshot) -> tuple[Counter[str | None], int]:
    current: Counter[str | None] = Counter()
    older = 0
    for group in snapshot.groups:
        if group.stage != "call" or group.sweep_id != sweep.id:
            continue
        if group.generation == sweep.generation:
            current[group.model] += group.remaining
        else:
            older += group.remaining
    current.update({lane.model: lane.submitted for lane in sweep.lanes})
    older += sum(batch.remaining for batch in snapshot.provider_batches if batch.sweep_id == sweep.id)
    older -= sum(lane.submitted for lane in sweep.lanes)
    return current, older


def _costs_of(lane: Lane, snapshot: Snapshot, out: int) -> _LaneCosts:
    ended = lane.replied + lane.failed
    mean_usd = lane.cost_usd / lane.replied if lane.replied else 0
    most_usd = max([_MARGIN_ON_THE_MEAN_COST * mean_usd, *(route.ceiling_usd or 0 for route in lane.routes)])
    # A model that cannot be called would keep the others waiting for its first reply.
    uncapped = any(not route.capped and not snapshot.is_closed(route) for route in lane.routes)
    is_guess = uncapped and most_usd > 0 and not mean_usd and lane.replied < _CALLS_BEFORE_A_COST_IS_KNOWN
    step = lane.routes[0].jobs_per_sample if lane.routes else 1
    return _LaneCosts(ended + lane.unreplied, ended, ended + out, mean_usd, most_usd, is_guess, step)


def _safe_level(waiting: list[_LaneCosts], left_usd: float) -> int:
    """The most samples that every model can reach if each call costs the most that it can."""

    def most_to_reach(level: int) -> float:
        return sum(each.jobs_short_of(level) * each.most_usd for each in waiting)

    levels = range(max(costs.samples_of(costs.total) for costs in waiting) + 1)
    return levels[max(0, bisect_right(levels, left_usd, key=most_to_reach) - 1)]


def _may_take_one_more(all_costs: list[_LaneCosts], level: int, left_usd: float) -> bool:
    """Whether to buy one more sample, by its likely cost. One that some model has begun is finished."""
    behind = [costs for costs in all_costs if costs.jobs_short_of(level)]
    furthest = max(costs.samples_of(costs.begun) for costs in all_costs)
    if furthest == level or any(costs.samples_of(costs.begun) >= level for costs in behind):
        return left_usd > -sum(costs.step * costs.most_usd for costs in all_costs)
    if sum(costs.jobs_short_of(level) * costs.most_usd for costs in behind) > left_usd + _MOST_OVERSPEND_USD:
        return False
    likely_usd = sum(costs.jobs_short_of(level) * costs.mean_usd for costs in behind)
    return left_usd > likely_usd - max(costs.mean_usd for costs in behind)
