"""Advice in the terms of the command that was typed."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from orchestrator.advice import TERMINAL, AdviceTexts, Advised, worded
from orchestrator.errors import InfersweepError

_advice_texts: ContextVar[AdviceTexts] = ContextVar("advice_texts", default=TERMINAL)


def with_advice(trouble: Advised) -> str:
    return worded(trouble, _advice_texts.get())


@contextmanager
def advising_with(chosen: AdviceTexts) -> Iterator[None]:
    token = _advice_texts.set(chosen)
    try:
        yield
    except InfersweepError as error:
        error.message, error.advice = with_advice(error), None
        raise
    finally:
        _advice_texts.reset(token)
