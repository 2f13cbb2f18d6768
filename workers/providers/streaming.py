"""Which of an account's calls are streamed. docs/providers.md gives the rules.

A plain call costs far less CPU, but a gateway or our own time-out may end a long one, which is then paid for and lost.
So plain calls must prove that they get through, and the others are streamed meanwhile. No call waits for the proof.
"""

import logging
import re
from collections import defaultdict, deque
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from orchestrator.model.dialect import StreamForm
from workers.providers.faults import gist
from workers.providers.outcomes import Fault

PLAIN_CALLS_AT_RISK = 3
LONG_CALL_S = 20.0  # the least patient gateways give up at 29 s
QUICK_STREAMS_BEFORE_PLAIN = 200
LOSSES_TO_TURN_THE_ACCOUNT = 3
LARGE_MAX_TOKENS = 8192
_REASONING_PARAMETERS = (
    "reasoning_effort",
    "reasoning",
    "thinking",
    "enable_thinking",
    "think",
    "chat_template_kwargs",
    "extra_body",
)
_BROKEN_STREAMS_TO_AVOID = 3
_SHORTEST_SILENCE_S = 0.5  # a connection that drops sooner was stale, and the call's length had no part in it

_ABOUT_STREAMS = re.compile(r"\b(?:non_?)?stream|\bsse\b")
_ABOUT_USAGE = re.compile(r"stream_?options|include_usage")
_A_RULE = re.compile(r"support|only|must|requir|enable|allow|implement")

log = logging.getLogger(__name__)


@dataclass(slots=True)
class _Model:
    quick_streams_owed: int = 0  # before plain calls are tried again
    needs_streams: bool = False
    refuses_streams: bool = False
    refuses_usage: bool = False
    has_streamed: bool = False
    broken_streams: int = 0  # before the first whole one
    plain_refusal: str = ""  # the gist of the latest
    stream_refusal: str = ""  # the gist of one that names no cause, and that no plain call has met


@dataclass(slots=True)
class Proof:
    """What the plain calls of one model with one max_tokens have shown."""

    model: _Model
    replies: int = 0
    longest_s: float = 0.0
    in_flight: deque[float] = field(default_factory=deque)  # when each was sent, oldest first


@dataclass(slots=True)
class Choice:
    proof: Proof
    sent_at: float
    stream_fields: Mapping[str, Any] | None = None  # to add to the request; None for a plain call
    is_trial: bool = False


