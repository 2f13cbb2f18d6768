"""One job's call to a provider, and the rows that record how it ended."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache
from typing import Any, Literal

import orjson

from orchestrator.dispatch.playground import TINY_PROMPT, TINY_TOKENS
from orchestrator.model.kind import KINDS, Target
from orchestrator.prompts.strategy import Message
from orchestrator.providers.finishes import CutBy, filter_message
from orchestrator.scoring.judge import SCORER_VERSION, Judgement, Scorer
from orchestrator.sweeps.auto_cap import AUTO
from orchestrator.sweeps.params import with_cap
from orchestrator.sweeps.tariffs import Tariff, service_tier, tier_asked_for
from orchestrator.sweeps.tokens import ample_input_tokens, likely_input_tokens, likely_tokens
from workers.database import Row
from workers.limits.minute import Booking
from workers.providers.outcomes import Failure, Fault, Reply
from workers.recorder import HeldGroup


@dataclass(slots=True, eq=False, kw_only=True)
class CallGroup(HeldGroup):
    """A claimed group of calls, with what they share: their model, account, prices and scorer.

    The calls of a provider's batch have one too, with the batch's id.
    """

    sweep_id: int
    model: str
    account: str
    provider_model: str
    tariff: Tariff | None
    scorer: Scorer
    probe: bool
    urgent: bool
    address: str | None = None
    tier_factors: Mapping[str, float] = field(default_factory=dict)
    funded_usd: float | None = None  # what a budget has set aside for each of its calls
    in_flight: int = 0
    taken_at: float = field(default_factory=time.monotonic)


@dataclass(slots=True, eq=False)
class Permit:
    """The limits' leave to send one call, with what was reserved for it."""

    booking: Booking
    tokens: int
    day: date
    counted: bool  # it was counted toward a daily limit before it was sent


@dataclass(slots=True, eq=False)
class Call:
    job: int | None  # None for a health check: a tiny call that asks whether the provider answers at all
    group: CallGroup
    messages: list[Message]
    params: dict[str, Any]
    cap: int | None  # as it is sent
    input_estimate: int
    setup: int = 0
    answer_key: int = 0
    target: Target | None = None
    writes_program: bool = False
    job_cap: int = 0  # the column `jobs.max_tokens`
    is_auto: bool = False
    least_cap: int = 0  # under `auto`, set after a reply to this job was truncated
    cap_fitted_to: CutBy | None = None  # the limit that lowered the cap
    refits: int = 0
    attempts: int = 0  # that ended in a transient fault
    throttles: int = 0
    replies_seen: int = 0  # how many replies its model had had when it was last sent
    last_fault: str = ""
    refusal: Fault | None = None  # while a health check finds out whether its prompt is to blame

    def set_cap(self, cap: int | None, fitted_to: CutBy | None = None) -> None:
        self.cap, self.cap_fitted_to, self.params = cap, fitted_to, with_cap(self.params, cap)

    def tokens_of(self, reply: Reply) -> tuple[int, int]:
        """The call's input and output tokens, estimated where the provider does not give them."""
        input_tokens, output_tokens = reply.input_tokens, reply.output_tokens
        if input_tokens is None:
            input_tokens = likely_input_tokens(self.messages)
        if output_tokens is None:
            output_tokens = likely_tokens(reply.text + (reply.reasoning or ""))
        return input_tokens, output_tokens

    def reply_row(self, reply: Reply) -> Row:
        group, judgement = self.group, self._judge(reply)
        row = {
            "id": self.job,
            "answer_key": self.answer_key,
            "max_tokens": self.job_cap,
            "outcome": judgement and judgement.outcome,
            "extracted": judgement and judgement.extracted,
            "reversed": bool(judgement and judgement.reversed),
            "truncated": reply.truncated,
            "account": group.account,
            "provider_model": group.provider_model,
            "address": group.address,
            "attempts": self.attempts + 1,
            "latency_ms": min(reply.latency_ms, reply.working_ms or reply.latency_ms),
            "input_tokens": reply.input_tokens,
            "output_tokens": reply.output_tokens,
            "reasoning_tokens": reply.reasoning_tokens,
            "cost_usd": self._cost_usd(reply),
            "refused": reply.refused,
            "finish_reason": reply.finish,
            "response": reply.text,
            "reasoning": reply.reasoning,
            "served_model": reply.served_model,
            "scorer": SCORER_VERSION,
        }
        if reply.truncated or reply.backend:
            row |= {"cut_by": reply.cut_by, "backend": reply.backend}
        if reply.filtered:
            return unanswered(row, "filtered", filter_message(reply.filtered))
        return row

    def cut_row(self, reply: Reply, next_cap: int | None) -> Row:
        """The row for a truncated reply, whose cost is counted even if the reply is not kept."""
        return self.identity() | {"next_cap": next_cap, "cost_usd": self._cost_usd(reply)}

    def failure_row(self, error: str, failure: Failure | None = None) -> Row:
        return self.identity() | {"error": error, "failure": failure, "attempts": self.attempts}

    def lost_row(self, cause: Literal["provider", "worker"], output_tokens: int) -> Row:
        """The row for a call that brought no reply, but may have been billed for `output_tokens`."""
        group, tariff = self.group, self.group.tariff
        estimate_usd = tariff and tariff.cost_usd(likely_input_tokens(self.messages), output_tokens)
        where = {"sweep": group.sweep_id, "model": group.model, "account": group.account}
        return where | {"cause": cause, "estimate_usd": estimate_usd}

    def identity(self) -> Row:
        group = self.group
        return {"id": self.job, "group_id": group.id, "account": group.account, "provider_model": group.provider_model}

    def _cost_usd(self, reply: Reply) -> float | None:
        tariff, factors = self.group.tariff, self.group.tier_factors
        if tariff is None or reply.cost_usd is not None:
            return reply.cost_usd
        usd = tariff.cost_usd(*self.tokens_of(reply), reply.cached_tokens or 0, reply.cache_write_tokens or 0)
        if not factors:
            return usd
        factor = factors.get(tier_asked_for(self.params), 1)
        if reply.service_tier:  # the provider may have served another tier than was asked for
            factor = factors.get(service_tier(reply.service_tier), factor)
        return usd * factor

    def _judge(self, reply: Reply) -> Judgement | None:
        """Score the reply now, or return None to leave it to the judging stage, which runs after it is stored.

        That stage runs programs and plug-ins, and records the cause if the scorer fails again.
        """
        scorer, target = self.group.scorer, self.target
        if target is None or target.kind not in KINDS.built_in:
            return None
        try:
            if not self.writes_program:
                return scorer.reply(target, reply.text, truncated=reply.truncated, refused=reply.refused)
            if scorer.program_in(target, reply.text, truncated=reply.truncated) is not None:
                return None
            return scorer.program(target, status=None, result=None, truncated=reply.truncated, refused=reply.refused)
        except Exception:
            return None


