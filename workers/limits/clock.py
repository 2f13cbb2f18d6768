"""Redis's time, as this worker can know it without asking."""

import math


class RedisClock:
    """Redis read its clock between our request and its answer, which bounds how far the two clocks are apart."""

    def __init__(self) -> None:
        self._least_lead_s, self._most_lead_s = -math.inf, math.inf
        self._lead_s = 0.0

    def observe(self, asked_at: float, redis_time: float, heard_at: float) -> None:
        least, most = redis_time - heard_at, redis_time - asked_at + 0.001  # Redis's time is cut to milliseconds
        if least <= self._most_lead_s and most >= self._least_lead_s:  # otherwise a clock has drifted or stepped
            least, most = max(least, self._least_lead_s), min(most, self._most_lead_s)
        self._least_lead_s, self._most_lead_s = least, most
        self._lead_s = (least + most) / 2

    def to_local(self, redis_time: float) -> float:
        return redis_time - self._lead_s

    def to_redis(self, local_time: float) -> float:
        return local_time + self._lead_s
