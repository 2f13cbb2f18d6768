"""True, false or unknown, in a label and in a reply."""

import re
from functools import partial

from orchestrator.model.kind import NO_ANSWER, Reading
from orchestrator.reading import conclusions, prose

TRUE, FALSE, UNKNOWN = "true", "false", "unknown"

_LABELS = {
    TRUE: ("true", "yes"),
    FALSE: ("false", "no"),
    UNKNOWN: ("unknown", "uncertain", "maybe", "undetermined", "cannot be determined", "can not be determined"),
}
_VALUE_OF_LABEL = {label: value for value, labels in _LABELS.items() for label in labels}
_VALUE_OF_WORD = _VALUE_OF_LABEL | {"yeah": TRUE, "yep": TRUE, "correct": TRUE, "nope": FALSE, "incorrect": FALSE}

_THIRD = "unknown|uncertain|undetermined|indeterminate|undeterminable|inconclusive|unclear"
_WORD = rf"yes|yeah|yep|true|no|nope|false|maybe|neither|{_THIRD}"
_SURE = r"(?:(?:therefore|thus|indeed|clearly|definitely|certainly|actually|also|logically|probably|likely|still),? )*"
_LEAD_IN = (
    r"(?:(?:so|therefore|thus|hence|well|actually|wait|no(?=, wait)|correction|verdict|i mean|i think|i would say)"
    r"\W{1,3})"
)
# A value that opens its sentence and stands alone: not "no one", nor "true and false is false".
_LEADING = re.compile(
    rf"{_LEAD_IN}{{0,3}}{_SURE}(?:(?:option )?\(?[a-e][.):] )?['(]?({_WORD})[')]?"
    r"(?:$|[.!,;:]| [-(]| (?:because|since|as|it|he|she|they)\b| ?[^\w\s=?/])"
)
_TRAILING = re.compile(rf"(?:, so|, therefore|, hence|:|->|, then) ({_WORD})[.!]?$")
_VERDICT = re.compile(
    rf"(?:\bis|'s|\b(?:must|would|should|will) (?:\w+ )?be|\bevaluates to|\bmakes (?:it|the \w+)) {_SURE}(not )?"
    rf"'?(true|false|yes|no(?! \w)|{_THIRD})\b'?"
)
_STATEMENT_IS_CORRECT = re.compile(rf"\b(?:statement|claim|conclusion) is {_SURE}(not )?(correct|incorrect)\b")
_CANNOT_TELL = re.compile(
    r"\b(?:can not (?:be )?(?:\w+ly )?(?:determin|tell|say|know|decid)|not enough information|insufficient information|"
    r"(?:impossible|not possible|no way|unable) to (?:determine|tell|say|know)|neither (?:true nor false|proved? nor))"
)
_TWO_VALUES = re.compile(
    rf"\b({_WORD})\b'?(?:,? (?:or|and)(?: maybe| perhaps| possibly)? |, (?=\w+(?:[.,]|$| or))| ?/ ?)"
    rf"'?(?!\1)(?:{_WORD})\b(?! one)"
)
_BOTH_WAYS = re.compile(r"\b(?:true or (?:false|not)|true nor false|yes or no)\b")
_CONDITION = re.compile(r"\b(?:if|whether|suppose|assum\w+|unless|could|might|may|not (?:sure|say|mean|follow))\b")
_REASON = re.compile(r"(?<=\w),? (?:because|since|as|given that)\b")
_CLAUSE_BREAK = re.compile(r", (?:so|but|therefore|thus|hence)\b|;")
_ABOUT_THE_QUESTION = re.compile(r"\b(?:statement|claim|conclusion|hypothesis|expression|so|therefore|thus|hence)\b")
_VERDICT_FIRST = re.compile(r"(?:the|this) (?:statement|claim|conclusion|hypothesis) is")
_PROGRAM_VALUES = {"1": TRUE, "0": FALSE, "np.True_": TRUE, "np.False_": FALSE}


def truth_value_of(label: str) -> str | None:
    return _VALUE_OF_LABEL.get(label.lower().rstrip("."))


def program_value(result: str) -> str:
    return _PROGRAM_VALUES.get(result, result)


