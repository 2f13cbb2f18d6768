"""Replaces a name or a phrase where it stands by itself."""

from itertools import pairwise


def replace_whole(text: str, phrase: str, replacement: str) -> str:
    """Replace the phrase, except within a longer word, number or hyphenated term."""
    # No pattern, since compiling one for each phrase would cost more than all the rest of the reading.
    if not phrase or phrase not in text:
        return text
    parts = text.split(phrase)
    pieces = [parts[0]]
    for before, after in pairwise(parts):
        is_joined = _joins(after[:2], phrase[-1]) or _joins(before[:-3:-1], phrase[0])
        is_negated = before.endswith(("-", ".")) and phrase[0].isdigit()
        pieces += [phrase if is_joined or is_negated else replacement, after]
    return "".join(pieces)


def _joins(outward: str, edge: str) -> bool:
    """Whether the phrase runs on into `outward`, the two characters beside it, of which the nearer is first."""
    nearer, further = outward[:1], outward[1:]
    if nearer.isalnum() or nearer in ("√", "^", "+", "#", "±"):
        return True
    if nearer == "-":
        return further.isalnum()
    return nearer in (".", ",", "/", ":") and further.isdigit() and edge.isdigit()
