"""Make a provider's text safe to keep: fit for Postgres, and free of the key even where it is echoed in part."""

import re
from collections.abc import Mapping
from typing import Any

from orchestrator.providers.fields import storable
from orchestrator.sweeps.private_params import private_texts

MARK = "[key]"
MAX_MESSAGE_CHARS = 400
# The shortest piece of a key that is hidden wherever it stands. A shorter key is a placeholder such as "x" or
# "EMPTY", and hiding that would damage answers.
PIECE_CHARS = 8
_END_CHARS = 4  # providers show this much of a masked key, as in sk-***wxyz

_CONTROL = re.compile(r"[\s\x00-\x1f\x7f-\x9f]+")
_PLAIN_WORD = re.compile(r"[A-Za-z][a-z]{,14}")
_NOT_PROSE = re.compile(r"(?<![\w-])(?![A-Za-z][a-z]*(?![\w-]))[\w-]{4,}")
_BESIDE_A_MASK = re.compile(
    r"(?<![\w-])[\w-]{4,}(?=\*{3}|\.{3}|…)|(?:(?<=\*{3})|(?<=\.{3})|(?<=…)|(?<=ending in ))[\w-]{4,}"
)


def without_secrets(message: str, key: str | None, *params: Mapping[str, Any]) -> str:
    """A server's error may quote the whole request, with a key that was passed as a parameter."""
    for secret in private_texts([dict(each) for each in params]):
        if len(secret) >= PIECE_CHARS:
            message = message.replace(secret, MARK)
    return Scrubber(key or "").message(message)


class Scrubber:
    def __init__(self, key: str) -> None:
        self._key = key
        self._pieces = {key[start : start + PIECE_CHARS] for start in range(len(key) - PIECE_CHARS + 1)}
        # Any piece holds one of these, and they are a quarter as many to look for in every reply.
        starts = [*range(0, len(key) - _END_CHARS, _END_CHARS), len(key) - _END_CHARS] if self._pieces else []
        self._signs = tuple({key[start : start + _END_CHARS] for start in starts})

    def reply(self, text: str) -> str:
        """A model's text, changed no more than it must be."""
        if "\0" in text or not text.isascii():
            text = storable(text)
        for sign in self._signs:
            if sign in text:
                return _BESIDE_A_MASK.sub(self._hide_end, self._hide_pieces(text, spare_words=True))
        return text

    def message(self, text: str) -> str:
        """One short line, with nothing in it that a terminal would obey."""
        text = _CONTROL.sub(" ", storable(text[: 8 * MAX_MESSAGE_CHARS])).strip()
        if self._pieces:
            text = _BESIDE_A_MASK.sub(self._hide_end, self._hide_pieces(text, spare_words=False))
            text = _NOT_PROSE.sub(self._hide_end, text)
        elif self._key:
            text = re.sub(rf"(?<!\w){re.escape(self._key)}(?!\w)", MARK, text)
        return text if len(text) <= MAX_MESSAGE_CHARS else text[: MAX_MESSAGE_CHARS - 1] + "…"

    def _hide_pieces(self, text: str, *, spare_words: bool) -> str:
        present = "|".join(re.escape(piece) for piece in self._pieces if piece in text)
        if not present:
            return text

        def hide(run: re.Match[str]) -> str:
            # "required" in an answer is not an echo of the key "sk-no-key-required".
            return run[0] if spare_words and run[0] != self._key and _PLAIN_WORD.fullmatch(run[0]) else MARK

        return re.sub(rf"(?:(?={present}).){{1,{len(self._key)}}}.{{{PIECE_CHARS - 1}}}", hide, text)

    def _hide_end(self, word: re.Match[str]) -> str:
        return MARK if self._key.startswith(word[0]) or self._key.endswith(word[0]) else word[0]
