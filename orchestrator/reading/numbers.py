"""Finds the number that a reply concludes with."""

import re
from itertools import pairwise

from orchestrator.model.kind import NO_ANSWER, Reading
from orchestrator.reading import prose, quantities
from orchestrator.reading.number_words import with_digits
from orchestrator.reading.quantities import NUMBER

_BOLD_NUMBER = re.compile(r"\*\*(?<![\d)]\*\*)([-$€£]{0,2}\d[^*\n]{0,40})\*\*")
_STRESS = "‹"
_BEFORE_UNIT = "\t"  # in a reading's `words`
_OPTIONS = re.compile(
    r"%? ?(?:[a-z]+ )?,? ?\(?(?:or|to|and|-) ?(?:maybe |possibly |perhaps )?(?:[a-z] ?= ?)?| ?/ ?|,| (?:r|remainder) ?"
)
_SECOND_SOLUTION = re.compile(r"\b([a-z]) ?= ?(\S{1,30}?),? (?:or |and )?(?=\1 ?=)")  # "x = 2 or x = 3"
_LIST = re.compile(r"[^a-z,;]*+(?:,\d[^a-z,;]*+)*+[,;] [^a-z]*+|-?[\d.]++(?: -?[\d.]++)++")
_SMALLER_UNIT = re.compile(
    r" ?(?:(?:hours?|hrs?|h),? \d+ ?min|min\w*,? \d+ ?sec|(?:feet|foot|ft),? \d+ ?in|dollars?,? \d+ cent|"
    r"years?,? \d+ month|(?:pounds?|lbs?),? \d+ o[uz])"
)
_BOUND_BEFORE = re.compile(
    r"(?:\b(?:more|less|fewer|greater|larger|smaller|higher|lower) than(?: or equal to)? |(?<![-=])[<>≤≥≠] ?|"
    r"^(?:at least|at most|up to|over|under|above|below) )$"
)
_BOUND_AFTER = re.compile(
    r"(?: [a-z]+)? or (?:more|less|fewer|greater|higher|lower|above|below)\b| ?[<≤] ?[a-z]| [>≥] [a-z]\W*$"
)
_ASIDE = re.compile(
    r"\b(?:for|in|over|after|per|every|each|during|across|on|from|all|step|the|than|to [a-z]+|first|by [a-z]+ing) $"
)
_INFINITIVE = re.compile(r"\bto [a-z]+ $")
_SUMS_UP = re.compile(r"(?:so|therefore|thus|hence)\b")
_IS = re.compile(r"\b(?:is|are|was|were|be) $")
_CHECK = re.compile(r"\(.*\)\.?")  # a sentence in brackets, after the conclusion
_DENIED = re.compile(r"\bnot (?:be |equal to )?$")
_REASON = re.compile(r"\b(?:because|since)\b| \((?!-?[\d /.]+\))(?<![-+x/=] \()")
_ALTERNATIVE = re.compile(r"(?:or|alternatively)\b")
_BOXED_FACTORIAL = re.compile(rf"\d!{prose.BOX_CLOSE}")
_WRAPPED = re.compile(r"(?:np\.|numpy\.)?(?:float|int|Decimal|array|Integer|Float)\d*\('?([^()']+)'?\)")
_FRACTION_CALL = re.compile(r"(?:Fraction|Rational)\((-?\d+), ?(\d+)\)")
_EXPRESSION = re.compile(
    r"\w\(|\w\*|\*\w|^[\w./ ]+ [-+] [\w./ ]+$|^[\[({].*(?:, |\d,\d{1,2}\b).*\d|^<|\dj\b|^[-\d./]+ [-\d./ ]+$"
)
_DIGIT = re.compile(r"[0-9π]")
_MOST_WORDS_IN_AN_ANSWER = 4
_SPELLED_OUT_CHARS = 300  # number words are looked for only this far into a sentence


def plain_keeping_stress(text: str) -> str:
    """`prose.plain`, but it still shows which number a sentence put in bold."""
    if "**" in text:
        text = _BOLD_NUMBER.sub(rf"{_STRESS}\1", text)
    return prose.plain(text)


def without_python_types(result: str) -> str:
    return _FRACTION_CALL.sub(r"\1/\2", _WRAPPED.sub(r"\1", result))


def program_value(result: str) -> str:
    """A program's result as a number. An unevaluated expression or a list of numbers is none."""
    result = without_python_types(result)
    return "" if _EXPRESSION.search(result[:500]) else result


def read_number_reply(text: str) -> Reading:
    """The number that plain `text` concludes with, as an exact fraction such as "3/4"."""
    sentences = prose.sentences(prose.lowered(quantities.with_symbols(text)))
    if not sentences:
        return NO_ANSWER
    last = len(sentences) - 1
    if not _DIGIT.search(text):
        sentences[last] = _spelled_in_digits(sentences[last])
    found: Reading | None = None  # in the last sentence that has a number
    for place in range(last, -1, -1):
        sentence = sentences[place]
        announced = _announced_number(sentence)
        if announced:
            return _unless_taken_back(announced._replace(marked=True), found, sentences[place + 1 :])
        is_aside = sentence.endswith("?") or (place > 0 and _CHECK.fullmatch(sentence) and "=" in sentence)
        if found is None and not is_aside:
            working = sentences[place - 1] if place else ""
            found = _read_sentence(sentence, marked=sentence.startswith("answer:"), working=working)
            if found:
                found = found._replace(closes=place == last)
    return _bare_first_line(sentences) or found or NO_ANSWER


