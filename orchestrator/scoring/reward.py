"""Whether a reply earns a reward in training. Training attacks a reward, so this is stricter than a score."""

import re

from orchestrator.model.kind import Target
from orchestrator.reading.thinking import without_thinking
from orchestrator.scoring.judge import Scorer

_ANNOUNCEMENT = r"(?:final answer\W{0,3}?(?::|is\b|\n)|^\W{0,9}answer\W{0,3}?:|<(?:final_)?answer>|\\boxed\b|^#### )"
# Markers with no word between them, as in "Final answer: \boxed{7}", announce one answer.
_FINAL_ANSWER = re.compile(rf"{_ANNOUNCEMENT}(?:\W{{0,20}}?(?:the )?{_ANNOUNCEMENT})*", re.IGNORECASE | re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n+")
_OPENS_THINKING = re.compile(r"<think>\s*\Z")
_SCORER = Scorer()


def earns_reward(target: Target, truth: str, prompt: str, reply: str) -> bool:
    """Whether the reply is right, with one answer and no echo. `truth` is the label as a reply would state it."""
    if _OPENS_THINKING.search(prompt[-20:]):
        reply = f"<think>{reply}"
    said = without_thinking(reply)
    if not _SCORER.reply(target, said).correct:
        return False
    finals = list(_FINAL_ANSWER.finditer(said))
    if len(finals) > 1 or _is_echo(said, truth, prompt):
        return False
    return not _has_rival(target, said[finals[0].start() :] if finals else said)


def _is_echo(said: str, truth: str, prompt: str) -> bool:
    """Whether the reply only copies the prompt. At k = 1 a story states its answer, so a copy would be right."""
    if len(_FINAL_ANSWER.sub("", said).split()) <= len(truth.split()):
        return False
    return all(sentence.strip() in prompt for sentence in reversed(_SENTENCE_END.split(said)))


def _has_rival(target: Target, conclusion: str) -> bool:
    """Whether a sentence gives another answer. A score lets the last of a list stand."""
    sentences = _SENTENCE_END.split(conclusion)
    return len(sentences) > 1 and any(_SCORER.reply(target, sentence).outcome == "wrong" for sentence in sentences)
