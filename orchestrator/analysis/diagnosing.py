"""What the solver says of one stored reply. Nothing of it is stored, so every reader gets today's."""

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, cached_property
from typing import Any

from orchestrator.model.kind import KINDS
from orchestrator.model.sample import Sample
from orchestrator.model.steps import Checker, Drawing, Step, chain_of_thought, first_false

log = logging.getLogger(__name__)

LONG_REPLY_BYTES = 10_000  # with its reasoning. Checking takes a second for every 400,000 or so.

_FIELDS = (
    *("wrong_kind", "steps", "false_step", "false_step_number", "false_step_cause", "false_step_span"),
    *("false_step_is_answer", "false_step_instead"),
)
_KEPT_SAMPLES = 64  # a sample's jobs are next to each other, or nearly


class Case:
    """One sample, with what has been worked out of its facts."""

    def __init__(self, row: Mapping[str, Any]) -> None:
        self._row = {**row, "detail": row["detail"] or {}}
        self._kind = KINDS.get(row["kind"])
        self._checked: dict[tuple[str, str, int], list[Step]] = {}

    @cached_property
    def sample(self) -> Sample:
        """The sample, rebuilt from the fields that are stored."""
        row, detail = self._row, self._row["detail"]
        query = detail.get("query")
        return Sample(
            **{name: row[name] for name in ("sample_id", "k", "story", "question", "expected", "kind", "truth")},
            query=(query[0], query[1]) if query else None,
            facts=tuple(map(tuple, detail.get("facts", ()))),
            genders=detail.get("genders", {}),
            possible=tuple(detail.get("possible", ())),
            chain=tuple(map(tuple, detail.get("chain", ()))),
            given=row["given"] or {},
        )

    def fields(self, row: Mapping[str, Any], *, every_reply: bool) -> dict[str, Any]:
        """The diagnosis's fields of an exported row. A long reply's steps are checked only with `every_reply`."""
        fields: dict[str, Any] = dict.fromkeys(_FIELDS)
        if row["outcome"] == "wrong":
            fields["wrong_kind"] = self.wrong_kind(row["extracted"] or "")
        steps = self.steps(row) if every_reply or not is_long(row) else []
        if steps:
            fields["steps"] = [{"claim": step.claim, "status": step.status} for step in steps]
        place = first_false(steps)
        if place is not None:
            step = steps[place]
            fields |= {
                "false_step": step.claim,
                "false_step_number": place + 1,
                "false_step_cause": step.cause,
                "false_step_span": step.span,
                "false_step_is_answer": step.is_answer,
                "false_step_instead": step.instead,
            }
        return fields

    @property
    def has_steps(self) -> bool:
        """Whether replies to this sample can be checked."""
        return self._check is not None

    def steps(self, row: Mapping[str, Any]) -> list[Step]:
        reply = row["model"], row["strategy"], row["repeat"]
        if reply not in self._checked and row["style"] != "pot" and self._check:
            with self._catching_plugin_errors():
                text = chain_of_thought(row["reasoning"], row["response"])
                self._checked[reply] = self._check(text, row["extracted"])
        return self._checked.get(reply, [])

    def drawing(self, false_step: Step | None) -> Drawing | None:
        if self._kind and self._kind.drawing:
            with self._catching_plugin_errors():
                return self._kind.drawing(self.sample, false_step)
        return None

    def wrong_kind(self, answer: str) -> str | None:
        if self._classify:
            with self._catching_plugin_errors():
                return self._classify(answer)
        return None

    def options(self) -> Sequence[str]:
        """What a guess chooses among, where the sample says."""
        if self._kind and self._kind.mistakes and self._kind.mistakes.options:
            with self._catching_plugin_errors():
                return self._kind.mistakes.options(self.sample)
        return ()

    @cached_property
    def _classify(self) -> Callable[[str], str] | None:
        if self._kind and self._kind.mistakes:
            with self._catching_plugin_errors():
                return self._kind.mistakes.of(self.sample)
        return None

    @cached_property
    def _check(self) -> Checker | None:
        if self._kind and self._kind.reasoning:
            with self._catching_plugin_errors():
                return self._kind.reasoning.checker(self.sample)
        return None

    @contextmanager
    def _catching_plugin_errors(self) -> Iterator[None]:
        """A plug-in's fault costs its diagnosis, and not the export or the page that would have shown it."""
        try:
            yield
        except Exception as error:
            if self._row["kind"] in KINDS.built_in:
                raise
            _warn_once(self._row["kind"], type(error).__name__)


def is_long(row: Mapping[str, Any]) -> bool:
    return sum(len(text.encode()) for text in (row["reasoning"], row["response"]) if text) > LONG_REPLY_BYTES


@cache
def _warn_once(kind: str, error: str) -> None:
    log.warning("The diagnosis of the kind '%s', from a plug-in, raised %s. Those replies have none.", kind, error)


class Cases:
    """A cache of the cases of the latest samples, while one sweep's rows are read."""

    def __init__(self) -> None:
        self._kept: dict[tuple[str, str], Case] = {}

    def of(self, row: Mapping[str, Any]) -> Case:
        key = row["dataset"], row["sample_id"]
        if key not in self._kept:
            if len(self._kept) == _KEPT_SAMPLES:
                del self._kept[next(iter(self._kept))]
            self._kept[key] = Case(row)
        return self._kept[key]
