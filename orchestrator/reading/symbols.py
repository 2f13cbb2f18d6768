"""Finds the answer of a reply where the label is made of symbols: "] )", "x < 5", "C++"."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import starmap

from orchestrator.model.kind import NO_ANSWER, Reading
from orchestrator.reading import conclusions, formulas, prose

_SYMBOL = re.compile(r"[^\w\s.,:;'\"$]")
_WORD = re.compile(r"[^\W\d_]{3}|[^\x00-\u03ff\W]")
_MATHS_COMMAND = re.compile(r"(?<![\w:])\\(?!text|mbox|math[rbis][mft]|[nt]\b)[a-zA-Z]{2}")
_SUM_OF_WORDS = re.compile(r"[a-z_]+(?:(?: - | ?[*/] ?)[a-z_]+)+")
_VARIABLES = re.compile(r"(?<![a-zA-Z])[a-zA-Z]{1,2}(?![a-zA-Z])")
_NAMED = re.compile(r"^(?:so |thus |hence |therefore,? )?(?:d[a-z]/d[a-z]|[^\W\d](?:_\w)?'*(?:\(\w\))?) ?= ?(?!.*=)")
_BRACKETED_LETTER = re.compile(r"\(\w\)")
_SPELLINGS = (("<=", "≤"), (">=", "≥"), ("!=", "≠"), ("**", "^"), ("sqrt", "√"), ("×", "x"), ("\\", ""))
_WRAPPERS = (
    ("**", "**"),
    ("`", "`"),
    ("$", "$"),
    ('"', '"'),
    ("'", "'"),
    ("*", "*"),
    ("", "."),
    ("** ", ""),
    ("", "**"),
)
_MAX_WRAPPERS = 6
_SENTENCE_END = re.compile(r"(?<=\.) (?=[a-z]{2})|\n")
_ENDS_WITH_MARKER = re.compile(r"(answer(?: is)?)\*{0,2}:?\*{0,2} ?\n\s*+")
_BOLD_MARKER = re.compile(r"\*\*((?:final )?answer)(?::\*\*|\*\*:)")
_COPULA = re.compile(r" (?:is|are|was|be):? |^it's ")
_REASON = re.compile(r",? (?:because|since|which)\b| \((?=[a-z]{3,} )")
_DOUBT = re.compile(r"\b(?:not|or|either|maybe|perhaps|if)\b")


def is_symbolic(label: str) -> bool:
    """Whether a label's symbols carry its meaning, so that none may be dropped as punctuation."""
    text = prose.unwrapped(label)
    if _MATHS_COMMAND.search(label) or _SUM_OF_WORDS.fullmatch(text) or formulas.is_formula(_bare(label)):
        return True
    return bool(_SYMBOL.search(text)) and not _WORD.search(text) and not _BRACKETED_LETTER.fullmatch(text)


def label_key(label: str) -> str:
    return _squeezed(_bare(label)) or label


def as_written(key: str) -> str:
    return key.translate({ord("ⓐ") + place: ord("A") + place for place in range(26)})


def _bare(label: str) -> str:
    text = _with_capitals_kept(prose.unwrapped(label), [label]).lower().strip()
    return text.strip("$ ") if len(text) > 2 else text


def _with_capitals_kept(text: str, labels: Collection[str]) -> str:
    """Where a label has both R and r, R becomes a letter that lowering leaves apart from r."""
    letters = set("".join(_VARIABLES.findall(" ".join(map(prose.unwrapped, labels)))))
    in_both_cases = [letter for letter in letters if letter.isupper() and letter.lower() in letters]
    if not in_both_cases:
        return text
    circled = {ord(letter): ord(letter) - ord("A") + ord("ⓐ") for letter in in_both_cases}
    return _VARIABLES.sub(lambda run: run[0].translate(circled), text)


class _Matcher:
    """Finds the key of the label that a text says."""

    def __init__(self, labels: Collection[str]) -> None:
        self._keys = set(map(label_key, labels))
        self._formulas = {label_key(label): _bare(label) for label in labels if formulas.is_formula(_bare(label))}

    def __call__(self, text: str) -> Reading | None:
        keys = list(_unwrappings(text))
        for key in map(_squeezed, keys):
            if key in self._keys:
                return Reading(key)
        said = keys[-1].replace("$", "")
        for key, formula in self._formulas.items():
            # One side may leave out what the formula stands for: "y = 2x + 3".
            pairs = [(formula, said), (formula, _NAMED.sub("", said))]
            if "=" not in said:
                pairs.append((_NAMED.sub("", formula), said))
            if any(starmap(formulas.are_the_same, pairs)):
                return Reading(key, loose=True)
        return None


_matcher = lru_cache(maxsize=1024)(_Matcher)


def read_symbols(text: str, labels: tuple[str, ...]) -> Reading:
    """The answer in `text`, which is unwrapped but still has its Markdown. A right one is its `label_key`."""
    match = _matcher(labels)
    text = _with_capitals_kept(text, labels)
    text = _ENDS_WITH_MARKER.sub(r"\1: ", _BOLD_MARKER.sub(r"\1:", prose.lowered(text)))
    sentences = list(filter(None, map(str.strip, _SENTENCE_END.split(text))))
    if not sentences:
        return NO_ANSWER

    def read(sentence: str, marked: bool) -> Reading | None:
        if not marked and not _SYMBOL.search(sentence):
            return None
        return _read_sentence(sentence, match)

    announced = conclusions.announced_answer(sentences, read)
    if announced:
        return announced
    first, last = _read_sentence(sentences[0], match), _read_sentence(sentences[-1], match)
    if len(sentences) > 1 and not _WORD.search(sentences[0]):
        if _WORD.search(sentences[-1]) and _WORD.search(sentences[1]):
            return conclusions.after_second_thoughts(first._replace(opens=True), sentences[1:], read)
        if len(sentences) == 2 and first.answer != last.answer:
            return NO_ANSWER
    return last._replace(closes=True)


def _read_sentence(sentence: str, match: _Matcher) -> Reading:
    whole = match(sentence)
    if whole:
        return whole
    clause = _REASON.split(sentence, maxsplit=1)[0]
    if _DOUBT.search(clause) or prose.UNDETERMINED.search(sentence):
        return NO_ANSWER
    predicate = match(_COPULA.split(clause)[-1])
    if predicate:
        return predicate._replace(loose=True)
    *_, innermost = _unwrappings(sentence)
    return Reading(_squeezed(innermost) or None)


def _unwrappings(text: str) -> Iterator[str]:
    """The text, and then without each layer of quotes or Markdown, since any of them may be part of the answer."""
    text = text.strip()
    yield text
    for _ in range(_MAX_WRAPPERS):
        for opener, closer in _WRAPPERS:
            if len(text) > len(opener + closer) and text.startswith(opener) and text.endswith(closer):
                text = text.removeprefix(opener).removesuffix(closer).strip()
                yield text
                break
        else:
            return


def _squeezed(text: str) -> str:
    """The text without spaces, except those that keep two numbers apart."""
    text = re.sub(r" (?!\d)|(?<!\d) ", "", " ".join(text.split()))
    for spelling, symbol in _SPELLINGS:
        if text != spelling:
            text = text.replace(spelling, symbol)
    return text
