"""Finds the answer of a reply where the label is free text."""

import re
import unicodedata
from collections.abc import Callable, Collection

from orchestrator.model.kind import NO_ANSWER, Reading
from orchestrator.reading import conclusions, prose
from orchestrator.reading.number_words import with_digits
from orchestrator.reading.numerals import NUMBER_WORDS

NOTHING = "nothing"

# Signs that change a word's meaning stay: "c++", "c#", "o-", "-5", "3.5", "√x", "a < b".
_WORD = re.compile(
    r"(?:(?<![\w-])-(?=\w))?\w+(?:[.:/]\d+)*(?:\++|#|(?<!\w{3})-(?![\w>-]))?|"
    r"[±^<+=%|¬÷\u2200-\u22ff]|(?<=\w )>|(?<=\w)>"
)
_MARKED_LETTER = re.compile(r"([a-z](?:'+|′+|!))\.?")  # a derivative or a factorial
_CLOCK_TIME = re.compile(r"\b0?(\d{1,2})(?::00|[:.](\d\d))? ?([ap])\.?m\b(\.(?= [a-z]))?", re.IGNORECASE)
_ACCENT = re.compile("(?<=[a-z])[\u0300-\u036f]+")
_STROKED_LETTERS = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_ARTICLES = ("a", "an", "the")
_CLAUSE_BREAK = re.compile(r"[,;.\n]| and ")
_LETTERS = re.compile(r"a(?: (?:and|then|[a-z]))+")  # whose first is no article
_HEDGE = re.compile(r"\b(?:or|either|maybe|perhaps)\b")
_DENIAL = re.compile(r"\b(?:not|never|neither|nor)\b")
_AFTER_THE_ANSWER = re.compile(r"[,;(]| - | (?:because|since)\b")
_REASON = re.compile(r"[;(]| - |,? (?:because|since)\b")
_COPULA = re.compile(
    r" (?:is|are|was|were|be|it's|lives|remains|ends up)(?: (?:now|still|currently|located|actually))* "
)
_LEAD_IN = re.compile(r"^(?:(?:in|inside|at|on|to|called|named|carrying|holding) )")
_TIME = re.compile(r" (?:now|right now|at the moment|at the end)\W*$")
_ITEM_BREAK = re.compile(r"[,;&\n]| and |(?<=\w)/")
_ROLE = re.compile(r"\w+(?: \w+)? is(?: [\w-]+){1,3}")
_HAS_NOTHING = re.compile(r"\w+ (?:is not (?:carrying|holding)|does not have) any(?:thing| objects?)\W*")
_CONFIRMS = re.compile(r"\b(?:yes|correct|right|confirm\w*|check\w*|verify|holds|stands)\b")
_MAX_COUNT_CHARS = 40

Key = Callable[[str], str]  # gives the form in which two answers are compared


def normalised(text: str) -> str:
    """Lowered text without punctuation, accents or a leading article."""
    folded = text.casefold()
    if marked := _MARKED_LETTER.fullmatch(folded.strip()):
        return marked[1].replace("′", "'")
    if not folded.isascii():
        bare_letters = _ACCENT.sub("", unicodedata.normalize("NFD", folded)).translate(_STROKED_LETTERS)
        folded = unicodedata.normalize("NFC", bare_letters)
    words = _WORD.findall(folded)
    if len(words) > 1 and words[0] in _ARTICLES and not _LETTERS.fullmatch(" ".join(words)):
        del words[0]
    return " ".join(words) or text.strip(" .")


def with_one_clock(text: str) -> str:
    """The text with one spelling for times of day: 1:58 a.m., 01:58AM and 1.58 am all become 1:58 am."""
    return _CLOCK_TIME.sub(lambda time: f"{time[1]}:{time[2] or '00'} {time[3].lower()}m", text)


def on_a_24_hour_clock(key: str) -> str:
    time = _CLOCK_TIME.fullmatch(key)
    if time is None:
        return key
    return f"{int(time[1]) % 12 + (12 if time[3] == 'p' else 0):02}:{time[2] or '00'}"


def as_a_list(text: str) -> str:
    """The key of a list in its order, however its items are joined."""
    words = [word for word in normalised(text).split() if word not in ("and", "then")]
    if any(len(word) > 1 for word in words):
        words = [word for word in words if word not in _ARTICLES]
    return " ".join(words) or normalised(text)


def as_roles(text: str) -> str:
    return ",".join(sorted(filter(None, map(as_a_list, _CLAUSE_BREAK.split(text)))))


def as_a_set(text: str) -> str:
    """The key of a list whose order does not matter."""
    items = [normalised(item) for item in _ITEM_BREAK.split(text) if item.strip()]
    # The sandbox joins the items of a program's list with spaces.
    if len(items) == 1:
        items = items[0].split()
    return ",".join(sorted(items))


def is_a_list_of_roles(label: str) -> bool:
    """Whether it is like "Al is a knight, and Bo is a knave", whose clauses may come in any order."""
    clauses = [clause.strip(" .") for clause in _ITEM_BREAK.split(label) if clause.strip(" .")]
    return len(clauses) > 1 and all(map(_ROLE.fullmatch, clauses))


