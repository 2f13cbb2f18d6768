"""Questions whose task is the form of a number. Its value alone is then no answer: 18/24 is not 3/4 reduced."""

import math
import re
from typing import Literal

from orchestrator.reading import prose, quantities

Form = Literal["simplest", "as-labelled"]

_ASKS_FOR_THE_SIMPLEST = re.compile(
    r"\b(?:lowest terms|simplest|simplif(?:y|ied)|reduced? (?:\S+ ){0,2}(?:fraction|form|\S*\d/\d)|irreducible|"
    r"rationali[sz]e|common fraction)"
)
_ASKS_FOR = {
    name: re.compile(rf"\b(?:as|to|into|in) (?:an? |its )?(?:\w+ )?{words}")
    for name, words in {
        "decimal": r"decimal(?! place)",
        "fraction": r"fraction",
        "mixed": r"mixed (?:number|fraction)",
        "percent": r"percent",
        "power": r"(?:scientific notation|standard form|power of)",
    }.items()
}
_UNWORKED = re.compile(r"[/^√\\²³]")  # without one, no question has another form of a whole number
_FRACTION = re.compile(r"-?(?:\d+ (?:and )?)?(\d+) ?/ ?(\d+)")
_DECIMAL = re.compile(r"[^/^√π]*")
_ENDING_CHARACTERS = 300


def form_asked(question: str, label: str) -> Form | None:
    question = question[-_ENDING_CHARACTERS:]
    lowered = question.lower()
    if label.isdigit() and not _UNWORKED.search(lowered):
        return None
    written = _plain(label)
    sort = _sort_of(written)
    if sort in _ASKS_FOR and _ASKS_FOR[sort].search(lowered) and "common fraction" not in lowered:
        return "as-labelled"
    if _ASKS_FOR_THE_SIMPLEST.search(lowered) and sort not in ("decimal", "percent"):
        return "simplest"
    return "as-labelled" if _is_all_that_is_asked(_plain(question), written) else None


def has_form(reply: str, label: str, form: Form) -> bool:
    """Whether `reply`, a number as it was written, is in the form that the question asks for."""
    label = _plain(label)
    ours, theirs = _sort_of(label), _sort_of(reply)
    if {ours, theirs} <= {"whole", "decimal"}:
        return True
    if {ours, theirs} <= {"fraction", "mixed"} and (form == "simplest" or ours == theirs):
        return _is_reduced(reply) or _digits(reply) == _digits(label)
    if ours == "percent":
        return quantities.value_of(reply) == quantities.value_of(label)
    return ours == theirs and _digits(reply) == _digits(label)


def _is_all_that_is_asked(question: str, label: str) -> bool:
    """Whether the question's only number is the answer in another form, as in "What is 2^10?"."""
    numbers = list(quantities.NUMBER.finditer(question))
    if not numbers or len(set(map(quantities.written, numbers))) > 1:
        return False
    is_the_label = quantities.value_in_context(numbers[0]) == quantities.value_of(label)
    return is_the_label and not has_form(quantities.written(numbers[0]), label, "as-labelled")


def _plain(text: str) -> str:
    return quantities.with_symbols(prose.plain(text)).lower().strip()


def _sort_of(number: str) -> str:
    if number.endswith("%"):
        return "percent"
    if "√" in number or "π" in number:
        return "root"
    if "^" in number or re.search(r"\de", number):
        return "power"
    if _DECIMAL.fullmatch(number):
        return "decimal" if "." in number else "whole"
    return "mixed" if re.search(r"\d (?:and )?\d", number) else "fraction"


def _is_reduced(number: str) -> bool:
    fraction = _FRACTION.fullmatch(number)
    return fraction is not None and math.gcd(*map(int, fraction.groups())) == 1


def _digits(number: str) -> list[str]:
    """The numbers written in it, sorted and without any 1, so that √3/2 has those of (1/2)√3."""
    return sorted(each for each in re.findall(r"[\d.]+", number.replace("e", " 10 ")) if each != "1")
