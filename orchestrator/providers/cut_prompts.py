"""Finds the context window of a server that cuts long prompts in silence, from the input tokens that it reports.

A low count proves nothing: some servers leave cached tokens out of it. A cut shows as a ceiling: the highest count
of all, given to a prompt that should have had more, and either a round number or the same for prompts of other lengths.
"""

from dataclasses import dataclass, field

TOLERANCE = 4  # tokens; a server keeps a few for its own, or cuts at a word
TELLING_TOKENS = 160  # a smaller count is mostly the chat template

_SMALLEST_WINDOW = 200
_SHORTFALL = 1.1
_USUAL_CHARS_PER_TOKEN = 4.0
_TEMPLATE_TOKENS = 40  # that a chat template adds
_OTHER_LENGTH_CHARS = 100
_SIZES_KEPT = 100
_FAR_OTHER_LENGTH = 1.25


@dataclass(slots=True)
class CutDetector:
    """Watches the counts of one model on one server."""

    window: int | None = None
    _highest: int = 0
    _sizes_at_highest: set[int] = field(default_factory=set)  # of the prompts, in characters
    _longest_whole: tuple[int, int] = (0, 0)  # the characters and tokens of the longest prompt below the highest count

    def was_cut(self, chars: int, tokens: int, cached: int = 0) -> bool:
        """Learn from one reply's count, and return whether its prompt was cut.

        `tokens` may or may not hold `cached`.
        """
        if self.window and tokens > self.window + TOLERANCE and tokens > self._highest + TOLERANCE:
            self.window = None  # the server has been given more room
        if self.window and abs(tokens - self.window) <= TOLERANCE:
            return True
        if tokens < TELLING_TOKENS:
            return False
        if tokens < self._highest - TOLERANCE:
            # Some servers keep half of the window, to leave room for the reply.
            overflows = _expected_tokens(chars, self._at_highest()) > 2 * (tokens + cached)
            is_cut = overflows and 2 * tokens >= self._highest and _is_near_a_power_of_two(tokens)
            if not is_cut:
                self._longest_whole = max(self._longest_whole, (chars, tokens), key=_tokens_of)
        else:
            self._note_at_highest(chars, tokens)
            falls_short = _expected_tokens(chars, self._longest_whole) >= _SHORTFALL * (tokens + cached)
            is_cut = falls_short and self._is_ceiling(tokens)
        is_cut = is_cut and tokens >= _SMALLEST_WINDOW
        if is_cut:
            self.window = tokens
        return is_cut

    def _at_highest(self) -> tuple[int, int]:
        return min(self._sizes_at_highest, default=0), self._highest

    def _note_at_highest(self, chars: int, tokens: int) -> None:
        if tokens > self._highest + TOLERANCE:
            self._longest_whole = max(self._longest_whole, self._at_highest(), key=_tokens_of)
            self._highest, self._sizes_at_highest = tokens, set()
        if len(self._sizes_at_highest) < _SIZES_KEPT:
            self._sizes_at_highest.add(chars)

    def _is_ceiling(self, tokens: int) -> bool:
        shortest, longest = min(self._sizes_at_highest), max(self._sizes_at_highest)
        if shortest < 2 * tokens:  # too short to fill such a window: this server reports one number whatever it reads
            return False
        if tokens % 256 == 0 or tokens % 500 == 0 or _is_near_a_power_of_two(tokens):
            return True
        if longest - shortest <= _OTHER_LENGTH_CHARS:
            return False
        return len(self._sizes_at_highest) > 3 or longest > _FAR_OTHER_LENGTH * shortest


def cut_message(window: int) -> str:
    return f"The server read only about {window:,} tokens of this prompt, without saying so. Its context is too small."


def _expected_tokens(chars: int, like: tuple[int, int]) -> float:
    known_chars, known_tokens = like
    if known_tokens < TELLING_TOKENS:
        return chars / _USUAL_CHARS_PER_TOKEN
    return _TEMPLATE_TOKENS + (known_tokens - _TEMPLATE_TOKENS) * chars / max(known_chars, 1)


def _tokens_of(prompt: tuple[int, int]) -> int:
    return prompt[1]


def _is_near_a_power_of_two(tokens: int) -> bool:
    return any(near > 0 and near.bit_count() == 1 for near in range(tokens - TOLERANCE, tokens + TOLERANCE + 1))
