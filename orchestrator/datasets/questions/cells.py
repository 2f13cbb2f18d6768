"""A row's question, story, options and k, in each of the forms that files give them."""

import json
import re
from string import ascii_uppercase
from typing import Any

from orchestrator.datasets.questions import names
from orchestrator.files import chats, row_values
from orchestrator.files.rows import column_name
from orchestrator.model.options import MAX_K
from orchestrator.model.question_rows import Choices, Row
from orchestrator.reading import option_lists
from orchestrator.reading.number_labels import canonical_number

_TEXT_KEYS = ("text", "value", "content", "option", "choice")
_LETTER_KEYS = ("label", "key", "letter", "id")
_ENDS_A_SENTENCE = re.compile(r"""[.!?。]['"”’)]?$""")
_THOUSANDS_MARK = re.compile(r"(?<=[0-9]),(?=[0-9]{3}\b)")
_PLAIN_K = re.compile(r"[1-9][0-9]{0,8}")


def question(row: Row, column: str) -> str:
    """A row's question. Of a chat it is all that precedes the last reply, and earlier turns keep their speakers."""
    value = row.cells.get(column)
    turns = None if isinstance(value, str) and not value.startswith("[") else chats.turns_in(value)
    if turns is None:
        return row_values.text(row, column)
    while turns and turns[-1][0] == "assistant":
        turns.pop()
    has_dialogue = sum(role != "system" for role, _ in turns) > 1
    lines = []
    for role, content in turns:
        if not chats.is_all_text(content):
            raise row_values.cell_error(row, column, "text, since a model is sent no image or sound")
        said = row_values.item_text(row, column, chats.text_of(content))
        lines.append(f"{role.capitalize()}: {said}" if has_dialogue and role != "system" else said)
    return "\n".join(filter(None, lines))


def story(row: Row, column: str) -> str:
    """A row's story. A list of sentences is one story, and a list of lists a table."""
    value = row.cells.get(column)
    if isinstance(value, dict):
        return _as_json(row, column, value)
    if not isinstance(value, list):
        return row_values.text(row, column)
    parts = [_part_of_story(row, column, item) for item in value]
    parts = [part for part in parts if part]
    are_sentences = all(isinstance(item, str) for item in value) and all(map(_ENDS_A_SENTENCE.search, parts))
    return (" " if are_sentences else "\n").join(parts)


def _part_of_story(row: Row, column: str, item: Any) -> str:
    if isinstance(item, list):
        return " | ".join(_part_of_story(row, column, cell) for cell in item)
    if isinstance(item, dict):
        return _as_json(row, column, item)
    return row_values.item_text(row, column, item)


def _as_json(row: Row, column: str, value: dict[str, Any]) -> str:
    for key in value:
        if names.is_known_leak(column_name(key)):
            raise row_values.cell_error(row, column, f"free of '{key}', which gives the answer away")
    try:
        return row_values.item_text(row, column, json.dumps(value, ensure_ascii=False)) if value else ""
    except TypeError:
        raise row_values.cell_error(row, column, "text, since a model is sent no image or sound") from None


def choices(row: Row, columns: tuple[str, ...]) -> Choices | None:
    """A row's options, or None where it has none."""
    if not any(map(row.cells.get, columns)):
        return None
    found: Choices | None
    if len(columns) > 1:
        found = _one_to_a_column(row, columns)
    else:
        found = _from_one_cell(row, columns[0])
    if found is None or not 2 <= len(found.texts) <= option_lists.MAX_CHOICES or not all(found.texts):
        advice = (
            f"Correct the row. If this column never holds options, write `columns: {{ignore: [{', '.join(columns)}]}}`."
        )
        expected = f"one of 2 to {option_lists.MAX_CHOICES} options, none of them blank"
        raise row_values.cell_error(row, columns[0], expected, advice)
    return option_lists.in_order_of_keys(found)


def _one_to_a_column(row: Row, columns: tuple[str, ...]) -> Choices:
    texts = [row_values.text(row, column) for column in columns]
    while texts and not texts[-1]:  # a question may have fewer options than others
        texts.pop()
    listed = option_lists.from_items(texts)
    numbers = tuple(re.findall(r"[0-9]+\b", " ".join(columns[: len(texts)])))
    if len(set(numbers)) == len(texts):
        return Choices(listed.texts, numbers)
    letters = names.option_letters(columns[: len(texts)])
    if not ascii_uppercase.startswith("".join(letters)):
        return Choices(listed.texts, letters)
    return listed


def _from_one_cell(row: Row, column: str) -> Choices | None:
    value = row.cells[column]
    if isinstance(value, str):
        value = row_values.literal_or_text(row, column)
    if isinstance(value, str):
        for separator in ("\n", "|", ";"):
            if separator in value and not option_lists.split_key(value):
                return Choices(tuple(part.strip() for part in value.split(separator)))
        return option_lists.from_text(value) or _between_commas(value)
    if isinstance(value, dict):
        value = _as_items(value)
    if not isinstance(value, list | tuple):
        return None
    if all(isinstance(item, dict) for item in value):
        return _from_mappings(row, column, value)
    return option_lists.from_items([row_values.item_text(row, column, item) for item in value])


def _between_commas(text: str) -> Choices | None:
    """The options between commas. If only some have a space, one sort alone parts them: "1,000, 2,000"."""
    if text.startswith(("[", "{")):  # a list that is damaged
        return None
    spaced = re.split(r",\s+", text)
    if len(spaced) > 1 and "," not in _THOUSANDS_MARK.sub("", " ".join(spaced)):
        return Choices(tuple(map(str.strip, spaced)))
    parts = tuple(map(str.strip, re.split(r",(?!\s)", text)))
    # No option is written 000, so the commas of 1,000,2,000 are of both sorts.
    return None if any(re.fullmatch("0[0-9]{2}", part) for part in parts) else Choices(parts)


def _as_items(options: dict[Any, Any]) -> list[dict[str, Any]]:
    """{"text": [...], "label": [...]} or {"A": ...}, as a mapping for each option."""
    if all(isinstance(each, list) for each in options.values()):
        return [dict(zip(options, each, strict=True)) for each in zip(*options.values(), strict=False)]
    return [{"label": key, "text": text} for key, text in options.items() if text is not None]


def _from_mappings(row: Row, column: str, items: Any) -> Choices:
    def field(item: dict[Any, Any], usual: tuple[str, ...]) -> str:
        by_name = {column_name(str(key)): value for key, value in item.items()}
        return row_values.item_text(row, column, next((by_name[key] for key in usual if key in by_name), None))

    texts = tuple(field(item, _TEXT_KEYS) for item in items)
    keys = tuple(option_lists.bare_key(field(item, _LETTER_KEYS)) or "" for item in items)
    if all(keys) and len(set(keys)) == len(keys):
        return Choices(texts, keys)
    return Choices(texts)


def k_value(row: Row, column: str) -> int | None:
    value = row.cells.get(column)
    if isinstance(value, str) and _PLAIN_K.fullmatch(value):
        return int(value)
    if not row_values.has_value(row, column):
        return None
    written = row_values.text(row, column)
    # pandas and spreadsheets write 2.0 or 2,00. With three zeros it could be thousands.
    written = re.sub(r"[.,]0{1,2}$", "", written).lstrip("'0")
    digits = canonical_number(written) or ""
    if not digits.isdigit() or written.endswith(".000") or not 1 <= int(digits) <= MAX_K:
        raise row_values.cell_error(row, column, f"a whole number from 1 to {MAX_K:,}")
    return int(digits)
