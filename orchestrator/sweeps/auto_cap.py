"""`max_tokens: auto`: the cap on the next reply, from the lengths of those so far.

A cut reply is paid for and thrown away, while room that is not used costs only a reservation. So the caps are generous.
"""

AUTO = -1  # in place of a number of tokens
FIRST_TOKENS = 16_384
MOST_TOKENS = 2**21  # past this a reply could not be stored

_LEAST_TOKENS = 1024
_HEADROOM = 4
_REPLIES_TO_TRUST = 4
_FIRST_TOKENS_PER_INPUT_TOKEN = 16  # a model may think for 150 tokens about a fact of ten


class AutoCap:
    """Learns the cap for one model, asked in one way."""

    def __init__(self) -> None:
        self._replies = 0
        self._longest: dict[int, tuple[int, int]] = {}  # output and input tokens, by the doubling that the input is in

    def learn(self, input_tokens: int, output_tokens: int) -> None:
        self._replies += 1
        size = input_tokens.bit_length()
        self._longest[size] = max(self._longest.get(size, (0, 0)), (output_tokens, max(input_tokens, 1)))

    def cap_for(self, input_tokens: int) -> int:
        wanted = _HEADROOM * self._likely_longest(input_tokens)
        if self._replies < _REPLIES_TO_TRUST:
            wanted = max(wanted, FIRST_TOKENS, _FIRST_TOKENS_PER_INPUT_TOKEN * input_tokens)
        cap = _LEAST_TOKENS
        while cap < min(wanted, MOST_TOKENS):
            cap *= 2
        return cap

    def _likely_longest(self, input_tokens: int) -> float:
        """The longest reply to a prompt of this size or less. Past the sizes seen, it grows in step with the prompt."""
        size = input_tokens.bit_length()
        seen = [each for each in sorted(self._longest) if each <= size] or sorted(self._longest)[:1]
        if not seen:
            return 0
        nearest_output, nearest_input = self._longest[seen[-1]]
        longest = max(self._longest[each][0] for each in seen)
        return max(longest, nearest_output * input_tokens / nearest_input)


def raised(cap: int) -> int:
    """The cap with which to ask again, after `cap` cut a reply."""
    return min(_HEADROOM * cap, MOST_TOKENS)
