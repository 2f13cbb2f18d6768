"""Takes the Python program from a reply. It is parsed here and never run."""

import re
import textwrap
from collections import deque
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from orchestrator.reading.program_blocks import parsed, with_earlier_blocks, with_last_value_kept
from orchestrator.reading.special_tokens import first_turn, without_tokens
from orchestrator.reading.thinking import split_thinking

MAX_PROGRAM_CHARS = 100_000
_MAX_BLOCKS = 20  # counted from the end
_MAX_TRIMS = 20  # attempts to cut the prose from around a bare program

_FENCE = re.compile(
    r"(?<![`~])(?:`{3,}+(?![\"'])|^[ \t]{0,8}~{3,})(?:[ \t]?([\w+#-]{1,20})[ \t]*(?=\n)|(python3?) )?", re.M
)
_INTRODUCES_OUTPUT = re.compile(r"\b(?:outputs?|prints)(?: is| will be)?\W*$", re.IGNORECASE)
_PYTHON_LABELS = frozenset({"", "python", "python3", "py", "py3", "ipython", "code", "tool_code"})
# What models put around code that they mean to have run. The code may run to the end of the turn.
_TOOL_MARKERS = {
    "Llama 3": (r"<\|python_tag\|>", r"\Z"),
    "Llama 4": (r"<\|python_start\|>", r"<\|python_end\|>"),
    "Code Llama": (r"\[PYTHON\]", r"\[/PYTHON\]"),
    "gpt-oss": (r"to=python[^\n<]{0,20}(?:<\|\w{1,20}\|>\w{0,20} ?){0,2}<\|message\|>", r"<\|end\|>"),
    "agent prompts": (r"<(?:code|python|execute|tool_code)>", r"</(?:code|python|execute|tool_code)>"),
}
_TOOL_CODE = re.compile("|".join(rf"{start}(.*?)(?:{end}|\Z)" for start, end in _TOOL_MARKERS.values()), re.DOTALL)
_STATEMENT = re.compile(
    r"^[ \t]*+(?:import \w|from [\w.]++ import |def \w++\(|class \w++[:(]|print\(|(?:for|while|if) .{1,200}:$|"
    r"[A-Za-z_][\w.\[\]\"']*+(?:, ?\w++)*+(?:: ?\w++)? *+[-+*/]?=(?!=))",
    re.MULTILINE,
)
_GIVES_RESULT = re.compile(r"\b(?:answer|ans)\b(?:: ?\w++)? *+[-+*/]?=|\bdef solution\(|\bprint\(")


class _Block(NamedTuple):
    language: str
    body: str
    closed: bool


def extract_program(reply: str, *, truncated: bool = False, example: str | None = None) -> str | None:
    """The last fenced block that gives a result, else the last that holds code, else the bare code in the reply.

    A truncated reply has one only if its last block was closed: half a program may run, and give half an answer.
    The program of the prompt's worked `example` is an echo, and is passed over.
    """
    said = _with_fences_for_tool_markers(reply, truncated).replace("\r\n", "\n")
    fenced = deque(_fenced_blocks(said), maxlen=_MAX_BLOCKS)
    if truncated and not (fenced and fenced[-1].closed):
        return None
    blocks = [code for code in _python_blocks(fenced) if code != example]
    if blocks:
        return _assembled(blocks)
    if truncated or len(said) > MAX_PROGRAM_CHARS:
        return None
    # What precedes a lone fence may be code: some models write only the closing one.
    bare = _bare_program(_FENCE.split(said, maxsplit=1)[0])
    return None if bare == example else bare


def _with_fences_for_tool_markers(reply: str, truncated: bool) -> str:
    """What the model said, without its thinking and its special tokens."""
    turn, ended = first_turn(reply)
    said, thought = split_thinking(turn)
    if "to=python" in thought:
        said += thought[thought.index("to=python") :]  # gpt-oss calls its tool without leaving its thinking
    if "```" not in said and ("<" in said or "[PYTHON]" in said) and (ended or not truncated):
        said = _TOOL_CODE.sub(lambda call: f"\n```python\n{call[call.lastindex or 0]}\n```\n", said)
    return without_tokens(said)


def _python_blocks(fenced: Iterable[_Block]) -> list[str]:
    """The blocks that hold code. One that is not labelled as Python must have a statement that prose would not."""
    blocks = []
    for label, body, _ in fenced:
        if label not in _PYTHON_LABELS or len(body) > MAX_PROGRAM_CHARS:
            continue
        code = _tidy(body)
        if _STATEMENT.search(code) or (label.startswith("py") and _does_something(code)):
            blocks.append(code)
    return blocks


def _assembled(blocks: list[str]) -> str:
    giving = [place for place, code in enumerate(blocks) if _GIVES_RESULT.search(code)]
    last = giving[-1] if giving else len(blocks) - 1
    program = with_earlier_blocks(blocks[last], blocks[:last])
    if len(program) > MAX_PROGRAM_CHARS:
        program = blocks[last]
    return with_last_value_kept(program)


def _fenced_blocks(text: str) -> Iterator[_Block]:
    if "```" not in text and "~~~" not in text:
        return
    fences = _FENCE.finditer(text)
    for opener in fences:
        closer = next(fences, None)
        body = text[opener.end() : closer.start() if closer else None]
        language = (opener[1] or opener[2] or "").lower()
        if not language and _INTRODUCES_OUTPUT.search(text, max(opener.start() - 40, 0), opener.start()):
            language = "output"
        yield _Block(language, body, closed=closer is not None)


def _does_something(code: str) -> bool:
    """Whether a Python block is a program. A lone word or literal in one is an answer or an output."""
    return bool(re.search(r"\w\(|^(?:while|for|try|with|raise|assert|del|class|def)\b", code, re.MULTILINE))


def _tidy(code: str) -> str:
    return textwrap.dedent(code.replace("\0", "")).strip("\n").rstrip()


def _bare_program(text: str) -> str | None:
    first = _STATEMENT.search(text)
    if first is None:
        return None
    whole = _tidy(text)
    if not isinstance(parsed(whole), int):
        return whole
    code = _tidy(text[first.start() :])
    lines = code.split("\n")
    for _ in range(_MAX_TRIMS):
        bad = parsed("\n".join(lines))
        if not isinstance(bad, int):
            break
        del lines[max(min(bad, len(lines)) - 1, 0) :]
    kept = "\n".join(lines).rstrip()
    if _GIVES_RESULT.search(kept) and not _STATEMENT.search(code, len(kept)):
        return kept
    # A program with a syntax error is still a program. Prose that holds an equation is not.
    return code if _GIVES_RESULT.search(code) else None
