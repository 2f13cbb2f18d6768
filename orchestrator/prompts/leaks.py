"""Tells whether a problem is one of a prompt's own examples."""

import re
import unicodedata
from collections.abc import Iterable

# Signs that can change a problem stay: 7 + 10 is not 7 - 10, and 1.5 is not 15.
_LAYOUT = re.compile(r"\b(?:story|question|context|q):|[\s?!;\"'“”‘’`\[\]]|(?<!\d)[.,:]|[.,:](?!\d)")
_ENDING_LETTERS = 4
_TAIL_CHARACTERS = 16


class ShownExamples:
    """A prompt's examples. Case, spacing, punctuation and where the story ends make no difference to a match."""

    def __init__(self, examples: Iterable[tuple[str, str]]) -> None:
        self._gists = {_gist(f"{story} {question}") for story, question in examples}
        self._endings = set(map(_ending, self._gists))

    def hold(self, story: str, question: str) -> bool:
        # Every prompt of a sweep passes through here, and nearly all are told apart by their last few letters.
        tail = question[-_TAIL_CHARACTERS:].lower()
        ending = _ending(tail)
        if tail.isascii() and ":" not in tail and len(ending) == _ENDING_LETTERS and ending not in self._endings:
            return False
        return bool(self._gists) and _gist(f"{story} {question}") in self._gists


def _ending(text: str) -> str:
    return "".join(filter(str.isalnum, text))[-_ENDING_LETTERS:]


def _gist(text: str) -> str:
    return _LAYOUT.sub("", unicodedata.normalize("NFKC", text).casefold())