def label_key(label: str, key: Key = normalised) -> str:
    return key(prose.lowered(with_one_clock(prose.plain(label)))) or label.strip()


def lone_word(text: str) -> str | None:
    """The key of a reply that is one ordinary word, which needs no further reading."""
    word = text.lower()
    if not (word.isascii() and word.isalpha()) or text[1:] != word[1:] or "final" in word or word in NUMBER_WORDS:
        return None
    if _HEDGE.match(word) or _DENIAL.match(word) or prose.UNDETERMINED.match(word) or word.startswith("analysis"):
        return None
    return word


def read_phrase(text: str, accepted: Collection[str], key: Key = normalised) -> Reading:
    """The answer in plain `text`. Free text has no vocabulary to find one by, so the `accepted` ones are given."""
    text = prose.lowered(text)
    sentences = prose.sentences(text)
    if not sentences:
        return NO_ANSWER
    for whole in (key(text), key("\n".join(sentences))):
        if whole in accepted and not _is_asked(sentences[-1]):
            return Reading(whole, opens=True, closes=True)
    for place in range(len(sentences) - 1, -1, -1):
        said = prose.announced(sentences[place])
        if not said:
            continue
        following = sentences[place + 1 :]
        # A label may hold a full stop: "St. Louis".
        with_rest = key("\n".join([said, *following]))
        if with_rest in accepted:
            return Reading(with_rest, marked=True)
        if _is_taken_back(following):
            break
        return _read_sentence(said, accepted, key)._replace(marked=True)
    first, last = _read_sentence(sentences[0], accepted, key), _read_sentence(sentences[-1], accepted, key)
    # A bare first sentence is the answer, and what follows explains it.
    is_bare = (first.answer in accepted and not first.loose) or len(sentences[0].split()) == 1
    is_explained = len(sentences) > 1 and len(sentences[-1].split()) > 3
    if is_bare and is_explained and not conclusions.takes_back(text) and not _HEDGE.match(sentences[1]):
        return first._replace(opens=first.answer in accepted)
    return last._replace(closes=True, opens=len(sentences) == 1 and last.answer in accepted)


def _is_asked(sentence: str) -> bool:
    return sentence.endswith("?") and " " not in sentence


def _is_taken_back(following: list[str]) -> bool:
    if not following:
        return False
    afterwards = " ".join(following)
    if prose.RETRACTION.search(afterwards) or _HEDGE.match(afterwards):
        return True
    return bool(prose.CORRECTION.search(afterwards)) and not _CONFIRMS.search(following[-1])


def _read_sentence(sentence: str, accepted: Collection[str], key: Key) -> Reading:
    whole = key(sentence)
    if whole in accepted and not _is_asked(sentence):
        return Reading(whole)
    if NOTHING in accepted and _HAS_NOTHING.fullmatch(sentence):
        return Reading(NOTHING, loose=True)
    if _HEDGE.search(sentence) or prose.UNDETERMINED.search(sentence) or sentence.endswith("?"):
        return NO_ANSWER
    if _DENIAL.search(_AFTER_THE_ANSWER.split(sentence, maxsplit=1)[0]) or prose.REFUSAL.search(sentence):
        return NO_ANSWER
    for candidate in _candidates(sentence, is_list=key is not normalised):
        candidate = _TIME.sub("", candidate).strip()
        for form in (candidate, _LEAD_IN.sub("", candidate)):
            if key(form) in accepted:
                return Reading(key(form), loose=True)
            if len(form) <= _MAX_COUNT_CHARS and key(with_digits(form)) in accepted:
                return Reading(key(with_digits(form)), loose=True)
    return Reading(whole or None)


def _candidates(sentence: str, *, is_list: bool) -> list[str]:
    """The parts of a sentence that may be its answer: its first clause, its predicate and its subject."""
    ending = _REASON if is_list else _AFTER_THE_ANSWER
    candidates = []
    clause = _without_aside(sentence, ending)
    if clause is not None:
        candidates.append(clause)
    parts = _COPULA.split(f" {sentence}")
    if len(parts) > 1 and not _DENIAL.search(sentence) and " than " not in sentence:
        predicate = _without_aside(parts[-1], ending)
        if predicate is not None:
            candidates.append(predicate)
        if not is_list:
            candidates.append(parts[0].rpartition(",")[2])
    return candidates


def _without_aside(text: str, ending: re.Pattern[str]) -> str | None:
    """The first clause. None where it is only the first item of a list, or is corrected."""
    clause = ending.split(text, maxsplit=1)[0]
    rest = text[len(clause) :]
    if clause in ("yes", "no"):
        return clause
    is_list = rest.startswith(",") and ("," in rest[1:] or " and " in rest[:30] or not rest.startswith(", "))
    # "Paris, France" names one place, but cannot be told from "apple, milk".
    is_pair = rest.startswith(",") and len(rest[1:].split()) == 1
    if is_list or is_pair or prose.CORRECTION.search(rest):
        return None
    return clause
