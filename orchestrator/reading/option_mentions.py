"""Finds where a text names an option, by its key, its text or both, and puts one character in that place."""

import re
from collections.abc import Sequence

from orchestrator.reading import prose
from orchestrator.reading.whole_words import replace_whole

# A mention is a private-use character: its form's base plus the option's position.
BY_KEY, BY_TEXT, BY_CAPITAL = 0xE000, 0xE100, 0xE200  # "(B)" or "option B"; "Oslo"; a "B" that may be a name
CONFLICT = "\ue0ff"  # a key with the text of another option
ANY = "[\ue000-\ue2ff]"
KEYED, WORDED, CAPITAL = "[\ue000-\ue0ff]", "[\ue100-\ue1ff]", "[\ue200-\ue2ff]"

_MENTION = re.compile(ANY)
_LONE_CAPITAL = re.compile(r"(?<![\w'°])([A-Z])(?![\w+#]|'\w|[-.]\w)")
_AFTER_A_KEY = r"is|was|and|or|because|since|as|seems|would be|should be|fits|matches|with|but|not|being|must be"
_NEXT_WORD = re.compile(rf" (?!(?:{_AFTER_A_KEY})\b)[a-z0-9]")
_KEY = r"[a-zA-Z]|[0-9]{1,2}"
_STANDS_ALONE = r"(?![\w']|[.,/:]\d)"
_KEYED = re.compile(
    rf"(?:(?:\b(?:option|choice) )?(?<![\w)])\((?:option )?(?P<bracketed>{_KEY})\)|"
    rf"\b(?:option|choice|letter|answer(?= [A-Z0-9]))(?: number| no\.)?:? ?(?<![a-z])"
    rf"(?P<named>{_KEY}){_STANDS_ALONE}\)?|"
    rf"(?<![\w(.'])(?P<closed>{_KEY})\)(?<![\d+x/-] \w\))|"
    rf"(?<![\w.'])(?P<bare>{_KEY})(?:[.:,]| -)?(?= \(?{WORDED}))"
    rf"(?:(?:[.:,]| -)? ?(?P<bracket>\()?'?(?P<text>{WORDED})'?(?(bracket)\))(?! [a-z]{{3}}(?<! bec)(?<! sin)))?"
)
_TEXT_THEN_KEY = re.compile(rf"({WORDED}) ({KEYED})")
_KEPT_CAPITAL = re.compile("[A-Z]")


def position_of(mention: str) -> int:
    return ord(mention) & 0xFF


def mentions_in(text: str) -> list[str]:
    return _MENTION.findall(text)


def with_mentions_marked(text: str, keys: Sequence[str], options: Sequence[str]) -> str:
    """Plain `text` in lower case, with one character in the place of each mention of an option."""
    text = _lowered_but_for_keys(_MENTION.sub("", text), keys)
    phrases = [_lowered_but_for_keys(prose.plain(option), keys).strip(" .") for option in options]
    # The longer text first, since it may hold a shorter one.
    for position in sorted(range(len(phrases)), key=lambda position: -len(phrases[position])):
        phrase = phrases[position]
        if phrase.upper() in keys:
            continue  # it could not be told from a key
        mention = chr(BY_TEXT + position)
        text = replace_whole(text, phrase, mention)
        if phrase.startswith(("a ", "an ", "the ")):
            text = replace_whole(text, phrase.partition(" ")[2], mention)
    text = _KEYED.sub(lambda match: _keyed(match, keys, phrases), text)
    text = _TEXT_THEN_KEY.sub(lambda pair: _agreed(position_of(pair[2]), pair[1], phrases), text)
    return _KEPT_CAPITAL.sub(lambda capital: chr(BY_CAPITAL + keys.index(capital[0])), text)


def _lowered_but_for_keys(text: str, keys: Sequence[str]) -> str:
    pieces = _LONE_CAPITAL.split(text)
    for place in range(0, len(pieces), 2):
        pieces[place] = prose.lowered(pieces[place])
    for place in range(1, len(pieces), 2):
        letter = pieces[place]
        is_named = pieces[place - 1].endswith(("option ", "choice "))
        is_a_word = letter in "AI" and _NEXT_WORD.match(pieces[place + 1]) and not is_named
        if letter not in keys or is_a_word:
            pieces[place] = letter.lower()
    return "".join(pieces)


def _keyed(match: re.Match[str], keys: Sequence[str], phrases: list[str]) -> str:
    written = match["bracketed"] or match["named"] or match["closed"] or match["bare"]
    if written.upper() not in keys:
        return match[0]
    if written in ("a", "i"):
        is_article = match["bare"] and match[0][1:2] == " "
        if is_article or (match["named"] and _NEXT_WORD.match(match.string, match.end("named"))):
            return match[0]
    position = keys.index(written.upper())
    if match["text"]:
        return _agreed(position, match["text"], phrases)
    return match[0] if match["bare"] else chr(BY_KEY + position)


def _agreed(position: int, text_mention: str, phrases: list[str]) -> str:
    if position < len(phrases) and phrases[position] == phrases[position_of(text_mention)]:
        return chr(BY_KEY + position)
    return CONFLICT