class StreamPolicy:
    def __init__(self, form: StreamForm | None, forced: bool | None, timeout_s: float) -> None:
        self._form = None if forced is False else form
        self._forced = forced
        self._long_s = min(LONG_CALL_S, timeout_s / 2)
        self._models: dict[str, _Model] = defaultdict(self._new_model)
        self._proofs: dict[tuple[str, object], Proof] = {}
        self._trials = 0  # plain calls in flight beyond what has been proved
        self._losses = 0

    def choose(self, model_id: str, max_tokens: object, params: Mapping[str, Any], now: float) -> Choice:
        """Each choice must be given to `release` when its call ends."""
        if isinstance(max_tokens, int):
            max_tokens = 1 << (max_tokens - 1).bit_length()  # caps that are fitted to each prompt share a proof
        proof = self._proofs.get((model_id, max_tokens)) or self._new_proof(model_id, max_tokens, params)
        model, in_flight = proof.model, proof.in_flight
        is_trial = len(in_flight) >= proof.replies
        overdue = len(in_flight) >= PLAIN_CALLS_AT_RISK and (
            now - in_flight[PLAIN_CALLS_AT_RISK - 1] > 2 * proof.longest_s
        )
        at_risk = model.quick_streams_owed or overdue or (is_trial and self._trials >= PLAIN_CALLS_AT_RISK)
        if self._form and (self._forced or model.needs_streams or (at_risk and self._may_stream(model))):
            usage_fields = {} if model.refuses_usage else self._form.usage_fields
            return Choice(proof, now, {**self._form.fields, **usage_fields})
        in_flight.append(now)
        self._trials += is_trial
        return Choice(proof, now, None, is_trial)

    def release(self, choice: Choice) -> None:
        if choice.stream_fields is None:
            choice.proof.in_flight.remove(choice.sent_at)
            self._trials -= choice.is_trial

    def replied(self, choice: Choice, took_s: float) -> None:
        proof, model = choice.proof, choice.proof.model
        if choice.stream_fields is None:
            proof.replies += 1
            if took_s > proof.longest_s:
                proof.longest_s = took_s
        else:
            model.has_streamed, model.broken_streams, model.stream_refusal = True, 0, ""
            model.quick_streams_owed = max(0, model.quick_streams_owed - 1)
        if took_s >= self._long_s:
            self._owe(model, QUICK_STREAMS_BEFORE_PLAIN)

    def faulted(self, choice: Choice, fault: Fault, took_s: float) -> None:
        """Where the server refused the way in which it was asked, this makes the fault an excused retry."""
        if self._form is None or fault.unreachable or fault.prompt_specific or fault.reaction in ("throttled", "quota"):
            return
        if choice.stream_fields is None:
            excused = self._plain_call_failed(choice.proof, fault, took_s)
        else:
            asked_for_usage = len(choice.stream_fields) > len(self._form.fields)
            excused = self._stream_failed(choice.proof.model, fault, asked_for_usage)
        if excused:
            fault.reaction, fault.excused, fault.model_only = "retry", True, False

    def _may_stream(self, model: _Model) -> bool:
        if model.refuses_streams or model.stream_refusal:
            return False
        streams_are_poor = model.refuses_usage or model.broken_streams >= _BROKEN_STREAMS_TO_AVOID
        return self._losses > 0 or not streams_are_poor

    def _plain_call_failed(self, proof: Proof, fault: Fault, took_s: float) -> bool:
        model = proof.model
        if _is_lost_for_its_length(fault, took_s, self._long_s):
            model.stream_refusal = ""  # it was only a guess that streams are refused
            self._count_loss(model, took_s)
            return False
        if _states_a_rule_on_streams(fault) and not model.refuses_streams:
            model.needs_streams = True
            return True
        if fault.reaction == "bad_prompt":
            model.plain_refusal = gist(fault.message)
            if model.stream_refusal == model.plain_refusal:
                model.stream_refusal = ""
        return False

    def _stream_failed(self, model: _Model, fault: Fault, asked_for_usage: bool) -> bool:
        if asked_for_usage and _ABOUT_USAGE.search(fault.message.lower()):
            model.refuses_usage = True
            return True
        if self._forced or model.needs_streams:
            return False
        if _states_a_rule_on_streams(fault):
            model.refuses_streams = True
            return True
        if model.has_streamed:
            return False
        if fault.reaction == "retry":
            model.broken_streams += 1
        elif fault.reaction == "bad_prompt" and not fault.maybe_billed and gist(fault.message) != model.plain_refusal:
            # Streaming was our choice, so no job may fail before it has been tried as a plain call.
            model.stream_refusal = gist(fault.message)
            return True
        return False

    def _count_loss(self, model: _Model, took_s: float) -> None:
        """Note that a plain call was lost for its length. Each loss puts plain calls off for longer."""
        self._losses += 1
        if self._losses == LOSSES_TO_TURN_THE_ACCOUNT:
            log.info("%d plain calls have timed out, so their account turns to streams.", self._losses)
        affected = [model]
        if self._losses >= LOSSES_TO_TURN_THE_ACCOUNT:
            affected = list(self._models.values())
            self._long_s = min(self._long_s, took_s)  # so that no stream as long as a lost call counts as quick
        for each in affected:
            self._owe(each, self._losses * QUICK_STREAMS_BEFORE_PLAIN)

    def _owe(self, model: _Model, quick_streams: int) -> None:
        model.quick_streams_owed = max(model.quick_streams_owed, quick_streams)
        for proof in self._proofs.values():
            if proof.model is model:
                proof.replies, proof.longest_s = 0, 0.0

    def _new_model(self) -> _Model:
        if self._losses >= LOSSES_TO_TURN_THE_ACCOUNT:
            return _Model(quick_streams_owed=QUICK_STREAMS_BEFORE_PLAIN)
        return _Model()

    def _new_proof(self, model_id: str, max_tokens: object, params: Mapping[str, Any]) -> Proof:
        proof = self._proofs[model_id, max_tokens] = Proof(self._models[model_id])
        is_large = isinstance(max_tokens, int) and max_tokens > LARGE_MAX_TOKENS
        if is_large or any(params.get(name) not in (None, False, "none") for name in _REASONING_PARAMETERS):
            self._owe(proof.model, QUICK_STREAMS_BEFORE_PLAIN)
        return proof


def _is_lost_for_its_length(fault: Fault, took_s: float, long_s: float) -> bool:
    if fault.reaction != "retry":
        return False
    return fault.timed_out or took_s >= long_s or (fault.dropped and took_s >= _SHORTEST_SILENCE_S)


def _states_a_rule_on_streams(fault: Fault) -> bool:
    """Whether the refusal demands or forbids streams. Which it is follows from how the call was sent."""
    said = fault.message.lower()
    if fault.maybe_billed or not _ABOUT_STREAMS.search(said):
        return False
    return fault.reaction == "bad_prompt" or _A_RULE.search(said) is not None