def read_truth_value(text: str, *, three_valued: bool) -> Reading:
    """The verdict in plain `text`. Without `three_valued`, a reply that cannot tell gives no answer."""
    sentences = prose.sentences(prose.lowered(text))
    read = partial(_read_sentence, three_valued=three_valued)
    reading = conclusions.announced_answer(sentences, read) or _unannounced(sentences, read)
    if reading.answer == UNKNOWN and not three_valued:
        return NO_ANSWER
    return reading


def _unannounced(sentences: list[str], read: conclusions.SentenceReader) -> Reading:
    """The verdict that the reply opens or ends with. Those in between are about steps of its reasoning."""
    if not sentences:
        return NO_ANSWER
    opening = read(sentences[0], False)
    if len(sentences) == 1:
        return (opening or NO_ANSWER)._replace(opens=True, closes=True)
    closing = read(sentences[-1], False)
    if closing is None and len(sentences) > 2 and _ABOUT_THE_QUESTION.search(sentences[-2]):
        closing = read(sentences[-2], False)
        if closing:
            closing = conclusions.after_second_thoughts(closing, sentences[-1:], read)
    is_bare = bool(_LEADING.match(sentences[0]))
    if opening is None or opening.answer is None or not (is_bare or _VERDICT_FIRST.match(sentences[0])):
        return closing._replace(closes=True) if closing else NO_ANSWER
    is_firm = _LEADING.match(sentences[-1]) or _ABOUT_THE_QUESTION.search(sentences[-1])
    differs = closing and is_firm and closing.answer != opening.answer
    if differs and not any(map(conclusions.takes_back, sentences[1:])):
        return NO_ANSWER
    return conclusions.after_second_thoughts(opening._replace(opens=is_bare), sentences[1:], read)


def _read_sentence(sentence: str, marked: bool, *, three_valued: bool) -> Reading | None:
    if sentence.endswith("?"):
        return None
    if marked:
        sentence = sentence.removeprefix("or ")
    leading = _LEADING.match(sentence)
    if leading:
        if _TWO_VALUES.match(sentence, leading.start(1)) or prose.CORRECTION.search(sentence, leading.end(1)):
            return _corrected(sentence[leading.end(1) :])
        if leading[1] == "no" and _CANNOT_TELL.search(sentence):
            return NO_ANSWER
        return Reading(_VALUE_OF_WORD.get(leading[1], UNKNOWN))
    trailing = _TRAILING.search(sentence)
    if trailing:
        return Reading(_VALUE_OF_WORD.get(trailing[1], UNKNOWN), loose=True)
    clause = _CLAUSE_BREAK.split(sentence)[-1]
    reading = _verdict_in(_REASON.split(clause, maxsplit=1)[0], three_valued)
    if reading is None and marked and (_TWO_VALUES.search(sentence) or sentence.startswith("not ")):
        return NO_ANSWER
    return reading


def _corrected(rest: str) -> Reading:
    """The value that ends a sentence such as "Yes, I mean no"."""
    last_word = rest.rstrip(".!").rpartition(" ")[2]
    if prose.CORRECTION.search(rest) and last_word in _VALUE_OF_WORD:
        return Reading(_VALUE_OF_WORD[last_word], loose=True)
    return NO_ANSWER


def _verdict_in(clause: str, three_valued: bool) -> Reading | None:
    if _CANNOT_TELL.search(clause):
        return Reading(UNKNOWN, loose=True)
    verdicts = list(_VERDICT.finditer(clause)) or list(_STATEMENT_IS_CORRECT.finditer(clause))
    if not verdicts:
        return None
    verdict = verdicts[-1]
    value = _VALUE_OF_WORD.get(verdict[2], UNKNOWN)
    if _CONDITION.search(clause, 0, verdict.start()):
        return None
    if _TWO_VALUES.match(clause, verdict.start(2)) or _BOTH_WAYS.match(clause, verdict.start(2)):
        return NO_ANSWER
    # "It is true that Tam is not blue" is a verdict on another statement than the question's.
    if value != UNKNOWN and clause.startswith(" that", verdict.end()) and " not " in clause[verdict.end() :]:
        return NO_ANSWER
    if not verdict[1]:
        return Reading(value, loose=True)
    if three_valued or value == UNKNOWN:
        return NO_ANSWER
    return Reading(FALSE if value == TRUE else TRUE, loose=True)
