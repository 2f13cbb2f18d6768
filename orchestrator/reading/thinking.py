"""Separates what a model thought from what it said."""

import re
from typing import NamedTuple

from orchestrator.reading.special_tokens import first_turn, without_tokens


class _Markers(NamedTuple):
    models: str
    opener: str  # a pattern
    closer: str


_TAGS = "think|thinking|thought|thoughts|reasoning|reflection|scratchpad"
# Each of these starts with one of _FIRST_CHARACTERS.
_TOKENS = (
    _Markers("DeepSeek, Qwen and most others", rf"<(?:{_TAGS})>", rf"</(?:{_TAGS})>"),
    _Markers("Seed", r"<seed:think>", r"</seed:think>"),
    _Markers("Magistral", r"\[think\]", r"\[/think\]"),
    _Markers("Kimi", r"◁think▷", r"◁/think▷"),
    _Markers("OpenThinker", r"<\|begin_of_thought\|>", r"<\|end_of_thought\|>"),
    _Markers("Cohere", r"<\|start_thinking\|>", r"<\|end_thinking\|>"),
    _Markers("Apertus", r"<\|inner_prefix\|>", r"<\|inner_suffix\|>"),
    _Markers("Gemma", r"<\|channel>thought", r"<channel\|>"),
    _Markers(
        "gpt-oss",
        r"<\|channel\|>(?:analysis|commentary)",
        r"<\|channel\|>final(?: ?<\|constrain\|>\w{1,20})?<\|message\|>",
    ),
)
_FIRST_CHARACTERS = "<[◁"
# These are plain words, so an opener counts only at the start of a reply, and a closer only after its opener.
_WORDS = (
    _Markers("gpt-oss without its tokens", r"(?:assistant)?analysis(?=[^\s:,.])", r"assistant ?final"),
    _Markers("gpt-oss without its tokens or its thinking", r"(?=final[A-Z0-9*(`\\])", r"final"),
    _Markers("Granite", r"Here(?: is|'s) my thought process:", r"Here(?: is|'s) my response:"),
    _Markers("Apriel", r"Here are my reasoning steps:(?=(?s:.*)\[BEGIN FINAL)", r"\[BEGIN FINAL RESPONSE\]"),
)
_CLOSERS_WITHOUT_OPENER = ("assistantfinal", "[BEGIN FINAL RESPONSE]")  # no prose holds these

# The lookahead spares most places in a text the trial of every row.
_ANY_OF = r"(?=[<\[◁][/|a-z])(?:{})"
_OPENER = re.compile(_ANY_OF.format("|".join(markers.opener for markers in _TOKENS)), re.IGNORECASE)
_CLOSER = re.compile(_ANY_OF.format("|".join(markers.closer for markers in _TOKENS)), re.IGNORECASE)
_OPENING_WORDS = re.compile(r"\s{0,9}(?:" + "|".join(f"({markers.opener})" for markers in _WORDS) + ")")


def split_thinking(reply: str) -> tuple[str, str]:
    """The text outside thinking blocks, and the text of a last block that was never closed.

    A closer without an opener ends a block that began with the reply: some chat templates put the opener in the prompt.
    """
    reply = _with_tags_for_words(reply)
    if not any(map(reply.__contains__, _FIRST_CHARACTERS)):
        return reply, ""
    said, start = [], 0
    for closer in _CLOSER.finditer(reply):
        opener = _OPENER.search(reply, start, closer.start())
        if opener:
            said.append(reply[start : opener.start()])
        start = closer.end()
    thought = ""
    unclosed = _OPENER.search(reply, start)
    if unclosed:
        reply, thought = reply[: unclosed.start()], reply[unclosed.end() :]
    said.append(reply[start:])
    return "\n".join(filter(None, said)), thought


def without_thinking(reply: str) -> str:
    """What the model said, which is the same whether or not the provider sent its thinking apart."""
    turn, _ = first_turn(reply)
    return without_tokens(split_thinking(turn)[0]).strip()


def _with_tags_for_words(reply: str) -> str:
    opener = _OPENING_WORDS.match(reply)
    if opener and opener.lastindex:
        closer = _WORDS[opener.lastindex - 1].closer
        reply = "<think>" + re.sub(closer, "</think>", reply[opener.end() :], count=1)
    for closer in _CLOSERS_WITHOUT_OPENER:
        reply = reply.replace(closer, "</think>")
    return reply