def unanswered(reply_row: Row, failure: Failure, error: str) -> Row:
    """The reply is stored and paid for, but its job fails: it is not the model's answer to the whole prompt."""
    unscored = {"outcome": None, "extracted": None, "reversed": False, "truncated": False, "cut_by": None}
    return reply_row | unscored | {"failure": failure, "error": error}


def health_check_for(group: CallGroup) -> Call:
    return Call(None, group, TINY_PROMPT, {"max_tokens": TINY_TOKENS}, TINY_TOKENS, ample_input_tokens(TINY_PROMPT))


def read_calls(claim: Row) -> tuple[CallGroup, list[Call]]:
    listed = claim["calls"] or ()
    group = CallGroup(
        id=claim["id"],
        remaining=len(listed),
        sweep_id=claim["sweep_id"],
        model=claim["model"],
        account=claim["account"],
        provider_model=claim["provider_model"],
        tariff=Tariff.from_json(claim["tariff"]) if claim["tariff"] else None,
        scorer=scorer_for(claim["spec"]),
        probe=claim["probe"],
        urgent=claim["urgent"],
        address=claim["address"],
        tier_factors=claim["tier_factors"] or {},
        funded_usd=claim["funded_usd"],
    )
    setups = {setup["id"]: setup for setup in claim["setups"] or ()}
    calls = []
    for job, setup, cap, next_cap, answer_key, messages, kind, expected, given in listed:
        call = Call(
            job=job,
            group=group,
            messages=messages,
            params=with_cap(setups[setup]["params"], cap),
            cap=cap or None,
            input_estimate=ample_input_tokens(messages),
            setup=setup,
            answer_key=answer_key,
            target=Target(kind, expected, given or {}),
            writes_program=setups[setup]["style"] == "pot",
            job_cap=cap,
            is_auto=cap == AUTO,
            least_cap=next_cap or 0,
        )
        calls.append(call)
    return group, calls


def scorer_for(stored_spec: Row) -> Scorer:
    return _scorer(orjson.dumps(stored_spec.get("equivalents", {})))


@lru_cache(maxsize=32)
def _scorer(equivalents: bytes) -> Scorer:
    return Scorer(orjson.loads(equivalents))