def _announced_number(sentence: str) -> Reading | None:
    said = prose.announced(sentence)
    if not said:
        return None
    if _BOXED_FACTORIAL.search(sentence):
        return NO_ANSWER
    if not _DIGIT.search(said):
        said = _spelled_in_digits(said)
    # "Answer:" may also open a whole working, as it does in the prompt.
    if sentence.startswith("answer:") and len(said.split()) > _MOST_WORDS_IN_AN_ANSWER:
        return None
    return _read_sentence(said, marked=True)


def _spelled_in_digits(sentence: str) -> str:
    return with_digits(sentence) if len(sentence) <= _SPELLED_OUT_CHARS else sentence


def _unless_taken_back(announced: Reading, later: Reading | None, following: list[str]) -> Reading:
    if not following:
        return announced
    afterwards = " ".join(following)
    if later is None:
        return NO_ANSWER if prose.RETRACTION.search(afterwards) else announced
    if prose.CORRECTION.search(afterwards) or prose.RETRACTION.search(afterwards):
        return later
    if _ALTERNATIVE.match(afterwards) and len(following) == 1 and later.answer != announced.answer:
        return NO_ANSWER
    return announced


def _bare_first_line(sentences: list[str]) -> Reading | None:
    """The answer of a reply that opens with a bare number. A column of numbers is a list, and no answer."""
    bare = NUMBER.fullmatch(sentences[0].rstrip(".").lstrip(_STRESS))
    if bare is None:
        return None
    if len(sentences) > 1:
        if NUMBER.fullmatch(sentences[1].rstrip(".")) and sentences[1] != sentences[0]:
            return NO_ANSWER
        if prose.CORRECTION.search(" ".join(sentences)):
            return None
    return _reading(bare)._replace(opens=True, closes=len(sentences) == 1)


def _read_sentence(sentence: str, *, marked: bool, working: str = "") -> Reading | None:
    """A sentence's number, or None if it says nothing about the answer. `working` is the sentence before it."""
    if prose.UNDETERMINED.search(sentence) and not (marked and NUMBER.match(sentence)):
        return NO_ANSWER
    sentence = _without_reason(sentence)
    if "=" in sentence:
        sentence = _SECOND_SOLUTION.sub(r"\2 or ", sentence)
    start = max(sentence.rfind("="), sentence.rfind(", so "), sentence.rfind(_STRESS))
    if start < 0 or not NUMBER.search(sentence, start):
        start = 0
    every = list(NUMBER.finditer(sentence, start))
    if not every:
        return None
    numbers = [number for number in every if not _follows(_DENIED, number)]
    if not numbers or (len(numbers) > 1 and _LIST.fullmatch(sentence[start:].lstrip("= "))):
        return NO_ANSWER
    main = [number for number in numbers if not _follows(_ASIDE, number)]
    main = main or [number for number in numbers if _follows(_INFINITIVE, number)] or numbers
    chosen = main[0]
    if not marked and not start:
        chosen = _restated(numbers, working) or main[-1]
    if _is_one_of_two(chosen, list(NUMBER.finditer(sentence)) if start else numbers) or _is_partial(chosen):
        return NO_ANSWER
    return _reading(chosen)


def _restated(numbers: list[re.Match[str]], working: str) -> re.Match[str] | None:
    """In "... = 6. So he saves 6 on 18 roses", the number that was just worked out."""
    if "=" not in working or not _SUMS_UP.match(numbers[0].string) or _follows(_IS, numbers[-1]):
        return None
    result = NUMBER.search(working, working.rindex("="))
    return next((number for number in numbers if result and number[0] == result[0]), None)


def _without_reason(sentence: str) -> str:
    reason = _REASON.search(sentence)
    if reason is None or not NUMBER.search(sentence, 0, reason.start()):
        return sentence
    is_worked_on = reason[0] == " (" and "=" in sentence[sentence.find(")", reason.end()) :]
    return sentence if is_worked_on else sentence[: reason.start()]


def _follows(words: re.Pattern[str], number: re.Match[str]) -> bool:
    return bool(words.search(number.string, max(number.start() - 28, 0), number.start()))


def _is_one_of_two(chosen: re.Match[str], numbers: list[re.Match[str]]) -> bool:
    """Whether the number is offered beside another, as in "16 or 18"."""
    for left, right in pairwise(numbers):
        if chosen.span() not in (left.span(), right.span()):
            continue
        between = chosen.string[left.end() : right.start()].replace(_STRESS, "")
        if _OPTIONS.fullmatch(between) and quantities.value_in_context(left) != quantities.value_in_context(right):
            return True
    return False


def _is_partial(number: re.Match[str]) -> bool:
    """Whether the number is only a bound ("more than 5"), or only the larger part ("2 hours 30 minutes")."""
    sentence, end = number.string, number.end()
    is_a_bound = _follows(_BOUND_BEFORE, number) or _BOUND_AFTER.match(sentence, end)
    return bool(is_a_bound or _SMALLER_UNIT.match(sentence, end))


def _reading(number: re.Match[str]) -> Reading:
    value = quantities.value_in_context(number)
    if value is None:
        return NO_ANSWER
    return Reading(str(value), words=f"{quantities.written(number)}{_BEFORE_UNIT}{quantities.unit_of(number)}")


def form_and_unit(reading: Reading) -> tuple[str, str]:
    """How a number that was read here is written, and its unit, if it has one."""
    written, _, unit = reading.words.partition(_BEFORE_UNIT)
    return written, unit
