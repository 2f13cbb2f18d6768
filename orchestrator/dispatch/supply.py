"""How many call jobs the policy may order in one step: what each lane holds, within what each budget allows."""

from dataclasses import dataclass

from orchestrator.dispatch.snapshot import Lane, RouteSnapshot, Snapshot, Stage, SweepSnapshot

SUSPECT_GROUP_JOBS = 64
_CRASHES_OF_A_NEW_SUSPECT = 2
_NEAR_THE_BUDGET_JOBS = 20_000


@dataclass(frozen=True, slots=True)
class Order:
    """A request to the feeder for one group of at most `jobs` jobs."""

    stage: Stage
    sweep: SweepSnapshot
    jobs: int
    route: RouteSnapshot | None = None  # only calls have one
    urgent: bool = False
    probe: bool = False
    crashes: int | None = None  # take only the suspects that have seen this many
    earliest: bool = False  # the budget may end here, so no job that was handed back may be passed over


class Supply:
    def __init__(self, snapshot: Snapshot) -> None:
        self.orders: list[Order] = []
        self._snapshot = snapshot
        calls = [group for group in snapshot.groups if group.stage == "call"]
        self._probed = {(group.account, group.provider_model) for group in calls if group.probe}
        self._suspects_are_out = any(group.suspect for group in calls)
        self._lanes = {(sweep.id, lane.model): lane for sweep in snapshot.sweeps.values() for lane in sweep.lanes}
        self._ungrouped = {key: lane.unreplied - lane.submitted for key, lane in self._lanes.items()}
        for group in calls:
            key = (group.sweep_id, group.model or "")
            if key in self._ungrouped and group.generation == snapshot.sweeps[group.sweep_id].generation:
                self._ungrouped[key] -= group.remaining

    def left_for(self, route: RouteSnapshot) -> float:
        return max(self._left((route.sweep_id, route.model), suspects=False), 0)

    def is_used_up(self, route: RouteSnapshot) -> bool:
        return not self.left_for(route)

    def take(
        self, route: RouteSnapshot, jobs: int, *, urgent: bool = False, probe: bool = False, crashes: int | None = None
    ) -> int:
        """Orders one group, and says how many jobs it got."""
        lane_key = (route.sweep_id, route.model)
        jobs = int(min(jobs, self._left(lane_key, suspects=crashes is not None)))
        if jobs <= 0:
            return 0
        sweep = self._snapshot.sweeps[route.sweep_id]
        earliest = self._lanes[lane_key].funded < _NEAR_THE_BUDGET_JOBS
        self.orders.append(Order("call", sweep, jobs, route, urgent, probe, crashes, earliest))
        self._ungrouped[lane_key] -= jobs
        return jobs

    def probe(self, lane: Lane, route: RouteSnapshot) -> None:
        """Sends one job to a model whose park has run out, unless one is already on its way."""
        key = (route.account, route.provider_model)
        if key in self._probed:
            return
        if self.take(route, 1, probe=True) or self.try_suspects(lane, route, probe=True):
            self._probed.add(key)

    def try_suspects(self, lane: Lane, route: RouteSnapshot, *, probe: bool = False) -> bool:
        """Jobs that two workers died with go in one small group at a time, and after a third death one by one."""
        if lane.suspect_crashes is None or self._suspects_are_out:
            return False
        jobs = 1
        if lane.suspect_crashes == _CRASHES_OF_A_NEW_SUSPECT and not probe:
            jobs = SUSPECT_GROUP_JOBS
        taken = self.take(route, jobs, urgent=True, probe=probe, crashes=lane.suspect_crashes)
        self._suspects_are_out = taken > 0
        return self._suspects_are_out

    def _left(self, lane_key: tuple[int, str], *, suspects: bool) -> float:
        lane, ungrouped = self._lanes[lane_key], self._ungrouped[lane_key]
        within_the_budget = lane.funded - (lane.unreplied - ungrouped)
        return min(within_the_budget, lane.suspects if suspects else ungrouped - lane.suspects)
