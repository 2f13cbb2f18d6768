"""One of several options. Its label is the option's key: a capital letter, or the question's own number for it."""

from collections.abc import Callable
from functools import cached_property
from string import ascii_uppercase

from orchestrator.errors import InputError
from orchestrator.files.row_values import cell_error
from orchestrator.kinds import option_order
from orchestrator.model.kind import MIXED, Comparison, Kind, Reading, Target, WorkedExample
from orchestrator.model.question_rows import AnswerColumn, Choices, LabelForm, Problem, QuestionRow
from orchestrator.model.sample import Sample
from orchestrator.reading import numbers, option_lists, prose
from orchestrator.reading.choices import read_choice
from orchestrator.reading.number_labels import canonical_number

_NAMES_OF_A_TEXT = ("correct_answer", "right_answer")
_INDEX_NAMES = ("label", "index", "idx")
_MEANINGS: dict[LabelForm, str] = {
    "letter": "an option's own letter or number",
    "text": "an option's text",
    "from-0": "a position counted from 0",
    "from-1": "a position counted from 1",
    "apart": "the right option's text, where the others are the wrong ones",
}


def _by_letter(label: str, choices: Choices) -> int | None:
    """The option that a key names. It also reads "B" where the file numbers them, and "B) plum" if both agree."""
    key, text = option_lists.split_key(label) or (option_lists.bare_key(label), "")
    letters = tuple(ascii_uppercase[: len(choices.texts)])
    keys = choices.keys if key in choices.keys or "".join(choices.keys).isalpha() else letters
    if key not in keys or (text and _plain(text) != _plain(choices.texts[keys.index(key)])):
        return None
    return keys.index(key)


def _by_text(label: str, choices: Choices) -> int | None:
    if label in choices.texts:
        return choices.texts.index(label)
    texts = list(map(_plain, choices.texts))
    return texts.index(_plain(label)) if _plain(label) in texts else None


def _by_position(first: int) -> Callable[[str, Choices], int | None]:
    def find(label: str, choices: Choices) -> int | None:
        key = option_lists.bare_key(label) or ""
        if key.isdigit() and 0 <= int(key) - first < len(choices.texts):
            return int(key) - first
        return None

    return find


_FINDERS: dict[LabelForm, Callable[[str, Choices], int | None]] = {
    "letter": _by_letter,
    "text": _by_text,
    "from-0": _by_position(0),
    "from-1": _by_position(1),
}


def positions_meant(label: str, choices: Choices) -> set[int]:
    """Every option that the label could point at, as a letter, a text or a position."""
    return {position for find in _FINDERS.values() if (position := find(label, choices)) is not None}


def _plain(text: str) -> str:
    return canonical_number(text) or " ".join(text.casefold().split()).rstrip(".")


class _RowReader:
    def __init__(self, column: AnswerColumn) -> None:
        self._column = column

    def __call__(self, entry: QuestionRow) -> Problem | None:
        if entry.choices is None:
            return self._with_options_inside(entry)
        if self._form == "apart":
            return _with_the_right_one_joined(entry, entry.choices)
        right = [self._position(label, entry, entry.choices) for label in (entry.answer, *entry.others)]
        keys = tuple(ascii_uppercase[: len(entry.choices.texts)])
        inside = option_lists.inside_question(entry.question)
        if inside and list(map(_plain, inside.texts)) == list(map(_plain, entry.choices.texts)):
            return _problem(entry, inside, right, shown=True)
        return _problem(entry, Choices(entry.choices.texts, keys), right, shown=False)

    def _with_options_inside(self, entry: QuestionRow) -> Problem | None:
        choices = option_lists.inside_question(entry.question)
        if choices is None:
            return None
        forms: tuple[LabelForm, ...] = (self._column.labels,) if self._column.labels in _FINDERS else ("letter", "text")
        for form in forms:
            right = [_FINDERS[form](label, choices) for label in (entry.answer, *entry.others)]
            if None not in right:
                return _problem(entry, choices, [each for each in right if each is not None], shown=True)
        return None

    def _position(self, label: str, entry: QuestionRow, choices: Choices) -> int:
        position = _FINDERS[self._form](label, choices)
        if position is None:
            expected = f"{_MEANINGS[self._form]}, among {len(choices.texts)} options"
            advice = "If the options are only the wrong ones, set `labels: apart`." if self._may_be_apart else ""
            raise cell_error(entry.row, self._column.name, expected, advice)
        return position

    @cached_property
    def _may_be_apart(self) -> bool:
        """Whether the options may be just the wrong ones: no label is among them, and not all are letters."""
        rows = (entry for entry in self._column.rows() if entry.choices)
        if any(entry.choices and _by_text(entry.answer, entry.choices) is not None for entry in rows):
            return False
        return not all((option_lists.bare_key(label) or "").isalpha() for label in self._column.answers)

    @cached_property
    def _form(self) -> LabelForm:
        """The one way of reading the labels that fits every row. If none does, the one that fits most."""
        if self._column.labels:
            return self._column.labels
        misses = dict.fromkeys(_FINDERS, 0)
        first_split: dict[tuple[LabelForm, LabelForm], QuestionRow] = {}
        has_own_keys, most_options, rows = True, 0, 0
        first = None
        for entry in self._column.rows():
            if entry.choices is None:
                continue
            first = first or entry
            rows += 1
            has_own_keys = has_own_keys and option_lists.bare_key(entry.answer) in entry.choices.keys
            most_options = max(most_options, len(entry.choices.texts))
            found = {form: find(entry.answer, entry.choices) for form, find in _FINDERS.items()}
            for form, position in found.items():
                misses[form] += position is None
                for other in found:
                    if found[other] != position:
                        first_split.setdefault((form, other), entry)
        best, *rivals = [form for form in misses if misses[form] == min(misses.values())]
        if first and first.choices and self._column.name in _NAMES_OF_A_TEXT and self._may_be_apart:
            are_numbers = all(map(canonical_number, first.choices.texts))
            # A few slips among positions or letters are errors, and not options of their own.
            if 2 * misses[best] >= rows or (are_numbers and misses[best]):
                return "apart"
            if are_numbers:
                raise self._undecided(first, ["apart", best, *rivals])
        if self._column.likely_labels in (best, *rivals):
            return self._column.likely_labels or best
        # Columns sol1 and sol2 often go with a `label` that counts from 0.
        may_be_an_index = most_options == 2 or self._column.name.endswith(_INDEX_NAMES)
        if has_own_keys and not (may_be_an_index and "from-0" in rivals):
            return "letter"
        for rival in rivals:
            if not misses[best] and (best, rival) in first_split:
                raise self._undecided(first_split[best, rival], [best, *rivals])
        return best

    def _undecided(self, entry: QuestionRow, forms: list[LabelForm]) -> InputError:
        meanings = " or ".join(_MEANINGS[form] for form in forms)
        options = " or ".join(f"`labels: {form}`" for form in forms)
        message = f"The answer {entry.answer} could be {meanings}, and no row of the file settles it. Set {options}."
        return InputError(message, entry.row.where)


def _with_the_right_one_joined(entry: QuestionRow, wrong: Choices) -> Problem:
    texts = tuple(option_order.joined(entry.answer, wrong.texts))
    if len(texts) > option_lists.MAX_CHOICES:
        message = f"This row has over {option_lists.MAX_CHOICES} options, and each needs a letter. Remove some."
        raise InputError(message, entry.row.where)
    choices = Choices(texts, tuple(ascii_uppercase[: len(texts)]))
    return _problem(entry, choices, [texts.index(entry.answer)], shown=False)


def _problem(entry: QuestionRow, choices: Choices, right: list[int], *, shown: bool) -> Problem:
    """The problem of a row whose `right` positions are known. `shown`: the question lists the options itself."""
    given = {"keys": list(choices.keys), "options": list(choices.texts), "shown": shown}
    # Some benchmarks list the right option twice.
    right_texts = {choices.texts[position] for position in right}
    key = choices.keys[right[0]]
    others = [other for other, text in zip(choices.keys, choices.texts, strict=True) if text in right_texts]
    if len(others) > 1:
        given["accepted"] = [other for other in others if other != key]
    return Problem(entry.story, entry.question, key, key, given=given)


def _show(sample: Sample) -> str:
    if sample.given["shown"]:
        return sample.question
    options = zip(sample.given["keys"], sample.given["options"], strict=True)
    return "\n".join([sample.question, *(f"({key}) {option}" for key, option in options)])


def _shortcut(text: str, target: Target) -> str | None:
    key = text.strip("()")
    return key if key in target.given["keys"] and key not in target.given["options"] else None


def _read(text: str, target: Target) -> Reading:
    given = target.given
    return read_choice(text, given["keys"], given["options"], asked_for_key=MIXED not in given)


def _compare(answer: str, reading: Reading, target: Target) -> Comparison:
    return Comparison(answer, same=answer == target.expected)


CHOICE = Kind(
    name="choice",
    task="Answer the question by choosing one of its options, using the story if there is one.",
    reply_format="the letter or number of that option",
    example=WorkedExample(
        story="Maribeth reached the ferry after Corwen. Tilda reached it before Corwen.",
        question="Who reached the ferry last?\n(A) Corwen\n(B) Tilda\n(C) Maribeth",
        expected="C",
        statement="C",
        reasoning="Tilda came before Corwen, and Corwen came before Maribeth. So Maribeth was last.",
        program="""\
arrival = {"Corwen": 0}
arrival["Maribeth"] = arrival["Corwen"] + 1
arrival["Tilda"] = arrival["Corwen"] - 1
options = {"Corwen": "A", "Tilda": "B", "Maribeth": "C"}
answer = options[max(arrival, key=arrival.get)]""",
    ),
    show=_show,
    shows_choices=True,
    parse_label=option_lists.bare_key,
    chance=lambda given: (1 + len(given.get("accepted", ()))) / len(given["keys"]),
    precedence=45,
    row_reader=_RowReader,
    shortcut=_shortcut,
    clean=prose.plain,
    read=_read,
    compare=_compare,
    program_text=numbers.without_python_types,
)
